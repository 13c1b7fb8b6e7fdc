"""Passes over statements: remove them, and unwrap the blocks around them."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from reducers.script.names import Function
from reducers.script.source import Script
from reducers.script.tree import Change, Key, changed, key, own_nodes, placed, statements

Changes = Mapping[Key, Change]
_With = ast.With | ast.AsyncWith
_For = ast.For | ast.AsyncFor


def at_depth(script: Script, depth: int) -> list[ast.stmt]:
    level = list(statements(script.tree))
    for _ in range(depth):
        level = [inner for statement in level for inner in statements(statement)]
    return level


def removable(script: Script, depth: int) -> list[Key]:
    """The last first: what comes after the failure is likeliest to be spare."""
    frozen, level = set(script.frozen), reversed(at_depth(script, depth))
    return list(dict.fromkeys(key(s) for s in level if frozen.isdisjoint(ast.walk(s))))


def without(script: Script, gone: frozenset[Key]) -> Script | None:
    """Whatever would be left with an undefined name goes too."""
    chosen = (node for node in script.nodes if key(node) in gone)
    return script.edited({key(s): lambda _: [] for s in script.names.dependents(chosen)})


def unused(script: Script) -> list[Key]:
    """Definitions, imports and plain assignments that the rest never comes to read."""
    names, frozen = script.names, set(script.frozen)
    reached: set[ast.AST] = set()
    queue = [s for s in statements(script.tree) if not _only_binds(s)]
    queue += (s for s in statements(script.tree) if not frozen.isdisjoint(ast.walk(s)))
    while queue:
        if (statement := queue.pop()) not in reached:
            reached.add(statement)
            is_class = isinstance(statement, ast.ClassDef)
            queue += (s for s in statements(statement) if is_class or not _only_binds(s))
            read = (n for n in own_nodes(statement) if isinstance(n, ast.Name) and n in names.of)
            queue += (s for n in read for s, _ in names.of[n].binders if isinstance(s, ast.stmt))
    parents = (script.tree, *(node for node in script.nodes if node in reached))
    return [key(s) for parent in parents for s in statements(parent) if s not in reached]


def unwrap(script: Script) -> Iterator[Changes]:
    for node in script.nodes:
        for change in _unwrappings(node):
            yield {key(node): change}


def _unwrappings(node: ast.AST) -> Iterator[Change]:
    if isinstance(node, ast.If | ast.While | _With | _For):
        yield lambda n: n.body
    if isinstance(node, _For):
        yield _first_turn
    if isinstance(node, ast.If) and node.orelse:
        yield lambda n: n.orelse
    if isinstance(node, _With):
        yield lambda n: [*map(_entered, n.items), *n.body]
    if isinstance(node, ast.Try | ast.TryStar):
        yield lambda n: [*n.body, *n.orelse, *n.finalbody]
    if isinstance(node, ast.Match):
        yield from (lambda _, case=case: case.body for case in node.cases)
    if isinstance(node, ast.ExceptHandler | ast.match_case | ast.alias):
        yield lambda _: []
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.AnnAssign) and node.value:
        yield lambda n: placed(ast.Expr(n.value), n)
    if isinstance(node, Function) and not node.decorator_list:
        yield lambda n: n.body


def _first_turn(loop: Any) -> Sequence[ast.stmt]:
    first = loop.iter.elts[0] if getattr(loop.iter, "elts", ()) else ast.Constant(0)
    return [placed(ast.Assign([loop.target], placed(first, loop.iter)), loop.target), *loop.body]


def _entered(item: ast.withitem) -> ast.stmt:
    value, target = item.context_expr, item.optional_vars
    return placed(ast.Assign([target], value) if target else ast.Expr(value), value)


def _only_binds(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        acts = ast.Call | ast.Subscript | ast.Attribute | ast.BinOp
        return not any(isinstance(node, acts) for node in ast.walk(statement))
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    kinds = Function | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Pass
    return is_docstring or isinstance(statement, kinds)


def drop_trimmings(script: Script) -> Iterator[Changes]:
    """Decorators, bases, annotations, and the names after `as`."""
    for node in script.nodes:
        for field in ("decorator_list", "bases", "returns", "annotation"):
            if (value := getattr(node, field, None)) and not isinstance(node, ast.AnnAssign):
                yield {
                    key(node): partial(changed, **{field: [] if isinstance(value, list) else None})
                }
        if isinstance(node, ast.With) and any(item.optional_vars for item in node.items):
            yield {key(node): _unnamed}


def _unnamed(node: ast.With) -> ast.With:
    return changed(node, items=[changed(item, optional_vars=None) for item in node.items])
