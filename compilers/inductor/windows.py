"""Torch spellings of the convolutions, the pools and Resize."""

from tensorhunt.compilers.inductor.emitter import TORCH
from tensorhunt.compilers.inductor.tensors import index_select, padded
from tensorhunt.compilers.spelling import Site, call
from tensorhunt.graphs.operators.resize import stretches
from tensorhunt.graphs.operators.windows import Window
from tensorhunt.graphs.tensors import FLOATS, Shape, limits


def _window(site: Site, kernel: Shape) -> Window:
    if len(kernel) > 3:
        site.decline("torch supports at most three spatial axes")
    make = Window.transposed if site.node.op == "ConvTranspose" else Window.over
    return make(site.type.shape[2:], kernel, **site.attrs)


def _unless_all(values: Shape, default: int) -> Shape | None:
    return None if set(values) == {default} else values


def _pads_natively(window: Window) -> bool:
    halves = all(2 * pad <= size for pad, size in zip(window.before, window.kernel, strict=True))
    return halves and window.before == window.after


@TORCH.spells("Conv")
def conv(site: Site) -> str:
    window = _window(site, site.type_of(1).shape[2:])
    even = window.before == window.after
    return call(
        f"F.conv{len(window.kernel)}d",
        site.x if even else padded(site.x, window.padding),
        *site.args[1:],
        stride=_unless_all(window.strides, 1),
        padding=_unless_all(window.before, 0) if even else None,
        dilation=_unless_all(window.dilations, 1),
        groups=site["group"] if site["group"] > 1 else None,
    )


@TORCH.spells("MaxPool")
def max_pool(site: Site) -> str:
    window, dtype = _window(site, site["kernel_shape"]), site.type.dtype
    function, dilation = f"F.max_pool{len(window.kernel)}d", _unless_all(window.dilations, 1)
    if dtype not in FLOATS:
        x = padded(site.x, window.reach, value=str(limits(dtype)[0]))
        return f"{_unfolded(x, window)}.amax({window.kernel_axes})"
    if _pads_natively(window):
        ceil_mode = True if any(window.overhang) else None
        arguments = (site.x, window.kernel, window.strides, window.before)
        return call(function, *arguments, dilation=dilation, ceil_mode=ceil_mode)
    x = padded(site.x, window.reach, value='float("-inf")')
    return call(function, x, window.kernel, window.strides, dilation=dilation)


@TORCH.spells("AveragePool")
def average_pool(site: Site) -> str:
    window = _window(site, site["kernel_shape"])
    fits = all(k <= n for k, n in zip(window.kernel, site.type.shape[2:], strict=True))
    if _pads_natively(window) and max(window.dilations) == 1 and fits:
        return call(
            f"F.avg_pool{len(window.kernel)}d",
            *(site.x, window.kernel, window.strides, window.before),
            ceil_mode=True if any(window.overhang) else None,
            count_include_pad=bool(site["count_include_pad"]),
        )
    ones = padded(f"torch.ones_like({site.x})", window.padding, value=site["count_include_pad"])
    ones = padded(ones, [(0, extra) for extra in window.overhang])
    total, count = (_unfolded(x, window) for x in (padded(site.x, window.reach), ones))
    return f"{total}.sum({window.kernel_axes}) / {count}.sum({window.kernel_axes})"


def _unfolded(x: str, window: Window) -> str:
    """Write a view of `x` that has the elements of each window on new trailing axes."""
    geometry = zip(window.kernel, window.strides, window.dilations, strict=True)
    for axis, (size, stride, dilation) in enumerate(geometry, 2):
        x += f".unfold({axis}, {(size - 1) * dilation + 1}, {stride})"
        x += f"[..., ::{dilation}]" if dilation > 1 else ""
    return x


@TORCH.spells("Resize")
def resize(site: Site) -> str:
    found = stretches(site.type.shape, **site.attrs)
    if not found:
        return f"{site.x}.clone()"
    transform, rank = site["coordinate_transformation_mode"], site.type.rank
    interpolate = f"F.interpolate({site.x}, size={site.result.shape[2:]}, mode="
    spatial_and_whole = all(stretch.axis >= 2 and stretch.is_whole for stretch in found)
    native = rank <= 5 and site.type.dtype in FLOATS and spatial_and_whole
    if site["mode"] == "nearest":
        if native and (transform, site["nearest_mode"]) == ("asymmetric", "floor"):
            return f'{interpolate}"nearest")'
        text = site.x
        for stretch in found:
            indices = stretch.nearest(stretch.coordinates(transform), site["nearest_mode"])
            text = index_select(text, stretch.axis, indices)
        return text
    single = transform == "pytorch_half_pixel" and any(stretch.after == 1 for stretch in found)
    if not native or transform == "asymmetric" or single or site["antialias"]:
        site.decline("F.interpolate samples at other coordinates")
    cubic = (rank, site["cubic_coeff_a"], site["exclude_outside"])
    if site["mode"] == "cubic" and cubic != (4, -0.75, 0):
        site.decline("F.interpolate has only one cubic kernel, and only in two dimensions")
    mode = ("", "bi", "tri")[rank - 3] + site["mode"]
    return f'{interpolate}"{mode}", align_corners={transform == "align_corners"})'


@TORCH.spells("ConvTranspose")
def conv_transpose(site: Site) -> str:
    kernel = site.type_of(1).shape[2:]
    window = _window(site, kernel)
    extras = tuple(before - after for before, after in window.padding)
    native = all(0 <= extra < stride for extra, stride in zip(extras, window.strides, strict=True))
    text = call(
        f"F.conv_transpose{len(kernel)}d",
        *(site.args if native else site.args[:2]),
        stride=_unless_all(window.strides, 1),
        padding=_unless_all(window.before, 0) if native else None,
        output_padding=_unless_all(extras, 0) if native else None,
        dilation=_unless_all(window.dilations, 1),
        groups=site["group"] if site["group"] > 1 else None,
    )
    if native:
        return text
    cropped = padded(text, [(-before, -after) for before, after in window.padding])
    bias = f"{site.arg(2)}.reshape({(-1, *(1,) * len(kernel))})"
    return f"{cropped} + {bias}" if site.arg(2) else cropped
