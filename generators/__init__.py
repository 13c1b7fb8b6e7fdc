"""Make cases: graphs, and input values that keep their outputs decided."""

from collections.abc import Callable, Mapping
from random import Random

from generators import dense, motifs, mutation, nnsmith
from graphs.case import Case
from graphs.feedback import Scope

# A generator returns None when an attempt comes to nothing; the caller simply asks again.
Generator = Callable[[Random, Scope], Case | None]

GENERATORS: Mapping[str, Generator] = {
    "dense": dense.generate,
    "motifs": motifs.generate,
    "mutation": mutation.generate,
    "nnsmith": nnsmith.generate,
}
