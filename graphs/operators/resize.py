"""Resize, bounded one axis at a time. Compilers compute coordinates in float32 for every dtype."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, floats
from tensorhunt.graphs.bounds.ranges import extremes, hull
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.layout import take
from tensorhunt.graphs.operators.registry import Static, mode_since, operator
from tensorhunt.graphs.tensors import FLOATS, Array, Shape, TensorType, positive_axes, precision

_ROUNDINGS: dict[str, Callable[[Array], Array]] = {
    "floor": np.floor,
    "ceil": np.ceil,
    "round_prefer_floor": lambda x: np.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: np.floor(x + 0.5),
}
_TRANSFORMS = (
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
)
# These attributes give the output's size. `stretches` reads them.
_SIZING = {"scales": None, "sizes": None, "axes": None, "keep_aspect_ratio_policy": "stretch"}


@dataclass(frozen=True)
class Stretch:
    """The change of size that Resize makes along one axis."""

    axis: int
    before: int  # the size of the axis in the input
    after: int  # its size in the output
    scale: float

    @property
    def is_whole(self) -> bool:
        """Whether scaling the input's size gives the output's without rounding."""
        return math.isclose(self.before * self.scale, self.after)

    def coordinates(self, transform: str) -> Array:
        """Return where each output element lies in the input."""
        index = np.arange(self.after, dtype=np.float64)
        if transform == "asymmetric":
            return index / self.scale
        if self.after == 1 and transform in ("align_corners", "pytorch_half_pixel"):
            return index
        if transform == "align_corners":
            return index * (self.before - 1) / (self.after - 1)
        centred = (index + 0.5) / self.scale - 0.5
        if transform == "half_pixel_symmetric":
            return centred + (self.before - self.after / self.scale) / 2
        return centred

    def slack(self, transform: str) -> Array:
        """Return how far rounding can move each coordinate: not at all if steps are powers of 2."""
        coordinates = self.coordinates(transform)
        corners = transform == "align_corners"
        step = (self.before - 1) / max(self.after - 1, 1) if corners else self.scale
        if math.frexp(step)[0] in (0, 0.5):
            return np.zeros(self.after)
        offset = 0 if corners or transform == "asymmetric" else 1
        return 4 * precision("float32").eps * (np.abs(coordinates) + offset)

    def nearest(self, coordinates: Array, nearest_mode: str) -> Array:
        return np.clip(_ROUNDINGS[nearest_mode](coordinates), 0, self.before - 1).astype(np.int64)


def stretches(
    shape: Shape,
    *,
    scales: tuple[float, ...] | None,
    sizes: Shape | None,
    axes: Shape | None,
    keep_aspect_ratio_policy: str,
    **_: Any,
) -> list[Stretch]:
    """Return a `Stretch` for each axis that Resize changes."""
    require(bool(scales) != bool(sizes), "needs either `scales` or `sizes`")
    axes = positive_axes(range(len(shape)) if axes is None else axes, len(shape))
    before = [shape[axis] for axis in axes]
    require(min(before) > 0 and min(scales or sizes or ()) > 0, "a size or scale is not positive")
    if sizes:
        scales = tuple(new / old for new, old in zip(sizes, before, strict=True))
        if keep_aspect_ratio_policy != "stretch":
            common = min(scales) if keep_aspect_ratio_policy == "not_larger" else max(scales)
            scales, sizes = (common,) * len(axes), tuple(int(common * n + 0.5) for n in before)
    else:
        sizes = tuple(int(n * scale) for n, scale in zip(before, scales or (), strict=True))
        in_float32 = tuple(np.multiply(before, scales or (), dtype=np.float32).astype(int))
        require(sizes == in_float32 and min(sizes) > 0, "the size depends on rounding")
    found = [Stretch(*fields) for fields in zip(axes, before, sizes, scales or (), strict=True)]
    return [stretch for stretch in found if stretch.scale != 1]


def resize_type(x: TensorType, **attrs: Any) -> TensorType:
    transform = attrs["coordinate_transformation_mode"]
    require(transform in _TRANSFORMS, "this `coordinate_transformation_mode` is not supported")
    require(attrs["nearest_mode"] in _ROUNDINGS, "this `nearest_mode` is not supported")
    interpolates = attrs["mode"] in ("linear", "cubic") and x.dtype in FLOATS
    require(interpolates or attrs["mode"] == "nearest", "`mode` is not supported for this dtype")
    shape = list(x.shape)
    for stretch in stretches(x.shape, **attrs):
        shape[stretch.axis] = stretch.after
        # With a fractional output length, the specification and its reference disagree here.
        single = stretch.after == 1 and transform == "pytorch_half_pixel"
        ambiguous = transform == "align_corners" or single or stretch.after == stretch.before
        require(stretch.is_whole or not ambiguous, "the coordinates are ambiguous")
    return x.with_shape(shape)


@operator(
    "Resize",
    resize_type,
    {1: Static("roi", "float32"), 2: Static("scales", "float32"), 3: Static("sizes")},
    since=mode_since("half_pixel_symmetric", 19),
    shared=_SIZING,
)
def resize(
    x: Bounds,
    *,
    roi: tuple[float, ...] | None = None,
    antialias: int = 0,
    coordinate_transformation_mode: str = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    mode: str = "nearest",
    nearest_mode: str = "round_prefer_floor",
    **sizing: Any,
) -> Bounds:
    transform = coordinate_transformation_mode
    if mode != "nearest" and np.any(x.free | ~(x.magnitude < precision(x.dtype).largest / 64)):
        # Even an axis that keeps its size is interpolated, where a zero weight times NaN is NaN;
        # and the axes go in any order, with differences and overshoots that may overflow.
        x = x.freed(np.True_)
    # Shrinking comes first, so that no step is larger than both the input and the output.
    for stretch in sorted(stretches(x.shape, **sizing), key=lambda stretch: stretch.scale):
        at, slack = stretch.coordinates(transform), stretch.slack(transform)
        if mode == "nearest":
            early, late = (stretch.nearest(at + d, nearest_mode) for d in (-slack, slack))
            x = hull(take(x, early, stretch.axis), take(x, late, stretch.axis))
        else:
            kernel = _Kernel(mode, cubic_coeff_a, min(stretch.scale, 1) if antialias else 1)
            x = _interpolate(x, stretch, (at - slack, at, at + slack), kernel, exclude_outside)
    return x


@dataclass(frozen=True)
class _Kernel:
    """A linear or cubic interpolation kernel, for the bounds of ONNX's Resize."""

    mode: str
    a: float  # the coefficient of the cubic polynomial
    scale: float  # below 1 when antialiasing widens the kernel

    @property
    def radius(self) -> int:
        return math.ceil((1 if self.mode == "linear" else 2) / self.scale)

    def taps(self, earliest: Array, latest: Array) -> tuple[Array, Array]:
        """Return a row of input positions for each output element, and which it may read."""
        first = np.floor(earliest)[:, None] + 1 - self.radius
        last = np.floor(latest)[:, None] + self.radius
        taps = first + np.arange(np.max(last - first, initial=0) + 1)
        return taps, taps <= last

    def weights(self, coordinates: Array, taps: Array, is_counted: Array) -> Array:
        """Return the weight of each tap. Those that are counted add up to 1 in each row."""
        d = np.abs(taps - coordinates[:, None]) * self.scale
        if self.mode == "linear":
            weights = np.maximum(1 - d, 0)
        else:
            near = ((self.a + 2) * d - (self.a + 3)) * d * d + 1
            far = self.a * (((d - 5) * d + 8) * d - 4)
            weights = np.where(d <= 1, near, np.where(d < 2, far, 0))
        weights = np.where(is_counted, weights, 0.0)
        return weights / weights.sum(1, keepdims=True)


def _interpolate(
    x: Bounds, stretch: Stretch, nearby: tuple[Array, ...], kernel: _Kernel, exclude_outside: int
) -> Bounds:
    """Interpolate along one axis, with any weights between those at the `nearby` coordinates."""
    taps, is_read = kernel.taps(nearby[0], nearby[-1])
    cells = np.clip(taps, 0, stretch.before - 1).astype(np.int64)
    is_counted = (cells == taps) | (not exclude_outside)
    lo, hi = extremes(*(kernel.weights(at, taps, is_counted) for at in nearby))
    # The polynomials cancel, so each weight is off by an absolute amount.
    each = max(8 * precision("float32").eps, precision(x.dtype).eps) * kernel.radius
    error = each * is_read
    weights = Bounds.between(x.dtype, lo - error, hi + error, np.False_)

    def product(image: Array, factors: Array) -> Array:
        read = np.moveaxis(image, stretch.axis, -1)[..., cells]
        return np.moveaxis(np.einsum("...ot,ot->...o", read, factors), -1, stretch.axis)

    return replace(floats.contract(x, weights, product, 2 * kernel.radius), chain=None)
