"""List the passes and operators of the installed PyTorch, by the names that `steps` gives them.

The tables are private. What a release keeps otherwise is missing from the lists.
"""

from __future__ import annotations

import importlib
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from ...function.backend import Listing
from .steps import pattern_name

_FOLDER = "torch._inductor.fx_passes"
_STAGES = ("pre_grad", "joint_graph", "post_grad", "freezing_patterns")
_GRAPH_PASS = re.compile(r'GraphTransformObserver\(\s*\w+,\s*"(\w+)"\s*,?\s*\)\.apply_')


def listing() -> Listing:
    graph_passes = []
    for stage in _STAGES:
        with suppress(ImportError, AttributeError):
            module = importlib.import_module(f"{_FOLDER}.{stage}")
            graph_passes += _GRAPH_PASS.findall(Path(str(module.__file__)).read_text("utf-8"))
            module.lazy_init()
    owners = (torch, torch.Tensor, torch.nn.functional, torch.special, torch.linalg, torch.fft)
    return Listing(
        passes=sorted({*graph_passes, *filter(None, map(pattern_name, _pattern_entries()))}),
        other_passes=sorted(set(_operator_steps())),
        operators=sorted({name for owner in owners for name in dir(owner) if "__" not in name}),
    )


def _pattern_entries() -> Iterator[Any]:
    modules = [module for name, module in sys.modules.items() if name.startswith(_FOLDER)]
    for value in (value for module in modules for value in vars(module).values()):
        held = value.values() if type(value) is dict else value if type(value) is list else [value]
        for table in (table for table in held if type(table).__name__ == "PatternMatcherPass"):
            yield from (entry for entries in table.patterns.values() for entry in entries)


def _operator_steps() -> Iterator[str]:
    with suppress(ImportError, AttributeError):
        from torch._inductor.decomposition import select_decomp_table
        from torch._inductor.lowering import fallbacks, lowerings

        lowered = [operator for operator in lowerings if operator not in fallbacks]
        for kind, table in (("lowering", lowered), ("decomposition", select_decomp_table())):
            own = (operator for operator in table if hasattr(operator, "overloadpacket"))
            yield from (f"{kind} of {operator.overloadpacket}" for operator in own)
