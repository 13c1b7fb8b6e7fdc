"""Spread arrays over several devices. The reference computes the same without any."""

from __future__ import annotations

import math
import re
from dataclasses import replace

from ...building.builder import Rejected
from ...building.outline import tuple_of
from ..builder import Builder, Value, example

DEVICES = 8
DEVICE_SETTING = f"jax.config.update('jax_num_cpu_devices', {DEVICES})"
_MESHES = (*[(2, 2)] * 4, (4,), (4,), (2,), (3,), (3,), (2, 3), (4, 2), (2, 2, 2))
_SHARDED_INPUTS, _BOLD_SHARE = 0.35, 0.2
# The partitioner often ends these with an error or an abort, which costs as much as 30 programs and
# hides any wrong result. So only a few programs may hold them.
_OFTEN_LOUD = (
    r"lax\.mulhi",
    r"reduce_(and|or|xor)|lax\.reduce.*bitwise_",
    r"lax\.reduce(_window)?\(\(",  # of two arrays
    r"\(-\d, -?\d, [1-9]\)",  # interior padding with a negative edge
    r"batch_group_count",
)


def define_mesh(b: Builder) -> None:
    sizes = b.rng.choice(_MESHES)
    kinds = f"(jax.sharding.AxisType.Auto,) * {len(sizes)}"
    b.outline.definitions.append(DEVICE_SETTING)
    b.define(f"mesh = jax.make_mesh({sizes}, {tuple('abc'[: len(sizes)])}, {kinds})")
    if not b.chance(_BOLD_SHARE):
        b.avoided = _OFTEN_LOUD
        b.palette = replace(b.palette, index_dtype="int32")  # other indices abort too


def constraint(b: Builder) -> None:
    """Shard an array, evenly or not. The partitioner must then split what lies around it."""
    x = b.operand(lambda x: x.rank)
    b.let(constrained(b, x.name, x.rank))


def constrained(b: Builder, array: str, rank: int) -> str:
    spec = _spec(_placed(b, rank))
    return f"lax.with_sharding_constraint({array}, jax.NamedSharding(mesh, {spec}))"


def constrain_inputs(b: Builder) -> None:
    """Shard some arguments too, such as indices and kernels, which no statement has picked."""
    first = []
    for name in b.outline.inputs:
        if (rank := b[name].rank) and b.chance(_SHARDED_INPUTS):
            b.statements[:] = (re.sub(rf"\b{name}\b", f"{name}s", line) for line in b.statements)
            first.append(f"{name}s = {constrained(b, name, rank)}")
    b.statements[:0] = first


def _placed(b: Builder, rank: int) -> list[tuple[str, ...]]:
    """Draw the axes of the mesh that split each axis of an array."""
    names = b.variables["mesh"].axis_names
    places: list[tuple[str, ...]] = [()] * rank
    for name in b.rng.sample(names, b.one_of(1, len(names), len(names))):
        free = [axis for axis in range(rank) if not places[axis]]
        places[b.rng.choice(free if free and b.chance(0.8) else range(rank))] += (name,)
    return places


def _spec(places: list[tuple[str, ...]]) -> str:
    parts = (names if len(names) > 1 else next(iter(names), None) for names in places)
    return f"jax.P({', '.join(map(repr, parts))})"


def shard_map(b: Builder) -> None:
    """Run a function on each device's part of an array, with collectives between them."""
    sizes = b.variables["mesh"].shape
    places = _placed(b, b.one_of(1, 2, 2, 3))
    counts = [math.prod(sizes[name] for name in names) for names in places]
    own = [b.one_of(1, 2, 4, 6, b.size()) for _ in places]
    x = b.operand(shape=[size * count for size, count in zip(own, counts)])
    with b.function(example(x.elements[tuple(map(slice, own))], x.dtype)) as g:
        b.subject = g.parameters[0]
        b.add_inner_statements(b.one_of(0, 1))
        latest = b.values[-1]
        first, second = (_collective(b, latest) for _ in range(2))
        function = g.returning(b.one_of(first, f"{first}, {second}", _collective(b, latest, first)))
    specs = f"in_specs={_spec(places)}, out_specs=jax.P({tuple(sizes)})"
    b.compute(f"jax.shard_map({g.name}, mesh=mesh, {specs}, check_vma=False)({x})", function)


def _collective(b: Builder, like: Value, operand: str = "") -> str:
    sizes, x = b.variables["mesh"].shape, operand or like.name
    if not like.rank:
        raise Rejected
    names = tuple(b.rng.sample(list(sizes), b.one_of(1, 1, len(sizes))))
    axis, other = b.rng.randrange(like.rank), b.rng.randrange(like.rank)
    devices = sizes[names[0]]
    pairs = list(enumerate(b.rng.sample(range(devices), devices)))[: b.one_of(devices, 1)]
    return b.one_of(
        *(f"lax.{collective}({x}, {names})" for collective in ("psum", "pmax", "pmin")),
        f"lax.all_gather({x}, {names}, axis={axis}, tiled={b.chance(0.5)})",
        f"lax.psum_scatter({x}, {names}, scatter_dimension={axis}, tiled=True)",
        f"lax.all_to_all({x}, {names}, {axis}, {other}, tiled=True)",
        f"lax.ppermute({x}, {names[0]!r}, {tuple_of(pairs)})",
        f"jnp.roll({x}, lax.axis_index({names}), {axis})",
    )
