"""Torch spellings of operators that move or index elements, reduce axes or multiply matrices."""

import math

import numpy as np

from tensorhunt.compilers.inductor.emitter import TORCH, accumulator
from tensorhunt.compilers.shared_spellings import gemm, gemm_factors
from tensorhunt.compilers.spelling import Site, call, literal, subscript
from tensorhunt.graphs.operators.layout import pad_widths, slice_ranges, split_sizes
from tensorhunt.graphs.tensors import FLOATS, Array

_REDUCTIONS = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin"}

TORCH.add(
    Expand="{0}.expand({result.shape})",
    LogSoftmax="{0}.log_softmax({axis})",
    Size="torch.tensor({0}.numel())",
    Softmax="{0}.softmax({axis})",
    Squeeze=lambda site: f"{site.x}.squeeze({site['axes'] or ''})",
    Tile="{0}.repeat({repeats})",
)


def index_select(x: str, axis: int, indices: Array) -> str:
    return f"{x}.index_select({axis}, torch.tensor({indices.tolist()}, dtype=torch.int64))"


@TORCH.spells("Unsqueeze")
def unsqueeze(site: Site) -> str:
    axes = sorted(axis % site.result.rank for axis in site["axes"])
    return site.x + "".join(f".unsqueeze({axis})" for axis in axes)


@TORCH.spells("Transpose")
def transpose(site: Site) -> str:
    return f"{site.x}.permute({site['perm'] or tuple(reversed(range(site.type.rank)))})"


@TORCH.spells("Slice")
def slice_(site: Site) -> str:
    ranges = slice_ranges(site.type.shape, **site.attrs)
    backwards = [axis for axis, indices in enumerate(ranges) if indices and indices.step < 0]
    forwards = [kept[::-1] if axis in backwards else kept for axis, kept in enumerate(ranges)]
    sliced = site.x + subscript(forwards, site.type.shape)
    return f"{sliced}.flip({backwards})" if backwards else sliced


@TORCH.spells("Split")
def split(site: Site) -> str:
    sizes = split_sizes(site.type.shape[site["axis"]], site["split"], site["num_outputs"])
    return f"{site.x}.split({list(sizes)}, {site['axis']})" + ("[0]" if len(sizes) == 1 else "")


def padded(x: str, widths: list[tuple[int, int]], **keywords: str) -> str:
    """Write a call of F.pad, which lists the last axis first and may omit the leading ones."""
    flat = [width for pair in reversed(widths) for width in pair]
    while flat[-2:] == [0, 0]:
        del flat[-2:]
    return call("F.pad", x, flat, **keywords) if flat else x


@TORCH.spells("Pad")
def pad(site: Site) -> str:
    shape, mode = site.type.shape, site["mode"]
    widths = pad_widths(len(shape), site["pads"], site["axes"])
    if mode == "constant":
        return padded(site.x, widths, value=literal(site["value"]))
    axes = [axis for axis, pair in enumerate(widths) if any(pair)]
    native = axes and axes[0] in (1, 2) and len(shape) - axes[0] <= 3 and site.type.size
    if native and min(map(min, widths)) >= 0 and site.type.dtype in FLOATS:
        name = {"edge": "replicate", "reflect": "reflect", "wrap": "circular"}[mode]
        if mode != "wrap" or axes[0] == 2:
            return padded(site.x, widths, mode=f'"{name}"')
    text = site.x
    for axis in axes:
        before, after = widths[axis]
        kept = np.arange(max(-before, 0), shape[axis] + min(after, 0))
        text = index_select(text, axis, np.pad(kept, (max(before, 0), max(after, 0)), mode))
    return text


@TORCH.spells("ReduceProd")
def reduce_prod(site: Site) -> str:
    text, keepdim = site.x, site.flag("keepdims")
    for axis in sorted(site.axes, reverse=True):
        text = call(f"{text}.prod", axis, keepdim=keepdim, dtype=accumulator(site))
    return text


@TORCH.spells("CumSum")
def cumsum(site: Site) -> str:
    flip = f".flip({site['axis']})" if site["reverse"] else ""
    x, axis = site.x + flip, site["axis"] % site.type.rank
    if site["exclusive"] and site.type.size:
        x = padded(x, [(1, -1), *[(0, 0)] * (site.type.rank - axis - 1)])
    return call(f"{x}.cumsum", axis, dtype=accumulator(site)) + flip


@TORCH.spells("Hardmax")
def hardmax(site: Site) -> str:
    x, axis = site.x, site["axis"]
    winner = f"{x}.argmax({axis}, keepdim=True)"
    return f"torch.zeros_like({x}).scatter({axis}, {winner}, 1)" if site.type.size else x


@TORCH.spells("TopK")
def top_k(site: Site) -> str:
    """Spell TopK as a stable sort. ONNX breaks ties by the lower index; torch.topk may not."""
    axis, descending = site["axis"], bool(site["largest"])
    ordered = call(f"{site.x}.sort", dim=axis, descending=descending, stable=True)
    return f"[part.narrow({axis}, 0, {site['k'][0]}) for part in {ordered}]"


@TORCH.spells("Gemm")
def addmm(site: Site) -> str:
    if not site.arg(2) or site.type.rank != 2:
        return gemm(site)
    scales = {key: site[key] for key in ("alpha", "beta") if site[key] != 1}
    return call("torch.addmm", site.arg(2), *gemm_factors(site), **scales)


@TORCH.spells("Einsum")
def einsum(site: Site) -> str:
    """Compute integers in int64: torch sums into it, and then refuses narrower factors."""
    equation, dtype = repr(site["equation"].replace(" ", "")), accumulator(site)
    if not dtype:
        return call("torch.einsum", equation, *site.args)
    return call("torch.einsum", equation, *(f"{x}.long()" for x in site.args)) + f".to({dtype})"


def _nonnegative_indices(site: Site) -> str:
    """Wrap negative indices around, because torch.gather and torch.scatter refuse them."""
    return f"{site.arg(1)}.long() % {site.type.shape[site['axis']]}"


@TORCH.spells("Gather")
def gather(site: Site) -> str:
    leading = ":, " * (site["axis"] % site.type.rank)
    if site.type_of(1).rank == 0:  # as a subscript it would be read as a Python number
        return f"{site.x}[{leading}{site.arg(1)}[None]].squeeze({site['axis']})"
    return f"{site.x}[{leading}{site.arg(1)}]"


@TORCH.spells("GatherElements")
def gather_elements(site: Site) -> str:
    return f"{site.x}.gather({site['axis']}, {_nonnegative_indices(site)})"


@TORCH.spells("GatherND")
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


@TORCH.spells("ScatterElements")
def scatter_elements(site: Site) -> str:
    return _scattered(site, site.x, site["axis"], _nonnegative_indices(site), site.arg(2))


@TORCH.spells("ScatterND")
def scatter_nd(site: Site) -> str:
    """Spell ScatterND as a scatter of rows, because `index_put` can only add."""
    shape, (*outer, depth) = site.type.shape, site.type_of(1).shape
    count, width = math.prod(outer), math.prod(shape[depth:])
    rows = " + ".join(
        f"{site.arg(1)}[..., {axis}] % {shape[axis]} * {math.prod(shape[axis + 1 : depth])}"
        for axis in range(depth)
    )
    indices = f"({rows}).reshape({count}, 1).expand({count}, {width})"
    updates = f"{site.arg(2)}.reshape({count}, {width})"
    matrix = f"{site.x}.reshape(-1, {width})"
    return f"{_scattered(site, matrix, 0, indices, updates)}.reshape({shape})"
