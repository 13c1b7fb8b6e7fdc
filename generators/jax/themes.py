"""The mixes of statements and settings that JAX programs are drawn from."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..building.themes import Kind, Kinds, StatementMix
from .statements import (
    contractions,
    control,
    elementwise,
    idioms,
    indexing,
    movement,
    reductions,
    sharding,
    transforms,
)


def _mixed(*parts: tuple[Kinds, float]) -> Kinds:
    """Join some mixes, each with its share of the whole."""
    mix: dict[Kind, float] = {}
    for kinds, share in parts:
        for kind, weight in kinds.items():
            mix[kind] = mix.get(kind, 0) + share * weight / sum(kinds.values())
    return mix


_ALGEBRA: Kinds = {
    elementwise.unary: 4,
    elementwise.binary: 12,
    elementwise.comparison: 1.5,
    elementwise.selection: 2.5,
    elementwise.conversion: 2,
    elementwise.power: 0.7,
    elementwise.special_function: 0.7,
    elementwise.identity: 0.3,
    elementwise.hidden_constant: 0.7,
}
_MOVEMENT: Kinds = {
    movement.transpose: 2,
    movement.reshape: 3,
    movement.broadcast: 2.5,
    movement.reverse: 1.5,
    movement.static_slice: 3,
    movement.pad: 3.5,
    movement.concatenate: 2,
    movement.split: 0.3,
    movement.numpy_function: 1,
}
_INDEXING: Kinds = {
    indexing.dynamic_slice: 3,
    indexing.dynamic_update: 3,
    indexing.gather: 2.5,
    indexing.scatter: 2.5,
    indexing.subscript: 1.5,
}
_REDUCTIONS: Kinds = {
    reductions.reduction: 5,
    reductions.general_reduction: 1.5,
    reductions.window_reduction: 5,
    reductions.position: 0.8,
    reductions.cumulative: 1.2,
    reductions.sort: 1.2,
    reductions.numpy_reduction: 1.5,
}
_CONTRACTIONS: Kinds = {
    contractions.dot: 6,
    contractions.convolution: 4,
    contractions.fourier_transform: 0.2,
}
_IDIOMS: Kinds = {idioms.repetition: 3, idioms.twins: 3, idioms.round_trip: 3, idioms.pieces: 0.4}
_CONTROL: Kinds = {
    control.branches: 2,
    control.fori_loop: 2,
    control.while_loop: 3,
    control.scan: 2,
}
_TRANSFORMS: Kinds = {
    transforms.vmap: 5,
    transforms.derivative: 5,
    transforms.nested_call: 1,
    transforms.linear_solve: 0.1,
}
_ARRAYS = _mixed((_MOVEMENT, 3), (_INDEXING, 2), (_REDUCTIONS, 2), (_CONTRACTIONS, 1))
_PLAIN = _mixed((_ARRAYS, 6), (_ALGEBRA, 3), (_IDIOMS, 1))
_BODIES = _mixed((_ALGEBRA, 4), (_INDEXING, 3), (_ARRAYS, 2), (_CONTROL, 0.3), (_IDIOMS, 0.5))
_SHARDED = _mixed(
    (_ARRAYS, 6), (_ALGEBRA, 0.5), ({sharding.constraint: 20, sharding.shard_map: 1}, 2)
)


@dataclass(frozen=True)
class Theme(StatementMix):
    """A mix of JAX statements, with the settings of its programs."""

    inner_kinds: Kinds = field(default_factory=lambda: _PLAIN)
    floats: bool = False
    is_large: bool = False
    is_sharded: bool = False
    constant_share: float = 0.15  # of new operands
    whole_share: float = 0.25  # of its programs, which go on past the compiler's graph passes


THEMES = (
    Theme(
        "algebra", 12, _mixed((_ALGEBRA, 7), (_IDIOMS, 2), (_MOVEMENT, 1)), (4, 10), whole_share=0.5
    ),
    Theme("movement", 8, _mixed((_MOVEMENT, 7), (_IDIOMS, 2), (_ALGEBRA, 1)), (4, 8)),
    Theme("indexing", 12, _mixed((_INDEXING, 4), (_IDIOMS, 3), (_MOVEMENT, 3)), (3, 6)),
    Theme("reductions", 12, _mixed((_REDUCTIONS, 4), (_MOVEMENT, 4), (_PLAIN, 2)), (3, 6)),
    Theme("contractions", 9, _mixed((_CONTRACTIONS, 4), (_MOVEMENT, 3), (_PLAIN, 3)), (2, 5)),
    Theme(
        "folding",
        7,
        _mixed((_PLAIN, 1), (_ALGEBRA, 0.5)),
        (4, 9),
        constant_share=1,
        whole_share=0.1,
    ),
    Theme("control flow", 9, _mixed((_CONTROL, 7), (_PLAIN, 3)), (1, 2), inner_kinds=_BODIES),
    Theme("transforms", 9, _mixed((_TRANSFORMS, 7), (_PLAIN, 3)), (1, 2), floats=True),
    Theme(
        "large",
        10,
        _mixed(
            (_REDUCTIONS, 3), (_CONTRACTIONS, 2), (_ALGEBRA, 2), (_ARRAYS, 2), (_TRANSFORMS, 0.3)
        ),
        (2, 5),
        is_large=True,
        constant_share=0.05,
        whole_share=0.7,
    ),
    Theme("sharding", 12, _SHARDED, (2, 4), sharding.constraint, is_sharded=True, whole_share=0.05),
)
