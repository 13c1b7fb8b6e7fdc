"""Propose gathers and scatters."""

import math

import numpy as np

from tensorhunt.generators.growth import HAS_AXES, Call, GrowingGraph, proposes
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.tensors import Shape

_REDUCTIONS = ("none", "none", "add", "add", "mul", "max", "min")


def _indices(g: GrowingGraph, shape: Shape, sizes: Shape, dtype: str = "int64") -> str:
    """Add a leaf of indices, some negative. Along its last axis they index axes of `sizes`."""
    require(min(sizes) > 0, "nothing to index")
    least = -1 if g.chance(0.4) else 0
    cycle = (sizes[i % len(sizes)] for i in range(math.prod(shape)))
    values = np.array([g.rng.randrange(least * size, size) for size in cycle], dtype)
    return g.leaf_of(values.reshape(shape), constant=0.6)


@proposes("Gather", weight=1.5, ranks=HAS_AXES)
def gather(g: GrowingGraph, x: str) -> Call:
    axis, dtype = g.axis(g.types[x].rank), g.rng.choice(["int64", "int64", "int32"])
    indices = _indices(g, g.shape(g.rng.choice([0, 1, 1, 2])), (g.types[x].shape[axis],), dtype)
    return Call([x, indices], {"axis": axis})


@proposes("GatherElements", weight=0.5, ranks=HAS_AXES)
def gather_elements(g: GrowingGraph, x: str) -> Call:
    sizes, axis = g.types[x].shape, g.axis(g.types[x].rank)
    shape = [min(size, g.dimension()) if g.chance(0.2) else size for size in sizes]
    shape[axis] = g.dimension()
    return Call([x, _indices(g, tuple(shape), (sizes[axis],))], {"axis": axis})


@proposes("ScatterElements", weight=0.5, ranks=HAS_AXES)
def scatter_elements(g: GrowingGraph, x: str) -> Call:
    call = gather_elements(g, x)
    updates = g.operand(g.types[x].with_shape(g.types[call.inputs[1]].shape))
    return Call([*call.inputs, updates], call.attrs | {"reduction": g.rng.choice(_REDUCTIONS)})


@proposes("GatherND", weight=0.5, ranks=HAS_AXES)
def gather_nd(g: GrowingGraph, x: str) -> Call:
    sizes = g.types[x].shape
    batch = g.rng.randrange(len(sizes)) if g.chance(0.3) else 0
    depth = g.rng.randint(1, len(sizes) - batch)
    shape = (*sizes[:batch], *g.shape(g.rng.randint(0, 2)), depth)
    return Call([x, _indices(g, shape, sizes[batch : batch + depth])], {"batch_dims": batch})


@proposes("ScatterND", weight=0.5, ranks=HAS_AXES)
def scatter_nd(g: GrowingGraph, x: str) -> Call:
    sizes, outer = g.types[x].shape, g.shape(g.rng.randint(0, 2))
    depth = g.rng.randint(1, len(sizes))
    updates = g.operand(g.types[x].with_shape((*outer, *sizes[depth:])))
    indices = _indices(g, (*outer, depth), sizes[:depth])
    return Call([x, indices, updates], {"reduction": g.rng.choice(_REDUCTIONS)})
