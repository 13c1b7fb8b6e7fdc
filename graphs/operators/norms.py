"""Normalizations, composed from the rules of their formulas."""

from typing import Any

import numpy as np

from graphs.bounds import Bounds, algebra
from graphs.errors import require
from graphs.operators.casts import cast
from graphs.operators.functions import sqrt
from graphs.operators.linear import per_channel
from graphs.operators.table import operator
from graphs.tensors import TensorType

EPSILON = float(np.float32(1e-5))


def standardized(x: Bounds, mean: Bounds, variance: Bounds, epsilon: float) -> Bounds:
    return algebra.divide(algebra.subtract(x, mean), sqrt(algebra.shift(variance, epsilon)))


def batch_norm_type(
    x: TensorType, *vectors: TensorType, training_mode: int, **_: Any
) -> TensorType:
    require(x.rank >= 2 and not training_mode, "no rule for training, or for a vector")
    require(all(v.shape == x.shape[1:2] for v in vectors), "needs one value for each channel")
    return x


@operator("BatchNormalization", batch_norm_type)
def batch_norm(
    x: Bounds,
    *vectors: Bounds,
    epsilon: float = EPSILON,
    momentum: float = 0.9,
    training_mode: int = 0,
) -> Bounds:
    scale, bias, mean, variance = (per_channel(cast(v, to=x.dtype), len(x.shape)) for v in vectors)
    return algebra.add(algebra.multiply(standardized(x, mean, variance, epsilon), scale), bias)
