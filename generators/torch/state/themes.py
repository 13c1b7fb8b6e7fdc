"""The themes about state that must be guarded, and about Python's semantics under tracing."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import Random

import torch

from ....functions.aims import Aims
from ...building.outline import Outline
from ...building.themes import Kinds
from ..builder import Builder
from ..statements import arithmetic, transforms, views, writes
from ..tensors import Palette
from ..themes import Theme
from . import arguments, classes, control, guards, modes, modules, queries, semantics
from .changes import finished_with_changes


@dataclass(frozen=True)
class StateTheme(Theme):
    """A theme with small tensors, each of whose later calls changes one thing."""

    grad: float = 0
    later_calls: float = 1
    most_calls: int = 3  # after the first
    of_arguments: float = 0.1  # the share of later calls that change an argument, and no state
    forgets: bool = False  # whether Dynamo drops its compiled code before each later call
    has_any_dtype: bool = False

    def palette(self, rng: Random, aims: Aims, *, floats: bool) -> Palette:
        dtypes = super().palette(rng, aims, floats=floats).dtypes
        sizes = tuple(rng.choices((2, 3, 4, 5), k=2))
        return Palette(sizes, dtypes if self.has_any_dtype else (torch.float32,), False, False, 2)

    def finished(self, builder: Builder, has_later_calls: bool) -> Outline:
        count = self.most_calls if has_later_calls else 0
        return finished_with_changes(
            builder, count, of_arguments=self.of_arguments, forgets=self.forgets
        )


_TENSORS: Kinds = {arithmetic.pointwise: 0.5, writes.plain_write: 0.2, transforms.graph_break: 0.4}
_EXPRESSIONS: Kinds = {
    **_TENSORS,
    semantics.expression: 9,
    semantics.variable: 2,
    semantics.mutation: 1.5,
    semantics.failing_expression: 0.25,
}
_QUERIES: Kinds = {
    **_TENSORS,
    views.view: 1,
    queries.tensor_query: 5,
    queries.argument_query: 1,
    queries.numpy_call: 3,
}
_ARGUMENTS: Kinds = {
    arithmetic.pointwise: 3,
    arithmetic.any_operator: 2,
    views.view: 2,
    views.no_op: 1,
    writes.plain_write: 2,
    queries.argument_query: 2,
    arguments.complex_argument: 0.7,
}
_SHARING: Kinds = {
    arithmetic.pointwise: 3,
    views.view: 1,
    views.shared_argument: 0.3,
    writes.plain_write: 5,
    writes.subscript_write: 2,
    writes.write_through_view: 1,
    writes.out_argument: 0.4,
    writes.list_write: 0.4,
    transforms.graph_break: 0.3,
}
_CACHED: Kinds = {
    **_ARGUMENTS,
    arguments.windows: 0.5,
    guards.stored_value: 2,
    guards.passed_value: 1,
    modes.mode: 2,
    modules.changing_module: 1,
}

_GUARDS = StateTheme("", 0, {}, (1, 2), semantics.tensor_work, "recompiles", part="tracing")
_PYTHON = replace(_GUARDS, needs="effects", later_calls=0.15, most_calls=1)
_TENSOR_ARGUMENTS = replace(
    _GUARDS, opening=None, grad=0.15, has_any_dtype=True, most_calls=2, part="functionalization"
)

STATE_THEMES: tuple[Theme, ...] = (
    replace(
        _GUARDS,
        name="guards",
        weight=11,
        kinds={guards.stored_value: 5, guards.passed_value: 1, transforms.graph_break: 0.3},
    ),
    replace(
        _GUARDS,
        name="module state",
        weight=4,
        kinds={modules.changing_module: 1},
        steps=(1, 1),
        opening=None,
    ),
    replace(_GUARDS, name="modes", weight=2, kinds={modes.mode: 1}, part="functionalization"),
    replace(_TENSOR_ARGUMENTS, name="changing arguments", weight=3, kinds=_ARGUMENTS, steps=(2, 4)),
    replace(
        _TENSOR_ARGUMENTS,
        name="shared storage",
        weight=4,
        kinds=_SHARING,
        steps=(2, 5),
        opening=arguments.windows,
        symbolic=0.25,
        later_calls=0.12,
    ),
    replace(
        _TENSOR_ARGUMENTS,
        name="warm cache",
        weight=1,
        kinds=_CACHED,
        steps=(2, 3),
        of_arguments=0.5,
        forgets=True,
        part="",
    ),
    replace(_PYTHON, name="expressions", weight=7, kinds=_EXPRESSIONS, steps=(3, 6)),
    replace(_PYTHON, name="control flow", weight=5, kinds={control.control_flow: 1}),
    replace(
        _PYTHON,
        name="classes",
        weight=5,
        kinds={classes.special_methods: 2, classes.record: 1},
        steps=(1, 1),
    ),
    replace(
        _PYTHON, name="tensor queries", weight=3, kinds=_QUERIES, steps=(3, 5), has_any_dtype=True
    ),
)
