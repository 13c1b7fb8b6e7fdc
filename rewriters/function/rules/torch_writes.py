"""These rules turn PyTorch's writes in place, functional operators and scatters into each other."""

from tensorhunt.rewriters.function.rules.families import TORCH
from tensorhunt.rewriters.function.rules.torch_indexing import positions
from tensorhunt.rewriters.function.subscripts import axis_slice, is_basic
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.terms import Head

rule, contrived = TORCH.rule, TORCH.contrived

_INDEXED = (
    *("index_add", "index_copy", "index_fill", "index_put", "index_reduce", "masked_fill"),
    *("masked_scatter", "scatter", "scatter_add", "scatter_reduce"),
)
_VIEW_SCATTERS = ("slice_scatter", "select_scatter", "diagonal_scatter")


def is_plain(x: Code) -> bool:
    """Whether the file takes no derivative. Autograd refuses many writes in place."""
    return not x.is_differentiated


def keeps_type(it: Code, x: Code) -> bool:
    return is_plain(x) and it.type == x.type and x.is_static


def is_value(value: Code) -> bool:
    return value.is_tensor or value.is_number


def fitted(value: Code, target: str) -> str:
    """Write a number or a tensor as an assignment converts it for `target`."""
    return f"torch.empty_like({target}).{'copy_' if value.is_tensor else 'fill_'}({value})"


def fits(index: Code, x: Code, value: Code) -> bool:
    """Whether `copy_` can do an assignment, which also drops leading axes of size one."""
    return is_basic(index) and is_plain(x) and is_value(value) and value.shape[:1] != (1,)


@rule("arithmetic_in_place(x, other)", when=is_plain)
def in_place_as_copy(arithmetic_in_place: Head, x: Code, other: Code) -> str:
    """An update in place is the functional result, copied back."""
    return f"{x}.copy_({x}.{arithmetic_in_place.op[:-1]}({other}))"


@rule("arithmetic_in_place(x, other)", when=is_plain)
def in_place_as_out(arithmetic_in_place: Head, x: Code, other: Code) -> str:
    """An update in place has its first operand as `out`."""
    return f"torch.{arithmetic_in_place.op[:-1]}({x}, {other}, out={x})"


@contrived("arithmetic_in_place(x, y)", when=lambda x, y: is_plain(x) and x.type == y.type)
def in_place_as_foreach(arithmetic_in_place: Head, x: Code, y: Code) -> str:
    """An update in place is that of a list of one tensor."""
    return f"""
        torch._foreach_{arithmetic_in_place.op}([{x}], [{y}])
        {x}
    """


@rule(
    "arithmetic_in_place(getitem(x, index), other)",
    when=lambda x, index: is_plain(x) and is_basic(index),
)
def view_update_as_assignment(arithmetic_in_place: Head, x: Code, index: Code, other: Code) -> str:
    """An update through a view is an assignment to a part of its base."""
    return f"""
        {x}[{index}] = {x}[{index}].{arithmetic_in_place.op[:-1]}({other})
        {x}[{index}]
    """


@rule("arithmetic(x, other)", when=lambda it, x, other: keeps_type(it, x) and is_value(other))
def arithmetic_on_clone(arithmetic: Head, x: Code, other: Code) -> str:
    """A functional operator is an update of a copy."""
    return f"{x}.clone().{arithmetic.op}_({other})"


@rule("unary(x)", when=keeps_type)
def unary_on_clone(unary: Head, x: Code) -> str:
    """A functional operator is an update of a copy."""
    return f"{x}.clone().{unary.op}_()"


@rule("it", when=lambda it: it.name in _INDEXED and keeps_type(it, it.operand))
def indexed_write_on_clone(it: Code) -> str:
    """A functional scatter is a write to a copy."""
    return f"{it.operand}.clone().{it.name}_({it.arguments_after(1)})"


@rule("it", when=lambda it: it.name[:-1] in _INDEXED and is_plain(it))
def indexed_write_as_copy(it: Code) -> str:
    """A scatter in place is the functional result, copied back."""
    return f"{it.operand}.copy_({it.operand}.{it.name[:-1]}({it.arguments_after(1)}))"


@contrived("it", when=lambda it: it.name in _VIEW_SCATTERS and not any(it.keywords[:2]))
def view_scatter_as_write(it: Code) -> str:
    """A scatter into a view is a write through that view of a copy."""
    view = f"torch.ops.aten.{it.name.removesuffix('_scatter')}"
    return f"""
        result = {it.args[0]}.clone()
        {view}(result, {it.arguments_after(2)}).copy_({it.args[1]})
        result
    """


@rule("copy_(x, y)", when=lambda x, y: y.rank <= x.rank)
def copy_as_assignment(x: Code, y: Code) -> str:
    """`copy_` assigns to all elements."""
    return f"""
        {x}[...] = {y}
        {x}
    """


@rule("zero_(x)")
def zero_as_copy(x: Code) -> str:
    """`zero_` copies a broadcast zero."""
    return f"{x}.copy_({x}.new_zeros(()))"


@rule("setitem(x, index, value)", when=fits)
def assignment_through_view(x: Code, index: Code, value: Code) -> str:
    """An assignment to a slice is a write through a view."""
    return f"{x}[{index}].{'copy_' if value.is_tensor else 'fill_'}({value})"


def fits_one_axis(index: Code, x: Code, value: Code) -> bool:
    return fits(index, x, value) and axis_slice(index) is not None


@contrived("setitem(x, index, value)", when=fits_one_axis)
def assignment_as_slice_scatter(x: Code, index: Code, value: Code) -> str:
    """An assignment to a slice is a scatter, copied back."""
    part = axis_slice(index)
    assert part is not None
    where = f"{part.axis}, {part.start}, {part.stop}, {part.step}"
    return f"{x}.copy_({x}.slice_scatter({fitted(value, f'{x}[{index}]')}, {where}))"


@contrived(
    "setitem(x, index, number)", when=lambda index, number: is_basic(index) and number.is_number
)
def assignment_as_mask(x: Code, index: Code, number: Code) -> str:
    """Assigning a number to a slice fills where a mask is set."""
    return f"""
        mask = torch.zeros_like({x}, dtype=torch.bool)
        mask[{index}] = True
        {x}.masked_fill_(mask, {number})
    """


@contrived("setitem(x, index, value)", when=fits_one_axis)
def assignment_as_index_copy(x: Code, index: Code, value: Code) -> str:
    """An assignment to a slice is a scatter to the positions of that slice."""
    part = axis_slice(index)
    assert part is not None
    where = f"{part.axis}, {positions(x, part.axis)}[{part}]"
    return f"{x}.index_copy_({where}, {fitted(value, f'{x}[{index}]')})"
