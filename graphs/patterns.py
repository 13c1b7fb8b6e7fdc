"""Patterns of connected operations, and the search for them in a case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

from tensorhunt.graphs.forms import Operation

Op = TypeVar("Op", bound=Operation)
_OWN_LABEL = attrgetter("label")


@dataclass(frozen=True)
class Pattern:
    """A few labelled operations and the data flow between them, to be found in other cases."""

    labels: tuple[str, ...]  # in topological order
    edges: tuple[tuple[int, int], ...]  # sorted positions of an operation and of one that reads it

    @staticmethod
    def of(operations: Sequence[Op], label: Callable[[Op], str] = _OWN_LABEL) -> "Pattern":
        edges = (
            (first, second)
            for second, reader in enumerate(operations)
            for first, source in enumerate(operations[:second])
            if _feeds(source, reader)
        )
        return Pattern(tuple(map(label, operations)), tuple(sorted(edges)))

    def occurrences(
        self, operations: Sequence[Op], label: Callable[[Op], str] = _OWN_LABEL
    ) -> Iterator[tuple[Op, ...]]:
        """Yield each choice of distinct operations with these labels and at least these edges."""
        labelled: dict[str, list[Op]] = {}
        for operation in operations:
            labelled.setdefault(label(operation), []).append(operation)

        def extended(chosen: tuple[Op, ...]) -> Iterator[tuple[Op, ...]]:
            if len(chosen) == len(self.labels):
                yield chosen
                return
            sources = [chosen[first] for first, second in self.edges if second == len(chosen)]
            for new in labelled[self.labels[len(chosen)]]:
                if all(new is not old for old in chosen) and all(_feeds(s, new) for s in sources):
                    yield from extended((*chosen, new))

        return extended(()) if all(name in labelled for name in self.labels) else iter(())


def _feeds(source: Operation, reader: Operation) -> bool:
    return not set(source.outputs).isdisjoint(reader.operands)
