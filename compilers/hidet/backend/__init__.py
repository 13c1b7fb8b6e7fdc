"""The part of this compiler's folder that runs in the sandbox."""
