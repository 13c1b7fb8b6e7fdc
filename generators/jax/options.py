"""The settings of `jax.jit` and of XLA that a generated function may change."""

from __future__ import annotations

from functools import cache
from typing import Any

import jax

from .builder import Builder

# None of these may change what a program means.
_FLAGS: dict[str, tuple[Any, ...]] = {
    "xla_allow_excess_precision": (False,),
    "xla_backend_optimization_level": (0, 1, 2),
    "xla_cpu_copy_insertion_use_region_analysis": (True,),
    "xla_cpu_enable_concurrency_optimized_scheduler": (False,),
    "xla_cpu_experimental_ynn_fusion_type": ("",),
    "xla_cpu_max_isa": ("SSE4_2", "AVX", "AVX2"),
    "xla_cpu_multi_thread_eigen": (False,),
    "xla_cpu_prefer_vector_width": (128, 512),
    "xla_cpu_strict_dot_conv_math": (True,),
    "xla_cpu_use_fusion_emitters": (False,),
    "xla_cpu_use_xnnpack": (False,),
    "xla_llvm_disable_expensive_passes": (True,),
}


def vary_flags(b: Builder) -> None:
    for name in b.rng.sample(list(_FLAGS), b.one_of(1, 1, 2, 3)):
        if _is_known(name, value := b.rng.choice(_FLAGS[name])):
            b.outline.set_option(name, value)


@cache
def _is_known(name: str, value: Any) -> bool:
    """Whether the installed release takes the flag."""
    try:
        jax.jit(lambda x: x).lower(0).compile({name: value})
    except Exception:
        return False
    return True


def donate(b: Builder) -> None:
    """Let XLA write results over some arguments."""
    names = list(b.outline.inputs)
    donated = b.rng.sample(names, b.rng.randint(1, len(names)))
    b.outline.compile["donate_argnames"] = tuple(sorted(donated))
