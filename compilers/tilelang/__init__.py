"""What is particular to TileLang."""
