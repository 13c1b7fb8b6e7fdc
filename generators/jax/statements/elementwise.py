"""Elementwise primitives, with the operands that the algebraic simplifier looks for."""

from __future__ import annotations

from collections.abc import Callable

from ...building.outline import tuple_of
from ..arrays import FLOATS, INTEGERS
from ..builder import Builder, Value

# The names in `lax` for each kind of dtype. A name that is repeated is drawn more often.
_UNARY = {
    "float": "neg abs sign floor ceil round square reciprocal sqrt rsqrt exp log neg abs sqrt exp "
    "log tanh logistic cbrt erf is_finite",
    "integer": "neg abs sign square bitwise_not clz population_count neg abs bitwise_not",
    "bool": "bitwise_not",
    "complex": "neg abs sign real imag conj square reciprocal sqrt rsqrt exp log expm1 sin cos",
}
_BINARY = {
    "float": "add add sub sub mul mul mul div div max max min min rem pow pow atan2 complex",
    "integer": "add add sub sub mul mul div div rem rem max max min min bitwise_and bitwise_or "
    "bitwise_xor shift_left shift_right_logical shift_right_arithmetic mulhi",
    "bool": "bitwise_and bitwise_or bitwise_xor max min",
    "complex": "add sub mul div pow",
}
# Each with the kinds of value that suit its operands.
_SPECIAL_FUNCTIONS = {
    **dict.fromkeys(("sin", "cos", "tan", "sinh", "cosh", "atan", "asinh", "erfc"), ("",)),
    **dict.fromkeys(("exp2", "expm1", "bessel_i0e", "bessel_i1e"), ("",)),
    **dict.fromkeys(("asin", "acos", "atanh", "erf_inv"), ("fractions",)),
    **dict.fromkeys(("log1p", "lgamma", "digamma", "log", "sqrt", "rsqrt"), ("positive",)),
    **dict.fromkeys(("igamma", "igammac"), ("positive", "positive")),
    "nextafter": ("", ""),
    "betainc": ("positive", "positive", "fractions"),
}
_PAST_ONE = (
    "lax.acosh({x} + 1)",
    "lax.zeta({x} + 1, {x})",
    "lax.polygamma(jnp.ones_like({x}), {x})",
)
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
_IDENTITIES = (
    *("lax.optimization_barrier({x})", "lax.stop_gradient({x})", "jnp.copy({x})"),
    *("jax.device_put({x})", "lax.optimization_barrier(({x}, {x}))"),
)
# The compiler can see that these are constant, though JAX cannot.
_HIDDEN_CONSTANTS = (
    *("lax.sub({x}, {x})", "lax.mul({x}, jnp.{dtype}(0))", "lax.bitwise_xor({x}, {x})"),
    *("lax.eq({x}, {x}).astype({dtype!r})", "lax.select(True, jnp.ones_like({x}), {x})"),
    "lax.select(False, {x}, jnp.zeros_like({x}))",
)


def unary(b: Builder) -> None:
    x = b.operand()
    b.let(f"lax.{b.rng.choice(_UNARY[_kind(x)].split())}({x})")


def binary(b: Builder) -> None:
    x = b.operand()
    b.let(with_second_operand(b, b.rng.choice(_BINARY[_kind(x)].split()), x))


def combination(b: Builder, x: Value, y: Value) -> Value:
    """Add a binary operation on two given arrays."""
    return b.let(f"lax.{b.rng.choice(_BINARY[_kind(x)].split()[:11])}({x}, {y})")


def with_second_operand(b: Builder, name: str, x: Value) -> str:
    other = b.one_written(*_writers_like(b, x))
    return f"lax.{name}({x}, {other})" if b.chance(0.7) else f"lax.{name}({other}, {x})"


def comparison(b: Builder) -> Value:
    return b.let(with_second_operand(b, b.rng.choice(_COMPARISONS), b.operand()))


def selection(b: Builder) -> None:
    x = b.operand(lambda x: x.dtype != "bool")
    if b.chance(0.2):
        low, high = (b.one_written(*_writers_like(b, x)) for _ in range(2))
        b.let(f"lax.clamp({low}, {x}, {high})")
    elif b.chance(0.1):
        which = f"jnp.abs({b.operand(shape=x.shape, dtype='int32')}) % 3"
        b.let(f"lax.select_n({which}, {x}, {b.like(x)}, {b.like(x)})")
    else:
        b.subject = x
        mask = comparison(b) if b.chance(0.7) else b.operand(shape=x.shape, dtype="bool")
        cases = [x.name, b.one_written(*_writers_like(b, x))]
        b.let(f"jnp.where({mask}, {', '.join(b.rng.sample(cases, 2))})")


def conversion(b: Builder) -> None:
    x = b.operand()
    if b.chance(0.75):
        b.let(f"{x}.astype({b.one_of(b.other_dtype(), *b.palette.dtypes)!r})")
    elif x.is_float and b.chance(0.4):
        exponent, mantissa = b.one_of((8, 7), (5, 10), (8, 23), (4, 3), (5, 2), (8, 10), (3, 0))
        b.let(f"lax.reduce_precision({x}, {exponent}, {mantissa})")
    else:
        target = b.rng.choice([name for name in (*FLOATS, *INTEGERS) if "64" not in name])
        b.let(f"lax.bitcast_convert_type({x}, {target!r})")


def power(b: Builder) -> None:
    x = b.operand()
    b.let(f"lax.integer_pow({x}, {b.one_of(0, 1, 2, 2, 3, 4, -1, -2)})")


def special_function(b: Builder) -> None:
    name = b.rng.choice([*_SPECIAL_FUNCTIONS, *_PAST_ONE])
    first, *others = _SPECIAL_FUNCTIONS.get(name, ("positive",))
    dtype = next((dtype for dtype in b.palette.dtypes if dtype in FLOATS), "float32")
    x = b.operand(dtype=dtype, kind=first, reuse=0.4 if first else 0.9)
    operands = [x, *(b.new_array(x.shape, dtype, kind) for kind in others)]
    b.let(name.format(x=x) if name in _PAST_ONE else f"lax.{name}({', '.join(map(str, operands))})")


def identity(b: Builder) -> None:
    b.compute(b.rng.choice(_IDENTITIES).format(x=b.operand()))


def hidden_constant(b: Builder) -> None:
    x = b.operand()
    b.let(b.rng.choice(_HIDDEN_CONSTANTS).format(x=x, dtype=x.dtype))


def _writers_like(b: Builder, x: Value) -> list[Callable[[], str]]:
    """List the ways to write a second operand: as an array, a scalar, or a broadcast."""

    def broadcast() -> str:
        axes = b.axes(x, fewest=0) if x.rank else ()
        source = b.operand(shape=[x.shape[axis] for axis in axes], dtype=x.dtype, reuse=0.5)
        return b.let(f"lax.broadcast_in_dim({source}, {tuple_of(x.shape)}, {axes})").name

    return [*[lambda: b.like(x).name] * 4, *[lambda: b.scalar(x.dtype)] * 4, broadcast]


def _kind(x: Value) -> str:
    return "float" if x.is_float else "integer" if x.is_integer else x.dtype.rstrip("12468")
