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


def split_and_join(b: Builder) -> None:
    """Take a tensor apart and put pieces of it together, which several passes try to undo."""
    x = b.operand(lambda value: value.rank)
    axis = b.axis(x)
    size = x.shape[axis]
    first = b.rng.randint(1, size)
    how = b.one_of(f"split({x}, {first}", f"split({x}, {[first, size - first]}", f"unbind({x}")
    pieces = b.compute(f"torch.{how}, dim={axis})")
    if b.chance(0.4):
        each = b.one_of("{}.tanh()", "{}.relu()", "{} * 2", "{}.squeeze()", "{}.reshape(1, -1)")
        pieces = [b.let(each.format(piece)) for piece in pieces]
    pieces = b.one_of(pieces, pieces, pieces[1:], pieces[:-1], pieces[::-1], pieces + pieces[:1])
    if b.chance(0.25):
        pieces.insert(b.rng.randint(0, len(pieces)), b.operand(shape=pieces[0].shape))
    join = b.one_of("cat", "cat", "stack")
    b.let(f"torch.{join}({list_of(pieces)}, dim={b.one_of(axis, axis, b.axis(x))})")
    if b.chance(0.6):
        b.outline.add_settings(b.aims.split_and_join)


def siblings(b: Builder) -> None:
    """Apply one operator to several tensors alike, which the compiler may do in one call."""
    spellings = {re.sub("_", "", name): family for name, family in families().items()}
    word = b.rng.choice([word for word in b.aims.batched if word in spellings])
    operator = b.rng.choice(spellings[word])
    x = b.operand(lambda value: value.dtype.is_floating_point)

    def first_call() -> str:
        b.let(code := Call(b, operator).code({operator.parameters[0].name: x}))
        return code

    code = b.attempt(first_call, _GUESSES)
    kept = x.name if b.chance(0.3) else ""

    def like(match: re.Match[str]) -> str:
        value = Value(match[0], b.variables[match[0]])
        dtype = value.dtype if b.chance(0.9) else None
        return kept if match[0] == kept else b.new_tensor(value.shape, dtype).name

    for _ in range(b.one_of(1, 2)):
        again = re.sub(r"\b[xt]\d+\b", like, code)
        b.let(near_miss(again, b.rng) if b.chance(0.3) else again)
    b.outline.add_settings(b.aims.batched[word])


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
        return call, b.compute(call.code(given))[0]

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
    return b.rng.choice(same or [Operator("torch.ops.aten", name, parameters)])
