"""Store a graph case: as JSON in the journal, and as files in a bundle."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnx

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.onnx_io.arrays import from_npz, to_npz
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.onnx_io.input_files import read_inputs
from tensorhunt.graphs.onnx_io.model_files import read_model
from tensorhunt.graphs.onnx_io.reader import from_model
from tensorhunt.graphs.onnx_io.writer import model_bytes
from tensorhunt.graphs.operators.schemas import dtype_name


def case_to_json(case: Case) -> dict[str, Any]:
    return {
        "model": b64encode(model_bytes(case)).decode(),
        "inputs": b64encode(to_npz(case.inputs)).decode(),
        "origin": case.origin,
        "rules": list(case.rules),
        "verbatim": case.source is not None,
    }


def case_from_json(data: Mapping[str, Any]) -> Case:
    source = b64decode(data["model"])
    model = onnx.load_model_from_string(source)
    dtypes = {value.name: value.type.tensor_type.elem_type for value in model.graph.input}
    stored = from_npz(b64decode(data["inputs"]))
    inputs = {name: array.astype(dtype_name(dtypes[name])) for name, array in stored.items()}
    case = replace(from_model(model, inputs, data["origin"]), rules=tuple(data["rules"]))
    return replace(case, inputs=inputs, source=source) if data["verbatim"] else case


def case_files(case: Case) -> dict[str, bytes]:
    return {"model.onnx": model_bytes(case)}


def read_case(folder: Path) -> Case:
    model = read_model(folder / "model.onnx")
    return user_case(model, read_inputs(folder / "inputs.npz", model))
