"""The rewrite rules. One property test checks every one of them against the bounds reference."""

from rewriters.patterns import RULES
from rewriters.rules import arithmetic, composites, layout, logic  # noqa: F401 (importing registers them)

__all__ = ["RULES"]
