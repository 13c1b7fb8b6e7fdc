"""Alternative jax spellings, which give XLA's passes other instructions to match."""

from tensorhunt.compilers.spelling import Site, call, literal
from tensorhunt.compilers.xla.emitter import JAX
from tensorhunt.graphs.operators.layout import pad_widths, slice_ranges
from tensorhunt.graphs.tensors import FLOATS


@JAX.alternative("Sub")
def negation(site: Site) -> str | None:
    """Write `0 - x` as a negation. ONNX has no Neg for unsigned types."""
    fits = site.scalar(0) == 0 and site.type_of(1) == site.result
    return f"lax.neg({site.arg(1)})" if fits else None


@JAX.alternative("Pow")
def integer_pow(site: Site) -> str | None:
    fits = site.scalar(1) in (0, 1, 2, 3) and site.type == site.result
    return f"lax.integer_pow({site.x}, {int(site.scalar(1) or 0)})" if fits else None


@JAX.alternative("Slice")
def dynamic_slice(site: Site) -> str | None:
    ranges = slice_ranges(site.type.shape, **site.attrs)
    if any(indices.step != 1 or not indices for indices in ranges):
        return None
    return call("lax.dynamic_slice", site.x, [r.start for r in ranges], site.result.shape)


@JAX.alternative("Slice")
def reverse(site: Site) -> str | None:
    ranges = slice_ranges(site.type.shape, **site.attrs)
    if not all(ranges):
        return None
    backwards = [axis for axis, indices in enumerate(ranges) if indices.step < 0]
    ends = [(min(r), max(r) + 1, abs(r.step)) for r in ranges]
    return call("lax.rev", call("lax.slice", site.x, *zip(*ends, strict=True)), backwards)


@JAX.alternative("Pad")
def update_slice(site: Site) -> str | None:
    widths = pad_widths(site.type.rank, site["pads"], site["axes"])
    if site["mode"] != "constant" or min(map(min, widths)) < 0:
        return None
    canvas = call("jnp.full", site.result.shape, literal(site["value"]), f'"{site.type.dtype}"')
    return call("lax.dynamic_update_slice", canvas, site.x, [before for before, _ in widths])


@JAX.alternative("Concat")
def padded_sum(site: Site) -> str | None:
    if site.type.dtype == "bool":
        return None
    axis, before, parts = site["axis"] % site.type.rank, 0, []
    for position, name in enumerate(site.args):
        widths = [(0, 0, 0)] * site.type.rank
        size = site.type_of(position).shape[axis]
        widths[axis] = (before, site.result.shape[axis] - before - size, 0)
        parts.append(call("lax.pad", name, f'jnp.array(0, "{site.type.dtype}")', widths))
        before += size
    return " + ".join(parts)


@JAX.alternative("MatMul")
def einsum(site: Site) -> str | None:
    fits = min(site.type.rank, site.type_of(1).rank) >= 2
    return call("jnp.einsum", '"...ik,...kj->...ij"', *site.args) if fits else None


@JAX.alternative("Clip")
def clamp(site: Site) -> str | None:
    fits = site.arg(1) and site.arg(2) and site.type_of(1).rank == site.type_of(2).rank == 0
    return call("lax.clamp", site.arg(1), site.x, site.arg(2)) if fits else None


@JAX.alternative("Where")
def select_n(site: Site) -> str:
    return f"lax.select_n(*jnp.broadcast_arrays({site.x}, {site.arg(2)}, {site.arg(1)}))"


@JAX.alternative("Reciprocal")
def division(site: Site) -> str | None:
    return f"1 / {site.x}" if site.type.dtype in FLOATS else None


@JAX.alternative("Add")
def indexed_update(site: Site) -> str | None:
    return f"{site.x}.at[...].add({site.arg(1)})" if site.type == site.result else None
