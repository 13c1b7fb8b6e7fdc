"""Make whole programs: fresh ones from a theme, and mutants of earlier ones."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from random import Random

import jax
import numpy as np

from ...functions.aims import Aims
from ..building.builder import Rejected
from ..building.near_misses import near_miss
from ..building.outline import Generated, Outline
from ..building.themes import MUTANT, draw_theme, is_mutant
from .arrays import Palette
from .builder import Builder
from .later_calls import add_later_calls
from .statements import sharding
from .themes import THEMES

_MUTANT_SHARE, _DONATION_SHARE = 0.12, 0.12
X64 = "jax.config.update('jax_enable_x64', True)"


def generate(
    aims: Aims, seeds: Sequence[int], parents: Sequence[str], favoured: Mapping[str, float]
) -> list[Generated]:
    """Make a program for each seed."""
    made = []
    for seed in seeds:
        with suppress(Rejected):
            made.append(program(seed, aims, parents, favoured))
    return made


def program(
    seed: int, aims: Aims, parents: Sequence[str], favoured: Mapping[str, float]
) -> Generated:
    """Make one program. Raises `Rejected` if it comes to nothing."""
    rng = Random(seed)
    theme = draw_theme(
        rng, [t for t in THEMES if aims.has_lapack or not t.needs_lapack], aims, favoured
    )
    palette = Palette.draw(rng, theme.dtypes, is_large=theme.is_large, is_sharded=theme.is_sharded)
    parent = None
    if parents and not theme.is_sharded and is_mutant(rng, _MUTANT_SHARE, favoured):
        parent = Outline.read("jax", rng.choice(parents))
        palette = replace(palette, has_x64=X64 in parent.definitions)
        theme = replace(theme, name=MUTANT, steps=(0, 2), later_calls=1)
    b = Builder(rng, aims, palette)
    b.inner_kinds, b.constant_share = theme.inner_kinds, theme.constant_share
    b.outline.definitions += [X64] if palette.has_x64 else []
    with tracing(palette.has_x64):
        if theme.is_sharded:
            b.attempt(lambda: sharding.define_mesh(b), 1)
        if parent:
            b.attempt(lambda: _rebuild(parent, b), 1)
        theme.fill(b)
        _choose_results(b, is_sharded=theme.is_sharded)
    if theme.is_sharded:
        sharding.constrain_inputs(b)
    # A mutant's loop may have come to depend on values, and then need not end on others.
    if b.preserves("later calls") and not (parent and "while_loop" in str(b.outline)):
        add_later_calls(b, theme.later_calls)
    is_whole = rng.random() < theme.whole_share
    if rng.random() < theme.option_share:
        for values in rng.sample(aims.options, min(b.one_of(1, 1, 2, 3), len(aims.options))):
            b.outline.add_settings(rng.choice(values))
    if aims.donation_keyword and (names := [*b.outline.inputs]) and rng.random() < _DONATION_SHARE:
        donated = rng.sample(names, rng.randint(1, len(names)))
        b.outline.add_settings({aims.donation_keyword: tuple(sorted(donated))})
    return Generated(str(b.outline), theme.name, "" if is_whole else "graph passes")


@contextmanager
def tracing(has_x64: bool) -> Iterator[None]:
    """Set the width of types, and make JAX raise where it would narrow one with a warning."""
    before = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", has_x64)
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("error")
            yield
    finally:
        jax.config.update("jax_enable_x64", before)


def _rebuild(parent: Outline, b: Builder) -> None:
    """Build a program again, with details changed. A statement that then fails is left out."""
    for definition in parent.definitions:
        if "jax_num_cpu_devices" in definition:  # the process has only this number of them
            b.outline.definitions.append(sharding.DEVICE_SETTING)
        elif definition.startswith("jax.config"):
            b.outline.definitions += [definition] if definition != X64 else []
        else:
            b.define(definition)
    for name, code in parent.inputs.items():
        if b.argument(code, name).rank:
            b.usable.append(name)
    functions: list[str] = []
    for statement in parent.statements:
        changed = near_miss(statement, b.rng) if b.chance(0.3) else statement
        if changed.startswith("def "):
            functions.append(changed)
            continue
        targets, _, code = changed.partition(" = ")
        with suppress(Exception):
            b.compute(code, *functions, names=re.findall(r"\w+", targets))
        functions = []


def _choose_results(b: Builder, *, is_sharded: bool) -> None:
    """Return the values that nothing reads, and a few more: many rewrites need a single reader."""
    text = "\n".join(b.statements)
    for value in (value for value in b.values if value.code):
        if len(re.findall(rf"\b{value}\b", text)) == 1 or b.chance(0.06):
            is_constrained = is_sharded and value.rank and b.chance(0.6)
            b.outline.returned.append(
                sharding.constrained(b, value.name, value.rank) if is_constrained else value.name
            )
    if not b.outline.returned:
        raise Rejected
    b.outline.drop_unread_inputs()
