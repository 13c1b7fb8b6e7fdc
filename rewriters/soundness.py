"""Notice a variant of a graph that is not equivalent to it, and name the rule at fault."""

from collections.abc import Mapping
from contextlib import suppress
from random import Random

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.reference import evaluate
from tensorhunt.rewriters.patterns import RULES
from tensorhunt.rewriters.rules import plug_in_rules
from tensorhunt.rewriters.variants import variants

_ROUNDS = 4  # how often a case is rewritten by one rule alone


def may_agree(case: Case, bounds: Mapping[str, Bounds], others: Mapping[str, Bounds]) -> bool:
    """Whether some outputs satisfy both the case's bounds and those of a variant."""
    return all(bounds[name].overlaps(others[name]) for name in case.outputs)


def unsound_rule_warning(case: Case, variant: Case) -> str:
    """Name the rule that changes the case's result by itself, or else all that made the variant.

    All rules of plug-ins are tried, since a sound rule may rewrite what one made, and hide it.
    """
    names = dict.fromkeys([*(rule.name for rule in plug_in_rules()), *variant.rules])
    alone = (name for name in names if _changes_the_result(case, name))
    rules = [guilty] if (guilty := next(alone, None)) else variant.rules
    subject = f"the rule {rules[0]}" if len(rules) == 1 else f"one of {', '.join(rules)}"
    return f"{subject} is unsound: it changes what a graph computes, so its variants are not run"


def _changes_the_result(case: Case, rule: str) -> bool:
    bounds = evaluate(case)
    for seed in range(_ROUNDS):
        for variant in variants(case, Random(seed), rules=[RULES[rule]]):
            with suppress(MayTrap):
                if not may_agree(case, bounds, evaluate(variant)):
                    return True
    return False
