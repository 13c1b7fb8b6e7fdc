"""Equivalent graphs, by equality saturation."""

from rewriters.variants import variants

__all__ = ["variants"]
