"""Operators that read a tensor's shape, repeat it, or trade space for channels."""

import math
from functools import partial
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.layout import data_movement
from tensorhunt.graphs.operators.registry import Static, operator
from tensorhunt.graphs.tensors import Array, Shape, TensorType


@operator("Shape", lambda x, start, end: TensorType("int64", (len(x.shape[start:end]),)))
def shape(x: Bounds, *, start: int = 0, end: int | None = None) -> Bounds:
    return Bounds.of(np.array(x.shape[start:end], np.int64))


@operator("Size", lambda x: TensorType("int64", ()))
def size(x: Bounds) -> Bounds:
    return Bounds.of(np.array(math.prod(x.shape), np.int64))


def tile_type(x: TensorType, *, repeats: Shape) -> TensorType:
    require(min(repeats, default=0) >= 0, "`repeats` must not be negative")
    return x.with_shape(size * count for size, count in zip(x.shape, repeats, strict=True))


@operator("Tile", tile_type, {1: Static("repeats")})
def tile(x: Bounds, *, repeats: Shape) -> Bounds:
    return x.moved(lambda array: np.tile(array, repeats))


def block_plan(op: str, shape: Shape, size: int, mode: str) -> tuple[Shape, Shape, Shape]:
    """Return the reshape, permutation and last reshape that do DepthToSpace or SpaceToDepth."""
    require(size > 0 and mode in ("DCR", "CRD"), "needs a positive block size and DCR or CRD")
    batch, channels, height, width = shape
    if op == "SpaceToDepth":
        require(height % size == width % size == 0, "the image is not made of whole blocks")
        split = (batch, channels, height // size, size, width // size, size)
        perm = (0, 3, 5, 1, 2, 4) if mode == "DCR" else (0, 1, 3, 5, 2, 4)
        return split, perm, (batch, channels * size**2, height // size, width // size)
    depth, rest = divmod(channels, size**2)
    require(not rest, "the channels do not fill whole blocks")
    result = (batch, depth, height * size, width * size)
    if mode == "DCR":
        return (batch, size, size, depth, height, width), (0, 3, 4, 1, 5, 2), result
    return (batch, depth, size, size, height, width), (0, 1, 4, 2, 5, 3), result


def _move_blocks(op: str, x: Array, *, blocksize: int, mode: str = "DCR") -> Array:
    split, perm, result = block_plan(op, x.shape, blocksize, mode)
    return x.reshape(split).transpose(perm).reshape(result)


data_movement("DepthToSpace")(partial(_move_blocks, "DepthToSpace"))
data_movement("SpaceToDepth")(partial(_move_blocks, "SpaceToDepth"))


def dropout_type(
    x: TensorType, *, training_mode: bool, ratio: float, **_: Any
) -> tuple[TensorType, ...]:
    require(not training_mode or ratio == 0, "its result is random in training mode")
    return x, x.with_dtype("bool")


@operator(
    "Dropout",
    dropout_type,
    {1: Static("ratio", "float32", scalar=True), 2: Static("training_mode", "bool", scalar=True)},
)
def dropout(
    x: Bounds, *, ratio: float = 0.5, training_mode: bool = False, seed: int = 0
) -> tuple[Bounds, ...]:
    return x, Bounds.of(np.ones(x.shape, bool))
