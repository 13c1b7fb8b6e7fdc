"""Elementwise arithmetic, and the elementwise functions that do not round."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ....reference.rounding import stored_error, working_error
from ..step import Rule, Step, inherited, is_subnormal, whole_limit
from ..tensors import Array, Tensor, aligned, held_dtype, tensor
from .conversions import all_converted

_ROUND_AWAY_FROM_ZERO = 0


def exact(function: Callable[..., Array]) -> Rule:
    """Make the rule for an elementwise function that does not round."""
    return lambda step, *operands: tensor(function(*aligned(operands)), inherited(operands))


def _additive(function: Callable[..., Array], step: Step, left: Tensor, right: Tensor) -> Tensor:
    operands = (left, right)
    runs = function(*aligned(operands))
    if step.finfo is None:
        return step.integer_result(function, runs, operands)
    largest = np.maximum(np.abs(left.true), np.abs(right.true))
    spread = working_error(step.finfo) * largest
    for operand in operands:  # `(x + a) + b` may become `x + (a + b)`
        if operand.largest_term is not None:
            largest = np.maximum(largest, operand.largest_term)
            spread = np.maximum(spread, stored_error(step.finfo) * operand.largest_term)
    fits = np.maximum(largest, np.abs(runs[0])) <= whole_limit(step.finfo)
    is_exact = fits & left.whole() & right.whole()
    runs = step.round(runs, stored_error(step.finfo), spread, is_exact)
    return replace(step.float_result(runs, operands), largest_term=largest)


def _product(step: Step, function: Callable[..., Array], *operands: Tensor, steps: int) -> Tensor:
    runs = function(*aligned(operands))
    if step.finfo is None:
        return step.integer_result(function, runs, operands)
    is_exact = np.abs(runs[0]) <= whole_limit(step.finfo)
    for operand in operands:
        is_exact = is_exact & operand.whole()
    runs = step.round(runs, steps * stored_error(step.finfo), exact=is_exact)
    return step.float_result(runs, operands)


def _mul(step: Step, left: Tensor, right: Tensor) -> Tensor:
    if step.params.get("out_dtype") is not None:
        left, right = all_converted(step, left, right)
    return _product(step, np.multiply, left, right, steps=1)


_add, _sub = partial(_additive, np.add), partial(_additive, np.subtract)


def _multiply_add(step: Step, x: Tensor, y: Tensor, z: Tensor) -> Tensor:
    """Compute `x * y + z` with two roundings. The range then holds the fused result too."""
    return _add(step, _mul(step, x, y), z)


def _polynomial(step: Step, x: Tensor, *coefficients: Tensor) -> Tensor:
    """Evaluate a polynomial by Horner's rule. The coefficients start at the lowest degree."""
    result = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        result = _multiply_add(step, result, x, coefficient)
    infinite = np.broadcast_to(np.isinf(x.true), result.shape)  # JAX may pad with 0 * x
    reason = "{} is a polynomial of an infinity"
    return replace(result, undefined=step.undefine(result.undefined, infinite, reason))


def _one_minus_square(step: Step, x: Tensor) -> Tensor:
    one = Tensor(np.ones(1, x.runs.dtype))
    return _mul(step, _add(step, one, x), _sub(step, one, x))


