"""Passes that remove a script's statements and unwrap the blocks around them."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from tensorhunt.reducers.script.names import Function
from tensorhunt.reducers.script.source import Script
from tensorhunt.reducers.script.tree import (
    Change,
    Key,
    key,
    located_at,
    own_nodes,
    statements,
    with_fields,
)

Changes = Mapping[Key, Change]
_With = ast.With | ast.AsyncWith
_For = ast.For | ast.AsyncFor


def at_depth(script: Script, depth: int) -> list[ast.stmt]:
    """List the statements that are nested `depth` levels deep; 0 is the module's own."""
    level = list(statements(script.tree))
    for _ in range(depth):
        level = [inner for statement in level for inner in statements(statement)]
    return level


def removable(script: Script, depth: int) -> list[Key]:
    """List the unfrozen statements at a depth, last first, as those after the failure never run."""
    frozen, level = set(script.frozen), reversed(at_depth(script, depth))
    return list(dict.fromkeys(key(s) for s in level if frozen.isdisjoint(ast.walk(s))))


def without(script: Script, gone: frozenset[Key]) -> Script | None:
    """Remove the statements, and every statement that would then read an undefined name."""
    chosen = (node for node in script.nodes if key(node) in gone)
    return script.edited({key(s): lambda _: [] for s in script.names.dependents(chosen)})


def unused(script: Script) -> list[Key]:
    """List the definitions, imports and plain assignments that the rest never reads."""
    variable_of, frozen = script.names.variable_of, set(script.frozen)
    reached: set[ast.AST] = set()
    queue = [s for s in script.tree.body if not _only_binds(s) or frozen.intersection(ast.walk(s))]
    while queue:
        if (statement := queue.pop()) not in reached:
            reached.add(statement)
            is_class = isinstance(statement, ast.ClassDef)
            queue += (s for s in statements(statement) if is_class or not _only_binds(s))
            read = (n for n in own_nodes(statement) if isinstance(n, ast.Name) and n in variable_of)
            queue += (s for n in read for s, _ in variable_of[n].binders if isinstance(s, ast.stmt))
    parents = (script.tree, *(node for node in script.nodes if node in reached))
    return [key(s) for parent in parents for s in statements(parent) if s not in reached]


def unwrap(script: Script) -> Iterator[Changes]:
    """Replace a block by its body or an assignment by its value; drop a handler, case or import."""
    for node in script.nodes:
        yield from ({key(node): change} for change in _unwrappings(node))


def _unwrappings(node: ast.AST) -> Iterator[Change]:
    is_plain_function = isinstance(node, Function) and not node.decorator_list
    if is_plain_function or isinstance(node, ast.If | ast.While | _With | _For):
        yield lambda n: n.body
    if isinstance(node, _For):
        yield _first_iteration
    if isinstance(node, ast.If) and node.orelse:
        yield lambda n: n.orelse
    if isinstance(node, _With):
        yield lambda n: [*map(_item_as_statement, n.items), *n.body]
    if isinstance(node, ast.Try | ast.TryStar):
        yield lambda n: [*n.body, *n.orelse, *n.finalbody]
    if isinstance(node, ast.Match):
        yield from (lambda _, case=case: case.body for case in node.cases)
    if isinstance(node, ast.ExceptHandler | ast.match_case | ast.alias):
        yield lambda _: []
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.AnnAssign) and node.value:
        yield lambda n: located_at(ast.Expr(n.value), n)


def _first_iteration(loop: Any) -> Sequence[ast.stmt]:
    first = loop.iter.elts[0] if getattr(loop.iter, "elts", ()) else ast.Constant(0)
    assignment = ast.Assign([loop.target], located_at(first, loop.iter))
    return [located_at(assignment, loop.target), *loop.body]


def _item_as_statement(item: ast.withitem) -> ast.stmt:
    value, target = item.context_expr, item.optional_vars
    return located_at(ast.Assign([target], value) if target else ast.Expr(value), value)


def _only_binds(statement: ast.stmt) -> bool:
    """Tell whether a statement has no effect but to bind names, so that it may be unused."""
    if isinstance(statement, ast.Assign):
        may_have_effects = ast.Call | ast.Subscript | ast.Attribute | ast.BinOp
        return not any(isinstance(node, may_have_effects) for node in ast.walk(statement))
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    kinds = Function | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Pass
    return is_docstring or isinstance(statement, kinds)


def drop_decorations(script: Script) -> Iterator[Changes]:
    """Drop decorators, base classes, annotations, and the `as` names of a `with`."""
    for node in script.nodes:
        for field in ("decorator_list", "bases", "returns", "annotation"):
            if (value := getattr(node, field, None)) and not isinstance(node, ast.AnnAssign):
                empty: Any = [] if isinstance(value, list) else None
                yield {key(node): partial(with_fields, **{field: empty})}
        if isinstance(node, ast.With) and any(item.optional_vars for item in node.items):
            yield {key(node): _without_as_names}


def _without_as_names(node: ast.With) -> ast.With:
    return with_fields(node, items=[with_fields(item, optional_vars=None) for item in node.items])
