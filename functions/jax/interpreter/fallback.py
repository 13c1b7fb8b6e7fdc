"""Have JAX run a primitive that has no rule, eagerly and in its real dtypes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from ...reference.rounding import stored_error
from .errors import NoRule
from .step import Step
from .tensors import Array, Ref, Tensor, finfo_of, has_refs, held, is_key, tensor


def borrow(step: Step, operands: Sequence[Tensor]) -> list[Tensor]:
    """Run the primitive on each sample. One undefined operand element makes all results undefined.

    If JAX cannot run the primitive on its own, the results are undefined too.
    """
    if not step.context.may_borrow:
        raise NoRule(step.name)
    if has_refs(operands):
        for ref in (operand for operand in operands if isinstance(operand, Ref)):
            ref.store(tensor(ref.runs, True))
        return step.undefined_results("the reference cannot follow its use of mutable arrays")
    if step.name not in step.context.notes.borrowed:
        step.context.notes.borrowed.append(step.name)
    if any(operand.undefined is not None for operand in operands):
        return step.undefined_results()
    nudged = [_nudged(step, x, var.aval) for x, var in zip(operands, step.eqn.invars)]
    count = max((len(operand.runs) for operand in nudged), default=1)
    try:
        runs = [run_in_jax(step, [operand.run(n) for operand in nudged]) for n in range(count)]
    except Exception as error:
        return step.undefined_results(f"the reference cannot run it ({type(error).__name__})")
    return [_result(step, np.array(x), var.aval) for x, var in zip(zip(*runs), step.eqn.outvars)]


def fails_in_jax(step: Step, operands: Sequence[Tensor]) -> bool:
    """Tell whether JAX fails on the primitive too. Tracing lets some invalid arguments pass."""
    try:
        run_in_jax(step, [operand.run(0) for operand in operands])
    except Exception:
        return True
    return False


def _nudged(step: Step, operand: Tensor, aval: Any) -> Tensor:
    if not operand.is_float:
        return operand
    return Tensor(step.nudge(operand.runs, stored_error(finfo_of(aval.dtype))))


def run_in_jax(step: Step, arrays: Sequence[Array]) -> list[Array]:
    """Run the primitive eagerly on one run of its operands."""
    primitive = step.eqn.primitive
    arguments = [_real(array, var.aval.dtype) for array, var in zip(arrays, step.eqn.invars)]
    params = primitive.get_bind_params(step.params)
    functions, params = params if isinstance(params, tuple) else ((), params)  # older releases
    results = primitive.bind(*functions, *arguments, **params)
    results = results if primitive.multiple_results else [results]
    return [held(result, var.aval) for result, var in zip(results, step.eqn.outvars)]


def _real(array: Array, dtype: Any) -> Any:
    if is_key(dtype):
        return jax.random.wrap_key_data(array["data"], impl=dtype._impl)
    return jax.numpy.asarray(array.astype(dtype))


def _result(step: Step, runs: Array, aval: Any) -> Tensor:
    """Nudge a float result in proportion to its largest element, as in linear algebra."""
    if runs.dtype.kind not in "fc":
        return Tensor(runs)
    size = np.abs(runs[0, ...])
    largest = np.max(size, initial=0, where=np.isfinite(size))
    error = stored_error(finfo_of(aval.dtype), max(aval.shape, default=1))
    failed = None if step.context.strict else np.isnan(size)
    undefined = step.undefine(None, failed, "{} is NaN")
    return tensor(step.round(runs, 0.0, error * largest, dtype=aval.dtype), undefined)
