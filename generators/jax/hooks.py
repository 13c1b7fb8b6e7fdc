"""Try what the generator uses of JAX beyond its stable interface."""

from __future__ import annotations

from random import Random
from typing import Any

import jax

_SEEDS, _TRIES = 3, 30  # for each kind of statement


def _statements() -> Any:
    """Propose each kind of statement. Returns the kinds that fail, and the reference's errors."""
    from ...functions.jax.interpreter import NoRule, OwnFault, try_out
    from ..building.builder import Rejected
    from . import programs
    from .arrays import Palette
    from .builder import Builder
    from .statements import elementwise, sharding
    from .themes import THEMES

    failing, errors = set(), set()

    def interpret(jaxpr: Any, arguments: Any) -> Any:
        try:
            return try_out(jaxpr, arguments)
        except NoRule as error:
            errors.add(f"the reference has no rule for {error}")
            raise
        except OwnFault as error:
            errors.add(str(error))
            raise

    def succeeds(kind: Any, seed: int) -> Any:
        b = Builder(Random(seed), Palette((2, 3, 4), ("float32",)), interpret)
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
    return sorted(failing), sorted(errors)


def statements(device: str) -> Any:
    failing, errors = _statements()
    never = [f"no attempt succeeds at {', '.join(failing)}"] if failing else []
    return "; ".join([*never, *errors])


HOOKS = {
    statements: "Some statements are not generated, and functions with them are not fully judged",
}
