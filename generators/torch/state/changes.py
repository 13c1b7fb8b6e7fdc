"""Choose the later calls of a program, each of which differs from the last in one thing.

With two differences, the guard for one would cause a recompile, and hide a missing guard for the
other.
"""

from __future__ import annotations

from dataclasses import replace

from ...building.outline import Outline
from ..builder import Builder
from ..finishing import finished, runs
from .arguments import with_one_change

# Unlike `torch.compiler.reset()`, this leaves the other functions of a batch compiled.
_FORGET = "torch._dynamo.reset_code(f.__code__)"

_TRIES = 12


def finished_with_changes(
    b: Builder, count: int, *, of_arguments: float, forgets: bool = False
) -> Outline:
    """Finish a program with up to `count` later calls, from the changes that it has proposed.

    A share `of_arguments` of them gets other arguments instead. If it `forgets`, Dynamo drops the
    compiled code before each, which must then come from the caches on disk or be compiled anew.
    """
    proposed, b.outline.changes = b.outline.changes, []
    b.rng.shuffle(proposed)
    outline = finished(b, False)
    for _ in range(_TRIES):
        if len(outline.later_calls) == count:
            break
        inputs, change = [outline.inputs, *outline.later_calls][-1], ""
        is_repeat = forgets and b.chance(0.3)
        if not is_repeat and proposed and not b.chance(of_arguments):
            change = proposed.pop()
        elif not is_repeat and inputs:
            inputs = with_one_change(inputs, b)
        if forgets:
            change = f"{_FORGET}\n{change}".strip()
        calls, changes = [*outline.later_calls, inputs], [*outline.changes, change]
        if runs(longer := replace(outline, later_calls=calls, changes=changes), b.aims):
            outline = longer
    return outline
