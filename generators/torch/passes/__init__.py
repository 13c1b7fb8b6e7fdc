"""Idioms that a compiler's graph passes rewrite, and their near misses.

A pass goes wrong where it has forgotten a condition. So each step of an idiom may have one detail
changed, a second consumer, or a write beside it, and ordinary statements surround the whole.
"""
