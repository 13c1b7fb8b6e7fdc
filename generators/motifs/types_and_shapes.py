"""These motifs cast, quantize, slice and compute shapes."""

from dataclasses import replace

import numpy as np

from tensorhunt.generators.dense.computed_attributes import computed_vector
from tensorhunt.generators.motifs.builder import MotifBuilder, motif
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.tensors import DTYPES, FLOATS

_LAYOUT_OPS = "Transpose Reshape Squeeze Unsqueeze Slice Gather Expand Flatten"


@motif(range(4), DTYPES)
def cast_chain(m: MotifBuilder, x: str) -> str:
    start = m.types[x].dtype
    for _ in range(m.rng.randint(1, 2)):
        x = m.maybe(f"{_LAYOUT_OPS} Add Relu", m("Cast", x, to=m.g.dtype(DTYPES)), 0.15)
    return m("Cast", x, to=start if m.g.chance(0.4) else m.g.dtype(DTYPES))


def _fake_quantized(m: MotifBuilder, x: str) -> str:
    dtype = m.rng.choice(["uint8", "int8"])
    scale = m.number(m.rng.choice([0.25, 0.5, 0.125]), x)
    zero = m.g.constant(np.array(m.rng.choice([0, 0, 3, 100]), dtype))
    return m("DequantizeLinear", m("QuantizeLinear", x, scale, zero), scale, zero)


@motif(range(1, 5), ("float32",))
def quantized(m: MotifBuilder, x: str) -> str:
    x = _fake_quantized(m, m.maybe("Relu Clip", x, 0.3))
    if m.g.chance(0.3):
        other = m.g.leaf(m.types[x], constant=0.5)
        x = m(m.rng.choice(["Add", "Mul", "MatMul"]), x, _fake_quantized(m, other))
    else:
        x = m.maybe(f"{_LAYOUT_OPS} Relu Clip MaxPool AveragePool Sigmoid Concat Pad", x, 0.8)
    return _fake_quantized(m, x) if m.g.chance(0.7) else x


@motif(range(1, 5), DTYPES)
def computed_shape(m: MotifBuilder, x: str) -> str:
    op = m.rng.choice(["Reshape", "Reshape", "Expand"])
    call = m.g.propose(op, x)
    shape = computed_vector(m.g, call.attrs["shape"])
    return m.g.add_call(op, replace(call, wires={"shape": shape}))


@motif(range(1, 5), DTYPES)
def split_and_concat(m: MotifBuilder, x: str) -> str:
    """Take slices or gathers of one tensor that amount to a Split, and perhaps join them again."""
    axis = m.g.axis(m.types[x].rank)
    size = m.types[x].shape[axis]
    if size <= 3 and m.g.chance(0.5):
        shape = m.rng.choice([(), (1,)])
        indices = (m.g.constant(np.full(shape, index, "int64")) for index in range(size))
        parts = [m("Gather", x, index, axis=axis) for index in indices]
    else:
        cut = m.rng.randint(0, size)
        spans = ((0, cut), (cut, size))
        parts = [m("Slice", x, starts=(start,), ends=(end,), axes=(axis,)) for start, end in spans]
    require(parts, "the axis is empty")
    m.rng.shuffle(parts)
    return m("Concat", *parts, axis=axis) if m.g.chance(0.6) else parts[0]


@motif(range(1, 5), (*FLOATS, "int32", "int64", "uint8"))
def repeated_layout_op(m: MotifBuilder, x: str) -> str:
    """Apply the same kind of layout operator twice, which an optimizer merges or drops."""
    kind = m.rng.choice([*f"{_LAYOUT_OPS} Pad Concat Tile".split(), "Squeeze Unsqueeze Reshape"])
    return m.one_of(kind, m.maybe("Neg Cast Relu", m.one_of(kind, x), 0.2))
