"""Edits that write a function's inputs as literals, and then make those smaller and plainer."""

import ast
import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tensorhunt.functions.editing import literals_in
from tensorhunt.functions.literals import PATTERNS, Pattern, TensorLiteral
from tensorhunt.functions.steps import INPUT_FUNCTIONS
from tensorhunt.reducers.function.draft import Draft, new_node
from tensorhunt.reducers.script.tree import Key, key, transform, with_fields
from tensorhunt.reducers.search import Edit, Search
from tensorhunt.triage.function.values import Values
from tensorhunt.triage.oracle.verdicts import Verdict

Change = Callable[[TensorLiteral], TensorLiteral]

_TRIED_AT_ONCE: tuple[Pattern, ...] = ("given", "ramp", "sines")
_SMALL = 16  # a size up to this is shrunk in steps of one


def write_out_calls(values: Values, draft: Draft) -> Iterator[Edit[Draft]]:
    """Replace the code that makes the arguments by the arguments."""
    if values.calls and draft.definition("inputs") and all(all(call) for call in values.calls):
        for pattern in _TRIED_AT_ONCE:
            yield partial(_with_calls, values, pattern)


def only_call(values: Values, number: int, draft: Draft) -> Iterator[Draft]:
    """Make a later call, counted from 1, the only one: by its code, and then by its values."""
    first, later = draft.definition("inputs"), draft.definition("more_inputs")
    if not (first and later) or draft.definition("around_call") or number > len(values.calls):
        return
    codes = getattr(getattr(later.body[-1], "value", None), "elts", [])[number - 2 : number - 1]
    bodies = [[*later.body[:-1], new_node(ast.Return(code), first)] for code in codes]
    if all(call := values.calls[number - 1]):
        bodies.append([new_node(ast.Return(ast.Tuple(list(call), ast.Load())), first)])  # type: ignore[arg-type]
    for body in bodies:
        kept = (statement for statement in draft.tree.body if statement is not later)
        tree = [with_fields(first, body=body) if s is first else s for s in kept]
        yield draft.with_tree(ast.Module(tree, []))


def write_out_expressions(values: Values, draft: Draft) -> Iterator[Edit[Draft]]:
    """Replace an expression by its value: a tensor outside `f`, and a Python value anywhere.

    In JAX's `f` a constant is written out too, since its values can then be made plainer.
    """
    for statement in draft.tree.body:
        is_code = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        makes_data = not is_code or getattr(statement, "name", "") in INPUT_FUNCTIONS
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) or (value := values.of.get(key(node))) is None:
                continue
            if not literals_in(ast.walk(value)):
                yield partial(_with_value, key(node), value)
            elif makes_data or _is_constant_of_jax(node):
                for pattern in _TRIED_AT_ONCE:
                    yield partial(_with_value, key(node), _patterned(value, pattern))


def keep_wrong_element(verdict: Verdict, draft: Draft) -> Iterator[Edit[Draft]]:
    """Keep only what lies at the first wrong element's index: once, or enough for a vector.

    That is all that an element-wise fault needs, and a search for it would take many sizes.
    """
    wanted: Any = next(iter(json.loads(verdict.demands or "{}").values()), {})
    shape = [int(size) for size in re.findall(r"\d+", wanted.get("text", "").partition("[")[2])]
    if shape and wanted.get("at") and wanted["at"][0] < math.prod(shape):
        index = tuple(map(int, np.unravel_index(wanted["at"][0], shape)))
        for size in (1, 2, _SMALL):
            keep = partial(TensorLiteral.only_element, index=index, size=size)
            yield lambda best, keep=keep: _changed(None, keep, best) if best is draft else None  # type: ignore[misc]


def simplify_values(draft: Draft) -> Iterator[Edit[Draft]]:
    for pattern in PATTERNS[:-1]:
        if pattern != "zeros":
            yield partial(_changed, None, partial(_float_pattern, pattern))
    for node in draft.literals:
        for pattern in PATTERNS[:-1]:
            yield partial(_changed, key(node), partial(TensorLiteral.with_pattern, pattern=pattern))
        for decimals in (0, 1, 2):
            yield partial(_changed, key(node), partial(TensorLiteral.rounded, decimals=decimals))


def simplify_dtypes(draft: Draft) -> Iterator[Edit[Draft]]:
    for change in (TensorLiteral.with_default_dtype, lambda t: replace(t, requires_grad=False)):
        for chosen in (None, *map(key, draft.literals)):
            yield partial(_changed, chosen, change)


def shrink_sizes(draft: Draft) -> Iterator[Edit[Draft]]:
    """Shrink equal sizes together, with and without equal numbers in the code, and then each."""
    sizes = {size for node in draft.literals for size in node.value.shape if size > 1}
    for size in sorted(sizes, reverse=True):
        for smaller in _smaller(size):
            yield partial(_resized, size, smaller, True)
            yield partial(_resized, size, smaller, False)
    for axis in range(max((len(node.value.shape) for node in draft.literals), default=0)):
        for size in (1, 2):
            yield partial(_changed, None, partial(_with_size, axis, size))
    yield partial(_changed, None, partial(_without_axis, 0))
    for node in draft.literals:
        for axis, size in reversed(list(enumerate(node.value.shape))):
            for smaller in _smaller(size):
                yield partial(_changed, key(node), partial(_with_size, axis, smaller))
            yield partial(_changed, key(node), partial(TensorLiteral.without_start, axis=axis))
            yield partial(_changed, key(node), partial(_without_axis, axis))


