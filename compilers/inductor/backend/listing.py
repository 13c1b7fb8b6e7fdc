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

_GPU_ONLY = "it acts only on tensors on a GPU"
_DISTRIBUTED = "it acts only on collective operations among several processes"
_CUSTOM = "it runs a pass of the user's own"
# The passes that cannot change the graph of a function on a CPU, each with the reason.
CANNOT_FIRE = {
    "decompose_triton_kernel_wrapper_functional": _GPU_ONLY,
    "move_constructors_to_cuda": _GPU_ONLY,
    "pattern addmm_pattern": _GPU_ONLY,
    "pattern b2b_gemm_handler": _GPU_ONLY,
    "pattern bmm_pattern": _GPU_ONLY,
    "pattern bmm_to_mm": _GPU_ONLY,
    "pattern fix_iota_device": _GPU_ONLY,
    "pattern mm_pattern": _GPU_ONLY,
    "pattern unfuse_bias_add_to_pointwise": _GPU_ONLY,
    "bucket_all_gathers": _DISTRIBUTED,
    "bucket_all_reduce": _DISTRIBUTED,
    "bucket_reduce_scatters": _DISTRIBUTED,
    "decomp_comms": _DISTRIBUTED,
    "dedup_reduce_scatters": _DISTRIBUTED,
    "fuse_ddp_communication": _DISTRIBUTED,
    "overlap_scheduling": _DISTRIBUTED,
    "replace_collectives_with_low_contention": _DISTRIBUTED,
    "joint_custom_post_pass": _CUSTOM,
    "joint_custom_pre_pass": _CUSTOM,
    "post_grad_custom_post_pass": _CUSTOM,
    "pre_grad_custom_pass": _CUSTOM,  # the batch fusions run as post_grad_custom_pre_pass
    "remove_profiler_ops": "it removes the profiler's marks, which Dynamo leaves out by default",
    "fix_auto_functionalized_dtype_views": "it changes only the notes on a node",
    "pattern efficient_conv_bn_eval_graph_transform": "it matches modules, which Dynamo inlines",
}


def listing(*, has_gpu: bool = False) -> Listing:
    """List the passes. Those that cannot fire go among the others, so no summary misses them."""
    has_gpu = has_gpu or torch.cuda.is_available()
    idle = {name for name, reason in CANNOT_FIRE.items() if not (has_gpu and reason == _GPU_ONLY)}
    graph_passes = []
    for stage in _STAGES:
        with suppress(ImportError, AttributeError):
            module = importlib.import_module(f"{_FOLDER}.{stage}")
            graph_passes += _GRAPH_PASS.findall(Path(str(module.__file__)).read_text("utf-8"))
            module.lazy_init()
    owners = (torch, torch.Tensor, torch.nn.functional, torch.special, torch.linalg, torch.fft)
    passes = {*graph_passes, *filter(None, map(pattern_name, _pattern_entries()))}
    return Listing(
        passes=sorted(passes - idle),
        other_passes=sorted({*_operator_steps(), *(passes & idle)}),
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
