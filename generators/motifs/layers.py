"""These motifs are built around convolutions, pools and matrix products."""

from tensorhunt.generators.motifs.builder import MotifBuilder, motif
from tensorhunt.graphs.tensors import FLOATS

_ACTIVATIONS = "Relu Relu Clip Sigmoid Tanh LeakyRelu HardSigmoid"
_IMAGES = range(3, 5)


def _maybe_scaled(m: MotifBuilder, x: str, chance: float = 0.3) -> str:
    if not m.g.chance(chance):
        return x
    return m(m.rng.choice(["Mul", "Div"]), x, m.number(m.rng.choice([2, 0.5, 3]), x))


def _padded(m: MotifBuilder, x: str) -> str:
    before, after = ([0, 0, *(m.rng.randint(0, 1) for _ in m.types[x].shape[2:])] for _ in "ab")
    pads = (*before, *(before if m.g.chance(0.6) else after))
    return m("Pad", x, pads=pads) if m.g.chance(0.7) else m.one_of("Pad", x)


@motif(_IMAGES)
def convolution(m: MotifBuilder, x: str) -> str:
    x = m.one_of("Conv Conv Conv ConvTranspose", _padded(m, x) if m.g.chance(0.3) else x)
    channels = (m.types[x].shape[1], *(1,) * (m.types[x].rank - 2))
    for op in m.rng.sample(["BatchNormalization", "Add", "Mul", "residual"], m.rng.randint(0, 2)):
        if op == "residual":
            x = m("Add", x, m.g.operand(m.types[x]))
        else:
            x = m.one_of(op, x) if op == "BatchNormalization" else m(op, x, m.weights(x, channels))
    return m.maybe("MaxPool AveragePool GlobalAveragePool", m.maybe(_ACTIVATIONS, x), 0.3)


@motif(_IMAGES, (*FLOATS, "int8", "uint8"))
def pooling(m: MotifBuilder, x: str) -> str:
    return m.one_of("MaxPool AveragePool", _padded(m, x) if m.g.chance(0.6) else x)


@motif(range(2, 5))
def fusable_matmul(m: MotifBuilder, x: str) -> str:
    """Surround a matrix product with the transposes, scales, casts and biases that fold into it."""
    x = _maybe_scaled(m, m.maybe("Transpose", x, 0.7))
    products = "MatMul MatMul Gemm" if m.types[x].rank == 2 else "MatMul"
    x = m.one_of(products, m.maybe("Cast", x, 0.1))
    x = _maybe_scaled(m, m.maybe("Transpose", x, 0.2))
    if m.g.chance(0.5):
        x = m(m.rng.choice(["Add", "Add", "Sum"]), x, m.weights(x, m.types[x].shape[-1:]))
    return m.maybe(f"{_ACTIVATIONS} BatchNormalization", x, 0.3)


@motif(range(2, 5))
def attention(m: MotifBuilder, query: str) -> str:
    key, value = (m.g.operand(m.types[query]) for _ in range(2))
    *batch, rows, columns = range(m.types[key].rank)
    scores = m("MatMul", query, m("Transpose", key, perm=(*batch, columns, rows)))
    scores = _maybe_scaled(m, scores, 0.8)
    if m.g.chance(0.5):
        scores = m("Add", scores, m.weights(scores, m.types[scores].shape[-2:]))
    return m("MatMul", m.maybe("Dropout", m("Softmax", scores, axis=-1), 0.2), value)


@motif(range(2, 5))
def transpose_pair(m: MotifBuilder, x: str) -> str:
    """Put an operator between two transposes, which an optimizer pushes together through it."""
    perm = tuple(m.rng.sample(range(m.types[x].rank), m.types[x].rank))
    x = m("Transpose", x, perm=perm)
    between = "Add Mul Relu Pad Slice Concat Split Tile Softmax ReduceSum ReduceMax ArgMax Cast"
    x = m.one_of(f"{between} Squeeze Unsqueeze Reshape Resize Gather Where QuantizeLinear", x)
    if m.types[x].rank != len(perm):
        return m.maybe("Transpose", x)
    return m("Transpose", x, perm=tuple(sorted(range(len(perm)), key=perm.__getitem__)))
