"""The result of a search for a workaround."""

from collections.abc import Sequence
from dataclasses import dataclass

from tensorhunt.graphs.forms import AnyCase


@dataclass(frozen=True)
class Workaround:
    """A case that computes what a failing one does, and that the compiler gets right."""

    case: AnyCase
    changes: Sequence[str]  # a sentence for each
    input_sets: int  # on which it was verified
    sizes: Sequence[str] = ()  # the other sizes of dynamic dimensions among those, as "batch=4"
    fixes_shapes: bool = False  # whether it holds only for inputs of the shapes that were given
