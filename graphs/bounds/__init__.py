"""Element-wise ranges of permitted results, and arithmetic on them."""

from graphs.bounds.ranges import Bounds, Chain

__all__ = ["Bounds", "Chain"]
