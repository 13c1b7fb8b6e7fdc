"""Make Inductor run g++ less often for a batch of graphs. No bug is reported from such a run.

Each stretch of loops between two library calls costs one run of g++. The graphs are independent,
so their calls can be moved together: loops take the even rounds, and calls the odd ones.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from unittest import mock


def grouping_library_calls(build: Callable[[], Any]) -> Callable[[], Any]:
    try:
        from torch._inductor.memory import reorder_for_peak_memory
    except ImportError:
        return build

    def gathered(*arguments: Any, **options: Any) -> list[Any]:
        nodes = reorder_for_peak_memory(*arguments, **options)
        rounds: dict[str, int] = {}
        for node in nodes:
            earliest = max((rounds.get(name, 0) for name in node.ancestors), default=0)
            own = earliest + (earliest % 2 != node.is_extern())
            rounds.update(dict.fromkeys(node.get_operation_names(), own))
        return sorted(nodes, key=lambda node: rounds[node.get_first_name()])

    return lambda: mock.patch("torch._inductor.memory.reorder_for_peak_memory", gathered)(build())
