"""Make cases: graphs, and input values that keep their outputs decided."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from random import Random

import onnx

from generators import dense, motifs, mutation, nnsmith
from graphs.case import Case
from graphs.errors import UserError, require
from graphs.onnx_io import to_model
from graphs.plugins import load_plugins
from graphs.scope import Scope

# A generator returns None when an attempt comes to nothing; the caller simply asks again.
Generator = Callable[[Random, Scope], Case | None]

GENERATORS: Mapping[str, Generator] = {
    "dense": dense.generate,
    "motifs": motifs.generate,
    "mutation": mutation.generate,
    "nnsmith": nnsmith.generate,
}


@cache
def all_generators() -> Mapping[str, Generator]:
    added = load_plugins("generators", GENERATORS, _callable)
    return {**GENERATORS, **{name: partial(_credited, name, made) for name, made in added.items()}}


def _callable(generate: Generator) -> Generator:
    if not callable(generate):
        raise TypeError("it must be a function of a Random and a Scope")
    return generate


def _credited(name: str, generate: Generator, rng: Random, scope: Scope) -> Case | None:
    """An invalid graph must not be blamed on a compiler, and no test of ours has seen these."""
    try:
        if (case := generate(rng, scope)) is None:
            return None
        require(isinstance(case, Case) and case.graph.nodes, "it must return a Case with nodes")
        onnx.checker.check_model(to_model(case.graph), full_check=True)
    except Exception as error:  # it is anyone's code
        raise UserError(f"the plug-in generator {name} failed: {error!r:.300}") from error
    return replace(case, origin=name)
