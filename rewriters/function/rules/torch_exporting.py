"""These rules bring a PyTorch operation into the operators and dtypes that exporters take.

Most operators get their equality from PyTorch's own tables. The others here have none there.
"""

from tensorhunt.rewriters.function.rules.families import TORCH, WIDER
from tensorhunt.rewriters.function.rules.torch_indexing import has_axis, positions
from tensorhunt.rewriters.function.rules.torch_transforms import is_operation
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.remedies import Remedy
from tensorhunt.rewriters.terms import Head

lowering = TORCH.lowering

_LARGEST_INVERTED = 16  # rows; each adds a dozen operators
_POSITION_OF_MASK = {"where": 0, "method.where": 1, "masked_fill": 1, "masked_select": 1}


def has_decomposition(it: Code) -> bool:
    """Whether there is one. It spells out each setting, so those must be literals or known."""
    if not (it.facts and (found := it.facts.decomposition)):
        return False
    are_literals = all(arg.is_tensor or arg.literal is not NotImplemented for arg in it.args)
    return set(found.operands) <= set(it.labels) and (are_literals or it.is_static)


@lowering("it", when=has_decomposition, purpose="any")
def decompose(it: Code) -> str:
    """An operator is its decomposition in PyTorch's tables."""
    assert it.facts and it.facts.decomposition
    operands = (it.args[it.labels.index(label)] for label in it.facts.decomposition.operands)
    return it.facts.decomposition.code.format(*operands)


def narrow_operands(it: Code) -> list[Code]:
    """List the operands that hold data in a narrow dtype, which leaves out masks."""
    mask = _POSITION_OF_MASK.get(it.name, 1 if it.name == "getitem" else None)
    return [arg for n, arg in enumerate(it.args) if arg.dtype in WIDER and n != mask]


def may_be_widened(it: Code) -> bool:
    """Whether it reads a narrow dtype, and is no view that a later write would have to reach."""
    is_separate = it.facts and (it.facts.is_stable or not it.facts.is_view)
    return bool(is_operation(it) and is_separate and narrow_operands(it))


@lowering("it", when=may_be_widened, remedy=Remedy.CAST)
def widen(it: Code) -> str:
    """An operation in a narrow dtype is the wide one, with its result converted back."""
    narrow = narrow_operands(it)
    wide = it.with_operands({arg: f"{arg}.to(torch.{WIDER[arg.dtype]})" for arg in narrow})
    is_comparison = it.dtype == "bool" and all(arg.dtype != "bool" for arg in narrow)
    return f"({wide}).to(torch.{it.dtype})" if it.dtype in WIDER and not is_comparison else wide


@lowering("arithmetic_in_place(x, other)", when=lambda x: x.dtype in WIDER, remedy=Remedy.CAST)
def widen_in_place(arithmetic_in_place: Head, x: Code, other: Code) -> str:
    """An update in a narrow dtype is the wide result, copied back."""
    return f"{x}.copy_({x}.to(torch.{WIDER[x.dtype]}).{arithmetic_in_place.op[:-1]}({other}))"


@lowering("running_extreme(x, dim)", when=has_axis)
def running_extreme_as_mask(running_extreme: Head, x: Code, dim: Code) -> str:
    """A running extreme is the extreme of each prefix, at the last place that has it."""
    name = running_extreme.op
    return f"""
        steps = {positions(x, f"{dim}")}
        terms = {x}.movedim({dim}, -1).unsqueeze(-2)
        is_earlier = steps <= steps[:, None]
        extremes = torch.where(is_earlier, terms, terms[..., :1]).a{name[3:]}([-1], keepdim=True)
        places = torch.where(is_earlier & (terms == extremes), steps, 0).amax([-1])
        torch.return_types.{name}((extremes[..., 0].movedim(-1, {dim}), places.movedim(-1, {dim})))
    """


def selected(kind: str, x: Code, position: str, dim: Code, keepdim: Code) -> str:
    """Write the element at a position of the sorted tensor, with its index."""
    squeezed = "" if keepdim.literal else f".squeeze({dim})"
    parts = f"part.narrow({dim}, {position}, 1){squeezed} for part in {x}.sort({dim})"
    return f"torch.return_types.{kind}([{parts}])"


def has_literal_axis(x: Code, dim: Code, keepdim: Code) -> bool:
    return has_axis(x, dim) and isinstance(keepdim.literal, bool)


@lowering("kthvalue(x, rank, dim, keepdim)", when=has_literal_axis)
def kthvalue_as_sort(x: Code, rank: Code, dim: Code, keepdim: Code) -> str:
    """The kth smallest element is the kth of the sorted ones."""
    return selected("kthvalue", x, f"{rank} - 1", dim, keepdim)


@lowering("median(x, dim, keepdim)", when=has_literal_axis)
def median_as_sort(x: Code, dim: Code, keepdim: Code) -> str:
    """The median is the lower middle of the sorted elements."""
    return selected("median", x, f"({x}.shape[{dim}] - 1) // 2", dim, keepdim)


@lowering("median(x, dim, keepdim)", when=lambda x, dim: dim.literal is None and x.has_elements)
def whole_median_as_sort(x: Code) -> str:
    """The median of a whole tensor is that of its flat form."""
    return f"{x}.flatten().sort().values[({x}.numel() - 1) // 2]"


@lowering("searchsorted(a, x, right)", when=lambda right: isinstance(right.literal, bool))
def searchsorted_as_count(a: Code, x: Code, right: Code) -> str:
    """A value's place in a sorted sequence is the number of elements below it."""
    sequence = f"{a}" if a.rank == 1 else f"{a}.unsqueeze(-2)"
    return f"({sequence} {'<=' if right.literal else '<'} {x}.unsqueeze(-1)).sum(-1)"


