"""Jax spellings of the normalizations."""

import math

from compilers.spelling import Site, call
from compilers.xla.elementwise import JAX
from compilers.xla.windows import per_channel

JAX.templates(
    LpNormalization="{0} / jnp.linalg.vector_norm({0}, ord={p}, axis={axis}, keepdims=True)"
)


@JAX.of("BatchNormalization")
def batch_norm(site: Site) -> str:
    scale, bias, mean, variance = (per_channel(site, position) for position in range(1, 5))
    return f"({site.x} - {mean}) * lax.rsqrt({variance} + {site['epsilon']}) * {scale} + {bias}"


def _statistics(x: str, axes: tuple[int, ...], epsilon: float) -> tuple[str, str]:
    """The mean and the inverse deviation. `jax.nn.standardize` would take one pass."""
    return (
        f"{x}.mean({axes}, keepdims=True)",
        f"lax.rsqrt({x}.var({axes}, keepdims=True) + {epsilon})",
    )


def _stashed(site: Site) -> str:
    return site.x + '.astype("float32")' * (site.type.dtype != "float32")


def _restored(site: Site, text: str) -> str:
    return f"({text})" + f'.astype("{site.type.dtype}")' * (site.type.dtype != "float32")


def _trailing(site: Site) -> tuple[int, ...]:
    return tuple(range(site["axis"] % site.type.rank, site.type.rank))


@JAX.of("LayerNormalization")
def layer_norm(site: Site) -> str:
    x = _stashed(site)
    mean, inverse = _statistics(x, _trailing(site), site["epsilon"])
    result = f"{_restored(site, f'({x} - {mean}) * {inverse}')} * {site.arg(1)}"
    return site.first(result + (f" + {site.arg(2)}" if site.arg(2) else ""), mean, inverse)


@JAX.of("RMSNormalization")
def rms_norm(site: Site) -> str:
    x = _stashed(site)
    inverse = (
        f"lax.rsqrt(jnp.square({x}).mean({_trailing(site)}, keepdims=True) + {site['epsilon']})"
    )
    return f"{_restored(site, f'{x} * {inverse}')} * {site.arg(1)}"


@JAX.of("GroupNormalization", "InstanceNormalization")
def group_norm(site: Site) -> str:
    shape = site.type.shape
    groups = site.attrs.get("num_groups", shape[1])
    x = _stashed(site) if "stash_type" in site.attrs else site.x
    x += f".reshape({(shape[0], groups, math.prod(shape[1:]) // groups)})"
    mean, inverse = _statistics(x, (2,), site["epsilon"])
    normal = f"{_restored(site, f'({x} - {mean}) * {inverse}')}.reshape({shape})"
    return f"{normal} * {per_channel(site, 1)} + {per_channel(site, 2)}"


@JAX.of("LRN")
def local_response_norm(site: Site) -> str:
    size, rest = site["size"], site.type.rank - 2
    padding = [(0, 0), ((size - 1) // 2, size // 2), *[(0, 0)] * rest]
    window, strides = (1, size, *(1,) * rest), (1,) * site.type.rank
    near = call(
        "lax.reduce_window", f"jnp.square({site.x})", 0.0, "lax.add", window, strides, padding
    )
    return f"{site.x} / ({site['bias']} + {site['alpha'] / size} * {near}) ** {site['beta']}"
