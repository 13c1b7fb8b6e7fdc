"""Is it known? Signatures, the index of known bugs, and recognizing them in a failure."""
