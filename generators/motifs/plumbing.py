"""Motifs of casts, quantization, slicing and shape arithmetic."""

from dataclasses import replace

import numpy as np

from generators.dense.computed import computed
from generators.growth import PROPOSALS
from generators.motifs.sketch import Sketch, motif
from graphs.errors import require
from graphs.tensors import DTYPES, FLOATS

_MOVERS = "Transpose Reshape Squeeze Unsqueeze Slice Gather Expand Flatten"


@motif(range(4), DTYPES)
def cast_chain(m: Sketch, x: str) -> str:
    start = m.types[x].dtype
    for _ in range(m.rng.randint(1, 2)):
        x = m.maybe(f"{_MOVERS} Add Relu", m("Cast", x, to=m.g.dtype(DTYPES)), 0.15)
    return m("Cast", x, to=start if m.g.chance(0.4) else m.g.dtype(DTYPES))


def _fake_quantized(m: Sketch, x: str) -> str:
    levels = m.rng.choice(["uint8", "int8"])
    scale = m.number(m.rng.choice([0.25, 0.5, 0.125]), x)
    zero = m.g.constant(np.array(m.rng.choice([0, 0, 3, 100]), levels))
    return m("DequantizeLinear", m("QuantizeLinear", x, scale, zero), scale, zero)


@motif(range(1, 5), ("float32",))
def quantized(m: Sketch, x: str) -> str:
    x = _fake_quantized(m, m.maybe("Relu Clip", x, 0.3))
    if m.g.chance(0.3):
        other = m.g.leaf(m.types[x], constant=0.5)
        x = m(m.rng.choice(["Add", "Mul", "MatMul"]), x, _fake_quantized(m, other))
    else:
        x = m.maybe(f"{_MOVERS} Relu Clip MaxPool AveragePool Sigmoid Concat Pad", x, 0.8)
    return _fake_quantized(m, x) if m.g.chance(0.7) else x


@motif(range(1, 5), DTYPES)
def computed_shape(m: Sketch, x: str) -> str:
    op = m.rng.choice(["Reshape", "Reshape", "Expand"])
    call = PROPOSALS[op].propose(m.g, x)
    wired = replace(call, wires={"shape": computed(m.g, call.attrs["shape"])})
    return m.g.insist(op, wired)


@motif(range(1, 5), DTYPES)
def taken_apart(m: Sketch, x: str) -> str:
    """Slices or gathers of one tensor that add up to a Split, and may be joined again."""
    axis = m.g.axis(m.types[x].rank)
    size = m.types[x].shape[axis]
    if size <= 3 and m.g.chance(0.5):
        shape = m.rng.choice([(), (1,)])
        indices = (m.g.constant(np.full(shape, index, "int64")) for index in range(size))
        parts = [m("Gather", x, index, axis=axis) for index in indices]
    else:
        cut = m.rng.randint(0, size)
        parts = [
            m("Slice", x, starts=(a,), ends=(b,), axes=(axis,)) for a, b in ((0, cut), (cut, size))
        ]
    require(parts, "nothing to take")
    m.rng.shuffle(parts)
    return m("Concat", *parts, axis=axis) if m.g.chance(0.6) else parts[0]


@motif(range(1, 5), (*FLOATS, "int32", "int64", "uint8"))
def chained_moves(m: Sketch, x: str) -> str:
    """Twice the same kind of move, which an optimizer merges or drops."""
    kind = m.rng.choice([*_MOVERS.split(), "Pad", "Concat", "Tile", "Squeeze Unsqueeze Reshape"])
    return m.any(kind, m.maybe("Neg Cast Relu", m.any(kind, x), 0.2))
