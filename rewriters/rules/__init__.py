"""The rewrite rules. One property test checks every one of them against the bounds reference."""

from collections.abc import Sequence
from functools import cache

from graphs.plugins import load_plugins
from rewriters.patterns import RULES, Rule
from rewriters.rules import arithmetic, composites, layout, logic  # noqa: F401 (importing registers them)

__all__ = ["RULES", "all_rules"]


@cache
def all_rules() -> Sequence[Rule]:
    """A plug-in is a module, which registers its rules as ours do."""
    load_plugins("rules", (), id)
    return list(RULES.values())
