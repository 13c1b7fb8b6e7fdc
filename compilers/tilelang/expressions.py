"""Writes one element of a value as an expression that fuses element-wise and layout nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from tensorhunt.compilers.adapter import Unsupported
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.tensors import FLOATS

Index = Sequence[str]

DTYPES = ("float32", "float16", "float64", "int32", "int64")
REDUCTIONS = {"ReduceSum": "sum", "ReduceMean": "sum", "ReduceMax": "max", "ReduceMin": "min"}
_ANY_NUMBER = {
    "Identity": "{0}",
    "Expand": "{0}",
    "Neg": "(-{0})",
    "Abs": "T.max({0}, -{0})",  # the C target lacks T.abs
    "Relu": "T.max({0}, T.{dtype}(0))",
    "Add": "({0} + {1})",
    "Sum": "({0} + {1})",
    "Sub": "({0} - {1})",
    "Mul": "({0} * {1})",
    "Max": "T.max({0}, {1})",
    "Min": "T.min({0}, {1})",
    "Cast": 'T.cast({0}, "{dtype}")',
}
_FLOATS_ONLY = {
    "Div": "({0} / {1})",
    **{op: f"T.{op.lower()}({{0}})" for op in ("Exp", "Log", "Sqrt", "Tanh", "Sigmoid")},
    **{op: f"T.{op.lower()}({{0}})" for op in ("Sin", "Cos", "Floor", "Ceil")},
}
OPS = (*_ANY_NUMBER, *_FLOATS_ONLY, "Transpose", *REDUCTIONS, "MatMul")


def require_support(graph: Graph) -> None:
    for node in graph.nodes:
        types = [graph.types[name] for name in (*node.operands, *node.outputs)]
        needs_floats = node.op in (*_FLOATS_ONLY, "ReduceMean", "MatMul")
        if node.opaque or node.wires or node.op not in OPS:
            raise Unsupported(node.id, f"{node.op}: there is no tile kernel for it")
        allowed = {dtype for dtype in DTYPES if dtype in FLOATS or not needs_floats}
        if odd := {t.dtype for t in types} - allowed:
            raise Unsupported(node.id, f"{node.op}: there is no tile kernel for {odd.pop()}")
        if types[-1].size and not all(t.size for t in types):
            raise Unsupported(node.id, f"{node.op}: a tile cannot be empty")


def unravel(flat: str, sizes: Sequence[int]) -> list[str]:
    index, stride = [], 1
    for position, size in reversed(list(enumerate(sizes))):
        quotient = flat if stride == 1 else f"{flat} // {stride}"
        wraps = any(outer > 1 for outer in sizes[:position])
        index.append("0" if size == 1 else f"{quotient} % {size}" if wraps else quotient)
        stride *= size
    return index[::-1]


def broadcast(index: Index, shape: Sequence[int]) -> list[str]:
    own = index[len(index) - len(shape) :]
    return ["0" if size == 1 else position for position, size in zip(own, shape, strict=True)]


@dataclass
class ExpressionWriter:
    """Writes the scalar expressions of one TileLang kernel, and notes the tensors they read."""

    graph: Graph
    stored: Mapping[str, str]  # the variables of the values that are in memory
    read: dict[str, None] = field(default_factory=dict)

    def element(self, name: str, index: Index) -> str:
        if name not in self.stored:
            return self.computed(self.graph.producers[name], index)
        self.read[name] = None
        return f"{self.stored[name]}[{', '.join([*['0'] * (2 - len(index)), *index])}]"

    def computed(self, node: Node, index: Index) -> str:
        types = self.graph.types
        if node.op == "Transpose":
            order = node.attrs.get("perm") or range(len(index))[::-1]
            moved = dict(zip(order, index, strict=True))
            return self.element(node.inputs[0], [moved[axis] for axis in range(len(index))])
        template, dtype = {**_ANY_NUMBER, **_FLOATS_ONLY}[node.op], types[node.id].dtype
        operands = [self.element(n, broadcast(index, types[n].shape)) for n in node.inputs]
        if "{1}" in template:
            return reduce(template.format, operands)
        return template.format(operands[0], dtype=dtype)
