"""Read a model's inputs from files, and adapt the inputs whose type no such file can hold."""

import re
import zipfile
import zlib
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import external_data_helper, helper, numpy_helper

from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.onnx_io.arrays import from_npy, from_npz
from tensorhunt.graphs.onnx_io.feeds import required_inputs
from tensorhunt.graphs.onnx_io.model_files import summarize
from tensorhunt.graphs.onnx_io.opaque import subgraphs
from tensorhunt.graphs.tensors import Array

_FLOAT8 = {code for name, code in onnx.TensorProto.DataType.items() if name.startswith("FLOAT8")}
_STACKED = "the stacked elements of a sequence"


def with_plain_inputs(model: onnx.ModelProto) -> list[str]:
    """Put a converting node behind each sequence and float8 input. Returns a sentence on each."""
    changes = []
    for value in required_inputs(model):
        name, inner = value.name, f"{value.name}:converted"
        if value.type.HasField("sequence_type"):
            element = value.type.sequence_type.elem_type.tensor_type
            sizes = [dim.dim_param or dim.dim_value or None for dim in element.shape.dim]
            plain = helper.make_tensor_type_proto(element.elem_type, [None, *sizes])
            node = helper.make_node("SplitToSequence", [name], [inner], keepdims=0)
            changes.append(f"The sequence {name!r} is fed as one tensor, and split along axis 0.")
            value.doc_string = _STACKED
        elif (code := value.type.tensor_type.elem_type) in _FLOAT8:
            (plain := onnx.TypeProto()).CopyFrom(value.type)
            plain.tensor_type.elem_type = onnx.TensorProto.FLOAT
            node = helper.make_node("Cast", [name], [inner], to=code)
            changes.append(f"The float8 input {name!r} is fed as float32, and cast in the model.")
        else:
            continue
        value.type.CopyFrom(plain)
        _read_instead(model.graph, name, inner)
        model.graph.node.insert(0, node)
    return changes


def _read_instead(body: onnx.GraphProto, old: str, new: str) -> None:
    for value in (value for value in body.output if value.name == old):
        value.name = new
    for node in body.node:
        node.input[:] = [new if name == old else name for name in node.input]
        for inner in subgraphs(node):
            _read_instead(inner, old, new)


def read_inputs(path: Path, model: onnx.ModelProto) -> dict[str, Array]:
    """Read the arrays in a `.npz` or `.npy` file, or in a folder of `input_N.pb` files."""
    names = [value.name for value in required_inputs(model)]
    try:
        if path.is_dir():
            return _read_folder(path, model)
        is_single = path.suffix.lower() == ".npy"
        arrays = (
            {"arr_0": from_npy(path.read_bytes())} if is_single else from_npz(path.read_bytes())
        )
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, TypeError, EOFError, DecodeError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(
            f"cannot use the inputs in {path}: {summarize(error)}. Give a file made by "
            "numpy.savez or numpy.save, or a folder of input_N.pb files"
        ) from error
    if "arr_0" not in arrays or "arr_0" in names:
        return arrays
    if len(names) != 1 or len(arrays) != 1:
        example = ", ".join(f"{name!r}: ..." for name in names)
        raise UserError(
            f"the arrays in {path} have no names, which only does for one array and one input; "
            f"save them with numpy.savez(file, **{{{example}}})"
        )
    return {names[0]: arrays["arr_0"]}


def _read_folder(folder: Path, model: onnx.ModelProto) -> dict[str, Array]:
    required, declared = required_inputs(model), {value.name for value in model.graph.input}
    arrays = {}
    for file in folder.iterdir():
        if not (match := re.fullmatch(r"input_(\d+)\.pb", file.name)):
            continue
        value = required[int(match[1])] if int(match[1]) < len(required) else None
        if value and value.doc_string == _STACKED:
            tensors = onnx.SequenceProto.FromString(file.read_bytes()).tensor_values
            arrays[value.name] = np.stack([_array(tensor, file) for tensor in tensors])
        else:
            tensor = onnx.load_tensor(str(file))
            name = tensor.name if tensor.name in declared else value.name if value else file.name
            arrays[name] = _array(tensor, file)
    if not arrays and required:
        raise ValueError("the folder has no input_0.pb")
    return arrays


def _array(tensor: onnx.TensorProto, file: Path) -> Array:
    if external_data_helper.uses_external_data(tensor):
        raise ValueError(f"{file.name} keeps its data in another file")
    array = numpy_helper.to_array(tensor)
    return array.astype(np.float32) if tensor.data_type in _FLOAT8 else array
