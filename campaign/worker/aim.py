"""Choose the variants that are likeliest to reach what a compiler has seen least."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from tensorhunt.compilers.trial import C
from tensorhunt.graphs.forms import AnyCase

_MEMORY = 0.9  # the share of a rule's worth that outlasts one more variant


class Aim:
    """Counts the pairs of operators and the passes that have run on one target."""

    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._firings: Counter[str] = Counter()
        self._worth: dict[str, float] = {}  # by rule: how rare the passes were that it led to

    def note(self, case: AnyCase, fired: Iterable[str]) -> None:
        passes = set(fired)
        self._pairs.update(case.operator_pairs)
        self._firings.update(passes)
        rarity = max((1 / self._firings[name] for name in passes), default=0)
        for rule in case.rules:
            self._worth[rule] = _MEMORY * self._worth.get(rule, 1) + (1 - _MEMORY) * rarity

    def best(self, original: AnyCase, variants: Sequence[C], count: int) -> list[C]:
        """Rank variants by their rarest new pair, and by the passes that their rules have reached.

        A rule that has not been tried counts as promising.
        """
        known = original.operator_pairs

        def promise(variant: C) -> float:
            new = (1 / (1 + self._pairs[pair]) for pair in variant.operator_pairs - known)
            return max(new, default=0) + fmean(self._worth.get(r, 1) for r in variant.rules)

        return sorted(variants, key=promise, reverse=True)[:count]
