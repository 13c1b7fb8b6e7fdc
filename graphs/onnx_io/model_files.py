"""Read a user's model file, and refuse one that is broken or past the size limits."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import onnx
import onnx.parser
from google.protobuf.message import DecodeError
from onnx import external_data_helper

from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.onnx_io import limits
from tensorhunt.graphs.onnx_io.opaque import STANDARD_DOMAINS, subgraphs
from tensorhunt.graphs.operators.schemas import NEWEST_OPSET
from tensorhunt.graphs.tensors import TensorType

OLDEST_OPSET = 7  # earlier opsets have other rules for broadcasting


class NotAModel(UserError):
    """Raised for a file that holds no ONNX model at all."""


def read_model(path: Path) -> onnx.ModelProto:
    """Read the model in a `.onnx` or `.onnxtxt` file, and load its external weights."""
    try:
        if path.stat().st_size > limits.MODEL_BYTES:
            raise UserError(f"{path} is larger than 2 GiB; check a part of the model")
        data = path.read_bytes()
        is_text = path.suffix.lower() == ".onnxtxt"
        model = _parse_text(data, path) if is_text else onnx.load_model_from_string(data)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    except (DecodeError, UnicodeError, onnx.parser.ParseError) as error:
        raise NotAModel(
            f"{path} is truncated or is not an ONNX model: {summarize(error)}"
        ) from error
    if not model.graph.output:
        raise NotAModel(f"{path} holds no ONNX graph with outputs; export the model again")
    _check_opset(model, path)
    tensors = _checked_tensors(model, path)
    _load_weights([t for t in tensors if external_data_helper.uses_external_data(t)], path)
    try:
        onnx.checker.check_model(model)
    except (onnx.checker.ValidationError, ValueError) as error:
        raise UserError(f"{path} is not a valid ONNX model: {summarize(error)}") from error
    return model


def summarize(error: Exception) -> str:
    """Return an error's message on one line, with its middle cut out if it is long."""
    text = error.args[0] if error.args else error
    text = text.decode(errors="replace") if isinstance(text, bytes) else str(error)
    words = " ".join(text.split())
    return words if len(words) <= 400 else f"{words[:200]} ... {words[-200:]}"


def _parse_text(data: bytes, path: Path) -> onnx.ModelProto:
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    brackets = re.findall(r"[({)}]", re.sub(r'"(?:[^"\\]|\\.)*"|#.*', "", text))
    if max(accumulate(1 if b in "({" else -1 for b in brackets), default=0) > 4 * limits.NESTING:
        raise UserError(f"{path} nests more than {limits.NESTING} levels deep; flatten the model")
    try:
        return onnx.parser.parse_model(text)
    except (IndexError, RuntimeError, ValueError) as error:  # a number that the parser cannot hold
        raise onnx.parser.ParseError(str(error)) from error


def _check_opset(model: onnx.ModelProto, path: Path) -> None:
    for entry in model.opset_import:
        if entry.domain in STANDARD_DOMAINS and not OLDEST_OPSET <= entry.version <= NEWEST_OPSET:
            raise UserError(
                f"{path} uses opset {entry.version}; convert it to one from {OLDEST_OPSET} to "
                f"{NEWEST_OPSET} with onnx.version_converter"
            )


def _checked_tensors(model: onnx.ModelProto, path: Path) -> list[onnx.TensorProto]:
    """Return every tensor stored in the model. Raise `UserError` if it is past a size limit."""
    tensors = list(model.graph.initializer)
    level = [*model.graph.node, *(node for function in model.functions for node in function.node)]
    nodes = 0
    for _ in range(limits.NESTING + 1):
        nodes += len(level)
        if nodes > limits.NODES:
            raise UserError(f"{path} has more than {limits.NODES:,} nodes; check a part of it")
        tensors += [a.t for node in level for a in node.attribute if a.HasField("t")]
        bodies = [body for node in level for body in subgraphs(node)]
        tensors += [tensor for body in bodies for tensor in body.initializer]
        level = [node for body in bodies for node in body.node]
    if level:
        raise UserError(f"{path} nests more than {limits.NESTING} levels deep; flatten the model")
    for tensor in tensors:
        limits.check_tensor(tensor.name, TensorType("weights", tuple(tensor.dims)))
    return tensors


def _load_weights(tensors: list[onnx.TensorProto], path: Path) -> None:
    """Find all external weights, and read them only if they are within the limit."""
    places = []
    for tensor in tensors:
        where = {entry.key: entry.value for entry in tensor.external_data}
        with _reading_weights(path, location := where.get("location", "")):
            file, offset = _weights_file(path, location), int(where.get("offset", 0))
            rest = file.stat().st_size - offset
            places.append((location, file, offset, int(where.get("length", rest)), rest))
    if path.stat().st_size + sum(max(place[3], 0) for place in places) > limits.MODEL_BYTES:
        raise UserError(f"{path} has more than 2 GiB of weights; check a part of it")
    for tensor, (location, file, offset, length, rest) in zip(tensors, places, strict=True):
        with _reading_weights(path, location):
            if not file.is_file() or not 0 <= length <= rest:
                raise ValueError("the file is too short")
            with file.open("rb") as stream:
                stream.seek(offset)
                tensor.raw_data = stream.read(length)
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")


def _weights_file(path: Path, location: str) -> Path:
    """Find a file of weights in the model's folder, or beside the file that the model links to."""
    folder = path.parent.resolve()
    file = (folder / location).resolve()
    if not (file.is_relative_to(folder) or file.parent == path.resolve().parent):
        raise UserError(
            f"{path} keeps weights in {location!r}, outside its own folder; save the model with "
            "its data beside it"
        )
    return file


@contextmanager
def _reading_weights(path: Path, location: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        problem = error.strerror if isinstance(error, OSError) else error
        raise UserError(
            f"cannot read the weights of {path} from {location!r}: {problem}"
        ) from error
