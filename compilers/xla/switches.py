"""The passes of XLA that can be disabled, and the flags that disable them."""

from collections.abc import Mapping, Sequence
from typing import Any

HLO_PASSES = (
    *("algsimp", "constant_folding", "cse", "reshape-mover", "transpose-folding", "fusion"),
    *("simplify-sorts", "tree_reduction_rewriter", "tuple-simplifier", "simplify-while-loops"),
    *("simplify-conditional", "batch-dot-simplification", "dot_merger"),
)
SETTINGS: Mapping[str, Mapping[str, Any]] = {
    "LLVM optimizations": {"xla_backend_optimization_level": 0},
    "fusion emitters": {"xla_cpu_use_fusion_emitters": False},
}
# These act on tensors that are larger than those of generated graphs, or that are sharded.
SETTINGS_FOR_FUNCTIONS: Mapping[str, Mapping[str, Any]] = {
    "YNNPACK fusions": {"xla_cpu_experimental_ynn_fusion_type": ""},
    "SPMD partitioning": {"unsharded": True},
}


def disabling(disabled: Sequence[str]) -> dict[str, Any]:
    settings = {**SETTINGS, **SETTINGS_FOR_FUNCTIONS}
    passes = ",".join(name for name in disabled if name not in settings)
    options: dict[str, Any] = {"xla_disable_hlo_passes": passes} if passes else {}
    for name in disabled:
        options |= settings.get(name, {})
    return options
