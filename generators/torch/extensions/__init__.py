"""Statements that use PyTorch's extension points, such as custom operators and subclasses."""
