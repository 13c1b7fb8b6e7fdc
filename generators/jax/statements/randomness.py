"""Random keys and what is drawn with them. The same key must give the same bits everywhere."""

from __future__ import annotations

from ...building.outline import tuple_of
from ..builder import Builder
from . import sharding

_OF_FLOATS = ("uniform", "uniform", "normal", "exponential", "gumbel", "laplace", "rademacher")
_OF_AN_ARRAY = (
    *("permutation({key}, {x}, {axis})", "permutation({key}, {x}, {axis}, independent=True)"),
    *("choice({key}, {x}, (3,), axis={axis})", "categorical({key}, {x}, {axis})"),
    *("bernoulli({key}, 0.4, {shape})", "randint({key}, {shape}, -3, 100)"),
)
_MOVES = ("", "", ".T", "[::-1]", "[1:]", ".ravel()")


def _key(b: Builder) -> str:
    """Write one key, which may depend on an argument or on a loop's counter."""
    key = f"jax.random.key({b.index(100)})"
    if b.chance(0.3):
        key = f"jax.random.fold_in({key}, {b.index(100)})"
    if b.chance(0.2):
        key = f"jax.random.split({key}, 3)[{b.index(2)}]"
    return key


def _sampler(b: Builder, key: str) -> str:
    x = b.operand(lambda x: x.rank)
    shape = tuple_of(x.shape)
    if b.chance(0.3):
        dtype = b.one_of("uint8", "uint16", "uint32", "uint64" if b.palette.has_x64 else "uint32")
        return f"jax.random.bits({key}, {shape}, {dtype!r})"
    if x.is_float and b.chance(0.6):
        return f"{x} + jax.random.{b.rng.choice(_OF_FLOATS)}({key}, {shape}, {x.dtype!r})"
    call = b.rng.choice(_OF_AN_ARRAY)
    return f"jax.random.{call.format(key=key, x=x, shape=shape, axis=b.rng.randrange(x.rank))}"


def draw(b: Builder) -> None:
    b.let(_sampler(b, _key(b)))


def many_keys(b: Builder) -> None:
    """Split a key into an array of keys, move or shard those, and draw with each."""
    shape = [b.one_of(2, 3, 4, 5) for _ in range(b.one_of(1, 1, 2))]
    keys = f"jax.random.split({_key(b)}, {tuple_of(shape)})"
    if "mesh" in b.variables and not b.depth:
        keys = sharding.constrained(b, keys, len(shape))
    keys += b.rng.choice(_MOVES)
    if b.chance(0.3):
        b.let(f"jax.random.key_data({keys})")
    else:
        b.let(f"jax.vmap(lambda key: {_sampler(b, 'key')})({keys}.ravel())")
