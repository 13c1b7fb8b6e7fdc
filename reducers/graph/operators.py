"""Replace an operator by a plainer one, so that the showings of one cause come to one graph."""

from collections.abc import Iterator
from dataclasses import replace

from graphs.case import Case
from graphs.graph import Node
from graphs.operators import OPERATORS
from reducers.graph.edits import edit, with_node
from reducers.search import Edit

# Each of these contains the other, so a failure of both on one input is most likely one fault.
_CORES = dict.fromkeys(("ReduceMean", "ReduceL1", "ReduceL2", "ReduceSumSquare"), "ReduceSum")
_CORES |= {"AveragePool": "MaxPool", "LogSoftmax": "Softmax", "Sum": "Add", "Gemm": "MatMul"}
_CORES |= {"Hardmax": "ArgMax"}
# A node that only has to be there becomes one of these.
_BYSTANDERS = ("Neg", "Abs", "Not", "Add", "Reshape")
_RESHAPES = ("Flatten", "Squeeze", "Unsqueeze")


def strangeness(node: Node) -> int:
    if node.op in _BYSTANDERS:
        return _BYSTANDERS.index(node.op)
    return len(_BYSTANDERS) + (node.op in _CORES)


def simplify_operators(case: Case, *, has_message: bool = False) -> Iterator[Edit[Case]]:
    """A lone node is the bug itself, unless an error message can vouch for its replacement."""
    graph = case.graph
    for node in graph.nodes:
        if node.opaque or node.wires or len(node.outputs) > 1:
            continue
        if node.op in _CORES:
            yield _replace(node.id, _CORES[node.op])
        if len(graph.nodes) > 1 or has_message or node.op in _RESHAPES:
            yield from (_replace(node.id, op) for op in _BYSTANDERS)


@edit
def _replace(case: Case, name: str, op: str) -> Case | None:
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
    return with_node(case, plainer)
