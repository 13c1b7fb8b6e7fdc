"""Make cases: graphs, and input values that keep their outputs decided."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from random import Random

from generators import dense, motifs, mutation, nnsmith
from graphs.case import Case
from graphs.feedback import Scope
from graphs.plugins import load_plugins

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
    case = generate(rng, scope)
    return case and replace(case, origin=name)
