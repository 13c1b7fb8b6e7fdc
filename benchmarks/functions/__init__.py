"""Benchmarks of function cases."""
