"""Jax spellings of the operators that move elements, reduce axes or multiply matrices."""

import math

from compilers.spelling import Site, call, literal, subscript
from compilers.xla.elementwise import JAX
from graphs.operators.layout import pad_widths, slice_ranges, split_sizes
from graphs.operators.reductions import reduced_axes
from graphs.operators.shapes import depth_to_space_plan, space_to_depth_plan
from graphs.tensors import FLOATS

JAX.templates(
    Expand="jnp.broadcast_to({0}, {result.shape})",
    Flatten="{0}.reshape({result.shape})",
    LogSoftmax="jax.nn.log_softmax({0}, {axis})",
    MatMul="{0} @ {1}",
    Reshape="{0}.reshape({result.shape})",
    Size='jnp.array({0}.size, "int64")',
    Softmax="jax.nn.softmax({0}, {axis})",
    Squeeze="jnp.squeeze({0}, {axes})",
    Tile="jnp.tile({0}, {repeats})",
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


@JAX.of("ReduceL1")
def reduce_l1(site: Site) -> str:
    return summed(site, f"jnp.abs({site.x})")


@JAX.of("ReduceSumSquare")
def reduce_sum_square(site: Site) -> str:
    return summed(site, f"jnp.square({site.x})")


@JAX.of("ReduceL2")
def reduce_l2(site: Site) -> str:
    return f"jnp.sqrt({reduce_sum_square(site)})"


@JAX.of("ReduceLogSum")
def reduce_log_sum(site: Site) -> str:
    return f"jnp.log({reduce_sum(site)})"


@JAX.of("ReduceLogSumExp")
def reduce_log_sum_exp(site: Site) -> str:
    return reduced(site, "jax.nn.logsumexp", site.x)


@JAX.of("CumSum")
def cumsum(site: Site) -> str:
    x, axis, reverse = site.x, site["axis"] % site.type.rank, bool(site["reverse"])
    if site["exclusive"] and site.type.size:
        shift = (-1, 1, 0) if reverse else (1, -1, 0)
        widths = [shift if i == axis else (0, 0, 0) for i in range(site.type.rank)]
        x = call("lax.pad", x, f"jnp.zeros((), {x}.dtype)", widths)
    return call("lax.cumsum", x, axis, reverse=reverse or None)


@JAX.of("Hardmax")
def hardmax(site: Site) -> str:
    x, axis = site.x, site["axis"]
    winner = f"jnp.argmax({x}, {axis})"
    return (
        call("jax.nn.one_hot", winner, site.type.shape[axis], dtype=f"{x}.dtype", axis=axis)
        if site.type.size
        else x
    )


@JAX.of("TopK")
def top_k(site: Site) -> str:
    x, axis = site.x, site["axis"]
    order = call("jnp.argsort", x, axis, descending=bool(site["largest"]), stable=True)
    first = f'lax.slice_in_dim({order}, 0, {site["k"][0]}, axis={axis}).astype("int64")'
    return f"jnp.take_along_axis({x}, first := {first}, {axis}), first"


@JAX.of("Gemm")
def gemm(site: Site) -> str:
    a, b = site.transposed(0, "transA"), site.transposed(1, "transB")
    alpha, beta = (f" * {site[key]}" * (site[key] != 1) for key in ("alpha", "beta"))
    return f"{a} @ {b}{alpha}" + (f" + {site.arg(2)}{beta}" if site.arg(2) else "")


@JAX.of("Einsum")
def einsum(site: Site) -> str:
    return call("jnp.einsum", repr(site["equation"].replace(" ", "")), *site.args)


@JAX.of("Shape")
def shape(site: Site) -> str:
    return f'jnp.array({site.x}.shape[{site["start"]}:{site["end"]}], "int64")'


@JAX.of("DepthToSpace", "SpaceToDepth")
def blocks(site: Site) -> str:
    plan = depth_to_space_plan if site.node.op == "DepthToSpace" else space_to_depth_plan
    split, perm = plan(site.type.shape, site["blocksize"], site["mode"])
    return f"{site.x}.reshape({split}).transpose({perm}).reshape({site.result.shape})"
