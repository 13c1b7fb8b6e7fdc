"""Passes that simplify attributes, dtypes and values."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from graphs.case import Case
from graphs.operators.schemas import BASE_OPSET
from graphs.retyping import retyped
from graphs.tensors import Array, dtype_of
from reducers.graph.edits import edit, editable_leaves, leaves, with_leaves, with_node
from reducers.graph.order import PLAIN_DTYPES, ramp
from reducers.search import Edit

_ELEMENTS_ONE_BY_ONE = 4


def drop_attributes(case: Case) -> Iterator[Edit[Case]]:
    for node in case.graph.nodes:
        yield from (_drop_attribute(node.id, key) for key in node.attrs if key not in node.wires)


@edit
def _drop_attribute(case: Case, name: str, key: str) -> Case | None:
    node = case.graph.producers.get(name)
    if node is None or any(other.opaque for other in case.graph.nodes):
        return None
    return with_node(case, replace(node, attrs={k: v for k, v in node.attrs.items() if k != key}))


def use_usual_opset(case: Case) -> Iterator[Edit[Case]]:
    if not any(node.opaque for node in case.graph.nodes):
        yield lambda later: later.edited(opset=BASE_OPSET)


def simplify_dtypes(case: Case) -> Iterator[Edit[Case]]:
    """Replace one dtype by a plainer one throughout."""
    if not any(node.opaque for node in case.graph.nodes):
        for old in dict.fromkeys(type_.dtype for type_ in case.graph.types.values()):
            yield from (_retype(old, new) for new in PLAIN_DTYPES)


@edit
def _retype(case: Case, old: str, new: str) -> Case:
    with np.errstate(all="ignore"):
        values = {n: v.astype(new) for n, v in editable_leaves(case).items() if dtype_of(v) == old}
    return with_leaves(case, values, lambda node: retyped(node, {old: new}))


def free_constants(case: Case) -> Iterator[Edit[Case]]:
    """Make a constant an input, so that those that remain are known to matter."""
    yield from (_free(name) for name in editable_leaves(case) if name in case.graph.constants)


@edit
def _free(case: Case, name: str) -> Case | None:
    constants = dict(case.graph.constants)
    if name not in constants:
        return None
    return case.edited(inputs={**case.inputs, name: constants.pop(name)}, constants=constants)


def simplify_values(case: Case) -> Iterator[Edit[Case]]:
    """All ones, then a ramp, then a few small numbers."""
    values = editable_leaves(case)
    for simpler in (np.ones_like, ramp, _small):
        yield _revalue(tuple(values), simpler)
    for name, value in values.items():
        yield from (_revalue((name,), simpler) for simpler in (np.ones_like, ramp, _small))
        step = max(value.size // _ELEMENTS_ONE_BY_ONE, 1)
        yield from (_revalue((name,), _ones_at(i, i + step)) for i in range(0, value.size, step))


@edit
def _revalue(case: Case, names: tuple[str, ...], simpler: Callable[[Array], Array]) -> Case:
    values = {name: np.asarray(simpler(old)) for name, old in leaves(case).items() if name in names}
    return with_leaves(case, values)


def _small(value: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.clip(np.rint(np.nan_to_num(value.astype(np.float64))), -9, 9).astype(value.dtype)


def _ones_at(start: int, stop: int) -> Callable[[Array], Array]:
    def simpler(value: Array) -> Array:
        result = value.copy()
        result.flat[start:stop] = 1
        return result

    return simpler
