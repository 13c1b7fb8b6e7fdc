"""What is particular to Apache TVM."""
