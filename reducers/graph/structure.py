"""Passes that remove a graph's outputs, nodes and operands."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.node import OMITTED
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.reducers.graph.edits import behind_attributes, edit
from tensorhunt.reducers.search import Edit, Without

_LARGE = 15  # a graph of this many nodes is first cut down to a window


def keep_one_output(case: Case, mismatched: Sequence[str]) -> Iterator[Edit[Case]]:
    """Keep only one of the wrong outputs, which also removes the nodes that it does not need."""
    for name in mismatched[:3]:
        yield _keep_outputs(frozenset([name]))


def drop_outputs(case: Case) -> Iterator[Edit[Case]]:
    for name in case.graph.outputs:
        yield _keep_outputs(frozenset(case.graph.outputs) - {name})


@edit
def _keep_outputs(case: Case, outputs: frozenset[str]) -> Case | None:
    kept = [name for name in case.graph.outputs if name in outputs]
    return case.edited(outputs=kept) if kept else None


def node_ids(case: Case) -> list[str]:
    """List each node right after those that it needs, so that every prefix is a whole graph."""
    graph = case.graph
    order: dict[str, None] = {}
    stack = [(name, False) for name in reversed(graph.outputs)]
    while stack:
        name, ready = stack.pop()
        node = graph.producers.get(name)
        if node and ready:
            order[node.id] = None
        elif node and node.id not in order:
            stack += [(name, True), *((operand, False) for operand in reversed(node.operands))]
    return list(order)


def windows(without: Without[Case, str], case: Case) -> Iterator[Edit[Case]]:
    """Propose to keep only a third of a large graph, which is cheap to compile."""
    ids = node_ids(case)
    for sixth in range(5 if len(ids) >= _LARGE else 0):
        kept = frozenset(ids[len(ids) * sixth // 6 : len(ids) * (sixth + 2) // 6])
        yield partial(_keep_nodes, without, frozenset(ids), kept)


def _keep_nodes(
    without: Without[Case, str], among: frozenset[str], kept: frozenset[str], case: Case
) -> Case | None:
    is_whole = len(case.graph.nodes) == len(among)  # false once another window has been kept
    return without(case, among - kept) if is_whole else None


def chances(case: Case, last: Iterable[str]) -> dict[str, float]:
    """Estimate how likely the failure is to need each node: the nearer to `last`, the likelier."""
    steps: dict[str, float] = dict.fromkeys(last, 0)
    for node in reversed(case.graph.nodes):
        for name in node.operands if node.id in steps else ():
            if source := case.graph.producers.get(name):
                steps[source.id] = min(steps.get(source.id, math.inf), steps[node.id] + 1)
    unlikely = 0.1 / max(len(case.graph.nodes), 1)
    return {
        node.id: max(0.9 * 0.6 ** steps.get(node.id, math.inf), unlikely)
        for node in case.graph.nodes
    }


def bypass_nodes(case: Case) -> Iterator[Edit[Case]]:
    """Remove a node by connecting its consumers to one of its operands."""
    for node in case.graph.nodes:
        for position in range(min(len(node.operands), 3)):
            yield _bypass(node.id, position)


@edit
def _bypass(case: Case, name: str, position: int) -> Case | None:
    graph = case.graph
    node = graph.producers.get(name)
    if node is None or position >= len(node.operands) or name in behind_attributes(graph):
        return None
    source = node.operands[position]
    retyped = graph.types[source] != graph.types[name]
    if retyped and any(other.opaque or other.wires for other in graph.nodes):
        return None
    if name in graph.outputs and source not in graph.producers:
        return None
    outputs = dict.fromkeys(source if output == name else output for output in graph.outputs)
    nodes = [other.reading({name: source}) for other in graph.nodes]
    return case.edited(nodes=nodes, outputs=outputs)


def drop_operands(case: Case) -> Iterator[Edit[Case]]:
    """Leave out an optional or variadic operand, or make a computed attribute a constant."""
    for node in case.graph.nodes:
        if not node.opaque:
            yield from (_drop_operand(node.id, name) for name in node.operands)


@edit
def _drop_operand(case: Case, name: str, operand: str) -> Case | None:
    node = case.graph.producers.get(name)
    if node is None or operand not in node.operands:
        return None
    if operand in node.wires.values():
        wires = {attr: source for attr, source in node.wires.items() if source != operand}
        return case.with_node(replace(node, wires=wires))
    position, inputs = node.inputs.index(operand), list(node.inputs)
    if OPERATORS[node.op].is_variadic and len(inputs) > 1:
        del inputs[position]
    elif OPERATORS[node.op].is_optional(position):
        inputs[position] = OMITTED
    else:
        return None
    while inputs[-1] == OMITTED:
        inputs.pop()
    return case.with_node(replace(node, inputs=tuple(inputs)))
