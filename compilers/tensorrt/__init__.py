"""What is particular to TensorRT."""
