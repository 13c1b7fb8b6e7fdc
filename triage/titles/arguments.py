"""Read an argument's dtype, shape and values off the code that a reduction has left for it."""

import ast
import io
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from tensorhunt.functions.case import FunctionCase
from tensorhunt.triage.titles.subjects import Operand

_DTYPE = re.compile(r"(b?float|u?int|complex)\d+\w*|bool")
_FILLS = {"ones": 1, "zeros": 0}
_MOST_VALUES = 4096


def read_argument(case: FunctionCase, code: ast.expr, name: str) -> Operand | None:
    """Return nothing for code whose result cannot be told without running it."""
    with suppress(ValueError, TypeError, KeyError, OverflowError):
        return replace(_operand(case, code), name=name)
    return None


def _operand(case: FunctionCase, code: ast.expr) -> Operand:
    match code:
        case ast.Call(ast.Attribute(ast.Name("torch" | "jnp"), maker), arguments, keywords):
            named = (_dtype(keyword.value) for keyword in keywords if keyword.arg == "dtype")
            return _made(case, maker, arguments, next(named, ""))
        case ast.Call(ast.Attribute(inner, "requires_grad_")):
            return _operand(case, inner)
        case ast.Call(ast.Attribute(inner, "to" | "astype"), [dtype]):
            return replace(_operand(case, inner), dtype=_dtype(dtype), values=None)
        case ast.Call(ast.Attribute(inner, "reshape"), sizes):
            flat, shape = _operand(case, inner), _shape(sizes)
            values = None if flat.values is None else flat.values.reshape(shape)
            return replace(flat, shape=shape if values is None else values.shape, values=values)
    raise ValueError(code)


def _made(case: FunctionCase, maker: str, arguments: list[ast.expr], dtype: str) -> Operand:
    match maker, arguments:
        case "ones" | "zeros" | "rand" | "randn", sizes:
            shape, fill = _shape(sizes), _FILLS.get(maker)
            is_known = fill is not None and np.prod(shape) <= _MOST_VALUES
            return Operand(
                "", dtype or "float32", shape, np.full(shape, fill) if is_known else None
            )
        case "full", [sizes, fill]:
            values = np.broadcast_to(_literal(fill), _shape([sizes]))
        case "arange", ends if max(map(_literal, ends)) <= _MOST_VALUES:
            values = np.arange(*map(_literal, ends))
        case "tensor" | "array", [ast.Call(ast.Attribute(attr="load"), [ast.Constant(str(file))])]:
            values = np.load(io.BytesIO(case.neighbours[file]))
            dtype = dtype or values.dtype.name
        case "tensor" | "array", [given]:
            values = np.array(_literal(given))
        case _:
            raise ValueError(maker)
    is_wide = case.framework == "torch"
    usual = {"b": "bool", "i": "int64" if is_wide else "int32", "f": "float32", "c": "complex64"}
    if not dtype and case.may_change_default_dtype:
        raise ValueError(maker)
    return Operand("", dtype or usual[values.dtype.kind], values.shape, values)


def _dtype(code: ast.expr) -> str:
    name = ast.unparse(code).rpartition(".")[2].rstrip("_")
    if not _DTYPE.fullmatch(name):
        raise ValueError(name)
    return name


def _shape(sizes: list[ast.expr]) -> tuple[int, ...]:
    return tuple(int(size) for given in sizes for size in np.ravel(_literal(given)))


def _literal(code: ast.expr) -> Any:
    match code:
        case ast.Call(ast.Name("float"), [ast.Constant(str(text))]):
            return float(text)
        case ast.List(parts) | ast.Tuple(parts):
            return [_literal(part) for part in parts]
    return ast.literal_eval(code)
