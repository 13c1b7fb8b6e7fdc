"""The mixes of statements and settings for large tensors: one set for GPUs, and one for CPUs."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from random import Random

from ....functions.aims import Aims, Topic
from ...building.builder import FunctionBuilder
from ...building.themes import Kinds
from ..builder import Builder
from ..statements import arithmetic, views, writes
from ..tensors import Palette
from ..themes import THEMES, Theme
from . import attention, elementwise, indices, layouts, products, reductions, updates
from .shapes import LargePalette


@dataclass(frozen=True)
class LargeTheme(Theme):
    """A mix of statements on large tensors, with the topics whose settings suit it."""

    grad: float = 0.07
    options: float = 0.12
    symbolic: float = 0.12
    later_calls: float = 0.1
    topics: tuple[tuple[Topic, float], ...] = (("tiling", 0.15), ("reductions", 0.12))  # chances
    odd_values: bool = False

    def palette(self, rng: Random, aims: Aims, *, floats: bool) -> Palette:
        if not aims.thresholds:
            return super().palette(rng, aims, floats=floats)
        return LargePalette.around(rng, aims.thresholds, floats=floats, odd_values=self.odd_values)

    def fill(self, builder: FunctionBuilder) -> None:
        assert isinstance(builder, Builder)
        is_intricate = builder.outline.grad or builder.is_symbolic
        for topic, chance in self.topics:
            # Choosing tiles for intricate index expressions can take a minute.
            builder.aim_at(topic, chance / 4 if is_intricate and topic == "tiling" else chance)
        super().fill(builder)


@dataclass(frozen=True)
class GpuTheme(LargeTheme):
    """A mix of statements that may need what PyTorch offers only on a GPU."""

    def surroundings(self) -> AbstractContextManager[None]:
        from ....functions.torch.kernels.attention import attending_as_on_a_gpu  # since torch 2.5

        return attending_as_on_a_gpu()


_ANY: Kinds = {
    elementwise.chain: 1,
    elementwise.meeting: 1,
    elementwise.narrow_storage: 0.15,
    reductions.reduction: 1,
    layouts.transposition: 0.6,
    layouts.regrouping: 0.4,
    layouts.part: 0.4,
    layouts.joining: 0.3,
    layouts.broadcast: 0.3,
    updates.self_update: 0.2,
    indices.lookup: 0.2,
    arithmetic.any_operator: 0.4,
}
_REDUCTIONS: Kinds = {
    **_ANY,
    reductions.reduction: 3,
    reductions.several_reductions: 3,
    reductions.successive_reductions: 2,
    reductions.crossed_reductions: 2,
    reductions.grouped_reduction: 2,
    reductions.norm: 2,
}
_NORMS: Kinds = {**_ANY, reductions.norm: 8, layouts.windows: 1, reductions.scan: 0.5}
_SCANS: Kinds = {**_ANY, reductions.scan: 4, reductions.sort: 2}
_LAYOUTS: Kinds = {
    **_ANY,
    layouts.transposition: 3,
    layouts.regrouping: 4,
    layouts.stencil: 2,
    layouts.part: 1.5,
    layouts.joining: 2.5,
    layouts.padding: 1.5,
    layouts.broadcast: 1.5,
    layouts.windows: 1,
    reductions.reduction: 2,
    views.view: 1,
    views.movement: 1,
}
_UPDATES: Kinds = {
    **_ANY,
    updates.self_update: 4,
    updates.partial_update: 3,
    updates.exchange: 1.5,
    updates.accumulation: 3,
    writes.indexed_write: 2,
    writes.subscript_write: 1,
    writes.write_through_view: 1,
    writes.view_scatter: 0.5,
}
_INDICES: Kinds = {
    **_ANY,
    indices.position_arithmetic: 6,
    indices.lookup: 4,
    indices.selection: 1,
    layouts.padding: 1,
}
_LISTS: Kinds = {
    elementwise.list_arithmetic: 2,
    reductions.unrelated_work: 4,
    elementwise.meeting: 0.5,
    reductions.reduction: 1,
    updates.self_update: 0.5,
    updates.exchange: 0.5,
}
_ELEMENTWISE: Kinds = {elementwise.any_pointwise: 8, arithmetic.pointwise: 2, layouts.padding: 0.5}
_ODD_VALUES: Kinds = {
    arithmetic.any_operator: 4,
    arithmetic.reduction: 2,
    reductions.reduction: 2,
    reductions.scan: 1.5,
    reductions.sort: 1.5,
    layouts.joining: 0.7,
    layouts.padding: 0.7,
    layouts.windows: 0.7,
    updates.accumulation: 1,
    writes.indexed_write: 1,
    indices.lookup: 0.7,
}
# The weights of the themes for any compiler. Their small programs try each operator's lowering.
_GENERAL = {"operators": 9, "gradients": 4, "aliasing": 2, "indexing": 2, "numbers": 3}
_GENERAL |= {"fusions": 1, "modules": 1}

GPU_THEMES = (
    GpuTheme("reductions", 15, _REDUCTIONS, (1, 3), topics=(("tiling", 0.15), ("reductions", 0.2))),
    GpuTheme("norms", 4, _NORMS, (0, 2), reductions.norm, needs="gradients", floats=True, grad=1),
    GpuTheme("scans", 4, _SCANS, (0, 2), reductions.scan),
    GpuTheme("sorts", 2, _SCANS, (0, 1), reductions.sort),
    GpuTheme("layouts", 13, _LAYOUTS, (2, 4), topics=(("tiling", 0.25), ("reductions", 0.05))),
    GpuTheme("updates", 10, _UPDATES, (1, 3), grad=0.03),
    GpuTheme("positions", 6, _INDICES, (1, 3), symbolic=0.25),
    GpuTheme("element-wise", 6, _ELEMENTWISE, (4, 7), topics=(), odd_values=True),
    GpuTheme("odd values", 6, _ODD_VALUES, (2, 4), grad=0.03, odd_values=True),
    GpuTheme("lists", 4, _LISTS, (2, 4), grad=0.03, topics=(("independent kernels", 0.8),)),
    GpuTheme("products", 5, {products.matrix_product: 1}, (1, 1), floats=True, topics=()),
    GpuTheme("convolutions", 1, {products.convolution: 1}, (1, 1), grad=0.4, topics=()),
    GpuTheme("attention", 2, {attention.flex_attention: 1}, (1, 1), grad=0.3, topics=()),
    *(replace(theme, weight=_GENERAL[theme.name]) for theme in THEMES if theme.name in _GENERAL),
)

_LOOPS: Kinds = {**_LAYOUTS, layouts.transposition: 6, layouts.channel_groups: 2}
_PRODUCTS: Kinds = {products.matrix_product: 2, products.convolution: 1}
_SCATTERS: tuple[tuple[Topic, float], ...] = (("scatters", 0.5),)

LARGE_THEMES = (
    LargeTheme("large reductions", 4.5, {**_REDUCTIONS, reductions.scan: 0.7}, (1, 2)),
    LargeTheme(
        "large norms", 0.7, _NORMS, (0, 1), reductions.norm, "gradients", floats=True, grad=1
    ),
    LargeTheme("large layouts", 3.5, _LOOPS, (1, 3)),
    LargeTheme("large updates", 2.3, _UPDATES, (1, 2), grad=0.03, topics=_SCATTERS),
    LargeTheme("large positions", 1, _INDICES, (1, 2), symbolic=0.25),
    LargeTheme("vector tails", 2.5, {**_ODD_VALUES, **_ELEMENTWISE}, (2, 4), odd_values=True),
    LargeTheme("large products", 0.5, _PRODUCTS, (1, 1), floats=True, topics=()),
)
