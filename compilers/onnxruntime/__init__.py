"""What is particular to ONNX Runtime."""
