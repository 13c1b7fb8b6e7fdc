"""The terms of a function: pieces of Python code, with what a run has shown about their values."""

import ast
import copy
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tensorhunt.functions.facts import TensorFacts
from tensorhunt.rewriters.terms import Term

PLACEHOLDER = "_tensorhunt_term_"


class Hole(ast.expr):
    """The place of an operand in the template of a term."""

    def __init__(self, position: int = 0) -> None:
        self.position = position


@dataclass(frozen=True, eq=False, kw_only=True)
class Code(Term):
    """An expression or a statement, as rules match it. In an f-string it stands for itself.

    No two terms have the same head, so the e-graph never takes two calls for one: they may have
    effects, or read memory that was written between them.
    """

    args: tuple["Code", ...]
    template: ast.AST  # the code, with a `Hole` for each operand that it spells out
    keywords: tuple[str | None, ...] = ()  # the keyword of each operand; None if it is positional
    labels: tuple[str, ...] = ()  # the `step_id` of each operand, or "" if it is not written
    facts: TensorFacts | None = None  # None if it is no tensor, or if a rule has made it
    is_differentiated: bool = False  # whether its file takes any derivative
    position: int | None = None  # among the arguments of `f`, if it is one

    def __format__(self, format_spec: str) -> str:
        return f"{PLACEHOLDER}{id(self)}"

    @property
    def op(self) -> str:
        return self.head.op

    @property
    def name(self) -> str:
        """The name of the operator, even for a call whose arguments fit no pattern."""
        return self.op.removeprefix("unusual.")

    @property
    def is_tensor(self) -> bool:
        return self.facts is not None

    @property
    def is_integer(self) -> bool:
        return "int" in self.dtype

    @property
    def is_read_only(self) -> bool:
        """Whether nobody could tell a copy of this tensor from the tensor itself."""
        return self.facts is not None and self.facts.is_stable and not self.facts.is_returned

    @property
    def has_elements(self) -> bool:
        return self.is_tensor and 0 not in self.shape

    @property
    def is_static(self) -> bool:
        """Whether it always had one shape, with at least one element."""
        return self.is_tensor and all(size > 0 for size in self.shape)

    @property
    def literal(self) -> Any:
        """The value, if the code is a literal such as `(0, -1)`, and otherwise `NotImplemented`."""
        with suppress(ValueError, TypeError):
            return ast.literal_eval(self.template)
        return NotImplemented

    @property
    def is_number(self) -> bool:
        return type(self.literal) in (int, float)

    @property
    def is_index(self) -> bool:
        return type(self.literal) is int

    @property
    def operand(self) -> "Code":
        """The first operand that is a tensor, or else the term itself."""
        return next((arg for arg in self.args if arg.is_tensor), self)

    @property
    def parameter(self) -> str | None:
        """The name of the parameter, if the code is a lambda that has only one."""
        match self.template:
            case ast.Lambda(ast.arguments([], [ast.arg(name)], None, [], _, None, [])):
                return name
        return None

    def of(self, argument: str) -> str:
        """Write a call of this function. Of a lambda, write the body with the argument in it."""
        if not self.parameter or self.args:
            return f"{self}({argument})"
        given, name = ast.parse(argument, mode="eval").body, self.parameter
        body = vars(self.template)["body"]
        filled = substituted(body, lambda n: given if getattr(n, "id", None) == name else None)
        return f"({ast.unparse(filled)})"

    def is_same_variable(self, other: "Code") -> bool:
        names = [getattr(term.template, "id", None) for term in (self, other)]
        return self is other or names[0] == names[1] is not None

    def on(self, operand: str) -> str:
        """Write this operation with other code in the place of its `operand`."""
        return self.with_operands({self.operand: operand})

    def with_operands(self, replaced: Mapping["Code", str]) -> str:
        """Write this operation with other code in the places of some operands."""
        codes = [replaced.get(arg, f"{arg}") for arg in self.args]
        return ast.unparse(self.filled([ast.parse(code, mode="eval").body for code in codes]))

    def arguments_after(self, count: int) -> str:
        """Write the arguments of this call without the first ones. A method's owner is one."""
        pairs = list(zip(self.keywords, self.args, strict=True))[count:]
        return ", ".join(f"{keyword}={arg}" if keyword else f"{arg}" for keyword, arg in pairs)

    def filled(self, operands: Sequence[ast.expr]) -> Any:
        """Return the template with these expressions in its holes."""
        return substituted(
            self.template, lambda node: operands[node.position] if isinstance(node, Hole) else None
        )


def substituted(tree: Any, replacement: Callable[[ast.AST], ast.AST | None]) -> Any:
    """Copy a tree. A node for which `replacement` returns another gives way to that one."""
    if isinstance(tree, list):
        return [substituted(member, replacement) for member in tree]
    if not isinstance(tree, ast.AST):
        return tree
    if (other := replacement(tree)) is not None:
        return other
    changed = copy.copy(tree)
    vars(changed).update({key: substituted(v, replacement) for key, v in ast.iter_fields(tree)})
    return changed
