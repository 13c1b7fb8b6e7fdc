"""Instances and near misses of the patterns that the compiler says it fuses."""

from __future__ import annotations

import ast
import re
from typing import Any

import torch

from ....functions.aims import PatternCall, Placeholder
from ...building.builder import Rejected
from ...building.near_misses import near_miss
from ...building.outline import list_of, tuple_of
from ..builder import Builder, Value
from ..catalogue.arguments import Call
from ..catalogue.operators import Operator, families, parameters_of
from ..tensors import any_dtype
from .misses import nearly

_ATEN = "torch.ops.aten"
_GUESSES = 40
_DEVIATION = 0.15  # the chance that a constant of a pattern is replaced by a guess


def pattern_tree(b: Builder, group: str = "") -> None:
    """Fill in one of the compiler's pattern trees, whose leaves and options are guessed."""
    trees = b.aims.pattern_trees
    tree = b.rng.choice(trees[group or b.rng.choice(list(trees))])
    b.attempt(lambda: _filled(b, tree.root, {}), 6)
    b.outline.add_settings(tree.settings)


def pattern_function(b: Builder, prefix: str = "") -> None:
    """Call one of the compiler's pattern functions, mostly with one detail changed."""
    pattern = b.rng.choice([f for f in b.aims.pattern_functions if f.name.startswith(prefix)])
    name, dtype = b.new_name("g"), b.one_of(torch.float32, any_dtype(b.rng, floats=True))
    sizes = {1: 1}

    def argument(example: Any) -> object:
        if not getattr(example, "shape", ()):
            is_zero = isinstance(example, float) and not example
            return example if is_zero else b.one_of(0.5, 2.0, 3.0, 8, -1.5)
        shape = [sizes.setdefault(size, b.rng.randint(2, 5)) for size in example.shape]
        shape = [b.one_of(1, size) for size in shape] if b.chance(0.1) else shape
        return b.new_tensor(shape, torch.bool if example.dtype == torch.bool else dtype, "ordinary")

    source = re.sub(r"def \w+", f"def {name}", ast.unparse(ast.parse(pattern.source)), count=1)
    b.do(near_miss(source, b.rng) if b.chance(0.85) else source, has_effects=False)
    b.compute(name + tuple_of(map(argument, pattern.examples.values())))


def guessed_no_op(b: Builder) -> None:
    """Call an operator that the compiler may drop, so that it keeps the shape of its operand.

    Some such calls change nothing, and the others only look as if they did.
    """
    x = b.operand(lambda value: value.rank)
    operator = _spelling(b, b.rng.choice(b.aims.no_ops))
    first = operator.parameters[0]

    def guess() -> None:
        given = {first.name: x if first.type == "Tensor" else list_of([x])}
        if b.let(Call(b, operator).code(given)).shape != x.shape:
            raise Rejected

    b.attempt(guess, _GUESSES)


def _filled(b: Builder, pattern: PatternCall, known: dict[str, object]) -> Value:
    """Add the calls of a pattern, innermost first. `known` holds the parts that occur twice."""
    if repr(pattern) in known:
        return known[repr(pattern)]  # type: ignore[return-value]
    target = b.rng.choice(pattern.operators)
    if str(target).startswith("prims.convert"):
        operand = _part(b, pattern.arguments[0], known) or b.operand()
        return b.let(f"{operand}.to({any_dtype(b.rng)})")
    if not hasattr(target, "_schema"):
        target = getattr(target, "default", None) or target.Tensor
    operator = _spelling(b, target)
    names = [parameter.name for parameter in parameters_of(target)]
    parts = {**dict(zip(names, pattern.arguments)), **pattern.keywords}
    given = {name: _part(b, part, known) for name, part in parts.items()}
    given = {name: value for name, value in given.items() if value is not None}

    def guess() -> tuple[Call, Value]:
        call = Call(b, operator)
        return call, nearly(b, call.code(given), 0.5 if operator.owner != _ATEN else 0)

    call, known[repr(pattern)] = result = b.attempt(guess, _GUESSES)
    for name, part in parts.items():
        if isinstance(part, Placeholder) and name in call.arguments:
            known.setdefault(repr(part), call.arguments[name])
    return result[1]


def _part(b: Builder, part: Any, known: dict[str, object]) -> object:
    """Return the argument that stands for a part of a pattern, or None to have it guessed."""
    if isinstance(part, PatternCall):
        return _filled(b, part, known)
    if isinstance(part, list):
        items = [_part(b, item, known) for item in part]
        return None if None in items else list_of(items)
    if isinstance(part, (int, float, torch.dtype)):
        return None if b.chance(_DEVIATION) else part
    return known.get(repr(part))


def _spelling(b: Builder, overload: Any) -> Operator:
    """Call an operator by its public name, where it has one."""
    name, parameters = overload.overloadpacket.__name__, parameters_of(overload)
    public = families().get(name, [])
    if name.startswith("_") or "backward" in name:
        raise Rejected  # it may trust its arguments
    same = [operator for operator in public if operator.parameters == parameters]
    return b.rng.choice(same or [Operator(_ATEN, name, parameters)])
