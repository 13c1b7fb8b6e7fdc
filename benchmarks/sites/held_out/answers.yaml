# The answers are model-labelled, from the upstream diffs. ../README.md describes the fields.

adding_scatter_of_all_rows.onnxtxt:
  compiler: onnxscript
  verdict: wrong
  report: https://github.com/microsoft/onnxscript/pull/3049
  fix: onnxscript 0.7.3.dev20261007
  cured: true
  functions:
    - onnxscript/rewriter/rules/common/_redundant_scatter_nd.py::ScatterAllStatic.check

addmm_wide_bias.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/195579
  fix: torch 2.15.0
  cured: true
  functions:
    - torch/_decomp/decompositions.py::addmm
    - torch/_decomp/decompositions.py::addmm_dtype
    - torch/_decomp/decompositions.py::_addmv_impl
  backend: aot_eager_decomp_partition
  subsystem: decomposition
  parts: [addmm]

alpha_with_item.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/pull/189547
  fix: https://github.com/pytorch/pytorch/pull/189547
  cured: true
  functions:
    - torch/fx/passes/_tensorify_python_scalars.py::_tensorify_impl
  backend: aot_eager
  parts: [add]

batched_sub_alpha.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/pull/195463
  fix: torch 2.15.0
  cured: true
  functions:
    - torch/_inductor/fx_passes/group_batch_fusion.py::BatchPointwiseMathOpsPostGradFusion.match
    - torch/_inductor/fx_passes/group_batch_fusion.py::BatchPointwiseMathOpsPostGradFusion.fuse
  backend: inductor
  subsystem: post_grad_passes
  parts: [batch_aten_sub, post_grad_custom_pre_pass]
  note: The batch fusions run under the name post_grad_custom_pre_pass.

bool_max_index.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/184893
  fix: https://github.com/pytorch/pytorch/pull/185157
  cured: true
  functions:
    - torch/_inductor/lowering.py::make_reduction.<locals>.inner
  backend: inductor
  subsystem: lowerings
  parts: [max, min, argmax, argmin]

cropping_pad_before_conv.onnxtxt:
  compiler: onnxscript
  release: onnxscript==0.7.0
  verdict: error
  report: https://github.com/microsoft/onnxscript/pull/2841
  fix: https://github.com/microsoft/onnxscript/pull/2841
  cured: true
  functions:
    - onnxscript/rewriter/rules/common/_fuse_pad_into_conv.py::_FuseConvPadBase.check

cumsum_of_scalar_constant.py:
  compiler: inductor
  verdict: error
  report: https://github.com/pytorch/pytorch/issues/193265
  fix: https://github.com/pytorch/pytorch/pull/193422
  cured: true
  functions:
    - torch/_inductor/fx_passes/post_grad.py::pointless_cumsum_replacement
  backend: inductor
  subsystem: post_grad_passes
  parts: [cumsum, pass_pattern]
  note: The fix adds a new check to the function's decorator.

cumsum_of_symbolic_fill.py:
  compiler: inductor
  verdict: error
  report: https://github.com/pytorch/pytorch/pull/193959
  fix: https://github.com/pytorch/pytorch/pull/193959
  cured: true
  functions:
    - torch/_inductor/fx_passes/post_grad.py::pointless_cumsum_replacement
  backend: inductor
  subsystem: post_grad_passes
  parts: [cumsum, pass_pattern]
  note: The fix changes a check in the function's decorator, which the failing release lacks.

deque_changed_in_loop.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/pull/189052
  fix: https://github.com/pytorch/pytorch/pull/189052
  cured: false
  functions:
    - torch/_dynamo/variables/lists.py::DequeVariable.tp_iter_impl
    - torch/_dynamo/variables/lists.py::DequeVariable.__init__
    - torch/_dynamo/variables/lists.py::DequeVariable.call_method
    - torch/_dynamo/variables/lists.py::DequeVariable.sq_ass_item_impl
    - torch/_dynamo/variables/user_defined.py::UserDefinedClassVariable.call_function
  backend: eager
  note: The fix adds two classes, and was not tried.

deque_empty_popleft.py:
  compiler: inductor
  verdict: error
  report: https://github.com/pytorch/pytorch/pull/195010
  fix: https://github.com/pytorch/pytorch/pull/195010
  cured: true
  functions:
    - torch/_dynamo/variables/lists.py::DequeVariable.call_method
    - torch/_dynamo/variables/lists.py::DequeVariable.sq_ass_item_impl
  backend: eager
  note: The fix mends three faults. Its popleft is part of call_method in the failing release.

deque_of_no_length.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/pull/195029
  fix: https://github.com/pytorch/pytorch/pull/195029
  cured: true
  functions:
    - torch/_dynamo/variables/lists.py::DequeVariable.__init__
    - torch/_dynamo/variables/lists.py::DequeVariable.call_method
  backend: eager
  note: The fix also changes a later helper, whose code is part of call_method in the failing release.

expm1_of_tiny_values.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/pull/190533
  fix: torch 2.14.1
  cured: true
  functions:
    - torch/_inductor/codegen/cpp.py::CppVecOverrides.expm1
  backend: inductor
  parts: [expm1]

