"""Derive further inputs for a model from the user's own, to verify a workaround on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import onnx

from graphs.case import Case
from graphs.errors import MayTrap, UserError
from graphs.onnx_io.feeds import declared_input, user_case
from graphs.reference import evaluate
from graphs.tensors import FLOATS, Array, dtype_of

_FACTORS = (1, -0.5)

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
        shape = resized[name].shape
        resized[name] = np.resize(resized[name], (*shape[:axis], size, *shape[axis + 1 :]))
    return resized


def _if_valid(model: onnx.ModelProto, inputs: Mapping[str, Array]) -> Case | None:
    try:
        evaluate(case := user_case(model, inputs), outputs_only=True)
    except (UserError, MayTrap):
        return None
    return case
