"""The reference for a JAX function: its jaxpr is traced as `jax.jit` does, and run in NumPy."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import jax

from ..calling.loading import FunctionFile, blaming, loaded
from ..calling.observation import Observations, to_outputs
from ..reference.expectation import before_the_calls, expected, require_repeatable
from ..reference.notes import Notes
from ..reference.ranges import Sampled
from .calling import Jax, portable, tracing_options
from .interpreter import MOST_ITERATIONS, evaluate

_SHORT_LOOP = 200  # a generated loop that takes longer has been made endless by an edit


class _OfTypes(Jax):
    """Observes the result of a trace, which has types in the place of arrays."""

    @staticmethod
    def is_tensor(value: Any) -> bool:
        return isinstance(value, jax.ShapeDtypeStruct)


def reference(framework: Jax, samples: int, strict: bool) -> list[Any]:
    with loaded(framework) as file:
        first = before_the_calls(framework, file, framework.prepared_calls(file))
        require_repeatable(file, first, before_the_calls(framework, file, file.calls()))
    with loaded(framework) as file:
        calls = framework.prepared_calls(file)
        require_repeatable(file, first, before_the_calls(framework, file, calls))
        with blaming("`COMPILE` does not suit jax.jit"):
            jitted = jax.jit(_translated(file), **tracing_options(file))
        notes, iterations = Notes(), _SHORT_LOOP if framework.is_generated else MOST_ITERATIONS
        values: dict[int, Sampled] = {}

        def interpreted(*arguments: Any) -> Any:
            """Return the types of the results, and keep their values for the observer to read."""
            jaxpr, types = jax.make_jaxpr(lambda: jitted(*arguments), return_shape=True)()
            results = evaluate(
                jaxpr,
                [],
                notes,
                samples=samples,
                strict=strict,
                most_iterations=iterations,
            )
            values.update(zip(map(id, jax.tree.leaves(types)), results))
            return types

        seen = Observations(_OfTypes(), lambda leaf: _portable(values[id(leaf)]))
        try:
            framework.observe(file, interpreted, calls, seen)
        except Exception as error:
            with blaming("`f` fails without the compiler"), framework.uncompiled():
                if framework.is_generated:  # an eager loop may never end
                    raise
                file.f(*file.calls()[0])
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            return to_outputs({}, refusal=f"jax.jit cannot trace it: {cause}")
    return to_outputs(expected(seen.entries, None, {}), notes=vars(notes))


def _translated(file: FunctionFile) -> Any:
    """Return `f`, or its translation if it is a StableHLO module, which has no jaxpr."""
    if not hasattr(file.f, "stablehlo_file"):
        return file.f
    from .stablehlo import translate

    with blaming("the reference cannot run the module"):
        translation = translate(Path(vars(file.f)["stablehlo_file"]).read_text("utf-8"))
    names: dict[str, Any] = {}
    exec(translation.source, names)
    return lambda *arguments: names["f"](*arguments, *translation.constants.values())


def _portable(value: Sampled) -> Sampled:
    return replace(value, true=portable(value.true), samples=list(map(portable, value.samples)))
