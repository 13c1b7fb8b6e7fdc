"""Propose normalizations."""

from typing import Any

from tensorhunt.generators.growth import HAS_AXES, IMAGES, Call, GrowingGraph, proposes
from tensorhunt.generators.values import positive


def _epsilon(g: GrowingGraph) -> dict[str, Any]:
    return {"epsilon": 0.25} if g.chance(0.3) else {}


def _per_channel(g: GrowingGraph, x: str, count: int) -> list[str]:
    vector = g.types[x].with_shape(g.types[x].shape[1:2])
    distributions = (None, None, None, positive)  # of the scale, bias, mean and variance
    return [g.leaf(vector, distribution, constant=0.9) for distribution in distributions[:count]]


@proposes("BatchNormalization", ranks=range(2, 6))
def batch_norm(g: GrowingGraph, x: str) -> Call:
    return Call([x, *_per_channel(g, x, 4)], _epsilon(g))


@proposes("InstanceNormalization", weight=0.5, ranks=IMAGES)
def instance_norm(g: GrowingGraph, x: str) -> Call:
    return Call([x, *_per_channel(g, x, 2)], _epsilon(g))


@proposes("GroupNormalization", weight=0.3, ranks=IMAGES)
def group_norm(g: GrowingGraph, x: str) -> Call:
    groups = g.rng.choice([1, 2, g.types[x].shape[1]])
    return Call([x, *_per_channel(g, x, 2)], {"num_groups": groups, **_epsilon(g)})


@proposes("RMSNormalization", weight=0.3, ranks=HAS_AXES)
def rms_norm(g: GrowingGraph, x: str) -> Call:
    axis = -1 if g.chance(0.6) else g.axis(g.types[x].rank)
    scale = g.leaf(g.types[x].with_shape(g.types[x].shape[axis:]), constant=0.8)
    return Call([x, scale], {"axis": axis, **_epsilon(g)})


@proposes("LayerNormalization", ranks=HAS_AXES)
def layer_norm(g: GrowingGraph, x: str) -> Call:
    call = rms_norm(g, x)
    bias = g.leaf(g.types[call.inputs[1]], constant=0.8)
    inputs = [*call.inputs, bias] if g.chance(0.7) else call.inputs
    return Call(inputs, call.attrs, results=3 if g.chance(0.1) else 1)


@proposes("LpNormalization", weight=0.3, ranks=HAS_AXES)
def lp_norm(g: GrowingGraph, x: str) -> Call:
    return Call([x], {"axis": g.axis(g.types[x].rank), "p": g.rng.randint(1, 2)})


@proposes("LRN", weight=0.3, ranks=range(4, 5))
def local_response_norm(g: GrowingGraph, x: str) -> Call:
    size, bias = g.rng.choice([1, 3, 5]), g.rng.choice([1.0, 2.0])
    return Call([x], {"size": size, "alpha": 0.5, "bias": bias})
