"""Finds the code without which a script would still fail, but for another reason or by chance."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence

from tensorhunt.reducers.script.names import Function
from tensorhunt.reducers.script.tree import (
    Key,
    key,
    last_name,
    own_nodes,
    statements,
    string_literals,
)

Guard = tuple[Key, ast.AST]  # the node must stay for as long as the key's node is in the script

_SEED_FUNCTIONS = ("seed", "manual_seed", "manual_seed_all", "set_seed")
_RANDOM_GENERATORS = ("Random", "RandomState", "default_rng")


def conditions(
    block: ast.AST, is_message: Callable[[str], bool], outer: Sequence[ast.AST] = ()
) -> Iterator[Guard]:
    """Guard the conditions that lead to a string literal which holds the failure message.

    Otherwise `if wrong: print("mismatch")` would shrink to the print.
    """
    for statement in statements(block):
        is_test = isinstance(statement, ast.If | ast.While | ast.Assert)
        guards = [statement.test] if is_test else outer  # type: ignore[attr-defined]
        for literal in string_literals(own_nodes(statement)):
            if guards and is_message(literal.value):
                yield from ((key(literal), guard) for guard in guards)
        inherited = [guard for guard in guards if "__name__" not in ast.dump(guard)]
        is_function = isinstance(statement, Function)
        yield from conditions(statement, is_message, [] if is_function else inherited)
        outer = [*outer, statement] if _is_early_exit(statement) else outer


def seeds(tree: ast.AST) -> Iterator[Guard]:
    """Guard a library's seed call while the library is used, and the seed of a random generator.

    If several functions seed one library, each call is kept only for the uses in its own function.
    """
    calls = [n for n in ast.walk(tree) if isinstance(n, ast.Call) and (n.args or n.keywords)]
    seed_calls = [call for call in calls if last_name(call.func) in _SEED_FUNCTIONS]
    libraries = {call: ast.unparse(call.func).partition(".")[0] for call in seed_calls}
    own = {node for call in seed_calls for node in ast.walk(call)}
    scopes = {n: f for f in ast.walk(tree) if isinstance(f, Function) for n in ast.walk(f)}
    for call, library in libraries.items():
        seeders = {scopes.get(other) for other in seed_calls if libraries[other] == library}
        scope = scopes.get(call, tree) if len(seeders) > 1 else tree
        uses = (n for n in ast.walk(scope) if isinstance(n, ast.Name) and n.id == library)
        yield from ((key(name), call) for name in uses if name not in own)
    yield from ((key(call), call) for call in calls if last_name(call.func) in _RANDOM_GENERATORS)


def count_unseeded(nodes: Iterable[ast.AST]) -> int:
    """Count the random generators that are made without a seed."""
    calls = (n for n in nodes if isinstance(n, ast.Call) and not (n.args or n.keywords))
    return sum(last_name(call.func) in _RANDOM_GENERATORS for call in calls)


def _is_early_exit(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(body=[*_, ast.Return() | ast.Continue() | ast.Break()], orelse=[]):
            return True
        case ast.If(body=[*_, ast.Expr(ast.Call(function))], orelse=[]):
            return last_name(function) == "exit"
    return False
