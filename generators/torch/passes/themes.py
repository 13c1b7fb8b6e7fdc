"""The mixes of idioms that aim at graph passes. Passes that are on by default weigh most."""

from __future__ import annotations

from dataclasses import dataclass

from ....functions.aims import Part
from ...building.builder import FunctionBuilder
from ...building.themes import Kinds, StatementMix
from ..statements import arithmetic, batches, fusions, joins, misses, views, writes
from ..themes import Theme
from . import algebra, identities, layers, quantization, reinplacing

_BEFORE: Kinds = {arithmetic.pointwise: 2, views.view: 2, views.shared_argument: 0.3}
_AFTER: Kinds = {
    misses.late_write: 3,
    arithmetic.pointwise: 1.5,
    views.view: 1,
    writes.write_through_view: 0.7,
    arithmetic.reduction: 0.5,
}


@dataclass(frozen=True)
class PassTheme(Theme):
    """A mix of idioms, with a few ordinary statements before and after them."""

    later_calls: float = 0.04
    part: Part = "graph passes"

    def fill(self, builder: FunctionBuilder) -> None:
        StatementMix("before", 1, _BEFORE, (0, 1)).fill(builder)
        super().fill(builder)
        StatementMix("after", 1, _AFTER, (0, 2)).fill(builder)


@dataclass(frozen=True)
class FrozenTheme(PassTheme):
    """A mix of idioms whose parameters the compiler takes for constants."""

    floats: bool = True
    grad: float = 0
    constant_weights: float = 1
    part: Part = ""  # these patterns become kernels


_IDENTITIES: Kinds = {
    identities.neutral_arithmetic: 3,
    identities.constant_chain: 3,
    identities.copies: 3,
    identities.conversions: 2,
    identities.view_pair: 1.5,
    fusions.guessed_no_op: 2,
}
_ALGEBRA: Kinds = {
    algebra.scaled_softmax: 3,
    algebra.product_and_sum: 3,
    algebra.scatter_on_constant: 1.5,
    algebra.partial_and_full_reduction: 0.7,
    algebra.sampling: 0.3,
    joins.cat_and_more: 1,
    fusions.pattern_function: 1.5,
}
_JOINS: Kinds = {joins.cat_and_more: 3, joins.split_and_cat: 2, algebra.product_and_sum: 1.2}
_OPTIONAL: Kinds = {
    joins.split_and_join: 10,
    batches.siblings: 4,
    layers.norm_after_layer: 1,
    algebra.thin_product: 1,
    algebra.batched_contraction: 0.4,
    algebra.crowded_scatter: 0.6,
}
_FROZEN: Kinds = {layers.constant_layer: 10, layers.recurrent_layer: 0.7, identities.conversions: 1}
_QUANTIZED: Kinds = {
    quantization.quantized_layer: 3,
    quantization.quantized_movement: 2,
    quantization.narrow_weights: 2,
}

PASS_THEMES = (
    PassTheme("identities", 5.5, _IDENTITIES, (1, 3)),
    PassTheme("algebra", 4.5, _ALGEBRA, (1, 2)),
    PassTheme("reinplacing", 3, {reinplacing.changed_copy: 1}, (1, 2), grad=0.05),
    PassTheme("joins", 2, _JOINS, (1, 2), part=""),
    PassTheme("optional passes", 5, _OPTIONAL, (1, 2), symbolic=0.04),
    FrozenTheme("frozen layers", 3, _FROZEN, (1, 1)),
    FrozenTheme("quantized layers", 2, _QUANTIZED, (1, 1), symbolic=0.04),
)