@lowering("indexed_reduction(x, dim, i, y, reduce, include_self)", when=has_axis)
def index_reduce_as_scatter(
    indexed_reduction: Head, x: Code, dim: Code, i: Code, y: Code, reduce: Code, include_self: Code
) -> str:
    """Reducing whole slices is a scatter whose index is the same across each slice."""
    shape = [-1 if axis == dim.literal % x.rank else 1 for axis in range(x.rank)]
    name = indexed_reduction.op.replace("index", "scatter")
    index = f"{i}.long().reshape({shape}).expand_as({y})"
    return f"{x}.{name}({dim}, {index}, {y}, {reduce}, include_self={include_self})"


def pooled_axes(it: Code) -> range:
    return range(-int(it.name[-2]), 0)


def is_adaptive_max_pool(it: Code) -> bool:
    is_pool = it.name in (f"adaptive_max_pool{rank}d" for rank in (1, 2, 3))
    return is_pool and it.is_static and it.operand.is_static


@lowering("it", when=is_adaptive_max_pool)
def adaptive_max_pool_as_windows(it: Code) -> str:
    """An adaptive pool takes the maximum of each window, along one axis after the other."""
    lines = [f"pooled = {it.operand}"]
    for axis in pooled_axes(it):
        size, count = it.operand.shape[axis], it.shape[axis]
        spans = ((n * size // count, -(-(n + 1) * size // count)) for n in range(count))
        windows = [(start, stop - start) for start, stop in spans]
        maximum = f"pooled.narrow({axis}, *window).amax([{axis}], keepdim=True)"
        lines.append(f"pooled = torch.cat([{maximum} for window in {windows}], {axis})")
    return "\n".join([*lines, "pooled"])


@lowering("channel_shuffles(x, groups)", when=lambda x: x.rank > 2)
def channel_shuffle_as_transpose(x: Code, groups: Code) -> str:
    """Shuffling the channels swaps the axis of the groups with the axis within each."""
    return f"{x}.unflatten(1, ({groups}, -1)).transpose(1, 2).flatten(1, 2)"


@lowering("foreach(targets, others)", when=lambda others: not others.is_tensor)
def foreach_as_loop(foreach: Head, targets: Code, others: Code) -> str:
    """An operator on lists is a loop over their tensors."""
    name = foreach.op.removeprefix("_foreach_")
    if others.op != "list":
        return f"[left.{name}({others}) for left in {targets}]"
    return f"[left.{name}(right) for left, right in zip({targets}, {others})]"


@lowering("call_on_list(targets)")
def unary_foreach_as_loop(call_on_list: Head, targets: Code) -> str:
    """An operator on a list is a loop over its tensors."""
    return f"[tensor.{call_on_list.op.removeprefix('_foreach_')}() for tensor in {targets}]"


def has_literal_diagonal(it: Code, x: Code, offset: Code, first: Code, second: Code) -> bool:
    is_copyable = it.facts is not None and it.facts.is_stable and it.is_static
    return is_copyable and all(number.is_index for number in (offset, first, second))


@lowering("diagonal(x, offset, first, second)", when=has_literal_diagonal)
def diagonal_as_index(it: Code, x: Code, offset: Code, first: Code, second: Code) -> str:
    """A diagonal gathers the elements whose two indices rise together."""
    row, column = max(-offset.literal, 0), max(offset.literal, 0)
    return f"""
        steps = torch.arange({it.shape[-1]}, device={x}.device)
        {x}.movedim(({first}, {second}), (-2, -1))[..., steps + {row}, steps + {column}]
    """


def is_view_as_same_values(it: Code, x: Code) -> bool:
    """Whether it views a tensor as its own dtype, or a byte as one of the other sign."""
    is_own_dtype = it.type == x.type and it.args[1].literal is NotImplemented
    return is_own_dtype or ({it.dtype, x.dtype} == {"int8", "uint8"} and it.is_read_only)


@lowering("view(x, dtype)", when=is_view_as_same_values)
def view_as_conversion(it: Code, x: Code) -> str:
    """Such a view of the bits is a conversion."""
    return f"{x}.to(torch.{it.dtype})"


@lowering("cdist(a, b, power)", when=lambda power: power.is_number)
def cdist_as_norm(a: Code, b: Code, power: Code) -> str:
    """Each distance is the norm of a broadcast difference."""
    return f"torch.linalg.vector_norm({a}.unsqueeze(-2) - {b}.unsqueeze(-3), {power}, dim=-1)"


@lowering("inversion(x)", when=lambda x: x.is_float and 0 < x.shape[-1] <= _LARGEST_INVERTED)
def inverse_by_elimination(x: Code) -> str:
    """Gauss-Jordan elimination with partial pivoting turns [x, 1] into [1, x⁻¹]."""
    size = x.shape[-1]
    return f"""
        identity = torch.eye({size}, dtype={x}.dtype, device={x}.device).expand_as({x})
        rows = torch.cat([{x}, identity], -1)
        places = torch.arange({size}, device={x}.device).unsqueeze(-1)
        for column in range({size}):
            sizes = torch.where(places >= column, rows.narrow(-1, column, 1).abs(), -1.0)
            best = sizes.argmax(-2, keepdim=True)
            pivot = rows.gather(-2, best.expand_as(rows.narrow(-2, 0, 1)))
            pivot = pivot / pivot.narrow(-1, column, 1)
            rows = torch.where(places == best, rows.narrow(-2, column, 1), rows)
            rows = torch.where(places == column, pivot, rows - rows.narrow(-1, column, 1) * pivot)
        rows[..., {size}:]
    """
