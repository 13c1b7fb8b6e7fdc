"""Propose nodes that read images, which have a batch, channels and up to three spatial axes."""

from typing import Any

from tensorhunt.generators.growth import IMAGES, Call, GrowingGraph, proposes
from tensorhunt.graphs.tensors import Shape


def _kernel(g: GrowingGraph, x: str) -> Shape:
    return tuple(g.rng.randint(1, min(size + 1, 3)) for size in g.types[x].shape[2:])


def _window_attrs(g: GrowingGraph, kernel: Shape) -> dict[str, Any]:
    attrs: dict[str, Any] = {}
    if g.chance(0.5):
        attrs["strides"] = tuple(g.rng.randint(1, 3) for _ in kernel)
    if g.chance(0.1):
        attrs["auto_pad"] = g.rng.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])
        return attrs
    if g.chance(0.2):
        attrs["dilations"] = tuple(g.rng.randint(1, 2) for _ in kernel)
    if g.chance(0.6):
        before, after = (tuple(g.rng.randrange(size) for size in kernel) for _ in range(2))
        attrs["pads"] = before + (before if g.chance(0.6) else after)
    return attrs


@proposes("Conv", weight=3, ranks=IMAGES)
def conv(g: GrowingGraph, x: str) -> Call:
    type_, kernel = g.types[x], _kernel(g, x)
    channels = type_.shape[1]
    group = g.rng.choice([1, 1, *(n for n in (2, channels) if n and channels % n == 0)])
    filters = group * g.rng.randint(1, 2) if group > 1 else g.dimension()
    inputs = [x, g.leaf(type_.with_shape((filters, channels // group, *kernel)), constant=0.8)]
    if g.chance(0.5):
        inputs.append(g.leaf(type_.with_shape((filters,)), constant=0.8))
    return Call(inputs, _window_attrs(g, kernel) | ({"group": group} if group > 1 else {}))


@proposes("MaxPool", ranks=IMAGES)
def pool(g: GrowingGraph, x: str) -> Call:
    kernel = _kernel(g, x)
    attrs = {"kernel_shape": kernel, **_window_attrs(g, kernel)}
    if "auto_pad" not in attrs and g.chance(0.3):
        attrs["ceil_mode"] = 1
    return Call([x], attrs)


@proposes("AveragePool", ranks=IMAGES)
def average_pool(g: GrowingGraph, x: str) -> Call:
    return Call([x], pool(g, x).attrs | {"count_include_pad": g.rng.randint(0, 1)})


@proposes("Resize", ranks=IMAGES)
def resize(g: GrowingGraph, x: str) -> Call:
    shape = g.types[x].shape
    mode = g.rng.choice(["nearest", "linear", "cubic"][: 3 if len(shape) == 4 else 2])
    attrs: dict[str, Any] = {"mode": mode}
    if g.chance(0.5):
        attrs["sizes"] = (*shape[:2], *(g.rng.randint(1, 2 * size + 1) for size in shape[2:]))
    else:
        attrs["scales"] = (1.0, 1.0, *(g.rng.choice([0.5, 1.0, 1.5, 2.0, 3.0]) for _ in shape[2:]))
    if g.chance(0.6):
        transforms = ["asymmetric", "align_corners", "pytorch_half_pixel"]
        attrs["coordinate_transformation_mode"] = g.rng.choice(transforms)
    if mode == "nearest" and g.chance(0.7):
        attrs["nearest_mode"] = g.rng.choice(["floor", "floor", "ceil", "round_prefer_ceil"])
    return Call([x], attrs)


@proposes("ConvTranspose", ranks=IMAGES)
def conv_transpose(g: GrowingGraph, x: str) -> Call:
    type_, kernel = g.types[x], _kernel(g, x)
    group, filters = g.rng.choice([1, 1, 1, type_.shape[1]]), g.rng.randint(1, 3)
    inputs = [x, g.leaf(type_.with_shape((type_.shape[1], filters, *kernel)), constant=0.8)]
    if g.chance(0.5):
        inputs.append(g.leaf(type_.with_shape((filters * group,)), constant=0.8))
    attrs = _window_attrs(g, kernel)
    if group != 1:
        attrs["group"] = group
    if "strides" in attrs and "auto_pad" not in attrs and g.chance(0.4):
        attrs["output_padding"] = tuple(g.rng.randrange(stride) for stride in attrs["strides"])
    return Call(inputs, attrs)


@proposes("GlobalAveragePool GlobalMaxPool", weight=0.4, ranks=IMAGES)
def global_pool(g: GrowingGraph, x: str) -> Call:
    return Call([x])


@proposes("DepthToSpace SpaceToDepth", weight=0.5, ranks=range(4, 5))
def depth_and_space(g: GrowingGraph, x: str) -> Call:
    size = g.rng.choice([1, 2, 2, 2])
    return Call([x], {"blocksize": size, **g.rng.choice([{}, {}, {"mode": "CRD"}])})
