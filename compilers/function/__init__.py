"""What a compiler of functions consists of: a declaration, and a back end in the sandbox."""
