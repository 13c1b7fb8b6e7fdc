"""These rules hide a value from an optimization, or move a node to another kernel.

They apply to nearly every node and would crowd out the others, so only workarounds use them.
"""

from tensorhunt.rewriters.patterns import workaround_rule
from tensorhunt.rewriters.remedies import Remedy
from tensorhunt.rewriters.terms import Term, apply, concat

_WIDER_FLOATS = {"float16": "float32", "bfloat16": "float32", "float32": "float64"}
_WIDER_INTEGERS = dict.fromkeys(("int8", "uint8", "int16", "uint16"), "int32")
_WIDER_INTEGERS |= dict.fromkeys(("int32", "uint32"), "int64")
# On integers, these give the same low bits in any wider dtype.
_WIDTH_FREE = {
    *("Abs", "Add", "ArgMax", "ArgMin", "Clip", "CumSum", "Div", "Equal", "Greater", "Less"),
    *("GreaterOrEqual", "LessOrEqual", "MatMul", "Max", "MaxPool", "Min", "Mod", "Mul", "Neg"),
    *("Pad", "ReduceMax", "ReduceMin", "ReduceProd", "ReduceSum", "Relu", "Sign", "Sub", "Where"),
}


def _is_computed(a: Term) -> bool:
    return bool(a.args)


@workaround_rule("a", _is_computed, Remedy.BARRIER)
def max_with_itself(a: Term) -> Term:
    """a = max(a, a)"""
    return apply("Or" if a.dtype == "bool" else "Max", a, a)


@workaround_rule("a", _is_computed, Remedy.COPY)
def concat_alone(a: Term) -> Term:
    """a = concat(a)"""
    return concat(0, a)


@workaround_rule("a", lambda a: a.args and a.head.op not in ("opaque", "BitCast"), Remedy.CAST)
def in_wider_dtype(a: Term) -> Term | None:
    """f(x) = narrow(f(widen(x)))"""
    narrow = next((x.dtype for x in a.args if x.dtype != "bool"), "bool")
    wide = (_WIDER_FLOATS | (_WIDER_INTEGERS if a.head.op in _WIDTH_FREE else {})).get(narrow)
    if not wide:
        return None
    result = a.head(*(apply("Cast", x, to=wide) if x.dtype == narrow else x for x in a.args))
    return result if result.dtype == a.dtype else apply("Cast", result, to=a.dtype)
