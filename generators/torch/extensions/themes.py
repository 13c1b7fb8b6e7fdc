"""The themes that mix PyTorch's extension points with the ordinary statements.

Each needs something that only a compiler of Python itself preserves, so no exporter gets them.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random

from ....functions.aims import Aims
from ....functions.calling.conditions import Preserved
from ....functions.torch.settings import undoing_settings
from ...building.outline import Outline
from ...building.themes import Kinds
from ..builder import Builder
from ..finishing import runs
from ..statements import arithmetic, transforms, views, writes
from ..tensors import Palette
from ..themes import Theme
from . import (
    autograd_functions,
    checkpoints,
    control_flow,
    custom_operators,
    data_dependent,
    derivatives,
    invalid_inputs,
    nested_tensors,
    optimizers,
    random_numbers,
    subclasses,
)


@dataclass(frozen=True)
class ExtensionTheme(Theme):
    """A theme whose programs may register operators and change PyTorch's settings."""

    needs: Preserved | None = "effects"
    has_empties: bool = False  # whether a statement may give a tensor without elements

    def palette(self, rng: Random, aims: Aims, *, floats: bool) -> Palette:
        palette = super().palette(rng, aims, floats=floats)
        has_empties = palette.has_empties or self.has_empties
        return replace(palette, has_extremes=False, has_empties=has_empties, highest_rank=3)

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        with undoing_settings():
            yield


@dataclass(frozen=True)
class SecondOrderTheme(ExtensionTheme):
    """A theme whose programs are also judged by the gradients of their gradients."""

    def finished(self, builder: Builder, has_later_calls: bool) -> Outline:
        outline = super().finished(builder, has_later_calls)
        text = str(outline)  # these have no second derivative, or ignore `autograd.grad`
        is_once = any(word in text for word in ("once_diff", "reentrant=True", "post_accumulate"))
        return replace(outline, grad=2) if outline.grad and not is_once else outline


@dataclass(frozen=True)
class TrainingTheme(ExtensionTheme):
    """A theme whose programs are called three times, since an optimizer's state shows late."""

    def finished(self, builder: Builder, has_later_calls: bool) -> Outline:
        outline = super().finished(builder, False)
        repeated = replace(outline, later_calls=2 * [outline.inputs])
        return repeated if runs(repeated, builder.aims) else outline


@dataclass(frozen=True)
class RaisingTheme(ExtensionTheme):
    """A theme whose programs have a later call that must raise."""

    needs: Preserved | None = "exceptions"
    only_values: bool = False  # whether the shapes, dtypes and numbers of that call stay valid

    def finished(self, builder: Builder, has_later_calls: bool) -> Outline:
        return invalid_inputs.with_invalid_call(builder, only_values=self.only_values)


_ORDINARY: Kinds = {
    arithmetic.pointwise: 3,
    arithmetic.reduction: 0.7,
    arithmetic.any_operator: 0.7,
    views.view: 2,
    views.no_op: 0.5,
    views.movement: 0.7,
    writes.plain_write: 1.2,
    writes.write_through_view: 0.6,
    writes.subscript_write: 0.6,
    transforms.graph_break: 0.3,
}
_CUSTOM_OPERATORS: Kinds = {
    **_ORDINARY,
    views.view: 4,
    views.shared_argument: 0.3,
    writes.view_scatter: 0.5,
    custom_operators.opaque_operator: 6,
    custom_operators.aliasing_operator: 1,
    custom_operators.differentiable_operator: 0.7,
}
_AUTOGRAD: Kinds = {
    **_ORDINARY,
    autograd_functions.autograd_function: 6,
    autograd_functions.gradient_hook: 3,
    autograd_functions.saved_tensor_hooks: 0.4,
    custom_operators.differentiable_operator: 0.7,
    transforms.with_block: 0.4,
}
_WRAPPERS: Kinds = {
    **_ORDINARY,
    transforms.graph_break: 0,
    subclasses.graph_break_without_gradients: 0.4,
    subclasses.wrapper_argument: 1,
    subclasses.wrapper_use: 1,
}
_OVERRIDES: Kinds = {
    **_ORDINARY,
    arithmetic.product: 0.5,
    subclasses.overriding_argument: 1,
    subclasses.overriding_use: 2,
}
_NESTED: Kinds = {arithmetic.pointwise: 1, nested_tensors.jagged_chain: 0.2}
_CONTROL_FLOW: Kinds = {
    **_ORDINARY,
    control_flow.branches: 2,
    control_flow.loop: 2,
    control_flow.writing_control_flow: 2,
    control_flow.scan: 2,
    control_flow.associative_scan: 0.7,
    control_flow.map_rows: 1,
    control_flow.compile_region: 4,
}
_CHECKPOINTS: Kinds = {
    **_ORDINARY,
    checkpoints.checkpoint: 3,
    checkpoints.recomputation_setting: 2,
    autograd_functions.gradient_hook: 0.5,
    random_numbers.random_operator: 0.5,
}
_DERIVATIVES: Kinds = {
    arithmetic.pointwise: 1,
    views.view: 1,
    writes.plain_write: 1,
    derivatives.nested_transform: 4,
    derivatives.transform_of_two: 2,
    derivatives.dual_numbers: 2,
    derivatives.inner_backward_pass: 3,
}
_TRAINING: Kinds = {arithmetic.pointwise: 1, views.view: 1}
_RANDOM: Kinds = {**_ORDINARY, random_numbers.random_operator: 3, random_numbers.random_write: 2}
_DATA_DEPENDENT: Kinds = {
    arithmetic.pointwise: 1,
    views.view: 1,
    writes.plain_write: 1,
    data_dependent.selection: 4,
    data_dependent.number_from_data: 4,
}
_ANY_OPERATOR: Kinds = {
    arithmetic.any_operator: 8,
    arithmetic.any_operator_in_place: 1,
    views.movement: 1,
    views.view: 1,
}
_INDICES: Kinds = {invalid_inputs.checked_operator: 3, writes.indexed_write: 3, views.movement: 3}
_MIXED: Kinds = {
    **_ORDINARY,
    custom_operators.opaque_operator: 2,
    custom_operators.differentiable_operator: 1,
    autograd_functions.autograd_function: 2,
    autograd_functions.gradient_hook: 1,
    subclasses.wrapper_argument: 0.7,
    control_flow.compile_region: 1,
    checkpoints.checkpoint: 2,
    derivatives.nested_transform: 1,
    derivatives.inner_backward_pass: 0.5,
    random_numbers.random_operator: 1,
}

