"""A pass that inlines a script's methods, and dissolves classes into functions and variables."""

import ast
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from tensorhunt.reducers.script.blocks import Changes
from tensorhunt.reducers.script.inlining import inline_body, inline_expression
from tensorhunt.reducers.script.names import Function, with_receiver
from tensorhunt.reducers.script.source import Script
from tensorhunt.reducers.script.tree import (
    Change,
    Key,
    Replacement,
    changed,
    key,
    last_name,
    located_at,
    with_fields,
)

_CALLED = ("__call__", "forward")
_RETURN_SELF = ("eval", "train", "to", "cpu", "cuda", "float", "double", "half")


def inline_methods(script: Script) -> Iterator[Changes]:
    """Dissolve a class, merge a base into its subclass, or inline one method where it is called."""
    classes = _Classes(script)
    for kind in (node for node in script.nodes if isinstance(node, ast.ClassDef)):
        yield from _dissolve(kind, classes)
        yield from _merge_base(kind, classes)
        for method in (node for node in kind.body if isinstance(node, Function)):
            yield from _inline_method(method, classes)


class _Classes:
    """Tells which of a script's classes an expression is an instance of, where that is plain."""

    def __init__(self, script: Script) -> None:
        self.script, self.flow = script, script.flow
        assignments = (node for node in script.nodes if isinstance(node, ast.Assign))
        self._stored = {
            target.attr: assignment.value
            for assignment in assignments
            if isinstance(target := assignment.targets[0], ast.Attribute)
            and not isinstance(assignment.value, ast.Attribute)
        }

    def named(self, node: ast.AST) -> ast.ClassDef | None:
        found = self.flow.definition(node)
        return found if isinstance(found, ast.ClassDef) else None

    def of(self, node: ast.AST, depth: int = 8) -> ast.ClassDef | None:
        match self.flow.resolved(node) if depth else None:
            case ast.Call(ast.Attribute(value, name)) if name in _RETURN_SELF:
                return self.of(value, depth - 1)
            case ast.Call(function):
                return self.named(function)
            case ast.Attribute(_, name) if name in self._stored:
                return self.of(self._stored[name], depth - 1)
            case ast.Name("self" | "cls") as name:
                outer = self.flow.ancestors(name)
                return next((kind for kind in outer if isinstance(kind, ast.ClassDef)), None)
        return None

    def method_called(self, call: ast.Call) -> Function | None:
        if kind := self.of(call.func):
            return next(filter(None, (_method(kind, name) for name in _CALLED)), None)
        if isinstance(call.func, ast.Attribute):
            kind = self.of(call.func.value) or self.named(call.func.value)
            return _method(kind, call.func.attr) if kind else None
        return None


def _inline_method(method: Function, classes: _Classes) -> Iterator[Changes]:
    """Inline a method that is a single expression, or one that is called only once."""
    calls = [n for n in classes.script.nodes if isinstance(n, ast.Call)]
    calls = [call for call in calls if classes.method_called(call) is method]
    gone: dict[Key, Change] = {key(method): lambda _: []}

    def as_function_call(call: ast.Call) -> ast.Call:
        if getattr(call.func, "attr", None) != method.name:  # the instance itself is called
            call = with_fields(call, func=ast.Attribute(call.func, method.name, ast.Load()))
        return with_receiver(method, call)

    def expand(value: ast.expr, call: ast.Call) -> ast.AST:
        return inline_expression(method, value, as_function_call(call))

    def paste(site: Any) -> Replacement:
        if not isinstance(site.value, ast.Call):
            return site  # type: ignore[no-any-return]
        return inline_body(method, with_fields(site, value=as_function_call(site.value)))

    match method.body:
        case [ast.Return(ast.expr() as value) | ast.Expr(value)] if calls:
            yield gone | {key(call): partial(expand, value) for call in calls}
    match [classes.flow.parents[call] for call in calls]:
        case [ast.Expr() | ast.Assign() | ast.Return() as site]:
            yield gone | {key(site): paste}


def _merge_base(kind: ast.ClassDef, classes: _Classes) -> Iterator[Changes]:
    """Move the members of a base class into its only subclass."""
    if len(kind.bases) != 1 or not (base := classes.named(kind.bases[0])):
        return
    changes: dict[Key, Change] = {key(base): lambda _: []}
    if start := _method(base, "__init__"):
        for site in filter(_is_super_init, ast.walk(kind)):
            changes[key(site)] = partial(_run_init, start)
    inherited = [member for member in base.body if not _method(kind, getattr(member, "name", ""))]
    changes[key(kind)] = lambda n: with_fields(n, bases=base.bases, body=[*inherited, *n.body])
    yield changes


def _run_init(start: Function, site: Any) -> list[ast.stmt]:
    """Replace a statement that calls `__init__`, without passing `self`, by its body."""
    call = with_fields(site.value, args=[ast.Name("self", ast.Load()), *site.value.args])
    return inline_body(start, with_fields(site, value=call))


