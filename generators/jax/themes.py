"""The mixes of statements and settings that JAX programs are drawn from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..building.themes import Kind, Kinds, StatementMix
from . import arrays
from .statements import (
    contractions,
    control,
    elementwise,
    idioms,
    indexing,
    library,
    linear_algebra,
    movement,
    mutation,
    randomness,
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
    reductions.several_reductions: 0.7,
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
_IDIOMS: Kinds = {
    idioms.repetition: 3,
    idioms.twins: 3,
    idioms.round_trip: 3,
    idioms.pieces: 0.4,
    idioms.fusion: 1,
}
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
    transforms.custom_rule: 2,
}
_LINEAR_ALGEBRA: Kinds = {
    linear_algebra.elimination: 3,
    linear_algebra.factorization: 2,
    linear_algebra.positive_definite: 2,
    linear_algebra.triangular_solve: 3,
    linear_algebra.tridiagonal_solve: 0.5,
}
_RANDOMNESS: Kinds = {randomness.draw: 2, randomness.many_keys: 1}
_MUTATION: Kinds = {mutation.mutable_array: 3, mutation.kernel: 1}
_LIBRARY: Kinds = {library.library_function: 1}
_ARRAYS = _mixed((_MOVEMENT, 3), (_INDEXING, 2), (_REDUCTIONS, 2), (_CONTRACTIONS, 1))
_PLAIN = _mixed((_ARRAYS, 6), (_ALGEBRA, 3), (_IDIOMS, 1))
_BODIES = _mixed((_ALGEBRA, 4), (_INDEXING, 3), (_ARRAYS, 2), (_CONTROL, 0.3), (_IDIOMS, 0.5))
_SHARDING: Kinds = {sharding.constraint: 12, sharding.shard_map: 1}
_SHARDED = _mixed((_ARRAYS, 6), (_IDIOMS, 0.7), (_ALGEBRA, 0.3), (_SHARDING, 2))
_SHARDED_CALLS = _mixed(
    (_TRANSFORMS, 3),
    (_CONTROL, 1.5),
    (_LIBRARY, 2),
    (_LINEAR_ALGEBRA, 0.5),
    (_RANDOMNESS, 0.3),
    ({contractions.fourier_transform: 1, reductions.sort: 2}, 1),
    (_SHARDING, 1.5),
)
_NARROW = _mixed((_ARRAYS, 5), (_ALGEBRA, 1), ({elementwise.conversion: 1}, 2))
_LARGE = _mixed(
    *((_REDUCTIONS, 2), (_CONTRACTIONS, 1.5), (_ALGEBRA, 1), (_ARRAYS, 2), (_TRANSFORMS, 0.3)),
    ({idioms.fusion: 3, reductions.several_reductions: 1}, 4),
)


@dataclass(frozen=True)
class Theme(StatementMix):
    """A mix of JAX statements, with the settings of its programs."""

    inner_kinds: Kinds = field(default_factory=lambda: _PLAIN)
    dtypes: Mapping[str, float] = field(default_factory=lambda: arrays.DTYPES)  # of most arrays
    needs_lapack: bool = False
    is_large: bool = False
    is_sharded: bool = False
    constant_share: float = 0.15  # of new operands
    whole_share: float = 0.15  # of its programs, which go on past the compiler's graph passes
    option_share: float = 0.06  # of its programs, which change some of the compiler's options
    later_calls: int = 2


THEMES = (
    Theme(
        "algebra", 8, _mixed((_ALGEBRA, 7), (_IDIOMS, 2), (_MOVEMENT, 1)), (4, 10), whole_share=0.35
    ),
    Theme("movement", 5, _mixed((_MOVEMENT, 7), (_IDIOMS, 2), (_ALGEBRA, 1)), (4, 8)),
    Theme("indexing", 9, _mixed((_INDEXING, 4), (_IDIOMS, 3), (_MOVEMENT, 3)), (3, 6)),
    Theme("reductions", 8, _mixed((_REDUCTIONS, 4), (_MOVEMENT, 4), (_PLAIN, 2)), (3, 6)),
    Theme("contractions", 6, _mixed((_CONTRACTIONS, 4), (_MOVEMENT, 3), (_PLAIN, 3)), (2, 5)),
    Theme(
        "folding",
        7,
        _mixed((_PLAIN, 10), (_ALGEBRA, 5), (_LIBRARY, 1)),
        (4, 9),
        constant_share=1,
        whole_share=0.05,
        later_calls=1,
    ),
    Theme("control flow", 9, _mixed((_CONTROL, 7), (_PLAIN, 3)), (1, 2), inner_kinds=_BODIES),
    Theme("transforms", 4, _mixed((_TRANSFORMS, 7), (_PLAIN, 3)), (1, 2), dtypes=arrays.FLOATS),
    Theme(
        "large",
        8,
        _LARGE,
        (1, 3),
        is_large=True,
        constant_share=0.05,
        whole_share=0.4,
        option_share=0.3,
        later_calls=0,
    ),
    Theme("sharding", 19, _SHARDED, (1, 4), sharding.constraint, is_sharded=True, whole_share=0.02),
    Theme(
        "sharded calls",
        6,
        _SHARDED_CALLS,
        (1, 2),
        sharding.constraint,
        inner_kinds=_ARRAYS,
        is_sharded=True,
        whole_share=0.02,
        later_calls=1,
    ),
    Theme("library", 3, _mixed((_LIBRARY, 4), (_PLAIN, 1)), (1, 3), later_calls=1),
    Theme(
        "narrow types",
        4,
        _NARROW,
        (2, 5),
        dtypes=dict.fromkeys(arrays.NARROW_DTYPES, 1),
        constant_share=0.3,
        whole_share=0.3,
    ),
    Theme("mutation", 2, _MUTATION, (1, 1), needs="writes", inner_kinds=_ALGEBRA, later_calls=1),
    Theme(
        "linear algebra",
        1,
        _mixed((_LINEAR_ALGEBRA, 3), (_TRANSFORMS, 1), (_MOVEMENT, 0.5)),
        (1, 2),
        inner_kinds=_LINEAR_ALGEBRA,
        dtypes=arrays.FLOATS,
        needs_lapack=True,
        later_calls=0,
    ),
    Theme(
        "randomness",
        1,
        _mixed((_RANDOMNESS, 3), (_CONTROL, 1), (_PLAIN, 1)),
        (1, 2),
        inner_kinds=_RANDOMNESS,
        later_calls=0,
    ),
)
