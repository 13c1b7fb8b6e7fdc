"""Keep generation away from known bugs that strike often, so that they cannot eat the budget."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from compilers.trial import Trial
from graphs.feedback import feature
from graphs.graph import Node
from graphs.patterns import Pattern
from triage.known import Cause

UNSTEERED_SHARE = 0.1  # of cases: another bug may need the same nodes
_LEAST_HITS = 2
_LEAST_RATE = 0.2


class Steering:
    """It counts by dtype, so a bug of int32 costs no coverage of float32."""

    def __init__(self) -> None:
        self._seen: Counter[tuple[str, Pattern]] = Counter()
        self._hits: Counter[tuple[str, Pattern]] = Counter()

    def ran(self, trial: Trial, causes: Iterable[Cause]) -> None:
        held = (nodes for cause in causes for nodes in cause.occurrences(trial))
        self._seen.update({_key(trial, nodes) for nodes in held})

    def struck(self, trial: Trial, nodes: Sequence[Node]) -> None:
        self._hits[_key(trial, nodes)] += 1

    def avoided(self, label: str) -> frozenset[Pattern]:
        return frozenset(
            key[1]
            for key, hits in self._hits.items()
            if key[0] == label and hits >= max(_LEAST_HITS, _LEAST_RATE * self._seen[key])
        )


def _key(trial: Trial, nodes: Sequence[Node]) -> tuple[str, Pattern]:
    return trial.target.label, Pattern.of(nodes, partial(feature, types=trial.case.graph.types))
