"""Try what the generator uses of JAX beyond its stable interface."""

from __future__ import annotations

from random import Random
from typing import Any

import jax

_SEEDS, _TRIES = 3, 30  # for each kind of statement


def statements(device: str) -> Any:
    """Propose each kind of statement, and name the kinds that fail and the reference's errors."""
    from ...functions.aims import Aims
    from ...functions.calling.conditions import EVERYTHING
    from ...functions.jax.interpreter import NoRule, OwnFault
    from ..building.builder import Rejected
    from . import programs
    from .arrays import Palette
    from .builder import Builder
    from .statements import elementwise, sharding
    from .themes import THEMES

    failing, errors = set(), set()

    class Watched(Builder):
        """A builder that notes the reference's errors, which `attempt` would swallow."""

        def compute(self, *code: str, **names: Any) -> Any:
            try:
                return super().compute(*code, **names)
            except (NoRule, OwnFault) as error:
                lack = "the reference has no rule for " if isinstance(error, NoRule) else ""
                errors.add(f"{lack}{error}")
                raise

    def succeeds(kind: Any, seed: int) -> Any:
        b = Watched(Random(seed), Aims(EVERYTHING), Palette((2, 3, 4), ("float32",)))
        b.inner_kinds = {elementwise.binary: 1}
        try:
            b.new_array([3, 4], kind="positive")
            if kind.__module__ == sharding.__name__:
                b.attempt(lambda: sharding.define_mesh(b), _TRIES)
            b.attempt(lambda: kind(b), _TRIES)
        except Rejected:
            return False
        return True

    with programs.tracing(has_x64=False):
        for kind in dict.fromkeys(kind for theme in THEMES for kind in theme.kinds):
            is_possible = kind.__module__ != sharding.__name__ or jax.device_count() > 1
            if is_possible and not sum(succeeds(kind, seed) for seed in range(_SEEDS)):
                failing.add(kind.__name__)
    never = [f"no attempt succeeds at {', '.join(sorted(failing))}"] if failing else []
    return "; ".join([*never, *sorted(errors)])


HOOKS = {
    statements: "Some statements are not generated, and functions with them are not fully judged",
}
