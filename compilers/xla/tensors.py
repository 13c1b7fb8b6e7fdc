"""Jax spellings of the operators that move elements, reduce axes or multiply matrices."""

import math

from compilers.spelling import Site, call, literal, subscript
from compilers.xla.elementwise import JAX
from graphs.operators.layout import pad_widths, slice_ranges, split_sizes
from graphs.operators.reductions import reduced_axes
from graphs.tensors import FLOATS

JAX.templates(
    Expand="jnp.broadcast_to({0}, {result.shape})",
    Flatten="{0}.reshape({result.shape})",
    MatMul="{0} @ {1}",
    Reshape="{0}.reshape({result.shape})",
    Softmax="jax.nn.softmax({0}, {axis})",
    Squeeze="jnp.squeeze({0}, {axes})",
    Transpose="jnp.transpose({0}, {perm})",
    Unsqueeze="jnp.expand_dims({0}, {axes})",
)


@JAX.of("Slice")
def slice_(site: Site) -> str:
    return site.x + subscript(slice_ranges(site.type.shape, **site.attrs), site.type.shape)


@JAX.of("Concat")
def concat(site: Site) -> str:
    return f"jnp.concatenate([{', '.join(map(str, site.args))}], {site['axis']})"


@JAX.of("Split")
def split(site: Site) -> str:
    axis = site["axis"] % site.type.rank
    sizes = split_sizes(site.type.shape[axis], site["split"], site["num_outputs"])
    return f"lax.split({site.x}, {sizes}, {axis})" + "[0]" * (len(sizes) == 1)


@JAX.of("Pad")
def pad(site: Site) -> str:
    shape, mode = site.type.shape, site["mode"]
    widths = pad_widths(len(shape), site["pads"], site["axes"])
    if mode == "constant":
        value = f'jnp.array({literal(site["value"])}, "{site.type.dtype}")'
        return call("lax.pad", site.x, value, [(*pair, 0) for pair in widths])
    kept = [range(max(-a, 0), n + min(b, 0)) for n, (a, b) in zip(shape, widths, strict=True)]
    cropped = site.x + subscript(kept, shape) * (min(map(min, widths)) < 0)
    return call("jnp.pad", cropped, [(max(a, 0), max(b, 0)) for a, b in widths], f'"{mode}"')


@JAX.of("Trilu")
def trilu(site: Site) -> str:
    return f"jnp.{'triu' if site['upper'] else 'tril'}({site.x}, {site['k']})"


def axes_of(site: Site) -> tuple[int, ...]:
    return reduced_axes(site.type.rank, site["axes"], site["noop_with_empty_axes"])


def reduced(site: Site, function: str, x: str, *, accumulates: bool = False) -> str:
    """Without a dtype, jax accumulates integers in 64 bits."""
    dtype = f'"{site.type.dtype}"' if accumulates and site.type.dtype not in FLOATS else None
    return call(
        function, x, axes_of(site), dtype=dtype, keepdims=True if site["keepdims"] else None
    )


def summed(site: Site, x: str) -> str:
    return reduced(site, "jnp.sum", x, accumulates=True)


@JAX.of("ReduceSum")
def reduce_sum(site: Site) -> str:
    return summed(site, site.x)


@JAX.of("ReduceProd")
def reduce_prod(site: Site) -> str:
    return reduced(site, "jnp.prod", site.x, accumulates=True)


@JAX.of("ReduceMean")
def reduce_mean(site: Site) -> str:
    if site.type.dtype in FLOATS:
        return reduced(site, "jnp.mean", site.x)
    count = math.prod(site.type.shape[axis] for axis in axes_of(site))
    return f'lax.div({reduce_sum(site)}, jnp.array({max(count, 1)}, "{site.type.dtype}"))'


@JAX.of("ReduceMax", "ReduceMin")
def reduce_extreme(site: Site) -> str:
    if any(site.type.shape[axis] == 0 for axis in axes_of(site)):
        site.decline("jax has no extreme of nothing")
    return reduced(site, "jnp.max" if site.node.op == "ReduceMax" else "jnp.min", site.x)


@JAX.of("ArgMax", "ArgMin")
def position(site: Site) -> str:
    axis, last = site["axis"], site["select_last_index"]
    x = f"jnp.flip({site.x}, {axis})" if last else site.x
    found = call(
        f"jnp.{site.node.op.lower()}", x, axis, keepdims=True if site["keepdims"] else None
    )
    return f"{site.type.shape[axis] - 1} - {found}" if last else found
