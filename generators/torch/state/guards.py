"""Statements that read state which changes, between calls or inside the function.

A change between calls is only proposed here, in the outline. `changes.py` chooses among those.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from ...building.builder import Rejected
from ...building.outline import block, global_declaration
from ..builder import Builder
from .grammar import Writer
from .places import PLACE_GRAMMAR, PLACES
from .semantics import add_result
from .values import FAMILIES

_CLASS_CHANGE_SHARE = 0.2
# A value may lie one level down: how it is wrapped, and how it is then reached.
_WRAPPERS = (
    *8 * [("$V", "$V")],
    *(("[$V]", "$V[0]"), ("($V,)", "$V[0]"), ("{'k': $V}", "$V['k']")),
    ("types.SimpleNamespace(w=$V)", "$V.w"),
)


def stored_value(b: Builder) -> None:
    """Keep a value in some place, use it, and propose others of its family for that place."""
    family = b.rng.choice(FAMILIES[:1] if b.chance(0.35) else FAMILIES)  # the first has plain ints
    (definition, place), (wrapping, reaching) = b.rng.choice(PLACES), b.rng.choice(_WRAPPERS)
    writes = some_changes(b, place["write"])
    writer = Writer(b, PLACE_GRAMMAR, X=b.operand(lambda value: value.rank))
    first, *others = b.rng.sample(family["value"], min(4, len(family["value"])))
    b.define(writer.write(definition, V=writer.write(wrapping, V=first)))
    read = b.rng.choice(place["read"])
    if re.search(r"(?<!')\$S\b", read) and b.chance(0.25):
        read = re.sub(r"\$S\b", b.argument(writer.name("S"), "c"), read)
    value, use = writer.write(reaching, V=writer.write(read)), b.rng.choice(family["use"])

    def change() -> str:
        if "edit" in family and b.chance(0.4):
            return writer.any_of(family["edit"], V=value)
        return writer.any_of(writes, V=writer.write(wrapping, V=b.rng.choice(others)))

    use_and_change(b, writer.write(use, V=value), change)


def passed_value(b: Builder) -> None:
    """Pass a value as an argument, which a later call replaces by another of its family."""
    family = b.rng.choice(FAMILIES)
    writer = Writer(b, {}, X=b.operand(lambda value: value.rank))
    values = [writer.write(value) for value in family["value"]]  # this imports what they all need
    name = b.argument(b.rng.choice(values), "d")
    if name in b.usable:
        b.usable.pop()  # it need not stay a tensor
    for use in b.rng.sample(family["use"], min(b.one_of(1, 2), len(family["use"]))):
        add_result(b, writer.write(use, V=name))


def relatives(code: str) -> Sequence[str]:
    """List the values that belong to one family with this one."""
    return [value for family in FAMILIES if code in family["value"] for value in family["value"]]


def some_changes(b: Builder, templates: Sequence[str]) -> Sequence[str]:
    """Leave out, in most programs, the changes that rebind a member of a class.

    Dynamo misses so many of those that they would hide the other faults of a program.
    """
    if b.chance(_CLASS_CHANGE_SHARE):
        return templates
    if not (others := [t for t in templates if not re.match(r"\$C\w*\.\w+(,| =)", t)]):
        raise Rejected
    return others


def use_and_change(b: Builder, use: str, change: Callable[[], str]) -> None:
    """Return the value of `use`, perhaps again after a change, and propose changes for later."""

    def change_inside() -> None:
        statement = change()
        if (declaration := global_declaration([statement])) or b.chance(0.2):
            name = b.new_name("g")
            b.define(block(f"def {name}()", [*declaration, statement]))
            statement = f"{name}()"
        b.do(statement)
        if b.aims.graph_break and b.chance(0.25):
            b.do(b.aims.graph_break)
        add_result(b, use)

    add_result(b, use)
    if b.chance(0.3):
        with suppress(Rejected):
            b.attempt(change_inside, 3)
    b.outline.changes += [change() for _ in range(4)]
