"""Turn a program into one script to paste into a report, with its model and inputs inline."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

import onnx
import onnx.parser
import onnx.printer
from onnx import numpy_helper

from compilers.registry import adapter_for
from compilers.spelling import literal
from compilers.trial import Program
from functions.case import FunctionCase
from functions.editing import is_main_part
from graphs.tensors import Array, portable
from triage.findings import Bug

_MOST_ELEMENTS = 256
_MOST_CHARACTERS = 4000


def snippet(program: Program, inputs: Mapping[str, Array]) -> tuple[str, bool]:
    """Return the script, and whether it runs without the bundle's files."""
    lines, alone = [], program.files.keys() <= {"model.onnx"}
    if "model.onnx" in program.files:
        if text := _model_text(program.files["model.onnx"]):
            lines += ["import onnx", "", f'MODEL = """\n{text}\n"""']
            lines += ['onnx.save(onnx.parser.parse_model(MODEL), "model.onnx")']
        alone = alone and bool(text)
    if sum(value.size for value in inputs.values()) <= _MOST_ELEMENTS:
        lines += ["inputs = {", *(f"    {n!r}: {_array(v)}," for n, v in inputs.items()), "}"]
    else:
        lines, alone = [*lines, 'inputs = dict(np.load("inputs.npz"))'], False
    numpy = "" if "import numpy as np" in program.source else "import numpy as np\n"
    return "\n".join([numpy + program.source, "", *lines, "print(build()(inputs))"]), alone


def function_snippet(bug: Bug) -> tuple[str, bool]:
    """Return a function's file, followed by a plain comparison, and whether that stands alone."""
    trial, compiler = bug.trial, adapter_for(bug.trial.target.name).functions
    case = trial.case
    assert compiler and isinstance(case, FunctionCase)
    lines = case.source.splitlines()
    for part in reversed([statement for statement in case.tree.body if is_main_part(statement)]):
        del lines[part.lineno - 1 : part.end_lineno]
    source = "\n".join(lines).rstrip()
    if not re.search(r"(?m)^(def )?f\b", source) and "get_inputs" in source:
        source += "\n\n\nf, inputs = Model(*get_init_inputs()), get_inputs"
    if not re.search(rf"(?m)^import {case.framework}$", source):
        source += f"\n\n\nimport {case.framework}"
    stage = bug.explanation.stage if bug.explanation else ""
    ending = compiler.script(trial.on(case), json.loads(bug.verdict.demands or "{}"), stage)
    return f"{source}\n\n\n{ending}", not case.neighbours


def _array(value: Array) -> str:
    plain = portable(value)
    text = f'np.array({literal(plain.tolist())}, "{plain.dtype}")'
    return text if value.size else f"{text}.reshape({value.shape})"


def _model_text(data: bytes) -> str:
    """Print a model, if the text is short, safe inside a string, and reads back the same."""
    if len(data) > _MOST_CHARACTERS:
        return ""
    model = onnx.load_model_from_string(data)
    text = onnx.printer.to_text(model).strip()
    with suppress(onnx.parser.ParseError):
        again = onnx.parser.parse_model(text)
        if _content(again) == _content(model) and "\\" not in text and '"""' not in text:
            return text
    return ""


def _content(model: onnx.ModelProto) -> list[object]:
    constants = [numpy_helper.to_array(t).tobytes() for t in model.graph.initializer]
    nodes = [
        (node.op_type, [*node.input], [*node.output], [*node.attribute])
        for node in model.graph.node
    ]
    return [constants, nodes]
