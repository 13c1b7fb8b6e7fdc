"""Decide what a worker makes next, from what has fired, what has failed and what it has cost."""
