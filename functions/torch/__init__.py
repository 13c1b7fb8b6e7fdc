"""Calling a PyTorch function in the sandbox, and its reference."""
