"""NNSmith's `GraphIR`, said in ONNX operators."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from generators.values import Style, Values, positive
from graphs.builder import Builder
from graphs.errors import InvalidNode
from graphs.scope import Scope
from graphs.tensors import FLOATS, UNSIGNED, Shape, TensorType


class _Site:
    """One NNSmith instruction, about to be written into a builder."""

    def __init__(self, op: Any, args: list[str], result: TensorType, graph: "_Conversion") -> None:
        self.op, self.args, self.result, self._graph = op, args, result, graph
        self.x = args[0]
        self.type = graph.builder.types[self.x]

    def add(self, op: str, *inputs: str, **attrs: Any) -> str:
        builder = self._graph.builder
        name = builder.add(op, *inputs, **attrs)
        if not self._graph.scope.admits(builder.nodes[-1], builder.types):
            raise InvalidNode(f"{op} is out of scope")
        return name

    def number(self, value: float) -> str:
        return self._graph.builder.constant(np.array(value, self.type.dtype))

    def weights(self, shape: Shape, style: Style | None = None) -> str:
        return self._graph.leaf(self.type.with_shape(shape), constant=True, style=style)


Conversion = Callable[[_Site], str]
_CONVERSIONS: dict[str, tuple[tuple[str, ...], Conversion]] = {}


def converts(*names: str, into: tuple[str, ...]) -> Callable[[Conversion], Conversion]:
    def register(conversion: Conversion) -> Conversion:
        _CONVERSIONS.update(dict.fromkeys(names, (into, conversion)))
        return conversion

    return register


def onnx_ops(op_class: Any) -> tuple[str, ...]:
    """The ONNX operators that an NNSmith operator becomes."""
    return _CONVERSIONS[op_class.__name__][0]


def _directly(name: str, op: str, attrs: Callable[[_Site], dict[str, Any]] = lambda _: {}) -> None:
    converts(name, into=(op,))(lambda site: site.add(op, *site.args, **attrs(site)))


def _reduced(site: _Site) -> int:
    return int(site.op.extra_attrs["reduce_dim"])


def _window(site: _Site) -> dict[str, Any]:
    op = site.op
    kernel = (op.kernel_h_size, op.kernel_w_size)
    return {"kernel_shape": kernel, "strides": (op.stride,) * 2, "pads": (op.padding,) * 4}


def _padding(mode: str) -> Callable[[_Site], dict[str, Any]]:
    def attrs(site: _Site) -> dict[str, Any]:
        pairs = [*site.op.padding_list, *[0] * 2 * site.type.rank][: 2 * site.type.rank]
        pads = (*pairs[-2::-2], *pairs[::-2])  # it lists the last axis first, as torch does
        return {"pads": pads, "mode": mode} | ({"value": 0.5} if mode == "constant" else {})

    return attrs


def _interpolation(**attrs: str) -> Callable[[_Site], dict[str, Any]]:
    return lambda site: {"sizes": site.result.shape, **attrs}


_SAME_NAME = (
    "Abs Acos Add And Asin Atan Ceil Cos Div Equal Floor Greater Less Max Min Mul Or Pow Round "
    "Sigmoid Sin Sqrt Sub Tan Where Xor"
)

for _name in _SAME_NAME.split():
    _directly(_name, _name)
for _name in ("ArgMax", "ArgMin"):
    _directly(_name, _name, lambda site: {"axis": _reduced(site), "keepdims": 0})
for _name in ("ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"):
    _directly(_name, _name, lambda site: {"axes": (_reduced(site),), "keepdims": 0})
for _name in ("CastBool", "CastF32", "CastF64", "CastI32", "CastI64"):
    _directly(_name, "Cast", lambda site: {"to": site.result.dtype})
for _count in range(1, 6):
    _directly(f"Concat{_count}", "Concat", lambda site: {"axis": site.op.extra_attrs["axis"]})
for _count in range(1, 5):
    _directly(f"ExpandLast{_count}", "Expand", lambda site: {"shape": site.result.shape})
for _name in ("LinearInterp", "BilinearInterp", "TrilinearInterp"):
    _directly(_name, "Resize", _interpolation(mode="linear"))
_directly("BicubicInterp", "Resize", _interpolation(mode="cubic"))
_directly(
    "NearestInterp",
    "Resize",
    _interpolation(
        mode="nearest", coordinate_transformation_mode="asymmetric", nearest_mode="floor"
    ),
)
_directly("ReLU", "Relu")
_directly("LeakyReLU", "LeakyRelu")
_directly("Softmax", "Softmax", lambda site: {"axis": site.op.dim})
_directly("Squeeze", "Squeeze", lambda site: {"axes": (_reduced(site),)})
_directly("Reshape", "Reshape", lambda site: {"shape": site.result.shape})
_directly("Tril", "Trilu", lambda site: {"k": site.op.diagonal, "upper": 0})
_directly("Triu", "Trilu", lambda site: {"k": site.op.diagonal, "upper": 1})
_directly("MaxPool2d", "MaxPool", _window)
_directly("AvgPool2d", "AveragePool", lambda site: _window(site) | {"count_include_pad": 1})
_directly("ConstPad", "Pad", _padding("constant"))
_directly("ReflectPad", "Pad", _padding("reflect"))
_directly("ReplicatePad", "Pad", _padding("edge"))


@converts("Neg", into=("Neg", "Sub"))
def _neg(site: _Site) -> str:
    if site.type.dtype in UNSIGNED:
        return site.add("Sub", site.number(0), site.x)
    return site.add("Neg", site.x)


@converts("Clip", into=("Clip",))
def _clip(site: _Site) -> str:
    limit = 1.5 if site.type.dtype in FLOATS else 1
    least = 0 if site.type.dtype in UNSIGNED else -limit
    return site.add("Clip", site.x, site.number(least), site.number(limit))


@converts("Log2", into=("Log", "Div"))
def _log2(site: _Site) -> str:
    return site.add("Div", site.add("Log", site.x), site.number(math.log(2)))


@converts("GELU", into=("Div", "Erf", "Add", "Mul"))
def _gelu(site: _Site) -> str:
    error = site.add("Erf", site.add("Div", site.x, site.number(math.sqrt(2))))
    doubled = site.add("Mul", site.x, site.add("Add", error, site.number(1)))
    return site.add("Mul", doubled, site.number(0.5))


@converts("PReLU", into=("PRelu",))
def _prelu(site: _Site) -> str:
    return site.add("PRelu", site.x, site.number(0.25))


@converts("Transpose", into=("Transpose",))
def _transpose(site: _Site) -> str:
    one, other = site.op.extra_attrs["dim0"], site.op.extra_attrs["dim1"]
    perm = tuple({one: other, other: one}.get(axis, axis) for axis in range(site.type.rank))
    return site.add("Transpose", site.x, perm=perm)


@converts("Slice", into=("Slice",))
def _slice(site: _Site) -> str:
    op, axis = site.op, site.op.extra_attrs["axis"]
    start = op.start if op.extra_attrs["region"] == "right" else op.start - site.type.shape[axis]
    return site.add(
        "Slice", site.x, starts=(start,), ends=(op.end,), axes=(axis,), steps=(op.step,)
    )


@converts("BatchNorm2d", into=("BatchNormalization",))
def _batch_norm(site: _Site) -> str:
    channels = site.type.shape[1:2]
    vectors = [site.weights(channels, style) for style in (None, None, None, positive)]
    return site.add("BatchNormalization", site.x, *vectors)


@converts("Conv1d", "NCHWConv2d", into=("Conv",))
def _conv(site: _Site) -> str:
    op, rank = site.op, site.type.rank - 2
    kernel = (op.kernel_size,) if rank == 1 else (op.kernel_h_size, op.kernel_w_size)
    shape = (op.out_channels, op.in_channels, *kernel)
    if math.prod(shape[1:]) * max(site.result.size, op.out_channels * 64) > 2**20:
        raise InvalidNode("the convolution is too large to be worth its time")
    return site.add(
        "Conv",
        site.x,
        site.weights(shape),
        site.weights(shape[:1]),
        strides=(op.stride,) * rank,
        pads=(op.padding,) * 2 * rank,
        dilations=(op.dilation,) if rank == 1 else (op.dilation_h, op.dilation_w),
    )


class _Conversion:
    def __init__(self, values: Values, scope: Scope) -> None:
        self.builder, self.values, self.scope = Builder(), values, scope
        self.drawn: set[str] = set()

    def leaf(self, type_: TensorType, *, constant: bool, style: Style | None = None) -> str:
        value = self.values.draw(type_, style)
        name = self.builder.constant(value) if constant else self.builder.input(value)
        if style is None:
            self.drawn.add(name)
        return name


def convert(ir: Any, values: Values, scope: Scope) -> tuple[Builder, set[str]]:
    """The graph, and its leaves whose values may be drawn again.

    An instruction that ONNX or the scope rules out is replaced by an input of the same type, so
    that one unsupported pair does not waste the whole solve.
    """
    graph = _Conversion(values, scope)
    names: dict[str, str] = {}
    for instruction in ir.insts:
        op, tensor = instruction.iexpr.op, ir.vars[instruction.retval()]
        kind, result = type(op).__name__, TensorType(tensor.dtype.name, tuple(tensor.shape))
        name = None
        if kind not in ("Input", "Constant"):
            site = _Site(op, [names[arg] for arg in instruction.iexpr.args], result, graph)
            name = _attempt(_CONVERSIONS[kind][1], site, graph.builder)
        if name is None and result.dtype not in (*scope.dtypes, "bool"):
            raise InvalidNode(f"{result.dtype} is out of scope")
        names[instruction.retval()] = name or graph.leaf(result, constant=kind == "Constant")
    return graph.builder, graph.drawn


def _attempt(conversion: Conversion, site: _Site, builder: Builder) -> str | None:
    before = len(builder.nodes)
    try:
        name = conversion(site)
    except InvalidNode:
        del builder.nodes[before:]
        return None
    assert builder.types[name] == site.result, f"{site.op} is {site.result} to NNSmith"
    return name
