"""Write the steps of an idiom, now and then so that a rewrite of it would be wrong."""

from __future__ import annotations

import ast
import re
from contextlib import suppress

from ...building.builder import Rejected
from ...building.near_misses import near_miss
from ..builder import Builder, Value
from ..tensors import any_dtype
from .writes import as_target

_TENSOR = re.compile(r"\b[xt]\d+\b")
_FUNCTIONS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div"}
_ALPHAS = ("alpha=2", "alpha=-1", "alpha=0")
_ROUNDINGS = ("rounding_mode='floor'", "rounding_mode='trunc'")
_KEYWORDS = {"add": _ALPHAS, "sub": _ALPHAS, "div": _ROUNDINGS}
_CHANGED, _DISTURBED = 0.2, 0.2  # the chances for one step


def nearly(b: Builder, code: str, rate: float = 1) -> Value:
    """Add one step of an idiom, and return its first result. `rate` scales the chance of a miss."""

    def changed() -> Value:
        change = b.one_of(_other_detail, _other_operand, _other_operand, _with_keyword)
        if (other := change(b, code)) == code:
            raise Rejected
        return b.compute(other)[0]

    result = None
    if b.chance(_CHANGED * rate):
        with suppress(Rejected):
            result = b.attempt(changed, 5)
    result = result or b.compute(code)[0]
    if b.chance(_DISTURBED * rate):
        disturb(b, result)
    return result


def disturb(b: Builder, inner: Value) -> None:
    """Return an inner value of an idiom, read it again, or write to it or to what it is made of."""
    with suppress(Rejected):
        b.one_written(
            lambda: b.outline.returned.append(inner.name),
            lambda: b.attempt(lambda: b.let(b.one_of(f"{inner} * 2", f"{inner}.sum()")), 1),
            lambda: b.attempt(lambda: _write(b, inner), 2),
            lambda: b.attempt(lambda: late_write(b), 2),
        )


def late_write(b: Builder) -> None:
    """Write to a tensor that one of the last steps has read or made."""
    names = _TENSOR.findall(" ".join(b.statements[-4:]))
    _write(b, b.rng.choice([value for value in b.values if value.name in names]))


def turn_on(b: Builder, wanted: str, chance: float = 1) -> None:
    """Turn on the optional passes whose names match a regex, each with some chance."""
    for name, settings in b.aims.optional_passes.items():
        if re.search(wanted, name) and b.chance(chance):
            b.outline.add_settings(settings)


def _write(b: Builder, x: Value) -> None:
    x = as_target(b, x)
    b.do(b.one_of(f"{x}.add_(1)", f"{x}.mul_(2)", f"{x}[0] = 3", f"{x}[..., -1] += 2"))
    if x.name not in b.outline.inputs and b.chance(0.5):
        b.outline.returned.append(x.name)


def _other_detail(b: Builder, code: str) -> str:
    return near_miss(code, b.rng)


def _other_operand(b: Builder, code: str) -> str:
    """Give one operand another dtype, rank, broadcast or layout."""
    found = b.rng.choice([match for match in _TENSOR.finditer(code) if match[0] in b.usable])
    x = Value(found[0], b.variables[found[0]])
    other = b.one_written(
        lambda: f"{x}.to({any_dtype(b.rng)})",
        lambda: f"{x}.to({any_dtype(b.rng, floats=True)})",
        lambda: b.new_tensor([b.one_of(1, size) for size in x.shape], x.dtype).name,
        lambda: b.new_tensor(b.one_of(x.shape[1:], [], [2, *x.shape]), x.dtype).name,
        lambda: b.one_of(f"{x}.mT", f"{x}.mT.contiguous().mT", f"{x}[:1].expand_as({x})"),
    )
    return code[: found.start()] + other + code[found.end() :]


def _with_keyword(b: Builder, code: str) -> str:
    """Spell a call with a keyword that a pattern may overlook."""
    node = ast.parse(code, mode="eval").body
    if isinstance(node, ast.BinOp) and (name := _FUNCTIONS.get(type(node.op))) in _KEYWORDS:
        operands = f"{ast.unparse(node.left)}, {ast.unparse(node.right)}"
        return f"torch.{name}({operands}, {b.rng.choice(_KEYWORDS[name])})"
    if "dim=" in code and b.chance(0.5):
        return re.sub(r"\bdim=", "axis=", code)
    if re.search(r"(sum|softmax)\([^()]*\)$", code):
        return f"{code[:-1]}, dtype={any_dtype(b.rng)})"
    raise Rejected
