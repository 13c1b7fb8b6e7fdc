"""These rules turn PyTorch's slices, gathers, masks and joins into each other."""

from tensorhunt.rewriters.function.rules.families import TORCH
from tensorhunt.rewriters.function.subscripts import axis_slice, is_basic
from tensorhunt.rewriters.function.terms import Code

rule, contrived = TORCH.rule, TORCH.contrived


def positions(x: Code, dim: object) -> str:
    return f"torch.arange({x}.shape[{dim}], device={x}.device)"


def has_axis(x: Code, dim: Code) -> bool:
    return x.rank > 0 and dim.is_index and x.has_elements


def is_read_slice(it: Code, index: Code) -> bool:
    return it.is_read_only and axis_slice(index) is not None


def whole_axes(x: Code, dim: Code) -> str:
    """Write the subscripts that lead up to an axis."""
    return ":, " * int(dim.literal % x.rank)


@rule("getitem(x, index)", when=is_read_slice)
def slice_as_index_select(x: Code, index: Code) -> str:
    """A slice gathers its positions."""
    part = axis_slice(index)
    assert part is not None
    return f"{x}.index_select({part.axis}, {positions(x, part.axis)}[{part}])"


@contrived("getitem(x, index)", when=is_read_slice)
def slice_as_mask(x: Code, index: Code) -> str:
    """A slice selects where a mask is set."""
    part = axis_slice(index)
    assert part is not None
    return f"""
        mask = {x}.new_zeros({x}.shape[{part.axis}], dtype=torch.bool)
        mask[{part}] = True
        {x}[{":, " * part.axis}mask]
    """


@contrived("getitem(x, index)", when=lambda it, index: it.is_read_only and is_basic(index))
def subscript_as_flat_gather(x: Code, index: Code) -> str:
    """Any view gathers from the flattened tensor."""
    return f"{x}.flatten()[torch.arange({x}.numel(), device={x}.device).view({x}.shape)[{index}]]"


@rule("index_select(x, dim, i)", when=lambda x, dim, i: has_axis(x, dim) and i.rank == 1)
def index_select_as_subscript(x: Code, dim: Code, i: Code) -> str:
    """`index_select` is a subscript by a tensor."""
    return f"{x}[{whole_axes(x, dim)}{i}]"


@rule("gather(x, dim, i)", when=lambda x, dim, i: has_axis(x, dim) and i.has_elements)
def gather_as_subscript(x: Code, dim: Code, i: Code) -> str:
    """`gather` is a subscript that counts along all other axes."""
    parts = [f"{positions(i, n)}[:{', None' * (x.rank - 1 - n)}]" for n in range(x.rank)]
    parts[dim.literal] = f"{i}"
    return f"{x}[{', '.join(parts)}]"


@rule("flip(x, dim)", when=has_axis)
def flip_as_index_select(x: Code, dim: Code) -> str:
    """A flip gathers from the far end."""
    return f"{x}.index_select({dim}, {x}.shape[{dim}] - 1 - {positions(x, f'{dim}')})"


@rule("roll(x, shift, dim)", when=lambda x, shift, dim: has_axis(x, dim) and shift.is_index)
def roll_as_cat(x: Code, shift: Code, dim: Code) -> str:
    """A roll swaps two parts."""
    return f"torch.cat({x}.tensor_split([-{shift} % {x}.shape[{dim}]], {dim})[::-1], {dim})"


@rule("masked_fill(x, m, number)", when=lambda x, number: number.is_index and x.is_float)
def masked_fill_as_where(x: Code, m: Code, number: Code) -> str:
    """`masked_fill` chooses between a number and the tensor."""
    return f"torch.where({m}, {number}, {x})"


@contrived("where(m, x, y)", when=lambda it, x, y: it.type == y.type and x.dtype == y.dtype)
def where_as_masked_write(m: Code, x: Code, y: Code) -> str:
    """`where` overwrites the elements that a mask selects."""
    return f"""
        mask = {m}.expand_as({y})
        {y}.masked_scatter(mask, {x}.expand_as({y})[mask])
    """


@contrived("cat(list(x, y), dim)", when=lambda x, y, dim: has_axis(x, dim) and y.has_elements)
def cat_as_writes(it: Code, x: Code, y: Code, dim: Code) -> str:
    """`cat` writes its parts into one buffer."""
    sizes = [f"{x}.shape[{axis}]" for axis in range(x.rank)]
    sizes[dim.literal] += f" + {y}.shape[{dim}]"
    return f"""
        result = {x}.new_zeros([{", ".join(sizes)}], dtype=torch.{it.dtype})
        result[{whole_axes(x, dim)}:{x}.shape[{dim}]] = {x}
        result[{whole_axes(x, dim)}{x}.shape[{dim}]:] = {y}
        result
    """


@rule("stack(parts, dim)", when=lambda parts: parts.op == "list")
def stack_as_cat(parts: Code, dim: Code) -> str:
    """`stack` joins along a new axis."""
    return f"torch.cat([{', '.join(f'{part}.unsqueeze({dim})' for part in parts.args)}], {dim})"


@rule("tril(x, diagonal)")
def tril_as_mask(x: Code, diagonal: Code) -> str:
    """`tril` clears where the column is too far past the row."""
    return f"{x}.masked_fill({positions(x, -1)} - {positions(x, -2)}[:, None] > {diagonal}, 0)"


def pads_last_axis(x: Code, pads: Code, mode: Code, number: Code) -> bool:
    is_pair = isinstance(pads.literal, tuple | list) and len(pads.literal) == 2
    return is_pair and min(pads.literal) >= 0 and mode.literal == "constant" and number.is_number


@rule("pad(x, pads, mode, number)", when=pads_last_axis)
def pad_as_cat(x: Code, pads: Code, number: Code) -> str:
    """Padding joins constants to both ends."""
    low, high = (f"{x}.new_full([*{x}.shape[:-1], {size}], {number})" for size in pads.literal)
    return f"torch.cat([{low}, {x}, {high}], -1)"


@rule(
    "repeat_interleave(x, count, dim)",
    when=lambda count, dim: count.is_index and dim.literal is None,
)
def repeat_interleave_as_gather(x: Code, count: Code) -> str:
    """Repeating each element gathers it several times."""
    return f"{x}.flatten()[torch.arange({x}.numel() * {count}, device={x}.device) // {count}]"
