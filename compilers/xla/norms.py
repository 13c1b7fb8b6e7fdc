"""Jax spellings of the normalizations."""

import math

from tensorhunt.compilers.spelling import Site, call
from tensorhunt.compilers.xla.emitter import JAX
from tensorhunt.compilers.xla.windows import per_channel

JAX.add(LpNormalization="{0} / jnp.linalg.vector_norm({0}, ord={p}, axis={axis}, keepdims=True)")


@JAX.spells("BatchNormalization")
def batch_norm(site: Site) -> str:
    scale, bias, mean, variance = (per_channel(site, position) for position in range(1, 5))
    return f"({site.x} - {mean}) * lax.rsqrt({variance} + {site['epsilon']}) * {scale} + {bias}"


def _statistics(x: str, axes: tuple[int, ...], epsilon: float) -> tuple[str, str]:
    """Write the mean and the inverse deviation. `jax.nn.standardize` is less accurate."""
    variance = f"{x}.var({axes}, keepdims=True)"
    return f"{x}.mean({axes}, keepdims=True)", f"lax.rsqrt({variance} + {epsilon})"


def _in_float32(site: Site) -> str:
    return site.x if site.type.dtype == "float32" else f'{site.x}.astype("float32")'


def _cast_back(site: Site, text: str) -> str:
    return f"({text})" if site.type.dtype == "float32" else f'({text}).astype("{site.type.dtype}")'


def _normalized_axes(site: Site) -> tuple[int, ...]:
    return tuple(range(site["axis"] % site.type.rank, site.type.rank))


@JAX.spells("LayerNormalization")
def layer_norm(site: Site) -> str:
    x = _in_float32(site)
    mean, inverse = _statistics(x, _normalized_axes(site), site["epsilon"])
    result = f"{_cast_back(site, f'({x} - {mean}) * {inverse}')} * {site.arg(1)}"
    return site.outputs(result + (f" + {site.arg(2)}" if site.arg(2) else ""), mean, inverse)


@JAX.spells("RMSNormalization")
def rms_norm(site: Site) -> str:
    x = _in_float32(site)
    mean_square = f"jnp.square({x}).mean({_normalized_axes(site)}, keepdims=True)"
    inverse = f"lax.rsqrt({mean_square} + {site['epsilon']})"
    return f"{_cast_back(site, f'{x} * {inverse}')} * {site.arg(1)}"


@JAX.spells("GroupNormalization", "InstanceNormalization")
def group_norm(site: Site) -> str:
    shape = site.type.shape
    groups = site.attrs.get("num_groups", shape[1])
    x = _in_float32(site) if "stash_type" in site.attrs else site.x
    x += f".reshape({(shape[0], groups, math.prod(shape[1:]) // groups)})"
    mean, inverse = _statistics(x, (2,), site["epsilon"])
    normal = f"{_cast_back(site, f'({x} - {mean}) * {inverse}')}.reshape({shape})"
    return f"{normal} * {per_channel(site, 1)} + {per_channel(site, 2)}"


@JAX.spells("LRN")
def local_response_norm(site: Site) -> str:
    size, rest = site["size"], site.type.rank - 2
    padding = [(0, 0), ((size - 1) // 2, size // 2), *[(0, 0)] * rest]
    window, strides = (1, size, *(1,) * rest), (1,) * site.type.rank
    squares = f"jnp.square({site.x})"
    near = call("lax.reduce_window", squares, 0.0, "lax.add", window, strides, padding)
    return f"{site.x} / ({site['bias']} + {site['alpha'] / size} * {near}) ** {site['beta']}"
