"""Rules as data: a pattern for egglog to match, a guard, and a function that builds the result.

A pattern is a Python call such as `Transpose(MatMul(a, b), perm=p)`. A capitalized callee is an
operator, and its keywords bind attributes. A lowercase callee stands for any operator of that
family, and binds the one found. Guards and rules take what they need of these by name, and
`it` for the whole match. A rule only applies where its result is valid and has the type of `it`.
"""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from graphs.errors import InvalidNode
from graphs.operators import OPERATORS
from graphs.tensors import UNKNOWN
from rewriters.terms import Head, Term

_MEMBERS = {
    "unary": "Abs Acos Asin Atan Cast Ceil Cos Erf Exp Floor LeakyRelu Log Neg Not Reciprocal "
    "Relu Round Sigmoid Sign Sin Sqrt Tan Tanh",
    "binary": "Add And Div Equal Greater GreaterOrEqual Less LessOrEqual Max Min Mul Or Pow Sub "
    "Xor",
    "commutative": "Add And Equal Max Min Mul Or Xor",
    "associative": "Add And Max Min Mul Or Xor",
    "reduce": "ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum",
    "reshaping": "Flatten Reshape Squeeze Unsqueeze",
}
FAMILIES = {family: members.split() for family, members in _MEMBERS.items()}
_NO_LITERALS = "a pattern holds names only; bind one here, and test it in the guard"

Build = Callable[..., Term | None]
Guard = Callable[..., object]


@dataclass(frozen=True)
class Call:
    """One operator in a pattern."""

    callee: str
    arity: int
    attrs: Mapping[str, str]  # attribute to variable


@dataclass
class Query:
    """A pattern as egglog facts. A match is a row of `it`, a head for each call, and each term."""

    facts: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    heads: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)

    @staticmethod
    def parse(pattern: str) -> "Query":
        query = Query()
        root = query._visit(ast.parse(pattern, mode="eval").body)
        query.facts.append(f"(= it {root})" if query.calls else f"(= it (Ref id)) (= it {root})")
        return query

    @property
    def variables(self) -> set[str]:
        bound = (name for call in self.calls for name in (call.callee, *call.attrs.values()))
        return {"it", *self.terms, *bound}

    def _visit(self, tree: ast.expr) -> str:
        if isinstance(tree, ast.Name):
            if tree.id not in self.terms:
                self.terms.append(tree.id)
            return f"term-{tree.id}"
        if not isinstance(tree, ast.Call):
            raise ValueError(f"{ast.unparse(tree)}: {_NO_LITERALS}")
        callee = ast.unparse(tree.func)
        if callee not in FAMILIES and callee not in OPERATORS:
            raise ValueError(f"there is no operator {callee}")
        for keyword in tree.keywords:
            if not isinstance(keyword.value, ast.Name):
                raise ValueError(f"{ast.unparse(keyword)}: {_NO_LITERALS}")
            if any(
                keyword.arg not in OPERATORS[op].defaults for op in FAMILIES.get(callee, [callee])
            ):
                raise ValueError(f"{callee} has no attribute {keyword.arg}")
        self.calls.append(
            Call(callee, len(tree.args), {str(k.arg): ast.unparse(k.value) for k in tree.keywords})
        )
        # All uses of one family name in a pattern are the same operator, with the same attributes.
        op, head = f'"{callee}"', f"head-{len(self.calls)}"
        if callee in FAMILIES:
            op, head = f"op-{callee}", f"head-{callee}"
        self.heads.append(head)
        return f"(Node{len(tree.args)} {op} {head} {' '.join(map(self._visit, tree.args))})"


@dataclass(frozen=True)
class Rule:
    name: str
    pattern: str
    query: Query
    build: Build
    guard: Guard | None

    def rewrite(self, it: Term, heads: Sequence[Head], terms: Sequence[Term]) -> Term | None:
        bound: dict[str, Any] = {"it": it, **dict(zip(self.query.terms, terms, strict=True))}
        for call, head in zip(self.query.calls, heads, strict=True):
            if head.op not in FAMILIES.get(call.callee, [call.callee]):
                return None
            bound[call.callee] = head
            bound |= {variable: head[attr] for attr, variable in call.attrs.items()}
        if any(term.type == UNKNOWN for term in terms):
            return None
        if self.guard and not self.guard(*(bound[name] for name in _parameters(self.guard))):
            return None
        try:
            result = self.build(*(bound[name] for name in _parameters(self.build)))
        except InvalidNode:
            return None
        return result if result and result.type == it.type else None


@cache
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


RULES: dict[str, Rule] = {}


def rule(pattern: str, when: Guard | None = None) -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        """A plug-in's rule is named after its package too, so that ours can never clash with it."""
        package, query = build.__module__.partition(".")[0], Query.parse(pattern)
        prefix = "" if package == __package__ else f"{package}-"
        name = f"{prefix}{build.__name__}".replace("_", "-")
        if name in RULES:
            raise ValueError(f"there is a rule named {name} already")
        if unbound := {*_parameters(build), *(_parameters(when) if when else ())} - query.variables:
            raise ValueError(f"the pattern of {name} does not bind {min(unbound)}")
        RULES[name] = Rule(name, pattern, query, build, when)
        return build

    return register
