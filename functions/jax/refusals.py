"""Tell whose doing it is when `jax.jit` cannot trace a function that runs eagerly.

JAX's filtering of tracebacks must be off, since it removes the frame that has raised.
"""

from __future__ import annotations

from ...runner.raising import raises_of

# JAX's checks raise these, or classes of its own. It asserts only what it believes of itself.
_OF_CHECKS = (TypeError, ValueError, IndexError, AttributeError, OverflowError, NotImplementedError)


def is_refusal(error: Exception) -> bool:
    """Whether one of JAX's own checks has raised the error on purpose."""
    place = raises_of(error)[0]
    if place.is_explicit:
        is_of_a_check = isinstance(error, _OF_CHECKS) or _is_jaxs(type(error).__module__)
        return is_of_a_check and _is_jaxs(place.module)
    # The check of static arguments is in native code, which has no frame of its own.
    return place.module == "jax._src.pjit" and type(error) is ValueError


def is_users_error(error: Exception) -> bool:
    """Whether code outside JAX has raised it, or a static argument cannot be hashed.

    Many of JAX's functions do not check that such an argument is concrete, and just hash it.
    """
    return not _is_jaxs(raises_of(error)[0].module) or "unhashable type: " in str(error)


def _is_jaxs(module: str) -> bool:
    return module.partition(".")[0] in ("jax", "jaxlib")
