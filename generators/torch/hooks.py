"""Try what the generator uses of PyTorch beyond its stable interface.

Each function imports what it tries, so that a module that has gone costs only its own ability.
"""

from __future__ import annotations

import multiprocessing
import warnings
from random import Random
from typing import Any

import torch

from ...functions.aims import Aims
from ...functions.calling.conditions import EVERYTHING


def statements(device: str) -> Any:
    """Propose each kind of statement in a forked process, since a guess may corrupt PyTorch."""
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(_failing_kinds()))
    child.start()
    child.join()
    return f"proposing them ends with status {child.exitcode}" if answers.empty() else answers.get()


def _failing_kinds() -> str:
    from ..building.outline import Outline
    from ..building.themes import failing_kinds
    from .builder import Builder
    from .statements import batches, fusions
    from .tensors import Palette
    from .themes import THEMES

    def start(seed: int) -> Builder:
        torch.manual_seed(seed)
        palette = Palette((2, 3, 4), (torch.float32,), False, False)
        b = Builder(Random(seed), Aims(EVERYTHING, graph_break="pass"), palette, Outline("torch"))
        b.let(f"{b.new_tensor([3, 4], kind='ordinary')} + 1")
        b.numbers.append(b.argument("2", "n"))
        return b

    warnings.simplefilter("ignore")
    torch.set_num_threads(1)  # OpenMP's threads have not come along
    aimed = (fusions.pattern_tree, fusions.pattern_function, batches.siblings)  # they need tables
    return failing_kinds((k for theme in THEMES for k in theme.kinds if k not in aimed), start)


HOOKS = {
    statements: "Some statements are not generated",
}
