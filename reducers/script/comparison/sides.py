"""Splits the code that feeds a comparison into two sides, and finds what they have in common."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tensorhunt.reducers.script.comparison.flow import Flow
from tensorhunt.reducers.script.comparison.idioms import imported_name, operands, original_of
from tensorhunt.reducers.script.names import Function
from tensorhunt.reducers.script.tree import key, last_name, location

Pair = tuple[ast.Call, ast.Call]
_MESSAGE_KEYWORDS = ("msg", "err_msg")


@dataclass(frozen=True, eq=False)
class Sides:
    """One use of a comparison in a script, with the code that computes each of its operands."""

    flow: Flow
    node: ast.AST
    entry: ast.Call | None  # the call of the helper function that the comparison is in
    left: set[ast.AST]
    right: set[ast.AST]

    @staticmethod
    def of(node: ast.AST, flow: Flow) -> "Iterator[Sides]":
        """Yield the uses of a comparison: one for each call, if it is in a helper function."""
        if both := operands(node, flow.names):
            helper = flow.function_around(node)
            entries: list[ast.Call | None] = [*flow.calls_of(helper)] if helper else []
            for entry in entries or [None]:
                left, right = (flow.sources([operand], entry) for operand in both)
                yield Sides(flow, node, entry, left, right)

    @cached_property
    def judging(self) -> set[ast.AST]:
        """The comparison without its operands, its tolerances, and the code that acts on it."""
        if not (onward := self.flow.judging(self.node, self.entry)):
            return set()
        messages = (k for k in getattr(self.node, "keywords", ()) if k.arg in _MESSAGE_KEYWORDS)
        free = self.left.union(self.right, *map(ast.walk, messages))
        own = {node for node in ast.walk(self.node) if hasattr(node, "lineno")} - free
        named = self.flow.sources((node for node in own if isinstance(node, ast.Name)), self.entry)
        return (own | onward | named) - free

    @cached_property
    def one_sided(self) -> set[ast.AST]:
        """The code that only one side runs, without linked twins and what has no effect on it."""
        both = set(map(key, self.left)) & set(map(key, self.right))
        nodes = {node for node in self.left ^ self.right if key(node) not in both}
        return nodes.difference(*(ast.walk(node) for node in nodes if self._is_idle(node)))

    @cached_property
    def pairs(self) -> list[Pair]:
        """The calls, one on each side, that give the same arguments to what is being compared."""
        lefts, rights = self._calls(self.left - self.right), self._calls(self.right - self.left)
        pairs = [(a, b) for a in lefts for b in rights if self._have_same_arguments(a, b)]
        return sorted(pairs, key=self._remoteness)

    def differences(self, a: ast.Call, b: ast.Call) -> list[tuple[ast.AST, ast.AST]]:
        parts = zip(_parts(a), _parts(b), strict=True)
        return [(x, y) for x, y in parts if self.flow.digest(x) != self.flow.digest(y)]

    def twins(self, *, everywhere: bool) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yield code that is written once for each side: in the arguments, or `everywhere`."""
        left, right = self.left - self.right, self.right - self.left
        pairs = self.pairs if everywhere else self.pairs[:1]
        arguments = [xy for a, b in pairs for xy in zip(_parts(a)[1:], _parts(b)[1:], strict=True)]
        yield from ((x, y) for x, y in arguments if ast.dump(x) == ast.dump(y))
        if not everywhere:
            left &= self.flow.sources((x for x, _ in arguments), self.entry)
            right &= self.flow.sources((y for _, y in arguments), self.entry)
        unmatched: dict[str, list[ast.AST]] = {}
        for node in _statements_and_values(left):
            unmatched.setdefault(ast.dump(node), []).append(node)
        for node in _statements_and_values(right):
            if same := unmatched.get(ast.dump(node)):
                yield same.pop(0), node

    def _calls(self, nodes: set[ast.AST]) -> list[ast.Call]:
        calls = (node for node in nodes if isinstance(node, ast.Call))
        return sorted((c for c in calls if not original_of(c, self.flow.names)), key=location)

    def _have_same_arguments(self, a: ast.Call, b: ast.Call) -> bool:
        """Whether two calls differ at most in a function, as `run(f, x)` and `run(g, x)` do."""
        if len(_parts(a)) != len(_parts(b)):
            return False
        match self.differences(a, b):
            case []:
                return True
            case [(x, _)] if x is a.func:
                return len(_parts(a)) > 1
            case [difference]:
                return all(map(self._is_function, difference))
        return False

    def _is_function(self, node: ast.AST) -> bool:
        node = self.flow.resolved(node)
        is_defined = isinstance(node, Function | ast.ClassDef | ast.Lambda)
        return is_defined or bool(imported_name(node, self.flow.names))

    def _remoteness(self, pair: Pair) -> tuple[bool, bool, bool]:
        """Rank a pair low if it is inside an implementation, makes an input, or reads a result."""
        call = pair[0]
        return (
            self.flow.function_around(call) in self.left - self.right,
            not self.differences(*pair),
            all(isinstance(getattr(part, "value", part), int | float) for part in _parts(call)[1:]),
        )

    def _is_idle(self, node: ast.AST) -> bool:
        match node:
            case ast.Expr(ast.Constant()):
                return True
            case ast.Expr(ast.Call(function)):
                return last_name(function) == "print"
            case ast.Assign([ast.Name() as name]):
                is_attribute = isinstance(self.flow.parents[node], ast.ClassDef)
                return not is_attribute and not self.flow.names.variable_of[name].readers
        return False


def _parts(call: ast.Call) -> list[ast.AST]:
    return [call.func, *call.args, *sorted(call.keywords, key=lambda keyword: keyword.arg or "")]


def _statements_and_values(nodes: set[ast.AST]) -> list[ast.AST]:
    statements = sorted((n for n in nodes if isinstance(n, ast.stmt)), key=location)
    return [*statements, *(s.value for s in statements if isinstance(s, ast.Assign))]
