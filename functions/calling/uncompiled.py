"""Call a function without the compiler, to learn what it raises or which files it opens."""

from __future__ import annotations

from typing import Any

from .loading import loaded
from .observation import to_outputs
from .raising import raises_of


def uncompiled_calls(framework: Any) -> list[Any]:
    """Make each call, and return the exceptions. JAX then compiles each primitive alone."""
    raises = []
    with framework.uncompiled(), loaded(framework) as file:
        for arguments in framework.prepared_calls(file):
            try:
                file.f(*arguments)
            except Exception as error:
                raises += raises_of(error)[:1]
    return to_outputs({}, raises=raises)
