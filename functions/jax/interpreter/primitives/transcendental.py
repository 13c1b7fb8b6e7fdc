"""Elementwise functions that libraries approximate, each with the accuracy that is asked of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from ....reference.rounding import stored_error, working_error
from ..errors import NoRule
from ..step import Rule, Step, inherited, is_subnormal
from ..tensors import Array, Tensor, aligned, finfo_of, tensor

_LEAST, _MOST = 1e-6, 1e6  # the arguments for which series for special functions are tuned
_HIGHEST_ORDER = 6  # of zeta and polygamma, whose terms overflow float32 at higher ones


@dataclass(frozen=True)
class _Approximated:
    """The rule for a function whose operands and result are both nudged."""

    function: Callable[..., Array]
    loss: float = 1  # the error in float32 or float64 arithmetic, in units of the usual nudge
    floor: float = 0  # results smaller than this err as much as one of this size does
    roundings: float = 1  # more than 1 if JAX computes it in steps, each rounded to the dtype
    keeps_whole: tuple[int, ...] = ()  # the operands whose whole values are poles or domain ends
    reads_zero_sign: bool = False

    def __call__(self, step: Step, *operands: Tensor) -> Tensor:
        nudged = [self._nudged(step, n, operand) for n, operand in enumerate(operands)]
        working = self.loss * working_error(step.finfo)
        error = max(working, self.roundings * stored_error(step.finfo))
        spread = self.floor * working
        if self.roundings > 1:  # a step may overflow, and the next take its reciprocal
            spread += 1 / float(step.finfo.max)
        runs = self.function(*aligned(nudged))
        if runs.dtype.kind != "c":
            return step.float_result(step.round(runs, error, spread), operands)
        # Complex functions are formulas of real ones, which cancel near 0 and overflow early.
        runs = step.round(runs, 2 * error, spread + working)
        return step.float_result(runs, operands, peak=4 * np.abs(runs[0]))

    def _nudged(self, step: Step, number: int, operand: Tensor) -> Tensor:
        if not operand.is_float:
            return operand
        finfo = finfo_of(step.operand_dtype(number))
        error = stored_error(finfo) if self.roundings > 1 else working_error(finfo)
        operand = step.either_zero(operand) if self.reads_zero_sign else operand
        if operand.runs.dtype.kind == "c":  # 0 may lie on a branch cut
            return Tensor(step.nudge(operand.runs, error, float(finfo.tiny)))
        kept = operand.whole() if number in self.keeps_whole else None
        return Tensor(step.nudge(operand.runs, error, exact=kept))


def _special(name: str) -> Callable[..., Array]:
    """Return a function of SciPy's, which is slow to import and so is imported on first use."""

    def function(*arrays: Array) -> Any:
        if not find_spec("scipy"):  # from 0.12, jax does not bring it along
            raise NoRule("special functions such as erf, until you install scipy beside jax")
        return getattr(import_module("scipy.special"), name)(*arrays)

    return function


def _lgamma(x: Array) -> Array:
    return np.where(np.isinf(x), np.inf, _special("gammaln")(x))


def _digamma(x: Array) -> Array:
    return np.where((x <= 0) & (x == np.rint(x)), np.nan, _special("psi")(x))


def _polygamma(order: Array, x: Array) -> Array:
    return np.where(order == np.rint(order), _special("polygamma")(order, x), np.nan)


def _sinpi(x: Array) -> Array:
    """Compute sin(πx). The argument is reduced first, so that the zeros are exact."""
    whole = np.rint(x)
    return np.where(whole % 2 == 0, 1, -1) * np.sin(np.pi * (x - whole))


def _cospi(x: Array) -> Array:
    return _sinpi(0.5 - np.abs(np.fmod(x, 2)))


def _in_half_turns(function: Callable[..., Array]) -> Callable[..., Array]:
    return lambda *arrays: function(*arrays) / np.pi


_float_pow = _Approximated(np.power, keeps_whole=(1,), reads_zero_sign=True)


def _pow(step: Step, base: Tensor, exponent: Tensor) -> Tensor:
    result = _float_pow(step, base, exponent)
    if base.runs.dtype.kind == "c":
        logarithm = exponent.true * np.log(base.true)
        unclear = ~(np.abs(logarithm) < np.log(float(step.finfo.max)) / 2)
        reason = "{} is a complex power with an extreme logarithm"
    else:  # XLA may take a square root instead, which differs here
        unclear, reason = np.isneginf(base.true), "{} is a power of minus infinity"
        unclear = unclear & (exponent.true != np.rint(exponent.true))
    return tensor(result.runs, step.undefine(result.undefined, unclear, reason))


