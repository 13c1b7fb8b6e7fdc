"""Leave out the flags that the installed XLA does not know, since a release may retire any."""

from functools import cache
from typing import Any

import jax


def known_flags(flags: dict[str, Any]) -> dict[str, Any]:
    # A text is tried as "", so that the check itself dumps nothing.
    known = accepted({k: "" if isinstance(v, str) else v for k, v in flags.items()})
    return {name: flags[name] for name in known}


def accepted(flags: dict[str, Any]) -> dict[str, Any]:
    """Keep the flags for which XLA takes these values. Mostly one compile tells."""
    if not flags or not _complaint(*flags.items()):
        return flags
    return {k: v for k, v in flags.items() if k not in _complaint((k, v))}


@cache
def _complaint(*flags: tuple[str, Any]) -> str:
    try:
        jax.jit(check_of_flags).lower(0).compile(dict(flags))
    except Exception as error:
        return str(error)
    return ""


def check_of_flags(x: Any) -> Any:
    return x
