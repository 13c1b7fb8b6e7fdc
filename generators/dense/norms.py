"""Proposals for normalizations."""

from typing import Any

from generators.growth import Call, Growth, proposes
from generators.values import positive

_IMAGES = range(3, 6)


def _epsilon(g: Growth) -> dict[str, Any]:
    return {"epsilon": 0.25} if g.chance(0.3) else {}


def _per_channel(g: Growth, x: str, count: int) -> list[str]:
    vector = g.types[x].with_shape(g.types[x].shape[1:2])
    return [g.leaf(vector, style, constant=0.9) for style in (None, None, None, positive)[:count]]


@proposes("BatchNormalization", ranks=range(2, 6))
def batch_norm(g: Growth, x: str) -> Call:
    return Call([x, *_per_channel(g, x, 4)], _epsilon(g))


@proposes("InstanceNormalization", weight=0.5, ranks=_IMAGES)
def instance_norm(g: Growth, x: str) -> Call:
    return Call([x, *_per_channel(g, x, 2)], _epsilon(g))


@proposes("GroupNormalization", weight=0.3, ranks=_IMAGES)
def group_norm(g: Growth, x: str) -> Call:
    groups = g.rng.choice([1, 2, g.types[x].shape[1]])
    return Call([x, *_per_channel(g, x, 2)], {"num_groups": groups, **_epsilon(g)})


@proposes("RMSNormalization", weight=0.3, ranks=range(1, 6))
def rms_norm(g: Growth, x: str) -> Call:
    axis = -1 if g.chance(0.6) else g.axis(g.types[x].rank)
    scale = g.leaf(g.types[x].with_shape(g.types[x].shape[axis:]), constant=0.8)
    return Call([x, scale], {"axis": axis, **_epsilon(g)})


@proposes("LayerNormalization", ranks=range(1, 6))
def layer_norm(g: Growth, x: str) -> Call:
    call = rms_norm(g, x)
    bias = [g.leaf(g.types[call.inputs[1]], constant=0.8)] * g.chance(0.7)
    return Call([*call.inputs, *bias], call.attrs, results=3 if g.chance(0.1) else 1)


@proposes("LpNormalization", weight=0.3, ranks=range(1, 6))
def lp_norm(g: Growth, x: str) -> Call:
    return Call([x], {"axis": g.axis(g.types[x].rank), "p": g.rng.randint(1, 2)})


@proposes("LRN", weight=0.3, ranks=range(4, 5))
def local_response_norm(g: Growth, x: str) -> Call:
    return Call(
        [x], {"size": g.rng.choice([1, 3, 5]), "alpha": 0.5, "bias": g.rng.choice([1.0, 2.0])}
    )
