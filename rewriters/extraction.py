"""Pick terms out of the e-classes: the simplest graph, the most complex, or a random one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from tensorhunt.rewriters.saturation import Saturated, Step
from tensorhunt.rewriters.terms import Head, Term

ENode = tuple[Head, tuple[int, ...]]  # a head, and the e-classes of its operands
Picker = Callable[[Sequence[Term]], Term]
_MAX_COUNTED = 64  # the most nodes counted below a term, which keeps large models quick


@dataclass(frozen=True)
class Extracted:
    """The terms chosen for a graph's outputs, and the names of the rules that led to them."""

    roots: Sequence[Term]
    rules: tuple[str, ...]


class Extractor:
    """Chooses one term from each e-class of a saturated e-graph, to form an equivalent graph."""

    def __init__(
        self, saturated: Saturated, originals: Sequence[Term], roots: Sequence[Term]
    ) -> None:
        self._class, self._steps = saturated.classes, saturated.steps
        self._roots = [self._class[root] for root in roots]
        self._originals = {self._enode(term) for term in originals}
        self._members: dict[int, list[Term]] = defaultdict(list)
        for term in {self._enode(term): term for term in self._class}.values():
            self._members[self._class[term]].append(term)
        self._cheapest: dict[int, Term] = {}
        self._find_cheapest()

    def simplest(self) -> Extracted:
        """Extract the fewest nodes, counted as a tree. In a tie, a term that a rule made wins."""
        return self._extract({}, self._cheapest)

    def most_complex(self, budget: int, rng: Random) -> Extracted:
        """Extract the costliest term of up to `budget` e-classes, and the cheapest of the rest."""
        costliest = partial(max, key=lambda term: (self._dag_cost(term), rng.random()))
        pickers = dict.fromkeys(self._sample_classes(budget, rng), costliest)
        return self._extract({**pickers}, self._cheapest)

    def random(self, budget: int, rng: Random) -> Extracted:
        pickers = dict.fromkeys(self._sample_classes(budget, rng), rng.choice)
        return self._extract({**pickers}, self._cheapest)

    def rewritten(self, steps: Iterable[Step]) -> Extracted:
        """Extract the original with only these rewrites in it."""
        oldest = {class_: term for term, class_ in reversed(self._class.items())}
        pickers = {self._class[step.before]: partial(_always, step.after) for step in steps}
        return self._extract({**pickers}, oldest)

    def simplest_from(self, term: Term, earlier: Sequence[Term]) -> Term:
        """Return the simplest equal of one term. It reads the earlier terms where it can."""
        known = {self._class[other]: other for other in reversed(earlier)}

        def build(class_: int) -> Term:
            if class_ not in known:
                cheapest = self._cheapest[class_]
                args = tuple(build(self._class[arg]) for arg in cheapest.args)
                known[class_] = replace(cheapest, args=args)
            return known[class_]

        return build(self._class[term])

    def _sample_classes(self, count: int, rng: Random) -> list[int]:
        varied = [class_ for class_, members in self._members.items() if len(members) > 1]
        return rng.sample(varied, min(count, len(varied)))

    def _extract(self, pickers: dict[int, Picker], defaults: Mapping[int, Term]) -> Extracted:
        """Build each e-class once: from the term that its picker chooses, or else its default.

        A class that is met again below its own picked term yields its default. That ends every
        cycle, because the operands of a default are cheaper or older than it is.
        """
        built: dict[int, Term] = {}
        chosen: set[ENode] = set()
        stack: list[tuple[int, Term | None]] = [(root, None) for root in self._roots]
        while stack:
            class_, term = stack.pop()
            if term:
                args = tuple(built[self._class[arg]] for arg in term.args)
                built[class_] = replace(term, args=args)
            elif class_ not in built:
                pick = pickers.pop(class_, None)
                term = pick(self._members[class_]) if pick else defaults[class_]
                chosen.add(self._enode(term))
                stack += [(class_, term), *((self._class[arg], None) for arg in term.args)]
        return Extracted([built[root] for root in self._roots], self._rules(chosen))

    def _rules(self, chosen: set[ENode]) -> tuple[str, ...]:
        """Name the rules whose result was chosen: a new term, or one that replaces an original."""
        taken = []
        for step in self._steps:
            before, after = self._enode(step.before), self._enode(step.after)
            replaced = before in self._originals and before not in chosen
            if after in chosen and (replaced or after not in self._originals):
                taken.append(step.rule)
        return tuple(dict.fromkeys(taken))

    def _enode(self, term: Term) -> ENode:
        return term.head, tuple(self._class[arg] for arg in term.args)

    def _dag_cost(self, term: Term) -> int:
        """Count the nodes that a term needs, each once however often it is read."""
        reached: set[int] = set()
        waiting = [self._class[arg] for arg in term.args]
        while waiting and len(reached) < _MAX_COUNTED:
            if (class_ := waiting.pop()) not in reached and self._cheapest[class_].args:
                reached.add(class_)
                waiting += [self._class[arg] for arg in self._cheapest[class_].args]
        return 1 + len(reached) if term.args else 0

    def _find_cheapest(self) -> None:
        costs: dict[int, int] = {}
        falling = True
        while falling:
            falling = False
            for term, class_ in self._class.items():
                if all(self._class[arg] in costs for arg in term.args):
                    cost = 1 + sum(costs[self._class[a]] for a in term.args) if term.args else 0
                    if cost <= costs.get(class_, cost):
                        falling |= cost != costs.get(class_)
                        costs[class_], self._cheapest[class_] = cost, term


def _always(term: Term, members: Sequence[Term]) -> Term:
    return term
