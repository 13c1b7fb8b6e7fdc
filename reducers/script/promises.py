"""Find what a program promises its compiler, so that no edit turns a promise into a lie.

A compiler believes a custom operator's schema, its fake implementation or a custom derivative. If
an edit made one of them untrue, the compiler would be free to fail, and that would be no bug.
The same holds for a back end or a pass of the program's own, which is a part of the compiler.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tensorhunt.reducers.script.comparison.flow import Flow
from tensorhunt.reducers.script.names import Names
from tensorhunt.reducers.script.tree import last_name, own_nodes, string_literals

Promise = frozenset[str]  # the code that makes it and the code that keeps it, as dumped trees

_DECLARING = {
    *("custom_op", "triton_op", "Library", "impl_abstract", "register_autocast", "register_fake"),
    *("register_autograd", "register_kernel", "register_meta", "register_vmap"),
    *("assume_constant_result", "register_backend", "substitute_in_graph"),
    *("custom_gradient", "custom_jvp", "custom_vjp", "custom_vmap", "def_abstract_eval"),
    *("def_impl", "def_vmap", "defjvp", "defjvps", "defvjp"),
}
_DECLARING_BY_NAME = ("define", "impl")  # these declare only if their first argument is a string
_OPERATOR = re.compile(r"(?:\w+::)?(\w+)(?:\.\w+)?(?:\(.*)?", re.DOTALL)  # a name or a schema
_ABOUT_INDICES = ("unique_indices", "indices_are_sorted")
_IN_BOUNDS = re.compile("promise_in_bounds", re.IGNORECASE)
_ABOUT_SIZES = r"mark_(dynamic|unbacked|static)|torch\._check"
_PLUGGING_IN = re.compile(r"""\b(backend|\w*custom_\w*pass)['"]?\s*[:=]\s*[^'"\s=]""")
_OTHER_WORDS = rf"\bFunction\b|library\.|(?i:promise_)|{_PLUGGING_IN.pattern}"
_ANY = re.compile("|".join([*_DECLARING, *_ABOUT_INDICES, _ABOUT_SIZES, _OTHER_WORDS]))


@dataclass(frozen=True)
class _Declaration:
    """Statements that only make sense together, such as an operator and its fake."""

    statements: frozenset[ast.stmt]  # the statements that declare something
    needed: frozenset[ast.stmt]  # those statements, and all that they read
    operators: frozenset[str]  # the names under which PyTorch knows them

    def belongs_with(self, other: "_Declaration") -> bool:
        is_read = self.statements & other.needed or other.statements & self.needed
        return bool(is_read or self.operators & other.operators)


def may_promise(text: str) -> bool:
    """Whether code has a word by which it may promise its compiler something."""
    return bool(_ANY.search(text))


def declarations(tree: ast.Module, names: Names) -> set[Promise]:
    """List the custom operators and derivatives in use. Each must stay whole, or go whole."""
    aliases = (n for n in ast.walk(tree) if isinstance(n, ast.alias) and n.name in _DECLARING)
    words = _DECLARING | {alias.asname for alias in aliases if alias.asname}
    found: list[_Declaration] = []
    for statement in (node for node in ast.walk(tree) if isinstance(node, ast.stmt)):
        if _declares(statement, words):
            own = frozenset([statement]), _with_sources(statement, names), _operators(statement)
            new = _Declaration(*own)
            joined = [new, *(old for old in found if old.belongs_with(new))]
            found = [old for old in found if old not in joined]
            found.append(_merged(joined))
    used = (declaration for declaration in found if _is_used(declaration, tree, names))
    return {frozenset(map(ast.dump, declaration.needed)) for declaration in used}


def promises_about_values(flow: Flow) -> set[Promise]:
    """List what JAX is promised of indices, each with the code that computes those.

    This is for scripts. A function case has a reference, which sees whether a promise is kept.
    """
    found = set()
    for call in (node for node in ast.walk(flow.tree) if isinstance(node, ast.Call)):
        indexed = getattr(call.func, "value", None)
        for keyword in call.keywords:
            text = ast.unparse(keyword)
            if _IN_BOUNDS.search(text) and keyword.arg == "mode":
                subject = [indexed] if isinstance(indexed, ast.Subscript) else call.args
            elif keyword.arg in _ABOUT_INDICES and not text.endswith("=False"):
                subject = [indexed.slice] if isinstance(indexed, ast.Subscript) else call.args[1:]
            else:
                continue
            found.add(frozenset([text, *map(ast.dump, flow.sources(subject, None))]))
    return found


def _declares(statement: ast.stmt, words: set[str]) -> bool:
    if isinstance(statement, ast.ClassDef) and "Function" in map(last_name, statement.bases):
        return True
    if isinstance(statement, ast.Assign) and _plugs_in(statement):
        return True
    calls = (call for call, _ in _calls_by_name(statement))
    by_name = any(last_name(call.func) in _DECLARING_BY_NAME for call in calls)
    return by_name or any(last_name(node) in words for node in own_nodes(statement))


def _plugs_in(assignment: ast.Assign) -> bool:
    """Whether a setting or a function's `COMPILE` gives the compiler a back end or a pass."""
    text = ast.unparse(assignment)
    is_setting = text.startswith("COMPILE") or isinstance(assignment.targets[0], ast.Attribute)
    return is_setting and bool(_PLUGGING_IN.search(text))


def _calls_by_name(statement: ast.stmt) -> Iterator[tuple[ast.Call, str]]:
    """Yield the calls whose first argument names an operator, each with that name."""
    for call in (node for node in own_nodes(statement) if isinstance(node, ast.Call)):
        for literal in string_literals(call.args[:1]):
            if named := _OPERATOR.fullmatch(literal.value):
                yield call, named[1]


def _operators(statement: ast.stmt) -> frozenset[str]:
    return frozenset(name for _, name in _calls_by_name(statement))


def _with_sources(statement: ast.stmt, names: Names) -> frozenset[ast.stmt]:
    """Return a statement, and those that bind the names it reads, however indirectly."""
    found, queue = {statement}, [statement]
    while queue:
        inside = set(ast.walk(queue.pop()))
        read = (names.variable_of.get(node) for node in inside if isinstance(node, ast.Name))
        for source, binder in (b for variable in read if variable for b in variable.binders):
            is_new = not (binder in inside or source in found)
            if (
                is_new
                and isinstance(source, ast.stmt)
                and not isinstance(binder, ast.arg | ast.alias)
            ):
                found.add(source)
                queue.append(source)
    return frozenset(found)


def _merged(parts: Iterable[_Declaration]) -> _Declaration:
    fields = zip(*((part.statements, part.needed, part.operators) for part in parts), strict=True)
    return _Declaration(*(frozenset().union(*field) for field in fields))


def _is_used(declaration: _Declaration, tree: ast.Module, names: Names) -> bool:
    """Whether other code may call what is declared. If none does, it can go piece by piece."""
    inside = {node for statement in declaration.needed for node in ast.walk(statement)}
    outside = [node for node in ast.walk(tree) if node not in inside]
    mentioned = {*map(last_name, outside), *(text.value for text in string_literals(outside)), "f"}
    bound = {
        getattr(binder, "name", None) or last_name(binder)
        for variable in names.variable_of.values()
        for statement, binder in variable.binders
        if statement in declaration.statements and not isinstance(binder, ast.arg)
    }
    return not declaration.operators or not mentioned.isdisjoint(bound | declaration.operators)
