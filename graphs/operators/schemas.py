"""Look up what the ONNX specification admits, in the schemas of the `onnx` package."""

from functools import cache

import numpy as np
import onnx

from tensorhunt.graphs.tensors import DTYPES, STRING

BASE_OPSET = 18  # by default, a graph is written in the first opset from here on that has its nodes
NEWEST_OPSET = onnx.defs.onnx_opset_version()

DTYPE_ATTRIBUTES = ("to", "output_dtype")  # they hold a dtype's name here, and its code in ONNX

_ONNX_NAMES = {"float32": "float", "float64": "double"}
_VARIADIC = onnx.defs.OpSchema.FormalParameterOption.Variadic


@cache
def dtype_code(dtype: str) -> int:
    return int(onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def dtype_name(code: int) -> str:
    if code == onnx.TensorProto.STRING:
        return STRING
    return str(onnx.helper.tensor_dtype_to_np_dtype(code).name)


@cache
def schema(op: str, opset: int) -> onnx.defs.OpSchema | None:
    try:
        found = onnx.defs.get_schema(op, opset)
    except onnx.defs.SchemaError:
        return None
    return None if found.deprecated else found


@cache
def lowest_opset(
    op: str, operands: tuple[str | None, ...], results: tuple[str, ...], attrs: frozenset[str]
) -> int | None:
    """Return the first opset in which `op` takes these dtypes and attributes, if there is one."""
    for opset in range(BASE_OPSET, NEWEST_OPSET + 1):
        found = schema(op, opset)
        if found and attrs <= set(found.attributes) and takes(found, operands, results):
            return opset
    return None


def takes(
    found: onnx.defs.OpSchema, operands: tuple[str | None, ...], results: tuple[str, ...]
) -> bool:
    """Return whether a schema admits these dtypes, by position. None skips a position."""
    bound: dict[str, str] = {}
    for formals, dtypes in ((found.inputs, operands), (found.outputs, results)):
        if len(dtypes) > len(formals) and formals[-1].option != _VARIADIC:
            return False
        for position, dtype in enumerate(dtypes):
            formal = formals[min(position, len(formals) - 1)]
            if dtype is None:
                continue
            if f"tensor({_ONNX_NAMES.get(dtype, dtype)})" not in formal.types:
                return False
            if bound.setdefault(formal.type_str, dtype) != dtype:
                return False
    return True


@cache
def first_operand_dtypes(op: str) -> tuple[str, ...]:
    """Return the dtypes that the first operand of `op` may have in the newest opset."""
    types = onnx.defs.get_schema(op).inputs[0].types
    return tuple(d for d in DTYPES if f"tensor({_ONNX_NAMES.get(d, d)})" in types)
