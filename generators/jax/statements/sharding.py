"""Spread arrays over several devices. The reference computes the same without any."""

from __future__ import annotations

from ...building.outline import tuple_of
from ..builder import Builder, Value, example

DEVICES = 4
_MESHES = ({"a": 2, "b": 2}, {"a": 2, "b": 2}, {"a": 4}, {"a": 2}, {"a": 3})


def define_mesh(b: Builder) -> None:
    sizes = b.rng.choice(_MESHES)
    kinds = f"(jax.sharding.AxisType.Auto,) * {len(sizes)}"
    b.outline.definitions.append(f"jax.config.update('jax_num_cpu_devices', {DEVICES})")
    b.define(f"mesh = jax.make_mesh({tuple(sizes.values())}, {tuple(sizes)}, {kinds})")


def constraint(b: Builder) -> None:
    """Shard an array, evenly or not. The partitioner must then split what lies around it."""
    x = b.operand(lambda x: x.rank)
    b.let(constrained(b, x))


def constrained(b: Builder, x: Value) -> str:
    names: list[object] = list(b.variables["mesh"].axis_names)
    if len(names) > 1 and b.chance(0.2):
        names = [tuple(b.rng.sample(names, 2))]
    places = [*names[: b.one_of(1, 2, 2)], *[None] * x.rank][: x.rank]
    spec = ", ".join(map(repr, b.rng.sample(places, x.rank)))
    return f"lax.with_sharding_constraint({x}, jax.NamedSharding(mesh, jax.P({spec})))"


def shard_map(b: Builder) -> None:
    """Run a function on each device's part of an array, with collectives between them."""
    sizes = b.variables["mesh"].shape
    name = b.rng.choice(list(sizes))
    x = b.new_array([sizes[name] * b.one_of(1, sizes[name]), b.one_of(b.size(), 4, 12)])
    with b.function(example(x.elements[: x.shape[0] // sizes[name]], x.dtype)) as g:
        b.subject = g.parameters[0]
        b.add_inner_statements(b.one_of(0, 1))
        function = g.returning(_collective(b, b.values[-1], name, sizes[name]))
    specs = f"in_specs=jax.P({name!r}), out_specs=jax.P({name!r})"
    b.let(f"jax.shard_map({g.name}, mesh=mesh, {specs}, check_vma=False)({x})", function)


def _collective(b: Builder, x: Value, name: str, devices: int) -> str:
    axis, other = b.rng.randrange(x.rank), b.rng.randrange(x.rank)
    pairs = list(enumerate(b.rng.sample(range(devices), devices)))[: b.one_of(devices, 1)]
    return b.one_of(
        *(f"lax.{collective}({x}, {name!r})" for collective in ("psum", "pmax", "pmin")),
        f"lax.all_gather({x}, {name!r}, axis={axis}, tiled={b.chance(0.5)})",
        f"lax.psum_scatter({x}, {name!r}, scatter_dimension={axis}, tiled=True)",
        f"lax.all_to_all({x}, {name!r}, {axis}, {other}, tiled=True)",
        f"lax.ppermute({x}, {name!r}, {tuple_of(pairs)})",
        f"jnp.roll({x}, lax.axis_index({name!r}), {axis})",
    )
