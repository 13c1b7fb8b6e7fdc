"""Make cases: graphs with input values that keep their outputs decided, and functions."""
