"""Passes that remove outputs, nodes and operands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphs.case import Case
from graphs.errors import InvalidNode, MayTrap
from graphs.graph import OMITTED
from graphs.operators import OPERATORS
from graphs.reference import evaluate, samples
from graphs.tensors import UNKNOWN, Array
from reducers.graph.edits import edit, with_node
from reducers.search import Edit


def keep_one_output(case: Case, mismatched: Sequence[str]) -> Iterator[Edit[Case]]:
    """Keep only an output that is wrong; dead nodes go with the rest."""
    for name in mismatched[:3]:
        yield _keep(frozenset([name]))


def drop_outputs(case: Case) -> Iterator[Edit[Case]]:
    for name in case.graph.outputs:
        yield _keep(frozenset(case.graph.outputs) - {name})


@edit
def _keep(case: Case, outputs: frozenset[str]) -> Case | None:
    kept = [name for name in case.graph.outputs if name in outputs]
    return case.edited(outputs=kept) if kept else None


def node_ids(case: Case) -> list[str]:
    return [node.id for node in case.graph.nodes]


class Cutter:
    """Cuts nodes out. Their readers are fed reference values, and their operands become outputs."""

    def __init__(self) -> None:
        self._case: Case | None = None
        self._values: dict[str, Array] = {}

    def __call__(self, case: Case, ids: frozenset[str]) -> Case | None:
        try:
            return self._cut(case, ids)
        except (InvalidNode, MayTrap):
            return None

    def _cut(self, case: Case, ids: frozenset[str]) -> Case | None:
        graph = case.graph
        kept = [node for node in graph.nodes if node.id not in ids]
        read = {name for node in kept for name in node.operands}
        fed = {name for name in read if name in graph.producers and graph.producers[name].id in ids}
        if not kept or any(graph.types[name] == UNKNOWN for name in fed):
            return None
        if fed and case is not self._case:
            self._case, self._values = case, samples(evaluate(case))
        made = [name for node in kept for name in node.outputs]
        ends = {n for node in kept if read.isdisjoint(node.outputs) for n in node.outputs}
        outputs = [name for name in made if name in ends or name in graph.outputs]
        # What a compiler could have folded stays a constant: many bugs need one.
        constant = set(graph.constants)
        for node in graph.nodes:
            if constant.issuperset(node.operands):
                constant.update(node.outputs)
        return case.edited(
            nodes=kept,
            outputs=outputs,
            inputs={**case.inputs, **{name: self._values[name] for name in sorted(fed - constant)}},
            constants={
                **graph.constants,
                **{name: self._values[name] for name in sorted(fed & constant)},
            },
        )


def bypass_nodes(case: Case) -> Iterator[Edit[Case]]:
    """Connect a node's readers to one of its operands."""
    for node in case.graph.nodes:
        for position in range(min(len(node.operands), 3)):
            yield _bypass(node.id, position)


@edit
def _bypass(case: Case, name: str, position: int) -> Case | None:
    graph = case.graph
    node = graph.producers.get(name)
    if node is None or position >= len(node.operands):
        return None
    source = node.operands[position]
    retyped = graph.types[source] != graph.types[name]
    if retyped and any(other.opaque or other.wires for other in graph.nodes):
        return None
    if name in graph.outputs and source not in graph.producers:
        return None
    outputs = dict.fromkeys(source if output == name else output for output in graph.outputs)
    return case.edited(
        nodes=[other.reading({name: source}) for other in graph.nodes], outputs=outputs
    )


def drop_operands(case: Case) -> Iterator[Edit[Case]]:
    """Leave out an optional operand, or one of any number; make a computed attribute a constant."""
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
        return with_node(case, replace(node, wires=wires))
    position, inputs = node.inputs.index(operand), list(node.inputs)
    if OPERATORS[node.op].is_variadic and len(inputs) > 1:
        del inputs[position]
    elif OPERATORS[node.op].is_optional(position):
        inputs[position] = OMITTED
    else:
        return None
    while inputs[-1] == OMITTED:
        inputs.pop()
    return with_node(case, replace(node, inputs=tuple(inputs)))
