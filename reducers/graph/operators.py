"""A pass that replaces operators by simpler ones, so that findings of one bug reduce alike."""

from collections.abc import Iterator
from dataclasses import replace

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.reducers.graph.edits import edit
from tensorhunt.reducers.search import Edit

# Each key is built on its core operator, so if both fail on one input, it is most likely one bug.
_CORES = dict.fromkeys(("ReduceMean", "ReduceL1", "ReduceL2", "ReduceSumSquare"), "ReduceSum")
_CORES |= {"AveragePool": "MaxPool", "LogSoftmax": "Softmax", "Sum": "Add", "Gemm": "MatMul"}
_CORES |= {"Hardmax": "ArgMax"}
# A node that the failure needs, but whose operator does not matter, becomes one of these.
_PLACEHOLDERS = ("Neg", "Abs", "Not", "Add", "Reshape")
_RESHAPES = ("Flatten", "Squeeze", "Unsqueeze")


def operator_complexity(node: Node) -> int:
    """Rank an operator: placeholders are simplest, and those that have a core the least simple."""
    if node.op in _PLACEHOLDERS:
        return _PLACEHOLDERS.index(node.op)
    return len(_PLACEHOLDERS) + (1 if node.op in _CORES else 0)


def simplify_operators(case: Case, *, has_message: bool = False) -> Iterator[Edit[Case]]:
    """Replace each operator by its core or by a placeholder.

    A lone node is the bug itself, so it becomes a placeholder only if it merely reshapes or an
    error message can confirm that the failure is the same.
    """
    graph = case.graph
    for node in graph.nodes:
        if node.opaque or node.wires or len(node.outputs) > 1:
            continue
        if node.op in _CORES:
            yield _replace_operator(node.id, _CORES[node.op])
        if len(graph.nodes) > 1 or has_message or node.op in _RESHAPES:
            yield from (_replace_operator(node.id, op) for op in _PLACEHOLDERS)


@edit
def _replace_operator(case: Case, name: str, op: str) -> Case | None:
    node, types = case.graph.producers.get(name), case.graph.types
    if node is None or (op == "Reshape" and node.op not in _RESHAPES):
        return None
    if op == "Reshape":
        plainer = replace(node, op=op, attrs={"shape": types[name].shape})
    elif op == _CORES.get(node.op):
        attrs = {key: value for key, value in node.attrs.items() if key in OPERATORS[op].defaults}
        plainer = replace(node, op=op, attrs=attrs)
    else:
        plainer = Node(op, node.inputs[: 2 if op == "Add" else 1], node.outputs)
    if op in ("Add", "MatMul") and len(tuple(filter(None, plainer.inputs))) != 2:
        return None
    if plainer.infer(types)[0] != (types[name],) and case.graph.consumers[name]:
        return None
    return case.with_node(plainer)
