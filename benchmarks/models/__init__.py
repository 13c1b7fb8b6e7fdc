"""Benchmarks of `check` on whole ONNX models."""
