"""What the generators of PyTorch and JAX functions share. Like them, it runs in the sandbox."""
