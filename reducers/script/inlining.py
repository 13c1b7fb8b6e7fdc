"""Passes that follow a name: inline variables and functions, and drop parameters."""

import ast
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from reducers.script.blocks import Changes
from reducers.script.names import Function
from reducers.script.source import Script
from reducers.script.tree import Change, Key, Replacement, changed, key, placed, rewritten


def inline_variables(script: Script) -> Iterator[Changes]:
    """A name that is bound once gives way to its value. So does an attribute set to a constant."""
    for statement in (node for node in script.nodes if isinstance(node, ast.Assign)):
        for target, value in _pairs(statement):
            variable = script.names.of.get(target)
            if isinstance(target, ast.Attribute) and isinstance(value, ast.Constant | ast.Name):
                reads = (n for n in script.nodes if getattr(n, "attr", None) == target.attr)
                yield {key(n): partial(_value, value) for n in reads if _is_read(n)}
            elif variable:
                changes: dict[Key, Change] = {key(statement): partial(_unpaired, target)}
                if len(variable.binders) > 1:
                    yield changes
                later = (name for reader, name in variable.readers if reader is not statement)
                yield changes | {key(name): partial(_value, value) for name in later}


def inline_functions(script: Script) -> Iterator[Changes]:
    for function, calls in _called(script):
        gone: dict[Key, Change] = {key(function): lambda _: []}
        match function.body, calls:
            case [ast.Return(ast.expr() as value) | ast.Expr(value)], _:
                expand = partial(_expanded, function, value)
                yield gone | {key(call): expand for _, call in calls}
        match calls:
            case [(ast.Expr() | ast.Assign() | ast.Return() as site, call)]:
                if site.value is call:
                    yield gone | {key(site): partial(_spliced, function)}


def drop_parameters(script: Script) -> Iterator[Changes]:
    """One that is never read, with its argument; or one that always gets the same value.

    The last first, so that the positions of the others hold.
    """
    for function, calls in _called(script):
        for parameter in reversed((*function.args.args, *function.args.kwonlyargs)):
            changes: dict[Key, Change] = {key(function): partial(_without_parameter, parameter.arg)}
            given = [_arguments(function, call).get(parameter.arg) for _, call in calls]
            changes |= {
                key(c): partial(_without_argument, function, parameter.arg) for _, c in calls
            }
            if given[0] and len({value and ast.dump(value) for value in given}) == 1:
                readers = script.names.of[parameter].readers
                changes |= {key(name): partial(_value, given[0]) for _, name in readers}
            yield changes


def _called(script: Script) -> Iterator[tuple[Function, list[tuple[ast.AST, ast.Call]]]]:
    """Functions, with the statement and the node of each call."""
    calls: dict[ast.AST, ast.Call] = {n.func: n for n in script.nodes if isinstance(n, ast.Call)}
    for function in (node for node in script.nodes if isinstance(node, Function)):
        readers = script.names.of[function].readers
        if sites := [(statement, calls[name]) for statement, name in readers if name in calls]:
            yield function, sites


def _arguments(function: Function, call: ast.Call) -> dict[str, ast.expr]:
    signature = function.args
    names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    found = dict(zip(reversed(names), reversed(signature.defaults), strict=False))
    pairs = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    found |= {parameter.arg: default for parameter, default in pairs if default}
    found |= zip(names, call.args, strict=False)
    return found | {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}


def _expanded(function: Function, value: ast.expr, call: ast.Call) -> ast.AST:
    return rewritten(ast.Expr(value), partial(_substituted, _arguments(function, call))).value


def _substituted(values: Mapping[str, ast.expr], node: ast.AST) -> ast.AST:
    return values.get(node.id, node) if isinstance(node, ast.Name) and _is_read(node) else node


def _spliced(function: Function, site: Any) -> Replacement:
    """Arguments become assignments, and each `return` what the call's statement does."""
    if not isinstance(site.value, ast.Call):
        return site  # type: ignore[no-any-return]
    assignments = [
        placed(ast.Assign([placed(ast.Name(name, ast.Store()), value)], value), value)
        for name, value in _arguments(function, site.value).items()
        if getattr(value, "id", None) != name
    ]

    def returned(node: ast.AST) -> Replacement:
        if not isinstance(node, ast.Return):
            return node
        return placed(changed(site, value=node.value), node) if node.value else []

    *body, last = function.body
    return [*assignments, *body, *rewritten(ast.Module([last], []), returned).body]


def _without_parameter(name: str, function: Function) -> Function:
    old = function.args
    defaults = zip(reversed(old.args), reversed(old.defaults), strict=False)
    keywords = [(p, d) for p, d in zip(old.kwonlyargs, old.kw_defaults, strict=True)]
    signature = changed(
        old,
        args=[parameter for parameter in old.args if parameter.arg != name],
        defaults=[default for parameter, default in defaults if parameter.arg != name][::-1],
        kwonlyargs=[parameter for parameter, _ in keywords if parameter.arg != name],
        kw_defaults=[default for parameter, default in keywords if parameter.arg != name],
    )
    return changed(function, args=signature)


def _without_argument(function: Function, name: str, call: ast.Call) -> ast.Call:
    value = _arguments(function, call).get(name)
    keywords = [keyword for keyword in call.keywords if keyword.arg != name]
    return changed(call, args=[arg for arg in call.args if arg is not value], keywords=keywords)


def _pairs(statement: ast.Assign) -> list[tuple[ast.expr, ast.expr]]:
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            return list(zip(targets, values, strict=True))
    return [(statement.targets[0], statement.value)]


def _unpaired(target: ast.expr, statement: ast.Assign) -> Replacement:
    rest = [pair for pair in _pairs(statement) if key(pair[0]) != key(target)]
    if len(rest) < 2:
        return [changed(statement, targets=[name], value=value) for name, value in rest]
    names, values = map(list, zip(*rest, strict=True))
    targets = [changed(statement.targets[0], elts=names)]
    return changed(statement, targets=targets, value=changed(statement.value, elts=values))


def _value(value: ast.expr, read: ast.AST) -> ast.AST:
    return placed(value, read) if _is_read(read) else read


def _is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load)
