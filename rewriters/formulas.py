"""Bring the values of a graph into a normal form, in which the spellings of a formula are equal.

Saturation would have to try every order of a sum or a product to find that two are equal. So only
the rules that take an operator apart are applied, and the arithmetic is multiplied out.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from hashlib import sha256

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.rewriters.patterns import FAMILIES
from tensorhunt.rewriters.rules import RULES
from tensorhunt.rewriters.terms import ABSENT, Term
from tensorhunt.rewriters.variants import to_terms

_EXPANSIONS = (
    *("expand-gelu", "expand-hard-swish", "expand-softsign", "expand-softmax", "expand-l1"),
    *("expand-log-softmax", "expand-layer-norm", "expand-sum-of-squares", "unfuse-gemm"),
    *("global-pool-as-mean", "sum-as-add", "drop-identity"),
)
# A comparison has the label of its mirror image, so the order of its operands does not count.
_UNORDERED = (*FAMILIES["commutative"], "Greater", "GreaterOrEqual", "Less", "LessOrEqual")
_MOST_PRODUCTS = 32  # a product that would have more is not multiplied out
_POWERS = (-2, -1, 2, 3, 4)  # which are written as products
_LONGEST_TEXT = 200
MOST_NODES = 40  # of a graph that counts as reduced


@dataclass(frozen=True, order=True)
class Factor:
    """A value that is no sum and no product."""

    identity: str  # equal only for equal values
    text: str  # without names, types, attributes and the values of constants


Product = tuple[tuple[Factor, int], ...]  # each factor with its exponent, sorted
Formula = Mapping[Product, float]  # a sum of products, each with its coefficient


def class_name(case: AnyCase) -> str:
    """Name the formula that a reduced graph computes, or return "" if that says nothing of a bug.

    The name ignores names, shapes, dtypes, attributes, the values of constants and the order of
    commutative operands. A function has none, and neither has a large graph, a lone operator that
    cannot be taken apart, or a graph that computes nothing but a constant or its input.
    """
    if not isinstance(case, Case) or len(case.graph.nodes) > MOST_NODES:
        return ""
    terms, formulas = to_terms(case.graph), Formulas()
    texts = sorted({_text(formulas[terms[name]]) for name in case.outputs} - {"x", "c"})
    is_lone = len(case.graph.nodes) < 2 and not any(map(_expansion, terms.values()))
    return "" if is_lone else "; ".join(texts)


class Formulas:
    """Gives the normal form of a term, and keeps those of its operands for the next."""

    def __init__(self) -> None:
        self._found: dict[Term, Formula] = {}

    def __getitem__(self, term: Term) -> Formula:
        if term not in self._found:
            expanded = _expansion(term)
            self._found[term] = self[expanded] if expanded else self._formula(term)
        return self._found[term]

    def identity(self, term: Term) -> str:
        """Return a text that is equal for terms that compute the same, but for rounding."""
        return _identity(self[term])

    def _formula(self, term: Term) -> Formula:
        if not term.args:
            return _of_leaf(term)
        operands = [self[arg] for arg in term.args]
        match term.head.op, operands:
            case "Add", _:
                return _sum(operands)
            case "Sub", [a, b]:
                return _sum([a, _times({(): -1}, b)])
            case "Neg", [a]:
                return _times({(): -1}, a)
            case "Mul", [a, b]:
                return _times(a, b)
            case "Div", [a, b] if term.is_float:
                return _times(a, _inverse(b))
            case "Reciprocal", [a]:
                return _inverse(a)
            case "Pow", [a, b] if term.is_float and [*b] == [()] and b[()] in _POWERS:
                power = reduce(_times, [a] * abs(int(b[()])))
                return power if b[()] > 0 else _inverse(power)
        return _call(term, operands)


def _expansion(term: Term) -> Term | None:
    """Take an operator apart. These patterns hold one call each, so they need no e-graph."""
    fitting = (
        r for name in _EXPANSIONS if (r := RULES[name]).query.calls[0].arity == len(term.args)
    )
    return next(filter(None, (r.rewrite(term, [term.head], term.args) for r in fitting)), None)


def _of_leaf(term: Term) -> Formula:
    value, name = term.value, repr(term.head.attrs)
    if value is not None and value.size and value.dtype != bool:
        number = float(value.flat[0])
        if math.isfinite(number) and term.is_all(value.flat[0]):
            return {(): number} if number else {}
    return _alone(Factor(name, "" if term is ABSENT else "x" if value is None else "c"))


def _call(term: Term, operands: Sequence[Formula]) -> Formula:
    head = term.head
    texts, identities = [_text(f) for f in operands], [_identity(f) for f in operands]
    # A constant operand counts as any other leaf, since a reduction may turn one into the other.
    texts = ["x" if text == "c" else text for text in texts if text]
    if head.op in _UNORDERED:
        texts.sort()
    label = head.node((), ()).label
    identity = repr((head, term.type.dtype, identities))
    return _alone(Factor(_digest(identity), _shortened(f"{label}({', '.join(texts)})")))


def _alone(factor: Factor, exponent: int = 1) -> Formula:
    return {((factor, exponent),): 1}


def _bracketed(formula: Formula) -> Factor:
    return Factor(_digest(_identity(formula)), _shortened(f"({_text(formula)})"))


def _sum(formulas: Iterable[Formula]) -> Formula:
    total: dict[Product, float] = defaultdict(float)
    for formula in formulas:
        for product, coefficient in formula.items():
            total[product] += coefficient
    return {product: coefficient for product, coefficient in total.items() if coefficient}


def _times(a: Formula, b: Formula) -> Formula:
    if len(a) * len(b) > _MOST_PRODUCTS:
        a, b = _alone(_bracketed(a)), _alone(_bracketed(b))
    return _sum({_joined(p, q): a[p] * b[q]} for p in a for q in b)


def _joined(first: Product, second: Product) -> Product:
    exponents = Counter(dict(first))
    exponents.update(dict(second))
    return tuple(sorted(pair for pair in exponents.items() if pair[1]))


def _inverse(formula: Formula) -> Formula:
    if len(formula) != 1:
        return _alone(_bracketed(formula), -1)
    ((product, coefficient),) = formula.items()
    return {tuple((factor, -exponent) for factor, exponent in product): 1 / coefficient}


def _identity(formula: Formula) -> str:
    parts = ((f"{c:.4g}", [(f.identity, n) for f, n in product]) for product, c in formula.items())
    return repr(sorted(parts))


def _text(formula: Formula) -> str:
    """Write a formula. All constant factors of a product are one `c`."""

    def written(product: Product, coefficient: float) -> str:
        parts = sorted(f.text + (f"^{n}" if n != 1 else "") for f, n in product if f.text != "c")
        if abs(coefficient) != 1 or len(parts) < len(product) or not parts:
            return "*".join(["c", *parts])
        return "-" * (coefficient < 0) + "*".join(parts)

    return " + ".join(sorted(written(*pair) for pair in formula.items())) if formula else "c"


def _shortened(text: str) -> str:
    return text if len(text) < _LONGEST_TEXT else _digest(text)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]
