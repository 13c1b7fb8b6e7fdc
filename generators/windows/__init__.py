"""Cut windows out of a user's function: a few connected operations, on small random tensors.

A window is written like a generated program, so it can be mutated like one. Only the operations,
their constant arguments and the tensors' types go into it, and no tensor's values.
"""
