"""Keep generation away from known bugs that strike often, so that they cannot eat the budget."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from graphs.graph import Graph, Node
from graphs.patterns import Pattern
from graphs.scope import feature, features

_LEAST_HITS = 2
_LEAST_RATE = 0.2
_UNSTEERED_SHARE = 0.1  # of cases: another bug may need the same nodes as a known one


class Steering:
    """For one target. It counts by dtype, so a bug of int32 costs no coverage of float32."""

    def __init__(self) -> None:
        self._seen: Counter[Pattern] = Counter()  # since it first struck
        self._hits: Counter[Pattern] = Counter()
        self._made: Counter[bool] = Counter()  # cases, by whether they were steered

    @property
    def is_on(self) -> bool:
        """Counted and not drawn: a slow compiler sees too few batches for chance to even out."""
        return self._made[False] >= _UNSTEERED_SHARE * self._made.total()

    @property
    def avoided(self) -> frozenset[Pattern]:
        return frozenset(
            pattern
            for pattern, hits in self._hits.items()
            if hits >= max(_LEAST_HITS, _LEAST_RATE * self._seen[pattern])
        )

    def made(self, cases: int) -> None:
        self._made[self.is_on] += cases

    def ran(self, graph: Graph) -> None:
        held, label = features(graph), partial(feature, types=graph.types)
        possible = (pattern for pattern in self._hits if held.issuperset(pattern.labels))
        self._seen.update(p for p in possible if any(p.occurrences(graph.nodes, label)))

    def struck(self, graph: Graph, nodes: Sequence[Node]) -> None:
        self._hits[Pattern.of(nodes, partial(feature, types=graph.types))] += 1
