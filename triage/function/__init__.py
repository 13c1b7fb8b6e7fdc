"""Judging, telling apart and explaining the cases that are Python functions."""
