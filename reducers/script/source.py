"""Holds a candidate script, and defines the order in which one is simpler than another."""

import ast
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from tensorhunt.graphs.errors import UserError
from tensorhunt.reducers.script import marks
from tensorhunt.reducers.script.comparison import Comparison, Subject
from tensorhunt.reducers.script.comparison.flow import Flow
from tensorhunt.reducers.script.guards import Guard, conditions, seeds
from tensorhunt.reducers.script.names import Names
from tensorhunt.reducers.script.promises import (
    Promise,
    declarations,
    may_promise,
    promises_about_values,
)
from tensorhunt.reducers.script.tree import Change, Key, changed, key

_LINE_LENGTH = 100
_WEIGHTS: Mapping[type, int] = {
    ast.Pass: 2,
    ast.arg: 8,
    # A definition also brings blank lines.
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), 30),
}


@dataclass(frozen=True, eq=False)
class Script:
    """An immutable Python script under reduction, with the code that no edit may remove."""

    tree: ast.Module
    frozen: Sequence[ast.AST] = ()  # nodes under a freeze mark, which must stay unchanged
    guards: Sequence[Guard] = ()
    subject: Subject | None = None  # what the script compares, which edits must keep

    @staticmethod
    def parse(text: str) -> "Script":
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(text, "script", "exec", dont_inherit=True)
                script = Script(*marks.find_frozen(ast.parse(text), text))
            script.size  # noqa: B018 (raises RecursionError if the tree is too deep)
        except SyntaxError as error:
            raise UserError(f"line {error.lineno or 1} does not parse: {error.msg}") from error
        except (ValueError, RecursionError, MemoryError) as error:
            raise UserError(f"the script does not parse: {error}") from error
        return script

    def guarding(self, is_message: Callable[[str], bool]) -> "Script":
        """Protect the script's seeds, and the conditions that lead to its failure message."""
        return replace(self, guards=[*conditions(self.tree, is_message), *seeds(self.tree)])

    def keeping(self, subject: Subject | None) -> "Script":
        """Protect a comparison, and drop the guards around it so that its operands can shrink."""
        place = subject.comparison if subject else None
        guards = [g for g in self.guards if all(key(node) != place for node in ast.walk(g[1]))]
        return replace(self, guards=guards, subject=subject)

    def edited(self, changes: Mapping[Key, Change]) -> "Script | None":
        """Apply the changes. Return None if nothing changes or the result is not worth running."""
        if self.keys.isdisjoint(changes):
            return None
        other = replace(self, tree=changed(self.tree, changes))
        guards = (guard for owner, guard in self.guards if owner in other.keys)
        needed = {*self.frozen, *guards}
        if other.tree is self.tree or (needed and not needed.issubset(other.nodes)):
            return None
        if not (other.names.undefined <= self.names.undefined and other.compiles):
            return None
        return other if not self.subject or self.comparison.survives_in(other.comparison) else None

    @cached_property
    def compiles(self) -> bool:
        """Whether the tree is valid Python. An edit may have left a block empty, for one."""
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            compile(self.text, "script", "exec", dont_inherit=True)
            return True
        return False

    @cached_property
    def declarations(self) -> set[Promise]:
        """The script's custom operators and derivatives. An edit may drop but not change one."""
        return declarations(self.tree, self.names) if may_promise(self.text) else set()

    @cached_property
    def promises(self) -> set[Promise]:
        """The script's declarations, and what it promises its compiler about indices."""
        about_values = promises_about_values(self.flow) if may_promise(self.text) else set()
        return self.declarations | about_values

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
    def flow(self) -> Flow:
        return Flow(self.tree, self.names)

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.flow, self.subject or Subject())

    @cached_property
    def text(self) -> str:
        return marks.join_marks(ast.unparse(self.tree) + "\n")

    @cached_property
    def size(self) -> tuple[int, float, int]:
        """Return the sort key: a weighted node count, then the sum of integers, then the length."""
        wrapped = sum(len(line) // _LINE_LENGTH for line in self.text.splitlines())
        values = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        numbers = sum(min(abs(value), 2**64) for value in values if isinstance(value, int))
        return sum(map(_weight, self.nodes)) + 12 * wrapped, numbers, len(self.text)


def formatted(text: str) -> str:
    import black

    with suppress(black.InvalidInput):  # type: ignore[attr-defined]
        return black.format_str(text, mode=black.Mode(line_length=_LINE_LENGTH))
    return text


def _weight(node: ast.AST) -> int:
    return _WEIGHTS.get(type(node), 4 if isinstance(node, ast.stmt) else 1)
