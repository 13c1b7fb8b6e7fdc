"""These rules put a PyTorch operation under a transform, behind a barrier or in another layout."""

import ast

from tensorhunt.rewriters.function.rules.families import TORCH
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.remedies import Remedy
from tensorhunt.rewriters.terms import Head

rule, contrived = TORCH.rule, TORCH.contrived

_NO_OPERATIONS = ("call", "foreign", "opaque", "clone", "contiguous", "detach", "view", "to")


def is_operation(it: Code) -> bool:
    """Whether it applies an operator to a tensor, and writes to nothing that exists."""
    is_pure = not it.name.endswith("_") and {"out", "inplace"}.isdisjoint(it.keywords)
    return it.operand is not it and is_pure and it.name not in _NO_OPERATIONS


def may_run_on_a_copy(it: Code) -> bool:
    """Whether the result is the same if the operand is copied, even where it is a view of that."""
    if not (is_operation(it) and it.facts and (operand := it.operand.facts)):
        return False
    may_be_shared = it.facts.is_returned and operand.is_returned
    return (it.facts.is_stable or operand.is_stable) and not may_be_shared


def is_in_place(it: Code) -> bool:
    return it.operand is not it and it.op.endswith("_")


@contrived("it", when=lambda it: may_run_on_a_copy(it) and it.operand.rank >= 2)
def in_transposed_layout(it: Code) -> str:
    """The order of the operand's elements in memory does not matter."""
    return it.on(f"{it.operand}.mT.clone(memory_format=torch.contiguous_format).mT")


@contrived("it", when=may_run_on_a_copy)
def in_strided_layout(it: Code) -> str:
    """Neither an offset nor gaps between the operand's elements matter."""
    return it.on(f"torch.stack([{it.operand}, {it.operand}], -1)[..., 1]")


@contrived("it", when=lambda it: may_run_on_a_copy(it) and it.has_elements)
def under_vmap(it: Code) -> str:
    """An operation on one tensor is a batched operation on a batch that holds it."""
    return f"torch.vmap(lambda row: {it.on('row')})(torch.stack([{it.operand}, {it.operand}]))[1]"


@rule(
    "call(vmap(function, in_dims, out_dims), x)",
    when=lambda x, in_dims, out_dims: in_dims.is_index and out_dims.is_index and x.has_elements,
)
def vmap_as_loop(function: Code, in_dims: Code, out_dims: Code, x: Code) -> str:
    """`vmap` is a loop whose results are stacked."""
    row = function.parameter or "row"
    return f"torch.stack([{function.of(row)} for {row} in {x}.unbind({in_dims})], {out_dims})"


@rule("call(grad(function), x)", when=lambda x: 0 < x.type.size <= 64)
def grad_in_forward_mode(function: Code, x: Code) -> str:
    """The gradient is the Jacobian of a scalar, which forward mode gives as well."""
    return f"torch.func.jacfwd({function})({x}).to({x}.dtype)"


@contrived("it", when=lambda it: is_operation(it) and it.is_differentiated and it.is_read_only)
def under_checkpoint(it: Code) -> str:
    """Computing a value again for the backward pass changes nothing."""
    function = f"lambda saved: {it.on('saved')}"
    return f"torch.utils.checkpoint.checkpoint({function}, {it.operand}, use_reentrant=False)"


@rule(
    "arithmetic(x, number)",
    when=lambda x, number: number.is_number and x.dtype in ("float32", "float64"),
)
def number_as_tensor(arithmetic: Head, x: Code, number: Code) -> str:
    """A number is a tensor without axes."""
    return f"{x}.{arithmetic.op}({x}.new_full((), {number}))"


@rule("it", when=lambda it: is_operation(it) or is_in_place(it), remedy=Remedy.BARRIER)
def before_graph_break(it: Code) -> str:
    """The compiler may end its graph after any operation."""
    return f"""
        torch._dynamo.graph_break()
        {it}
    """


@TORCH.workaround("it", lambda it: it.operand is not it, Remedy.BARRIER)
def uncompiled(it: Code) -> str:
    """An operation gives the same result if the compiler leaves it out."""
    code = ast.parse(it.with_operands({}), mode="eval").body
    if isinstance(code, ast.Call):
        function = ast.unparse(code.func)
        return f"torch.compiler.disable({function}){ast.unparse(code).removeprefix(function)}"
    if isinstance(code, ast.BinOp) and it.op in ("add", "sub", "mul", "div", "matmul"):
        return f"torch.compiler.disable(torch.{it.op})({it.arguments_after(0)})"
    return f"torch.compiler.disable(lambda: {ast.unparse(code)})()"
