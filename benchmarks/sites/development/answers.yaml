# The answers are model-labelled, from the upstream diffs. ../README.md describes the fields.

area_upsampling_dynamic.py:
  compiler: inductor
  verdict: error
  report: https://github.com/pytorch/pytorch/issues/185575
  fix: https://github.com/pytorch/pytorch/pull/185369
  cured: true
  functions:
    - torch/_inductor/lowering.py::_adaptive_avg_pool2d
  backend: inductor
  subsystem: lowerings
  parts: [_adaptive_avg_pool2d]

argmax_of_pooled_view.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/193492
  fix: torch 2.15.0
  cured: true
  functions:
    - torch/_inductor/lowering.py::_make_reduction_inner
  backend: inductor
  subsystem: lowerings
  parts: [argmax]

copy_then_write_source.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/198131
  fix: torch 2.15.0
  cured: true
  functions:
    - torch/_inductor/fx_passes/post_grad.py::remove_noop_ops
  backend: inductor
  subsystem: joint_graph_passes
  parts: [remove_noop_ops]
  note: The pass runs among the joint passes and again among the later ones.

index_put_on_expanded.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/188084
  fix: torch 2.14.1
  cured: true
  functions:
    - torch/_inductor/fx_passes/reinplace.py::reinplace_inplaceable_ops_core.<locals>.can_inplace
  backend: inductor
  subsystem: post_grad_passes
  parts: [reinplace_inplaceable_ops]
  note: The report reaches the expanded index_put through vmap and grad; this case writes it out.

nan_to_num_of_complex.py:
  compiler: inductor
  verdict: error
  report: https://github.com/pytorch/pytorch/issues/190275
  fix: torch 2.15.0
  cured: true
  functions:
    - torch/_refs/__init__.py::nan_to_num
  backend: aot_eager_decomp_partition
  subsystem: decomposition
  parts: [nan_to_num]

relu_before_open_clip.onnxtxt:
  compiler: onnxscript
  release: onnxscript==0.7.0
  verdict: error
  report: https://github.com/microsoft/onnxscript/pull/2843
  fix: https://github.com/microsoft/onnxscript/pull/2843
  cured: true
  functions:
    - onnxscript/rewriter/rules/common/_fuse_relus_clips.py::_FuseReluClipBase.extract_min_max

slim_sum_of_all_unsqueezed.onnxtxt:
  compiler: onnxslim
  release: onnxslim==0.1.90
  verdict: error
  report: https://github.com/inisis/OnnxSlim/pull/311
  fix: https://github.com/inisis/OnnxSlim/pull/311
  cured: true
  functions:
    - onnxslim/core/pattern/fusion/reduce.py::ReducePatternMatcher.rewrite

tensor_from_size.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/issues/196467
  fix: https://github.com/pytorch/pytorch/pull/196717
  cured: true
  functions:
    - torch/_dynamo/variables/user_defined.py::UserDefinedClassVariable.call_function
  backend: eager

two_signed_zeros.py:
  compiler: inductor
  verdict: wrong
  report: https://github.com/pytorch/pytorch/pull/191173
  fix: https://github.com/pytorch/pytorch/pull/191173
  cured: true
  functions:
    - torch/_functorch/compile_utils.py::fx_graph_cse.<locals>.substitute
  backend: aot_eager
  subsystem: aot_eager_decomp_partition_cse
  parts: [aot_eager_decomp_partition_cse]
  note: The cure was tried with a simpler key of a float's bits than the fix has.

uneven_sequence_split.onnxtxt:
  compiler: onnxscript
  release: onnxscript==0.7.1
  verdict: wrong
  report: https://github.com/microsoft/onnxscript/pull/2858
  fix: https://github.com/microsoft/onnxscript/pull/2858
  cured: true
  functions:
    - onnxscript/optimizer/_constant_folding.py::split_to_sequence
