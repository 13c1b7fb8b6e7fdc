"""Tensor arguments that share storage, and ways in which one can differ in a later call."""

from __future__ import annotations

import math
import re

from ...building.outline import tuple_of
from ..builder import Builder
from ..calls import Inputs, varied
from ..statements.views import view_of
from ..tensors import any_dtype, random_values
from .grammar import alternatives
from .guards import relatives

_WINDOW = re.compile(r"(x\d+)(?:\.clone\(\))?\[(\d+):\]")
# Each gives a tensor of the same shape. `{}` is the code of the argument.
_OTHER_KINDS = alternatives("""
    {}.detach().requires_grad_() ; {}.detach() ; nn.Parameter({}.detach()) ; torch._neg_view({})
    {}.conj() ; {}.detach().requires_grad_().clone() ; {}.detach()[None].repeat_interleave(2, 0)[1]
    {}.detach()[None].repeat_interleave(3, 0)[2] ; {}.mT.contiguous().mT ; {}.clone()
""")
_COMPLEX_USES = alternatives("""
    {} * 2 ; {}.conj() ; {}.imag ; {}.conj().imag * 2 ; {}.resolve_conj() ; {}.sum() ; {}.clone()
    torch.view_as_real({}.resolve_conj()) ; {}.mul_(1j) ; {}.imag.add_(1)
""")


def windows(b: Builder) -> None:
    """Add arguments that are views of one base, and may overlap, interleave or lie apart.

    One of them is written to, and another is then read or viewed.
    """
    shape = b.rng.choices(b.palette.sizes, k=b.one_of(1, 1, 2))
    count, dtype = math.prod(shape), b.rng.choice(b.palette.dtypes)
    code = random_values(b.rng, [4 * count + 4], dtype, "whole")
    needs_grad = b.outline.grad and dtype.is_floating_point
    base = b.tensor_argument(code + (".requires_grad_().clone()" if needs_grad else ""))
    if b.chance(0.8):
        b.usable.pop()
    made = []
    for _ in range(b.one_of(2, 2, 3)):
        start = b.one_of(0, 1, 2, count, count + 1, 2 * count)
        window = f"{base}[{start}:][{b.one_of(f':{count}', f':{count}', f':{2 * count}:2')}]"
        if len(shape) > 1:
            is_turned = b.chance(0.3)
            window += f".view({tuple_of(shape[:: -1 if is_turned else 1])}){'.t()' * is_turned}"
        made.append(b.tensor_argument(window))
    b.do(f"{made[0]}.{b.one_of('add_(1)', 'mul_(2)', 'neg_()', f'copy_({made[-1]} * 3)')}")
    read = b.one_of(f"{made[1]} * 2", f"{made[1]} + {made[0]}", f"{made[1]}.sum()")
    b.compute(view_of(b, made[1]) if b.chance(0.1) else read)


def complex_argument(b: Builder) -> None:
    """Use a complex argument, whose conjugate bit a later call may set."""
    x = b.argument(f"torch.randn({tuple_of([b.size(), b.size()])}, dtype=torch.complex64)")
    b.usable.pop()
    name = b.new_name("r")
    b.do(f"{name} = {b.rng.choice(_COMPLEX_USES).format(x)}")
    b.outline.returned.append(name)


def with_one_change(inputs: Inputs, b: Builder) -> Inputs:
    """Change one thing about the arguments of a call. The result may well be invalid."""
    rng = b.rng
    if passed := [name for name, code in inputs.items() if name[0] == "d" and relatives(code)]:
        name = rng.choice(passed)
        return {**inputs, name: rng.choice(relatives(inputs[name]))}
    name = rng.choices(list(inputs), [5 if _WINDOW.match(c) else 1 for c in inputs.values()])[0]
    code = inputs[name]
    if window := _WINDOW.match(code):
        start = rng.choice([0, 1, 2, 3, int(window[2]) + 1, 2 * int(window[2]), *b.palette.sizes])
        base = window[1] + (".clone()" if b.chance(0.2) else "")
        return {**inputs, name: f"{base}[{start}:]{code[window.end() :]}"}
    # `as_strided` counts from the start of the storage, which must then be the tensor's own.
    if name[0] != "x" or "as_strided" in "".join(b.outline.statements) or b.chance(0.3):
        return varied(inputs, b)
    if "complex" in code and b.chance(0.7):
        return {**inputs, name: f"{code}.conj()"}
    kinds = [*_OTHER_KINDS, *3 * [f"{{}}.detach().to({any_dtype(rng)})"]]
    return {**inputs, name: rng.choice(kinds).format(code)}
