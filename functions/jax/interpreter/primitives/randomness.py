"""Keys and random bits of JAX's default generator, Threefry. Other generators are left to JAX."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from ..errors import NoRule
from ..step import Rule, Step, inherited
from ..tensors import Array, Tensor, aligned, each_run, held, held_dtype, key_data, tensor

_ROTATIONS = ((13, 15, 26, 6), (17, 29, 16, 24))
_PARITY = 0x1BD11BDA


def _encrypted(first_key: Array, second_key: Array, x: Array, y: Array) -> tuple[Array, Array]:
    """Encrypt two words of counter with two words of key, in 20 rounds of Threefry."""
    keys = (first_key, second_key, first_key ^ second_key ^ np.uint32(_PARITY))
    x, y = x + keys[0], y + keys[1]
    for group in range(1, 6):
        for rotation in _ROTATIONS[(group - 1) % 2]:
            x = x + y
            y = x ^ ((y << rotation) | (y >> (32 - rotation)))
        x, y = x + keys[group % 3], y + keys[(group + 1) % 3] + np.uint32(group)
    return x, y


def _threefry(step: Step, *operands: Tensor) -> list[Tensor]:
    return [tensor(word, inherited(operands)) for word in _encrypted(*aligned(operands))]


def _require_default(dtype: Any) -> None:
    if dtype._impl.name != "threefry2x32" or not jax.config.jax_threefry_partitionable:
        raise NoRule(f"the random generator of {dtype}")


def _keys(step: Step, words: Sequence[Array], undefined: Any) -> Tensor:
    keys = np.empty(np.shape(words[0]), held_dtype(step.dtype))
    keys["data"] = np.stack(words, axis=-1)
    return tensor(keys, undefined)


def _stream(step: Step, keys: Tensor) -> tuple[tuple[Array, Array], Array]:
    """Encrypt the number of each new element with each key. Return the words and the mask."""
    _require_default(step.operand_dtype())
    shape = step.params["shape"]
    counters = np.arange(math.prod(shape), dtype=np.uint32).reshape(shape)
    data = keys.runs["data"].reshape(*keys.runs.shape, *(1,) * len(shape), 2)
    words = _encrypted(data[..., 0], data[..., 1], np.zeros_like(counters), counters)
    return words, keys.mask().reshape(data.shape[1:-1])


def _bits(step: Step, keys: Tensor) -> Tensor:
    (high, low), undefined = _stream(step, keys)
    if step.params["bit_width"] == 64:
        return tensor(high.astype(np.uint64) << np.uint64(32) | low, undefined)
    return tensor((high ^ low).astype(step.dtype), undefined)


def _seed(step: Step, seeds: Tensor) -> Tensor:
    _require_default(step.dtype)
    high = seeds.runs >> 32 if seeds.runs.itemsize == 8 else np.zeros_like(seeds.runs)
    return _keys(step, [high.astype(np.uint32), seeds.runs.astype(np.uint32)], seeds.undefined)


def _fold_in(step: Step, keys: Tensor, numbers: Tensor) -> Tensor:
    _require_default(step.dtype)
    records, counters = aligned((keys, numbers))
    data, counters = records["data"], counters.astype(np.uint32)
    words = _encrypted(data[..., 0], data[..., 1], np.zeros_like(counters), counters)
    return _keys(step, words, inherited((keys, numbers)))


def _wrap(step: Step, data: Tensor) -> Tensor:
    runs = each_run(lambda x: held(x, step.eqn.outvars[0].aval), data)
    return tensor(runs, data.mask().any(tuple(range(len(step.shape), len(data.shape)))))


ELEMENTWISE: dict[str, Rule] = {"threefry2x32": _threefry}
RULES: dict[str, Rule] = {
    "random_bits": _bits,
    "random_fold_in": _fold_in,
    "random_seed": _seed,
    "random_split": lambda step, keys: _keys(step, *_stream(step, keys)),
    "random_unwrap": lambda step, keys: key_data(keys),
    "random_wrap": _wrap,
}
