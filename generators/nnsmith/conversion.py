"""Convert NNSmith's `GraphIR` to ONNX operators."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorhunt.generators.values import Distribution, Values, positive
from tensorhunt.graphs.builder import Builder
from tensorhunt.graphs.errors import InvalidNode, require
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import FLOATS, UNSIGNED, Shape, TensorType


class ScopedBuilder(Builder):
    """A builder that draws the values of its leaves, and refuses nodes that are out of scope."""

    def __init__(self, values: Values, scope: Scope) -> None:
        super().__init__()
        self._values, self._scope = values, scope
        self.redrawable: set[str] = set()  # the leaves that may hold any values

    def add(self, op: str, *inputs: str, **attrs: Any) -> str:
        name = super().add(op, *inputs, **attrs)
        require(self._scope.admits(self.nodes[-1], self.types), "the node is out of scope")
        return name

    def leaf(self, type_: TensorType, constant: bool, fixed: Distribution | None = None) -> str:
        """Add a leaf of random values. One with a `fixed` distribution is never drawn again."""
        value = self._values.draw(type_, fixed)
        name = self.constant(value) if constant else self.input(value)
        if fixed is None:
            self.redrawable.add(name)
        return name


class _Instruction:
    """One NNSmith instruction, with the builder that receives its ONNX nodes."""

    def __init__(self, op: Any, args: list[str], result: TensorType, graph: ScopedBuilder) -> None:
        self.op, self.args, self.result = op, args, result
        self.x, self.type = args[0], graph.types[args[0]]  # the first operand
        self.add, self._graph = graph.add, graph

    def number(self, value: float) -> str:
        return self._graph.constant(np.array(value, self.type.dtype))

    def weights(self, shape: Shape, distribution: Distribution | None = None) -> str:
        return self._graph.leaf(self.type.with_shape(shape), constant=True, fixed=distribution)


Conversion = Callable[[_Instruction], str]
Attributes = Callable[[_Instruction], dict[str, Any]]
_CONVERSIONS: dict[str, tuple[list[str], Conversion]] = {}


def converts(names: str, into: str) -> Callable[[Conversion], Conversion]:
    """Register a conversion of NNSmith operators into ONNX ones. Both are space-separated."""

    def register(conversion: Conversion) -> Conversion:
        _CONVERSIONS.update(dict.fromkeys(names.split(), (into.split(), conversion)))
        return conversion

    return register


def onnx_ops(op_class: Any) -> list[str]:
    """Return the ONNX operators that an NNSmith operator is converted to."""
    return _CONVERSIONS[op_class.__name__][0]


def _one_node(names: str, op: str, attrs: Attributes = lambda _: {}) -> None:
    """Register the conversion of the space-separated NNSmith operators to a single `op` node."""
    converts(names, into=op)(lambda inst: inst.add(op, *inst.args, **attrs(inst)))


def _reduced_axis(inst: _Instruction) -> int:
    return int(inst.op.extra_attrs["reduce_dim"])


def _window(inst: _Instruction) -> dict[str, Any]:
    op = inst.op
    kernel = (op.kernel_h_size, op.kernel_w_size)
    return {"kernel_shape": kernel, "strides": (op.stride,) * 2, "pads": _window_pads(inst)}


def _window_pads(inst: _Instruction) -> tuple[int, ...]:
    """The solver limits only the result, which a huge stride keeps small under a huge padding."""
    sizes = inst.type.shape[2:]
    padded = math.prod(inst.type.shape[:2]) * math.prod(n + 2 * inst.op.padding for n in sizes)
    require(padded <= 2**18, "the padded image is too large to be worth its memory")
    return (inst.op.padding,) * 2 * len(sizes)


def _pads(inst: _Instruction) -> dict[str, Any]:
    pairs = [*inst.op.padding_list, *[0] * 2 * inst.type.rank][: 2 * inst.type.rank]
    return {"pads": (*pairs[-2::-2], *pairs[::-2])}  # NNSmith lists the last axis first, like torch


def _transpose(inst: _Instruction) -> dict[str, Any]:
    one, other = inst.op.extra_attrs["dim0"], inst.op.extra_attrs["dim1"]
    return {"perm": tuple({one: other, other: one}.get(i, i) for i in range(inst.type.rank))}


def _slice(inst: _Instruction) -> dict[str, Any]:
    op, axis = inst.op, inst.op.extra_attrs["axis"]
    start = op.start if op.extra_attrs["region"] == "right" else op.start - inst.type.shape[axis]
    return {"starts": (start,), "ends": (op.end,), "axes": (axis,), "steps": (op.step,)}


def _resize(**attrs: str) -> Attributes:
    return lambda inst: {"sizes": inst.result.shape, **attrs}


_SAME_NAME = (
    "Abs Acos Add And Asin Atan Ceil Cos Div Equal Floor Greater Less Max Min Mul Or Pow Round "
    "Sigmoid Sin Sqrt Sub Tan Where Xor"
)
_NEAREST = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}

for _name in _SAME_NAME.split():
    _one_node(_name, _name)
for _name in ("ArgMax", "ArgMin"):
    _one_node(_name, _name, lambda inst: {"axis": _reduced_axis(inst), "keepdims": 0})
for _name in ("ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"):
    _one_node(_name, _name, lambda inst: {"axes": (_reduced_axis(inst),), "keepdims": 0})
for _name in ("CastBool", "CastF32", "CastF64", "CastI32", "CastI64"):
    _one_node(_name, "Cast", lambda inst: {"to": inst.result.dtype})
for _count in range(1, 6):
    _one_node(f"Concat{_count}", "Concat", lambda inst: {"axis": inst.op.extra_attrs["axis"]})
for _count in range(1, 5):
    _one_node(f"ExpandLast{_count}", "Expand", lambda inst: {"shape": inst.result.shape})
_one_node("LinearInterp BilinearInterp TrilinearInterp", "Resize", _resize(mode="linear"))
_one_node("BicubicInterp", "Resize", _resize(mode="cubic"))
_one_node("NearestInterp", "Resize", _resize(mode="nearest", **_NEAREST))
_one_node("ReLU", "Relu")
_one_node("LeakyReLU", "LeakyRelu")
_one_node("Softmax", "Softmax", lambda inst: {"axis": inst.op.dim})
_one_node("Squeeze", "Squeeze", lambda inst: {"axes": (_reduced_axis(inst),)})
_one_node("Reshape", "Reshape", lambda inst: {"shape": inst.result.shape})
_one_node("Transpose", "Transpose", _transpose)
_one_node("Slice", "Slice", _slice)
_one_node("Tril", "Trilu", lambda inst: {"k": inst.op.diagonal, "upper": 0})
_one_node("Triu", "Trilu", lambda inst: {"k": inst.op.diagonal, "upper": 1})
_one_node("MaxPool2d", "MaxPool", _window)
_one_node("AvgPool2d", "AveragePool", lambda inst: _window(inst) | {"count_include_pad": 1})
_one_node("ConstPad", "Pad", lambda inst: _pads(inst) | {"mode": "constant", "value": 0.5})
_one_node("ReflectPad", "Pad", lambda inst: _pads(inst) | {"mode": "reflect"})
_one_node("ReplicatePad", "Pad", lambda inst: _pads(inst) | {"mode": "edge"})


@converts("Neg", into="Neg Sub")
def _neg(inst: _Instruction) -> str:
    if inst.type.dtype in UNSIGNED:
        return inst.add("Sub", inst.number(0), inst.x)
    return inst.add("Neg", inst.x)


@converts("Clip", into="Clip")
def _clip(inst: _Instruction) -> str:
    limit = 1.5 if inst.type.dtype in FLOATS else 1
    least = 0 if inst.type.dtype in UNSIGNED else -limit
    return inst.add("Clip", inst.x, inst.number(least), inst.number(limit))


@converts("Log2", into="Log Div")
def _log2(inst: _Instruction) -> str:
    return inst.add("Div", inst.add("Log", inst.x), inst.number(math.log(2)))


@converts("GELU", into="Div Erf Add Mul")
def _gelu(inst: _Instruction) -> str:
    error = inst.add("Erf", inst.add("Div", inst.x, inst.number(math.sqrt(2))))
    doubled = inst.add("Mul", inst.x, inst.add("Add", error, inst.number(1)))
    return inst.add("Mul", doubled, inst.number(0.5))


@converts("PReLU", into="PRelu")
def _prelu(inst: _Instruction) -> str:
    return inst.add("PRelu", inst.x, inst.number(0.25))


@converts("BatchNorm2d", into="BatchNormalization")
def _batch_norm(inst: _Instruction) -> str:
    channels = inst.type.shape[1:2]
    scale, bias, mean = (inst.weights(channels) for _ in range(3))
    variance = inst.weights(channels, positive)
    return inst.add("BatchNormalization", inst.x, scale, bias, mean, variance)


@converts("Conv1d NCHWConv2d", into="Conv")
def _conv(inst: _Instruction) -> str:
    op, rank = inst.op, inst.type.rank - 2
    kernel = (op.kernel_size,) if rank == 1 else (op.kernel_h_size, op.kernel_w_size)
    shape = (op.out_channels, op.in_channels, *kernel)
    work = math.prod(shape[1:]) * max(inst.result.size, op.out_channels * 64)
    require(work <= 2**20, "the convolution is too large to be worth its time")
    return inst.add(
        "Conv",
        inst.x,
        inst.weights(shape),
        inst.weights(shape[:1]),
        strides=(op.stride,) * rank,
        pads=_window_pads(inst),
        dilations=(op.dilation,) if rank == 1 else (op.dilation_h, op.dilation_w),
    )


def convert(ir: Any, values: Values, scope: Scope) -> ScopedBuilder:
    """Convert a whole `GraphIR`, and return the builder that holds the graph.

    An instruction that ONNX or the scope rules out is replaced by an input of the same type, so
    that one unsupported node does not waste the solver's work.
    """
    graph = ScopedBuilder(values, scope)
    names: dict[str, str] = {}
    for instruction in ir.insts:
        op, tensor = instruction.iexpr.op, ir.vars[instruction.retval()]
        kind, result = type(op).__name__, TensorType(tensor.dtype.name, tuple(tensor.shape))
        name, nodes_before = None, len(graph.nodes)
        if kind not in ("Input", "Constant"):
            inst = _Instruction(op, [names[arg] for arg in instruction.iexpr.args], result, graph)
            try:
                name = _CONVERSIONS[kind][1](inst)
                assert graph.types[name] == result, f"NNSmith expects {op} to give {result}"
            except InvalidNode:
                del graph.nodes[nodes_before:]
        require(name or result.dtype in (*scope.dtypes, "bool"), f"{result.dtype} is out of scope")
        names[instruction.retval()] = name or graph.leaf(result, constant=kind == "Constant")
    return graph
