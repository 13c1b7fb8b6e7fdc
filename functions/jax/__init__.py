"""Calling a JAX function in the sandbox, and its reference."""
