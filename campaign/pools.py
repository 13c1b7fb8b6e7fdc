"""Workers form pools by resource shape: one CPU each, and a share of a GPU or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from compilers.trial import Target
from graphs.errors import UserError


@dataclass(frozen=True)
class Pool:
    gpus: float
    size: int
    targets: Sequence[Target]


def plan_pools(
    targets: Sequence[Target], workers: int | Literal["auto"], cpus: float, gpus: float
) -> list[Pool]:
    """GPUs are split evenly between the GPU pools; the CPU pool gets the workers that remain."""
    shapes = sorted({target.gpus for target in targets}, reverse=True)
    shares = [shape for shape in shapes if shape]
    if sum(shares) > gpus + 1e-9:
        labels = ", ".join(target.label for target in targets if target.gpus)
        raise UserError(
            f"the GPU targets ({labels}) need {sum(shares):g} GPUs and Ray has {gpus:g} free; use "
            "device: cpu, smaller gpus, or a cluster with GPUs"
        )
    left = max(int(cpus), 1) if workers == "auto" else workers
    if left < len(shapes):
        raise UserError(
            f"these targets need {len(shapes)} workers, one CPU each, and there are {left}"
        )
    pools = []
    for position, shape in enumerate(shapes):
        waiting = len(shapes) - position  # this pool and the later ones
        size = left
        if shape:
            fair = min(gpus / len(shares[position:]), gpus - sum(shares[position + 1 :]))
            to_a_card = int(1 / shape + 1e-9)  # no share spans two
            size = max(1, min(int(fair * to_a_card + 1e-9), left - waiting + 1))
        pools.append(Pool(shape, size, [target for target in targets if target.gpus == shape]))
        left, gpus = left - size, gpus - size * shape
    return pools
