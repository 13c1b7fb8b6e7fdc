"""Try what the generator uses of PyTorch beyond its stable interface.

Each function imports what it tries, so that a module that has gone costs only its own ability.
"""

from __future__ import annotations

import multiprocessing
import warnings
from random import Random
from typing import Any

import torch

from ...runner.messages import load

_SEEDS, _TRIES = 3, 30  # for each kind of statement


def tables(device: str) -> Any:
    return load("tensorhunt.compilers.inductor.backend.aims:tables")(device)


def statements(device: str) -> Any:
    """Propose each kind of statement in a forked process, since a guess may corrupt PyTorch."""
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(_failing_kinds()))
    child.start()
    child.join()
    if answers.empty():
        return f"proposing them ends with status {child.exitcode}"
    failing = answers.get()
    return failing and f"no attempt succeeds at {', '.join(failing)}"


def _failing_kinds() -> Any:
    from ...functions.aims import Aims
    from ...functions.calling.conditions import EVERYTHING
    from ..building.builder import Rejected
    from ..building.outline import Outline
    from .builder import Builder
    from .statements import fusions, transforms
    from .tensors import Palette
    from .themes import THEMES

    def succeeds(kind: Any, seed: int) -> Any:
        torch.manual_seed(seed)
        palette = Palette((2, 3, 4), (torch.float32,), False, False)
        b = Builder(Random(seed), Aims(EVERYTHING), palette, Outline("torch"))
        b.let(f"{b.new_tensor([3, 4], kind='ordinary')} + 1")
        b.numbers.append(b.argument("2", "n"))
        try:
            b.attempt(lambda: kind(b), _TRIES)
        except Rejected:
            return False
        return True

    aimed = (
        fusions.pattern_tree,
        fusions.pattern_function,
        fusions.siblings,
        transforms.graph_break,
    )
    kinds = dict.fromkeys(kind for theme in THEMES for kind in theme.kinds if kind not in aimed)
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)  # OpenMP's threads have not come along
    return [k.__name__ for k in kinds if not any(succeeds(k, n) for n in range(_SEEDS))]


HOOKS = {
    tables: "Generated functions do not aim at some parts of Inductor",
    statements: "Some statements are not generated",
}
