"""Syntax trees that are never changed in place: an edit copies its path, and shares the rest."""

import ast
import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

N = TypeVar("N", bound=ast.AST)

# A node is known by its kind and its place in the original, so edits outlive each other.
Place = tuple[int, ...]
Key = tuple[type, Place]
Replacement = ast.AST | Sequence[ast.AST]  # several, or none, only for a member of a list
Change = Callable[[Any], Replacement]

_PLACE = ("lineno", "col_offset", "end_lineno", "end_col_offset")
_NOWHERE = dict.fromkeys(_PLACE, 0)


def place(node: ast.AST) -> Place:
    return tuple(getattr(node, name, 0) for name in _PLACE)


def key(node: ast.AST) -> Key:
    return type(node), place(node)


def changed(node: N, **fields: Any) -> N:
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def placed(node: N, like: ast.AST) -> N:
    """A new node, in the place of an old one."""
    return changed(node, **{name: getattr(like, name, 0) for name in _PLACE})


def rewritten(node: N, change: Change) -> N:
    """Apply `change` to every node below this one, the innermost first."""
    fields: dict[str, Any] = {}
    for name, old in ast.iter_fields(node):
        if isinstance(old, ast.AST):
            new: Any = change(rewritten(old, change))
        elif isinstance(old, list) and old:
            new = [item for member in old for item in _members(member, change)]
            if not new and _needs_a_statement(node, name):
                new = [ast.Pass(**_NOWHERE)]
            if new == old:
                continue
        else:
            continue
        if new is not old:
            fields[name] = new
    return changed(node, **fields) if fields else node


def replaced(node: N, changes: Mapping[Key, Change]) -> N:
    return rewritten(node, lambda n: change(n) if (change := changes.get(key(n))) else n)


def statements(node: ast.AST) -> Iterator[ast.stmt]:
    """Those directly below it, handlers and cases looked through."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        elif isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from statements(child)


def own_nodes(statement: ast.AST) -> Iterator[ast.AST]:
    """It and what is below it, outermost first, short of other statements."""
    yield statement
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.stmt):
            yield from own_nodes(child)


def _members(member: Any, change: Change) -> Sequence[Any]:
    new = change(rewritten(member, change)) if isinstance(member, ast.AST) else member
    return new if isinstance(new, list | tuple) else [new]


def _needs_a_statement(node: ast.AST, field: str) -> bool:
    if field == "finalbody":
        return not getattr(node, "handlers", ())
    return field == "body" and not isinstance(node, ast.Module)
