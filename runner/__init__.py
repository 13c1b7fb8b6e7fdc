"""The program that runs inside a sandbox, and the messages that it exchanges with tensorhunt.

It runs under the compiler's own interpreter, as do the folders of `functions/`, the generators of
functions and each compiler's `backend/`. All of that needs only Python 3.9, NumPy and the compiler.
Its imports are relative, because a bundle carries a copy under another name.
"""
