"""What a worker runs: fresh cases, their siblings and variants, and further inputs for them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from generators import Generator
from generators.inputs import refed
from generators.siblings import sibling
from graphs.bounds import Bounds
from graphs.case import Case
from graphs.errors import MayTrap
from graphs.reference import EvaluatedCase, evaluate
from graphs.scope import Scope
from rewriters import variants
from triage.packs import Member, Pack

_SIBLINGS = 2
_RANDOM_VARIANTS = 6
_MOST_INPUT_SETS = 16


@dataclass(frozen=True, eq=False)
class Bounded:
    """A case that is safe to run."""

    case: Case
    bounds: Mapping[str, Bounds]


@dataclass(frozen=True)
class Supply:
    rng: Random
    scope: Scope
    strict: bool
    thrifty: bool  # the compiler is so quick that each graph that is made should yield several

    def fresh(self, generate: Generator) -> list[Bounded]:
        """A case and its siblings; nothing if the attempt comes to nothing."""
        case = generate(self.rng, self.scope)
        if isinstance(case, EvaluatedCase) and not self.strict:
            first: Bounded | None = Bounded(case.plain(), case.bounds)
        else:
            first = case and self._bounded(case)
        if not first:
            return []
        siblings = (sibling(first.case, self.rng) for _ in range(_SIBLINGS * self.thrifty))
        return [first, *(Bounded(other, first.bounds) for other in siblings)]

    def variants(self, first: Bounded) -> list[Bounded]:
        """A variant whose bounds miss the original's is our fault, and must not be run."""
        graph, count = first.case.graph, _RANDOM_VARIANTS if self.thrifty else 1
        made = variants(first.case, self.rng, self.scope, random=count)
        found = list(filter(None, map(self._bounded, made)))
        for other in found:
            if not all(first.bounds[name].overlaps(other.bounds[name]) for name in graph.outputs):
                raise AssertionError(f"unsound rewrite by {other.case.rules} of\n{graph}")
        return found

    def refed(self, pack: Pack) -> Iterator[Pack]:
        """A member keeps its inputs for a round where the new ones might trap."""
        streams = [refed(member.trial.case, self.rng) for member in pack]
        for _ in range(_MOST_INPUT_SETS):
            yield [self._next_fed(*pair) for pair in zip(pack, streams, strict=True)]

    def _next_fed(self, member: Member, stream: Iterator[Case]) -> Member:
        case = next(stream, None)
        fed = case and self._bounded(case)
        return Member(member.trial.on(fed.case), fed.bounds) if fed else member

    def _bounded(self, case: Case) -> Bounded | None:
        with suppress(MayTrap):
            return Bounded(case, evaluate(case, strict=self.strict))
        return None


Batch = Sequence[Bounded]
