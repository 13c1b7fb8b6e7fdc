"""Rewrite a JAX function as the straight list of `lax` calls that its StableHLO stands for."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import jax
import numpy as np

from ..calling.loading import blaming, loaded
from ..calling.observation import to_outputs
from ..reference.values import ValueTable
from .calling import Jax, tracing_options
from .stablehlo import translate


def flatten(framework: Jax) -> list[Any]:
    """Return the new source, the arguments of its `f`, and the user's line for each line."""
    with loaded(framework) as file, blaming("it cannot be flattened"):
        leaves, structure = jax.tree.flatten(file.calls()[0])
        arrays = [leaf for leaf in leaves if isinstance(leaf, (jax.Array, np.ndarray))]
        jitted = jax.jit(file.f, **tracing_options(file))

        def of_arrays(*traced: Any) -> Any:
            given = dict(zip(map(id, arrays), traced))
            return jitted(*structure.unflatten([given.get(id(leaf), leaf) for leaf in leaves]))

        if path := getattr(file.f, "stablehlo_file", None):
            text = Path(path).read_text("utf-8")
        else:
            text = jax.jit(of_arrays, keep_unused=True).lower(*arrays).as_text(debug_info=True)
        translation, table = translate(text), ValueTable(framework)
        arguments = map(jax.numpy.asarray, [*arrays, *translation.constants.values()])
        calls = [[table.describe(argument) for argument in arguments]]
    lines = list(translation.lines.items())
    return to_outputs(
        {}, source=translation.source, calls=calls, tensors=table.tensors, lines=lines
    )
