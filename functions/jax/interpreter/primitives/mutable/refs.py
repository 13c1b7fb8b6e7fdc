"""Read and write mutable arrays with NumPy's indexing. JAX's own rewriting of them is not used."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from ...errors import NoRule
from ...step import Rule, Step
from ...tensors import Array, Ref, Tensor, moved, tensor, undefined_like


def places_in(shape: Sequence[int]) -> Array:
    """Number the elements of an array, so that indexing the numbers tells which ones are meant."""
    return np.arange(math.prod(shape)).reshape(shape)


def read(whole: Tensor, places: Array) -> Tensor:
    return moved(lambda x: np.asarray(x.ravel()[places]), whole)


def written(whole: Tensor, places: Array, values: Tensor) -> Tensor:
    def write(x: Array, new: Array) -> Array:
        result = x.flatten()
        result[places] = new
        return result.reshape(x.shape)

    return moved(write, whole, values)


def _places(step: Step, ref: Tensor, indices: Sequence[Tensor]) -> Array:
    """Return the places that a chain of views selects. Raises `NoRule` if they are not certain."""
    if not isinstance(ref, Ref) or any(x.unknown() is not None for x in indices):
        raise NoRule(f"{step.name} of an outer ref, or at an unknown index")
    places = places_in(ref.shape)
    for view in jax.tree.unflatten(step.params["tree"], [x.true for x in indices]):
        kind = type(view).__name__
        if kind == "NDIndexer":
            places = np.asarray(places[tuple(map(_index, view.indices, places.shape))])
        elif kind == "ReshapeTransform":
            places = places.reshape(view.shape)
        else:
            raise NoRule(f"{step.name} through a {kind}")
    return places


def _index(index: Any, length: int) -> Any:
    if hasattr(index, "stride"):
        start, size = int(index.start), int(index.size)
        if start >= 0 and start + (size - 1) * index.stride < length:
            return slice(start, start + size * index.stride, index.stride)
    elif np.all((-length <= (numbers := np.asarray(index, np.int64))) & (numbers < length)):
        return numbers
    raise NoRule("an index outside a ref")


def _get(step: Step, ref: Ref, *indices: Tensor) -> Tensor:
    places = _places(step, ref, indices)
    return read(ref.content, places)


def _store(step: Step, ref: Ref, places: Array, values: Tensor) -> None:
    result = written(ref.content, places, values)
    counts = np.bincount(places.ravel(), minlength=result.true.size).reshape(result.shape)
    undefined = step.undefine(result.undefined, counts > 1, "{} is written twice")
    ref.store(tensor(result.runs, undefined))


def _swap(step: Step, ref: Ref, values: Tensor, *indices: Tensor) -> Tensor:
    places = _places(step, ref, indices)
    old = read(ref.content, places)
    _store(step, ref, places, values)
    return old


def _add_update(step: Step, ref: Ref, values: Tensor, *indices: Tensor) -> list[Tensor]:
    places, aval = _places(step, ref, indices), step.eqn.invars[1].aval
    addition = jax.make_jaxpr(jax.lax.add)(aval, aval)
    _store(step, ref, places, *step.call(addition, [read(ref.content, places), values]))
    return []


def _freeze(step: Step, ref: Tensor) -> Tensor:
    if not isinstance(ref, Ref):
        raise NoRule("freeze of an outer ref")
    return ref.content


RULES: dict[str, Rule] = {
    "addupdate": _add_update,
    "empty_ref": lambda step: Ref.holding(undefined_like(step.eqn.outvars[0].aval)),
    "freeze": _freeze,
    "get": _get,
    "new_ref": lambda step, initial: Ref.holding(initial),
    "swap": _swap,
}
