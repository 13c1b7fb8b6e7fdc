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
    "cpp.simdlen": 1,
    "cpp.enable_loop_tail_vec": False,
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
SWITCHES = {**OFF, **CACHES_OFF, **OFF_FOR_FUNCTIONS, **OFF_BEFORE_INDUCTOR}


def setting(name: str) -> str:
    """Spell the name of a setting as Python code reaches it."""
    section, _, rest = name.partition(".")
    if section in ("dynamo", "functorch"):
        return f"torch._{section}.config.{rest}"
    return f"torch._inductor.config.{name}"
