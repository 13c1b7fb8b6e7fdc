"""These rules rewrite logic, comparisons and selections."""

from tensorhunt.rewriters.patterns import no_op_rule, rule
from tensorhunt.rewriters.terms import Term, apply

no_op_rule("cancel-nots", "Not(Not(a))")  # ¬¬a = a


@rule("And(a, b)")
def de_morgan(a: Term, b: Term) -> Term:
    """a ∧ b = ¬(¬a ∨ ¬b)"""
    return ~apply("Or", ~a, ~b)


@rule("Xor(a, b)")
def xor_as_unequal(a: Term, b: Term) -> Term:
    """a ⊕ b = ¬(a = b)"""
    return ~apply("Equal", a, b)


@rule("Less(a, b)")
def mirror_comparison(a: Term, b: Term) -> Term:
    """a < b = b > a"""
    return apply("Greater", b, a)


@rule("GreaterOrEqual(a, b)")
def split_comparison(a: Term, b: Term) -> Term:
    """a ≥ b = a > b ∨ a = b"""
    return apply("Or", apply("Greater", a, b), apply("Equal", a, b))


@rule("Where(c, a, b)")
def swap_branches(c: Term, a: Term, b: Term) -> Term:
    """c ? a : b = ¬c ? b : a"""
    return apply("Where", ~c, b, a)


@rule("Max(a, b)", when=lambda a: not a.is_float)
def max_as_where(a: Term, b: Term) -> Term:
    """max(a, b) = a > b ? a : b, where there is no NaN"""
    return apply("Where", apply("Greater", a, b), a, b)
