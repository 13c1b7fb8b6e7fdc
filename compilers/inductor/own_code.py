"""Say which of PyTorch's Python code is the compiler, and how its passes edit an FX graph."""

from dataclasses import replace

from tensorhunt.runner.sites import OwnCode

_FILES = (
    r"torch/(_dynamo|_functorch|_inductor|_decomp|_refs|_prims|_subclasses|_higher_order_ops)/",
    r"torch/(_?export|onnx|fx|_library|utils/_sympy)/",
    r"torch/_meta_registrations\.py",
)
_HELPERS = (
    r"torch/fx/(node|graph|graph_module|proxy|interpreter|traceback|immutable_collections)\.py",
    r"torch/fx/(_\w+\.py|passes/graph_transform_observer|experimental/recording)",
    r".*:PropagateUnbackedSymInts\.run_node",
    r"torch/_dynamo/(exc|eval_frame|external_utils|logging|metrics_context|repro/\w+|backends/\w+|testing)\.py",
    r"torch/_inductor/(pattern_matcher|virtualized|debug|metrics|config|exc|ops_handler)\.py",
    r"torch/_inductor/(cpu_vec_isa|compiler_bisector|runtime/compile_tasks|__init__)",
    r"torch/_decomp/decompositions\.py:type_casts|.*:(statically_known|guard_or)_\w+$",
    r"torch/utils/_sympy/interp\.py|.*\._?call_user_compiler$",
    r"torch/_inductor/graph\.py:GraphLowering\.(run|run_node|call_function)$",
    r"torch/_inductor/lowering\.py:(_register_lowering|make_pointwise|fallback_handler)\b",
    r"torch/_subclasses/fake_tensor\.py:FakeTensorMode\.(_\w*(cache|hash|dispatch)|dispatch)",
    r".*[:.](wrapper|wrapped|_fn|_ref|__repr__|__str__|__hash__|__eq__)$",
)
_RELAYS = (
    r"torch/_inductor/(cpp_builder|codecache|async_compile|output_code|runtime/\w+)\.py",
    r"torch/_inductor/utils\.py:align_inputs",
    r"torch/_(export/verifier|functorch/_aot_autograd/functional_utils\.py:assert_functional)",
)
_BOOKKEEPING = (
    r"torch/(_subclasses|_library|fx)/|torch/_meta_registrations|.*/_?(utils|logging_utils)\.py",
    r"torch/_dynamo/(source|guards|bytecode_\w+|convert_frame|pgo|trace_rules|variables/builder)\.",
    r"torch/_inductor/(sizevars|dependencies|memory|codecache|cpp_builder|loop_body|bounds)\.py",
    r"torch/_functorch/(eager_transforms|predispatch|pyfunctorch|apis|vmap)\.py",
    r".*(cache|_log|log_(?!softmax|sigmoid)|debug)",
)
_GENERAL_EDITS = (
    r"(?!torch/_inductor/fx_passes/)|torch/_inductor/fx_passes/reinplace\.py",
    r".*:(remove_noop_ops|constant_fold_uniform_value|decompose_\w+|view_to_reshape)\b",
)
_NODE = "torch.fx:Node"

PYTORCH = OwnCode(
    files="|".join(_FILES),
    helpers="|".join(_HELPERS),
    relays="|".join(_RELAYS),
    validators=r"torch/__init__\.py:_check",
    bookkeeping="|".join(_BOOKKEEPING),
    general_edits="|".join(_GENERAL_EDITS),
    edits=(
        *(f"{_NODE}.replace_all_uses_with", f"{_NODE}.replace_input_with"),
        *(f"{_NODE}.target=", f"{_NODE}.args=", f"{_NODE}.kwargs="),
    ),
    cleanups=("torch.fx:Graph.erase_node",),
    shield="torch._dynamo.eval_frame:skip_code",
)


def with_pytorch(own: OwnCode) -> OwnCode:
    """Add PyTorch's code to that of a compiler which starts with it."""
    fields = ("files", "helpers", "relays", "bookkeeping", "general_edits")
    joined = {name: f"{getattr(own, name)}|{getattr(PYTORCH, name)}" for name in fields}
    return replace(PYTORCH, **joined)
