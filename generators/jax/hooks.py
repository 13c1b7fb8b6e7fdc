"""Try what the generator uses of JAX beyond its stable interface."""

from __future__ import annotations

from contextlib import suppress
from random import Random
from typing import Any

import jax

from ...functions.aims import Aims
from ...functions.calling.conditions import EVERYTHING


def statements(device: str) -> Any:
    """Propose each kind of statement, and name the kinds that fail and the reference's errors."""
    from ...functions.jax.interpreter import NoRule, OwnFault
    from ..building.themes import failing_kinds
    from . import programs
    from .arrays import Palette
    from .builder import Builder
    from .statements import elementwise, sharding
    from .themes import THEMES

    errors, can_shard = set(), jax.device_count() > 1

    class Watched(Builder):
        """A builder that notes the reference's errors, which `attempt` would swallow."""

        def compute(self, *code: str, **names: Any) -> Any:
            try:
                return super().compute(*code, **names)
            except (NoRule, OwnFault) as error:
                lack = "the reference has no rule for " if isinstance(error, NoRule) else ""
                errors.add(f"{lack}{error}")
                raise

    def start(seed: int) -> Builder:
        b = Watched(
            Random(seed), Aims(EVERYTHING, has_lapack=True), Palette((2, 3, 4), ("float32",))
        )
        b.inner_kinds = {elementwise.binary: 1}
        b.new_array([3, 4], kind="positive")
        if can_shard:
            with suppress(Exception):  # the kinds that need the mesh will be named
                sharding.define_mesh(b)
        return b

    kinds = (k for theme in THEMES if can_shard or not theme.is_sharded for k in theme.kinds)
    with programs.tracing(has_x64=False):
        return "; ".join(filter(None, [failing_kinds(kinds, start), *sorted(errors)]))


HOOKS = {
    statements: "Some statements are not generated, and functions with them are not fully judged",
}
