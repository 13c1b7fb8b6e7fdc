"""Rewrite a graph into equivalent variants by equality saturation."""

from rewriters.variants import variants

__all__ = ["variants"]
