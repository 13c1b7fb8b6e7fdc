"""Statements and themes on large tensors, for the kernels of a CPU or a GPU.

A compiler chooses among kinds of kernel by sizes and strides, and fuses neighbours into them.
So these programs work on one large tensor, and their statements read what the others have made.
"""
