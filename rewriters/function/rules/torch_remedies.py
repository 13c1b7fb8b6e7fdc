"""These rules do what a PyTorch user tries first against a bug: a copy, or a plain assignment."""

from tensorhunt.rewriters.function.rules.families import TORCH
from tensorhunt.rewriters.function.rules.torch_indexing import has_axis, whole_axes
from tensorhunt.rewriters.function.rules.torch_transforms import (
    is_in_place,
    is_operation,
    may_run_on_a_copy,
)
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.remedies import Remedy

workaround = TORCH.workaround


def may_be_copied(it: Code) -> bool:
    """Whether it is an operation's result, and no write or caller could tell a copy from it."""
    return is_operation(it) and it.facts is not None and (it.is_read_only or not it.facts.is_view)


@workaround("it", may_be_copied, Remedy.COPY)
def clone_result(it: Code) -> str:
    """A tensor has the values of its copy."""
    return f"{it}.clone()"


@workaround("it", lambda it: may_be_copied(it) and it.facts.is_view and it.rank, Remedy.COPY)
def contiguous_view(it: Code) -> str:
    """A view has the same values in any layout."""
    return f"{it}.contiguous()"


@workaround("it", lambda it: may_run_on_a_copy(it) and not may_be_copied(it.operand), Remedy.COPY)
def clone_operand(it: Code) -> str:
    """An operation gives the same result on a copy of its operand."""
    return it.on(f"{it.operand}.clone()")


def source_of_write(it: Code) -> Code | None:
    """Return the tensor that an operation in place reads from, unless another rule copies it."""
    sources = [arg for arg in it.args if arg.is_tensor and arg is not it.operand]
    return sources[-1] if sources and not may_be_copied(sources[-1]) else None


@workaround("it", lambda it: is_in_place(it) and source_of_write(it), Remedy.COPY)
def clone_source(it: Code) -> str:
    """A write can read from a copy."""
    source = source_of_write(it)
    assert source is not None
    return it.with_operands({source: f"{source}.clone()"})


def assigned_copy(x: Code, subscript: str, value: Code) -> str:
    return f"""
        result = {x}.clone()
        result[{subscript}] = {value}
        result
    """


def fills_a_number(x: Code, dim: Code, value: Code) -> bool:
    return has_axis(x, dim) and isinstance(value.literal, int | float)


@workaround("index_fill(x, dim, i, value)", fills_a_number)
def index_fill_as_index_copy(x: Code, dim: Code, i: Code, value: Code) -> str:
    """`index_fill` copies from a filled tensor."""
    return f"{x}.index_copy({dim}, {i}, torch.full_like({x}.index_select({dim}, {i}), {value}))"


@workaround("index_fill(x, dim, i, value)", fills_a_number)
def index_fill_as_assignment(x: Code, dim: Code, i: Code, value: Code) -> str:
    """`index_fill` assigns to some positions of a copy."""
    return assigned_copy(x, f"{whole_axes(x, dim)}{i}", value)


@workaround("select_scatter(x, y, dim, index)", has_axis)
def select_scatter_as_assignment(x: Code, y: Code, dim: Code, index: Code) -> str:
    """`select_scatter` assigns to one position of a copy."""
    return assigned_copy(x, f"{whole_axes(x, dim)}{index}", y)


@workaround("slice_scatter(x, y, dim, start, end, step)", has_axis)
def slice_scatter_as_assignment(
    x: Code, y: Code, dim: Code, start: Code, end: Code, step: Code
) -> str:
    """`slice_scatter` assigns to a slice of a copy."""
    bounds = ":".join("" if bound.literal is None else f"{bound}" for bound in (start, end))
    stride = "" if step.literal == 1 else f":{step}"
    return assigned_copy(x, f"{whole_axes(x, dim)}{bounds}{stride}", y)
