"""Walk a jaxpr, and give each equation to its rule or to the fallback."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...reference.notes import Notes
from ...reference.ranges import Sampled
from .errors import NoRule, OwnFault, as_own_fault, own_fault
from .fallback import borrow, fails_in_jax
from .primitives import (
    CALLS,
    CONTROL_FLOW,
    ELEMENTWISE,
    KEEP_SIGNED_ZEROS,
    MOVE_ONLY,
    RULES,
    TAKE_REFS,
)
from .step import Context, Step
from .tensors import Tensor, has_refs, held, held_dtype, key_data

MOST_ITERATIONS = 100_000  # a loop that ends in float32 need not end in float64


def evaluate(
    closed_jaxpr: Any,
    arguments: Sequence[Any],
    notes: Notes,
    *,
    samples: int,
    strict: bool,
    most_iterations: int = MOST_ITERATIONS,
) -> list[Sampled]:
    """Compute each output of a jaxpr in float64 and in nudged samples, and find undefined elements.

    The arguments are flat and in their real dtypes. PRNG keys are returned as their key data.
    With `strict`, signed integers must wrap around, and invalid operations must give NaN.
    Raises `OwnFault` if the interpreter fails.
    """
    context = Context(notes, samples + 1, strict, _interpret, most_iterations)
    return _evaluate(context, closed_jaxpr, arguments)


def try_out(closed_jaxpr: Any, arguments: Sequence[Any]) -> list[Sampled]:
    """Evaluate a generator's proposal: with few samples, with short loops only, and without XLA."""
    context = Context(Notes(), 2, False, _interpret, most_iterations=50, may_borrow=False)
    return _evaluate(context, closed_jaxpr, arguments)


def _evaluate(context: Context, closed_jaxpr: Any, arguments: Sequence[Any]) -> list[Sampled]:
    with np.errstate(all="ignore"), as_own_fault("the interpreter of jaxprs"):
        inputs = zip(arguments, closed_jaxpr.jaxpr.invars)
        operands = [_given(context, value, var.aval) for value, var in inputs]
        results = _interpret(context, closed_jaxpr, operands)
        results = [key_data(x) if x.runs.dtype.names == ("data",) else x for x in results]
    return [
        Sampled(result.true, [result.run(n) for n in range(1, len(result.runs))], result.undefined)
        for result in results
    ]


def _given(context: Context, value: Any, aval: Any) -> Tensor:
    return Tensor(context.admit(held(value, aval)[None], aval.dtype), signed_zeros=True)


def _interpret(context: Context, closed: Any, operands: Sequence[Tensor]) -> list[Tensor]:
    """Run an open or closed jaxpr. A value is dropped after its last use, as samples are large."""
    jaxpr = getattr(closed, "jaxpr", closed)
    values = dict(zip(jaxpr.invars, operands))
    for var, constant in zip(jaxpr.constvars, getattr(closed, "consts", ())):
        values[var] = _given(context, constant, var.aval)

    def read(atom: Any) -> Tensor:
        return _given(context, atom.val, atom.aval) if hasattr(atom, "val") else values[atom]

    last_use = {id(atom): eqn for eqn in jaxpr.eqns for atom in eqn.invars}
    last_use.update((id(atom), None) for atom in jaxpr.outvars)
    for eqn in jaxpr.eqns:
        results = _execute(Step(context, eqn), [read(atom) for atom in eqn.invars])
        values.update(zip(eqn.outvars, results))
        for atom in eqn.invars:
            if last_use[id(atom)] is eqn and not hasattr(atom, "val"):
                values.pop(atom, None)
    return [read(atom) for atom in jaxpr.outvars]


def _execute(step: Step, operands: list[Tensor]) -> list[Tensor]:
    if step.context.is_mapped:  # `NoRule` sends the enclosing primitive to the fallback
        if not ((step.name in ELEMENTWISE or step.name in CALLS) and _has_rule(step)):
            raise NoRule(f"{step.name} in a combiner")
        return _apply(step, operands)
    is_covered = _has_rule(step) and (step.name in TAKE_REFS or not has_refs(operands))
    results = _by_its_rule(step, operands) if is_covered else None
    if results is None:
        results = borrow(step, operands)
    elif step.name in CONTROL_FLOW:
        return results
    notes = step.context.notes
    notes.operators[step.name] += 1
    if results and all(x.undefined is not None and x.undefined.all() for x in results):
        notes.unjudged[step.name] += 1
    return results


def _by_its_rule(step: Step, operands: list[Tensor]) -> list[Tensor] | None:
    """Apply the primitive's rule, or return None to leave it to the fallback.

    A rule that fails on valid arguments is a fault of ours. The fallback must not hide that,
    since XLA would then be judged by its own result.
    """
    try:
        return _checked(step, _apply(step, operands))
    except OwnFault:
        raise
    except NoRule:
        if not step.context.may_borrow:
            raise
    except Exception as error:
        if not (step.context.may_borrow and fails_in_jax(step, operands)):
            raise own_fault(f"the reference's rule for {step.name}", error) from error
    return None


def _has_rule(step: Step) -> bool:
    """Tell whether a rule covers the primitive and its dtypes.

    Keys can only be moved. So can integers of under 8 bits, which also convert to and from others.
    """
    if step.name in MOVE_ONLY:
        return True
    if step.name == "convert_element_type" and "int" in str(step.operand_dtype()):
        return True
    atoms = (*step.eqn.invars, *step.eqn.outvars)
    return step.name in RULES and all(held_dtype(x.aval.dtype).kind in "biufc" for x in atoms)


def _apply(step: Step, operands: list[Tensor]) -> list[Tensor]:
    if step.name not in MOVE_ONLY:
        operands = [step.moderate(number, operand) for number, operand in enumerate(operands)]
    outcome = RULES[step.name](step, *operands)
    results = [outcome] if isinstance(outcome, Tensor) else list(outcome)
    if step.name in KEEP_SIGNED_ZEROS and all(x.signed_zeros or not x.is_float for x in operands):
        return [replace(result, signed_zeros=True) for result in results]
    return results


def _checked(step: Step, results: list[Tensor]) -> list[Tensor]:
    """Return the results if they have the types that the equation declares."""
    if len(results) != len(step.eqn.outvars):
        raise TypeError(f"{step.name} gave {len(results)} results")
    for result, var in zip(results, step.eqn.outvars):
        aval = var.aval
        if not hasattr(aval, "dtype"):
            continue
        if result.shape != aval.shape or result.runs.dtype != held_dtype(aval.dtype):
            raise TypeError(f"{step.name} gave {result.runs.dtype}{result.shape} for {aval}")
    return results
