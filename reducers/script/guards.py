"""Code without which a script would still fail, but for another reason or only by chance."""

import ast
from collections.abc import Callable, Iterator

from reducers.script.tree import Key, key, own_nodes, statements

Guard = tuple[Key, ast.AST]  # the node stays for as long as the key does

_SEEDING = ("seed", "manual_seed", "manual_seed_all", "set_seed")
_SOURCES = ("Random", "RandomState", "default_rng")


def conditions(tree: ast.AST, says: Callable[[str], bool]) -> Iterator[Guard]:
    """Where the script itself spells the message, the condition that leads there.

    Without it, `if wrong: print("mismatch")` would shrink to the print.
    """

    def visit(block: ast.AST, outer: ast.AST | None) -> Iterator[Guard]:
        for statement in statements(block):
            is_test = isinstance(statement, ast.If | ast.While | ast.Assert)
            guard = statement.test if is_test else outer  # type: ignore[attr-defined]
            for node in own_nodes(statement):
                text = node.value if isinstance(node, ast.Constant) else None
                if guard and isinstance(text, str) and says(text):
                    yield key(node), guard
            is_defined = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
            is_nested = guard and not is_defined and "__name__" not in ast.dump(guard)
            yield from visit(statement, guard if is_nested else None)
            outer = statement if _leaves_early(statement) else outer

    return visit(tree, None)


def seeds(tree: ast.AST) -> Iterator[Guard]:
    """A library stays seeded while anything else uses it, and a generator keeps its seed."""
    calls = [n for n in ast.walk(tree) if isinstance(n, ast.Call) and (n.args or n.keywords)]
    seeding = [call for call in calls if getattr(call.func, "attr", None) in _SEEDING]
    names = {node for node in ast.walk(tree) if isinstance(node, ast.Name)}
    names.difference_update(*map(ast.walk, seeding))
    for call in seeding:
        library = ast.unparse(call.func).partition(".")[0]
        yield from ((key(name), call) for name in names if name.id == library)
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
