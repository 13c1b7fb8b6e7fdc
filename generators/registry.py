"""Find generators by name, the built-in ones and those of plug-ins."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial, update_wrapper
from random import Random
from typing import Any

import onnx

from tensorhunt.functions.case import FunctionCase
from tensorhunt.generators import dense, motifs, mutation, nnsmith
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import UserError, require
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.onnx_io import to_model
from tensorhunt.graphs.plugins import load_plugins
from tensorhunt.graphs.scope import Scope

# A generator returns None when an attempt comes to nothing; the caller simply asks again.
Generator = Callable[[Random, Scope], AnyCase | None]

GENERATORS: Mapping[str, Generator] = {
    "dense": dense.generate,
    "motifs": motifs.generate,
    "mutation": mutation.generate,
    "nnsmith": nnsmith.generate,
}
SWEEP = "sweep"
# These run in the compiler's sandbox. Each is listed with its framework.
FUNCTION_GENERATORS = {"torch": "torch", SWEEP: "torch", "jax": "jax"}


@cache
def all_generators() -> Mapping[str, Generator]:
    added = load_plugins("generators", GENERATORS, _callable)
    checked = {n: update_wrapper(partial(_checked, n, made), made) for n, made in added.items()}
    return {**GENERATORS, **checked}


def generator_names() -> list[str]:
    return list(dict.fromkeys([*all_generators(), *FUNCTION_GENERATORS]))


def framework_of(generator: str) -> str:
    """Name the framework of a generator's functions, or return "" if it makes other cases."""
    if generator not in all_generators():
        return FUNCTION_GENERATORS.get(generator, generator)
    return getattr(all_generators()[generator], "framework", "")


def form_made_by(generator: str) -> str:
    """Name the form of a generator's cases. A plug-in's is its `case_form`, or else graph."""
    if framework_of(generator):
        return FunctionCase.form
    return getattr(all_generators()[generator], "case_form", Case.form)


def _callable(generate: Generator) -> Generator:
    if not callable(generate):
        raise TypeError("it must be a function of a Random and a Scope")
    if getattr(generate, "framework", "torch") not in FUNCTION_GENERATORS.values():
        raise TypeError("its `framework` must be torch or jax")
    return generate


def _checked(name: str, generate: Callable[..., Any], rng: Random, scope: Scope) -> Any:
    """Run a plug-in's generator, and check its case: no compiler must be blamed for a bad one."""
    try:
        if (case := generate(rng, scope)) is None:
            return None
        if framework := getattr(generate, "framework", ""):
            require(isinstance(case, str), "it must return the text of a function file")
            compile(case, name, "exec")
            return FunctionCase(case, framework, origin=name)
        require(isinstance(case, AnyCase) and case.operations, "it must return a Case with nodes")
        if isinstance(case, Case):
            onnx.checker.check_model(to_model(case.graph), full_check=True)
    except Exception as error:  # a plug-in may raise anything
        raise UserError(f"the plug-in generator {name} failed: {error!r:.300}") from error
    return replace(case, origin=name)
