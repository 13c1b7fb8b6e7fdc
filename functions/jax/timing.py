"""Time a function file under jax.jit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import jax

from ..calling.loading import loaded
from ..calling.timing import quickest_call
from .calling import Jax
from .compiling import jitted


def run_time(framework: Jax, options: Mapping[str, Any]) -> list[Any]:
    with loaded(framework) as file:
        compiled = jitted(file, options, {})
        return quickest_call(
            lambda *arguments: jax.block_until_ready(compiled(*arguments)),
            lambda: jax.block_until_ready(framework.prepared_calls(file)[0]),
        )
