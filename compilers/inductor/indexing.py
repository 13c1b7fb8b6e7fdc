"""Torch spellings of the gathers and scatters."""

import math

from compilers.inductor.elementwise import TORCH
from compilers.spelling import Site, call

_REDUCTIONS = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin"}


def _positive(site: Site) -> str:
    """torch.gather and torch.scatter take no negative index."""
    return f"{site.arg(1)}.long() % {site.type.shape[site['axis']]}"


@TORCH.of("Gather")
def gather(site: Site) -> str:
    leading = ":, " * (site["axis"] % site.type.rank)
    if site.type_of(1).rank == 0:  # as a subscript it would be read as a Python number
        return f"{site.x}[{leading}{site.arg(1)}[None]].squeeze({site['axis']})"
    return f"{site.x}[{leading}{site.arg(1)}]"


@TORCH.of("GatherElements")
def gather_elements(site: Site) -> str:
    return f"{site.x}.gather({site['axis']}, {_positive(site)})"


@TORCH.of("GatherND")
def gather_nd(site: Site) -> str:
    *outer, depth = site.type_of(1).shape
    batches = [
        f"torch.arange({outer[axis]}).reshape({(-1, *(1,) * (len(outer) - axis - 1))})"
        for axis in range(site["batch_dims"])
    ]
    columns = [f"{site.arg(1)}[None, ..., {column}]" for column in range(depth)]
    return f"{site.x}[{', '.join(batches + columns)}][0]"


def _scattered(site: Site, x: str, axis: int, indices: str, updates: object) -> str:
    if site["reduction"] == "none":
        return call(f"{x}.scatter", axis, indices, updates)
    return call(f"{x}.scatter_reduce", axis, indices, updates, repr(_REDUCTIONS[site["reduction"]]))


@TORCH.of("ScatterElements")
def scatter_elements(site: Site) -> str:
    return _scattered(site, site.x, site["axis"], _positive(site), site.arg(2))


@TORCH.of("ScatterND")
def scatter_nd(site: Site) -> str:
    """As a scatter of rows, since `index_put` can only add."""
    shape, (*outer, depth) = site.type.shape, site.type_of(1).shape
    count, width = math.prod(outer), math.prod(shape[depth:])
    rows = " + ".join(
        f"{site.arg(1)}[..., {axis}] % {shape[axis]} * {math.prod(shape[axis + 1 : depth])}"
        for axis in range(depth)
    )
    indices = f"({rows}).reshape({count}, 1).expand({count}, {width})"
    updates = f"{site.arg(2)}.reshape({count}, {width})"
    return (
        _scattered(site, f"{site.x}.reshape(-1, {width})", 0, indices, updates)
        + f".reshape({shape})"
    )