def _dissolve(kind: ast.ClassDef, classes: _Classes) -> Iterator[Changes]:
    """Turn attributes into variables and methods into functions, where the instance is made.

    The instance itself becomes its `forward` or `__call__`. A class with an `__init__` must have
    only one instance.
    """
    script, flow = classes.script, classes.flow
    made = [n for n in script.nodes if isinstance(n, ast.Call) and classes.named(n.func) is kind]
    start = _method(kind, "__init__")
    if start and len(made) != 1:
        return
    site = next(n for n in flow.ancestors(made[0]) if isinstance(n, ast.stmt)) if start else kind
    uses = [n for n in script.nodes if isinstance(n, ast.Attribute)]
    uses = [n for n in uses if kind in (classes.of(n.value), classes.named(n.value))]
    names = _new_names(kind, uses, script)
    properties = {m.name for m in kind.body if isinstance(m, Function) and _is_property(m)}
    called = next((names[name] for name in _CALLED if name in names), None)

    def as_variable(node: ast.Attribute) -> ast.AST:
        name = located_at(ast.Name(names[node.attr], node.ctx), node)
        return located_at(ast.Call(name, [], []), node) if node.attr in properties else name

    def as_function(node: ast.AST) -> ast.AST:
        return located_at(ast.Name(called, ast.Load()) if called else ast.Constant(None), node)

    changes: dict[Key, Change] = {key(use): as_variable for use in uses if use.attr in names}
    for use in (use for use in uses if use.attr in _RETURN_SELF and use.attr not in names):
        changes[key(flow.parents[use])] = _receiver
    changes |= {key(call): as_function for call in made}
    changes |= {key(node): lambda _: [] for node in filter(_is_super_init, ast.walk(kind))}
    scope = ast.Nonlocal if flow.function_around(site) else ast.Global
    others = (member for member in changed(kind, changes).body if key(member) != key(start or kind))
    members = [_as_statement(member, names, scope) for member in others]
    if start:
        members += _run_init(
            changed(start, changes), located_at(ast.Expr(changed(made[0], changes)), site)
        )
        changes |= {key(kind): lambda _: [], key(site): lambda statement: [*members, statement]}
    else:
        changes[key(kind)] = lambda _: members
    yield changes


def _new_names(kind: ast.ClassDef, uses: list[ast.Attribute], script: Script) -> dict[str, str]:
    """Name a variable for each member: as the member, unless the script has such a variable."""
    own = [member for member in kind.body if isinstance(member, Function)]
    targets = [t for member in kind.body for t in _targets(member) if isinstance(t, ast.Name)]
    members = {*(method.name for method in own), *(target.id for target in targets)}
    members |= {use.attr for use in uses if isinstance(use.ctx, ast.Store)}
    others = [node for node in script.nodes if node not in (*own, *targets)]
    fields = ("id", "arg", "name", "asname")
    taken = {getattr(node, field, None) for node in others for field in fields}
    names = {}
    for member in sorted(members):
        name = member.strip("_") or member
        while name in taken:
            name += "_"
        taken.add(name)
        names[member] = name
    return names


def _as_statement(member: ast.stmt, names: Mapping[str, str], scope: type[Any]) -> ast.AST:
    """Turn a member of a class into a function without `self`, or a plain assignment."""
    if not isinstance(member, Function):
        targets = (target for target in _targets(member) if isinstance(target, ast.Name))
        return changed(member, {key(t): partial(with_fields, id=names[t.id]) for t in targets})
    kinds = ("staticmethod", "classmethod", "property")
    is_static = "staticmethod" in map(last_name, member.decorator_list)
    stores = (n for n in ast.walk(member) if isinstance(getattr(n, "ctx", None), ast.Store))
    assigned = sorted(set(names.values()).intersection(map(last_name, stores)))
    return with_fields(
        member,
        name=names[member.name],
        args=with_fields(member.args, args=member.args.args[0 if is_static else 1 :]),
        body=[located_at(scope(assigned), member), *member.body] if assigned else member.body,
        decorator_list=[d for d in member.decorator_list if last_name(d) not in kinds],
    )


def _receiver(node: ast.AST) -> ast.AST:
    match node:
        case ast.Call(ast.Attribute(value)):
            return value
    return node


def _targets(member: ast.AST) -> list[Any]:
    return [member.target] if isinstance(member, ast.AnnAssign) else getattr(member, "targets", [])


def _method(kind: ast.ClassDef, name: str) -> Function | None:
    return next((m for m in kind.body if isinstance(m, Function) and m.name == name), None)


def _is_property(method: Function) -> bool:
    return "property" in map(last_name, method.decorator_list)


def _is_super_init(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("super")), "__init__"))):
            return True
    return False
