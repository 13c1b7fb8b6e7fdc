"""The passes of XLA that can be disabled, and the flags that disable them."""

from collections.abc import Mapping, Sequence
from typing import Any

HLO_PASSES = (
    *("algsimp", "constant_folding", "cse", "reshape-mover", "transpose-folding", "fusion"),
    *("simplify-sorts", "tree_reduction_rewriter", "tuple-simplifier", "simplify-while-loops"),
    *("simplify-conditional", "batch-dot-simplification"),
)
SETTINGS: Mapping[str, Mapping[str, Any]] = {
    "LLVM optimizations": {"xla_backend_optimization_level": 0},
    "fusion emitters": {"xla_cpu_use_fusion_emitters": False},
}
# XLA for GPUs has these in place of the CPU's fusion and its reduction trees.
_GPU_PASSES = (
    *("priority-fusion", "multi_output_fusion", "copy_fusion", "triton-softmax-rewriter"),
    *("triton-gemm-rewriter", "cudnn-fused-convolution-rewriter", "gemv-rewriter", "dot-merger"),
    *("dot-strength-reduction", "reduction-splitter", "sort-rewriter", "topk-splitter"),
    *("topk-specializer", "scatter-slice-simplifier", "simplify-fp-conversions"),
)
_ONLY_ON_CPU = ("fusion", "tree_reduction_rewriter")
_GPU_SETTINGS: Mapping[str, Mapping[str, Any]] = {
    "autotuning": {"xla_gpu_autotune_level": 0},
    "ptxas optimizations": {"xla_gpu_disable_gpuasm_optimizations": True},
}
# These act on tensors that are larger than those of generated graphs, or that are sharded.
SETTINGS_FOR_FUNCTIONS: Mapping[str, Mapping[str, Any]] = {
    "YNNPACK fusions": {"xla_cpu_experimental_ynn_fusion_type": ""},
    "SPMD partitioning": {"unsharded": True},
}


def hlo_passes_on(device: str) -> tuple[str, ...]:
    shared = (name for name in HLO_PASSES if name not in _ONLY_ON_CPU)
    return HLO_PASSES if device == "cpu" else (*shared, *_GPU_PASSES)


def settings_on(device: str) -> tuple[str, ...]:
    return tuple(SETTINGS) if device == "cpu" else ("LLVM optimizations", *_GPU_SETTINGS)


def passes_after(stage: str, device: str) -> Sequence[str]:
    """List what has to be disabled to cut the compiler short after a stage."""
    passes, settings = hlo_passes_on(device), settings_on(device)
    return {"lowering": passes + settings, "hlo passes": settings}.get(stage, ())


def disabling(disabled: Sequence[str]) -> dict[str, Any]:
    settings = {**SETTINGS, **_GPU_SETTINGS, **SETTINGS_FOR_FUNCTIONS}
    passes = ",".join(name for name in disabled if name not in settings)
    options: dict[str, Any] = {"xla_disable_hlo_passes": passes} if passes else {}
    for name in disabled:
        options |= settings.get(name, {})
    return options
