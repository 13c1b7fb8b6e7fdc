"""Propose nodes that work element by element."""

import numpy as np

from tensorhunt.generators.growth import Call, GrowingGraph, proposes
from tensorhunt.generators.values import fraction, mild, positive
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.node import OMITTED
from tensorhunt.graphs.tensors import DTYPES, FLOATS, UNSIGNED, Shape, TensorType


@proposes("Relu Neg Abs", weight=2)
@proposes("Identity Not Sqrt Reciprocal Exp Log Sigmoid Tanh")
@proposes("Floor Ceil Round Sign Erf Sin Cos Tan Asin Acos Atan", weight=0.4)
@proposes("Sinh Cosh Asinh Acosh Atanh Softplus Softsign Mish HardSwish Selu", weight=0.2)
@proposes("BitwiseNot IsNaN IsInf Size", weight=0.2)
def unary(g: GrowingGraph, x: str) -> Call:
    return Call([x])


@proposes("Add Mul", weight=5)
@proposes("Sub", weight=3)
@proposes("Max Min And Or")
@proposes("Xor Equal Greater Less GreaterOrEqual LessOrEqual", weight=0.5)
@proposes("BitwiseAnd BitwiseOr BitwiseXor", weight=0.4)
def binary(g: GrowingGraph, x: str) -> Call:
    other = g.broadcastable(g.types[x])
    return Call([x, other] if g.chance(0.5) else [other, x])


@proposes("Div", weight=3)
def divide(g: GrowingGraph, x: str) -> Call:
    """Often give integers a positive divisor, since a division that may trap is refused."""
    type_ = g.types[x]
    if type_.dtype in FLOATS or g.chance(0.4):
        return binary(g, x)
    dividend = g.special_constant(type_.with_shape(())) if g.chance(0.3) else x
    return Call([dividend, g.leaf(type_, positive)])


@proposes("Pow")
def power(g: GrowingGraph, x: str) -> Call:
    if g.chance(0.4):
        return binary(g, x)
    dtype, whole = g.types[x].dtype, [0, 1, 2, 2, 3]
    exponent = g.rng.choice([*whole, 0.5, -0.5, -1, -2] if dtype in FLOATS else whole)
    return Call([x, g.constant(np.array(exponent, dtype))])


@proposes("LeakyRelu", weight=0.5)
@proposes("Elu Celu HardSigmoid ThresholdedRelu", weight=0.2)
def with_alpha(g: GrowingGraph, x: str) -> Call:
    return Call([x], g.rng.choice([{}, {"alpha": 0.25}, {"alpha": 2.0}, {"alpha": -0.5}]))


@proposes("PRelu", weight=0.5)
def prelu(g: GrowingGraph, x: str) -> Call:
    return Call([x, g.broadcastable(g.types[x])])


@proposes("Clip", weight=2)
def clip(g: GrowingGraph, x: str) -> Call:
    scalar = g.types[x].with_shape(())
    least = g.special_constant(scalar) if g.chance(0.6) else g.leaf(scalar, mild, constant=0.8)
    greatest = g.leaf(scalar, positive, constant=0.8)
    return Call(g.rng.choice([[x, least, greatest]] * 3 + [[x, least], [x, OMITTED, greatest]]))


@proposes("Where", weight=1.5)
def where(g: GrowingGraph, x: str) -> Call:
    branches = [x, g.broadcastable(g.types[x])]
    g.rng.shuffle(branches)
    return Call([g.broadcastable(g.types[x].with_dtype("bool")), *branches])


@proposes("Cast", weight=4)
def cast(g: GrowingGraph, x: str) -> Call:
    not_unsigned = [other for other in DTYPES if other not in UNSIGNED]
    to = g.types[x].dtype if g.chance(0.1) else g.dtype(g.rng.choice([DTYPES, not_unsigned]))
    return Call([x], {"to": to})


@proposes("Sum Mean", weight=0.5)
def variadic(g: GrowingGraph, x: str) -> Call:
    return Call([x, *(g.broadcastable(g.types[x]) for _ in range(g.rng.randint(0, 3)))])


@proposes("Mod", weight=0.7)
def mod(g: GrowingGraph, x: str) -> Call:
    inputs = binary(g, x).inputs
    return Call(inputs, {"fmod": 1 if g.types[x].dtype in FLOATS else g.rng.randint(0, 1)})


@proposes("BitShift", weight=0.5)
def bit_shift(g: GrowingGraph, x: str) -> Call:
    require(g.types[x].dtype in UNSIGNED, "signed shifts need an opset that few compilers read")
    count = g.leaf(g.types[x].with_shape(g.rng.choice([(), g.types[x].shape])), positive)
    return Call([x, count], {"direction": g.rng.choice(["LEFT", "RIGHT"])})


@proposes("Gelu", weight=0.5)
def gelu(g: GrowingGraph, x: str) -> Call:
    return Call([x], g.rng.choice([{}, {"approximate": "tanh"}]))


@proposes("Shrink", weight=0.2)
def shrink(g: GrowingGraph, x: str) -> Call:
    return Call([x], g.rng.choice([{}, {"bias": 0.5, "lambd": 1.0}]))


@proposes("CastLike", weight=0.3)
def cast_like(g: GrowingGraph, x: str) -> Call:
    return Call([x, g.find_value(lambda _: True) or x])


@proposes("Dropout", weight=0.3)
def dropout(g: GrowingGraph, x: str) -> Call:
    return Call([x], g.rng.choice([{}, {"ratio": 0.25}]), results=g.rng.choice([1, 1, 2]))


def _quantization(g: GrowingGraph, x: str, scale: str, quantized: str) -> Call:
    """Propose a scale and a zero point of these dtypes, for the whole tensor or along an axis."""
    type_, attrs = g.types[x], {}
    shape: Shape = ()
    if type_.rank and g.chance(0.3):
        attrs["axis"] = g.axis(type_.rank)
        shape = (type_.shape[attrs["axis"]],)
    inputs = [x, g.leaf(TensorType(scale, shape), fraction, constant=0.9)]
    if quantized != "int32" and g.chance(0.8):
        inputs.append(g.leaf(TensorType(quantized, shape), mild, constant=0.9))
    return Call(inputs, attrs)


@proposes("QuantizeLinear", weight=0.7)
def quantize(g: GrowingGraph, x: str) -> Call:
    return _quantization(g, x, g.types[x].dtype, g.dtype(["int8", "uint8"]))


@proposes("DequantizeLinear", weight=0.7)
def dequantize(g: GrowingGraph, x: str) -> Call:
    return _quantization(g, x, g.dtype(["float32", "float16"]), g.types[x].dtype)
