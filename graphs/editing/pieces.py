"""Cut a deep graph into shallow pieces, because bounds widen with every node.

The nodes are evaluated in order. Where the bounds of one would be too wide, the piece ends before
it, and the next one starts from concrete values.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.context import ANCHORS, Context
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.reference import evaluate_node
from tensorhunt.graphs.running import stand_in
from tensorhunt.graphs.tensors import HALVES, Array

_WIDEST, _WIDEST_OF_HALVES = 1 / 256, 1 / 32  # the widest sharp range, relative to the element
_TOLERATED_SHARE = 0.02  # a piece is cut where a larger share of elements is wider than that
_MOST_NODES = 32
# These operators may give the right result for a wrong operand.
_HIDING = {
    *("Abs", "And", "ArgMax", "ArgMin", "Ceil", "Clip", "Cos", "Equal", "Erf", "Floor", "Greater"),
    *("GreaterOrEqual", "HardSigmoid", "Hardmax", "InstanceNormalization", "LayerNormalization"),
    *("Less", "LessOrEqual", "Max", "MaxPool", "Min", "Or", "QuantizeLinear", "ReduceMax"),
    *("ReduceMin", "Relu", "Round", "Sigmoid", "Sign", "Softmax", "Tanh", "TopK", "Where"),
}


@dataclass(frozen=True)
class Piece:
    """A few consecutive nodes of a graph. It can be used until the next piece is asked for."""

    nodes: Sequence[Node]
    bounds: Mapping[str, Bounds]  # the bounds of the values that it hands on, from exact operands
    decided: frozenset[str]  # the values of which most elements are decided
    context: Context

    def case(self, depth: int = 0) -> Case:
        """Make a case of the piece, with the nodes that lie up to `depth` levels above it."""
        return self.context.around(self.nodes, list(self.bounds), depth)

    def exposures(self) -> list[list[str]]:
        """List sets of inner values to return as well, since a later node may hide their errors.

        A returned value is not fused with its reader, so neighbours are in different sets.
        """
        inner = {name for node in self.nodes for name in node.outputs} - self.bounds.keys()
        hiding = (node for node in self.nodes if node.op in _HIDING)
        hidden = [names for node in hiding if (names := [n for n in node.inputs if n in inner])]
        halves = ([name for names in hidden[start::2] for name in names] for start in (0, 1))
        return [half for half in halves if half]


def is_sharp(bounds: Bounds) -> bool:
    """Whether bounds are narrow enough to judge by, and to go on from."""
    widest = _WIDEST_OF_HALVES if bounds.dtype in HALVES else _WIDEST
    return bounds.vague_share(widest) <= _TOLERATED_SHARE


def pieces(
    case: Case, opaque: Mapping[str, Array] | None = None, *, strict: bool = False
) -> Iterator[Piece]:
    """Yield pieces that cover all but the opaque nodes, whose results `opaque` may give."""
    graph, order = case.graph, _depth_first(case.graph)
    growing = _GrowingPiece(Context(case, order), graph, strict)
    for node in order:
        if not node.opaque and growing.takes(node):
            continue
        yield from growing.finished()
        if node.opaque or not growing.takes(node):
            made_up = {name: stand_in(graph.types[name]) for name in node.outputs}
            growing.skip(node, {n: (opaque or {}).get(n, value) for n, value in made_up.items()})
    yield from growing.finished()


class _GrowingPiece:
    """The piece that the next node may join, with the bounds of the values that are still read."""

    def __init__(self, context: Context, graph: Graph, strict: bool) -> None:
        self._context, self._graph, self._strict = context, graph, strict
        self._readers = Counter(name for node in graph.nodes for name in node.operands)
        self._readers.update(graph.outputs)
        self._nodes: list[Node] = []
        self._known: dict[str, Bounds] = {}
        self._decided: set[str] = set()

    def takes(self, node: Node) -> bool:
        """Add a node, unless it would make the piece too long or too wide, or may trap."""
        if len(self._nodes) == _MOST_NODES or (node.op in ANCHORS and self._has_rounded()):
            return False
        try:
            results = evaluate_node(
                replace(node, wires={}), self._operands(node), strict=self._strict
            )
        except MayTrap:
            return False
        if self._nodes and not all(map(is_sharp, results.values())):
            return False
        self._nodes.append(node)
        self._decided.update(name for name, x in results.items() if x.vague_share(1 / 16) < 1 / 2)
        self._context.values |= {name: bounds.sample() for name, bounds in results.items()}
        self._readers.subtract(node.operands)
        self._known = {n: x for n, x in (self._known | results).items() if self._readers[n]}
        return True

    def skip(self, node: Node, results: Mapping[str, Array | None]) -> None:
        self._context.values |= {name: x for name, x in results.items() if x is not None}
        self._readers.subtract(node.operands)

    def finished(self) -> Iterator[Piece]:
        """Yield the piece if it has any nodes, and start the next."""
        if self._nodes:
            yield Piece(self._nodes, self._known, frozenset(self._decided), self._context)
            self._context.forget_before(self._nodes[-1])
        self._nodes, self._known, self._decided = [], {}, set()

    def _has_rounded(self) -> bool:
        has_anchor = any(node.op in ANCHORS for node in self._nodes)
        return has_anchor or any(x.vague_share(0) for x in self._known.values())

    def _operands(self, node: Node) -> dict[str, Bounds]:
        values = self._context.values
        return {
            name: self._known.get(name) or Bounds.of(values[name], strict=self._strict)
            for name in filter(None, node.inputs)
        }


def _depth_first(graph: Graph) -> list[Node]:
    """Order the nodes so that each chain is in one stretch, and comes just before its reader."""
    done: dict[str, Node] = {}
    depths = graph.depths
    stack = [graph.producers[name] for name in reversed(graph.outputs) if name in depths]
    while stack:
        computed = sorted(
            (name for name in stack[-1].operands if name in depths), key=depths.__getitem__
        )
        if waiting := [n for name in computed if (n := graph.producers[name]).id not in done]:
            stack += waiting
        else:
            done.setdefault(stack[-1].id, stack.pop())
    return list(done.values())
