"""What is particular to OpenVINO."""
