"""Derive further inputs for a model from the user's own: other values, and other sizes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import onnx

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import MayTrap, UserError
from tensorhunt.graphs.onnx_io.feeds import declared_input, user_case
from tensorhunt.graphs.running import output_bounds
from tensorhunt.graphs.tensors import FLOATS, Array, dtype_of

_FACTORS = (1, -0.5)
_SMALL = 2  # a dimension of up to this size grows for the second run, and a larger one shrinks

Axis = tuple[str, int]  # an input's name, and the position of one of its axes


def with_other_values(model: onnx.ModelProto, inputs: Mapping[str, Array]) -> Iterator[Case]:
    """Shuffle the elements and scale the floats. Integers stay in place where they have to."""
    rng = np.random.default_rng(0)
    for factor in _FACTORS:
        shuffled = {name: rng.permutation(x.ravel()).reshape(x.shape) for name, x in inputs.items()}
        floats = (name for name, x in inputs.items() if dtype_of(x) in FLOATS)
        scaled = {name: np.asarray(shuffled[name] * factor, inputs[name].dtype) for name in floats}
        if case := _if_valid(model, shuffled | scaled) or _if_valid(model, {**inputs, **scaled}):
            yield case


def with_other_sizes(model: onnx.ModelProto, inputs: Mapping[str, Array]) -> dict[str, Case]:
    """Change each dynamic dimension in turn, as far as the model permits. Keys are as "batch=4"."""
    found = {}
    for dimension, axes in _dynamic_axes(model, inputs).items():
        size = inputs[axes[0][0]].shape[axes[0][1]]
        for other in filter(None, (2 * size, size + 1, size // 2)):
            if case := _if_valid(model, _resized(inputs, axes, other)):
                found[f"{dimension}={other}"] = case
                break
    return found


def at_second_size(case: Case) -> tuple[str, Case] | None:
    """Change all of a user's dynamic dimensions, or else one. The text is as "batch=2, time=9"."""
    if not case.source:
        return None
    model = onnx.load_model_from_string(case.source)
    groups = _dynamic_axes(model, case.inputs)
    for chosen in dict.fromkeys([tuple(groups), *((name,) for name in groups)]) if groups else ():
        inputs, sizes = case.inputs, {}
        for name in chosen:
            size = inputs[groups[name][0][0]].shape[groups[name][0][1]]
            sizes[name] = size + 1 if size <= _SMALL else max(size // 4 + 1, _SMALL)
            inputs = _resized(inputs, groups[name], sizes[name])
        other = _if_valid(model, inputs, case.source)
        # A node whose operands do not fit each other at this size is read as an opaque one.
        if other and len(other.graph.opaque_nodes) <= len(case.graph.opaque_nodes):
            return ", ".join(f"{name}={size}" for name, size in sizes.items()), other
    return None


def has_dynamic_dimensions(case: Case) -> bool:
    return bool(
        case.source and _dynamic_axes(onnx.load_model_from_string(case.source), case.inputs)
    )


def _dynamic_axes(model: onnx.ModelProto, inputs: Mapping[str, Array]) -> dict[str, list[Axis]]:
    """Group the dynamic axes by name. Those without one are grouped by their size."""
    groups = defaultdict(list)
    for value in (value for value in model.graph.input if value.name in inputs):
        for axis, size in enumerate(declared_input(value)[1]):
            if not isinstance(size, int):
                name = size or f"the unnamed size {inputs[value.name].shape[axis]}"
                groups[name].append((value.name, axis))
    return groups


def _resized(inputs: Mapping[str, Array], axes: list[Axis], size: int) -> dict[str, Array]:
    resized = dict(inputs)
    for name, axis in axes:
        if (old := resized[name]).size:
            resized[name] = np.take(old, range(size), axis, mode="wrap")
        else:
            resized[name] = np.resize(old, (*old.shape[:axis], size, *old.shape[axis + 1 :]))
    return resized


def _if_valid(
    model: onnx.ModelProto, inputs: Mapping[str, Array], source: bytes | None = None
) -> Case | None:
    try:
        output_bounds(case := user_case(model, inputs, source=source))
    except (UserError, MayTrap):
        return None
    return case
