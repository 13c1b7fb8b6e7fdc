"""Define rewrite rules for functions: a pattern, a guard, and a builder that writes the result.

A pattern is a call such as `cumsum(x, dim)`, with every argument of the operator's signature in
`libraries.py`. A variable of one letter matches only tensors, `it` is the whole match, and the
pattern `it` alone matches any tensor. `call(g, x)` matches `g(x)`, and `list(a, b)` a list or a
tuple. A builder returns Python text: an expression, or statements of which the last is the value.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import cleandoc
from itertools import count
from typing import Any, Literal

from tensorhunt.rewriters.function.libraries import LIBRARIES
from tensorhunt.rewriters.function.parsing import TermParser
from tensorhunt.rewriters.function.reading import assigned_names
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.patterns import Guard, Query, call_with
from tensorhunt.rewriters.remedies import Remedy
from tensorhunt.rewriters.terms import Head

Write = Callable[..., str]
# A "hunting" rule holds only for the file's own inputs. A "workaround" rule hides code from the
# compiler or makes it plainer, and so finds no bugs.
Purpose = Literal["any", "hunting", "workaround"]

LOCAL = "_tensorhunt_local_"  # follows the name of a rule's own variable, until it gets a free one
_SERIAL_NUMBERS = count()


@dataclass(frozen=True)
class FunctionRule:
    """A rewrite: where the pattern matches and the guard holds, `write` gives equivalent code."""

    name: str
    framework: str
    pattern: str
    query: Query
    write: Write
    guard: Guard | None
    purpose: Purpose
    remedy: Remedy | None
    is_lowering: bool  # whether it leads to simpler operators or dtypes, which more compilers take

    @property
    def is_barrier(self) -> bool:
        return self.remedy is Remedy.BARRIER

    def rewrite(self, it: Code, heads: Sequence[Head], terms: Sequence[Code]) -> Code | None:
        """Return the replacement for one match, or None if the rule does not apply to it."""
        bound = self.query.bind(it, heads, terms)
        tensors = (name for name in self.query.terms if len(name) == 1 or name == "it")
        if not bound or not all(bound[name].is_tensor for name in tensors):
            return None
        if self.guard and not call_with(bound, self.guard):
            return None
        tree = _with_own_variables(ast.parse(cleandoc(call_with(bound, self.write))))
        code = tree.body[0] if len(tree.body) == 1 else tree
        known = {f"{term}": term for matched in (it, *terms) for term in (matched, *matched.args)}
        library = LIBRARIES[self.framework]
        parser = TermParser(library, library.imports, it.is_differentiated)
        return parser.parse(code.value if isinstance(code, ast.Expr) else code, known)


def _with_own_variables(tree: ast.Module) -> ast.Module:
    """Rename the variables that a rule's code binds, so that they hide none of the function's."""
    own, serial = set(assigned_names(tree)) - {"_"}, next(_SERIAL_NUMBERS)
    for node in ast.walk(tree):
        fields: dict[str, Any] = vars(node)
        key = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}.get(type(node))
        if key and fields[key] in own:
            fields[key] += f"{LOCAL}{serial}"
    return tree


@dataclass(frozen=True)
class RuleSet:
    """The rules of one framework, and the families of operators that their patterns may name."""

    framework: str
    families: Mapping[str, Sequence[str]]
    rules: dict[str, FunctionRule] = field(default_factory=dict)

    def rule(
        self,
        pattern: str,
        when: Guard | None = None,
        purpose: Purpose = "any",
        *,
        remedy: Remedy | None = Remedy.SPELLING,
        is_lowering: bool = False,
    ) -> Callable[[Write], Write]:
        """Register the decorated function as a rule, which is named after it."""

        def register(write: Write) -> Write:
            name, query = write.__name__.replace("_", "-"), Query(pattern, self.families)
            assert name not in self.rules, name
            parts = name, self.framework, pattern, query, write, when, purpose
            self.rules[name] = FunctionRule(*parts, remedy, is_lowering)
            return write

        return register

    def contrived(
        self, pattern: str, when: Guard | None = None, purpose: Purpose = "any"
    ) -> Callable[[Write], Write]:
        """Register a rule whose result no person would write, so that it is never a workaround."""
        return self.rule(pattern, when, purpose, remedy=None)

    def workaround(
        self, pattern: str, when: Guard | None = None, remedy: Remedy = Remedy.SPELLING
    ) -> Callable[[Write], Write]:
        """Register a rule that makes no variants in a campaign."""
        return self.rule(pattern, when, "workaround", remedy=remedy)

    def lowering(
        self,
        pattern: str,
        when: Guard | None = None,
        purpose: Purpose = "workaround",
        remedy: Remedy = Remedy.SPELLING,
    ) -> Callable[[Write], Write]:
        """Register a rule that leads to simpler operators or dtypes."""
        return self.rule(pattern, when, purpose, remedy=remedy, is_lowering=True)
