"""Torch spellings of the operators that move elements, reduce axes or multiply matrices."""

import math

import numpy as np

from compilers.inductor.elementwise import TORCH, quotient
from compilers.spelling import Site, call, literal, subscript
from graphs.operators.layout import pad_widths, slice_ranges, split_sizes
from graphs.operators.reductions import reduced_axes
from graphs.operators.shapes import depth_to_space_plan, space_to_depth_plan
from graphs.tensors import FLOATS, Array

TORCH.templates(
    Expand="{0}.expand({result.shape})",
    Flatten="{0}.reshape({result.shape})",
    LogSoftmax="{0}.log_softmax({axis})",
    MatMul="{0} @ {1}",
    Reshape="{0}.reshape({result.shape})",
    Size="torch.tensor({0}.numel())",
    Softmax="{0}.softmax({axis})",
    Tile="{0}.repeat({repeats})",
)


def picked(x: str, axis: int, indices: Array) -> str:
    return f"{x}.index_select({axis}, torch.tensor({indices.tolist()}, dtype=torch.int64))"


@TORCH.of("Squeeze")
def squeeze(site: Site) -> str:
    return f"{site.x}.squeeze({site['axes'] or ''})"


@TORCH.of("Unsqueeze")
def unsqueeze(site: Site) -> str:
    axes = sorted(axis % site.result.rank for axis in site["axes"])
    return site.x + "".join(f".unsqueeze({axis})" for axis in axes)


@TORCH.of("Transpose")
def transpose(site: Site) -> str:
    return f"{site.x}.permute({site['perm'] or tuple(reversed(range(site.type.rank)))})"


@TORCH.of("Slice")
def slice_(site: Site) -> str:
    ranges = slice_ranges(site.type.shape, **site.attrs)
    backwards = [axis for axis, indices in enumerate(ranges) if indices and indices.step < 0]
    forwards = [
        indices[::-1] if axis in backwards else indices for axis, indices in enumerate(ranges)
    ]
    return site.x + subscript(forwards, site.type.shape) + f".flip({backwards})" * bool(backwards)


@TORCH.of("Concat")
def concat(site: Site) -> str:
    return f"torch.cat([{', '.join(map(str, site.args))}], {site['axis']})"


@TORCH.of("Split")
def split(site: Site) -> str:
    sizes = split_sizes(site.type.shape[site["axis"]], site["split"], site["num_outputs"])
    return f"{site.x}.split({list(sizes)}, {site['axis']})" + "[0]" * (len(sizes) == 1)


def padded(x: str, widths: list[tuple[int, int]], **keywords: str) -> str:
    """F.pad lists the last axis first, and need not list the leading ones."""
    flat = [width for pair in reversed(widths) for width in pair]
    while flat[-2:] == [0, 0]:
        del flat[-2:]
    return call("F.pad", x, flat, **keywords) if flat else x


@TORCH.of("Pad")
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
        text = picked(text, axis, np.pad(kept, (max(before, 0), max(after, 0)), mode))
    return text


@TORCH.of("Trilu")
def trilu(site: Site) -> str:
    return f"{site.x}.{'triu' if site['upper'] else 'tril'}({site['k']})"


def axes_of(site: Site) -> tuple[int, ...]:
    return reduced_axes(site.type.rank, site["axes"], site["noop_with_empty_axes"])


def reduced(site: Site, x: str, method: str, **keywords: str | None) -> str:
    """To torch an empty list of axes means all of them."""
    axes, keepdim = axes_of(site), True if site["keepdims"] else None
    return call(f"{x}.{method}", axes, keepdim=keepdim, **keywords) if axes else x


def accumulator(site: Site) -> str | None:
    """Without it, torch accumulates integers in int64."""
    return None if site.type.dtype in FLOATS else f"torch.{site.type.dtype}"


def summed(site: Site, x: str) -> str:
    return reduced(site, x, "sum", dtype=accumulator(site))


@TORCH.of("ReduceSum")
def reduce_sum(site: Site) -> str:
    return summed(site, site.x)


@TORCH.of("ReduceMean")
def reduce_mean(site: Site) -> str:
    if site.type.dtype in FLOATS:
        return reduced(site, site.x, "mean")
    count = math.prod(site.type.shape[axis] for axis in axes_of(site))
    return quotient(reduce_sum(site), max(count, 1), site.type.dtype)


