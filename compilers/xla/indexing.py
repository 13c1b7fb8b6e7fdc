"""Jax spellings of the gathers and scatters."""

from compilers.spelling import Site
from compilers.xla.elementwise import JAX

_UPDATES = {"none": "set", "add": "add", "mul": "multiply", "max": "max", "min": "min"}

JAX.templates(Gather="jnp.take({0}, {1}, {axis})")


def _counting(shape: tuple[int, ...], axis: int) -> str:
    return f"jnp.arange({shape[axis]}).reshape({(shape[axis], *(1,) * (len(shape) - axis - 1))})"


def _elements(site: Site) -> str:
    shape, chosen = site.type_of(1).shape, site["axis"] % site.type.rank
    parts = (
        site.arg(1) if axis == chosen else _counting(shape, axis) for axis in range(len(shape))
    )
    return f"[{', '.join(map(str, parts))}]"


def _slices(site: Site) -> str:
    shape = site.type_of(1).shape
    batches = [_counting(shape[:-1], axis) for axis in range(site.attrs.get("batch_dims", 0))]
    columns = [f"{site.arg(1)}[..., {column}]" for column in range(shape[-1])]
    return f"[{', '.join(batches + columns)}]"


@JAX.of("GatherElements", "GatherND")
def gather(site: Site) -> str:
    return site.x + (_slices(site) if site.node.op == "GatherND" else _elements(site))


@JAX.of("ScatterElements", "ScatterND")
def scatter(site: Site) -> str:
    at = _slices(site) if site.node.op == "ScatterND" else _elements(site)
    return f"{site.x}.at{at}.{_UPDATES[site['reduction']]}({site.arg(2)})"
