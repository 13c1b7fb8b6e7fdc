"""Interpret `shard_map`: all devices take each step together, so that collectives can meet."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..errors import NoRule
from ..step import Step
from ..tensors import Array, Tensor, moved
from .reductions import combined

Device = dict[str, int]  # its index along each axis of the mesh

_SUMS = {"psum": np.add, "psum_invariant": np.add, "pmax": np.maximum, "pmin": np.minimum}


def shard_map(step: Step, *operands: Tensor) -> list[Tensor]:
    """Run the body for each device. A collective in a loop or a branch leaves all of it to JAX."""
    sizes, jaxpr = dict(step.params["mesh"].shape), step.params["jaxpr"]
    devices = [dict(zip(sizes, at)) for at in itertools.product(*map(range, sizes.values()))]
    values: list[dict[Any, Tensor]] = [{} for _ in devices]
    for own, device in zip(values, devices):
        for var, x, spec in zip(jaxpr.invars, operands, step.params["in_specs"]):
            part = _part(var.aval.shape, spec, device, sizes)
            own[var] = moved(lambda whole, part=part: whole[part], x)
    for eqn in jaxpr.eqns:
        inner = Step(step.context, eqn)
        if inner.name in (*_COLLECTIVES, "axis_index"):
            step.context.notes.operators[inner.name] += 1
            given = [_run(step, own, [], eqn.invars) for own in values]
            results = [_collective(inner, device, devices, given) for device in devices]
        else:
            results = [_run(step, own, [eqn], eqn.outvars) for own in values]
        for own, result in zip(values, results):
            own.update(zip(eqn.outvars, result))
    shards = zip(*(_run(step, own, [], jaxpr.outvars) for own in values))
    return [
        _joined(var.aval.shape, parts, [_part(parts[0].shape, spec, d, sizes) for d in devices])
        for var, parts, spec in zip(step.eqn.outvars, shards, step.params["out_specs"])
    ]


def _run(step: Step, values: dict[Any, Tensor], eqns: list[Any], wanted: Any) -> list[Tensor]:
    jaxpr = SimpleNamespace(constvars=(), invars=list(values), eqns=eqns, outvars=wanted)
    return step.call(jaxpr, list(values.values()))


def _names(names: Any) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def _part(shape: Sequence[int], spec: Any, device: Device, sizes: Device) -> tuple[slice, ...]:
    """Return where a device's shard, which has this shape, lies in the whole array."""
    part = []
    for length, names in zip(shape, spec):
        number = 0
        for name in _names(names):
            number = number * sizes[name] + device[name]
        part.append(slice(number * length, (number + 1) * length))
    return tuple(part)


def _joined(shape: Sequence[int], shards: Sequence[Tensor], parts: Sequence[Any]) -> Tensor:
    def join(*arrays: Array) -> Array:
        whole = np.zeros(shape, arrays[0].dtype)
        for part, array in reversed(list(zip(parts, arrays))):  # of replicas, the first counts
            whole[part] = array
        return whole

    return moved(join, *shards)


def _collective(
    step: Step, device: Device, devices: Sequence[Device], given: Sequence[Sequence[Tensor]]
) -> list[Tensor]:
    """Compute one device's results from the operands of the devices in its group."""
    if step.params.get("axis_index_groups"):
        raise NoRule(f"{step.name} over groups within an axis")
    names = _names(step.params.get("axes") or step.params["axis_name"])
    group = [d for d in devices if all(d[name] == device[name] for name in d if name not in names)]
    group.sort(key=lambda member: [member[name] for name in names])
    if step.name == "axis_index":
        return [Tensor(np.array([group.index(device)], step.dtype))]
    columns = zip(*(given[devices.index(member)] for member in group))
    stacks = (moved(lambda *arrays: np.stack(arrays), *column) for column in columns)
    return [_COLLECTIVES[step.name](step, group.index(device), stack) for stack in stacks]


def _reduced(step: Step, own: int, stack: Tensor) -> Tensor:
    ufunc = _SUMS.get(step.name, np.add)
    return combined(step, ufunc, lambda f, x: f.reduce(x, 0, x.dtype), stack, stack.shape[0])


def _reduce_scatter(step: Step, own: int, stack: Tensor) -> Tensor:
    axis, whole = step.params["scatter_dimension"], _reduced(step, own, stack)
    return moved(lambda x: np.split(x, stack.shape[0], axis)[own].reshape(step.shape), whole)


def _all_gather(step: Step, own: int, stack: Tensor) -> Tensor:
    join = np.concatenate if step.params["tiled"] else np.stack
    return moved(lambda x: join(list(x), step.params["all_gather_dimension"]), stack)


def _all_to_all(step: Step, own: int, stack: Tensor) -> Tensor:
    def exchange(x: Array) -> Array:
        received = [np.split(part, len(x), step.params["split_axis"])[own] for part in x]
        return np.concatenate(received, step.params["concat_axis"])

    return moved(exchange, stack)


def _ppermute(step: Step, own: int, stack: Tensor) -> Tensor:
    sources = [source for source, target in step.params["perm"] if target == own]
    return moved(lambda x: x[sources[0]] if sources else np.zeros_like(x[0]), stack)


_COLLECTIVES: dict[str, Callable[..., Tensor]] = {
    **dict.fromkeys(_SUMS, _reduced),
    "all_gather": _all_gather,
    "all_to_all": _all_to_all,
    "ppermute": _ppermute,
    "reduce_scatter": _reduce_scatter,
}
