"""These motifs spell out norms, activations and algebra as exporters write them."""

import math

from tensorhunt.generators.motifs.builder import MotifBuilder, motif
from tensorhunt.generators.values import positive
from tensorhunt.graphs.tensors import FLOATS, INTEGERS

_NUMBERS = (*FLOATS, *INTEGERS)
_REDUCTIONS = "ReduceSum ReduceMax ReduceMin ReduceMean ReduceProd ArgMax ArgMin CumSum"


def _squared(m: MotifBuilder, x: str) -> str:
    return m("Pow", x, m.number(2, x)) if m.g.chance(0.8) else m("Mul", x, x)


def _per_feature(m: MotifBuilder, op: str, x: str) -> str:
    return m(op, x, m.weights(x, m.types[x].shape[-1:]))


@motif()
def rms_norm(m: MotifBuilder, x: str) -> str:
    variance = m("ReduceMean", _squared(m, x), axes=(-1,))
    deviation = m("Sqrt", m("Add", variance, m.number(m.rng.choice([1e-5, 0.25]), x)))
    return _per_feature(m, "Mul", m("Div", x, deviation))


@motif()
def layer_norm(m: MotifBuilder, x: str) -> str:
    centred = m("Sub", x, m("ReduceMean", x, axes=(-1,)))
    return _per_feature(m, "Add", rms_norm(m, centred))


@motif(range(2, 4))
def residual_norm(m: MotifBuilder, x: str) -> str:
    x = _per_feature(m, "Add", x) if m.g.chance(0.5) else x
    total = m("Add", x, m.g.operand(m.types[x]))
    return m.one_of("LayerNormalization LayerNormalization RMSNormalization", total)


@motif()
def softmax(m: MotifBuilder, x: str) -> str:
    powers = m("Exp", m("Sub", x, m("ReduceMax", x, axes=(-1,))))
    return m.maybe("Log", m("Div", powers, m("ReduceSum", powers, axes=(-1,))), 0.3)


@motif()
def gelu(m: MotifBuilder, x: str) -> str:
    x = _per_feature(m, "Add", x) if m.g.chance(0.3) else x
    if m.g.chance(0.6):
        curve = m("Erf", m("Div", x, m.number(math.sqrt(2), x)))
    else:
        cubic = m("Add", x, m("Mul", m("Pow", x, m.number(3, x)), m.number(0.044715, x)))
        curve = m("Tanh", m("Mul", cubic, m.number(math.sqrt(2 / math.pi), x)))
    step = m("Add", curve, m.number(1, x))
    if m.g.chance(0.5):
        return m("Mul", m("Mul", x, m.number(0.5, x)), step)
    return m("Mul", m("Mul", x, step), m.number(0.5, x))


@motif()
def gated(m: MotifBuilder, x: str) -> str:
    """Build a gated activation: SiLU, quick GELU, hard swish or SwiGLU."""
    scaled = m("Mul", x, m.number(1.702, x)) if m.g.chance(0.4) else x
    result = m("Mul", x, m.one_of("Sigmoid Sigmoid Sigmoid HardSigmoid", scaled))
    return m("Mul", result, m.g.operand(m.types[result])) if m.g.chance(0.3) else result


@motif(range(4), _NUMBERS)
def clamps(m: MotifBuilder, x: str) -> str:
    for _ in range(m.rng.randint(2, 3)):
        x = m.one_of("Relu Relu Clip Clip Max Min Abs", x)
    return x


@motif(range(4), _NUMBERS)
def neutral_elements(m: MotifBuilder, x: str) -> str:
    """Build what a simplifier drops or folds: x + 0, x · 1, 1 / x, x¹."""
    for _ in range(2):
        op = m.rng.choice(["Add", "Sub", "Mul", "Div", "Pow"])
        neutral = m.number(0 if op in ("Add", "Sub") else 1, x)
        x = m(op, x, neutral) if m.g.chance(0.6) else m(op, neutral, x)
        x = m.maybe("Mul Mul Add Div Neg", x, 0.7)
    return x


@motif(range(4), _NUMBERS)
def inverse_pair(m: MotifBuilder, x: str) -> str:
    """Apply an operation and its inverse, which cancel for real numbers only."""
    other = m.weights(x, m.types[x].shape[-1:], positive)
    do, undo = m.rng.sample(m.rng.choice([("Mul", "Div"), ("Add", "Sub"), ("Max", "Min")]), 2)
    return m(undo, m(do, x, other), other)


@motif(range(4), _NUMBERS)
def selection(m: MotifBuilder, x: str) -> str:
    other = m.g.broadcastable(m.types[x])
    condition = m(m.rng.choice(["Greater", "Less", "Equal", "GreaterOrEqual"]), x, other)
    return m("Where", m.maybe("Not", condition), *m.rng.sample([x, other], 2))


@motif(range(1, 4), _NUMBERS)
def long_reduction(m: MotifBuilder, x: str) -> str:
    """Reduce an element-wise result along a row that needs a vector loop and a remainder."""
    type_ = m.types[x]
    length = m.rng.choice([15, 17, 20, 33, 40, 65, 70])
    row = m.g.leaf(type_.with_shape((*type_.shape[:1], length)[-type_.rank :]), constant=0)
    row = m.maybe("Add Mul Sub Abs Neg Cast", row)
    for _ in range(m.rng.randint(1, 3)):
        x = m.one_of(_REDUCTIONS, row)
    return x
