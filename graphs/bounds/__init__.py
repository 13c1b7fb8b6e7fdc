"""Bounds are the element-wise ranges of correct results. This package does arithmetic on them."""

from tensorhunt.graphs.bounds.ranges import Bounds

__all__ = ["Bounds"]
