"""Jax spellings of the operators on images."""

import math

from compilers.spelling import Site, call
from compilers.xla.elementwise import JAX
from graphs.operators.resize import stretches
from graphs.operators.windows import Window
from graphs.tensors import FLOATS, limits


def per_channel(site: Site, position: int) -> str:
    converted = f'.astype("{site.type.dtype}")' * (site.type_of(position).dtype != site.type.dtype)
    return f"{site.arg(position)}{converted}.reshape({(-1, *(1,) * (site.type.rank - 2))})"


@JAX.of("Conv")
def conv(site: Site) -> str:
    window = Window.over(site.type.shape[2:], site.type_of(1).shape[2:], **site.attrs)
    text = call(
        "lax.conv_general_dilated",
        *(site.x, site.arg(1), window.strides, window.padding),
        rhs_dilation=window.dilations if max(window.dilations) > 1 else None,
        feature_group_count=site["group"] if site["group"] > 1 else None,
    )
    return f"{text} + {per_channel(site, 2)}" if site.arg(2) else text


def _pooled(
    x: str, start: str, combine: str, window: Window, padding: list[tuple[int, int]]
) -> str:
    return call(
        "lax.reduce_window",
        *(x, start, combine, (1, 1, *window.kernel), (1, 1, *window.strides)),
        [(0, 0), (0, 0), *padding],
        window_dilation=(1, 1, *window.dilations) if max(window.dilations) > 1 else None,
    )


@JAX.of("MaxPool")
def max_pool(site: Site) -> str:
    window = Window.over(site.type.shape[2:], site["kernel_shape"], **site.attrs)
    dtype = site.type.dtype
    lowest = "-np.inf" if dtype in FLOATS else f"np.{dtype}({limits(dtype)[0]})"
    return _pooled(site.x, lowest, "lax.max", window, window.reach)


@JAX.of("AveragePool")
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


@JAX.of("Resize")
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
    whole = all(math.isclose(s.before * s.scale, s.after) for s in found)
    if not centred or not whole:
        site.decline("jax places its samples differently")
    # It drops the taps outside the image, which differs from repeating the edge for wide kernels.
    if (mode == "cubic" or site["antialias"]) and not site["exclude_outside"]:
        site.decline("jax treats the edges differently")
    if mode == "cubic" and site["cubic_coeff_a"] != -0.5:
        site.decline("jax has one cubic kernel")
    antialias = bool(site["antialias"])
    return call("jax.image.resize", site.x, site.result.shape, f'"{mode}"', antialias=antialias)


@JAX.of("ConvTranspose")
def conv_transpose(site: Site) -> str:
    """A convolution of the dilated image, with the kernel mirrored and its channels swapped."""
    (channels, filters, *kernel), group = site.type_of(1).shape, site["group"]
    window = Window.transposed(site.type.shape[2:], tuple(kernel), **site.attrs)
    grouped = (
        f"{site.arg(1)}.reshape({(group, channels // group, filters, *kernel)}).swapaxes(1, 2)"
    )
    weights = f"{grouped}.reshape({(group * filters, channels // group, *kernel)})"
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


@JAX.of("GlobalAveragePool", "GlobalMaxPool")
def global_pool(site: Site) -> str:
    method = "mean" if site.node.op == "GlobalAveragePool" else "max"
    return f"{site.x}.{method}({tuple(range(2, site.type.rank))}, keepdims=True)"
