"""Alternative torch spellings, which reach other decompositions and lowerings."""

from tensorhunt.compilers.inductor.emitter import TORCH
from tensorhunt.compilers.spelling import Site, call, literal
from tensorhunt.graphs.operators.layout import slice_ranges
from tensorhunt.graphs.tensors import FLOATS

_METHODS = {"Add": "add", "Sub": "sub", "Mul": "mul", "Div": "div", "Pow": "pow"}
_IN_PLACE = ("Abs", "Ceil", "Exp", "Floor", "Neg", "Relu", "Sigmoid", "Sign", "Sqrt", "Tanh")


@TORCH.alternative("Sub")
def method(site: Site) -> str:
    """Call `sub` even for `0 - x`, which the default spelling writes as a negation."""
    return f"{site.x}.sub({site.arg(1)})"


def _method_fits(site: Site) -> bool:
    """Tell whether torch's method has the same meaning as the ONNX operator here."""
    same = site.type == site.result and site.type_of(1).dtype == site.type.dtype
    return same and (site.type.dtype in FLOATS or site.node.op not in ("Div", "Pow"))


@TORCH.alternative(*_METHODS)
def python_number(site: Site) -> str | None:
    number = site.scalar(1)
    if number is None or not _method_fits(site):
        return None
    return f"{site.x}.{_METHODS[site.node.op]}({literal(number)})"


@TORCH.alternative(*_METHODS, *_IN_PLACE)
def in_place(site: Site) -> str | None:
    copy = f"{site.x}.clone(memory_format=torch.contiguous_format)"
    if site.node.op in _IN_PLACE:
        return f"{copy}.{site.node.op.lower()}_()"
    return f"{copy}.{_METHODS[site.node.op]}_({site.arg(1)})" if _method_fits(site) else None


@TORCH.alternative("Add")
def through_a_view(site: Site) -> str | None:
    if not _method_fits(site) or site.type_of(1) != site.result or not site.type.size:
        return None
    copy = f"{site.x}.clone(memory_format=torch.contiguous_format)"
    return f"(lambda t: (t.view(-1).add_({site.arg(1)}.reshape(-1)), t)[1])({copy})"


@TORCH.alternative("Reshape", "Flatten", "Squeeze", "Unsqueeze")
def view(site: Site) -> str:
    return f"{site.x}.contiguous().view({site.result.shape})"


@TORCH.alternative("Reshape")
def inferred_sizes(site: Site) -> str | None:
    """Leave it to torch to work out a size of -1 or 0, so that it can stay symbolic."""
    shape = site["shape"]
    if min(shape, default=1) > 0 or not site.type.size:
        return None
    sizes = (str(size or f"{site.x}.shape[{axis}]") for axis, size in enumerate(shape))
    return f"{site.x}.reshape({', '.join(sizes)})"


@TORCH.alternative("Transpose")
def moved_axes(site: Site) -> str:
    perm = site["perm"] or tuple(reversed(range(site.type.rank)))
    return f"{site.x}.movedim({perm}, {tuple(range(len(perm)))})"


@TORCH.alternative("Slice")
def narrow(site: Site) -> str | None:
    ranges = slice_ranges(site.type.shape, **site.attrs)
    if any(indices.step != 1 or not indices for indices in ranges):
        return None
    return site.x + "".join(f".narrow({i}, {r.start}, {len(r)})" for i, r in enumerate(ranges))


@TORCH.alternative("Concat")
def stack(site: Site) -> str | None:
    if len(set(site.types)) > 1:
        return None
    axis = site["axis"] % site.type.rank
    return f"torch.stack([{site.joined()}], {axis}).flatten({axis}, {axis + 1})"


@TORCH.alternative("MatMul")
def einsum(site: Site) -> str | None:
    fits = site.type.dtype in FLOATS and min(site.type.rank, site.type_of(1).rank) >= 2
    return call("torch.einsum", '"...ik,...kj->...ij"', *site.args) if fits else None


@TORCH.alternative("MatMul")
def linear(site: Site) -> str | None:
    return f"F.linear({site.x}, {site.arg(1)}.T)" if site.type_of(1).rank == 2 else None


@TORCH.alternative("Relu")
def clamp(site: Site) -> str:
    return f"{site.x}.clamp_min(0)"


@TORCH.alternative("Where")
def masked_fill(site: Site) -> str | None:
    fits = site.type_of(1).rank == 0 and site.type_of(2) == site.result
    return f"{site.arg(2)}.masked_fill({site.x}, {site.arg(1)})" if fits else None


@TORCH.alternative("ReduceMax", "ReduceMin")
def with_indices(site: Site) -> str | None:
    axes = site.axes
    if len(axes) != 1 or not site.type.size:
        return None
    return f"{site.x}.{site.node.op[-3:].lower()}({axes[0]}, {bool(site['keepdims'])}).values"
