"""Keeps what a failing script compares, such as a function with its compiled form.

Any two different values fail a comparison, so the failure's message alone would let a reduction
slip to a script that shows no bug.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from tensorhunt.reducers.script.comparison.flow import Flow
from tensorhunt.reducers.script.comparison.idioms import compiler_named, operands
from tensorhunt.reducers.script.comparison.sides import Sides
from tensorhunt.reducers.script.tree import Key, Location, key, location

_MOST_NODES = 200_000  # the most syntax nodes that are followed back from all comparisons


@dataclass(frozen=True)
class Subject:
    """What a script's failure depends on: a comparison, a compiler, or both."""

    comparison: Key | None = None
    needs_compiler: bool = False  # whether the script passes once nothing is compiled


class Comparison:
    """The subject of a failure as it stands in one script, and the rules for editing that script.

    Code that only one side runs must stay, since any change to it makes the sides differ. That is
    waived if the script passes without its compiler, which is then checked for every candidate.
    """

    def __init__(self, flow: Flow, subject: Subject) -> None:
        self._flow, self._subject = flow, subject

    @cached_property
    def uses(self) -> list[Sides]:
        wanted = self._subject.comparison
        nodes = [node for node in self._flow.parents if key(node) == wanted] if wanted else []
        return [sides for node in nodes for sides in Sides.of(node, self._flow)]

    def kept(self, sides: Sides) -> set[ast.AST]:
        return sides.judging if self._subject.needs_compiler else sides.judging | sides.one_sided

    def survives_in(self, other: "Comparison") -> bool:
        """Tell whether an edited script still compares the same things on equal arguments."""
        if self._subject.needs_compiler and not self._compiles_alike(other):
            return False
        if not self._subject.comparison:
            return True
        nodes, keys = other._flow.parents, set(map(key, other._flow.parents))
        pairs = {(key(a), key(b)) for sides in other.uses for a, b in sides.pairs}
        was_paired = all(map(self._is_paired, self.uses))
        if not other.uses or (was_paired and not any(map(other._is_paired, other.uses))):
            return False
        # A call of a helper may go with all that it compares, but not by being inlined.
        remaining = [sides for sides in self.uses if key(sides.entry or sides.node) in keys]
        intact = [
            sides
            for sides in self.uses
            if all(n in nodes if _is_leaf(n) else key(n) in keys for n in self.kept(sides))
            and all(
                pair in pairs or not keys.issuperset(pair)
                for pair in ((key(a), key(b)) for a, b in sides.pairs[:1])
            )
        ]
        return bool(intact) and set(intact).issuperset(remaining)

    def _is_paired(self, sides: Sides) -> bool:
        """Tell whether the things that are compared get the same arguments."""
        if not self._subject.needs_compiler:
            return bool(sides.pairs)
        calls = {call for pair in sides.pairs for call in pair}
        return bool(self._compilers_in(self._flow.sources(calls, sides.entry)))

    def _compiles_alike(self, other: "Comparison") -> bool:
        before, after = self._compilations, other._compilations
        return any(after) and all(found in before for found in after if found)

    @cached_property
    def _compilations(self) -> list[set[tuple[str, int]]]:
        """The compilers and back ends that each use calls, or else those that the script calls."""
        found = [self._compilers_in(sides.left | sides.right) for sides in self.uses]
        return found if any(found) else [{one} for one in self._compilers_in(self._flow.parents)]

    def _compilers_in(self, nodes: Iterable[ast.AST]) -> set[tuple[str, int]]:
        found = set()
        for node in nodes:
            if name := compiler_named(node, self._flow.names):
                keywords = getattr(self._flow.parents[node], "keywords", ())
                backends = (self._flow.digest(k.value) for k in keywords if k.arg == "backend")
                found.add((name, next(backends, 0)))
        return found


def comparisons(flow: Flow) -> list[Key]:
    """List the places where a script judges two results that are computed from the same thing.

    A long script may have thousands of `==` and `-`. Calls and assertions are examined first, then
    the rest from the end, for as long as the budget lasts.
    """

    def rank(node: ast.AST) -> tuple[bool, Location]:
        is_asserted = any(isinstance(outer, ast.Assert) for outer in flow.ancestors(node))
        return is_asserted or isinstance(node, ast.Call), location(node)

    ranked = sorted((n for n in flow.parents if operands(n, flow.names)), key=rank, reverse=True)
    found: list[ast.AST] = []
    compared: set[ast.AST] = set()  # a comparison in here is a part of the code under test
    budget = _MOST_NODES
    for sides in (use for node in ranked if node not in compared for use in Sides.of(node, flow)):
        if _is_test(sides):
            found.append(sides.node)
            compared |= sides.left | sides.right
        if (budget := budget - len(sides.left) - len(sides.right) - len(sides.judging)) < 0:
            break
    return sorted({key(node) for node in found if node not in compared}, key=lambda k: k[1])


def _is_test(sides: Sides) -> bool:
    """Whether the script acts on a comparison of compiled code, or of two ways to one result."""
    if not sides.judging:
        return False
    if any(compiler_named(node, sides.flow.names) for node in sides.left | sides.right):
        return True
    has_own_call = any(isinstance(node, ast.Call) for node in sides.left ^ sides.right)
    return has_own_call and bool(sides.left & sides.right or sides.pairs)


def _is_leaf(node: ast.AST) -> bool:
    """Whether a node is a name or a constant, which an edit can replace under the same key."""
    return isinstance(node, ast.Name | ast.Constant)
