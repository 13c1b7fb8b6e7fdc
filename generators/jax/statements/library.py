"""Any function of jax.numpy, jax.nn or jax.scipy.special, with arguments guessed from its types."""

from __future__ import annotations

import inspect
from contextlib import suppress
from functools import cache

import jax

from ...building.builder import Rejected
from ..builder import Builder, Value

_BY_KEYWORD = 0.35  # the chance that an optional parameter is given


@cache
def _catalogue() -> dict[str, list[inspect.Parameter]]:
    """Return the parameters of each function that takes an array first."""
    found = {}
    modules = {"jnp": jax.numpy, "jax.nn": jax.nn, "jax.scipy.special": jax.scipy.special}
    for prefix, module in modules.items():
        for name, function in sorted(vars(module).items()):
            with suppress(TypeError, ValueError):  # it has no signature
                parameters = list(inspect.signature(function).parameters.values())
                if name[0].islower() and parameters and _takes_arrays(parameters[0]):
                    found[f"{prefix}.{name}"] = parameters
    return found


def _takes_arrays(parameter: inspect.Parameter) -> bool:
    return "Array" in str(parameter.annotation)


def library_function(b: Builder) -> None:
    """Call one function. It is tried again on other operands, so that fussy ones get their turn."""
    name = b.rng.choice(list(_catalogue()))
    b.attempt(lambda: _call(b, name), 3)


def _call(b: Builder, name: str) -> None:
    first, *others = _catalogue()[name]
    x = b.operand(reuse=0.75, kind=b.one_of("", "", "", "fractions"))
    arguments = [f"[{x}, {b.like(x)}]" if "Sequence" in str(first.annotation) else x.name]
    for parameter in others:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        is_required = parameter.default is parameter.empty
        is_wanted = is_required or parameter.name == "size" or b.chance(_BY_KEYWORD)
        if text := _guess(b, parameter, x) if is_wanted else "":
            is_positional = is_required and parameter.kind is not parameter.KEYWORD_ONLY
            arguments.append(text if is_positional else f"{parameter.name}={text}")
        elif is_required:
            raise Rejected
    b.compute(f"{name}({', '.join(arguments)})", may_loop=False)


def _guess(b: Builder, parameter: inspect.Parameter, x: Value) -> str:
    """Write an argument, or return "". A flag that promises something about values is not set."""
    name, annotation = parameter.name, str(parameter.annotation)
    if name.startswith(("assume_", "out", "overwrite", "sorter", "device")):
        return ""
    if name.startswith("axis") or name == "axes":
        return str(b.rng.randrange(-x.rank, x.rank)) if x.rank else ""
    if name == "dtype":
        return repr(b.other_dtype())
    if name in ("where", "mask", "condition"):
        return b.operand(shape=x.shape, dtype="bool").name
    if isinstance(parameter.default, bool):
        return str(not parameter.default)
    if _takes_arrays(parameter):
        integers = b.palette.index_dtype if name.startswith("ind") else ""
        return b.one_written(
            *[lambda: b.operand(shape=x.shape, dtype=integers or x.dtype, reuse=0.5).name] * 3,
            lambda: b.operand(dtype=integers, reuse=0.5).name,
            lambda: b.scalar(integers or x.dtype),
        )
    return str(b.one_of(0, 1, 2, 3, -1)) if "int" in annotation else ""
