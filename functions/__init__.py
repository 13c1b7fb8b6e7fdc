"""The function case, which is a Python file that defines `f` and `inputs`, and its frameworks.

`tasks.py` and the folders run in the sandbox. The other modules run in tensorhunt.
"""
