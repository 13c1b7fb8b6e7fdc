"""Leave out the flags that the installed XLA does not know, since a release may retire any."""

from functools import cache
from typing import Any

import jax


def known_flags(flags: dict[str, Any]) -> dict[str, Any]:
    # A text is tried as "", so that the check itself dumps nothing.
    return {k: v for k, v in flags.items() if _is_known(k, "" if isinstance(v, str) else v)}


@cache
def _is_known(name: str, value: Any) -> bool:
    try:
        jax.jit(check_of_flags).lower(0).compile({name: value})
    except Exception as error:
        return name not in str(error)
    return True


def check_of_flags(x: Any) -> Any:
    return x
