"""Products of matrices, convolutions and Fourier transforms, with all of their arguments."""

from __future__ import annotations

import math

from ...building.builder import Rejected
from ...building.outline import tuple_of
from ..builder import Builder, Value

_MOST_PRODUCTS = 2**25  # the reference computes them for each sample
_WIDER = {
    **dict.fromkeys(("int8", "uint8", "int16", "bool"), "int32"),
    **dict.fromkeys(("float16", "bfloat16", "int32"), "float32"),
}


def dot(b: Builder) -> None:
    x, rng = b.operand(lambda x: x.rank), b.rng
    order = rng.sample(range(x.rank), x.rank) if b.chance(0.5) else list(range(x.rank))[::-1]
    summed = order[: b.one_of(1, 1, 1, 1, 2, 0)]
    batch = order[len(summed) :][::-1][: b.one_of(0, 0, 1, 1, 2)]
    free = [b.size() for _ in range(b.one_of(0, 1, 1, 1, 2))]
    axes = [*((x.shape[axis], axis) for axis in (*batch, *summed)), *((size, -1) for size in free)]
    if b.chance(0.5):
        rng.shuffle(axes)
    if math.prod(x.shape) * math.prod(free) > _MOST_PRODUCTS:
        raise Rejected
    y = b.operand(shape=[size for size, _ in axes], dtype=x.dtype, reuse=0.4)
    places = [axis for _, axis in axes]
    pairs = [(tuple(own), tuple(map(places.index, own))) for own in (summed, batch)]
    if b.chance(0.35):
        x, y, pairs = y, x, [(right, left) for left, right in pairs]
    b.let(f"lax.dot_general({x}, {y}, {tuple_of(pairs)}{_accumulator(b, x)})")


def _accumulator(b: Builder, x: Value) -> str:
    wider = _WIDER.get(x.dtype)
    return f", preferred_element_type={wider!r}" if wider and b.chance(0.35) else ""


def convolution(b: Builder) -> None:
    rng = b.rng
    x = b.operand(lambda x: 2 < x.rank < 6, shape=None if b.chance(0.7) else _image_shape(b))
    spatial = range(x.rank - 2)
    image, kernel, result = (_layout(b, x.rank) for _ in range(3))
    batch, features = (x.shape[axis] for axis in image[:2])
    grouped = b.one_of("", "", "feature", "feature", "batch")
    whole = {"feature": features, "batch": batch}.get(grouped, 1)
    groups = rng.choice([n for n in range(1, min(whole, 8) + 1) if whole % n == 0])
    depth = features // groups if grouped == "feature" else features
    window = [b.one_of(1, 1, 2, 3, 3, min(x.shape[axis], 9)) for axis in image[2:]]
    sizes = dict(zip(kernel, [groups * b.one_of(1, 1, 2, 3, b.size()), depth, *window]))
    shape = [sizes[axis] for axis in range(x.rank)]
    if math.prod(x.shape) * math.prod(shape) > _MOST_PRODUCTS * depth:
        raise Rejected
    weights = b.operand(shape=shape, dtype=x.dtype, reuse=0.4)
    amounts = (0, 0, 1, 1, 2, 3, -1) if b.chance(0.6) else (0,)
    pads = [(rng.choice(amounts), rng.choice(amounts)) for _ in spatial]
    strides, *dilations = (
        tuple_of(b.one_of(1, 2, 2, 3) if is_used else 1 for _ in spatial)
        for is_used in [b.chance(0.35) for _ in ("strides", "image", "kernel")]
    )
    numbers = f"lax.ConvDimensionNumbers({image}, {kernel}, {result})"
    grouping = f", {grouped}_group_count={groups}" if groups > 1 else ""
    arguments = ", ".join(map(str, [x, weights, strides, tuple_of(pads), *dilations, numbers]))
    b.let(f"lax.conv_general_dilated({arguments}{grouping}{_accumulator(b, x)})")


def _image_shape(b: Builder) -> list[int]:
    return [b.one_of(1, 2, 4), b.size(), *(b.size() + 2 for _ in range(b.one_of(1, 1, 2, 2, 3)))]


def _layout(b: Builder, rank: int) -> tuple[int, ...]:
    """Draw the places of the two named axes and of the spatial ones."""
    plain, channels_last = tuple(range(rank)), (0, rank - 1, *range(1, rank - 1))
    return b.one_of(plain, plain, channels_last, tuple(b.rng.sample(plain, rank)))


def fourier_transform(b: Builder) -> None:
    x = b.operand(lambda x: x.rank)
    name = b.one_of("fftn", "ifftn", "rfftn", "irfftn")
    b.let(f"jnp.fft.{name}({x}, axes={b.axes(x)[-3:]})")
