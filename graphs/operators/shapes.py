"""Operators that read a tensor's shape, repeat it, or trade space for channels."""

import math
from typing import Any

import numpy as np

from graphs.bounds import Bounds
from graphs.errors import require
from graphs.operators.layout import movement
from graphs.operators.table import Static, operator
from graphs.tensors import Array, Shape, TensorType


def shape_type(x: TensorType, *, start: int, end: int | None) -> TensorType:
    return TensorType("int64", (len(x.shape[start:end]),))


@operator("Shape", shape_type)
def shape(x: Bounds, *, start: int = 0, end: int | None = None) -> Bounds:
    return Bounds.of(np.array(x.shape[start:end], np.int64))


@operator("Size", lambda x: TensorType("int64", ()))
def size(x: Bounds) -> Bounds:
    return Bounds.of(np.array(math.prod(x.shape), np.int64))


def tile_type(x: TensorType, *, repeats: Shape) -> TensorType:
    require(min(repeats, default=0) >= 0, "a negative count")
    return x.with_shape(size * count for size, count in zip(x.shape, repeats, strict=True))


@operator("Tile", tile_type, {1: Static("repeats")})
def tile(x: Bounds, *, repeats: Shape) -> Bounds:
    return x.moved(lambda array: np.tile(array, repeats))


def depth_to_space_plan(shape: Shape, blocksize: int, mode: str) -> tuple[Shape, Shape]:
    """The shape to split the channels into, and the order that puts the blocks in place."""
    require(blocksize > 0 and mode in ("DCR", "CRD"), "unknown blocks")
    batch, channels, *image = shape
    depth, rest = divmod(channels, blocksize**2)
    require(not rest, "the channels do not fill whole blocks")
    if mode == "DCR":
        return (batch, blocksize, blocksize, depth, *image), (0, 3, 4, 1, 5, 2)
    return (batch, depth, blocksize, blocksize, *image), (0, 1, 4, 2, 5, 3)


def space_to_depth_plan(shape: Shape, blocksize: int, mode: str) -> tuple[Shape, Shape]:
    require(blocksize > 0 and mode in ("DCR", "CRD"), "unknown blocks")
    batch, channels, height, width = shape
    require(height % blocksize == width % blocksize == 0, "the image is not made of whole blocks")
    split = (batch, channels, height // blocksize, blocksize, width // blocksize, blocksize)
    return split, (0, 3, 5, 1, 2, 4) if mode == "DCR" else (0, 1, 3, 5, 2, 4)


@movement("DepthToSpace")
def depth_to_space(x: Array, *, blocksize: int, mode: str = "DCR") -> Array:
    split, perm = depth_to_space_plan(x.shape, blocksize, mode)
    batch, channels, height, width = x.shape
    result = (batch, channels // blocksize**2, height * blocksize, width * blocksize)
    return x.reshape(split).transpose(perm).reshape(result)


@movement("SpaceToDepth")
def space_to_depth(x: Array, *, blocksize: int, mode: str = "DCR") -> Array:
    split, perm = space_to_depth_plan(x.shape, blocksize, mode)
    batch, channels, height, width = x.shape
    result = (batch, channels * blocksize**2, height // blocksize, width // blocksize)
    return x.reshape(split).transpose(perm).reshape(result)


def dropout_type(
    x: TensorType, *, training_mode: bool, ratio: float, **_: Any
) -> tuple[TensorType, ...]:
    require(not training_mode or ratio == 0, "it is random in training")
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
