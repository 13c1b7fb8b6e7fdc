"""The rules for mutable arrays, and for the Pallas kernels that work on them."""
