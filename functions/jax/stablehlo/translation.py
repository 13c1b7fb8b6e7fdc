"""Translates StableHLO text to the source of a JAX function that means the same."""

from __future__ import annotations

import re
import traceback
from collections import Counter
from dataclasses import dataclass
from typing import Any

import jax

from . import control_flow, elementwise, indexing, linear_algebra, reductions, shapes, sorting
from .operations import Operation, Region, Untranslatable
from .reading import read
from .writing import NUMBERED_NAME, Writer

RULES = {
    name: rule
    for family in (control_flow, elementwise, indexing, linear_algebra, reductions, shapes, sorting)
    for name, rule in family.RULES.items()
}
IMPORTS = {
    "jax": "import jax",
    "jnp": "import jax.numpy as jnp",
    "np": "import numpy as np",
    "lax": "from jax import lax",
}
FILE_NAME = "<translated StableHLO>"


@dataclass(frozen=True)
class Translation:
    """A module as Python source that defines `f`, which returns a tuple.

    `f` takes the module's arguments, and then the arrays in `constants`, in order. `lines` maps
    each line in the body of `f` to its line in `function.py`, or else to its line in the text.
    """

    source: str
    constants: dict[str, Any]
    lines: dict[int, int]
    types: list[Any]  # the shape and the dtype of each parameter of `f`


def translate(text: str) -> Translation:
    """Raises `Untranslatable` for what JAX cannot express, and ValueError for invalid text.

    Only numbers, dtypes and fixed names reach the source, so it is safe to run.
    """
    entry, writer = read(text), Writer(RULES)
    body = writer.entry(entry)
    code, names = _number("\n".join(f"    {line.text}" for line in body))
    constants = {
        new: writer.constants[old] for old, new in names.items() if old in writer.constants
    }
    parameters = [*writer.each(entry.parameters), *constants]
    imports = [line for name, line in IMPORTS.items() if re.search(rf"\b{name}\.", code)]
    head = [*imports, "", ""] if imports else []
    head.append(f"def f({', '.join(parameters)}):")
    numbered = dict(enumerate(body, len(head) + 1))
    lines = {number: line.origin for number, line in numbered.items()}
    arrays = [*entry.parameters, *constants.values()]
    types = [jax.ShapeDtypeStruct(array.shape, array.dtype) for array in arrays]
    translation = Translation("\n".join([*head, code, ""]), constants, lines, types)
    _check(translation, entry, {number: line.operation for number, line in numbered.items()})
    return translation


def _number(code: str) -> tuple[str, dict[str, str]]:
    """Numbers the names of each stem from zero, in order of appearance."""
    names: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for name in NUMBERED_NAME.finditer(code):
        if name[0] not in names:
            names[name[0]] = f"{name[1]}{counts[name[1]]}"
            counts[name[1]] += 1
    return NUMBERED_NAME.sub(lambda name: names[name[0]], code), names


def _check(translation: Translation, entry: Region, ops: dict[int, Operation | None]) -> None:
    """Traces the source, because `lax` rejects some types and shapes that StableHLO allows."""
    namespace: dict[str, Any] = {}
    exec(compile(translation.source, FILE_NAME, "exec"), namespace)
    try:
        with jax.enable_x64(True), jax.disable_jit(False):
            results = jax.eval_shape(namespace["f"], *translation.types)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        numbers = [frame.lineno or 0 for frame in frames if frame.filename == FILE_NAME]
        if not numbers or (op := ops.get(numbers[-1])) is None:
            raise
        raise op.refusal(str(error).partition("\n")[0]) from error
    for value, result in zip(entry.results, results):
        if (value.shape, value.dtype) != (result.shape, result.dtype):
            reason = f"JAX gives a result of type {result.dtype}{list(result.shape)}"
            if value.producer:
                raise value.producer.refusal(reason)
            raise Untranslatable("func.return", entry.origin, reason)
