"""Propose nodes that move elements, reduce axes or multiply matrices."""

from typing import Any

import numpy as np

from tensorhunt.generators.growth import HAS_AXES, Call, GrowingGraph, proposes
from tensorhunt.graphs.tensors import FLOATS

_INT64_MAX = 2**63 - 1


@proposes("Transpose", weight=4, ranks=HAS_AXES)
def transpose(g: GrowingGraph, x: str) -> Call:
    rank = g.types[x].rank
    perm = tuple(range(rank) if g.chance(0.15) else g.rng.sample(range(rank), rank))
    return Call([x], {} if g.chance(0.1) else {"perm": perm})


@proposes("Reshape", weight=2)
def reshape(g: GrowingGraph, x: str) -> Call:
    rest, shape = g.types[x].size, []
    for _ in range(g.rng.randint(0, 3)):
        shape.append(g.rng.choice([n for n in range(1, min(rest, 66) + 1) if rest % n == 0] or [1]))
        rest //= shape[-1]
    shape.insert(g.rng.randint(0, len(shape)), -1 if g.chance(0.3) else rest)
    if g.chance(0.2):  # 0 copies the dimension
        shape = [0 if (n,) == g.types[x].shape[i : i + 1] else n for i, n in enumerate(shape)]
    return Call([x], {"shape": tuple(shape)})


@proposes("Flatten", weight=0.5, ranks=HAS_AXES)
def flatten(g: GrowingGraph, x: str) -> Call:
    return Call([x], {"axis": g.rng.randint(-g.types[x].rank, g.types[x].rank)})


@proposes("Squeeze", ranks=HAS_AXES)
def squeeze(g: GrowingGraph, x: str) -> Call:
    type_ = g.types[x]
    axes = tuple(axis for axis in g.axes(type_.rank, type_.rank) if type_.shape[axis] == 1)
    return Call([x], {} if g.chance(0.2) else {"axes": axes[: g.rng.randint(1, 2)]})


@proposes("Unsqueeze", ranks=range(5))
def unsqueeze(g: GrowingGraph, x: str) -> Call:
    added = g.rng.choice([1, 1, 2])
    return Call([x], {"axes": g.axes(g.types[x].rank + added, added)})


@proposes("Expand", weight=1.5)
def expand(g: GrowingGraph, x: str) -> Call:
    shape = [g.dimension() if n == 1 else g.rng.choice([n, n, 1]) for n in g.types[x].shape]
    return Call([x], {"shape": (*g.shape(g.rng.randint(0 if shape else 1, 1)), *shape)})


@proposes("Slice", weight=2, ranks=HAS_AXES)
def slice_(g: GrowingGraph, x: str) -> Call:
    axes = g.axes(g.types[x].rank, g.rng.choice([1, 1, None]))
    spans = []
    for axis in axes:
        size, step = g.types[x].shape[axis], g.rng.choice([1, 1, 1, 2, 3, -1, -1, -2])
        first, last = sorted(g.rng.choices(range(max(size, 1)), k=2))
        if step > 0:
            start, end = first, g.rng.choice([last + 1, last + 1, size + 1, _INT64_MAX])
        else:
            start, end = last, g.rng.choice([first - 1 - size, -_INT64_MAX])
        if g.chance(0.06):  # a step in the wrong direction gives an empty slice
            step = -step
        spans.append((start - size if g.chance(0.3) else start, end, step))
    starts, ends, steps = zip(*spans, strict=True)
    return Call([x], {"starts": starts, "ends": ends, "axes": axes, "steps": steps})


@proposes("Concat", weight=2, ranks=HAS_AXES)
def concat(g: GrowingGraph, x: str) -> Call:
    type_ = g.types[x]
    axis, parts = g.axis(type_.rank), [x]
    for _ in range(g.rng.choice([0, 1, 1, 1, 2, 3])):
        shape = list(type_.shape)
        shape[axis] = g.rng.choice([shape[axis], g.dimension()])
        parts.append(g.operand(type_.with_shape(shape)))
    g.rng.shuffle(parts)
    return Call(parts, {"axis": axis})


@proposes("Split", ranks=HAS_AXES)
def split(g: GrowingGraph, x: str) -> Call:
    axis = g.axis(g.types[x].rank)
    size = g.types[x].shape[axis]
    if size < 2:
        return Call([x], {"axis": axis, "split": (size,)})
    first = g.rng.randrange(1, size)
    how: dict[str, Any] = {"num_outputs": 2} if g.chance(0.3) else {"split": (first, size - first)}
    return Call([x], {"axis": axis, **how}, results=2)


@proposes("Pad", weight=1.5, ranks=HAS_AXES)
def pad(g: GrowingGraph, x: str) -> Call:
    rank, dtype = g.types[x].rank, g.types[x].dtype
    first_padded = g.rng.choice([0, max(rank - 2, 0), rank - 1, min(2, rank - 1)])
    widths = g.rng.choice([(0, 1, 1, 2), (0, 1, 1, 2), (0, 1, 2, -1)])
    drawn = [(axis, g.rng.choice(widths)) for axis in [*range(rank)] * 2]
    pads = tuple(width if axis >= first_padded else 0 for axis, width in drawn)
    mode = g.rng.choice(["constant"] * 5 + ["reflect", "reflect", "edge", "edge", "wrap"])
    attrs: dict[str, Any] = {"pads": pads, "mode": mode}
    if mode == "constant" and g.chance(0.5):
        number = g.rng.choice([0.0, -1.5, 2.0]) if dtype in FLOATS else 1
        attrs["value"] = np.array(number, dtype).item()
    return Call([x], attrs)


