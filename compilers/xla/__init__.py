"""What is particular to XLA, through jax.jit."""
