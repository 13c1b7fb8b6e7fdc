"""Rewrite a JAX function as the straight list of `lax` calls that its StableHLO stands for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jax
import numpy as np

from ..calling.conditions import Conditions
from ..calling.loading import FILE, blaming, loaded
from ..calling.places import Place
from ..calling.replies import Flattened, Literals
from ..calling.variables import VariableType
from ..reference.values import ValueTable
from .calling import Jax, tracing_options
from .stablehlo import Translation, translate


def flatten(conditions: Conditions) -> Flattened:
    framework = Jax(conditions)
    table = ValueTable(framework)
    with _translated(framework) as (translation, arrays, path):
        arguments = map(jax.numpy.asarray, [*arrays, *translation.constants.values()])
        calls = [[table.describe(argument) for argument in arguments]]
    lines = translation.lines.items()
    places = [(own, Place("", [(path, line)] if line else [])) for own, line in lines]
    return Flattened(translation.source, Literals(calls, table.tensors), places)


def typed_source(conditions: Conditions) -> tuple[str, dict[str, VariableType]]:
    """Return the flat source, and the types of its arrays, those of inner functions included."""
    types: dict[str, VariableType] = {}

    def note(variables: dict[str, Any]) -> None:
        for name, value in variables.items():
            if hasattr(value, "dtype"):
                types[name] = VariableType(str(value.dtype), tuple(value.shape))

    names: dict[str, Any] = {"note": note}
    with _translated(Jax(conditions)) as (translation, _, _), jax.enable_x64(True):
        exec(re.sub(r"(?m)^( +)return ", r"\1note(locals())\n\g<0>", translation.source), names)
        jax.eval_shape(names["f"], *translation.types)
    return translation.source, types


@contextmanager
def _translated(framework: Jax) -> Iterator[tuple[Translation, list[Any], str]]:
    """Give the first call's translation, its arrays, and the file that its lines refer to."""
    with loaded(framework) as file, blaming("it cannot be flattened"), framework.calling(file):
        leaves, structure = jax.tree.flatten(file.calls()[0])
        arrays = [leaf for leaf in leaves if isinstance(leaf, (jax.Array, np.ndarray))]
        jitted = jax.jit(file.f, **tracing_options(file))

        def of_arrays(*traced: Any) -> Any:
            given = dict(zip(map(id, arrays), traced))
            return structure.unflatten([given.get(id(x), x) for x in leaves]).pass_to(jitted)

        if path := getattr(file.f, "stablehlo_file", None):
            text = Path(path).read_text("utf-8")
        else:
            text = jax.jit(of_arrays, keep_unused=True).lower(*arrays).as_text(debug_info=True)
        yield translate(text), arrays, path or FILE
