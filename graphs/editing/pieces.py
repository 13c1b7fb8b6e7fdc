"""Cut a deep graph into shallow pieces, because bounds widen with every layer."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graphs.bounds import Bounds
from graphs.case import Case
from graphs.errors import MayTrap
from graphs.graph import Graph
from graphs.node import Node
from graphs.reference import evaluate
from graphs.tensors import DTYPES, Array

ANCHORS = ("Conv", "ConvTranspose", "Einsum", "Gemm", "MatMul")  # each starts a new piece
# Operators that compilers fold into the anchor that reads them. Its piece repeats them.
_FEEDERS = ("Cast", "DequantizeLinear", "Div", "Flatten", "Mul", "Pad", "Reshape", "Transpose")
_FEEDER_DEPTH = 3
_MAX_PIECE_NODES = 24


def partition(graph: Graph) -> list[list[Node]]:
    """Group the nodes into pieces that read only from earlier ones, leaving out opaque nodes.

    Each anchor starts a piece, and other nodes join the latest piece that they read from.
    """
    pieces: list[list[Node]] = []
    owner: dict[str, int] = {}
    for node in graph.nodes:
        if node.opaque:
            continue
        latest = max((owner[name] for name in node.operands if name in owner), default=None)
        if latest is None and pieces and pieces[0][0].op not in ANCHORS:
            latest = 0
        if latest is None or node.op in ANCHORS or len(pieces[latest]) >= _MAX_PIECE_NODES:
            latest = len(pieces)
            pieces.append([])
        pieces[latest].append(node)
        owner |= dict.fromkeys(node.outputs, latest)
    return pieces


def pieces(case: Case, *, strict: bool = False) -> Iterator[tuple[Case, dict[str, Bounds]]]:
    """Yield each piece with its bounds. Its inputs are values that earlier pieces may produce."""
    graph = case.graph
    order = {node.id: position for position, node in enumerate(graph.nodes)}
    plans = [(own, _with_feeders(own, graph, order)) for own in partition(graph)]
    reads = [{name for node in nodes for name in node.operands} for _, nodes in plans]
    readers = Counter(name for read in reads for name in read)
    values: dict[str, Array] = {}
    for (own, nodes), read in zip(plans, reads, strict=True):
        made = [name for node in own for name in node.outputs]
        readers.subtract(read)
        ids = {node.id for node in own}
        outputs = [
            name
            for name in made
            if name in graph.outputs or any(n.id not in ids for n in graph.consumers[name])
        ]
        fed = {name: _input_value(name, values, graph) for name in read if name in graph.producers}
        piece = case.part([replace(node, wires={}) for node in nodes], outputs or made, fed)
        try:
            bounds = evaluate(piece, strict=strict)
        except MayTrap:
            continue
        values = {name: value for name, value in values.items() if readers[name]}
        values |= {name: bounds[name].sample() for name in made if readers[name] and name in bounds}
        yield piece, bounds


def _input_value(name: str, values: dict[str, Array], graph: Graph) -> Array:
    """Return the value to feed a piece. An opaque node's result is made up, as any will do."""
    type_ = graph.types[name]
    if name in values or type_.dtype not in DTYPES:
        return values.get(name)
    return np.random.default_rng(0).uniform(0.5, 1.5, type_.shape).astype(type_.dtype)


def _with_feeders(own: list[Node], graph: Graph, order: dict[str, int]) -> list[Node]:
    """Return a piece's own nodes and those that compilers may fold into its anchor, in order."""
    nodes = {node.id: node for node in own}
    level = [node for node in own[:1] if node.op in ANCHORS]
    for _ in range(_FEEDER_DEPTH):
        above = (graph.producers.get(name) for node in level for name in node.inputs)
        level = [node for node in above if node and node.op in _FEEDERS and not node.opaque]
        nodes |= {node.id: node for node in level}
    return sorted(nodes.values(), key=lambda node: order[node.id])
