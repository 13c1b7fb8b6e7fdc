"""A later call that must raise, since a compiler may lose the check that rejects it."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import torch

from ....functions.torch.lost_exceptions import eager_limit
from ....runner.raising import raises_of
from ...building.builder import Rejected
from ...building.outline import Outline
from ..builder import Builder
from ..finishing import finished
from ..statements.transforms import is_float
from ..tensors import any_dtype

_TRIES = 25
_LITERAL = re.compile(r"(?<![\w.'-])-?\d+(\.\d+)?(?![\w.])")
_OTHER_INTEGERS = (".add(1)", ".add(3)", ".sub(1)", ".neg().sub(2)", ".add(100)", ".mul(0)")
_OTHER_FLOATS = (".mul(3)", ".neg()", ".mul(0)", ".add(math.nan)")
_OTHER_SHAPES = ("[None]", "[..., None]", "[0]", "[1:]", "[:1]", "[..., 1:]", "[..., :1]", "[:0]")


def checked_operator(b: Builder) -> None:
    """Add an operator that checks the values of its labels, indices or probabilities."""
    x = b.operand(lambda value: is_float(value) and value.rank == 2)
    rows, classes = x.shape
    loss = b.one_of("cross_entropy", "nll_loss", "multi_margin_loss")
    reduction = f"reduction={b.one_of('none', 'mean', 'sum')!r}"

    def fractions() -> object:
        return b.new_tensor(x.shape, x.dtype, "fractions")

    def integers() -> object:
        return b.new_tensor(x.shape, torch.int64, "positive")

    code = b.one_written(
        lambda: f"F.{loss}({x}, {b.indices([rows], classes)}, {reduction})",
        lambda: f"F.binary_cross_entropy({fractions()}, {fractions()}, {reduction})",
        lambda: f"F.one_hot({b.indices([rows], classes)}, {classes})",
        lambda: f"F.embedding({b.indices([b.size()], rows)}, {x})",
        lambda: f"F.embedding_bag({b.indices([2, b.size()], rows)}, {x})",
        lambda: f"{x}.take({b.indices([b.size()], rows * classes)})",
        lambda: f"{x}.take_along_dim({b.indices([rows, 2], classes)}, 1)",
        lambda: f"{integers()} {b.one_of('//', '%')} {integers()}",
    )
    b.let(code)


def with_invalid_call(b: Builder, *, only_values: bool) -> Outline:
    """Finish a program with a later call that raises. Raises `Rejected` if none is found.

    All its values are returned, since a compiler may drop a check along with what nothing reads.
    """
    outline = finished(b, False)
    outline.returned = [name for name in b.usable if name[0] == "t"] or outline.returned
    for _ in range(_TRIES if outline.inputs else 0):
        if not only_values and b.chance(0.4):
            candidate = _with_other_number(b, outline)
        else:
            name = b.rng.choice(list(outline.inputs))
            code = _spoiled(b, name, only_values=only_values)
            candidate = replace(outline, later_calls=[{**outline.inputs, name: code}])
        if _only_later_call_raises(candidate):
            return candidate
    raise Rejected


def _spoiled(b: Builder, name: str, *, only_values: bool) -> str:
    """Write an argument with other values, another shape or another dtype."""
    code, argument = b.outline.inputs[name], b.variables[name]
    is_float = torch.is_tensor(argument) and argument.is_floating_point()
    values = b.rng.choice(_OTHER_FLOATS if is_float else _OTHER_INTEGERS)
    shape = f"{b.rng.choice(_OTHER_SHAPES)}.clone()"
    return code + (
        values if only_values else b.one_of(values, shape, shape, f".to({any_dtype(b.rng)})")
    )


def _with_other_number(b: Builder, outline: Outline) -> Outline:
    """Make an argument of one of the literals, and give it another value in the later call."""
    statements, name = outline.statements[:], b.new_name("n")
    place = b.rng.randrange(len(statements))
    if not (literals := list(_LITERAL.finditer(statements[place]))):
        return outline
    literal = b.rng.choice(literals)
    statements[place] = literal.string[: literal.start()] + name + literal.string[literal.end() :]
    other = b.one_of(-1.0, 0.0, 1.5, 1e30) if literal[1] else b.one_of(-1, 0, -7, 9, 70, 300)
    inputs = {**outline.inputs, name: literal[0]}
    later = {**inputs, name: str(other)}
    return replace(outline, statements=statements, inputs=inputs, later_calls=[later])


def _only_later_call_raises(outline: Outline) -> bool:
    """Tell whether the later call raises an exception that a compiler must raise too."""
    names: dict[str, Any] = {}
    try:
        exec(str(outline), names)
        torch.default_generator.manual_seed(0)  # as when the file is judged
        first, (later,) = names["inputs"](), names["more_inputs"]()
        names["f"](*first)
    except Exception:
        return False
    try:
        names["f"](*later)
    except Exception as error:
        return not eager_limit(raises_of(error)[0])
    return False
