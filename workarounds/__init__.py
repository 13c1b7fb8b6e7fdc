"""Change a failing case as little as possible, into an equivalent one that passes."""
