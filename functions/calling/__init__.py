"""Load a function file, call `f`, and observe what it does."""
