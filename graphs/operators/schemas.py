"""What the ONNX specification admits, asked of the `onnx` package itself."""

from functools import cache

import numpy as np
import onnx

from graphs.tensors import DTYPES

BASE_OPSET = (
    18  # graphs are written in the lowest opset from this one on, unless they ask for another
)
NEWEST_OPSET = onnx.defs.onnx_opset_version()

DTYPE_ATTRIBUTES = ("to", "output_dtype")  # they hold a dtype's name here, and its code in ONNX

_SPELLED = {"float32": "float", "float64": "double"}
_VARIADIC = onnx.defs.OpSchema.FormalParameterOption.Variadic


@cache
def dtype_code(dtype: str) -> int:
    return int(onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def dtype_name(code: int) -> str:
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
    """The first opset in which `op` takes these dtypes, by position, and these attributes."""
    for opset in range(BASE_OPSET, NEWEST_OPSET + 1):
        found = schema(op, opset)
        if found and attrs <= set(found.attributes) and takes(found, operands, results):
            return opset
    return None


def takes(
    found: onnx.defs.OpSchema, operands: tuple[str | None, ...], results: tuple[str, ...]
) -> bool:
    bound: dict[str, str] = {}
    for formals, dtypes in ((found.inputs, operands), (found.outputs, results)):
        if len(dtypes) > len(formals) and formals[-1].option != _VARIADIC:
            return False
        for position, dtype in enumerate(dtypes):
            formal = formals[min(position, len(formals) - 1)]
            if dtype is None:
                continue
            if f"tensor({_SPELLED.get(dtype, dtype)})" not in formal.types:
                return False
            if bound.setdefault(formal.type_str, dtype) != dtype:
                return False
    return True


@cache
def first_operand_dtypes(op: str) -> tuple[str, ...]:
    """The dtypes that `op` takes first, in the newest opset."""
    types = onnx.defs.get_schema(op).inputs[0].types
    return tuple(d for d in DTYPES if f"tensor({_SPELLED.get(d, d)})" in types)
