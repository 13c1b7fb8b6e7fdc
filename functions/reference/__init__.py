"""What the references for PyTorch and JAX share: rounding, ranges, and notes on the run."""
