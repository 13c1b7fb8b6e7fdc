"""What is particular to Hidet."""
