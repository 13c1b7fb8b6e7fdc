"""Match a user's input values and dimensions to the inputs that a model declares."""

import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import external_data_helper, numpy_helper

from graphs.case import Case
from graphs.errors import UserError
from graphs.onnx_io import limits
from graphs.onnx_io.arrays import from_npz
from graphs.onnx_io.model_files import summarize
from graphs.onnx_io.reader import from_model
from graphs.onnx_io.writer import value_info
from graphs.operators.schemas import dtype_name
from graphs.tensors import DTYPES, Array, TensorType, dtype_of


def required_inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """Return the inputs that need a value. One that is also an initializer has a default."""
    defaults = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in defaults]


def read_inputs(path: Path, model: onnx.ModelProto) -> dict[str, Array]:
    """Read the arrays in a `.npz` file, or in a folder of `input_N.pb` files."""
    try:
        return _read_folder(path, model) if path.is_dir() else from_npz(path.read_bytes())
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, TypeError, EOFError, DecodeError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(
            f"cannot use the inputs in {path}: {summarize(error)}. Give a file made by "
            "numpy.savez, or a folder of input_N.pb files"
        ) from error


def _read_folder(folder: Path, model: onnx.ModelProto) -> dict[str, Array]:
    names = [value.name for value in required_inputs(model)]
    declared = {value.name for value in model.graph.input}
    arrays = {}
    for file in folder.iterdir():
        if match := re.fullmatch(r"input_(\d+)\.pb", file.name):
            tensor = onnx.load_tensor(str(file))
            if external_data_helper.uses_external_data(tensor):
                raise ValueError(f"{file.name} keeps its data in another file")
            position = int(match[1])
            by_position = names[position] if position < len(names) else file.name
            name = tensor.name if tensor.name in declared else by_position
            arrays[name] = numpy_helper.to_array(tensor)
    if not arrays and names:
        raise ValueError("the folder has no input_0.pb")
    return arrays


def named_dimensions(model: onnx.ModelProto) -> set[str]:
    shapes = (declared_input(value)[1] for value in required_inputs(model))
    return {size for shape in shapes for size in shape if isinstance(size, str)}


def input_types(
    model: onnx.ModelProto, dims: Mapping[str, int], unnamed: int | None = None
) -> dict[str, TensorType]:
    """Return the type of each required input. `dims` and `unnamed` size its dynamic dimensions."""
    _check_dims(model, dims)
    types = {}
    for value in required_inputs(model):
        dtype, declared = declared_input(value)
        declared = [unnamed if size is None else size for size in declared]
        if None in declared:
            raise UserError(f"input {value.name!r} has a dimension without a name; give --inputs")
        if missing := [d for d in declared if isinstance(d, str) and d not in dims]:
            raise UserError(
                f"input {value.name!r} has the dynamic dimension {missing[0]!r}; give "
                f"--dim {missing[0]}=N or --inputs"
            )
        shape = tuple(dims[d] if isinstance(d, str) else d or 0 for d in declared)
        types[value.name] = TensorType(dtype, shape)
        limits.check_tensor(value.name, types[value.name])
    return types


def user_case(
    model: onnx.ModelProto, given: Mapping[str, Array], dims: Mapping[str, int] | None = None
) -> Case:
    """Make a case of a user's model, and keep the model itself to give to compilers."""
    inputs = _checked_inputs(model, given, dict(dims or {}))
    defaults = model.graph.initializer
    for position in reversed([i for i, tensor in enumerate(defaults) if tensor.name in inputs]):
        del defaults[position]  # some compilers would ignore the value that overrides it
    _check_shapes(model, inputs)
    try:
        case = from_model(model, inputs)
    except ValueError as error:  # a weight whose data does not fill its shape
        raise UserError(f"the model is not valid: {summarize(error)}") from error
    return replace(case, inputs=inputs, source=model.SerializeToString())


def declared_input(value: onnx.ValueInfoProto) -> tuple[str, list[int | str | None]]:
    """Return an input's dtype and dimensions, each a size, a name, or None if it has neither."""
    tensor = value.type.tensor_type
    known = tensor.elem_type in onnx.helper.get_all_tensor_dtypes()
    dtype = dtype_name(tensor.elem_type) if known else value.type.WhichOneof("value")
    if dtype not in DTYPES:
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
        array, (dtype, declared) = given[value.name], declared_input(value)
        if dtype == "bfloat16" and dtype_of(array) == "float32":
            array = array.astype(dtype)  # a .npz file cannot hold bfloat16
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


def _check_shapes(model: onnx.ModelProto, inputs: Mapping[str, Array]) -> None:
    """Refuse a model that cannot work with these inputs: a compiler's error on it is no bug."""
    fixed = onnx.ModelProto()
    fixed.CopyFrom(model)
    del fixed.graph.value_info[:]  # exporters leave stale ones, which runtimes tolerate
    for value in fixed.graph.input:
        if value.name in inputs:
            value.CopyFrom(value_info(value.name, TensorType.of(inputs[value.name])))
    try:
        onnx.shape_inference.infer_shapes(fixed, check_type=True, strict_mode=True)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError) as error:
        raise UserError(f"the model is not valid for these inputs: {summarize(error)}") from error
