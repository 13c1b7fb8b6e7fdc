"""Passes that inline a script's variables and functions, and drop parameters."""

import ast
from collections.abc import Iterator
from functools import partial
from typing import Any

from reducers.script.blocks import Changes
from reducers.script.names import Function
from reducers.script.source import Script
from reducers.script.tree import Change, Key, Replacement, key, located_at, transform, with_fields


def inline_variables(script: Script) -> Iterator[Changes]:
    """Replace the reads of a variable by its value, and those of an attribute by its constant."""
    for statement in (node for node in script.nodes if isinstance(node, ast.Assign)):
        for target, value in _assigned_pairs(statement):
            variable = script.names.variable_of.get(target)
            if isinstance(target, ast.Attribute) and isinstance(value, ast.Constant | ast.Name):
                reads = (n for n in script.nodes if getattr(n, "attr", None) == target.attr)
                yield {key(n): partial(_inline_value, value) for n in reads if _is_read(n)}
            elif variable:
                changes: dict[Key, Change] = {key(statement): partial(_without_target, target)}
                if len(variable.binders) > 1:
                    yield changes
                later = (name for reader, name in variable.readers if reader is not statement)
                yield changes | {key(name): partial(_inline_value, value) for name in later}


def inline_functions(script: Script) -> Iterator[Changes]:
    """Inline a function that is a single expression, or one that is called only once."""
    for function, calls in _call_sites(script):
        gone: dict[Key, Change] = {key(function): lambda _: []}
        match function.body, calls:
            case [ast.Return(ast.expr() as value) | ast.Expr(value)], _:
                expand = partial(_inline_expression, function, value)
                yield gone | {key(call): expand for _, call in calls}
        match calls:
            case [(ast.Expr() | ast.Assign() | ast.Return() as site, call)] if site.value is call:
                yield gone | {key(site): partial(_inline_body, function)}


def drop_parameters(script: Script) -> Iterator[Changes]:
    """Drop a parameter with its arguments, and inline the argument if it is always the same."""
    for function, calls in _call_sites(script):
        # Going from last to first keeps the positions of the other parameters valid.
        for parameter in reversed((*function.args.args, *function.args.kwonlyargs)):
            name, readers = parameter.arg, script.names.variable_of[parameter].readers
            changes: dict[Key, Change] = {key(function): partial(_without_parameter, name)}
            changes |= {key(call): partial(_without_argument, function, name) for _, call in calls}
            first, *rest = (_arguments(function, call).get(name) for _, call in calls)
            if first and all(value and ast.dump(value) == ast.dump(first) for value in rest):
                changes |= {key(read): partial(_inline_value, first) for _, read in readers}
            yield changes


def _call_sites(script: Script) -> Iterator[tuple[Function, list[tuple[ast.AST, ast.Call]]]]:
    """Yield each function that is called, with the statement and the node of each call."""
    calls: dict[ast.AST, ast.Call] = {n.func: n for n in script.nodes if isinstance(n, ast.Call)}
    for function in (node for node in script.nodes if isinstance(node, Function)):
        readers = script.names.variable_of[function].readers
        if sites := [(statement, calls[name]) for statement, name in readers if name in calls]:
            yield function, sites


def _arguments(function: Function, call: ast.Call) -> dict[str, ast.expr]:
    """Map each parameter to the expression that the call passes for it, or to its default."""
    signature = function.args
    names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    found = dict(zip(reversed(names), reversed(signature.defaults), strict=False))
    pairs = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    found |= {parameter.arg: default for parameter, default in pairs if default}
    found |= zip(names, call.args, strict=False)
    return found | {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}


def _inline_expression(function: Function, value: ast.expr, call: ast.Call) -> ast.AST:
    given = _arguments(function, call)

    def substitute(node: ast.AST) -> ast.AST:
        return given.get(node.id, node) if isinstance(node, ast.Name) and _is_read(node) else node

    return transform(ast.Expr(value), substitute).value


def _inline_body(function: Function, site: Any) -> Replacement:
    """Assign the arguments, then run the body, with the call's statement for a final `return`."""
    if not isinstance(site.value, ast.Call):
        return site  # type: ignore[no-any-return]
    assignments = [
        located_at(ast.Assign([located_at(ast.Name(name, ast.Store()), value)], value), value)
        for name, value in _arguments(function, site.value).items()
        if getattr(value, "id", None) != name
    ]

    def replace_return(node: ast.AST) -> Replacement:
        if not isinstance(node, ast.Return):
            return node
        return located_at(with_fields(site, value=node.value), node) if node.value else []

    *body, last = function.body
    return [*assignments, *body, *transform(ast.Module([last], []), replace_return).body]


def _without_parameter(name: str, function: Function) -> Function:
    old = function.args
    defaults = zip(reversed(old.args), reversed(old.defaults), strict=False)
    keywords = list(zip(old.kwonlyargs, old.kw_defaults, strict=True))
    signature = with_fields(
        old,
        args=[parameter for parameter in old.args if parameter.arg != name],
        defaults=[default for parameter, default in defaults if parameter.arg != name][::-1],
        kwonlyargs=[parameter for parameter, _ in keywords if parameter.arg != name],
        kw_defaults=[default for parameter, default in keywords if parameter.arg != name],
    )
    return with_fields(function, args=signature)


def _without_argument(function: Function, name: str, call: ast.Call) -> ast.Call:
    value = _arguments(function, call).get(name)
    keywords = [keyword for keyword in call.keywords if keyword.arg != name]
    return with_fields(call, args=[arg for arg in call.args if arg is not value], keywords=keywords)


def _assigned_pairs(statement: ast.Assign) -> list[tuple[ast.expr, ast.expr]]:
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            return list(zip(targets, values, strict=True))
    return [(statement.targets[0], statement.value)]


def _without_target(target: ast.expr, statement: ast.Assign) -> Replacement:
    rest = [pair for pair in _assigned_pairs(statement) if key(pair[0]) != key(target)]
    if len(rest) < 2:
        return [with_fields(statement, targets=[name], value=value) for name, value in rest]
    names, values = map(list, zip(*rest, strict=True))
    targets = [with_fields(statement.targets[0], elts=names)]
    return with_fields(statement, targets=targets, value=with_fields(statement.value, elts=values))


def _inline_value(value: ast.expr, read: ast.AST) -> ast.AST:
    return located_at(value, read) if _is_read(read) else read


def _is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load)
