"""Matrix products, convolutions and Fourier transforms."""

from __future__ import annotations

import math
from collections.abc import Callable

import jax
import numpy as np

from ....reference.rounding import stored_error
from ..accumulation import bilinear_reach, summed
from ..step import Rule, Step
from ..tensors import Array, Tensor, each_run, finfo_of, tensor
from .conversions import all_converted
from .movement import padded
from .windows import sliding

_DEFAULT_PRECISION_ERROR = {"gpu": 2.0**-11, "tpu": 2.0**-8}  # TensorFloat-32 and bfloat16
_FOURIER_TRANSFORMS = (np.fft.fftn, np.fft.ifftn, np.fft.rfftn, np.fft.irfftn)  # by `FftType`


def _contracted(
    step: Step, function: Callable[..., Array], left: Tensor, right: Tensor, terms: int
) -> Tensor:
    operands = all_converted(step, left, right)
    reach, error = bilinear_reach(function), _product_error(step)
    is_split = jax.device_count() > 1  # the partitioner may shard the summed axes
    return summed(
        step,
        function,
        operands,
        terms,
        reach=reach,
        is_serial=False,
        is_split=is_split,
        term_error=error,
    )


def _product_error(step: Step) -> float:
    """Return the error of one product, if its `precision` lets the factors be rounded first."""
    precision = step.params["precision"]
    if step.finfo is None:
        return 0.0
    if hasattr(precision, "accumulation_type"):  # an algorithm, which names its dtypes
        named = (precision.accumulation_type, getattr(precision, "lhs_precision_type", None))
        listed = (*named, *(getattr(precision, "supported_lhs_types", None) or ()))
        errors = [float(finfo_of(dtype).eps) for dtype in listed if dtype is not None]
        return max([*errors, _DEFAULT_PRECISION_ERROR["gpu"] if "TF32" in str(precision) else 0.0])
    if step.finfo.bits != 32 or (precision and all(p.name == "HIGHEST" for p in precision)):
        return 0.0
    return _DEFAULT_PRECISION_ERROR.get(jax.default_backend(), 0.0)


def _dot_general(step: Step, left: Tensor, right: Tensor) -> Tensor:
    (left_summed, right_summed), (left_batch, right_batch) = step.params["dimension_numbers"]
    terms = math.prod(left.shape[axis] for axis in left_summed)

    def matrices(x: Array, batch: tuple[int, ...], summed: tuple[int, ...]) -> Array:
        free = [axis for axis in range(x.ndim) if axis not in (*batch, *summed)]
        sizes = [math.prod(x.shape[axis] for axis in axes) for axes in (batch, free, summed)]
        return x.transpose(*batch, *free, *summed).reshape(sizes) if x.ndim else x.reshape(sizes)

    def dot(x: Array, y: Array) -> Array:
        rows, columns = matrices(x, left_batch, left_summed), matrices(y, right_batch, right_summed)
        return (rows @ columns.swapaxes(1, 2)).reshape(step.shape)

    return _contracted(step, dot, left, right, terms)


def _convolution(step: Step, image: Tensor, kernel: Tensor) -> Tensor:
    params = step.params
    image_axes, kernel_axes, result_axes = params["dimension_numbers"]
    batch_groups, feature_groups = params["batch_group_count"], params["feature_group_count"]
    groups = batch_groups * feature_groups  # one of them is 1
    ones = (1,) * len(params["padding"])  # what an empty dilation stands for
    spacing = zip(params["padding"], params["lhs_dilation"] or ones)
    config = [(0, 0, 0)] * 2 + [(low, high, dilation - 1) for (low, high), dilation in spacing]
    batch, features, *places = (step.shape[axis] for axis in result_axes)
    _, depth, *window = (kernel.shape[axis] for axis in kernel_axes)
    strides = (1, 1, *params["window_strides"])
    dilations = (1, 1, *(params["rhs_dilation"] or ones))

    def convolve(x: Array, weights: Array) -> Array:
        patches = sliding(
            padded(x.transpose(image_axes), 0, config), (1, 1, *window), strides, dilations
        )
        weights = weights.transpose(kernel_axes).reshape(groups, features // groups, depth, *window)
        result = np.zeros((groups, batch, features // groups, math.prod(places)), x.dtype)
        for offset in np.ndindex(*window) if result.size else ():
            patch = patches[(0, 0, *offset)]
            patch = patch.reshape(batch_groups, batch, feature_groups, depth, result.shape[-1])
            patch = patch.swapaxes(1, 2).reshape(groups, batch, depth, result.shape[-1])
            result += np.ascontiguousarray(weights[(..., *offset)])[:, None] @ patch
        result = result.swapaxes(0, 1).reshape(batch, features, *places)
        return result.transpose(np.argsort(result_axes))

    if kernel.is_float and any(any(amounts) for amounts in config):
        reason = "{} of the kernel is not finite, and may or may not multiply the padding"
        undefined = step.undefine(kernel.undefined, ~np.isfinite(kernel.true), reason)
        kernel = tensor(kernel.runs, undefined)
    return _contracted(step, convolve, image, kernel, depth * math.prod(window))


def _fft(step: Step, operand: Tensor) -> Tensor:
    """Transform the last axes. Each result errs in proportion to the norm of its transform."""
    lengths = tuple(step.params["fft_lengths"])
    axes = tuple(range(-len(lengths), 0))
    transform = _FOURIER_TRANSFORMS[int(step.params["fft_type"])]
    runs = each_run(lambda x: transform(x, lengths, axes), operand)
    norm = np.sqrt(np.mean(np.abs(runs[0]) ** 2, axes, keepdims=True))
    if transform is np.fft.irfftn:  # the parts that it discards round too
        norm = norm + np.abs(operand.true).max(axes, keepdims=True) / math.prod(lengths)
    error = stored_error(step.finfo) * max(1, math.log2(math.prod(lengths)) / 4)
    unusable = step.undefine(operand.undefined, ~np.isfinite(operand.true), "{} is not finite")
    operand = tensor(operand.runs, unusable)
    runs = step.round(runs, error, error * norm)
    return step.float_result(runs, [operand], lambda mask: mask.any(axes, keepdims=True))


RULES: dict[str, Rule] = {
    "conv_general_dilated": _convolution,
    "dot_general": _dot_general,
    "fft": _fft,
}
