"""Define rewrite rules: a pattern for egglog to match, a guard, and a builder of the result.

A pattern is a Python call such as `Transpose(MatMul(a, b), perm=p)`. A capitalized callee is an
operator, and its keywords bind attributes. A lowercase callee stands for any operator of that
family, and binds the one found. Guards and builders name the bindings that they need as parameters;
`it` is the whole match. A rule only applies where its result is valid and has the type of `it`.
"""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.tensors import UNKNOWN
from tensorhunt.rewriters.remedies import Remedy
from tensorhunt.rewriters.terms import Head, Term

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

T = TypeVar("T")
Build = Callable[..., Term | None]
Guard = Callable[..., object]


@dataclass(frozen=True)
class Call:
    """One operator, or family of operators, in the pattern of a rewrite rule."""

    callee: str
    arity: int
    attrs: Mapping[str, str]  # attribute -> the variable that binds it


class Query:
    """A rewrite rule's pattern, translated into the egglog facts that find its matches."""

    def __init__(self, pattern: str, families: Mapping[str, Sequence[str]]) -> None:
        self._families = families
        self.calls: list[Call] = []
        self.heads: list[str] = []  # the egglog variable for the head of each call
        self.terms: list[str] = []  # the pattern's variables that stand for operands
        root = self._visit(ast.parse(pattern, mode="eval").body)
        self.facts = f"(= it {root})" if self.calls else f"(= it (Ref id)) (= it {root})"

    def bind(self, it: Term, heads: Sequence[Head], terms: Sequence[Term]) -> dict[str, Any] | None:
        """Name the parts of a match. Returns None if an operator is not of its family."""
        bound: dict[str, Any] = {"it": it, **dict(zip(self.terms, terms, strict=True))}
        for call, head in zip(self.calls, heads, strict=True):
            if head.op not in self._families.get(call.callee, [call.callee]):
                return None
            bound[call.callee] = head
            bound |= {variable: head[attr] for attr, variable in call.attrs.items()}
        return bound

    def _visit(self, tree: ast.expr) -> str:
        if isinstance(tree, ast.Name):
            if tree.id not in self.terms:
                self.terms.append(tree.id)
            return f"term-{tree.id}"
        if not isinstance(tree, ast.Call):
            raise ValueError(f"{ast.unparse(tree)}: {_NO_LITERALS}")
        callee, attrs = ast.unparse(tree.func), {}
        for keyword in tree.keywords:
            if not isinstance(keyword.value, ast.Name):
                raise ValueError(f"{ast.unparse(keyword)}: {_NO_LITERALS}")
            attrs[str(keyword.arg)] = keyword.value.id
        self.calls.append(Call(callee, len(tree.args), attrs))
        # All uses of one family name in a pattern are the same operator, with the same attributes.
        op, head = f'"{callee}"', f"head-{len(self.calls)}"
        if callee in self._families:
            op, head = f"op-{callee}", f"head-{callee}"
        self.heads.append(head)
        return f"(Node{len(tree.args)} {op} {head} {' '.join(map(self._visit, tree.args))})"


@dataclass(frozen=True)
class Rule:
    """A rewrite: where the pattern matches and the guard holds, `build` makes an equal term."""

    name: str
    pattern: str
    query: Query
    build: Build
    guard: Guard | None
    is_for_workarounds: bool = False
    remedy: Remedy | None = Remedy.SPELLING

    def rewrite(self, it: Term, heads: Sequence[Head], terms: Sequence[Term]) -> Term | None:
        """Return the replacement for one match, or None if the rule does not apply to it."""
        bound = self.query.bind(it, heads, terms)
        if not bound or any(term.type == UNKNOWN for term in terms):
            return None
        if self.guard and not call_with(bound, self.guard):
            return None
        try:
            result = call_with(bound, self.build)
        except InvalidNode:
            return None
        return result if result and result.type == it.type else None


def call_with(bound: Mapping[str, Any], function: Callable[..., T]) -> T:
    """Call a guard or a builder with those parts of a match that its parameters name."""
    return function(*(bound[name] for name in _parameters(function)))


@cache
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


RULES: dict[str, Rule] = {}


def rule(pattern: str, when: Guard | None = None) -> Callable[[Build], Build]:
    """Register the decorated function as a rule that rewrites `pattern` where `when` holds.

    The rule is named after the function. A plug-in's has its package as a prefix, to avoid clashes.
    """

    def register(build: Build) -> Build:
        package = build.__module__.partition(".")[0]
        name = build.__name__ if package == "tensorhunt" else f"{package}-{build.__name__}"
        _add_rule(name.replace("_", "-"), pattern, build, when)
        return build

    return register


def workaround_rule(pattern: str, when: Guard, remedy: Remedy) -> Callable[[Build], Build]:
    """Register a rule that makes no variants in a campaign, but may avoid a compiler's bug."""
    return _rule_with(pattern, when, is_for_workarounds=True, remedy=remedy)


def barrier(pattern: str, when: Guard) -> Callable[[Build], Build]:
    """Register a rule whose result only stands between an operator and its neighbours."""
    return _rule_with(pattern, when, remedy=Remedy.BARRIER)


def contrived(pattern: str, when: Guard | None = None) -> Callable[[Build], Build]:
    """Register a rule whose result no person would write, so that it is never a workaround."""
    return _rule_with(pattern, when, remedy=None)


def _rule_with(pattern: str, when: Guard | None, **fields: Any) -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        _add_rule(name := build.__name__.replace("_", "-"), pattern, build, when)
        RULES[name] = replace(RULES[name], **fields)
        return build

    return register


def no_op_rule(name: str, pattern: str, when: Guard | None = None) -> None:
    """Register a rule that replaces a match by its operand `a`, where the two have one type."""
    _add_rule(name, pattern, lambda a: a, when)


def _add_rule(name: str, pattern: str, build: Build, guard: Guard | None) -> None:
    query = Query(pattern, FAMILIES)
    for call in query.calls:
        _require_onnx_names(call)
    if name in RULES:
        raise ValueError(f"there is a rule named {name} already; rename the function")
    by_calls = (bound for call in query.calls for bound in (call.callee, *call.attrs.values()))
    needed = {*_parameters(build), *(_parameters(guard) if guard else ())}
    if unbound := needed - {"it", *query.terms, *by_calls}:
        raise ValueError(f"the pattern of {name} does not bind {min(unbound)}; add it there")
    RULES[name] = Rule(name, pattern, query, build, guard)


def _require_onnx_names(call: Call) -> None:
    if call.callee not in FAMILIES and call.callee not in OPERATORS:
        raise ValueError(f"there is no operator {call.callee}; name an ONNX operator or a family")
    ops = FAMILIES.get(call.callee, [call.callee])
    for attr in call.attrs:
        if any(attr not in OPERATORS[op].defaults for op in ops):
            raise ValueError(f"{call.callee} has no attribute {attr}; check its ONNX name")
