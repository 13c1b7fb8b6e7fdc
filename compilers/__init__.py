"""One adapter for each compiler, and the sandbox that runs their programs."""
