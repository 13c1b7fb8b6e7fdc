"""Match a user's input values and dimensions to the inputs that a model declares."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import onnx

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.onnx_io import limits
from tensorhunt.graphs.onnx_io.model_files import summarize
from tensorhunt.graphs.onnx_io.reader import from_model
from tensorhunt.graphs.onnx_io.writer import value_info
from tensorhunt.graphs.operators.schemas import dtype_name
from tensorhunt.graphs.tensors import DTYPES, FLOATS, INTEGERS, STRING, Array, TensorType, dtype_of

_BATCH_SIZE, _OTHER_SIZE = 2, 16
_MOST_SIZES = 1024  # a larger tensor is a weight, and decides no shape


def required_inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """Return the inputs that need a value. One that is also an initializer has a default."""
    defaults = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in defaults]


def named_dimensions(model: onnx.ModelProto) -> set[str]:
    shapes = (declared_input(value)[1] for value in required_inputs(model))
    return {size for shape in shapes for size in shape if isinstance(size, str)}


def small_sizes(model: onnx.ModelProto, given: Mapping[str, int]) -> dict[str, int]:
    """Choose a size for each named dimension that is not given. A leading one is the batch."""
    sizes: dict[str, int] = {}
    for value in required_inputs(model):
        for axis, name in enumerate(declared_input(value)[1]):
            if isinstance(name, str) and name not in given:
                sizes.setdefault(name, _OTHER_SIZE if axis else _BATCH_SIZE)
    return sizes


def input_types(
    model: onnx.ModelProto, dims: Mapping[str, int], unnamed: int = _BATCH_SIZE
) -> dict[str, TensorType]:
    """Return the type of each required input. `dims` and `unnamed` size its dynamic dimensions."""
    _check_dims(model, dims)
    types = {}
    for value in required_inputs(model):
        dtype, declared = declared_input(value)
        shape = tuple(
            dims[d] if isinstance(d, str) else unnamed if d is None else d for d in declared
        )
        types[value.name] = TensorType(dtype, shape)
        limits.check_tensor(value.name, types[value.name])
    return types


def user_case(
    model: onnx.ModelProto,
    given: Mapping[str, Array],
    dims: Mapping[str, int] | None = None,
    source: bytes | None = None,
) -> Case:
    """Make a case of a user's model. Compilers get the model as it is; `source` is its bytes."""
    inputs = _checked_inputs(model, given, dict(dims or {}))
    defaults = model.graph.initializer
    for position in reversed([i for i, tensor in enumerate(defaults) if tensor.name in inputs]):
        del defaults[position]  # some compilers would ignore the value that overrides it
    _check_shapes(model, inputs)
    try:
        case = from_model(model, inputs)
    except ValueError as error:  # a weight whose data does not fill its shape
        raise UserError(f"the model is not valid: {summarize(error)}") from error
    return replace(case, inputs=inputs, source=source or model.SerializeToString())


def declared_input(value: onnx.ValueInfoProto) -> tuple[str, list[int | str | None]]:
    """Return an input's dtype and dimensions, each a size, a name, or None if it has neither."""
    tensor = value.type.tensor_type
    known = tensor.elem_type in onnx.helper.get_all_tensor_dtypes()
    dtype = dtype_name(tensor.elem_type) if known else value.type.WhichOneof("value")
    if dtype not in (*DTYPES, STRING):
        raise UserError(f"input {value.name!r} is of type {dtype}; use one of {', '.join(DTYPES)}")
    return dtype, [
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else dim.dim_param or None
        for dim in tensor.shape.dim
    ]


def _check_dims(model: onnx.ModelProto, dims: Mapping[str, int]) -> None:
    named = named_dimensions(model)
    if unknown := sorted(set(dims) - named):
        there = ", ".join(map(repr, sorted(named))) or "none"
        raise UserError(f"the model has no dimension {unknown[0]!r}; its dynamic ones are: {there}")


def _checked_inputs(
    model: onnx.ModelProto, given: Mapping[str, Array], dims: dict[str, int]
) -> dict[str, Array]:
    """Return the given arrays in the model's order, or raise `UserError` if they do not fit it."""
    _check_dims(model, dims)
    wanted = [value.name for value in required_inputs(model)]
    advice = f"the model's inputs are {', '.join(map(repr, wanted)) or 'none'}"
    if unknown := sorted(set(given) - {value.name for value in model.graph.input}):
        raise UserError(f"the model has no input {unknown[0]!r}; {advice}")
    if missing := [name for name in wanted if name not in given]:
        raise UserError(f"no value is given for input {missing[0]!r}; {advice}")
    inputs = {}
    for value in (value for value in model.graph.input if value.name in given):
        dtype, declared = declared_input(value)
        array = _converted(given[value.name], dtype)
        named = zip(declared, array.shape, strict=False)
        shape = [
            dims.setdefault(d, n) if isinstance(d, str) else n if d is None else d for d, n in named
        ]
        if (dtype_of(array), array.shape, array.ndim) != (dtype, tuple(shape), len(declared)):
            sizes = (
                f"{d}={dims[d]}" if d in dims else "?" if d is None else str(d) for d in declared
            )
            raise UserError(
                f"input {value.name!r} is {TensorType.of(array)}, but the model takes "
                f"{dtype}[{','.join(sizes)}]"
            )
        inputs[value.name] = np.asarray(array)
    return inputs


def _converted(array: Array, dtype: str) -> Array:
    """Give an array the model's dtype, if that only rounds floats or keeps every integer."""
    own = dtype_of(array)
    if dtype == STRING and array.dtype.kind in "OS":
        return np.strings.decode(array) if array.dtype.kind == "S" else array.astype(str)
    if own == dtype or not any({own, dtype} <= {*kind} for kind in (FLOATS, INTEGERS)):
        return array
    with np.errstate(over="ignore"):
        result = array.astype(dtype)
    is_kept = np.isinf(result) == np.isinf(array) if dtype in FLOATS else result == array
    return result if is_kept.all() else array


def _without_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """Copy a model without its large weights and its `value_info`, which is often out of date."""
    old = model.graph
    copy = onnx.ModelProto(ir_version=model.ir_version, opset_import=model.opset_import)
    copy.functions.extend(model.functions)
    copy.graph.MergeFrom(onnx.GraphProto(node=old.node, input=old.input, output=old.output))
    declared = {value.name for value in old.input}
    for tensor in old.initializer:
        if math.prod(tensor.dims) <= _MOST_SIZES:
            copy.graph.initializer.append(tensor)
        elif tensor.name not in declared:
            type_ = onnx.helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
            copy.graph.input.add(name=tensor.name, type=type_)
    return copy


def _check_shapes(model: onnx.ModelProto, inputs: Mapping[str, Array]) -> None:
    """Refuse a model that cannot work with these inputs: a compiler's error on it is no bug."""
    fixed = _without_weights(model)
    for value in fixed.graph.input:
        if value.name in inputs:
            value.CopyFrom(value_info(value.name, TensorType.of(inputs[value.name])))
    try:
        onnx.shape_inference.infer_shapes(fixed, check_type=True, strict_mode=True)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError) as error:
        raise UserError(f"the model is not valid for these inputs: {summarize(error)}") from error
