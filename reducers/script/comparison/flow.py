"""Follows values through a script: what feeds an expression, and what judges its result."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from tensorhunt.reducers.script.comparison.idioms import original_of
from tensorhunt.reducers.script.names import (
    Function,
    Names,
    Variable,
    passed_arguments,
    with_receiver,
)
from tensorhunt.reducers.script.tree import last_name

_BUFFERS = re.compile(r"(empty|zeros|full)(_like)?")  # a call that is given one may write to it
_ENDS_THE_SCRIPT = re.compile(r"assert\w*|_?exit|SystemExit")


class Flow:
    """The data flow of a script under reduction. Like `Names`, it ignores the order of statements.

    An `entry` is one call of a helper function: only its arguments then feed the parameters.
    """

    def __init__(self, tree: ast.Module, names: Names) -> None:
        self.tree, self.names = tree, names
        self._digests: dict[ast.AST, int] = {}

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def function_around(self, node: ast.AST) -> Function | None:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, Function)), None)

    def calls_of(self, function: Function) -> list[ast.Call]:
        """List the calls of a function, or those of any method that has this method's name."""
        is_method = isinstance(self.parents[function], ast.ClassDef)
        return self._calls.get(function.name if is_method else self.names.variable_of[function], [])

    @cached_property
    def _calls(self) -> dict[Variable | str | None, list[ast.Call]]:
        found: dict[Variable | str | None, list[ast.Call]] = {}
        for call in (node for node in self.parents if isinstance(node, ast.Call)):
            callee = self.names.variable_of.get(call.func) or getattr(call.func, "attr", None)
            found.setdefault(callee, []).append(call)
        return found

    def definition(self, node: ast.AST) -> ast.AST | None:
        """Return the value, function or class that a name stands for, if it is bound only once."""
        variable = self.names.variable_of.get(node) if isinstance(node, ast.Name) else None
        match variable.binders if variable else None:
            case [(ast.Assign([target], value), binder)] if target is binder:
                return value
            case [(statement, binder)] if statement is binder:
                return statement
        return None

    def resolved(self, node: ast.AST) -> ast.AST:
        """Look through variables, copies and compilation, to what an expression started as."""
        seen = set()
        while node not in seen:
            seen.add(node)
            node = self.definition(node) or original_of(node, self.names) or node
        return node

    def digest(self, node: ast.AST) -> int:
        """Hash an expression so that variables, copies and compilation make no difference."""
        if not self._digests:  # hash assignments in order first, so long chains do not recurse
            assignments = (n for n in self.parents if isinstance(n, ast.Assign))
            for assignment in sorted(assignments, key=lambda n: n.lineno):
                self._digest(assignment.value)
        return self._digest(node)

    def _digest(self, node: object) -> int:
        if not isinstance(node, ast.AST):
            return hash(tuple(map(self._digest, node)) if isinstance(node, list) else repr(node))
        if (node := self.resolved(node)) not in self._digests:
            self._digests[node] = id(node)  # a definition keeps this, and a cycle ends here
            if not isinstance(node, ast.stmt):
                fields = [value for _, value in ast.iter_fields(node)]
                self._digests[node] = hash((type(node), self._digest(fields)))
        return self._digests[node]

    def sources(self, starts: Iterable[ast.AST], entry: ast.Call | None) -> set[ast.AST]:
        """Return the nodes of the expressions, and all code that their values may depend on."""
        found: set[ast.AST] = set()
        followed: set[Variable] = set()
        queue = list(starts)
        while queue:
            new = [node for node in ast.walk(queue.pop()) if node not in found]
            found.update(new)
            for name in (node for node in new if isinstance(node, ast.Name)):
                if (variable := self.names.variable_of.get(name)) and variable not in followed:
                    followed.add(variable)
                    for statement, binder in variable.binders:
                        queue += [] if binder in found else self._bound(statement, binder, entry)
                    queue += self._mutations(variable)
        return {node for node in found if hasattr(node, "lineno")}

    def _bound(self, statement: ast.AST, binder: ast.AST, entry: ast.Call | None) -> list[ast.AST]:
        """List the code that gives a name its value at one of the places that bind it."""
        if isinstance(binder, ast.arg):
            if not isinstance(function := self.parents[self.parents[binder]], Function):
                return []
            calls = self.calls_of(function)
            calls = [entry] if entry and entry in calls else calls
            given = (passed_arguments(function, with_receiver(function, call)) for call in calls)
            return [arguments[binder.arg] for arguments in given if binder.arg in arguments]
        if isinstance(binder, ast.alias):
            return []
        if binder is statement:
            return [statement]
        target = self.parents[binder]
        owner = next(n for n in self.ancestors(binder) if not isinstance(n, ast.Tuple | ast.List))
        fields = (getattr(owner, field, None) for field in ("iter", "context_expr", "value"))
        value = next(filter(None, fields), None)
        match target, value:
            case ast.Tuple(targets), (ast.Tuple(values) | ast.Call(ast.Name("zip"), values)) if len(
                targets
            ) == len(values):
                return [values[targets.index(binder)]]  # type: ignore[arg-type]
        is_assignment = isinstance(owner, ast.Assign | ast.AugAssign | ast.AnnAssign)
        return [owner] if is_assignment else [value] if value else []

    def _mutations(self, variable: Variable) -> Iterator[ast.AST]:
        """Yield statements such as `x.append(y)` and `x[0] = y`, or `fill(x)` for a buffer."""
        if any(isinstance(binder, ast.alias) for _, binder in variable.binders):
            return
        makers = (getattr(getattr(s, "value", s), "func", s) for s, _ in variable.binders)
        is_buffer = any(_BUFFERS.fullmatch(last_name(maker)) for maker in makers)
        for statement, name in variable.readers:
            match statement:
                case ast.Assign([target]) | ast.AugAssign(target) if _root(target) is name:
                    yield statement
                case ast.Expr(ast.Call(function) as call) if not _only_reads(call):
                    is_method = isinstance(function, ast.Attribute) and _root(function) is name
                    if is_method or (is_buffer and not self._judges_within(function)):
                        yield statement

    def _judges_within(self, function: ast.expr) -> bool:
        inner = ast.walk(self.resolved(function))
        return any(isinstance(node, ast.Assert | ast.Raise) or _only_reads(node) for node in inner)

    def judging(self, result: ast.AST, entry: ast.Call | None) -> set[ast.AST]:
        """Return the code that leads from a result to an `assert`, an `if`, an exit or a `print`.

        It includes the thresholds on the way, and is empty if nothing looks at the result.
        """
        passing: set[ast.AST] = set()
        deciding: set[ast.AST] = set()
        printing: set[ast.AST] = set()
        queue, seen = [result], {result}
        while queue:
            statement, part, path = self._path_to_statement(queue.pop())
            onward: list[ast.AST] = []
            callee = last_name(getattr(part, "func", part))
            if part is getattr(statement, "test", None) or _ENDS_THE_SCRIPT.fullmatch(callee):
                deciding |= {statement, *path}
            elif callee == "print":
                printing |= path
            elif isinstance(statement, ast.Return):
                function = self.function_around(statement)
                calls = self.calls_of(function) if function else []
                onward += [entry] if entry and entry in calls else calls
            elif isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
                targets = getattr(statement, "targets", [getattr(statement, "target", part)])
                variables = filter(None, (self.names.variable_of.get(_root(t)) for t in targets))
                onward += (name for variable in variables for _, name in variable.readers)
            passing |= path if onward else set()
            queue += (node for node in onward if node not in seen)
            seen.update(onward)
        if not (deciding or printing):
            return set()
        path = {node for node in passing | (deciding or printing) if hasattr(node, "lineno")}
        steps = (node for node in path - seen if not isinstance(node, ast.stmt))
        beside = {other for node in steps for other in ast.iter_child_nodes(node)} - path
        thresholds = (n for n in beside if not isinstance(n, ast.comprehension | ast.BoolOp))
        return path | self.sources(thresholds, entry)

    def _path_to_statement(self, node: ast.AST) -> tuple[ast.AST, ast.AST, set[ast.AST]]:
        """Return a node's statement, the part of it that holds the node, and the nodes between.

        An `and` or an `or` is left out, since its other conditions may go.
        """
        path = {node}
        while not isinstance(outer := self.parents[node], ast.stmt):
            path.add(node := outer)
        return outer, node, {step for step in path if not isinstance(step, ast.BoolOp)}


def _root(node: ast.AST) -> ast.AST:
    """Return `x` for an expression such as `x.a[0].b()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node


def _only_reads(node: ast.AST) -> bool:
    name = last_name(node.func) if isinstance(node, ast.Call) else ""
    return name == "print" or "assert" in name
