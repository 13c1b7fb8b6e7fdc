"""Generate JAX functions by doing: propose a statement, interpret it, and keep it if it is defined.

This folder runs in the sandbox, under the compiler's interpreter. JAX checks each statement's
types, and the reference computes its values, so the compiler takes no part.
"""
