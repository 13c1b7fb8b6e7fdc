"""Turn a draft into a call that can be packed, if it is valid and the compiler can take it."""

from __future__ import annotations

import re
from dataclasses import replace
from random import Random
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ....functions.aims import Aims
from ...building.builder import Rejected
from ...building.outline import Outline
from ...building.packs import LoneCall
from ..builder import Builder
from ..finishing import runs
from ..tensors import Palette
from .operands import HARMLESS, VALUE_SETS, Operand
from .ordinary import Draft

_PALETTE = Palette((), (), has_extremes=True, has_empties=True, most_elements=2**14)
_WITH_GRADIENTS = ("ordinary", "ties")
# Powers that are cast to integers inside the operator may not fit, or may round either way.
_UNSPECIFIED = r"logspace.*dtype=torch\.u?int"
_SMALL = 4  # sizes up to this count channels or coordinates, and stay as they are


class _Recorder(TorchDispatchMode):  # type: ignore[misc]
    """Notes the operators that reach the dispatcher."""

    def __init__(self) -> None:
        super().__init__()
        self.operators: set[Any] = set()

    def __torch_dispatch__(self, operator: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.operators.add(operator)
        return operator(*args, **kwargs or {})


def written(draft: Draft, aims: Aims, *, may_stop_early: bool) -> LoneCall:
    """Write a call with all its sets of values. Raises `Rejected` if it cannot be made."""
    needs = {
        "gradients": draft.grad,
        "writes": draft.operator.is_in_place or draft.out,
        "recompiles": draft.is_dynamic,
    }
    if any(is_needed and aspect not in aims.preserves for aspect, is_needed in needs.items()):
        raise Rejected
    if re.search(_UNSPECIFIED, draft.code):
        raise Rejected
    for values in ("ordinary", HARMLESS):
        try:
            call, operators = _first_call(draft, aims, values)
        except Exception:
            continue
        if runs(call.outline(), aims):
            needs_code = any(_needs_code(operator, aims) for operator in operators)
            part = "decomposition" if may_stop_early and not needs_code else ""
            return replace(_with_later_calls(call, draft, aims), part=part)  # type: ignore[arg-type]
    raise Rejected


def _first_call(draft: Draft, aims: Aims, values: str) -> tuple[LoneCall, set[Any]]:
    """Write the call with one set of values, and list the operators that it runs."""
    b = Builder(Random(0), aims, _PALETTE, Outline("torch"))
    for name, code in draft.inputs(values).items():
        b.argument(code, name=name)
    code, generator, returned = draft.code, torch.get_rng_state(), []
    if draft.out:
        out = Operand(tuple(b.evaluate(code).shape), draft.out, 0)
        code = f"{code[:-1]}, out={b.argument(out.code('ordinary', is_first=True), name='x0')})"
    recorder = _Recorder()
    with recorder:
        b.evaluate(code)
    if draft.operator.is_in_place or draft.out:
        b.do(code)
    else:
        for result in b.compute(code):
            # A view that is only returned is made by PyTorch itself, outside the compiled code.
            is_view = any(result.shares_storage(x) for x in b.values if x.name in b.outline.inputs)
            reader = draft.reader or ".clone()" * is_view
            returned.append(str(b.let(f"{result}{reader}") if reader else result))
    if b.outline.returned or not torch.equal(generator, torch.get_rng_state()):
        raise Rejected  # its result is random or uninitialized
    settings = aims.symbolic_sizes if draft.is_dynamic else {}
    call = LoneCall(b.statements, returned, [b.outline.inputs], draft.grad, settings)
    return call, recorder.operators


def _with_later_calls(call: LoneCall, draft: Draft, aims: Aims) -> LoneCall:
    """Add other sizes, or the other sets of values. One that raises gives way to the first."""
    (first,) = call.inputs

    def valid(other: Draft, *sets: str) -> dict[str, str] | None:
        tried = ({**first, **other.inputs(values)} for values in sets)
        return next((x for x in tried if runs(replace(call, inputs=[x]).outline(), aims)), None)

    if draft.is_dynamic:  # equal sizes stay equal, or the whole pack would be compiled again
        larger = draft.resized(lambda size: size + 14 if size > _SMALL else size)
        if not (call.compile and (later := valid(larger, "ordinary", HARMLESS))):
            raise Rejected
        return replace(call, inputs=[first, later])
    if "later calls" not in aims.preserves:
        return replace(call, inputs=[valid(draft, "ties") or first])
    sets = _WITH_GRADIENTS if draft.grad else VALUE_SETS
    return replace(call, inputs=[first, *(valid(draft, values) or first for values in sets[1:])])


def _needs_code(operator: Any, aims: Aims) -> bool:
    """Tell whether the compiler generates code for an operator that others do not test as well.

    That is not so if it calls PyTorch's kernel, or decomposes an element-wise operator.
    """
    if not aims.decomposed or operator._schema.is_mutable:
        return True
    is_formula = operator in aims.decomposed and torch.Tag.pointwise in operator.tags
    return operator in aims.operators and not is_formula