@TORCH.of("ReduceMax", "ReduceMin")
def reduce_extreme(site: Site) -> str:
    if any(site.type.shape[axis] == 0 for axis in axes_of(site)):
        site.decline("torch has no extreme of nothing")
    return reduced(site, site.x, "amax" if site.node.op == "ReduceMax" else "amin")


@TORCH.of("ReduceProd")
def reduce_prod(site: Site) -> str:
    text, keepdim = site.x, True if site["keepdims"] else None
    for axis in sorted(axes_of(site), reverse=True):
        text = call(f"{text}.prod", axis, keepdim=keepdim, dtype=accumulator(site))
    return text


@TORCH.of("ArgMax", "ArgMin")
def position(site: Site) -> str:
    axis = site["axis"]
    method = call(site.node.op.lower(), axis, keepdim=True if site["keepdims"] else None)
    if site["select_last_index"]:
        return f"{site.type.shape[axis] - 1} - {site.x}.flip({axis}).{method}"
    return f"{site.x}.{method}"


@TORCH.of("ReduceL1")
def reduce_l1(site: Site) -> str:
    return summed(site, f"{site.x}.abs()")


@TORCH.of("ReduceSumSquare")
def reduce_sum_square(site: Site) -> str:
    return summed(site, f"{site.x}.square()")


@TORCH.of("ReduceL2")
def reduce_l2(site: Site) -> str:
    return f"{reduce_sum_square(site)}.sqrt()"


@TORCH.of("ReduceLogSum")
def reduce_log_sum(site: Site) -> str:
    return f"{reduce_sum(site)}.log()"


@TORCH.of("ReduceLogSumExp")
def reduce_log_sum_exp(site: Site) -> str:
    return reduced(site, site.x, "logsumexp")


@TORCH.of("CumSum")
def cumsum(site: Site) -> str:
    axis, flip = site["axis"] % site.type.rank, f".flip({site['axis']})" * bool(site["reverse"])
    x = site.x + flip
    if site["exclusive"] and site.type.size:
        x = padded(x, [(1, -1), *[(0, 0)] * (site.type.rank - axis - 1)])
    return call(f"{x}.cumsum", axis, dtype=accumulator(site)) + flip


@TORCH.of("Hardmax")
def hardmax(site: Site) -> str:
    winner = f"{site.x}.argmax({site['axis']}, keepdim=True)"
    return (
        f"torch.zeros_like({site.x}).scatter({site['axis']}, {winner}, 1)"
        if site.type.size
        else site.x
    )


@TORCH.of("TopK")
def top_k(site: Site) -> str:
    """torch.topk may break ties either way; ONNX takes the lower index."""
    ordered = call(
        f"{site.x}.sort", dim=site["axis"], descending=bool(site["largest"]), stable=True
    )
    return f"[part.narrow({site['axis']}, 0, {site['k'][0]}) for part in {ordered}]"


@TORCH.of("Gemm")
def gemm(site: Site) -> str:
    a, b = site.transposed(0, "transA"), site.transposed(1, "transB")
    scales = {key: site[key] for key in ("alpha", "beta") if site[key] != 1}
    if site.arg(2) and site.type.rank == 2:
        return call("torch.addmm", site.arg(2), a, b, **scales)
    alpha, beta = (f" * {site[key]}" * (key in scales) for key in ("alpha", "beta"))
    return f"{a} @ {b}{alpha}" + (f" + {site.arg(2)}{beta}" if site.arg(2) else "")


@TORCH.of("Einsum")
def einsum(site: Site) -> str:
    """Torch sums integers into int64, and then refuses to multiply them by narrower ones."""
    equation, dtype = repr(site["equation"].replace(" ", "")), accumulator(site)
    if not dtype:
        return call("torch.einsum", equation, *site.args)
    return call("torch.einsum", equation, *(f"{x}.long()" for x in site.args)) + f".to({dtype})"


@TORCH.of("Shape")
def shape(site: Site) -> str:
    return f"torch.tensor({site.x}.shape[{site['start']}:{site['end']}], dtype=torch.int64)"


@TORCH.of("DepthToSpace", "SpaceToDepth")
def blocks(site: Site) -> str:
    plan = depth_to_space_plan if site.node.op == "DepthToSpace" else space_to_depth_plan
    split, perm = plan(site.type.shape, site["blocksize"], site["mode"])
    return f"{site.x}.reshape({split}).permute({perm}).reshape({site.result.shape})"
