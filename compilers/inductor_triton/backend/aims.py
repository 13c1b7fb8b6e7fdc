"""Tell the generator of PyTorch functions about the thresholds and options of Inductor on a GPU."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from ....functions.aims import Aims, Topic
from ...inductor.backend.aims import (
    COMMON_READERS,
    LEFT_OUT,
    options_of,
    settings_among,
    torch_compile_aims,
)

_READERS = (
    *COMMON_READERS,
    *("codegen/simd", "codegen/simd_kernel_features", "codegen/triton", "codegen/triton_utils"),
    *("codegen/common", "tiling_utils"),
)
# Of the options for Triton, these need a real GPU or its clock, serve debugging, change how
# precise a result is, or are only valid together with others.
_LEFT_OUT = re.compile(
    rf"^(?!triton\.).*({LEFT_OUT.pattern})|assume_|emulate|fast_math|batch_invariant|cpu|warn|"
    r"coordinate_descent|spill|pointer_range|^triton\..*("
    r"cudagraph|debug|dump|tun(e|ing)|TESTING|proton|name|cubin|cache|pdl|tma|descriptor|upcast|"
    r"native_matmul|partition|multi_kernel|min_split_scan|mix_order_reduction_)"
)
# Unrolled reductions end at 8, persistent ones at 64 or 1,024, and sorts at 512. Reductions and
# scans are split past 8,192, and a grid's second axis ends at 65,535. The rest are sizes of blocks.
_THRESHOLDS = (8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536)

_TILED = {"triton.prefer_nd_tiling": True}
_POINTERS = {"triton.use_block_ptr": True}
_DESCRIPTORS = {"triton.use_tensor_descriptor": True, "assume_aligned_inputs": True}
_CROSSED = {"triton.mix_order_reduction_non_strict_mode": True}  # or it takes 5 million elements
_COMBO = {"combo_kernels": True}
_TEMPLATES = {"max_autotune_gemm": True, "max_autotune_gemm_backends": "TRITON"}
_PERSISTENT = _TEMPLATES | {"triton.enable_persistent_tma_matmul": True}
_CONVOLUTIONS = {"max_autotune_gemm": True}  # PyTorch's kernels stay, since templates lack much
_BACKWARD = {f"max_autotune_conv_bwd_{of}_backends": "ATEN,TRITON" for of in ("input", "weight")}
# An alternative that is listed twice is drawn twice as often.
_OPTIONS: Mapping[Topic, Sequence[Mapping[str, Any]]] = {
    "tiling": (
        _TILED,
        _POINTERS,
        _TILED | _POINTERS,
        _DESCRIPTORS,
        _TILED | _DESCRIPTORS,
        _TILED | {"triton.max_tiles": 3},
        _TILED | {"triton.tile_reductions": True},
        _TILED | _POINTERS | {"triton.tile_reductions": True, "triton.max_tiles": 3},
        {"triton.coalesce_tiling_analysis": False},
        {"max_autotune_pointwise": True},
        {"padding_stride_threshold": 4, "pad_channels_last": True, "pad_dynamic_shapes": True},
        {"expand_dimension_for_pointwise_nodes": True},
        {"realize_reads_threshold": 1, "realize_opcount_threshold": 1},
    ),
    "reductions": (
        {"triton.persistent_reductions": False},
        {"triton.persistent_reductions": False},
        {"split_reductions": False},
        {"triton.multi_kernel": 1},
        {"triton.cooperative_reductions": True},
        {"triton.cooperative_reductions": True, "triton.force_cooperative_reductions": True},
    ),
    "crossed reductions": (
        _CROSSED,
        _CROSSED,
        _CROSSED | {"split_reductions": False},
        _CROSSED | {"triton.mix_order_reduction_split_size": 16},
    ),
    "grouped reductions": ({"triton.nested_reduction": True},),
    "sorts": ({"triton.decompose_sort_ops": True},),
    "scatters": ({"partitioned_scatter_enabled": True},),
    "independent kernels": (
        _COMBO,
        _COMBO,
        _COMBO | {"combo_kernel_allow_mixed_sizes": 2},
        _COMBO | {"combo_kernel_per_subkernel_blocks": True},
    ),
    "products": (
        *4 * [_TEMPLATES],
        _PERSISTENT,
        _PERSISTENT | {"triton.enable_template_tma_store": True},
        _TEMPLATES | {"epilogue_fusion_first": True},
        *3 * [{"triton.native_matmul": True, "triton.use_block_ptr": False}],
        {"force_shape_pad": True},
    ),
    "convolutions": (
        _CONVOLUTIONS,
        *3 * [_CONVOLUTIONS | _BACKWARD],
        _CONVOLUTIONS | {"conv_1x1_as_mm": True},
        {"force_layout_optimization": True},
    ),
}
# Those of FlexAttention that promise nothing about the inputs.
_ATTENTION_OPTIONS = {
    "BLOCK_M": (16, 32, 64),
    "BLOCK_N": (16, 32, 64),
    "FORCE_USE_FLEX_ATTENTION": (True,),
    "PRESCALE_QK": (True,),
}


@cache
def triton_aims() -> Aims:
    """Return the aims of torch.compile for a GPU, with the options that this release has."""
    settings = settings_among(_OPTIONS)
    settings["data-dependent sizes"] = [{"fullgraph": True}]  # or the graph would end there
    general = torch_compile_aims()
    return replace(
        general,
        keywords=(*general.keywords, "fullgraph"),
        options=list(options_of(_READERS, "triton", _LEFT_OUT)),
        settings=settings,
        thresholds=_THRESHOLDS,
        gpu=True,
        attention_options=_ATTENTION_OPTIONS,
    )
