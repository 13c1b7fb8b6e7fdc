"""Passes that inline a script's variables and functions, and drop parameters."""

import ast
from collections.abc import Iterator
from functools import partial
from typing import Any

from tensorhunt.reducers.script.blocks import Changes
from tensorhunt.reducers.script.names import Function, passed_arguments
from tensorhunt.reducers.script.source import Script
from tensorhunt.reducers.script.tree import (
    Change,
    Key,
    Replacement,
    key,
    located_at,
    transform,
    with_fields,
)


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
                expand = partial(inline_expression, function, value)
                yield gone | {key(call): expand for _, call in calls}
        match calls:
            case [(ast.Expr() | ast.Assign() | ast.Return() as site, call)] if site.value is call:
                yield gone | {key(site): partial(inline_body, function)}


def drop_parameters(script: Script) -> Iterator[Changes]:
    """Drop a parameter with its arguments, and inline the argument if it is always the same.

    Calls of the function's compiled form count too. Functions that get linked twins as arguments
    lose that parameter together. A compiled function keeps the last input that it reads.
    """
    by_argument: dict[Key, dict[Key, Change]] = {}
    all_calls = [node for node in script.nodes if isinstance(node, ast.Call)]
    callees = {call: script.flow.resolved(call.func) for call in all_calls}
    for function in (node for node in script.nodes if isinstance(node, Function)):
        variable, variable_of = script.names.variable_of[function], script.names.variable_of
        calls = [c for c, f in callees.items() if variable_of.get(f) is variable]
        parameters = (*function.args.args, *function.args.kwonlyargs) if calls else ()
        read = [parameter for parameter in parameters if variable_of[parameter].readers]
        is_compiled = function.decorator_list or any(
            variable_of.get(c.func) is not variable for c in calls
        )
        if is_compiled and len(read) == 1 and script.subject:
            parameters = tuple(parameter for parameter in parameters if parameter not in read)
        # Going from last to first keeps the positions of the other parameters valid.
        for parameter in reversed(parameters):
            name, readers = parameter.arg, variable_of[parameter].readers
            changes: dict[Key, Change] = {key(function): partial(_without_parameter, name)}
            changes |= {key(call): partial(_without_argument, function, name) for call in calls}
            first, *rest = (passed_arguments(function, call).get(name) for call in calls)
            if first and all(value and ast.dump(value) == ast.dump(first) for value in rest):
                changes |= {key(read): partial(_inline_value, first) for _, read in readers}
            yield changes
            if first and (twin := by_argument.setdefault(key(first), changes)) is not changes:
                yield twin | changes


def _call_sites(script: Script) -> Iterator[tuple[Function, list[tuple[ast.AST, ast.Call]]]]:
    """Yield each function that is called, with the statement and the node of each call."""
    calls: dict[ast.AST, ast.Call] = {n.func: n for n in script.nodes if isinstance(n, ast.Call)}
    for function in (node for node in script.nodes if isinstance(node, Function)):
        readers = script.names.variable_of[function].readers
        if sites := [(statement, calls[name]) for statement, name in readers if name in calls]:
            yield function, sites


def inline_expression(function: Function, value: ast.expr, call: ast.Call) -> ast.AST:
    """Return `value`, which is the function's result, with the call's arguments filled in."""
    given = passed_arguments(function, call)

    def substitute(node: ast.AST) -> ast.AST:
        return given.get(node.id, node) if isinstance(node, ast.Name) and _is_read(node) else node

    return transform(ast.Expr(value), substitute).value


def inline_body(function: Function, site: Any) -> list[ast.stmt]:
    """Assign the arguments, then run the body, with the call's statement for a final `return`."""
    if not isinstance(site.value, ast.Call):
        return [site]
    assignments = [
        located_at(ast.Assign([located_at(ast.Name(name, ast.Store()), value)], value), value)
        for name, value in passed_arguments(function, site.value).items()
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
    value = passed_arguments(function, call).get(name)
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
