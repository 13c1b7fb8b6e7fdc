"""Rewrite a PyTorch or JAX function into equivalent variants, with the e-graph that graphs use."""
