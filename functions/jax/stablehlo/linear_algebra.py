"""Rules for products, convolutions, Fourier transforms, solvers and batch normalisation."""

from __future__ import annotations

import numpy as np
from jax import lax
from jaxlib.mlir.dialects import stablehlo

from .constants import dtype_name, literal
from .operations import Operation
from .writing import Rule, Writer, as_tuple, call, unless

PRECISIONS = {name: f'"{name.lower()}"' for name in ("DEFAULT", "HIGH", "HIGHEST")}
TRANSFORMS = {name: f"lax.FftType.{name}" for name in ("FFT", "IFFT", "RFFT", "IRFFT")}
ALGORITHMS = {
    preset.name: f"lax.DotAlgorithmPreset.{preset.name}" for preset in lax.DotAlgorithmPreset
}
SPATIAL_LETTERS = "DHW"


def _precision(op: Operation) -> str | None:
    if "algorithm" in op.attributes:
        algorithm = stablehlo.DotAlgorithm(op.attributes["algorithm"])
        types = algorithm.lhs_precision_type, algorithm.rhs_precision_type
        parts = ["ANY_F8" if str(part).startswith("f8") else str(part) for part in types]
        parts.append(str(algorithm.accumulation_type))
        if algorithm.num_primitive_operations > 1:
            parts.append(f"X{algorithm.num_primitive_operations}")
        if algorithm.allow_imprecise_accumulation:
            parts.append("FAST_ACCUM")
        if (name := "_".join(parts).upper()) not in ALGORITHMS:
            raise op.refusal("its algorithm is none of JAX's presets")
        return ALGORITHMS[name]
    words = op.words("precision_config")
    if not set(words) <= set(PRECISIONS):
        raise op.refusal("JAX does not have its precision")
    if set(words) <= {"DEFAULT"}:
        return None
    return PRECISIONS[words[0]] if len(set(words)) == 1 else as_tuple(PRECISIONS[w] for w in words)


def _options(op: Operation) -> dict[str, object]:
    differs = any(operand.dtype != op.result.dtype for operand in op.operands)
    dtype = dtype_name(op.result.dtype) if differs else None
    return {"precision": _precision(op), "preferred_element_type": dtype}


def _dot(op: Operation, writer: Writer) -> str:
    return call("lax.dot", *writer.each(op.operands), **_options(op))


def _dot_general(op: Operation, writer: Writer) -> str:
    numbers = stablehlo.DotDimensionNumbers(op.attributes["dot_dimension_numbers"])
    summed = tuple(numbers.lhs_contracting_dimensions), tuple(numbers.rhs_contracting_dimensions)
    batch = tuple(numbers.lhs_batching_dimensions), tuple(numbers.rhs_batching_dimensions)
    left, right = op.operands
    if max(left.rank, right.rank) <= 2 and (summed, batch) == (((left.rank - 1,), (0,)), ((), ())):
        return _dot(op, writer)
    return call("lax.dot_general", *writer.each(op.operands), (summed, batch), **_options(op))


def _layouts(specs: list[tuple[int, ...]]) -> str | None:
    """Prints a convolution's dimension numbers, as letters where those can express them."""
    rank, kernel = len(specs[0]), list(specs[1][2:])
    if all(spec == tuple(range(rank)) for spec in specs):
        return None
    if len(kernel) > len(SPATIAL_LETTERS) or kernel != sorted(kernel):
        return call("lax.ConvDimensionNumbers", *specs)
    spatial = SPATIAL_LETTERS[len(SPATIAL_LETTERS) - len(kernel) :]
    layouts = [
        "".join((letters + spatial)[spec.index(axis)] for axis in range(rank))
        for spec, letters in zip(specs, ("NC", "OI", "NC"))
    ]
    return as_tuple(f'"{layout}"' for layout in layouts)


def _convolution(op: Operation, writer: Writer) -> str:
    numbers = stablehlo.ConvDimensionNumbers(op.attributes["dimension_numbers"])
    spatial = numbers.kernel_spatial_dimensions
    image_spec = numbers.input_batch_dimension, numbers.input_feature_dimension
    kernel_spec = numbers.kernel_output_feature_dimension, numbers.kernel_input_feature_dimension
    result_spec = numbers.output_batch_dimension, numbers.output_feature_dimension
    specs = [
        (*image_spec, *numbers.input_spatial_dimensions),
        (*kernel_spec, *spatial),
        (*result_spec, *numbers.output_spatial_dimensions),
    ]
    image, kernel = writer.each(op.operands)
    if op.operands[0].dtype != op.operands[1].dtype:
        image, kernel = (writer.converted(operand, op.result.dtype) for operand in op.operands)
    if flipped := tuple(
        axis for axis, flip in zip(spatial, op.integers("window_reversal")) if flip
    ):
        kernel = writer.assign(call("lax.rev", kernel, flipped))
    ones = (1,) * len(spatial)
    return call(
        "lax.conv_general_dilated",
        image,
        kernel,
        window_strides=op.integers("window_strides") or ones,
        padding=op.padding(len(spatial)),
        lhs_dilation=unless(op.integers("lhs_dilation") or ones, ones),
        rhs_dilation=unless(op.integers("rhs_dilation") or ones, ones),
        dimension_numbers=_layouts(specs),
        feature_group_count=unless(op.integer("feature_group_count"), 1),
        batch_group_count=unless(op.integer("batch_group_count"), 1),
        **_options(op),
    )


def _fft(op: Operation, writer: Writer) -> str:
    transform = TRANSFORMS[op.words("fft_type")[0]]
    return call("lax.fft", writer[op.operands[0]], transform, op.integers("fft_length"))


def _triangular_solve(op: Operation, writer: Writer) -> str:
    (transpose,) = op.words("transpose_a")
    flags = {name: op.flag(name) for name in ("left_side", "lower", "unit_diagonal")}
    flags["transpose_a"] = transpose in ("TRANSPOSE", "ADJOINT")
    flags["conjugate_a"] = transpose == "ADJOINT"
    options = {name: True for name in flags if flags[name]}
    return call("lax.linalg.triangular_solve", *writer.each(op.operands), **options)


def _batch_norm_inference(op: Operation, writer: Writer) -> str:
    operand, *features = writer.each(op.operands)
    axis = op.integer("feature_index")
    scale, offset, mean, variance = (
        writer.assign(call("lax.broadcast_in_dim", feature, op.result.shape, (axis,)))
        for feature in features
    )
    epsilon = literal(np.array(op.attributes["epsilon"].value, op.result.dtype))
    variance = writer.assign(call("lax.add", variance, epsilon))
    deviation = writer.assign(call("lax.sqrt", variance))
    centred = writer.assign(call("lax.sub", operand, mean))
    normalised = writer.assign(call("lax.div", centred, deviation))
    return call("lax.add", writer.assign(call("lax.mul", scale, normalised)), offset)


RULES: dict[str, Rule] = {
    "batch_norm_inference": _batch_norm_inference,
    "convolution": _convolution,
    "dot": _dot,
    "dot_general": _dot_general,
    "fft": _fft,
    "triangular_solve": _triangular_solve,
}
