"""Generate PyTorch functions by doing: propose a statement, run it, and keep it if it works.

This folder runs in the sandbox, under the compiler's interpreter. So it needs no shape rules, and
it covers whatever the installed release offers.
"""
