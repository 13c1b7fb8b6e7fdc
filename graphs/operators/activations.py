"""Activation functions, which compilers compute as formulas over library functions."""

import math
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra
from tensorhunt.graphs.bounds.floats import composite_error, rounded
from tensorhunt.graphs.bounds.ranges import extremes, largest_magnitude, select
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.arithmetic import clip
from tensorhunt.graphs.operators.elementary import Function, erf, exp_overflows
from tensorhunt.graphs.operators.logic import greater, where
from tensorhunt.graphs.operators.registry import operator, same_type
from tensorhunt.graphs.tensors import FLOATS, Array, TensorType, precision


def _bound_formula(
    x: Bounds, function: Function, scale: Array, *, trough: float | None = None, free: Array = False
) -> Bounds:
    """Bound a formula that is monotone on either side of `trough`, with terms of size `scale`."""
    lo, hi = extremes(function(x.lo), function(x.hi))
    if trough is not None:
        lo = np.where((x.lo <= trough) & (trough <= x.hi), function(np.float64(trough)), lo)
    size = largest_magnitude(lo, hi)
    return rounded(x.dtype, lo, hi, x.free | free, composite_error(x.dtype) * (size + scale))


def _exponential_unit(x: Bounds, gain: float, depth: float, width: float) -> Bounds:
    """Bound the ELU family: gain · x above zero, gain · depth · (exp(x / width) − 1) below."""
    limit = gain * depth
    below = _bound_formula(x, lambda v: limit * np.expm1(np.minimum(v, 0) / width), abs(limit))
    result = select(x.lo > 0, x.hi > 0, algebra.scale(x, gain), below)
    return result.freed(exp_overflows(x, 1 / width))  # both sides may be computed, then masked


@operator("Elu", same_type)
def elu(x: Bounds, *, alpha: float = 1.0) -> Bounds:
    return _exponential_unit(x, 1, alpha, 1)


@operator("Selu", same_type)
def selu(
    x: Bounds, *, alpha: float = 1.67326319217681884765625, gamma: float = 1.05070102214813232421875
) -> Bounds:
    return _exponential_unit(x, gamma, alpha, 1)


def celu_type(x: TensorType, *, alpha: float) -> TensorType:
    require(alpha > 0, "only a positive `alpha` is supported")
    return x


@operator("Celu", celu_type)
def celu(x: Bounds, *, alpha: float = 1.0) -> Bounds:
    return _exponential_unit(x, 1, alpha, alpha)


def gelu_type(x: TensorType, *, approximate: str) -> TensorType:
    require(approximate in ("none", "tanh"), "`approximate` must be 'none' or 'tanh'")
    return x


@operator("Gelu", gelu_type)
def gelu(x: Bounds, *, approximate: str = "none") -> Bounds:
    def exact(v: Array) -> Array:
        return v / 2 * (1 + erf(v / math.sqrt(2)))

    def by_tanh(v: Array) -> Array:
        return v / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (v + 0.044715 * v**3)))

    function, trough = (exact, -0.7517915247) if approximate == "none" else (by_tanh, -0.7524614221)
    overflow = 2 * x.magnitude > precision(x.dtype).largest
    return _bound_formula(x, function, x.magnitude, trough=trough, free=overflow)


@operator("Softplus", same_type)
def softplus(x: Bounds) -> Bounds:
    return _bound_formula(x, lambda v: np.logaddexp(v, 0), 1, free=exp_overflows(x))


@operator("Mish", same_type)
def mish(x: Bounds) -> Bounds:
    def function(v: Array) -> Array:
        return v * np.tanh(np.logaddexp(v, 0))

    return _bound_formula(x, function, x.magnitude, trough=-1.1924312145, free=exp_overflows(x))


@operator("Softsign", same_type)
def softsign(x: Bounds) -> Bounds:
    reciprocal_underflows = x.magnitude * precision(x.dtype).tiny > 1
    return _bound_formula(x, lambda v: v / (1 + np.abs(v)), 0, free=reciprocal_underflows)


@operator("HardSigmoid", same_type)
def hard_sigmoid(x: Bounds, *, alpha: float = float(np.float32(0.2)), beta: float = 0.5) -> Bounds:
    line = algebra.shift(algebra.scale(x, alpha), beta)
    return clip(line, Bounds.scalar(0, x.dtype), Bounds.scalar(1, x.dtype))


@operator("HardSwish", same_type)
def hard_swish(x: Bounds) -> Bounds:
    def function(v: Array) -> Array:
        return v * np.clip(v / 6 + 0.5, 0, 1)

    overflow = 6 * x.magnitude > precision(x.dtype).largest
    return _bound_formula(x, function, x.magnitude, trough=-1.5, free=overflow)


@operator("ThresholdedRelu", same_type)
def thresholded_relu(x: Bounds, *, alpha: float = 1.0) -> Bounds:
    result = where(greater(x, Bounds.scalar(alpha, x.dtype)), x, Bounds.scalar(0, x.dtype))
    return result.freed(np.isnan(x.lo))


def shrink_type(x: TensorType, **_: Any) -> TensorType:
    require(x.dtype in FLOATS, "only floats are supported")
    return x


@operator("Shrink", shrink_type)
def shrink(x: Bounds, *, bias: float = 0.0, lambd: float = 0.5) -> Bounds:
    above = greater(x, Bounds.scalar(lambd, x.dtype))
    below = greater(Bounds.scalar(-lambd, x.dtype), x)
    upper = where(above, algebra.shift(x, -bias), Bounds.scalar(0, x.dtype))
    return where(below, algebra.shift(x, bias), upper).freed(np.isnan(x.lo))