@proposes("Trilu", weight=0.5, ranks=range(2, 6))
def trilu(g: GrowingGraph, x: str) -> Call:
    return Call([x], {"k": g.rng.randint(-2, 2), "upper": g.rng.randint(0, 1)})


@proposes("ReduceSum", weight=2, ranks=HAS_AXES)
@proposes("ReduceMean ReduceMax ReduceMin", weight=1.5, ranks=HAS_AXES)
@proposes("ReduceProd", weight=0.5, ranks=HAS_AXES)
@proposes("ReduceLogSum ReduceLogSumExp", weight=0.3, ranks=HAS_AXES)
@proposes("ReduceL1 ReduceL2 ReduceSumSquare", weight=0.3, ranks=HAS_AXES)
def reduction(g: GrowingGraph, x: str) -> Call:
    attrs: dict[str, Any] = {"keepdims": g.rng.randint(0, 1)}
    if g.chance(0.8):
        attrs["axes"] = g.axes(g.types[x].rank, g.rng.choice([1, 1, None]))
    elif g.chance(0.2):
        attrs["noop_with_empty_axes"] = 1
    return Call([x], attrs)


@proposes("ArgMax ArgMin", ranks=HAS_AXES)
def arg_extremum(g: GrowingGraph, x: str) -> Call:
    attrs = {"axis": g.axis(g.types[x].rank), "keepdims": g.rng.randint(0, 1)}
    return Call([x], attrs | ({"select_last_index": 1} if g.chance(0.2) else {}))


@proposes("Softmax", ranks=HAS_AXES)
@proposes("LogSoftmax Hardmax", weight=0.4, ranks=HAS_AXES)
def along_axis(g: GrowingGraph, x: str) -> Call:
    return Call([x], {"axis": g.axis(g.types[x].rank)})


@proposes("MatMul", weight=5, ranks=HAS_AXES)
def matmul(g: GrowingGraph, x: str) -> Call:
    type_ = g.types[x]
    on_left = g.chance(0.65)
    inner = type_.shape[-1 if on_left else -min(type_.rank, 2)]
    matrix = (inner, g.dimension()) if on_left else (g.dimension(), inner)
    batch = tuple(1 if g.chance(0.2) else n for n in type_.shape[:-2]) or g.shape(1)
    other = g.operand(type_.with_shape(g.rng.choice([matrix, matrix, (inner,), batch + matrix])))
    return Call([x, other] if on_left else [other, x])


@proposes("Gemm", weight=2, ranks=range(2, 3))
def gemm(g: GrowingGraph, x: str) -> Call:
    type_ = g.types[x]
    attrs: dict[str, Any] = {"transA": g.rng.randint(0, 1), "transB": g.rng.randint(0, 1)}
    (rows, inner), columns = type_.shape[:: -1 if attrs["transA"] else 1], g.dimension()
    inputs = [x, g.operand(type_.with_shape((inner, columns)[:: -1 if attrs["transB"] else 1]))]
    if g.chance(0.6):
        inputs.append(g.broadcastable(type_.with_shape((rows, columns))))
    attrs |= {k: g.rng.choice([0.5, 2.0, -1.0, 0.0]) for k in ("alpha", "beta") if g.chance(0.25)}
    return Call(inputs, attrs)


@proposes("Einsum", weight=0.7, ranks=range(1, 5))
def einsum(g: GrowingGraph, x: str) -> Call:
    first = "abcd"[: g.types[x].rank]
    sizes = dict(zip(first, g.types[x].shape, strict=True)) | {"e": g.dimension()}
    if len(first) > 1 and sizes["a"] == sizes["b"] and g.chance(0.3):
        first = first.replace("b", "a")  # a diagonal
    count = g.rng.choice([0, 1, 1, 2])
    others = ["".join(g.rng.sample(list(sizes), g.rng.randint(1, 2))) for _ in range(count)]
    labels = sorted(set(first + "".join(others)))
    result = "".join(g.rng.sample(labels, g.rng.randint(0, len(labels))))
    operands = [g.operand(g.types[x].with_shape(sizes[label] for label in term)) for term in others]
    terms = ",".join([first, *others])
    return Call([x, *operands], {"equation": f"{terms}->{result}" if g.chance(0.85) else terms})


@proposes("CumSum", weight=0.7, ranks=HAS_AXES)
def cumsum(g: GrowingGraph, x: str) -> Call:
    flags = {flag: 1 for flag in ("exclusive", "reverse") if g.chance(0.3)}
    return Call([x], {"axis": g.axis(g.types[x].rank), **flags})


@proposes("TopK", weight=0.7, ranks=HAS_AXES)
def top_k(g: GrowingGraph, x: str) -> Call:
    axis = g.axis(g.types[x].rank)
    k = g.rng.randint(1, max(g.types[x].shape[axis], 1))
    return Call([x], {"axis": axis, "k": (k,), "largest": g.rng.randint(0, 1)}, results=2)


@proposes("Tile", weight=0.7, ranks=HAS_AXES)
def tile(g: GrowingGraph, x: str) -> Call:
    return Call([x], {"repeats": tuple(g.rng.choice([1, 1, 2, 3]) for _ in g.types[x].shape)})


@proposes("Shape", weight=0.3)
def shape(g: GrowingGraph, x: str) -> Call:
    rank = g.types[x].rank
    return Call([x], {"start": g.axis(rank)} if rank and g.chance(0.4) else {})
