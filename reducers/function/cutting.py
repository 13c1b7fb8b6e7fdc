"""Edits that cut computation out of `f`, and pass in the values that it had instead."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from tensorhunt.functions.editing import literals_in
from tensorhunt.functions.steps import INPUT_FUNCTIONS, operation_name
from tensorhunt.reducers.function.draft import Draft, new_node, plain_names
from tensorhunt.reducers.script.blocks import Changes
from tensorhunt.reducers.script.source import Script
from tensorhunt.reducers.script.tree import Key, changed, key, last_name, transform, with_fields
from tensorhunt.reducers.search import Edit
from tensorhunt.triage.function.values import Values


def statement_keys(draft: Draft) -> list[Key]:
    """List the statements of `f` before its last one, but for the functions that it defines."""
    f = draft.definition("f")
    return [key(s) for s in f.body[:-1] if not isinstance(s, ast.FunctionDef)] if f else []


def without_statements(values: Values, draft: Draft, gone: Collection[Key]) -> Draft | None:
    """Remove statements of `f`. A variable that they bound becomes a parameter."""
    if not (f := draft.definition("f")):
        return None
    return _with_body(draft, f, [s for s in f.body if key(s) not in gone], values)


def only_statements(values: Values, kept: Sequence[Key], draft: Draft) -> Draft | None:
    """Keep one stretch of `f`, and return the variables of it that the rest would have read."""
    f = draft.definition("f")
    if not f or not (inside := [s for s in f.body if key(s) in kept]):
        return None
    end = f.body.index(inside[-1]) + 1
    later = _names(f.body[end:], ast.Load)
    returned = [name for name in _names(inside, ast.Store) if name in later]
    body = [s for s in f.body[:end] if s in inside or isinstance(s, ast.FunctionDef)]
    result = _returning(returned or list(_names(inside[-1:], ast.Load)), inside[-1])
    return _with_body(draft, f, [*body, result], values)


def return_only(observation: str, draft: Draft) -> Draft | None:
    """Return only the result that an observation names, or nothing if it names an argument."""
    f, result = draft.definition("f"), re.match(r"(?:call \d+: )?result\[(\d+)]", observation)
    if not f or not isinstance(last := f.body[-1], ast.Return):
        return None
    if result and isinstance(last.value, ast.Tuple):
        value = last.value.elts[int(result[1])]
    elif re.match(r"(?:call \d+: )?argument", observation):
        value = None
    else:
        return None
    return _rebuilt(draft, with_fields(f, body=[*f.body[:-1], with_fields(last, value=value)]), {})


def return_early(values: Values, draft: Draft) -> Iterator[Edit[Draft]]:
    """End `f` at one of its tensors, the earliest first."""
    f = draft.definition("f")
    for statement in f.body if f else ():
        for node in reversed(_tensor_operations(statement, values)):
            yield partial(_return_at, values, key(statement), key(node))


def cut_expressions(values: Values, draft: Draft) -> Iterator[Edit[Draft]]:
    """Replace an operation of `f` by a new parameter, the last first."""
    f = draft.definition("f")
    for statement in reversed(f.body) if f else ():
        for node in _tensor_operations(statement, values):
            if not (isinstance(statement, ast.Return) and node is statement.value):
                yield partial(_cut, values, key(node))


def drop_parameters(draft: Draft) -> Iterator[Edit[Draft]]:
    """Drop the parameters that `f` does not read, and those that always get one Python value."""
    f = draft.definition("f")
    names = [parameter.arg for parameter in f.args.args] if f and _calls(draft, f) else []
    yield lambda d: _rebuilt(d, d.definition("f"), {})
    for name in reversed(names):
        yield partial(_inline_argument, name)


def drop_definitions(draft: Script) -> Iterator[Changes]:
    """Drop each definition that the calls do not name, with the statements that add to it.

    Such a statement may register a fake for an operator, or make an instance of a class.
    """
    calling = [s for s in draft.tree.body if getattr(s, "name", "") in ("f", *INPUT_FUNCTIONS)]
    rest = {s: {*map(last_name, ast.walk(s))} for s in draft.tree.body if s not in calling}
    named = {last_name(node) for statement in calling for node in ast.walk(statement)}
    for statement in reversed(rest):
        if isinstance(statement, ast.FunctionDef | ast.ClassDef) and statement.name not in named:
            group = [statement, *(s for s in rest if statement.name in rest[s])]
            yield {key(member): lambda _: [] for member in group}


def _return_at(values: Values, statement: Key, expression: Key, draft: Draft) -> Draft | None:
    f = draft.definition("f")
    for number, own in enumerate(f.body if f else ()):
        nodes = (n for n in ast.walk(own) if key(n) == expression) if key(own) == statement else ()
        for node in nodes:
            assert f is not None and isinstance(node, ast.expr)
            result = with_fields(new_node(ast.Return(None), own), value=node)
            return _with_body(draft, f, [*f.body[:number], result], values)
    return None


def _cut(values: Values, expression: Key, draft: Draft) -> Draft | None:
    if not (f := draft.definition("f")) or expression not in draft.keys:
        return None
    for statement in f.body:
        is_whole = isinstance(statement, ast.Assign) and key(statement.value) == expression
        if is_whole and (smaller := without_statements(values, draft, {key(statement)})):
            return smaller
    used = {getattr(n, "id", None) or getattr(n, "arg", None) for n in draft.nodes}
    name = next(name for name in plain_names() if name not in used)
    name = f"t_{f.lineno}{expression[1][0]}" if draft.is_flat else name

    def cut(node: ast.AST) -> Any:
        return new_node(ast.Name(name, ast.Load()), node) if key(node) == expression else node

    return _rebuilt(draft, transform(f, cut), {name: values.of[expression]})


def _inline_argument(name: str, draft: Draft) -> Draft | None:
    """Move a Python value into `f`. A tensor stays an argument."""
    f = draft.definition("f")
    names = [parameter.arg for parameter in f.args.args] if f else []
    if not f or name not in names or name in _names(f.body, ast.Store):
        return None
    given: list[Any] = [call.elts[names.index(name)] for call in _calls(draft, f)]
    if len(set(map(ast.dump, given))) != 1 or literals_in(ast.walk(given[0])):
        return None
    if any(isinstance(node, ast.Call | ast.Name) for node in ast.walk(given[0])):
        return None
    inlined = transform(f, lambda n: new_node(given[0], n) if getattr(n, "id", "") == name else n)
    return _rebuilt(draft, inlined, {})


def _with_body(draft: Draft, f: ast.FunctionDef, body: list[Any], values: Values) -> Draft | None:
    """Give `f` another body, without its dead code, and feed it the variables that it has lost."""
    body = _without_dead_code(body)
    own = {*_names(f.body, ast.Store), *(parameter.arg for parameter in f.args.args)}
    removed = _names([s for s in f.body if s not in body], ast.Store)
    bound: set[str] = set()
    lost: dict[str, ast.expr] = {}
    for statement in body:
        for name, node in _names([statement], ast.Load).items():
            if name in own and name in removed and name not in bound and name not in lost:
                if key(node) not in values.of:
                    return None
                lost[name] = values.of[key(node)]
        bound |= _names([statement], ast.Store).keys()
    return _rebuilt(draft, with_fields(f, body=body), lost)


def _rebuilt(draft: Draft, f: Any, added: Mapping[str, ast.expr]) -> Draft | None:
    """Put a new `f` in, with these further parameters and without those that it does not read."""
    if not (old := draft.definition("f")):
        return None
    f = with_fields(f, body=_without_dead_code(f.body))
    if not (calls := _calls(draft, old)):
        body = [f if statement is old else statement for statement in draft.tree.body]
        return None if added else draft.with_tree(ast.Module(body, []))
    read = _names(f.body, ast.Load)
    is_numbered = "argnums" in draft.text  # then the positions must stay
    kept = [
        number
        for number, parameter in enumerate(old.args.args)
        if (parameter.arg in read or is_numbered) and parameter.arg not in added
    ]
    new = {name: read[name] for name in added if name in read}
    parameters = [old.args.args[number] for number in kept]
    parameters += [new_node(ast.arg(name), node) for name, node in new.items()]
    changes: dict[Key, Any] = {}
    for number, call in enumerate(calls):
        more = [new_node(added[name], node, number + 1) for name, node in new.items()]
        changes[key(call)] = partial(with_fields, elts=[*(call.elts[n] for n in kept), *more])
    f = with_fields(f, args=with_fields(f.args, args=parameters))
    body = [f if statement is old else statement for statement in draft.tree.body]
    return draft.with_tree(changed(ast.Module(body, []), changes))


def _calls(draft: Draft, f: ast.FunctionDef) -> list[ast.Tuple]:
    """Find the tuple of arguments of each call, if all are written out and fit `f` one to one."""
    calls: list[Any] = []
    for name in ("inputs", "more_inputs"):
        if function := draft.definition(name):
            returned = getattr(function.body[-1], "value", None)
            calls += [returned] if name == "inputs" else getattr(returned, "elts", [None])
    fits = all(
        isinstance(call, ast.Tuple | ast.List)
        and len(call.elts) == len(f.args.args)
        and not any(isinstance(argument, ast.Starred) for argument in call.elts)
        for call in calls
    )
    return calls if fits and not f.args.defaults else []


def _without_dead_code(body: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Drop assignments and functions that nothing reads, unless they seem to write in place."""
    kept: list[ast.stmt] = []
    needed: set[str] = set()
    for statement in reversed(body):
        if isinstance(statement, ast.FunctionDef):
            is_dead = statement.name not in needed
        else:
            is_dead = _only_binds(statement) and needed.isdisjoint(_names([statement], ast.Store))
        if not is_dead:
            kept.append(statement)
            needed |= _names([statement], ast.Load).keys()
    return kept[::-1] or list(body)


def _only_binds(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Assign):
        return False
    for node in ast.walk(statement):
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if is_stored and isinstance(node, ast.Subscript | ast.Attribute):
            return False
        if (operation_name(node) or "").endswith("_") or getattr(node, "arg", "") in (
            "out",
            "inplace",
        ):
            return False
    return True


def _tensor_operations(statement: ast.stmt, values: Values) -> list[ast.AST]:
    """List the operations of a statement whose values are tensors, the outermost first."""
    operations = (node for node in ast.walk(statement) if operation_name(node))
    return [node for node in operations if literals_in([values.of.get(key(node), statement)])]


def _names(statements: Sequence[ast.stmt], context: type) -> dict[str, ast.Name]:
    """Find the names that statements read or bind, each with its first node. `x += 1` does both."""
    found: dict[str, ast.Name] = {}
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            found.setdefault(node.target.id, node.target)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, context):
            found.setdefault(node.id, node)
    return found


def _returning(names: Sequence[str], beside: ast.stmt) -> ast.stmt:
    return new_node(ast.parse(f"return {', '.join(names)}").body[0], beside, 500)  # type: ignore[no-any-return]
