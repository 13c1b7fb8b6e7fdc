"""Cases for tests: from text, from the generators, and from `cases/`."""

import json
from pathlib import Path
from random import Random

import numpy as np
import onnx.parser
import yaml

from tensorhunt.generators import dense
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.onnx_io.input_files import read_inputs
from tensorhunt.graphs.onnx_io.model_files import read_model
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.scope import Scope

CASES = Path(__file__).parent / "cases"
COMPILERS = ("onnxruntime", "xla", "tvm", "inductor")
LAYER = """(float[2,3] x) => (float[2,2] y, int64[2] i)
<float[3,2] w = {1, 2, 3, 4, 5, -6}, float[2] b = {0.5, -1}>
{ m = MatMul(x, w) s = Add(m, b) y = Relu(s) i = ArgMax<axis=1, keepdims=0>(y) }"""


def model_from(text, opset=18):
    return onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]>\ng {text}')


def case_from(text, opset=18, **inputs):
    """A case from ONNX text. The inputs take the dtypes that it declares."""
    model = model_from(text, opset)
    dtypes = {
        value.name: onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        for value in model.graph.input
    }
    return user_case(model, {name: np.array(v, dtypes[name]) for name, v in inputs.items()})


def bounds_of(text, *, strict=False, opset=18, **inputs):
    """The bounds of the last output."""
    case = case_from(text, opset, **inputs)
    return evaluate(case, strict=strict)[case.graph.outputs[-1]]


def generated(seed, **scope):
    rng = Random(seed)
    while not (case := dense.generate(rng, Scope(**scope))):
        pass
    return case


def known_path(name):
    return next(CASES.glob(f"*/{name}.onnxtxt"))


def known_model(name):
    """As a command's arguments."""
    return known_path(name), "--inputs", known_path(name).with_suffix(".npz")


def known_case(name):
    path = known_path(name)
    model = read_model(path)
    return user_case(model, read_inputs(path.with_suffix(".npz"), model))


def known_facts(name):
    return json.loads(known_path(name).with_suffix(".json").read_text())


def known_names(folder):
    return sorted(path.stem for path in (CASES / folder).glob("*.onnxtxt"))


def planted_config(folder, budget, tracking=None, **faults):
    """Small graphs of a few operators, so that each fault soon strikes."""
    config = {
        "budget": budget,
        "workers": 2,
        "compilers": [{"name": "planted", "options": faults, "timeout": 2, "memory": "512MB"}],
        "generators": {"dense": 1},
        "graph": {
            "nodes": [1, 3],
            "dtypes": ["float32"],
            "exclude_ops": sorted(set(OPERATORS) - {"Add", "Sub", "Max", *faults.values()}),
        },
        "rewrite": {"enabled": False},
        "reduce": {"time": 6},
        "tracking": tracking,
    }
    (folder / "planted.yaml").write_text(yaml.safe_dump(config))
    return folder / "planted.yaml"
