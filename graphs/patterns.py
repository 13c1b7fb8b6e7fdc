"""A pattern: a few labelled nodes and the edges between them, to be found in other graphs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from graphs.graph import Node

Label = Callable[[Node], str]


@dataclass(frozen=True)
class Pattern:
    labels: tuple[str, ...]  # in topological order
    edges: frozenset[tuple[int, int]]  # from a node to one that reads it

    @staticmethod
    def of(nodes: Sequence[Node], label: Label) -> "Pattern":
        edges = (
            (first, second)
            for second, reader in enumerate(nodes)
            for first, source in enumerate(nodes[:second])
            if _feeds(source, reader)
        )
        return Pattern(tuple(map(label, nodes)), frozenset(edges))

    def occurrences(self, nodes: Sequence[Node], label: Label) -> Iterator[tuple[Node, ...]]:
        """Distinct nodes with these labels and at least these edges, in the pattern's order."""
        labelled: dict[str, list[Node]] = {}
        for node in nodes:
            labelled.setdefault(label(node), []).append(node)

        def extended(chosen: tuple[Node, ...]) -> Iterator[tuple[Node, ...]]:
            if len(chosen) == len(self.labels):
                yield chosen
                return
            sources = [chosen[first] for first, second in self.edges if second == len(chosen)]
            for node in labelled[self.labels[len(chosen)]]:
                if all(node is not n for n in chosen) and all(_feeds(n, node) for n in sources):
                    yield from extended((*chosen, node))

        return extended(()) if all(name in labelled for name in self.labels) else iter(())

    def to_json(self) -> dict[str, Any]:
        return {"labels": list(self.labels), "edges": sorted(self.edges)}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Pattern":
        return Pattern(tuple(data["labels"]), frozenset((a, b) for a, b in data["edges"]))


def _feeds(source: Node, reader: Node) -> bool:
    return not set(source.outputs).isdisjoint(reader.operands)
