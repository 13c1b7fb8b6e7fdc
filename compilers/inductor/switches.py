"""The settings that turn Inductor's optimizations off. Each optimization is named after its own."""

OFF = {
    "pattern_matcher": False,
    "use_pre_grad_passes": False,
    "use_joint_graph_passes": False,
    "use_post_grad_passes": False,
    "joint_graph_constant_folding": False,
    "constant_and_index_propagation": False,
    "layout_optimization": False,
    "unroll_reductions_threshold": 1,
    "split_reductions": False,
    "max_fusion_size": 1,
    "inplace_buffers": False,
    "allow_buffer_reuse": False,
}
OFF_BY_DEVICE = {
    "cpu": {"cpp.simdlen": 1, "cpp.enable_loop_tail_vec": False},
    "cuda": {
        "shape_padding": False,
        "epilogue_fusion": False,
        "prologue_fusion": False,
        "inplace_padding": False,
        "max_pointwise_cat_inputs": 0,
        "max_complex_pointwise_cat_inputs": 0,
        "loop_ordering_after_fusion": False,
        "loop_reindexing_after_fusion": False,
        "loop_index_inversion_in_fusion": False,
        "triton.use_two_step_variance_threshold": 0,
        "triton.num_decompose_k_splits": 0,
        "online_softmax": False,
        "triton.persistent_reductions": False,
        "triton.mix_order_reduction": False,
        "triton.coalesce_tiling_analysis": False,
        "triton.max_tiles": 1,
        "triton.divisible_by_16": False,
    },
}

# These matter only for functions, which may have several calls, gradients and two threads.
CACHES_OFF = {"fx_graph_cache": False, "functorch.enable_autograd_cache": False}
OFF_FOR_FUNCTIONS = {"cpp.threads": 1, "comprehensive_padding": False}
OFF_BEFORE_INDUCTOR = {
    "functorch.cse": False,
    "functorch.view_replay_for_aliased_outputs": False,
    "dynamo.automatic_dynamic_shapes": False,
    "dynamo.specialize_float": True,
    "dynamo.specialize_int": True,
}
# A user's passes go into these settings.
CUSTOM_PASSES = dict.fromkeys(
    (
        *("pre_grad_custom_pass", "joint_custom_pre_pass", "joint_custom_post_pass"),
        *("post_grad_custom_pre_pass", "post_grad_custom_post_pass"),
    )
)
# A user's back end is disabled by putting this one in its place.
CUSTOM_BACKEND, CUSTOM_WRAPPER = "custom back end", "custom back end around Inductor"
STAND_INS = {CUSTOM_BACKEND: "eager", CUSTOM_WRAPPER: "inductor"}
GRAPH_PASSES = "graph passes"  # Inductor can be cut short after these, though no user can do that
SWITCHES = {
    **CUSTOM_PASSES,
    **OFF,
    **OFF_BY_DEVICE["cpu"],
    **OFF_BY_DEVICE["cuda"],
    **CACHES_OFF,
    **OFF_FOR_FUNCTIONS,
    **OFF_BEFORE_INDUCTOR,
}
# Without these, each value is computed in order and keeps its own memory. That also hides a
# dependency or a write that a lowering has failed to declare.
EXPOSING = ("max_fusion_size", "inplace_buffers", "allow_buffer_reuse")


def off_on(device: str) -> dict[str, object]:
    """Return the settings that matter for any program on a device."""
    return {**OFF, **OFF_BY_DEVICE[device]}


def setting(name: str) -> str:
    """Spell the name of a setting as Python code reaches it."""
    section, _, rest = name.partition(".")
    if section in ("dynamo", "functorch"):
        return f"torch._{section}.config.{rest}"
    return f"torch._inductor.config.{name}"
