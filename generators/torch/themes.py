"""The mixes of statements and settings that PyTorch programs are drawn from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from random import Random

from ...functions.aims import Aims, Part
from ...functions.torch.settings import undoing_settings
from ..building.outline import Outline
from ..building.themes import Kind, Kinds, StatementMix
from .builder import Builder
from .catalogue.operators import families
from .finishing import finished
from .statements import (
    arithmetic,
    batches,
    fusions,
    joins,
    modules,
    numbers,
    objects,
    transforms,
    views,
    writes,
)
from .tensors import Palette


@dataclass(frozen=True)
class Theme(StatementMix):
    """A mix of PyTorch statements, with the chances of its programs' settings."""

    floats: bool = False
    grad: float = 0.1
    symbolic: float = 0.1
    later_calls: float = 0.08
    constant_weights: float = 0
    options: float = 0.08
    part: Part = ""

    def palette(self, rng: Random, aims: Aims, *, floats: bool) -> Palette:
        palette = Palette.draw(rng, floats=floats)
        while aims.subset and not set(palette.dtypes) <= set(aims.subset.dtypes):
            palette = Palette.draw(rng, floats=floats)
        return palette

    def surroundings(self) -> AbstractContextManager[None]:
        """Return the context in which its programs can run uncompiled."""
        return undoing_settings() if self.constant_weights else nullcontext()

    def finished(self, builder: Builder, has_later_calls: bool) -> Outline:
        """Complete a program whose statements are written. Raises `Rejected` if it does not run."""
        return finished(builder, has_later_calls)


_EVERYDAY: Kinds = {
    arithmetic.pointwise: 3,
    arithmetic.reduction: 1,
    views.view: 1,
    views.movement: 1,
}
_ALIASING: Kinds = {
    views.view: 5,
    views.no_op: 2,
    views.movement: 1.5,
    views.shared_argument: 0.4,
    writes.plain_write: 4,
    writes.subscript_write: 3,
    writes.write_through_view: 2.5,
    writes.indexed_write: 2.5,
    writes.view_scatter: 2,
    writes.out_argument: 0.8,
    writes.list_write: 0.3,
    arithmetic.any_operator_in_place: 1,
    arithmetic.pointwise: 3.5,
    arithmetic.reduction: 1,
    arithmetic.product: 0.4,
    transforms.graph_break: 0.4,
    transforms.python_loop: 0.2,
    transforms.with_block: 0.15,
}
_OPERATORS: Kinds = {
    **_EVERYDAY,
    arithmetic.any_operator: 30,
    arithmetic.any_operator_in_place: 2,
    arithmetic.windows_and_back: 0.3,
}
_INDEXING: Kinds = {**_EVERYDAY, views.movement: 9, views.view: 4, writes.indexed_write: 1}
_NUMBERS: Kinds = {
    **_EVERYDAY,
    numbers.number_argument: 1,
    numbers.number_arithmetic: 5,
    numbers.number_use: 3,
    arithmetic.any_operator: 5,
}
_FUSIONS: Kinds = {
    arithmetic.pointwise: 1,
    arithmetic.product: 1,
    fusions.pattern_tree: 7,
    fusions.pattern_function: 2,
    joins.split_and_join: 2,
    batches.siblings: 1,
}
_MODULES: Kinds = {modules.layer: 6, modules.stateful_module: 2, modules.embedding: 1, **_EVERYDAY}
_TRANSFORMS: Kinds = {
    arithmetic.pointwise: 2,
    writes.plain_write: 1,
    transforms.function_transform: 6,
    transforms.with_block: 3,
    transforms.cond: 0.7,
    transforms.while_loop: 0.5,
}
_OBJECTS: Kinds = {
    objects.container_change: 8,
    objects.container_use: 3,
    objects.counter: 0.7,
    objects.closure: 1,
    arithmetic.pointwise: 1,
    writes.plain_write: 0.5,
    transforms.graph_break: 0.7,
}

THEMES = (
    Theme("aliasing", 26, _ALIASING, (3, 7), grad=0.06),
    Theme("operators", 16, _OPERATORS, (3, 5), grad=0),
    Theme("gradients", 8, _OPERATORS, (2, 4), needs="gradients", floats=True, grad=1),
    Theme("indexing", 8, _INDEXING, (3, 7), symbolic=0.5, later_calls=0.15),
    Theme("numbers", 7, _NUMBERS, (2, 4), numbers.number_argument, symbolic=0.5, later_calls=0.7),
    Theme("fusions", 9, _FUSIONS, (1, 2), symbolic=0.05, later_calls=0),
    Theme(
        "modules", 3, _MODULES, (1, 2), modules.layer, floats=True, grad=0.25, constant_weights=0.6
    ),
    Theme("transforms", 3, _TRANSFORMS, (1, 2), floats=True),
    # The early parts of a compiler cost a fraction of the whole, and have bugs of their own.
    Theme(
        "objects", 10, _OBJECTS, (3, 7), needs="effects", grad=0, later_calls=0.4, part="tracing"
    ),
    Theme(
        "functionalization",
        10,
        _ALIASING,
        (4, 9),
        grad=0.2,
        later_calls=0.2,
        part="functionalization",
    ),
    Theme("decompositions", 10, _OPERATORS, (4, 7), grad=0.4, part="decomposition"),
)


def themes_named(names: Iterable[str], aims: Aims) -> Iterator[Theme]:
    """Make a theme for each name in a focus that ends in that of a pattern or an operator."""
    for name in filter(None, names):
        word = re.split("[ .]", name)[-1]
        forward = word.replace("_backward", "")
        openings: list[Kind] = []
        if word in aims.pattern_trees:
            openings.append(partial(fusions.pattern_tree, group=word))
        if any(function.name.startswith(word) for function in aims.pattern_functions):
            openings.append(partial(fusions.pattern_function, prefix=word))
        if forward in families() and not name.startswith("pattern "):
            openings.append(partial(arithmetic.any_operator, name=forward))
        grad = 0.1 if forward == word else 1
        for opening in openings:
            yield Theme(name, 10, _EVERYDAY, (0, 2), opening, grad=grad, later_calls=0.03)
