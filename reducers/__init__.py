"""Parallel delta debugging."""