async def bisect_sizes(search: Search[Draft]) -> None:
    """Take each large size down to the least that fails: with its equals, and then by itself.

    The sizes may be those of literals, or numbers in the code that makes the inputs.
    """
    for size in sorted(_large_sizes(search.best), reverse=True):
        await _descend(search, size, lambda own, less: partial(_resized, own, less, True))
    sizes = [size for node in search.best.literals for size in node.value.shape]
    for node in search.best.literals:
        for axis, size in enumerate(node.value.shape):
            if size > _SMALL and sizes.count(size) > 1:
                await _descend(search, size, partial(_resizing_axis, key(node), axis))


async def _descend(
    search: Search[Draft], size: int, edit: Callable[[int, int], Edit[Draft]]
) -> None:
    """Subtract ever smaller powers of two. That bisects, and keeps the remainders for long."""
    for bit in reversed(range((size - 1).bit_length())):
        if (less := size - 2**bit) > 0:
            await search.finish()
            before = search.best
            await search.start(edit(size, less), chance=0)
            await search.finish()
            size = size if search.best is before else less


def _large_sizes(draft: Draft) -> set[int]:
    making = set(draft.nodes) - set(draft.computing_nodes)
    numbers = (node.value for node in making if isinstance(node, ast.Constant))
    sizes = (size for node in draft.literals for size in node.value.shape)
    return {size for size in (*numbers, *sizes) if type(size) is int and size > _SMALL}


def _resizing_axis(literal: Key, axis: int, size: int, smaller: int) -> Edit[Draft]:
    return partial(_changed, literal, partial(_with_size, axis, smaller))


def _is_constant_of_jax(node: ast.AST) -> bool:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)} <= {"jnp", "lax"}


def _smaller(size: int) -> list[int]:
    near = size - 1 if size <= _SMALL else size * 3 // 4
    return sorted(n for n in {1, 2, 4, size // 16, size // 2, near} if 0 < n < size)


def _with_calls(values: Values, pattern: Pattern, draft: Draft) -> Draft | None:
    first, *later = (ast.Tuple(list(call), ast.Load()) for call in values.calls)  # type: ignore[arg-type]
    changes: dict[Key, Any] = {}
    for name, value in (("inputs", first), ("more_inputs", ast.List(list(later), ast.Load()))):
        if function := draft.definition(name):
            body = [new_node(ast.Return(_patterned(value, pattern)), function)]
            changes[key(function)] = partial(with_fields, body=body)
    return draft.edited(changes)


def _with_value(expression: Key, value: ast.expr, draft: Draft) -> Draft | None:
    return draft.edited({expression: lambda node: new_node(value, node)})


def _patterned(value: ast.expr, pattern: Pattern) -> ast.expr:
    def change(node: Any) -> Any:
        is_tensor = literals_in([node])
        return with_fields(node, value=_float_pattern(pattern, node.value)) if is_tensor else node

    return transform(ast.Expr(value), change).value


def _float_pattern(pattern: Pattern, tensor: TensorLiteral) -> TensorLiteral:
    """Leave the integers alone, which are often indices."""
    is_plainer = PATTERNS.index(pattern) < PATTERNS.index(tensor.pattern)
    return tensor.with_pattern(pattern) if tensor.is_float and is_plainer else tensor


def _changed(chosen: Key | None, change: Change, draft: Draft) -> Draft | None:
    """Change one literal, or with None all of them."""
    nodes = (node for node in draft.literals if chosen in (None, key(node)))
    return draft.edited({key(n): lambda n: with_fields(n, value=change(n.value)) for n in nodes})


def _resized(size: int, smaller: int, in_code: bool, draft: Draft) -> Draft | None:
    def change(node: Any) -> Any:
        if not isinstance(value := node.value, TensorLiteral):
            return with_fields(node, value=smaller)
        shape = tuple(smaller if own == size else own for own in value.shape)
        return with_fields(node, value=value.with_shape(shape))

    constants = (node for node in draft.nodes if isinstance(node, ast.Constant) and in_code)
    numbers = [node for node in constants if type(node.value) is int and node.value == size]
    return draft.edited(dict.fromkeys(map(key, [*draft.literals, *numbers]), change))


def _with_size(axis: int, size: int, tensor: TensorLiteral) -> TensorLiteral:
    shape = (min(own, size) if n == axis else own for n, own in enumerate(tensor.shape))
    return tensor.with_shape(tuple(shape))


def _without_axis(axis: int, tensor: TensorLiteral) -> TensorLiteral:
    """Drop an axis of size 1. The last axis stays, since rank 0 takes other paths."""
    if len(tensor.shape) < 2 or tensor.shape[axis : axis + 1] != (1,):
        return tensor
    return tensor.with_shape(tensor.shape[:axis] + tensor.shape[axis + 1 :])
