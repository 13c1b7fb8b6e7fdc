"""A candidate script, and the one order in which it is simpler than another."""

import ast
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from graphs.errors import UserError
from reducers.script import marks
from reducers.script.guards import Guard, conditions, seeds
from reducers.script.names import Function, Names
from reducers.script.tree import Change, Key, key, replaced

_WIDTH = 100


@dataclass(frozen=True, eq=False)
class Script:
    tree: ast.Module
    frozen: Sequence[ast.AST] = ()  # these very nodes stay in the tree
    guards: Sequence[Guard] = ()

    @staticmethod
    def parse(text: str) -> "Script":
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(text, "script", "exec", dont_inherit=True)
                script = Script(*marks.freeze(ast.parse(text), text))
            script.size  # noqa: B018 (too deep a tree shows here)
        except SyntaxError as error:
            raise UserError(f"line {error.lineno or 1} does not parse: {error.msg}") from error
        except (ValueError, RecursionError, MemoryError) as error:
            raise UserError(f"it does not parse: {error}") from error
        return script

    def guarding(self, says: Callable[[str], bool]) -> "Script":
        return replace(self, guards=[*conditions(self.tree, says), *seeds(self.tree)])

    def edited(self, changes: Mapping[Key, Change]) -> "Script | None":
        """None if nothing changes, or if the result cannot work and so need not be run."""
        if self.keys.isdisjoint(changes):
            return None
        other = replace(self, tree=replaced(self.tree, changes))
        guards = (guard for speaker, guard in self.guards if speaker in other.keys)
        if other.tree is self.tree or not set(other.nodes).issuperset((*self.frozen, *guards)):
            return None
        return other if other.names.undefined <= self.names.undefined and other._compiles else None

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def keys(self) -> set[Key]:
        return set(map(key, self.nodes))

    @cached_property
    def names(self) -> Names:
        return Names(self.tree)

    @cached_property
    def text(self) -> str:
        return marks.with_marks_joined(ast.unparse(self.tree) + "\n")

    @cached_property
    def size(self) -> tuple[int, float, int]:
        """About as long as it reads; then by its numbers; then by its letters."""
        wrapped = sum(len(line) // _WIDTH for line in self.text.splitlines())
        values = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        numbers = sum(min(abs(value), 2**64) for value in values if isinstance(value, int))
        return sum(map(_weight, self.nodes)) + 12 * wrapped, numbers, len(self.text)

    @property
    def formatted(self) -> str:
        import black

        try:
            return black.format_str(self.text, mode=black.Mode(line_length=_WIDTH))
        except black.InvalidInput:  # type: ignore[attr-defined]
            return self.text

    @property
    def _compiles(self) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(self.text, "script", "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            return False
        return True


def _weight(node: ast.AST) -> int:
    if isinstance(node, Function | ast.ClassDef):
        return 30  # with the blank lines around it
    return {ast.Pass: 2, ast.arg: 8}.get(type(node), 4 if isinstance(node, ast.stmt) else 1)
