"""Which statements bind each variable, and which read it."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from reducers.script.tree import statements

Function = ast.FunctionDef | ast.AsyncFunctionDef
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Named = Function | ast.ClassDef | ast.ExceptHandler | ast.MatchAs | ast.MatchStar


@dataclass(eq=False)
class Variable:
    binders: list[tuple[ast.AST, ast.AST]] = field(default_factory=list)  # statement and node
    readers: list[tuple[ast.AST, ast.Name]] = field(default_factory=list)


@dataclass
class _Scope:
    outer: "_Scope | None" = None
    is_class: bool = False
    variables: dict[str, Variable] = field(default_factory=lambda: defaultdict(Variable))
    shared: set[str] = field(default_factory=set)  # declared global or nonlocal

    def find(self, name: str) -> Variable | None:
        scope: _Scope | None = self
        while scope:
            if name in scope.variables and (scope is self or not scope.is_class):
                return scope.variables[name]
            scope = scope.outer
        return None


class Names:
    """It ignores the order of statements, so it misses some undefined names but invents none."""

    def __init__(self, tree: ast.Module) -> None:
        self.of: dict[ast.AST, Variable] = {}  # for each node that binds or reads one
        self.undefined: set[str] = set()
        self._reads: list[tuple[_Scope, ast.AST, ast.Name]] = []
        self._module = _Scope()
        self._visit(tree, self._module, tree)
        for scope, statement, name in self._reads:
            if variable := scope.find(name.id):
                self.of[name] = variable
                variable.readers.append((statement, name))
            elif not hasattr(builtins, name.id):
                self.undefined.add(name.id)

    @property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(self.of.values()))

    def dependents(self, gone: Iterable[ast.AST]) -> set[ast.AST]:
        """These statements, those inside them, and those that would read an undefined name."""
        bound: dict[ast.AST, list[Variable]] = defaultdict(list)
        left = {variable: len(variable.binders) for variable in self.variables}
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
        statement = node if isinstance(node, ast.stmt) else statement
        if isinstance(node, ast.Global | ast.Nonlocal) and scope.outer:
            scope.shared.update(node.names)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            self._reads.append((scope, statement, node))
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            self._reads.append((scope, statement, node.target))
        for name in _bound_by(node):
            self._bind(name, scope, statement, node)
        if not isinstance(node, Function | ast.Lambda | ast.ClassDef | _Comprehension):
            for child in ast.iter_child_nodes(node):
                self._visit(child, scope, statement)
            return
        inner = _Scope(scope, isinstance(node, ast.ClassDef))
        for child, is_inside in _parts(node):
            self._visit(child, inner if is_inside else scope, statement)

    def _bind(self, name: str, scope: _Scope, statement: ast.AST, node: ast.AST) -> None:
        if name in scope.shared and scope.outer:
            variable = scope.outer.find(name) or self._module.variables[name]
        else:
            variable = scope.variables[name]
        variable.binders.append((statement, node))
        self.of[node] = variable


def _bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [node.id] * isinstance(node.ctx, ast.Store)
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, ast.arg):
        return [node.arg]
    return [node.name] if isinstance(node, _Named) and node.name else []


def _parts(node: ast.AST) -> Iterator[tuple[ast.AST, bool]]:
    """Its children, and whether each belongs to the scope that it opens."""
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.arguments):
                yield from ((c, isinstance(c, ast.arg)) for c in ast.iter_child_nodes(child))
            elif isinstance(child, ast.AST):
                yield child, name == "body" or isinstance(node, _Comprehension)
