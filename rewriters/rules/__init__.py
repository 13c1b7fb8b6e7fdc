"""These are the rewrite rules. One property test checks each against the bounds reference."""

from collections.abc import Sequence
from functools import cache

from tensorhunt.graphs.plugins import load_plugins
from tensorhunt.rewriters.patterns import RULES, Rule
from tensorhunt.rewriters.rules import arithmetic, barriers, composites, layout, logic  # noqa: F401 (importing registers them)

__all__ = ["RULES", "all_rules", "exact_rules", "plug_in_rules"]

_REGROUPING = ("conv-then-bias", "reduce-in-steps", "split-matmul")


@cache
def all_rules(*, for_workarounds: bool = False) -> Sequence[Rule]:
    """Return the built-in rules and those of plug-ins, which register theirs when imported."""
    load_plugins("rules", (), id)
    return [rule for rule in RULES.values() if for_workarounds or not rule.is_for_workarounds]


def plug_in_rules() -> Sequence[Rule]:
    return [rule for rule in all_rules() if not rule.build.__module__.startswith(f"{__name__}.")]


def exact_rules() -> Sequence[Rule]:
    """Return the rules that only move and select values, and so change no rounding."""
    modules = (layout.__name__, logic.__name__)
    own = (rule for rule in all_rules() if rule.build.__module__ in modules)
    return [rule for rule in own if rule.name not in _REGROUPING]
