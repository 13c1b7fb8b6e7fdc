"""Proposals for operators that work element by element."""

import numpy as np

from generators.dense.growth import Call, Growth, proposes
from generators.values import mild, positive
from graphs.graph import OMITTED
from graphs.tensors import DTYPES, UNSIGNED


@proposes("Relu Neg Abs", weight=2)
@proposes("Identity Not Sqrt Reciprocal Exp Log Sigmoid Tanh")
@proposes("Floor Ceil Round Sign Erf Sin Cos Tan Asin Acos Atan", weight=0.4)
def unary(g: Growth, x: str) -> Call:
    return Call([x])


@proposes("Add Mul", weight=5)
@proposes("Sub Div", weight=3)
@proposes("Max Min And Or")
@proposes("Xor Equal Greater Less GreaterOrEqual LessOrEqual", weight=0.5)
def binary(g: Growth, x: str) -> Call:
    other = g.partner(g.types[x])
    return Call([x, other] if g.chance(0.5) else [other, x])


@proposes("Pow")
def power(g: Growth, x: str) -> Call:
    if g.chance(0.4):
        return binary(g, x)
    dtype = g.types[x].dtype
    exponent = g.rng.choice([0, 1, 2, 2, 3] + [0.5, -0.5, -1, -2] * ("float" in dtype))
    return Call([x, g.constant(np.array(exponent, dtype))])


@proposes("LeakyRelu", weight=0.5)
def leaky_relu(g: Growth, x: str) -> Call:
    return Call([x], g.rng.choice([{}, {"alpha": 0.25}, {"alpha": 2.0}, {"alpha": -0.5}]))


@proposes("PRelu", weight=0.5)
def prelu(g: Growth, x: str) -> Call:
    return Call([x, g.partner(g.types[x])])


@proposes("Clip", weight=2)
def clip(g: Growth, x: str) -> Call:
    scalar = g.types[x].with_shape(())
    least = g.special(scalar) if g.chance(0.6) else g.leaf(scalar, mild, constant=0.8)
    greatest = g.leaf(scalar, positive, constant=0.8)
    return Call(g.rng.choice([[x, least, greatest]] * 3 + [[x, least], [x, OMITTED, greatest]]))


@proposes("Where", weight=1.5)
def where(g: Growth, x: str) -> Call:
    branches = [x, g.partner(g.types[x])]
    g.rng.shuffle(branches)
    return Call([g.partner(g.types[x].with_dtype("bool")), *branches])


@proposes("Cast", weight=4)
def cast(g: Growth, x: str) -> Call:
    dtype = g.types[x].dtype
    wider = [other for other in DTYPES if other not in UNSIGNED]
    return Call([x], {"to": dtype if g.chance(0.1) else g.dtype(g.rng.choice([DTYPES, wider]))})
