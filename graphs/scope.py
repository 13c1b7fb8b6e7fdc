"""The limits that a campaign sets for its generators."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property, partial
from random import Random

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.node import Node, feature
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.graphs.tensors import DTYPES, TensorType


@dataclass(frozen=True)
class Scope:
    """The sizes, dtypes, operators and patterns that a generator may use."""

    nodes: tuple[int, int] = (3, 12)
    dtypes: tuple[str, ...] = DTYPES
    exclude_ops: frozenset[str] = frozenset()
    unsupported: frozenset[str] = frozenset()  # features that the compiler has declined
    avoided: frozenset[Pattern] = frozenset()  # patterns of features that trigger known bugs
    corpus: Sequence[Case] = ()  # cases to mutate
    opset: int | None = None  # the opset to write graphs in where possible; None allows any
    # With a focus: factors for the weights of themes, such as a motif or an operator.
    favoured: Mapping[str, float] = field(default_factory=dict)

    def draw_theme(self, rng: Random, weights: Mapping[str, float]) -> str:
        """Draw what the next case is to hold for certain. Without a focus that is nothing."""
        if not (self.favoured and weights):
            return ""
        tilted = [weight * self.favoured.get(theme, 1) for theme, weight in weights.items()]
        return rng.choices(list(weights), tilted)[0]

    def admits(self, node: Node, types: Mapping[str, TensorType]) -> bool:
        """Whether a node is allowed. `types` must hold the node's results too."""
        return self._is_wanted(node, types) and feature(node, types) not in self.unsupported

    def admits_case(self, case: AnyCase) -> bool:
        """Whether a finished case is allowed. The limits apply to graphs only."""
        if not isinstance(case, Case):
            return True
        graph, held = case.graph, case.features
        return (
            self.unsupported.isdisjoint(held)
            and all(self._is_wanted(node, graph.types) for node in graph.nodes)
            and self.steers_clear(graph.nodes, graph.types, held)
        )

    def steers_clear(
        self, nodes: Sequence[Node], types: Mapping[str, TensorType], held: Set[str]
    ) -> bool:
        """Whether the nodes, whose features are `held`, contain none of the avoided patterns."""
        return not any(
            any(pattern.occurrences(nodes, partial(feature, types=types)))
            for label in held & self._avoided_by_end.keys()
            for pattern in self._avoided_by_end[label]
            if all(other in held for other in pattern.labels)
        )

    def _is_wanted(self, node: Node, types: Mapping[str, TensorType]) -> bool:
        if node.op in self.exclude_ops or types[node.id].dtype not in self.dtypes:
            return False
        return not (operands := node.operands) or types[operands[0]].dtype in self.dtypes

    @cached_property
    def _avoided_by_end(self) -> Mapping[str, list[Pattern]]:
        found: dict[str, list[Pattern]] = {}
        for pattern in self.avoided:
            found.setdefault(pattern.labels[-1], []).append(pattern)
        return found
