"""Fold Constant, ConstantOfShape and Range into constants, as static shapes allow."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tensorhunt.graphs.errors import require
from tensorhunt.graphs.onnx_io import limits
from tensorhunt.graphs.tensors import FLOATS, Array, TensorType, dtype_of, precision

FOLDED_OPS = ("Constant", "ConstantOfShape", "Range")


def fold(proto: onnx.NodeProto, operands: Sequence[Array]) -> Array:
    """Return the tensor that a node of `FOLDED_OPS` makes, or raise `InvalidNode`."""
    if proto.op_type == "Range":
        return _range(proto.output[0], *operands)
    value = _attribute_tensor(proto.attribute[0]) if proto.attribute else np.zeros((), np.float32)
    if proto.op_type == "Constant":
        return value
    shape = tuple(operands[0].ravel().tolist())
    require(value.size == 1 and min(shape, default=0) >= 0, "needs one value and a valid shape")
    limits.check_tensor(proto.output[0], TensorType(dtype_of(value), shape))
    return np.broadcast_to(value.reshape(()), shape)


def _attribute_tensor(attribute: onnx.AttributeProto) -> Array:
    value = helper.get_attribute_value(attribute)
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    require("string" not in attribute.name, "no rule for strings")
    require("sparse" not in attribute.name, "no rule for sparse tensors")
    return np.array(value, "float32" if "float" in attribute.name else "int64")


def _range(name: str, *ends: Array) -> Array:
    dtype = dtype_of(ends[0])
    largest = precision(dtype).whole / 2 if dtype in FLOATS else 2**53
    exact = all(end.size == 1 and abs(end.item()) <= largest and end % 1 == 0 for end in ends)
    require(exact and ends[2] != 0, "no rule unless the range is of exact integers")
    steps = range(*(int(end.item()) for end in ends))
    limits.check_tensor(name, TensorType(dtype, (len(steps),)))
    return np.arange(steps.start, steps.stop, steps.step).astype(dtype)