def _integer_pow(step: Step, base: Tensor) -> Tensor:
    """Raise to a fixed power. JAX multiplies step by step, and divides last."""
    power = step.params["y"]
    steps = max(1, abs(power) // 2 + (power < 0))
    if power >= 0:
        return _product(step, lambda x: x**power, base, steps=steps)
    divisor = _product(step, lambda x: x**-power, step.either_zero(base), steps=steps)
    return step.float_result(step.round(1 / divisor.runs, stored_error(step.finfo)), [divisor])


def _div(step: Step, left: Tensor, right: Tensor) -> Tensor:
    if step.finfo is None:
        return _integer_division(step, lambda x, y: (x - np.fmod(x, y)) // y, left, right)
    runs = np.divide(*aligned((left, step.either_zero(right))))
    error = stored_error(step.finfo) * 1.5  # XLA may multiply by a rounded reciprocal
    return step.float_result(step.round(runs, error), (left, right))


def _rem(step: Step, left: Tensor, right: Tensor) -> Tensor:
    if step.finfo is None:
        return _integer_division(step, np.fmod, left, right)
    runs = step.context.admit(np.fmod(*aligned((left, right))), step.dtype)
    return step.float_result(runs, (left, right))


def _integer_division(
    step: Step, function: Callable[..., Array], left: Tensor, right: Tensor
) -> Tensor:
    x, y = np.broadcast_arrays(*aligned((left, right)))
    by_zero = y == 0
    overflows = (x == np.iinfo(x.dtype).min) & (y == -1)
    undefined = step.undefine(inherited((left, right)), by_zero.any(0), "{} is divided by zero")
    undefined = step.undefine(undefined, overflows.any(0), f"{{}} overflows {step.dtype}")
    return tensor(function(x, np.where(by_zero | overflows, np.ones_like(y), y)), undefined)


def _sign_change(function: Callable[..., Array], step: Step, operand: Tensor) -> Tensor:
    runs = function(operand.runs)
    if step.finfo is None:
        return step.integer_result(function, runs, [operand])
    if operand.runs.dtype.kind == "c" and function is not np.negative:
        return step.float_result(step.round(runs, stored_error(step.finfo)), [operand])
    return Tensor(runs, operand.undefined, largest_term=operand.largest_term)


def _sign(x: Array) -> Array:
    return np.where(x == 0, x, np.sign(x))


def _round(step: Step, operand: Tensor) -> Tensor:
    x = operand.runs
    runs = np.rint(x)
    if int(step.params["rounding_method"]) == _ROUND_AWAY_FROM_ZERO:
        runs = np.where(np.abs(x - runs) == 0.5, x + np.copysign(0.5, x), runs)
    return Tensor(runs, operand.undefined)


def _nextafter(step: Step, start: Tensor, towards: Tensor) -> Tensor:
    real = [runs.astype(step.dtype) for runs in aligned((start, towards))]
    runs = np.nextafter(*real).astype(held_dtype(step.dtype))
    tiny = is_subnormal(start.true, step.dtype) | is_subnormal(towards.true, step.dtype)
    undefined = step.undefine(inherited((start, towards)), tiny, "{} has a subnormal operand")
    return tensor(step.context.admit(runs, step.dtype), undefined)


def _complex(real: Array, imaginary: Array) -> Array:
    result = np.empty(np.broadcast_shapes(real.shape, imaginary.shape), np.complex128)
    result.real, result.imag = real, imaginary
    return result


RULES: dict[str, Rule] = {
    "abs": partial(_sign_change, np.abs),
    "add": _add,
    "add_any": _add,
    "ceil": exact(np.ceil),
    "clamp": exact(lambda low, x, high: np.minimum(np.maximum(x, low), high)),
    "complex": exact(_complex),
    "conj": exact(lambda x: np.conj(x).astype(np.complex128)),
    "div": _div,
    "floor": exact(np.floor),
    "fma": _multiply_add,
    "fmuladd": _multiply_add,
    "imag": exact(np.imag),
    "integer_pow": _integer_pow,
    "max": exact(np.maximum),
    "min": exact(np.minimum),
    "mul": _mul,
    "neg": partial(_sign_change, np.negative),
    "nextafter": _nextafter,
    "one_minus_square": _one_minus_square,
    "polynomial": _polynomial,
    "real": exact(np.real),
    "rem": _rem,
    "round": _round,
    "sign": partial(_sign_change, _sign),
    "square": lambda step, x: _product(step, np.square, x, steps=1),
    "sub": _sub,
}
