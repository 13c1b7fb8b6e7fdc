"""A program as one script to paste into a report: its model and its inputs are written out."""

from collections.abc import Mapping
from contextlib import suppress

import onnx
import onnx.parser
import onnx.printer
from onnx import numpy_helper

from compilers.spelling import literal
from compilers.trial import Program
from graphs.tensors import Array, portable

_MOST_ELEMENTS = 256
_MOST_CHARACTERS = 4000


def snippet(program: Program, inputs: Mapping[str, Array]) -> tuple[str, bool]:
    """The script, and whether it stands alone. If not, it needs the bundle's files."""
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
    numpy = "import numpy as np\n" * ("import numpy as np" not in program.source)
    return "\n".join([numpy + program.source, "", *lines, "print(build()(inputs))"]), alone


def _array(value: Array) -> str:
    plain = portable(value)
    text = f'np.array({literal(plain.tolist())}, "{plain.dtype}")'
    return text if value.size else f"{text}.reshape({value.shape})"


def _model_text(data: bytes) -> str:
    """Empty unless it is short, harmless inside a string, and reads back as the same model."""
    if len(data) > _MOST_CHARACTERS:
        return ""
    model = onnx.load_model_from_string(data)
    text = onnx.printer.to_text(model).strip()
    with suppress(onnx.parser.ParseError):
        again = onnx.parser.parse_model(text)
        if _essence(again) == _essence(model) and "\\" not in text and '"""' not in text:
            return text
    return ""


def _essence(model: onnx.ModelProto) -> list[object]:
    constants = [numpy_helper.to_array(t).tobytes() for t in model.graph.initializer]
    nodes = [
        (node.op_type, [*node.input], [*node.output], [*node.attribute])
        for node in model.graph.node
    ]
    return [constants, nodes]
