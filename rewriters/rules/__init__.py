"""These are the rewrite rules. One property test checks each against the bounds reference."""

from collections.abc import Sequence
from functools import cache

from graphs.plugins import load_plugins
from rewriters.patterns import RULES, Rule
from rewriters.rules import arithmetic, composites, layout, logic  # noqa: F401 (importing registers them)

__all__ = ["RULES", "all_rules"]


@cache
def all_rules() -> Sequence[Rule]:
    """Return the built-in rules and those of plug-ins, which register theirs when imported."""
    load_plugins("rules", (), id)
    return list(RULES.values())
