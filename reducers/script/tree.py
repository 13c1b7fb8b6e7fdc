"""Edits syntax trees without mutating them: an edit copies its path and shares the rest."""

import ast
import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

N = TypeVar("N", bound=ast.AST)

# A node is identified by its type and original location, so one edit still applies after another.
Location = tuple[int, ...]
Key = tuple[type, Location]
Replacement = ast.AST | Sequence[ast.AST]  # a sequence can only replace a member of a list
Change = Callable[[Any], Replacement]

_LOCATION = ("lineno", "col_offset", "end_lineno", "end_col_offset")


def location(node: ast.AST) -> Location:
    get = vars(node).get
    return get("lineno", 0), get("col_offset", 0), get("end_lineno", 0), get("end_col_offset", 0)


def key(node: ast.AST) -> Key:
    return type(node), location(node)


def with_fields(node: N, **fields: Any) -> N:
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def located_at(node: N, like: ast.AST) -> N:
    """Copy a node, and give the copy the source location of `like`."""
    return with_fields(node, **{name: getattr(like, name, 0) for name in _LOCATION})


def transform(node: N, change: Change) -> N:
    """Apply `change` to every node below this one, the innermost first."""
    fields: dict[str, Any] = {}
    for name in node._fields:
        new = old = getattr(node, name, None)
        if isinstance(old, ast.AST):
            new = change(transform(old, change))
        elif isinstance(old, list) and old:
            new = [item for member in old for item in _transform_member(member, change)]
            if not new and _needs_a_statement(node, name):
                new = [ast.Pass(**dict.fromkeys(_LOCATION, 0))]
        if new != old:
            fields[name] = new
    return with_fields(node, **fields) if fields else node


def changed(node: N, changes: Mapping[Key, Change]) -> N:
    """Apply each change to the nodes below this one that have its key."""
    return transform(node, lambda n: change(n) if (change := changes.get(key(n))) else n)


def statements(node: ast.AST) -> Iterator[ast.stmt]:
    """Yield the statements directly inside a node, including those of its handlers and cases."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        elif isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from statements(child)


def own_nodes(statement: ast.AST) -> Iterator[ast.AST]:
    """Yield a statement and its descendants, outermost first, but no nested statements."""
    yield statement
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.stmt):
            yield from own_nodes(child)


def string_literals(nodes: Iterable[ast.AST]) -> Iterator[Any]:
    return (n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))


def last_name(node: ast.AST) -> str:
    """Return "b" for the expression `b` or `a.b`, and "" for any other."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _transform_member(member: Any, change: Change) -> Sequence[Any]:
    new = change(transform(member, change)) if isinstance(member, ast.AST) else member
    return new if isinstance(new, list | tuple) else [new]


def _needs_a_statement(node: ast.AST, field: str) -> bool:
    if field == "finalbody":
        return not getattr(node, "handlers", ())
    return field == "body" and not isinstance(node, ast.Module)
