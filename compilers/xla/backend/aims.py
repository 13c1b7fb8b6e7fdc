"""Tell the generator of JAX functions which settings of `jax.jit` and XLA are worth varying."""

from __future__ import annotations

from typing import Any

from ....functions.aims import Aims
from .flags import accepted

# None of these may change what a program means.
_FLAGS: dict[str, tuple[Any, ...]] = {
    "xla_allow_excess_precision": (False,),
    "xla_backend_optimization_level": (0, 1, 2),
    "xla_cpu_copy_insertion_use_region_analysis": (True,),
    "xla_cpu_enable_concurrency_optimized_scheduler": (False,),
    "xla_cpu_enable_platform_dependent_math": (False,),
    "xla_cpu_experimental_ynn_fusion_type": (
        "",
        "LIBRARY_FUSION_TYPE_ELTWISE",
        "LIBRARY_FUSION_TYPE_DOT,LIBRARY_FUSION_TYPE_ELTWISE,LIBRARY_FUSION_TYPE_REDUCE",
    ),
    "xla_cpu_max_isa": ("SSE4_2", "AVX", "AVX2"),
    "xla_cpu_multi_thread_eigen": (False,),
    "xla_cpu_opt_preset": ("CPU_OPT_PRESET_FAST_COMPILE",),
    "xla_cpu_prefer_vector_width": (128, 512),
    "xla_cpu_scheduler_type": ("CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED",),
    "xla_cpu_strict_dot_conv_math": (True,),
    "xla_cpu_use_fusion_emitters": (False,),
    "xla_cpu_use_onednn": (True,),
    "xla_cpu_use_xnnpack": (False,),
    "xla_llvm_disable_expensive_passes": (True,),
}


def jit_aims() -> Aims:
    columns = [
        accepted({name: values[n] for name, values in _FLAGS.items() if n < len(values)})
        for n in range(max(map(len, _FLAGS.values())))
    ]
    known = (
        [{"compiler_options": {name: column[name]}} for column in columns if name in column]
        for name in _FLAGS
    )
    return Aims(
        donation_keyword="donate_argnames",
        has_lapack=True,
        options=list(filter(None, known)),
    )
