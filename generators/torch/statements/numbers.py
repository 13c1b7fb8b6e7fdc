"""Python numbers: arguments, sizes, arithmetic on them, and what they decide."""

from __future__ import annotations

from ...building.builder import Rejected
from ...building.outline import block
from ..builder import Builder

_BINARY = ("+", "-", "*", "//", "//", "%", "%", "/", "**", ">>", "<<", "&", "|", "^")
_UNARY = (
    *("-{}", "abs({})", "float({})", "float({})", "int({})", "round({})", "bool({})"),
    *("math.floor({})", "math.ceil({})", "math.trunc({})", "math.sqrt({})", "round({}, 1)"),
)
_LARGEST = 1000


def number_argument(b: Builder) -> None:
    """Pass in a number, by itself or as the attribute of an object."""
    value = b.one_of(2, 3, 5, 7, -3, 0.25, 0.5, 0.75, 1.5, -2.5, True)
    if b.chance(0.2):
        b.numbers.append(b.argument(f"types.SimpleNamespace(value={value})", "c") + ".value")
    else:
        b.numbers.append(b.argument(str(value), "n"))


def number_arithmetic(b: Builder) -> None:
    name = b.new_name("n")
    b.do(f"{name} = {_formula(b, b.one_of(1, 2, 2, 3))}", has_effects=False)
    if not (isinstance(value := b.variables[name], (int, float)) and abs(value) <= _LARGEST):
        raise Rejected
    b.numbers.append(name)
    if b.chance(0.3):
        b.outline.returned.append(name)
    _use(b, name)


def number_use(b: Builder) -> None:
    _use(b, b.rng.choice(b.numbers))


def _use(b: Builder, n: str) -> None:
    x = b.operand()
    if b.chance(0.1):
        name, test = b.new_name("t"), f"{n} {b.one_of('>', '==', '<=', '% 2 ==')} {_atom(b)}"
        branches = block(f"if {test}", [f"{name} = {x} + 1"]), block("else", [f"{name} = {x} * 3"])
        b.do("\n".join(branches), has_effects=False)
        return
    b.let(
        b.one_of(
            *3 * [f"{x} {b.one_of('*', '+', '-', '/', '//', '%', '<', '**')} {n}"],
            f"{x}[{b.one_of(f'{n}:', f':{n}', f'::{n}', n, f'..., -{n}:', f'..., :-{n}')}]",
            f"{x}.roll({n}, {b.axis(x)})",
            f"{x}.clamp({b.one_of('min', 'max')}={n})",
            f"F.pad({x}, ({n}, 1))",
            f"torch.full_like({x}, {n})",
            f"torch.{b.one_of(f'arange({n})', f'arange(1, {n}, 2)', f'tensor({n})')}",
            f"torch.full(({b.one_of(n, '2')},), {n})",
        )
    )


def _formula(b: Builder, depth: int) -> str:
    if not depth:
        return _atom(b)
    inner = _formula(b, depth - 1)
    inner = f"({inner})" if " " in inner or inner.startswith("-") else inner
    other = _atom(b) if b.chance(0.3) else str(b.one_of(1, 2, 2, 3, 4, 5, -2, -3, 0.5))
    sign = b.rng.choice(_BINARY)
    if sign in ("**", "<<"):
        other = "2"
    return b.one_of(
        *3 * [f"{inner} {sign} {other}"],
        f"{other} {b.one_of('-', '//', '%', '/')} {inner}",
        f"{b.one_of('min', 'max')}({inner}, {other})",
        *2 * [b.rng.choice(_UNARY).format(inner)],
    )


def _atom(b: Builder) -> str:
    if b.numbers and b.chance(0.5):
        return b.rng.choice(b.numbers)
    x = b.operand(lambda value: value.rank, reuse=1)
    return b.one_of(f"{x}.shape[{b.axis(x)}]", f"{x}.shape[{b.axis(x)}]", f"{x}.numel()")
