"""Turn a program into one script to paste into a report, with its model and inputs inline."""

import ast
import json
import re
from base64 import encodebytes
from contextlib import suppress
from dataclasses import replace

import numpy as np
import onnx
import onnx.parser
import onnx.printer
from onnx import numpy_helper

from compilers.registry import adapter_for
from compilers.spelling import literal
from compilers.trial import Program
from functions.case import FunctionCase
from functions.editing import is_main_part
from graphs.onnx_io.arrays import to_npz
from graphs.tensors import Array, portable
from triage.findings import Bug
from triage.registry import form_of

_MOST_ELEMENTS = 256
_MOST_CHARACTERS = 4000
_MOST_SHOWN = 16  # expected elements
_TIGHT = 0.01  # a relative error, from which an absolute one says more


def snippet(bug: Bug, program: Program, ending: str) -> tuple[str, bool]:
    """Return the script, and whether it runs without the bundle's files."""
    inputs, files = bug.trial.case.inputs, dict(program.files)
    imports, lines = {"import numpy as np"}, []
    if "model.onnx" in files and (text := _model_text(files["model.onnx"])):
        imports.add("import onnx")
        lines += [f'onnx.save(onnx.parser.parse_model("""\n{text}\n"""), "model.onnx")']
        del files["model.onnx"]
    if sum(value.size for value in inputs.values()) <= _MOST_ELEMENTS:
        given = ["inputs = {", *(f"    {n!r}: {array_code(v)}," for n, v in inputs.items()), "}"]
    else:
        given, files["inputs.npz"] = ['inputs = dict(np.load("inputs.npz"))'], to_npz(inputs)
    alone = sum(map(len, files.values())) <= _MOST_CHARACTERS
    for name, data in files.items() if alone else ():
        imports |= {"import base64", "import pathlib"}
        encoded = encodebytes(data).decode()
        lines += [f'pathlib.Path({name!r}).write_bytes(base64.b64decode("""\n{encoded}"""))']
    missing = sorted(imports - set(program.source.splitlines()))
    source = re.sub(r"\n{3,}", "\n\n", program.source.strip())
    head = [source, *missing] if source.startswith("from __future__") else [*missing, source]
    return "\n".join([*head, "", *lines, *given, ending]), alone


def assertion(bug: Bug) -> str:
    """Write the lines that run a program, and assert what its worst output should be."""
    call, verdict = "outputs = build()(inputs)", bug.verdict
    if not verdict.kind.is_mismatch:
        return call
    expected = form_of(bug.trial.case).oracle.expected(
        replace(bug.trial, strict=bug.strict), verdict
    )
    if verdict.detail.endswith(f"outputs instead of {len(expected)}"):
        return f"{call}\nassert len(outputs) == {len(expected)}, outputs"
    seen = bug.explanation and bug.explanation.contrast
    name = seen.output if seen and seen.output else verdict.mismatched[0]
    bounds, output = expected[name], f"outputs[{list(expected).index(name)}]"
    if verdict.aspect != "value":
        facts, dtype = f"{output}.dtype, {output}.shape", portable(np.empty(0, bounds.dtype)).dtype
        return f"{call}\nassert ({facts}) == ({dtype.name!r}, {bounds.shape}), ({facts})"
    if seen and (bounds.free.any() or bounds.type.size > _MOST_SHOWN or not bounds.decided.all()):
        output, bounds = (
            f"{output}[{tuple(seen.first)}]",
            bounds.moved(lambda x: np.asarray(x[tuple(seen.first)])),
        )
    values = literal(portable(bounds.sample()).tolist())
    if not (bounds.is_float and bounds.radius.any()):
        return f"{call}\nnp.testing.assert_array_equal({output}, {values})"
    error = bounds.radius + np.abs(bounds.sample().astype(float) - bounds.middle)
    relative = (error / np.maximum(np.abs(bounds.middle), 1e-300)).max()
    tolerance = (
        f"rtol={relative * 1.1:.1e}" if relative < _TIGHT else f"atol={error.max() * 1.1:.1e}"
    )
    return f"{call}\nnp.testing.assert_allclose({output}, {values}, {tolerance})"


def function_snippet(bug: Bug) -> tuple[str, bool]:
    """Return a function's file, followed by a plain comparison, and whether that stands alone."""
    trial, compiler = bug.trial, adapter_for(bug.trial.target.name).functions
    case = trial.case
    assert compiler and isinstance(case, FunctionCase)
    stage = bug.explanation.stage if bug.explanation else ""
    ending = compiler.script(trial.on(case), json.loads(bug.verdict.demands or "{}"), stage)
    return f"{function_source(case)}\n\n\n{ending}", not case.neighbours


def function_source(case: FunctionCase) -> str:
    """Return a function's file without its main part, and with `f` and `inputs` defined."""
    lines = case.source.splitlines()
    for part in reversed([statement for statement in case.tree.body if is_main_part(statement)]):
        del lines[part.lineno - 1 : part.end_lineno]
    if f"import {case.framework}" not in lines:
        first = next((s for s in case.tree.body if _imports(s, case.framework)), None)
        lines.insert(first.lineno - 1 if first else len(lines), f"import {case.framework}")
    source = "\n".join(lines).rstrip()
    if not re.search(r"(?m)^(def )?f\b", source) and "get_inputs" in source:
        source += "\n\n\nf, inputs = Model(*get_init_inputs()), get_inputs"
    return source


def _imports(statement: ast.stmt, package: str) -> bool:
    return bool(re.match(rf"(import|from) {package}\b", ast.unparse(statement)))


def array_code(value: Array) -> str:
    plain = portable(value)
    if value.size > _MOST_SHOWN and plain.tobytes() == plain.ravel()[:1].tobytes() * value.size:
        return f'np.full({value.shape}, {literal(plain.ravel()[0].item())}, "{plain.dtype}")'
    text = f'np.array({literal(plain.tolist())}, "{plain.dtype}")'
    return text if value.size else f"{text}.reshape({value.shape})"


def _model_text(data: bytes) -> str:
    """Print a model, if the text is short, safe inside a string, and reads back the same."""
    if len(data) > _MOST_CHARACTERS:
        return ""
    model = onnx.load_model_from_string(data)
    if not all(all(tensor.dims) for tensor in model.graph.initializer):
        return ""  # the text form stores an empty constant otherwise, which can hide the bug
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
