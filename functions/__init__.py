"""The function case: a Python file that defines `f` and `inputs`, for torch.compile or jax.jit.

The modules directly in this folder run in tensorhunt. The folders run in the sandbox, under the
compiler's own interpreter. So they need only Python 3.9, NumPy and their framework, and they import
each other relatively, because the sandbox loads this package under another name.
"""
