"""Resolves a script's names: which statements bind each variable, and which read it."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tensorhunt.reducers.script.tree import last_name, statements, with_fields

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Scoped = Function | ast.Lambda | ast.ClassDef | Comprehension
_Named = Function | ast.ClassDef | ast.ExceptHandler | ast.MatchAs | ast.MatchStar


@dataclass(eq=False)
class Variable:
    """Where one name of a script under reduction is bound and read, in one Python scope."""

    binders: list[tuple[ast.AST, ast.AST]] = field(default_factory=list)
    readers: list[tuple[ast.AST, ast.Name]] = field(default_factory=list)


@dataclass
class _Scope:
    """The variables of one module, class, function or comprehension in a script under reduction."""

    outer: "_Scope | None" = None
    is_class: bool = False
    variables: dict[str, Variable] = field(default_factory=lambda: defaultdict(Variable))
    nonlocals: set[str] = field(default_factory=set)  # names declared global or nonlocal

    def find(self, name: str, *, from_inner: bool = False) -> Variable | None:
        """Look a name up here and then outwards. A class hides its names from inner scopes."""
        if name in self.variables and not (from_inner and self.is_class):
            return self.variables[name]
        return self.outer.find(name, from_inner=True) if self.outer else None


class Names:
    """The variables of a script under reduction, and the names that it reads but never binds.

    It ignores the order of statements, so it misses some undefined names but invents none.
    """

    def __init__(self, tree: ast.Module) -> None:
        self.variable_of: dict[ast.AST, Variable] = {}  # for each node that binds or reads a name
        self.undefined: set[str] = set()
        self._reads: list[tuple[_Scope, ast.AST, ast.Name]] = []
        self._module = _Scope()
        self._visit(tree, self._module, tree)
        for scope, statement, name in self._reads:
            if variable := scope.find(name.id):
                self.variable_of[name] = variable
                variable.readers.append((statement, name))
            elif not hasattr(builtins, name.id):
                self.undefined.add(name.id)

    def dependents(self, gone: Iterable[ast.AST]) -> set[ast.AST]:
        """Extend `gone` by the statements inside them and those that would lose a name."""
        bound: dict[ast.AST, list[Variable]] = defaultdict(list)
        left = {variable: len(variable.binders) for variable in self.variable_of.values()}
        for variable in left:
            for statement, _ in variable.binders:
                bound[statement].append(variable)
        found, queue = set(), list(gone)
        while queue:
            if (statement := queue.pop()) not in found:
                found.add(statement)
                queue += statements(statement)
                for variable in bound[statement]:
                    left[variable] -= 1
                    queue += (reader for reader, _ in variable.readers if not left[variable])
        return found

    def _visit(self, node: ast.AST, scope: _Scope, statement: ast.AST) -> None:
        if not node._fields or isinstance(node, ast.Constant):
            return
        statement = node if isinstance(node, ast.stmt) else statement
        if isinstance(node, ast.Global | ast.Nonlocal) and scope.outer:
            scope.nonlocals.update(node.names)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            self._reads.append((scope, statement, node))
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            self._reads.append((scope, statement, node.target))
        if name := _bound_name(node):
            if name in scope.nonlocals and scope.outer:
                variable = scope.outer.find(name) or self._module.variables[name]
            else:
                variable = scope.variables[name]
            variable.binders.append((statement, node))
            self.variable_of[node] = variable
        opens_scope = isinstance(node, _Scoped)
        inner = _Scope(scope, isinstance(node, ast.ClassDef)) if opens_scope else scope
        for child, is_inside in _children(node):
            self._visit(child, inner if is_inside else scope, statement)


def passed_arguments(function: Function, call: ast.Call) -> dict[str, ast.expr]:
    """Map each parameter to the expression that the call passes for it, or to its default."""
    signature = function.args
    names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    found = dict(zip(reversed(names), reversed(signature.defaults), strict=False))
    pairs = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    found |= {parameter.arg: default for parameter, default in pairs if default}
    found |= zip(names, call.args, strict=False)
    return found | {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}


def with_receiver(function: Function, call: ast.Call) -> ast.Call:
    """Make the `a` of a method call `a.f(x)` its first argument. Other calls stay as they are."""
    is_static = "staticmethod" in map(last_name, function.decorator_list)
    if is_static or not isinstance(call.func, ast.Attribute):
        return call
    return with_fields(call, args=[call.func.value, *call.args])


def _bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    return node.name if isinstance(node, _Named) else None


def _children(node: ast.AST) -> Iterator[tuple[ast.AST, bool]]:
    """Yield each child of a node, and whether it is inside the scope that the node may open."""
    for name in node._fields:
        value = getattr(node, name, None)
        for child in value if isinstance(value, list) else (value,):
            if isinstance(child, ast.arguments):
                yield from ((c, isinstance(c, ast.arg)) for c in ast.iter_child_nodes(child))
            elif isinstance(child, ast.AST):
                yield child, name == "body" or isinstance(node, Comprehension)


def imported_first(tree: ast.Module) -> Iterator[str]:
    """Yield the modules that a script imports before it does anything that they might notice."""
    for statement in tree.body[bool(ast.get_docstring(tree)) :]:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield statement.module or ""
        else:
            return
