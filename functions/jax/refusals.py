"""Tell whose doing it is when `jax.jit` cannot trace a function that runs eagerly.

JAX's filtering of tracebacks must be off, since it removes the frame that has raised.
"""

from __future__ import annotations

import dis
from types import TracebackType

# JAX's checks raise these, or classes of its own. It asserts only what it believes of itself.
_OF_CHECKS = (TypeError, ValueError, IndexError, AttributeError, OverflowError, NotImplementedError)


def is_refusal(error: Exception) -> bool:
    """Whether one of JAX's own checks has raised the error on purpose."""
    place = _innermost(error)
    module = _module(place)
    instruction = dis.opname[place.tb_frame.f_code.co_code[place.tb_lasti]]
    if instruction == "RAISE_VARARGS":
        is_of_a_check = isinstance(error, _OF_CHECKS) or _is_jaxs(type(error).__module__)
        return _is_jaxs(module) and is_of_a_check
    # The check of static arguments is in native code, which has no frame of its own.
    return module == "jax._src.pjit" and "CALL" in instruction and type(error) is ValueError


def is_users_error(error: Exception) -> bool:
    """Whether code outside JAX has raised it, or a static argument cannot be hashed.

    Many of JAX's functions do not check that such an argument is concrete, and just hash it.
    """
    return not _is_jaxs(_module(_innermost(error))) or "unhashable type: " in str(error)


def _innermost(error: Exception) -> TracebackType:
    place = error.__traceback__
    assert place is not None
    while place.tb_next:
        place = place.tb_next
    return place


def _module(place: TracebackType) -> str:
    return str(place.tb_frame.f_globals.get("__name__"))


def _is_jaxs(module: str) -> bool:
    return module.partition(".")[0] in ("jax", "jaxlib")
