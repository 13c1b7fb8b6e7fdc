"""Rewrite a graph into equivalent variants by equality saturation."""

from tensorhunt.rewriters.variants import variants

__all__ = ["variants"]
