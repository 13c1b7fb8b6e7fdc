"""Jax spellings of the operators that move or index elements, reduce axes or multiply matrices."""

from tensorhunt.compilers.spelling import Site, call, literal, subscript
from tensorhunt.compilers.xla.emitter import JAX
from tensorhunt.graphs.operators.layout import pad_widths, slice_ranges, split_sizes

_UPDATES = {"none": "set", "add": "add", "mul": "multiply", "max": "max", "min": "min"}

JAX.add(
    Einsum=lambda site: call("jnp.einsum", repr(site["equation"].replace(" ", "")), *site.args),
    Expand="jnp.broadcast_to({0}, {result.shape})",
    Gather="jnp.take({0}, {1}, {axis})",
    LogSoftmax="jax.nn.log_softmax({0}, {axis})",
    ReduceProd=lambda site: site.library.reduce(site, "prod", site.x),
    Size='jnp.array({0}.size, "int64")',
    Softmax="jax.nn.softmax({0}, {axis})",
    Squeeze="jnp.squeeze({0}, {axes})",
    Tile="jnp.tile({0}, {repeats})",
    Transpose="jnp.transpose({0}, {perm})",
    Unsqueeze="jnp.expand_dims({0}, {axes})",
)


@JAX.spells("Slice")
def slice_(site: Site) -> str:
    return site.x + subscript(slice_ranges(site.type.shape, **site.attrs), site.type.shape)


@JAX.spells("Split")
def split(site: Site) -> str:
    axis = site["axis"] % site.type.rank
    sizes = split_sizes(site.type.shape[axis], site["split"], site["num_outputs"])
    return f"lax.split({site.x}, {sizes}, {axis})" + ("[0]" if len(sizes) == 1 else "")


@JAX.spells("Pad")
def pad(site: Site) -> str:
    shape, mode = site.type.shape, site["mode"]
    widths = pad_widths(len(shape), site["pads"], site["axes"])
    if mode == "constant":
        value = f'jnp.array({literal(site["value"])}, "{site.type.dtype}")'
        return call("lax.pad", site.x, value, [(*pair, 0) for pair in widths])
    kept = [range(max(-a, 0), n + min(b, 0)) for n, (a, b) in zip(shape, widths, strict=True)]
    cropped = site.x + subscript(kept, shape) if min(map(min, widths)) < 0 else site.x
    return call("jnp.pad", cropped, [(max(a, 0), max(b, 0)) for a, b in widths], f'"{mode}"')


@JAX.spells("CumSum")
def cumsum(site: Site) -> str:
    x, axis, reverse = site.x, site["axis"] % site.type.rank, bool(site["reverse"])
    if site["exclusive"] and site.type.size:
        shift = (-1, 1, 0) if reverse else (1, -1, 0)
        widths = [shift if i == axis else (0, 0, 0) for i in range(site.type.rank)]
        x = call("lax.pad", x, f"jnp.zeros((), {x}.dtype)", widths)
    return call("lax.cumsum", x, axis, reverse=reverse or None)


@JAX.spells("Hardmax")
def hardmax(site: Site) -> str:
    x, axis = site.x, site["axis"]
    winner, size = f"jnp.argmax({x}, {axis})", site.type.shape[axis]
    one_hot = call("jax.nn.one_hot", winner, size, dtype=f"{x}.dtype", axis=axis)
    return one_hot if site.type.size else x


@JAX.spells("TopK")
def top_k(site: Site) -> str:
    x, axis = site.x, site["axis"]
    order = call("jnp.argsort", x, axis, descending=bool(site["largest"]), stable=True)
    first = f'lax.slice_in_dim({order}, 0, {site["k"][0]}, axis={axis}).astype("int64")'
    return f"jnp.take_along_axis({x}, first := {first}, {axis}), first"


def _arange_along(shape: tuple[int, ...], axis: int) -> str:
    return f"jnp.arange({shape[axis]}).reshape({(shape[axis], *(1,) * (len(shape) - axis - 1))})"


def _subscript(site: Site) -> str:
    """Write the subscript that selects the elements or the slices that the indices name."""
    indices, shape = str(site.arg(1)), site.type_of(1).shape
    if site.node.op.endswith("ND"):
        parts = [_arange_along(shape[:-1], axis) for axis in range(site.attrs.get("batch_dims", 0))]
        parts += [f"{indices}[..., {column}]" for column in range(shape[-1])]
    else:
        parts = [_arange_along(shape, axis) for axis in range(len(shape))]
        parts[site["axis"]] = indices
    return f"[{', '.join(parts)}]"


@JAX.spells("GatherElements", "GatherND")
def gather(site: Site) -> str:
    return site.x + _subscript(site)


@JAX.spells("ScatterElements", "ScatterND")
def scatter(site: Site) -> str:
    return f"{site.x}.at{_subscript(site)}.{_UPDATES[site['reduction']]}({site.arg(2)})"
