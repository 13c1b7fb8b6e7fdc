"""Code without which a script would still fail, but for another reason or only by chance."""

import ast
from collections.abc import Callable, Iterator

from reducers.script.names import Function
from reducers.script.tree import Key, key, own_nodes, statements

Guard = tuple[Key, ast.AST]  # the node stays for as long as the key does

_SEEDING = ("seed", "manual_seed", "manual_seed_all", "set_seed")
_SOURCES = ("Random", "RandomState", "default_rng")


def conditions(tree: ast.AST, says: Callable[[str], bool]) -> Iterator[Guard]:
    """Where the script itself spells the message, the condition that leads there.

    Without it, `if wrong: print("mismatch")` would shrink to the print.
    """

    def visit(block: ast.AST, outer: list[ast.AST]) -> Iterator[Guard]:
        for statement in statements(block):
            is_test = isinstance(statement, ast.If | ast.While | ast.Assert)
            guards = [statement.test] if is_test else outer  # type: ignore[attr-defined]
            for node in own_nodes(statement) if guards else ():
                if (
                    isinstance(node, ast.Constant)
                    and isinstance(node.value, str)
                    and says(node.value)
                ):
                    yield from ((key(node), guard) for guard in guards)
            inherited = [guard for guard in guards if "__name__" not in ast.dump(guard)]
            yield from visit(statement, [] if isinstance(statement, Function) else inherited)
            outer = [*outer, statement] if _leaves_early(statement) else outer

    return visit(tree, [])


def seeds(tree: ast.AST) -> Iterator[Guard]:
    """A library stays seeded while it is used, and a generator keeps its seed.

    Where several functions seed it, each does so for itself.
    """
    calls = [n for n in ast.walk(tree) if isinstance(n, ast.Call) and (n.args or n.keywords)]
    seeding = {c: ast.unparse(c.func).partition(".")[0] for c in calls if _name(c.func) in _SEEDING}
    own = {node for call in seeding for node in ast.walk(call)}
    scopes = {
        n: f for f in ast.walk(tree) if isinstance(f, Function) for n in ast.walk(f) if n in seeding
    }
    for call, library in seeding.items():
        seeders = {scopes.get(other) for other, name in seeding.items() if name == library}
        scope = scopes.get(call, tree) if len(seeders) > 1 else tree
        uses = (n for n in ast.walk(scope) if isinstance(n, ast.Name) and n.id == library)
        yield from ((key(name), call) for name in uses if name not in own)
    yield from ((key(call), call) for call in calls if _name(call.func) in _SOURCES)


def _leaves_early(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(body=[*_, ast.Return() | ast.Continue() | ast.Break()], orelse=[]):
            return True
        case ast.If(body=[*_, ast.Expr(ast.Call(function))], orelse=[]):
            return _name(function) == "exit"
    return False


def _name(function: ast.expr) -> str:
    return getattr(function, "attr", None) or getattr(function, "id", "")
