"""Pick terms out of the e-classes: the simplest graph, the most complex, or a random one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from rewriters.saturation import Saturated
from rewriters.terms import Head, Term

ENode = tuple[Head, tuple[int, ...]]  # a head over e-classes
_HORIZON = 64  # keeps the price of a term in a large model cheap to find


@dataclass(frozen=True)
class Extracted:
    roots: Sequence[Term]
    rules: tuple[str, ...]


class Extractor:
    def __init__(self, saturated: Saturated, originals: Sequence[Term]) -> None:
        self._class, self._steps = saturated.classes, saturated.steps
        self._originals = {self._enode(term) for term in originals}
        self._members: dict[int, list[Term]] = defaultdict(list)
        for term in {self._enode(term): term for term in self._class}.values():
            self._members[self._class[term]].append(term)
        self._cost: dict[int, int] = {}
        self._cheapest: dict[int, Term] = {}
        self._settle_costs()

    def simplest(self, roots: Sequence[Term]) -> Extracted:
        """The fewest nodes, counted as a tree. Of two equal terms, the one that a rule made."""
        return self._extract(roots, set(), lambda members: members[0])

    def most_complex(self, roots: Sequence[Term], budget: int, rng: Random) -> Extracted:
        """The costliest term of up to `budget` classes, and the cheapest of the others."""

        def costliest(members: Sequence[Term]) -> Term:
            return max(members, key=lambda term: (self._shared_price(term), rng.random()))

        return self._extract(roots, self._some_classes(budget, rng), costliest)

    def random(self, roots: Sequence[Term], budget: int, rng: Random) -> Extracted:
        return self._extract(roots, self._some_classes(budget, rng), rng.choice)

    def _some_classes(self, count: int, rng: Random) -> set[int]:
        varied = [class_ for class_, members in self._members.items() if len(members) > 1]
        return set(rng.sample(varied, min(count, len(varied))))

    def _extract(
        self, roots: Sequence[Term], unopened: set[int], pick: Callable[[Sequence[Term]], Term]
    ) -> Extracted:
        """Each class is built once, and shared. Those in `unopened` get the term that is picked.

        A class that is met again below its own picked term yields its cheapest one. That ends
        every cycle, because costs fall strictly along cheapest terms.
        """
        built: dict[int, Term] = {}
        chosen: set[ENode] = set()
        stack: list[tuple[int, Term | None]] = [(self._class[root], None) for root in roots]
        while stack:
            class_, term = stack.pop()
            if term:
                args = tuple(built[self._class[arg]] for arg in term.args)
                built[class_] = Term(term.head, args, term.type, term.value)
            elif class_ not in built:
                term = self._cheapest[class_]
                if class_ in unopened:
                    unopened.remove(class_)
                    term = pick(self._members[class_])
                chosen.add(self._enode(term))
                stack += [(class_, term), *((self._class[arg], None) for arg in term.args)]
        return Extracted([built[self._class[root]] for root in roots], self._rules(chosen))

    def _rules(self, chosen: set[ENode]) -> tuple[str, ...]:
        """The rules whose result was taken: a new term, or one that replaces an original."""
        taken = []
        for step in self._steps:
            before, after = self._enode(step.before), self._enode(step.after)
            replaced = before in self._originals and before not in chosen
            if after in chosen and (replaced or after not in self._originals):
                taken.append(step.rule)
        return tuple(dict.fromkeys(taken))

    def _enode(self, term: Term) -> ENode:
        return term.head, tuple(self._class[arg] for arg in term.args)

    def _price(self, term: Term) -> int:
        return bool(term.args) + sum(self._cost[self._class[arg]] for arg in term.args)

    def _shared_price(self, term: Term) -> int:
        """The nodes that it takes, each counted once however often it is read."""
        reached: set[int] = set()
        waiting = [self._class[arg] for arg in term.args]
        while waiting and len(reached) < _HORIZON:
            if (class_ := waiting.pop()) not in reached and self._cheapest[class_].args:
                reached.add(class_)
                waiting += [self._class[arg] for arg in self._cheapest[class_].args]
        return bool(term.args) + len(reached)

    def _settle_costs(self) -> None:
        falling = True
        while falling:
            falling = False
            for term, class_ in self._class.items():
                if all(self._class[arg] in self._cost for arg in term.args):
                    price = self._price(term)
                    if price <= self._cost.get(class_, price):
                        falling |= price != self._cost.get(class_)
                        self._cost[class_], self._cheapest[class_] = price, term
