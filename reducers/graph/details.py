"""Passes that simplify a graph's attributes, opset, dtypes and values."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.retyping import retyped
from tensorhunt.graphs.operators.schemas import BASE_OPSET
from tensorhunt.graphs.tensors import Array, dtype_of
from tensorhunt.reducers.graph.edits import edit, editable_leaves
from tensorhunt.reducers.graph.order import PLAIN_DTYPES, ramp, small_integers
from tensorhunt.reducers.search import Edit

_CHUNKS = 4  # how many parts of a tensor are set to ones separately


def drop_attributes(case: Case) -> Iterator[Edit[Case]]:
    for node in case.graph.nodes:
        yield from (_drop_attribute(node.id, key) for key in node.attrs if key not in node.wires)


@edit
def _drop_attribute(case: Case, name: str, key: str) -> Case | None:
    node = case.graph.producers.get(name)
    if node is None or case.graph.opaque_nodes:
        return None
    return case.with_node(replace(node, attrs={k: v for k, v in node.attrs.items() if k != key}))


def use_usual_opset(case: Case) -> Iterator[Edit[Case]]:
    if not case.graph.opaque_nodes:
        yield lambda later: later.edited(opset=BASE_OPSET)


def simplify_dtypes(case: Case) -> Iterator[Edit[Case]]:
    """Replace one dtype by a plainer one throughout."""
    if not case.graph.opaque_nodes:
        for old in dict.fromkeys(type_.dtype for type_ in case.graph.types.values()):
            yield from (_retype(old, new) for new in PLAIN_DTYPES)


@edit
def _retype(case: Case, old: str, new: str) -> Case:
    with np.errstate(all="ignore"):
        values = {n: v.astype(new) for n, v in editable_leaves(case).items() if dtype_of(v) == old}
    return case.with_leaves(values, lambda node: retyped(node, {old: new}))


def constants_to_inputs(case: Case) -> Iterator[Edit[Case]]:
    """Turn each constant into an input, so that the constants that remain are known to matter."""
    return (_constant_to_input(n) for n in editable_leaves(case) if n in case.graph.constants)


@edit
def _constant_to_input(case: Case, name: str) -> Case | None:
    constants = dict(case.graph.constants)
    if name not in constants:
        return None
    return case.edited(inputs={**case.inputs, name: constants.pop(name)}, constants=constants)


def simplify_values(case: Case) -> Iterator[Edit[Case]]:
    """Try ones, a ramp and small integers, in all leaves and then in each; then ones in chunks."""
    values = editable_leaves(case)
    fills = (np.ones_like, ramp, small_integers)
    yield from (_map_values(tuple(values), fill) for fill in fills)
    for name, value in values.items():
        yield from (_map_values((name,), fill) for fill in fills)
        step = max(value.size // _CHUNKS, 1)
        for start in range(0, value.size, step):
            yield _map_values((name,), partial(_with_ones, start, start + step))


@edit
def _map_values(case: Case, names: tuple[str, ...], simpler: Callable[[Array], Array]) -> Case:
    values = {name: np.asarray(simpler(old)) for name, old in case.leaves.items() if name in names}
    return case.with_leaves(values)


def _with_ones(start: int, stop: int, value: Array) -> Array:
    result = value.copy()
    result.flat[start:stop] = 1
    return result
