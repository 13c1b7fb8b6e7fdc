"""Keep generation away from known bugs that strike often, so that they cannot eat the budget."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from compilers.trial import Trial
from graphs.feedback import feature
from graphs.graph import Node
from graphs.patterns import Pattern
from triage.known import Cause
from triage.signatures import label

_LEAST_HITS = 2
_LEAST_RATE = 0.2


class Steering:
    """For one target. It counts by dtype, so a bug of int32 costs no coverage of float32."""

    def __init__(self) -> None:
        self._seen: Counter[Pattern] = Counter()
        self._hits: Counter[Pattern] = Counter()

    @property
    def avoided(self) -> frozenset[Pattern]:
        return frozenset(
            pattern
            for pattern, hits in self._hits.items()
            if hits >= max(_LEAST_HITS, _LEAST_RATE * self._seen[pattern])
        )

    def ran(self, trial: Trial, causes: Iterable[Cause]) -> None:
        labels = set(map(label, trial.case.graph.nodes))
        possible = (cause for cause in causes if labels.issuperset(cause.pattern.labels))
        held = (nodes for cause in possible for nodes in cause.occurrences(trial))
        self._seen.update({_pattern(trial, nodes) for nodes in held})

    def struck(self, trial: Trial, nodes: Sequence[Node]) -> None:
        self._hits[_pattern(trial, nodes)] += 1


def _pattern(trial: Trial, nodes: Sequence[Node]) -> Pattern:
    return Pattern.of(nodes, partial(feature, types=trial.case.graph.types))