EXTENSION_THEMES: tuple[Theme, ...] = (
    ExtensionTheme("custom operators", 4, _CUSTOM_OPERATORS, (3, 6), grad=0.08),
    ExtensionTheme(
        "functionalized custom operators",
        3,
        _CUSTOM_OPERATORS,
        (4, 8),
        later_calls=0.2,
        part="functionalization",
    ),
    ExtensionTheme(
        "custom gradients", 5, _AUTOGRAD, (3, 6), floats=True, grad=0.95, part="functionalization"
    ),
    SecondOrderTheme(
        "second derivatives", 1.5, _AUTOGRAD, (2, 5), floats=True, grad=1, part="tracing"
    ),
    ExtensionTheme(
        "wrapper subclasses",
        2.5,
        _WRAPPERS,
        (2, 6),
        subclasses.wrapper_argument,
        grad=0.3,
        later_calls=0.15,
        part="functionalization",
    ),
    ExtensionTheme(
        "overriding subclasses",
        2.5,
        _OVERRIDES,
        (3, 7),
        subclasses.overriding_argument,
        later_calls=0.15,
        part="tracing",
    ),
    ExtensionTheme(
        "nested tensors",
        0.7,
        _NESTED,
        (0, 1),
        nested_tensors.jagged_chain,
        floats=True,
        grad=0.3,
        symbolic=0,
        part="functionalization",
    ),
    ExtensionTheme("higher-order operators", 2, _CONTROL_FLOW, (2, 3), grad=0.15),
    ExtensionTheme(
        "checkpoints",
        2.5,
        _CHECKPOINTS,
        (1, 4),
        checkpoints.checkpoint,
        floats=True,
        grad=1,
        part="decomposition",
    ),
    ExtensionTheme(
        "inner derivatives",
        2.5,
        _DERIVATIVES,
        (1, 2),
        floats=True,
        grad=0.15,
        symbolic=0.05,
        part="decomposition",
    ),
    TrainingTheme(
        "optimizers",
        0.8,
        _TRAINING,
        (0, 1),
        optimizers.optimizer_step,
        floats=True,
        grad=0,
        symbolic=0,
    ),
    ExtensionTheme(
        "random numbers",
        1.5,
        _RANDOM,
        (2, 4),
        random_numbers.random_operator,
        floats=True,
        grad=0.25,
    ),
    ExtensionTheme(
        "data-dependent shapes",
        2.5,
        _DATA_DEPENDENT,
        (1, 2),
        data_dependent.capture_settings,
        later_calls=0.3,
        has_empties=True,
    ),
    RaisingTheme(
        "invalid arguments", 1.5, _ANY_OPERATOR, (1, 1), grad=0, symbolic=0, part="decomposition"
    ),
    RaisingTheme("invalid indices", 0.7, _INDICES, (1, 1), grad=0, only_values=True),
    ExtensionTheme("mixed extensions", 1.8, _MIXED, (2, 4), floats=True, grad=0.6),
)
