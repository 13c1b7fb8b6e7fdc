"""Jax spellings of the convolutions, the pools and Resize."""

import math

from tensorhunt.compilers.spelling import Site, call
from tensorhunt.compilers.xla.emitter import JAX
from tensorhunt.graphs.operators.resize import stretches
from tensorhunt.graphs.operators.windows import Window
from tensorhunt.graphs.tensors import FLOATS, limits


def per_channel(site: Site, position: int) -> str:
    """Write an operand in the input's dtype, reshaped to broadcast along the channel axis."""
    name, dtype = site.arg(position), site.type.dtype
    converted = name if site.type_of(position).dtype == dtype else f'{name}.astype("{dtype}")'
    return f"{converted}.reshape({(-1, *(1,) * (site.type.rank - 2))})"


@JAX.spells("Conv")
def conv(site: Site) -> str:
    window = Window.over(site.type.shape[2:], site.type_of(1).shape[2:], **site.attrs)
    text = call(
        "lax.conv_general_dilated",
        *(site.x, site.arg(1), window.strides, window.padding),
        rhs_dilation=window.dilations if max(window.dilations) > 1 else None,
        feature_group_count=site["group"] if site["group"] > 1 else None,
    )
    return f"{text} + {per_channel(site, 2)}" if site.arg(2) else text


def _pooled(x: str, start: str, combine: str, window: Window, pads: list[tuple[int, int]]) -> str:
    return call(
        "lax.reduce_window",
        *(x, start, combine, (1, 1, *window.kernel), (1, 1, *window.strides)),
        [(0, 0), (0, 0), *pads],
        window_dilation=(1, 1, *window.dilations) if max(window.dilations) > 1 else None,
    )


@JAX.spells("MaxPool")
def max_pool(site: Site) -> str:
    window = Window.over(site.type.shape[2:], site["kernel_shape"], **site.attrs)
    dtype = site.type.dtype
    lowest = "-np.inf" if dtype in FLOATS else f"np.{dtype}({limits(dtype)[0]})"
    return _pooled(site.x, lowest, "lax.max", window, window.reach)


@JAX.spells("AveragePool")
def average_pool(site: Site) -> str:
    window = Window.over(site.type.shape[2:], site["kernel_shape"], **site.attrs)
    total = _pooled(site.x, "0.0", "lax.add", window, window.reach)
    ones, padding = f"jnp.ones_like({site.x})", window.reach
    if site["count_include_pad"]:
        ones = f"jnp.pad({ones}, {[(0, 0), (0, 0), *window.padding]}, constant_values=1)"
        padding = [(0, extra) for extra in window.overhang]
    if not any(map(any, padding)):
        return f"{total} / {math.prod(window.kernel)}"
    return f"{total} / {_pooled(ones, '0.0', 'lax.add', window, padding)}"


@JAX.spells("Resize")
def resize(site: Site) -> str:
    found, mode = stretches(site.type.shape, **site.attrs), site["mode"]
    transform = site["coordinate_transformation_mode"]
    if mode == "nearest" or not found:
        text = site.x
        for stretch in found:
            indices = stretch.nearest(stretch.coordinates(transform), site["nearest_mode"])
            text = f"jnp.take({text}, jnp.array({indices.tolist()}), {stretch.axis})"
        return text
    centred = transform.startswith("half_pixel") or (
        transform == "pytorch_half_pixel" and all(stretch.after > 1 for stretch in found)
    )
    if not centred or not all(stretch.is_whole for stretch in found):
        site.decline("jax.image.resize samples at other coordinates")
    # Jax drops the taps outside the image. For wide kernels that differs from repeating the edge.
    if (mode == "cubic" or site["antialias"]) and not site["exclude_outside"]:
        site.decline("jax.image.resize treats the image's edges differently")
    if mode == "cubic" and site["cubic_coeff_a"] != -0.5:
        site.decline("jax.image.resize has only the cubic coefficient -0.5")
    antialias = bool(site["antialias"])
    return call("jax.image.resize", site.x, site.result.shape, f'"{mode}"', antialias=antialias)


@JAX.spells("ConvTranspose")
def conv_transpose(site: Site) -> str:
    """Convolve the dilated image with the kernel mirrored and its channels swapped."""
    (channels, filters, *kernel), group = site.type_of(1).shape, site["group"]
    window = Window.transposed(site.type.shape[2:], tuple(kernel), **site.attrs)
    grouped = f"{site.arg(1)}.reshape({(group, channels // group, filters, *kernel)})"
    weights = f"{grouped}.swapaxes(1, 2).reshape({(group * filters, channels // group, *kernel)})"
    spans = ((size - 1) * dilation for size, dilation in zip(kernel, window.dilations, strict=True))
    text = call(
        "lax.conv_general_dilated",
        *(site.x, f"jnp.flip({weights}, {window.kernel_axes})", (1,) * len(kernel)),
        [(span - a, span - b) for span, (a, b) in zip(spans, window.padding, strict=True)],
        lhs_dilation=window.strides,
        rhs_dilation=window.dilations,
        feature_group_count=group,
    )
    return f"{text} + {per_channel(site, 2)}" if site.arg(2) else text
