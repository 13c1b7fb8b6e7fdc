"""Find the original of a failing variant again, so that a report can show the two side by side."""

from random import Random

from tensorhunt.graphs.case import Case
from tensorhunt.rewriters.patterns import RULES
from tensorhunt.rewriters.variants import variants

_ROUNDS, _MOST = 16, 4  # how many saturations are run, and how many equivalents are returned


def rewritten_back(variant: Case) -> list[Case]:
    """Rewrite a variant by the rules that made it, which undoes those that invert themselves."""
    rules = [RULES[name] for name in variant.rules]
    made = (variants(variant, Random(seed), rules=rules) for seed in range(_ROUNDS))
    found = {case.program_digest: case for some in made for case in some}
    return sorted(found.values(), key=lambda case: len(case.operations))[:_MOST]