floor_divide_by_infinity.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/188048
  fix: torch 2.14.1
  cured: true
  functions:
    - torch/_inductor/lowering.py::div_mode
  backend: inductor
  subsystem: lowerings
  parts: [div]
  note: The report has an infinite dividend; the same change covers an infinite divisor.

margin_loss_padded_labels.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/185464
  fix: https://github.com/pytorch/pytorch/pull/189552
  cured: true
  functions:
    - torch/_decomp/decompositions.py::multilabel_margin_loss_forward
  backend: aot_eager
  subsystem: decomposition
  parts: [multilabel_margin_loss_forward]

minimum_of_bool_constants.py:
  compiler: inductor
  verdict: error
  report: https://github.com/pytorch/pytorch/issues/188230
  fix: https://github.com/pytorch/pytorch/pull/188862
  cured: true
  functions:
    - torch/_inductor/index_propagation.py::SymPyOps.minimum
    - torch/_inductor/index_propagation.py::SymPyOps.maximum
    - torch/utils/_sympy/value_ranges.py::SymPyValueRangeAnalysis.minimum
    - torch/utils/_sympy/value_ranges.py::SymPyValueRangeAnalysis.maximum
  backend: inductor
  parts: [minimum]

onnx_linear_vector_weight.py:
  compiler: torch-onnx
  release: onnxscript==0.7.1
  verdict: error
  report: https://github.com/microsoft/onnxscript/pull/2984
  fix: https://github.com/microsoft/onnxscript/pull/2984
  cured: true
  functions:
    - onnxscript/function_libs/torch_lib/ops/nn.py::aten_linear

onnx_pixel_unshuffle.py:
  compiler: torch-onnx
  release: onnxscript==0.7.0
  verdict: wrong
  report: https://github.com/microsoft/onnxscript/pull/2892
  fix: https://github.com/microsoft/onnxscript/pull/2892
  cured: true
  functions:
    - onnxscript/function_libs/torch_lib/ops/core.py::aten_pixel_unshuffle

onnx_repeat_interleave.py:
  compiler: torch-onnx
  release: onnxscript==0.7.1
  verdict: wrong
  report: https://github.com/microsoft/onnxscript/pull/2936
  fix: https://github.com/microsoft/onnxscript/pull/2936
  cured: true
  functions:
    - onnxscript/function_libs/torch_lib/ops/core.py::aten_repeat_interleave_self_int

pool_indices_transposed.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/197434
  fix: https://github.com/pytorch/pytorch/pull/197596
  cured: true
  functions:
    - torch/_inductor/lowering.py::_max_pool_with_offsets
    - torch/_inductor/lowering.py::_fractional_max_pool
  backend: inductor
  subsystem: lowerings
  parts: [_low_memory_max_pool_with_offsets, max_pool2d_with_indices]

resize_of_plain_view.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/191449
  fix: https://github.com/pytorch/pytorch/pull/191844
  cured: true
  functions:
    - torch/_functorch/_aot_autograd/collect_metadata_analysis.py::run_functionalized_fw_and_collect_metadata.<locals>.inner
  backend: aot_eager

shift_rows_by_clone.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/197829
  fix: https://github.com/pytorch/pytorch/pull/198010
  cured: true
  functions:
    - torch/_inductor/fx_passes/reinplace.py::should_reinplace_scatter
  backend: inductor
  subsystem: post_grad_passes
  parts: [reinplace_inplaceable_ops]

slim_equal_outputs.onnxtxt:
  compiler: onnxslim
  release: onnxslim==0.1.90
  verdict: error
  report: https://github.com/inisis/OnnxSlim/pull/308
  fix: https://github.com/inisis/OnnxSlim/pull/308
  cured: true
  functions:
    - onnxslim/core/optimization/subexpression_elimination.py::find_and_remove_replaceable_nodes
    - onnxslim/core/optimization/subexpression_elimination.py::subexpression_elimination

slim_matmul_matrix_bias.onnxtxt:
  compiler: onnxslim
  release: onnxslim==0.1.93
  verdict: error
  report: https://github.com/inisis/OnnxSlim/commit/4250b499e799a52fe70d591f960db8809702079d
  fix: https://github.com/inisis/OnnxSlim/commit/4250b499e799a52fe70d591f960db8809702079d
  cured: true
  functions:
    - onnxslim/core/pattern/fusion/gemm.py::MatMulAddPatternMatcher.rewrite

take_by_permutation.py:
  compiler: inductor
  verdict: error
  report: https://github.com/pytorch/pytorch/issues/188223
  fix: https://github.com/pytorch/pytorch/pull/184066
  cured: true
  functions:
    - torch/_inductor/fx_passes/misc_patterns.py::_misc_patterns_init
  backend: inductor
  subsystem: joint_graph_passes
  parts: [randperm, pass_pattern]

weight_norm_of_vector.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/pull/191141
  fix: torch 2.15.0
  cured: true
  functions:
    - torch/_decomp/decompositions.py::_weight_norm_interface
  backend: aot_eager_decomp_partition
  subsystem: decomposition
  parts: [_weight_norm_interface]