def _angle(function: Callable[..., Array], step: Step, y: Tensor, x: Tensor) -> Tensor:
    result = _Approximated(function, reads_zero_sign=True)(step, y, x)
    tiny = is_subnormal(np.hypot(y.true, x.true) / 2, step.dtype)
    return tensor(result.runs, step.undefine(result.undefined, tiny, "{} has subnormal operands"))


def _inside(rule: Rule, domain: Callable[..., Array]) -> Rule:
    """Limit a rule to the domain in which libraries agree on the function."""

    def limited(step: Step, *operands: Tensor) -> Tensor:
        outside = ~domain(*(operand.true for operand in operands))
        undefined = step.undefine(inherited(operands), outside, "{} is outside the usual domain")
        result = rule(step, *operands)
        return tensor(result.runs, result.undefined, undefined)

    return limited


def _positive(*arrays: Array) -> Array:
    return np.all(np.broadcast_arrays(*((x > _LEAST) & (x < _MOST) for x in arrays)), axis=0)


_FIRST = (0,)

RULES: dict[str, Rule] = {
    "acos": _Approximated(np.arccos, keeps_whole=_FIRST),
    "acosh": _Approximated(np.arccosh, keeps_whole=_FIRST),
    "acospi": _Approximated(_in_half_turns(np.arccos), keeps_whole=_FIRST),
    "asin": _Approximated(np.arcsin, keeps_whole=_FIRST),
    "asinh": _Approximated(np.arcsinh),
    "asinpi": _Approximated(_in_half_turns(np.arcsin), keeps_whole=_FIRST),
    "atan": _Approximated(np.arctan),
    "atan2": partial(_angle, np.arctan2),
    "atan2pi": partial(_angle, _in_half_turns(np.arctan2)),
    "atanh": _Approximated(np.arctanh, keeps_whole=_FIRST),
    "atanpi": _Approximated(_in_half_turns(np.arctan)),
    "bessel_i0e": _Approximated(_special("i0e")),
    "bessel_i1e": _Approximated(_special("i1e"), loss=3),
    "cbrt": _Approximated(np.cbrt),
    "cos": _Approximated(np.cos),
    "cosh": _Approximated(np.cosh),
    "cospi": _Approximated(_cospi),
    "digamma": _Approximated(_digamma, loss=2, floor=1, keeps_whole=_FIRST),
    "erf": _Approximated(_special("erf")),
    "erf_inv": _Approximated(_special("erfinv"), keeps_whole=_FIRST),
    "erfc": _Approximated(_special("erfc")),
    "exp": _Approximated(np.exp),
    "exp2": _Approximated(np.exp2, roundings=1.5),
    "exp2m1": _Approximated(lambda x: np.expm1(x * np.log(2)), roundings=1.5),
    "expm1": _Approximated(np.expm1),
    "igamma": _inside(_Approximated(_special("gammainc"), loss=16, floor=1), _positive),
    "igammac": _inside(_Approximated(_special("gammaincc"), loss=16, floor=1), _positive),
    "lgamma": _Approximated(_lgamma, loss=4, floor=1, keeps_whole=_FIRST),
    "log": _Approximated(np.log),
    "log1p": _Approximated(np.log1p, keeps_whole=_FIRST),
    "log2": _Approximated(np.log2, roundings=1.5),
    "log2p1": _Approximated(lambda x: np.log1p(x) / np.log(2), roundings=1.5, keeps_whole=_FIRST),
    "logistic": _Approximated(lambda x: 1 / (1 + np.exp(-x)), roundings=1.5),
    "polygamma": _inside(
        _Approximated(_polygamma, loss=16, floor=0.1, keeps_whole=_FIRST),
        lambda order, x: _positive(order + 1, _HIGHEST_ORDER - order, x),
    ),
    "pow": _pow,
    "regularized_incomplete_beta": _inside(
        _Approximated(_special("betainc"), loss=128, floor=1),
        lambda a, b, x: _positive(a, b, x, 1 - x),
    ),
    "rsqrt": _Approximated(lambda x: 1 / np.sqrt(x), reads_zero_sign=True),
    "sin": _Approximated(np.sin),
    "sinh": _Approximated(np.sinh),
    "sinpi": _Approximated(_sinpi),
    "sqrt": _Approximated(np.sqrt),
    "tan": _Approximated(np.tan),
    "tanh": _Approximated(np.tanh),
    "tanpi": _Approximated(lambda x: _sinpi(x) / _cospi(x)),
    "zeta": _inside(
        _Approximated(_special("zeta"), loss=16),
        lambda x, q: _positive(x - 1, _HIGHEST_ORDER - x, q),
    ),
}
