"""Calls, branches and loops, and the primitives that hand on their operands unchanged."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import jax
import numpy as np

from ..errors import NoRule
from ..step import Rule, Step
from ..tensors import Array, Tensor, has_refs, moved, tensor, union

_LEAST_GRACE = 16  # the further iterations that the other runs get once one run has left a loop
_IDENTITIES = (
    *("copy", "device_put", "layout_constraint", "name", "optimization_barrier", "random_clone"),
    *("pvary", "relayout", "reshard", "sharding_constraint", "stage", "stop_gradient"),
    "xla_metadata_value",
)
_CALLS = (
    *("call", "checkpoint", "closed_call", "composite", "core_call", "custom_jvp_call"),
    *("custom_vjp_call", "custom_vjp_call_jaxpr", "custom_vmap_call", "eval_jaxpr", "jit", "pjit"),
    *("remat2", "xla_metadata_call"),
)


def _call(step: Step, *operands: Tensor) -> list[Tensor]:
    names = ("jaxpr", "call_jaxpr", "fun_jaxpr", "call")
    return step.call(next(step.params[name] for name in names if name in step.params), operands)


def _high_level(step: Step, *operands: Tensor) -> list[Tensor]:
    """Follow a primitive that JAX replaces by others before XLA sees it, such as `Ldexp`."""
    if not all(hasattr(x.aval, "dtype") for x in (*step.eqn.invars, *step.eqn.outvars)):
        raise NoRule(f"{step.name} on other values than arrays")
    avals = tuple(x.aval for x in step.eqn.invars)
    return step.call(_expansion(step.eqn.primitive, step.params["_prim"], avals), operands)


@lru_cache(256)
def _expansion(primitive: Any, operation: Any, avals: tuple[Any, ...]) -> Any:
    return jax.make_jaxpr(lambda *xs: primitive.to_lojax(*xs, _prim=operation))(*avals)


def _linear_solve(step: Step, *operands: Tensor) -> list[Tensor]:
    lengths = step.params["const_lengths"]
    start = lengths.matvec + lengths.vecmat
    constants = operands[start : start + lengths.solve]
    return step.call(step.params["jaxprs"].solve, [*constants, *operands[sum(lengths) :]])


def _platform_index(step: Step) -> Tensor:
    backend = jax.default_backend()
    names = {"cuda", "rocm"} if backend == "gpu" else {backend}
    platforms = enumerate(step.params["platforms"])
    index = next(n for n, listed in platforms if listed is None or names & set(listed))
    return Tensor(np.array([index], step.dtype))


def _merged(where: Array, chosen: Sequence[Tensor], others: Sequence[Tensor]) -> list[Tensor]:
    """Choose between two lists of tensors, run by run. `where` covers the leading axes."""
    results = []
    for first, second in zip(chosen, others):
        mask = where.reshape(where.shape + (1,) * (first.runs.ndim - where.ndim))
        undefined = union(mask.any(axis=0) & first.mask(), ~mask.all(axis=0) & second.mask())
        results.append(tensor(np.where(mask, first.runs, second.runs), undefined))
    return results


def _following(where: Array, operands: Sequence[Tensor]) -> list[Tensor]:
    """Replace each run that skips a branch by one that takes it, so that all are valid there."""
    numbers = np.where(where, np.arange(len(where)), np.argmax(where))
    return [x if len(x.runs) == 1 else Tensor(x.runs[numbers], x.undefined) for x in operands]


def _require_no_refs(operands: Sequence[Tensor]) -> None:
    """Give up on mutable arrays, which can only be followed while all runs take one path."""
    if has_refs(operands):
        raise NoRule("a mutable array on an uncertain path")


def _cond(step: Step, index: Tensor, *operands: Tensor) -> list[Tensor]:
    """Let each run take its own branch."""
    if index.unknown() is not None:
        _require_no_refs(operands)
    if index.undefined is not None:
        return step.undefined_results()
    branches = step.params["branches"]
    taken = np.clip(index.runs.astype(np.int64), 0, len(branches) - 1)
    first, *others = sorted(set(taken.tolist()))
    if not others:
        return step.call(branches[first], operands)
    results = step.call(branches[first], _following(taken == first, operands))
    for number in others:
        where = taken == number
        results = _merged(where, step.call(branches[number], _following(where, operands)), results)
    return results


def _while(step: Step, *operands: Tensor) -> list[Tensor]:
    """Let each run loop until its own condition fails. Under `vmap` the condition is an array."""
    tests, bodies = step.params["cond_nconsts"], step.params["body_nconsts"]
    test_constants, body_constants = operands[:tests], operands[tests : tests + bodies]
    state = list(operands[tests + bodies :])
    limit, iteration, active = step.context.most_iterations, 0, np.True_
    while iteration <= limit:
        (condition,) = step.call(step.params["cond_jaxpr"], [*test_constants, *state])
        if condition.unknown() is not None or condition.shape:
            _require_no_refs(operands)
        if condition.undefined is not None:
            return step.undefined_results()
        active = active & condition.runs
        if not active.any():
            return state
        arguments = [*body_constants, *state]
        if active.all():
            state = step.call(step.params["body_jaxpr"], arguments)
        else:
            is_running = active.reshape(len(active), -1).any(axis=1)
            if not is_running.all():
                limit = min(limit, 2 * iteration + _LEAST_GRACE)
                arguments = _following(is_running, arguments)
            state = _merged(active, step.call(step.params["body_jaxpr"], arguments), state)
        iteration += 1
    _require_no_refs(operands)
    return step.undefined_results("the loop does not end in time, or not for every rounding")


def _scan(step: Step, *operands: Tensor) -> list[Tensor]:
    params = step.params
    if "ft_in" in params:  # from jax 0.11, a tree groups the constants, the state and the arrays
        constants, carried, _ = map(len, params["ft_in"].unpack())
    else:
        constants, carried = params["num_consts"], params["num_carry"]
    _require_no_refs(operands[constants:])
    state = list(operands[constants : constants + carried])
    order = slice(None, None, -1 if params["reverse"] else 1)
    rows = []
    for index in range(params["length"])[order]:
        items = [_item(operand, index) for operand in operands[constants + carried :]]
        results = step.call(params["jaxpr"], [*operands[:constants], *state, *items])
        state = results[:carried]
        rows.append(results[carried:])
    if not rows:
        return [*state, *(Tensor(x.runs) for x in step.undefined_results()[carried:])]
    return [*state, *(moved(lambda *xs: np.array(xs), *column) for column in zip(*rows[order]))]


def _item(operand: Tensor, index: int) -> Tensor:
    undefined = None if operand.undefined is None else operand.undefined[index]
    return tensor(operand.runs[:, index], undefined)


CALLS: dict[str, Rule] = {
    **dict.fromkeys(_CALLS, _call),
    **dict.fromkeys(_IDENTITIES, lambda step, *operands: operands),
    "call_hi_primitive": _high_level,
}
RULES: dict[str, Rule] = {
    **CALLS,
    **dict.fromkeys(("dce_sink", "debug_callback", "debug_print"), lambda step, *operands: []),
    "cond": _cond,
    "custom_linear_solve": _linear_solve,
    "platform_index": _platform_index,
    "scan": _scan,
    "while": _while,
}
