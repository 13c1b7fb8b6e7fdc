# Known bugs, for a campaign's `baseline`. Delete an entry to make its bug new again.
format: 1
bugs:
- id: 0559edaf
  compiler: hidet
  title: A wrong shape from Conv
  verdict: wrong
  version: 0.6.1
  signatures: [0559edaf24e6d7d9]
  causes:
  - {ops: [Conv], complaint: wrong shape}
- id: 15541cef
  compiler: hidet
  title: 'An error in Gather when Gather has axis=-1: assert 0 <= axis < len(data.shape)'
  verdict: error
  version: 0.6.1
  signatures: [c7a615de60778071]
  causes:
  - {ops: [Gather], complaint: 'error: AssertionError: assert N <= axis < len(...)'}
- id: 5add0524
  compiler: hidet
  title: A wrong shape from ReduceMean when ReduceMean has keepdims=0
  verdict: wrong
  version: 0.6.1
  signatures: [2543a7d971a614b8, 29fac990cd9a05fb, 5add05245f3bda42]
  causes:
  - {ops: [ReduceMean], complaint: wrong shape, traits: [keepdims]}
  - {ops: [ReduceMean], complaint: wrong shape}
- id: 6605e557
  compiler: hidet
  title: An error in Shape when the input is a scalar
  verdict: error
  version: 0.6.1
  signatures: [6605e55755414596]
  causes:
  - {ops: [Shape], complaint: 'error: ValueError: from_dlpack: got tensor with shape [N] and strides [N]. Only compact tensors are supported for hidet, please consider make it continuous before pass'}
- id: '66493203'
  compiler: hidet
  title: Wrong values from Gemm
  verdict: wrong
  version: 0.6.1
  signatures: [664932036e3fda26]
  causes:
  - {ops: [Gemm], complaint: wrong value}
- id: 6c8c026b
  compiler: hidet
  title: An error in Clip when the dtype is float16
  verdict: error
  version: 0.6.1
  signatures: [6c8c026b6f771213]
  causes:
  - {ops: [Clip], complaint: 'error: CompilationFailed: failed to compile: ‘min’ was not declared in this scope; did you mean ‘std::min’?'}
- id: a6d95dc7
  compiler: hidet
  title: 'An error in Conv: integer modulo by zero'
  verdict: error
  version: 0.6.1
  signatures: [a6d95dc7a549562e]
  causes:
  - {ops: [Conv], complaint: 'error: ZeroDivisionError: integer modulo by zero'}
- id: b8f07f3a
  compiler: hidet
  title: 'An error in Slice: Invalid slice'
  verdict: error
  version: 0.6.1
  signatures: [b8f07f3a15097bff]
  causes:
  - {ops: [Slice], complaint: 'error: IndexError: Invalid slice'}
- id: d60c0c26
  compiler: hidet
  title: FuseOperatorPass raises an error for Ceil and Where when the dtype is float16
  verdict: error
  version: 0.6.1
  signatures: [d60c0c268b51b738]
  causes:
  - {ops: [Ceil, Where], complaint: 'error: CompilationFailed: failed to compile: operands to ‘?:’ have different types ‘T’ and ‘half’ {aka ‘T::T’}', edges: [[0, 1]], culprit: [FuseOperatorPass]}
- id: d8b40a94
  compiler: hidet
  title: A wrong shape from MatMul when MatMul's A is a vector
  verdict: wrong
  version: 0.6.1
  signatures: [d8b40a94562e8009]
  causes:
  - {ops: [MatMul], complaint: wrong shape}
- id: e0106eba
  compiler: hidet
  title: 'An error in MatMul when MatMul''s A is a vector and MatMul''s B is a vector: At least one of the inputs must have rank > 1'
  verdict: error
  version: 0.6.1
  signatures: [e0106eba54e752ef]
  causes:
  - {ops: [MatMul], complaint: 'error: ValueError: At least one of the inputs must have rank > N'}
- id: e025af61
  compiler: hidet
  title: A wrong shape from Transpose
  verdict: wrong
  version: 0.6.1
  signatures: [e025af6189c352ba]
  causes:
  - {ops: [Transpose], complaint: wrong shape}
- id: e0c448f7
  compiler: hidet
  title: 'An error in Slice: assert len(shape) == len(starts) == len(ends) == len(axes) == len(strides)'
  verdict: error
  version: 0.6.1
  signatures: [e0c448f7549e89e6]
  causes:
  - {ops: [Slice], complaint: 'error: AssertionError: assert len(...) == len(...) == len(...) == len(...) == len(...)'}
- id: e1481660
  compiler: hidet
  title: An error in Clip when the dtype is float16
  verdict: error
  version: 0.6.1
  signatures: [e1481660e78a4341]
  causes:
  - {ops: [Clip], complaint: 'error: CompilationFailed: failed to compile: ‘max’ was not declared in this scope; did you mean ‘std::max’?'}
- id: 088e00a8
  compiler: inductor
  title: pattern _sfdp_pattern gives a wrong dtype for the chain from permute to to
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [088e00a8dc1e0f72, 39129fdefbf33bd3]
  form: function
  causes:
  - {ops: [div, matmul, matmul, softmax, to, to, view], complaint: wrong dtype, culprit: [pattern _sfdp_pattern], traits: [stage inductor, wrong dtype]}
- id: 0c4a6e80
  compiler: inductor
  title: 'pattern normalize_split_default_aten raises an error for split when normalization_aten_pass is set: Split sizes add up to 6 but got the tensor''s size of 5'
  verdict: error
  version: 2.13.0+cpu
  signatures: [0c4a6e8004bd6ae3, a3774c4d58c7f15a]
  form: function
  causes:
  - {ops: [view], complaint: 'error: InductorError: ValueError: Split sizes add up to N but got the tensor''s size of N', culprit: [pattern normalize_split_default_aten], traits: [stage inductor, raised in _check_with]}
- id: 1df73bc1
  compiler: inductor
  title: reinplace_inplaceable_ops gives wrong values for slice_scatter
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [1df73bc192c133df, bfe6c2fe59ecc042]
  form: function
  causes:
  - {ops: [scatter into a view], complaint: wrong value, culprit: [reinplace_inplaceable_ops], traits: [stage inductor]}
- id: 1f61690e
  compiler: inductor
  title: pattern move_reshape_out_of_split_stack changes what shares memory for split, reshape and stack when normalization_pass is set and move_reshape_out_of_split_stack_pass is set
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [1f61690e263f42cf, 7b88360a3f046e34]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [pattern move_reshape_out_of_split_stack], traits: [stage inductor, shares memory that it should not]}
- id: 2d1df356
  compiler: inductor
  title: An error in bool and div when shapes are dynamic
  verdict: error
  version: 2.13.0+cpu
  signatures: [2d1df356f0d34288, 4de73cccae1954c2]
  form: function
  causes:
  - {ops: [bool, div], complaint: 'error: TorchRuntimeError: fake truediv raises TypeError: unsupported operand type(...) for /: ''SymFloat'' and ''SymBool''', traits: [stage eager, raised in unimplemented]}
- id: 2e10f2dd
  compiler: inductor
  title: functorch.enable_autograd_cache gives wrong values for gt and where
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [2e10f2dd4a60f14f, fb5fbbd283bced71]
  form: function
  causes:
  - {ops: [], complaint: wrong value, culprit: [functorch.enable_autograd_cache], traits: [stage inductor, only in a later call]}
- id: 31c722fb
  compiler: inductor
  title: pattern merge_unbind_stack changes what shares memory for unbind and cat when unbind_stack_pass is set
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [31c722fb428f5028, 584c64e553c5f14b]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [pattern merge_unbind_stack], traits: [stage inductor, shares memory that it should not]}
- id: 37942b21
  compiler: inductor
  title: pattern simplify_split_cat changes what shares memory for split and cat when normalization_pass is set and split_cat_pass is set
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [37942b21bf34f445, f842e05671b076c0]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [pattern simplify_split_cat], traits: [stage inductor, shares memory that it should not]}
- id: 3e470130
  compiler: inductor
  title: dynamo.specialize_float raises an error for mod when shapes are dynamic
  verdict: error
  version: 2.13.0+cpu
  signatures: [3e470130e1ca3b03, 9565852190545b70]
  form: function
  causes:
  - {ops: [mod], complaint: 'error: BackendCompilerFailed: backend=''inductor'' raised: AttributeError: type object ''TensorReferenceAnalysis'' has no attribute ''python_mod''', culprit: [dynamo.specialize_float], traits: [stage aot_eager, raised in _run_sympy_handler]}
- id: 5ed4d232
  compiler: inductor
  title: pattern move_reshape_out_of_split_stack raises an error for split_with_sizes, split, reshape and stack when normalization_pass is set and move_reshape_out_of_split_stack_pass is set
  verdict: error
  version: 2.13.0+cpu
  signatures: [5ed4d232c346d870, 7e15eedad153e276]
  form: function
  causes:
  - {ops: [join, split_with_sizes, view], complaint: 'error: BackendCompilerFailed: backend=''inductor'' raised: ValueError: Cannot view a tensor with shape torch.Size(...) and strides [N] as a tensor with shape [N]!', culprit: [pattern move_reshape_out_of_split_stack], traits: [stage inductor, raised in _reshape_view_helper_core_alg]}
- id: 6be81ed4
  compiler: inductor
  title: Wrong values from g1, sum, append and appendleft
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [6be81ed46a4a1dfa, 7892d22f306b5efa]
  form: function
  causes:
  - {ops: [append, appendleft, g1, sum], complaint: wrong value, traits: [stage eager]}
- id: '86279979'
  compiler: inductor
  title: Wrong values from unfold and mul_
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [304d944280b802ca, 86279979bdc7e29b]
  form: function
  causes:
  - {ops: [unfold, write], complaint: wrong value, traits: [stage aot_eager]}
- id: 8798944d
  compiler: inductor
  title: cpp.enable_loop_tail_vec raises an error for LessOrEqual and ReduceMin when the dtype is int32
  verdict: error
  version: 2.13.0+cpu
  signatures: [8798944def0e5e94]
  causes:
  - {ops: [GreaterOrEqual, ReduceMax], complaint: 'error: InductorError: CppCompileError: C++ compile error: no matching function for call to ‘min_masked_reduce(...)’', edges: [[0, 1]], culprit: [cpp.enable_loop_tail_vec]}
- id: 8cde94c6
  compiler: inductor
  title: group_batch_fusion_passes changes what shares memory for detach when batch_detach is set
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [8cde94c64e2b6052, ebcd4718c7aae84e]
  form: function
  causes:
  - {ops: [detach, detach], complaint: wrong aliasing, culprit: [group_batch_fusion_passes], traits: [stage inductor, does not share memory that it should]}
- id: 9d00e16b
  compiler: inductor
  title: decomposition of aten.native_channel_shuffle changes what shares memory for native_channel_shuffle
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [03e2b7b07206a3e7, 9d00e16bbfe528ca]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [decomposition of aten.native_channel_shuffle], traits: [stage aot_eager_decomp_partition, shares memory that it should not]}
- id: b89f0d2d
  compiler: inductor
  title: remove_noop_ops changes what shares memory for copy_
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [60d8465700ffaa3c, b89f0d2d47e7ef69]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [remove_noop_ops], traits: [stage inductor, shares memory that it should not]}
- id: c6de653a
  compiler: inductor
  title: constant_fold_uniform_value changes what shares memory for zeros_like
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [958d1943f649a464, c6de653ae2975d07]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [constant_fold_uniform_value], traits: [stage inductor, shares memory that it should not]}
- id: d97b32a5
  compiler: inductor
  title: pattern _sfdp_pattern gives wrong values for transpose, matmul, div and softmax
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [352c2f579fe5b017, d97b32a5303b7de5]
  form: function
  causes:
  - {ops: [div, matmul, matmul, softmax, view], complaint: wrong value, culprit: [pattern _sfdp_pattern], traits: [stage inductor]}
- id: f6eafd5d
  compiler: inductor
  title: remove_noop_ops gives wrong values for the chain from transpose to cat
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [b4c3e485f5460124, f6eafd5d5184b908]
  form: function
  causes:
  - {ops: [_foreach_add, constant, join, unfold, view], complaint: wrong value, culprit: [remove_noop_ops], traits: [stage inductor]}
- id: fa42f9d9
  compiler: inductor
  title: 'An error in nll_loss: fake nll_loss raises RuntimeError'
  verdict: error
  version: 2.13.0+cpu
  signatures: [dad3d9ab24bed069, fa42f9d9467307a8]
  form: function
  causes:
  - {ops: [nll_loss], complaint: 'error: TorchRuntimeError: fake nll_loss raises RuntimeError: Index tensor must have the same number of dimensions as input tensor', traits: [stage eager, raised in unimplemented]}
- id: 0870fcf2
  compiler: onnxruntime
  title: LayerNormFusionL1 gives wrong values when Sub's first operand comes from ReduceMean
  verdict: wrong
  version: 1.32.0
  signatures: [0870fcf2fc86c9604534, 340f6bc7be519675, ad8d7fc0d4ff3d33]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], trigger: Sub order}
- id: '11202167'
  compiler: onnxruntime
  title: 'SkipLayerNormFusion raises an error when LayerNormalization''s Scale is broadcast: Last dimension of gamma and input does not match'
  verdict: error
  version: 1.32.0
  signatures: [112021678e9e3a587b2f, 4544164909ec0f4f, 71d8cee590b82c6a]
  causes:
  - {ops: [Add, LayerNormalization], complaint: 'error: Last dimension of gamma and input does not match', edges: [[0, 1]], culprit: [SkipLayerNormFusion], trigger: LayerNormalization 1 broadcast}
- id: 14c435af
  compiler: onnxruntime
  title: LayerNormFusionL1 gives wrong values when ReduceMean has keepdims=0
  verdict: wrong
  version: 1.32.0
  signatures: [14c435af4da60b08b029, 50c8dfb39ed80bea, e7ad173a2b196801]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], traits: [keepdims], trigger: ReduceMean.keepdims}
- id: 15f2b7bc
  compiler: onnxruntime
  title: A wrong shape from Slice when Slice has steps=[-2]
  verdict: wrong
  version: 1.32.0
  signatures: [15f2b7bc91b1c07f]
  causes:
  - {ops: [Slice], complaint: wrong shape}
- id: 1ce89b7c
  compiler: onnxruntime
  title: 'QDQS8ToU8Transformer raises an error when the opset is 21: output_dtype INT8 does not match y_zero_point type UINT8'
  verdict: error
  version: 1.32.0
  signatures: [1ce89b7cdcbb00a9200f, 618bf2ae2e17e3ff, 87450e88e0623b98]
  causes:
  - {ops: [DequantizeLinear, Reshape], complaint: 'error: Node X Op (QuantizeLinear) [TypeInferenceError] output_dtype X does not match y_zero_point type X.', edges: [[0, 1]], culprit: [QDQS8ToU8Transformer], trigger: opset}
- id: 2487a860
  compiler: onnxruntime
  title: SimplifiedLayerNormFusion raises an error for the chain from Pow to Mul
  verdict: error
  version: 1.32.0
  signatures: [2487a860a9737100, fff43faf0e1a94d2]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: 'error: Scale and (optional) bias must match X.shape[axis:] or be NumPy-broadcastable to it. X.shape=[N] scale.shape=[N] bias.shape=[N] and axis=N', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion]}
- id: 3489316f
  compiler: onnxruntime
  title: SimplifiedLayerNormFusion gives a wrong shape when Add's B has one element but rank 2
  verdict: wrong
  version: 1.32.0
  signatures: [2b5033432017afbd, 3489316fe7cb4540cf10, acfad72adc66dfba]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion]}
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion], trigger: Add 1 rank}
- id: 3491029d
  compiler: onnxruntime
  title: Wrong values from ReduceProd when the dtype is int64 and an input holds 2.03e+18
  verdict: wrong
  version: 1.32.0
  signatures: [3491029dcd590143]
  causes:
  - {ops: [ReduceProd], complaint: wrong value}
- id: 3889c9c7
  compiler: onnxruntime
  title: LayerNormFusionL1 gives wrong values when Pow's first operand is an input or a constant
  verdict: wrong
  version: 1.32.0
  signatures: [340f6bc7be519675, 3889c9c74ae65938087e, ad8d7fc0d4ff3d33]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1]}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], trigger: Pow order}
- id: 39a20446
  compiler: onnxruntime
  title: 'FastGeluFusion raises an error when the input is a scalar: Input 0 is expected to have 1 or more dimensions, got 0'
  verdict: error
  version: 1.32.0
  signatures: [39a2044659c97ea7297b, ab013dd2032bff41, aec9306d5b6d08ae]
  causes:
  - {ops: [Pow, Mul, Add, Mul, Tanh, Add, Mul, Mul, Add], complaint: 'error: Input N is expected to have N or more dimensions, got N', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 7], [6, 7], [7, 8]], culprit: [FastGeluFusion], trigger: scalar}
  - {ops: [Pow, Mul, Add, Mul, Tanh, Add, Mul, Mul, Neg], complaint: 'error: Input N is expected to have N or more dimensions, got N', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 7], [6, 7], [7, 8]], culprit: [FastGeluFusion], trigger: scalar}
- id: 3d74d3c0
  compiler: onnxruntime
  title: MatmulTransposeFusion gives wrong values when MatMul's B is a vector
  verdict: wrong
  version: 1.32.0
  signatures: [2e342865ff0ef045, 3d74d3c0e6466711e326, b30aa6eb41b77c27, b3cc303690782efc]
  causes:
  - {ops: [Transpose, MatMul], complaint: wrong value, edges: [[0, 1]], culprit: [MatmulTransposeFusion], trigger: MatMul 1 rank}
  - {ops: [Transpose, MatMul, Add], complaint: wrong value, edges: [[0, 1]], culprit: [MatmulTransposeFusion], trigger: MatMul 1 rank}
  - {ops: [Transpose, MatMul, MatMul], complaint: wrong value, edges: [[0, 1]], culprit: [MatmulTransposeFusion], trigger: MatMul 1 rank}
- id: 5c97d62e
  compiler: onnxruntime
  title: An error in GroupNormalization when GroupNormalization's X is empty
  verdict: error
  version: 1.32.0
  signatures: [5c97d62e39ede0b5]
  causes:
  - {ops: [GroupNormalization], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) size != N && (input_shape_size % size) == N was false. The input tensor cannot be reshaped to '}
- id: 62cd3192
  compiler: onnxruntime
  title: DoubleQDQPairsRemover gives wrong values when QuantizeLinear's y_scale is 1.0 and QuantizeLinear's y_zero_point is 9
  verdict: wrong
  version: 1.32.0
  signatures: [1e7e8d148fa4366e, 62cd319254dedc3c0e5e, 92d587744f93f895]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [DoubleQDQPairsRemover], trigger: QuantizeLinear 1 value}
- id: 6d58f5a4
  compiler: onnxruntime
  title: Wrong values from Shrink when an input holds 1.34e+308
  verdict: wrong
  version: 1.32.0
  signatures: [6d58f5a4a2dc079f]
  causes:
  - {ops: [Shrink], complaint: wrong value}
- id: 6e2fedc6
  compiler: onnxruntime
  title: 'An error in MaxPool when MaxPool has strides=[3] and auto_pad=SAME_UPPER: padding values must be non-negative'
  verdict: error
  version: 1.32.0
  signatures: [6e2fedc6f41e4645]
  causes:
  - {ops: [AveragePool], complaint: 'error: padding values must be non-negative'}
  - {ops: [MaxPool], complaint: 'error: padding values must be non-negative'}
- id: 7d9aff16
  compiler: onnxruntime
  title: 'SimplifiedLayerNormFusion raises an error for the chain from Pow to Mul: axis -1 is not in valid range [-0,-1]'
  verdict: error
  version: 1.32.0
  signatures: [7d9aff16e4e96f47, a568bc09220723b7]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: 'error: Node X Op (SimplifiedLayerNormalization) [ShapeInferenceError] axis N is not in valid range [N]', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion]}
- id: 9bc2e745
  compiler: onnxruntime
  title: ReshapeFusion raises an error for Reshape
  verdict: error
  version: 1.32.0
  signatures: [9bc2e745bc212970, dc1b99905411e2cf]
  causes:
  - {ops: [Reshape, Reshape], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) input_shape_size == requested_shape_size was false. The input tensor cannot be reshaped to the', edges: [[0, 1]], culprit: [ReshapeFusion]}
- id: a146c8ce
  compiler: onnxruntime
  title: QDQPropagationTransformer gives wrong values for DequantizeLinear and Reshape when the inputs have certain values
  verdict: wrong
  version: 1.32.0
  signatures: [a146c8ce52eecdd4, f04317d5f66eb18d]
  causes:
  - {ops: [DequantizeLinear, Reshape], complaint: wrong value, edges: [[0, 1]], culprit: [QDQPropagationTransformer]}
- id: b2f18eee
  compiler: onnxruntime
  title: SkipLayerNormFusion gives wrong values when LayerNormalization has axis=1
  verdict: wrong
  version: 1.32.0
  signatures: [a0b4d136aeea13ea, b2f18eee305db33707e7, d7809ce4959ee6a2]
  causes:
  - {ops: [Add, LayerNormalization], complaint: wrong value, edges: [[0, 1]], culprit: [SkipLayerNormFusion], trigger: LayerNormalization.axis}
- id: b8f01f19
  compiler: onnxruntime
  title: LayerNormFusionL2 gives wrong values for the chain from ReduceMean to Mul
  verdict: wrong
  version: 1.32.0
  signatures: [5f0529f3f815c3a8, b8f01f197e6cd8eb]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL2]}
- id: bab5d232
  compiler: onnxruntime
  title: 'SimplifiedLayerNormFusion raises an error when Pow''s X is empty: Size of X.shape[axis:] must be at least 1, got 0'
  verdict: error
  version: 1.32.0
  signatures: [ae2c6e167cf03131, bab5d23249c3329e7d11, e2a0115c216fd37d]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: 'error: Size of X.shape[axis:] must be at least N, got N', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion], trigger: empty}
- id: c03af9fb
  compiler: onnxruntime
  title: ReshapeFusion raises an error for Reshape
  verdict: error
  version: 1.32.0
  signatures: [c03af9fb7796fbfd, ca69dd0ce0ec56fa]
  causes:
  - {ops: [Reshape, Reshape], complaint: 'error: Type Error: Type (tensor(...)) of output arg X of node X does not match expected type (tensor(...)).', edges: [[0, 1]], culprit: [ReshapeFusion]}
- id: c2e85ade
  compiler: onnxruntime
  title: Wrong values from ReduceSum when the dtype is int64 and an input holds 9.01e+15
  verdict: wrong
  version: 1.32.0
  signatures: [c2e85ade712d8248]
  causes:
  - {ops: [ReduceMean], complaint: wrong value}
  - {ops: [ReduceSum], complaint: wrong value}
- id: c7687ef7
  compiler: onnxruntime
  title: DivMulFusion gives wrong values when the dtype is int32
  verdict: wrong
  version: 1.32.0
  signatures: [2aadb8737619f9ff, 518ed85d4bb61c4c, c7687ef7067034b4b6d7]
  causes:
  - {ops: [Div, Mul], complaint: wrong value, edges: [[0, 1]], culprit: [DivMulFusion], trigger: dtype}
- id: e4efc0ec
  compiler: onnxruntime
  title: SimplifiedLayerNormFusion gives a wrong shape when Pow's exponent has one element but rank 2
  verdict: wrong
  version: 1.32.0
  signatures: [2b5033432017afbd, acfad72adc66dfba, e4efc0ec355f09e5d8dc]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion], trigger: Pow 1 rank}
- id: efd4ca08
  compiler: onnxruntime
  title: DivMulFusion gives a wrong shape when Div's A has one element but rank 1
  verdict: wrong
  version: 1.32.0
  signatures: [2aadb8737619f9ff, 92556bef05096b4e, efd4ca0808d1c574f141]
  causes:
  - {ops: [Div, Mul], complaint: wrong shape, edges: [[0, 1]], culprit: [DivMulFusion], trigger: Div 0 rank}
- id: f1220580
  compiler: onnxruntime
  title: 'SimplifiedLayerNormFusion raises an error for the chain from Pow to Mul when Pow''s exponent is broadcast: Node input ''t6'' is not a graph input, initializer, or output of a previous node'
  verdict: error
  version: 1.32.0
  signatures: [7b5b4cfd4b194970, f1220580fc3cfc9e]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion]}
- id: f7ed331f
  compiler: onnxruntime
  title: 'FuseReluClip raises an error when the dtype is int32: Unexpected data type for Clip ''min'' input of 6'
  verdict: error
  version: 1.32.0
  signatures: [7d255f1cbf908244, bc837abf3287b4f3, bf8fe72cb4399067, f7ed331f750a4dfc4664]
  causes:
  - {ops: [Relu, Clip], complaint: 'error: relu_clip_fusion.cc: Unexpected data type for Clip ''min'' input of N', edges: [[0, 1]], culprit: [FuseReluClip], trigger: dtype}
  - {ops: [Relu, Relu, Clip], complaint: 'error: relu_clip_fusion.cc: Unexpected data type for Clip ''min'' input of N', edges: [[0, 1], [1, 2]], culprit: [FuseReluClip], trigger: dtype}
- id: fa0117e7
  compiler: onnxruntime
  title: SimplifiedLayerNormFusion gives wrong values when ReduceMean has keepdims=0
  verdict: wrong
  version: 1.32.0
  signatures: [4850722624ecc5f9, 93849a9fec6688da, fa0117e7a5241b6266ed]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion], traits: [keepdims], trigger: ReduceMean.keepdims}
- id: 00f09b05
  compiler: openvino
  title: Wrong values from DequantizeLinear, AveragePool and QuantizeLinear when the dtype is uint8 and a dimension has size 1
  verdict: wrong
  version: 2026.5.1
  signatures: [00f09b0580b638ae]
  causes:
  - {ops: [DequantizeLinear, AveragePool, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2]]}
- id: 0f334a98
  compiler: openvino
  title: Wrong values from Div when the dtype is uint8
  verdict: wrong
  version: 2026.5.1
  signatures: [0f334a98b043aacf]
  causes:
  - {ops: [Div], complaint: wrong value}
- id: 106c0335
  compiler: openvino
  title: 'An error in GatherElements when GatherElements has axis=1: Shapes [2,1] and [1,1] are not consistent'
  verdict: error
  version: 2026.5.1
  signatures: [106c0335240e59ce]
  causes:
  - {ops: [GatherElements], complaint: 'error: RuntimeError: GatherElements: Shapes [N] and [N] are not consistent, `data` and `indices` must have equal or intersecting dimensions, except for the dimension a'}
- id: 15ccad91
  compiler: openvino
  title: 'An error in GroupNormalization: GroupNormalization: The input tensor is required to be at least 2D'
  verdict: error
  version: 2026.5.1
  signatures: [15ccad91fb5f9d7d, 1a0cf43ee515ed26, 4f363363ecd997ce, 5a369f8c0fe33038, 69320bfa53b423a2, 77115b589767aa79, 79e9ee1e520b9632, 8750e16e0d0a0a4f, 92870b4375a2d3cc, b91d5327712d370d, e1a89d66d383364b, e72763cbeb014d23, fada453d9aa0b56e]
  causes:
  - {ops: [Abs], complaint: wrong shape, traits: [empty constant]}
  - {ops: [CastLike], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Concat], complaint: 'error: RuntimeError: Concat: While validating node X with friendly_name ''X''', traits: [empty constant]}
  - {ops: [Concat], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Einsum], complaint: 'error: RuntimeError: Einsum: Input rank must be greater or equal to a number of labels in the corresponding input subscript.', traits: [empty constant]}
  - {ops: [GroupNormalization], complaint: 'error: RuntimeError: GroupNormalization: The input tensor is required to be at least ND', traits: [empty constant]}
  - {ops: [MatMul, MatMul], complaint: 'error: RuntimeError: MatMul: Scalars are not supported as MatMul inputs.', traits: [empty constant]}
  - {ops: [Neg], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Not], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Slice], complaint: 'error: RuntimeError: Slice: Shape inference input shapes {[N],[N],[N],[N],[N]}', traits: [empty constant]}
  - {ops: ['SpaceToDepth[DCR]'], complaint: 'error: RuntimeError: SpaceToDepth: Input must be N-dimensional', traits: [empty constant]}
  - {ops: [Transpose], complaint: 'error: RuntimeError: Transpose: Shape inference input shapes {[N],[N]}', traits: [empty constant]}
- id: 1c3cf780
  compiler: openvino
  title: 'An error in LayerNormalization: LayerNormalization: Shape inference input shapes {[],[1]}'
  verdict: error
  version: 2026.5.1
  signatures: [1c3cf780a08142f3]
  causes:
  - {ops: [LayerNormalization], complaint: 'error: RuntimeError: LayerNormalization: Shape inference input shapes {[N],[N]}'}
- id: 1c79ad3e
  compiler: openvino
  title: A wrong shape from Reshape and Add when Add's B has one element but rank 1
  verdict: wrong
  version: 2026.5.1
  signatures: [1c79ad3e5ee8e28e]
  causes:
  - {ops: [Reshape, Add], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Squeeze, Add], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Squeeze, Pow], complaint: wrong shape, edges: [[0, 1]]}
- id: 1eb44193
  compiler: openvino
  title: Wrong values from Sub when the dtype is uint16
  verdict: wrong
  version: 2026.5.1
  signatures: [1eb44193bc3ffb94]
  causes:
  - {ops: [Sub, Abs], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Sub, BitShift], complaint: wrong value, edges: [[0, 1]]}
- id: 2055b7f7
  compiler: openvino
  title: Wrong values from ReduceMax and Div when the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [2055b7f7599406c4]
  causes:
  - {ops: [ReduceMax, Div], complaint: wrong value, edges: [[0, 1]]}
- id: 21429c3e
  compiler: openvino
  title: Wrong values from ReduceSum when the dtype is int32 and an input holds 2.15e+09
  verdict: wrong
  version: 2026.5.1
  signatures: [21429c3e56e8fa79]
  causes:
  - {ops: [ReduceMean], complaint: wrong value}
  - {ops: [ReduceSum], complaint: wrong value}
- id: 250026b0
  compiler: openvino
  title: 'An error in MaxPool when MaxPool''s X is empty: MaxPool: Batch size is zero'
  verdict: error
  version: 2026.5.1
  signatures: [250026b00d24eb95]
  causes:
  - {ops: [MaxPool], complaint: 'error: RuntimeError: MaxPool: Batch size is zero.'}
- id: 2555ce6d
  compiler: openvino
  title: Wrong values from ReduceMax when the dtype is int32 and an input holds 2.15e+09
  verdict: wrong
  version: 2026.5.1
  signatures: [2555ce6dac2fc3cd]
  causes:
  - {ops: [ReduceMax], complaint: wrong value}
- id: 2d24dab0
  compiler: openvino
  title: Imprecise values from LpNormalization when LpNormalization has p=1 and the inputs have certain values
  verdict: imprecise
  version: 2026.5.1
  signatures: [2d24dab03894c003]
  causes:
  - {ops: [LpNormalization], complaint: imprecise value}
  - {ops: [LpNormalization], complaint: wrong value}
- id: 319533d4
  compiler: openvino
  title: Imprecise values from Div, Erf, Add and Mul
  verdict: imprecise
  version: 2026.5.1
  signatures: [319533d4193a4e4b]
  causes:
  - {ops: [Div, Erf, Add, Mul, Mul], complaint: imprecise value, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: 3b1c8339
  compiler: openvino
  title: 'An error in the chain from Pow to Div when Pow''s exponent has one element but rank 1 and the input is a scalar: [DecomposeRMSNorm]: Accessing out-of-range dimension'
  verdict: error
  version: 2026.5.1
  signatures: [3b1c83398af5cbbb]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div], complaint: 'error: RuntimeError: [DecomposeRMSNorm]: Accessing out-of-range dimension', edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: 3d3dd042
  compiler: openvino
  title: A wrong shape from LRN
  verdict: wrong
  version: 2026.5.1
  signatures: [3d3dd042ae394e2b]
  causes:
  - {ops: [LRN], complaint: wrong shape}
- id: 4ce662d9
  compiler: openvino
  title: Wrong values from Mul when the dtype is uint8 and the inputs have certain values
  verdict: wrong
  version: 2026.5.1
  signatures: [4ce662d913bac6e0]
  causes:
  - {ops: [Mul], complaint: wrong value}
- id: 5710552f
  compiler: openvino
  title: A wrong shape from the chain from Pow to Div when Pow's exponent has one element but rank 2 and Pow's exponent is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [5710552fbf8ac4fa]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
  - {ops: [Pow, ReduceSum, Add, Sqrt, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: 5751e55f
  compiler: openvino
  title: Wrong values from AveragePool when AveragePool has strides=[2] and dilations=[2]
  verdict: wrong
  version: 2026.5.1
  signatures: [5751e55f9382a895, 680bc21dde6eadc1]
  causes:
  - {ops: [AveragePool], complaint: wrong value, traits: [ceil_mode, count_include_pad]}
- id: 578b70ea
  compiler: openvino
  title: A wrong shape from Pow, Mul, Add and Tanh when Pow's exponent has one element but rank 1 and the input is a scalar
  verdict: wrong
  version: 2026.5.1
  signatures: [578b70eac9b5fb01]
  causes:
  - {ops: [Pow, Mul, Add, Mul, Tanh, Add, Mul, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 7], [6, 7]]}
- id: 5b583b85
  compiler: openvino
  title: A wrong shape from BitShift when the input is a scalar
  verdict: wrong
  version: 2026.5.1
  signatures: [5b583b856db7978a]
  causes:
  - {ops: [BitShift], complaint: wrong shape}
- id: 5d349967
  compiler: openvino
  title: Wrong values from ReduceL1 when ReduceL1 has noop_with_empty_axes=1
  verdict: wrong
  version: 2026.5.1
  signatures: [0f4a9d88c08fd8c0, 5d34996702fb389c]
  causes:
  - {ops: [ReduceL1], complaint: wrong value, traits: [noop_with_empty_axes]}
- id: 5d622f89
  compiler: openvino
  title: Wrong values from QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [5d622f893531b360]
  causes:
  - {ops: [QuantizeLinear], complaint: wrong value}
- id: 5e2a35f6
  compiler: openvino
  title: A wrong shape from Pad and ConvTranspose when ConvTranspose has pads=[2, 2]
  verdict: wrong
  version: 2026.5.1
  signatures: [5e2a35f66ff399b5]
  causes:
  - {ops: ['Pad[constant]', ConvTranspose], complaint: wrong shape, edges: [[0, 1]]}
- id: 64fc7f00
  compiler: openvino
  title: 'An error in DequantizeLinear when DequantizeLinear''s x is empty: Shape inference input shapes {[0],[2]}'
  verdict: error
  version: 2026.5.1
  signatures: [64fc7f00725a3d83]
  causes:
  - {ops: [DequantizeLinear], complaint: 'error: RuntimeError: DequantizeLinear: Shape inference input shapes {[N],[N]}'}
- id: 771c21b0
  compiler: openvino
  title: A wrong shape from the chain from ReduceMax to Div when ReduceMax has keepdims=0 and ReduceMax's data is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [771c21b02545639a]
  causes:
  - {ops: [ReduceMax, Sub, Exp, ReduceSum, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [2, 4], [3, 4]], traits: [keepdims]}
- id: '78371243'
  compiler: openvino
  title: 'An error in the chain from Pow to Div when Pow''s exponent has one element but rank 1 and the input is a scalar: [NormalizeL2Fusion]: Reduction axis (0) is out of bounds (argument shape: [])'
  verdict: error
  version: 2026.5.1
  signatures: [7837124318cc08b5]
  causes:
  - {ops: [Pow, ReduceSum, Add, Sqrt, Div], complaint: 'error: RuntimeError: [NormalizeL2Fusion]: Reduction axis [N] is out of bounds (argument shape: [N])', edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: 7fdfd7f8
  compiler: openvino
  title: 'An error in the chain from Pow to Mul when Pow''s exponent has one element but rank 1 and the input is a scalar: [DecomposeRMSNorm]: Accessing out-of-range dimension'
  verdict: error
  version: 2026.5.1
  signatures: [7fdfd7f8d53e2215]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: 'error: RuntimeError: [DecomposeRMSNorm]: Accessing out-of-range dimension', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]]}
  - {ops: [Pow, Unsqueeze, Squeeze, ReduceMean, Add, Unsqueeze, Squeeze, Sqrt, Div, Mul], complaint: 'error: RuntimeError: [DecomposeRMSNorm]: Accessing out-of-range dimension', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9]]}
- id: '83980603'
  compiler: openvino
  title: A wrong shape from LayerNormalization
  verdict: wrong
  version: 2026.5.1
  signatures: [839806037d56f918]
  causes:
  - {ops: [LayerNormalization], complaint: wrong shape}
- id: 882a57b3
  compiler: openvino
  title: 'An error in MatMul: could not create a primitive descriptor for the matmul primitive'
  verdict: error
  version: 2026.5.1
  signatures: [882a57b375821cc9]
  causes:
  - {ops: [MatMul], complaint: 'error: RuntimeError: could not create a primitive descriptor for the matmul primitive. Run workload with environment variable ONEDNN_VERBOSE=all to get additional diag'}
- id: 90f3407c
  compiler: openvino
  title: An error in the chain from Pow to Div when Pow's X is empty
  verdict: error
  version: 2026.5.1
  signatures: [90f3407c41e0b162]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div], complaint: 'error: RuntimeError: Check ''m_jcp.data_size != N'' failed at src/plugins/intel_cpu/src/nodes/kernels/X/rms_kernel.cpp:N', edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: 92f1a715
  compiler: openvino
  title: An error in Expand when Expand's input is empty
  verdict: error
  version: 2026.5.1
  signatures: [92f1a715d0c56ada]
  causes:
  - {ops: [Expand], complaint: 'error: RuntimeError: [X]: Input shape dimension equal N cannot be broadcasted (numpy mode) to N. Allowed input dimension value would be N'}
- id: 93c23166
  compiler: openvino
  title: Wrong values from MatMul and Div when the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [93c23166f9090252]
  causes:
  - {ops: [MatMul, Div], complaint: wrong value, edges: [[0, 1]]}
- id: 9a99b1e4
  compiler: openvino
  title: A wrong shape from Div, Erf, Add and Mul
  verdict: wrong
  version: 2026.5.1
  signatures: [9a99b1e485f92ee9]
  causes:
  - {ops: [Div, Erf, Add, Mul, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 4], [3, 4]]}
- id: 9af6a29f
  compiler: openvino
  title: Wrong values from ReduceMax and Add when ReduceMax has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [9af6a29f5f7aa25b]
  causes:
  - {ops: [ReduceMax, Add], complaint: wrong value, edges: [[0, 1]], traits: [keepdims]}
- id: a44e5204
  compiler: openvino
  title: 'Snippets raises an error for MatMul and Softmax: Layout rank can''t be larger than tensor rank'
  verdict: error
  version: 2026.5.1
  signatures: [a44e5204dc6d2202]
  causes:
  - {ops: [MatMul, Softmax, MatMul], complaint: 'error: RuntimeError: Layout rank can''t be larger than tensor rank', edges: [[0, 1], [1, 2]], culprit: [Snippets]}
- id: af9bc62a
  compiler: openvino
  title: Wrong values from the chain from ReduceMean to Div when ReduceMean has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [af9bc62a4db57439]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6]], traits: [keepdims]}
- id: b583fb4f
  compiler: openvino
  title: Wrong values from GlobalMaxPool and BatchNormalization
  verdict: wrong
  version: 2026.5.1
  signatures: [b583fb4fc9c479fb]
  causes:
  - {ops: [GlobalMaxPool, BatchNormalization], complaint: wrong value, edges: [[0, 1]]}
- id: bbd189c8
  compiler: openvino
  title: Wrong values from the chain from Pow to Div when ReduceSum has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [bbd189c8f07d2f90]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [3, 4]], traits: [keepdims]}
  - {ops: [Pow, ReduceSum, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [3, 4]], traits: [keepdims]}
- id: bc88c034
  compiler: openvino
  title: An error in Split
  verdict: error
  version: 2026.5.1
  signatures: [bc88c034a0b73736]
  causes:
  - {ops: [Split], complaint: 'error: RuntimeError: Split: Dimension of data input shape along ''axis'': N must be evenly divisible by ''num_splits'' attribute value: N'}
- id: bfd21f81
  compiler: openvino
  title: Wrong values from MatMul when the dtype is int32 and an input holds 2.15e+09
  verdict: wrong
  version: 2026.5.1
  signatures: [bfd21f81650c1cd8]
  causes:
  - {ops: [MatMul], complaint: wrong value}
- id: c038ab2b
  compiler: openvino
  title: Wrong values from Add when the dtype is uint8 and the inputs have certain values
  verdict: wrong
  version: 2026.5.1
  signatures: [c038ab2bee6c9990]
  causes:
  - {ops: [Add], complaint: wrong value}
- id: c3994353
  compiler: openvino
  title: Wrong values from Relu when the dtype is int32 and an input holds 2.15e+09
  verdict: wrong
  version: 2026.5.1
  signatures: [c3994353d22bc2f6]
  causes:
  - {ops: [Relu], complaint: wrong value}
- id: c68fb43a
  compiler: openvino
  title: Wrong values from QuantizeLinear and DequantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [c68fb43a42f24dee]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: ca343a65
  compiler: openvino
  title: 'A crash in Gather: Floating point exception'
  verdict: crash
  version: 2026.5.1
  signatures: [ca343a6521f86855]
  causes:
  - {ops: [Gather], complaint: 'crash: killed by SIGFPE: Floating point exception'}
- id: ce6229b8
  compiler: openvino
  title: A wrong shape from the chain from Mul to Div when Add's B has one element but rank 2
  verdict: wrong
  version: 2026.5.1
  signatures: [ce6229b885b8c58f]
  causes:
  - {ops: [Mul, ReduceMean, Add, Sqrt, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: d01f43e0
  compiler: openvino
  title: Wrong values from QuantizeLinear, DequantizeLinear and Clip when the inputs have certain values
  verdict: wrong
  version: 2026.5.1
  signatures: [d01f43e05facf61f]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, Clip], complaint: wrong value, edges: [[0, 1], [1, 2]]}
- id: d140936d
  compiler: openvino
  title: Wrong values from GlobalAveragePool and Add
  verdict: wrong
  version: 2026.5.1
  signatures: [d140936d028fe3e2]
  causes:
  - {ops: [GlobalAveragePool, Add], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [GlobalAveragePool, Mul], complaint: wrong value, edges: [[0, 1]]}
- id: d1e288a5
  compiler: openvino
  title: A wrong shape from MaxPool when MaxPool has strides=[2] and ceil_mode=1
  verdict: wrong
  version: 2026.5.1
  signatures: [37a914574e3d9b4d, d1e288a5b35e6415]
  causes:
  - {ops: [MaxPool], complaint: wrong shape, traits: [ceil_mode]}
- id: d7d53402
  compiler: openvino
  title: 'An error in the chain from Pow to Div when Pow''s exponent has one element but rank 2 and Pow''s exponent is broadcast: [NormalizeL2Fusion]: Axis 1 out of the tensor rank range [-1, 0].'
  verdict: error
  version: 2026.5.1
  signatures: [d7d53402414eeb01]
  causes:
  - {ops: [Pow, ReduceSum, Add, Sqrt, Div], complaint: 'error: RuntimeError: [NormalizeL2Fusion]: Axis N out of the tensor rank range [N].', edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: da36061e
  compiler: openvino
  title: 'An error in Split when a dimension has size 1: The split number is invalid'
  verdict: error
  version: 2026.5.1
  signatures: [da36061e01529ec9]
  causes:
  - {ops: [Split], complaint: 'error: RuntimeError: Split: The split number is invalid'}
- id: da3d4e53
  compiler: openvino
  title: Wrong values from Cast
  verdict: wrong
  version: 2026.5.1
  signatures: [da3d4e53ba52fad1]
  causes:
  - {ops: [Cast, Abs], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Cast, Cast], complaint: wrong value, edges: [[0, 1]]}
- id: dea0d60e
  compiler: openvino
  title: Wrong values from the chain from ReduceMax to Div when ReduceMax has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [dea0d60e3613df0e]
  causes:
  - {ops: [ReduceMax, Sub, Exp, ReduceSum, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [2, 4], [3, 4]], traits: [keepdims]}
- id: ea8fb1be
  compiler: openvino
  title: Wrong values from Sub when the dtype is uint8
  verdict: wrong
  version: 2026.5.1
  signatures: [ea8fb1be33f31840]
  causes:
  - {ops: [Sub], complaint: wrong value}
- id: f45aa1fb
  compiler: openvino
  title: Imprecise values from Div, Erf, Add and Mul
  verdict: imprecise
  version: 2026.5.1
  signatures: [f45aa1fbcc311914]
  causes:
  - {ops: [Div, Erf, Add, Mul, Mul], complaint: imprecise value, edges: [[0, 1], [1, 2], [2, 4], [3, 4]]}
- id: f63ae7d1
  compiler: openvino
  title: Wrong values from BitShift
  verdict: wrong
  version: 2026.5.1
  signatures: [f63ae7d12f315303]
  causes:
  - {ops: [BitShift], complaint: wrong value}
- id: ff41ff41
  compiler: openvino
  title: A wrong shape from Div, Erf, Add and Mul
  verdict: wrong
  version: 2026.5.1
  signatures: [ff41ff41e572bdad]
  causes:
  - {ops: [Div, Erf, Add, Mul, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: '15421331'
  compiler: tvm
  title: Wrong values from ReduceL1 when ReduceL1 has noop_with_empty_axes=1
  verdict: wrong
  version: 0.27.0.post1
  signatures: [15421331e9610588, 9925abced3fef89b]
  causes:
  - {ops: [ReduceL1], complaint: wrong value, traits: [noop_with_empty_axes]}
- id: 2dfe1068
  compiler: tvm
  title: A wrong dtype from Dropout
  verdict: wrong
  version: 0.27.0.post1
  signatures: [2dfe106823bb8198]
  causes:
  - {ops: [Dropout], complaint: wrong dtype}
- id: '47559589'
  compiler: tvm
  title: Wrong values from LayerNormalization when LayerNormalization has axis=0
  verdict: wrong
  version: 0.27.0.post1
  signatures: [47559589f456e3bf]
  causes:
  - {ops: [LayerNormalization], complaint: wrong value}
- id: 53e5d92d
  compiler: tvm
  title: 'An error in Shape: Node cannot handle ShapeExpr inputs'
  verdict: error
  version: 0.27.0.post1
  signatures: [53e5d92d051925ba]
  causes:
  - {ops: [Shape, Gather, Unsqueeze, Concat, TopK], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
  - {ops: [Shape, Neg], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1]]}
- id: 6e1c6f73
  compiler: tvm
  title: 'An error in ThresholdedRelu when the dtype is float64: Binary operators must have the same datatype for both operands'
  verdict: error
  version: 0.27.0.post1
  signatures: [6e1c6f738eff7c9d]
  causes:
  - {ops: [ThresholdedRelu], complaint: 'error: TypeError: Binary operators must have the same datatype for both operands. However, R.multiply(...) uses datatype T.T on the LHS (Type of R.Tensor(...)), and da'}
- id: 6ea0f980
  compiler: tvm
  title: An error in LayerNormalization
  verdict: error
  version: 0.27.0.post1
  signatures: [6ea0f9808b791730]
  causes:
  - {ops: [LayerNormalization], complaint: 'error: ValueError: ir.Op(...) requires the input gamma, beta, etc., to have size same as the lengths of the data on the given axes. However, there exists (T.T(...),) a'}
- id: 8dfc4acc
  compiler: tvm
  title: A wrong dtype from ReduceMean when the dtype is int32
  verdict: wrong
  version: 0.27.0.post1
  signatures: [8dfc4accb190fcb2]
  causes:
  - {ops: [ReduceMean], complaint: wrong dtype}
- id: 923bdce3
  compiler: tvm
  title: 'An error in Elu when the dtype is float64: Binary operators must have the same datatype for both operands'
  verdict: error
  version: 0.27.0.post1
  signatures: [923bdce37f5cf81f]
  causes:
  - {ops: [Elu], complaint: 'error: TypeError: Binary operators must have the same datatype for both operands. However, R.subtract(...) uses datatype T.T on the LHS (Type of R.Tensor(...)), and da'}
- id: a84c4b94
  compiler: tvm
  title: A wrong shape from Expand
  verdict: wrong
  version: 0.27.0.post1
  signatures: [a84c4b94996db8bb]
  causes:
  - {ops: [Expand], complaint: wrong shape}
- id: b9213152
  compiler: tvm
  title: An error in LayerNormalization
  verdict: error
  version: 0.27.0.post1
  signatures: [b921315200883687]
  causes:
  - {ops: [LayerNormalization], complaint: 'error: ValueError: ir.Op(...) requires the input gamma to have as many dimensions as the length of input axes. However, the given one has ndim N, which is other than t'}
- id: d4231e50
  compiler: tvm
  title: An error in PRelu when the input is a scalar
  verdict: error
  version: 0.27.0.post1
  signatures: [d4231e502496369c]
  causes:
  - {ops: [PRelu], complaint: 'error: ValueError: In ir.Op(...), the input axis N is out of range. The input tensor has N dimensions, so axis should be in range [N].'}
- id: da78b64e
  compiler: tvm
  title: 'An error in ReduceMean when ReduceMean has axes=[] and the opset is 13: Cannot parse attribute: name: "axes"'
  verdict: error
  version: 0.27.0.post1
  signatures: [da78b64eefb6fefa]
  causes:
  - {ops: [ReduceMean], complaint: 'error: ValueError: Cannot parse attribute: name: "axes"'}
- id: ff4b1d1c
  compiler: tvm
  title: 'An error in Reshape: Reshape requires the input new shape to be Shape'
  verdict: error
  version: 0.27.0.post1
  signatures: [ff4b1d1c4bfc94a9]
  causes:
  - {ops: [Reshape], complaint: 'error: TypeError: Reshape requires the input new shape to be Shape. However, the given one is relax.TensorType'}
- id: ff718cd1
  compiler: tvm
  title: 'An error in TopK: TopK k must be a constant'
  verdict: error
  version: 0.27.0.post1
  signatures: [ff718cd1c9bfc2b8]
  causes:
  - {ops: [TopK], complaint: 'error: ValueError: TopK k must be a constant'}
- id: 0ac0f658
  compiler: xla
  title: SPMD partitioning gives wrong values for pad and with_sharding_constraint
  verdict: wrong
  version: 0.10.2
  signatures: [0ac0f65899bb979a, d4107e024bfba00a]
  form: function
  causes:
  - {ops: [constant, pad, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 0ef7cbab
  compiler: xla
  title: SPMD partitioning raises an error for rfftn and with_sharding_constraint
  verdict: error
  version: 0.10.2
  signatures: [0ef7cbab8eef4376, e9e81063fa1fef6c]
  form: function
  causes:
  - {ops: [rfftn, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: RET_CHECK failure (external/xla/xla/backends/cpu/runtime/fft_thunk.cc:N) LayoutUtil::IsMonotonicWithDim0Major(...)', culprit: [SPMD partitioning], traits: [stage hlo passes, raised in _value]}
- id: 1364d011
  compiler: xla
  title: 'SPMD partitioning raises an error for mulhi and with_sharding_constraint: Unable to convert MHLO to StableHLO'
  verdict: error
  version: 0.10.2
  signatures: [1364d011aa7383b3, b28f5542b3fc038e]
  form: function
  causes:
  - {ops: [constant, mulhi, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: Unable to convert MHLO to StableHLO', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: 25f3e9ec
  compiler: xla
  title: SPMD partitioning gives wrong values for dynamic_slice and with_sharding_constraint
  verdict: wrong
  version: 0.10.2
  signatures: [25f3e9ecc8e5b7a6, 9df3f81ce42e2d27]
  form: function
  causes:
  - {ops: [constant, dynamic_slice, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage hlo passes]}
- id: 2afc55ee
  compiler: xla
  title: SPMD partitioning gives wrong values for scatter and with_sharding_constraint
  verdict: wrong
  version: 0.10.2
  signatures: [2afc55eef1d078ff, fc0edb3e94804e06]
  form: function
  causes:
  - {ops: [constant, scatter, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage hlo passes]}
- id: 2f3e1357
  compiler: xla
  title: SPMD partitioning crashes for reduce_window and with_sharding_constraint
  verdict: crash
  version: 0.10.2
  signatures: [2f3e1357bdb5a1cd, 45265ec9c794164f]
  form: function
  causes:
  - {ops: [reduce_window, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: ShapeUtil::Compatible(...) T[N][N] vs T[N][N]', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 38bf8857
  compiler: xla
  title: 'SPMD partitioning crashes for tile, gather and with_sharding_constraint: Unsupported indices type: U8'
  verdict: crash
  version: 0.10.2
  signatures: [38bf885790c70e57, a480718f9b9d0451]
  form: function
  causes:
  - {ops: [gather, tile, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Unsupported indices type: X', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 416a4e1a
  compiler: xla
  title: 'SPMD partitioning raises an error for reduce_window and with_sharding_constraint: Slice dim size 1 greater than dynamic slice dimension: 0'
  verdict: error
  version: 0.10.2
  signatures: [416a4e1ac4e3e4be, f0fe9edaba27a503]
  form: function
  causes:
  - {ops: [reduce_window, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: during context [hlo verifier]: Slice dim size N greater than dynamic slice dimension: N.', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: 4ff8038c
  compiler: xla
  title: SPMD partitioning raises an error for conv_general_dilated, at.min, broadcast_in_dim and with_sharding_constraint
  verdict: error
  version: 0.10.2
  signatures: [4ff8038cf2fc0a91, b73ba66fee081942]
  form: function
  causes:
  - {ops: [at.min, broadcast_in_dim, constant, conv_general_dilated, with_sharding_constraint, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: during context [hlo verifier]: Expected instruction to have shape equal to T[N], actual shape is T[N]: %sharding_constraint.N = T[N][', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: 5844f52a
  compiler: xla
  title: SPMD partitioning raises an error for slice and with_sharding_constraint
  verdict: error
  version: 0.10.2
  signatures: [5844f52a6091befd, e3350dcda0c527e2]
  form: function
  causes:
  - {ops: [slice, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: during context [hlo verifier]: Expected instruction to have shape equal to T[N], actual shape is T[N]: %slice.N = T[N][N] slice(...),', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: 5913f708
  compiler: xla
  title: SPMD partitioning gives wrong values for with_sharding_constraint and at.set
  verdict: wrong
  version: 0.10.2
  signatures: [5913f7080166d51a, 9ac7e8631535f58f]
  form: function
  causes:
  - {ops: [at.set, constant, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage hlo passes]}
- id: 619ed1d9
  compiler: xla
  title: SPMD partitioning gives wrong values for with_sharding_constraint and reduce_max when an input holds nan
  verdict: wrong
  version: 0.10.2
  signatures: [11f981669d23ba91, 619ed1d946d78e23]
  form: function
  causes:
  - {ops: [reduce_max, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 6e0f42f0
  compiler: xla
  title: SPMD partitioning crashes for pad and with_sharding_constraint
  verdict: crash
  version: 0.10.2
  signatures: [6e0f42f00565b838, 7b6832583874a7c4]
  form: function
  causes:
  - {ops: [constant, pad, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: get_first_valid_element_offset_on_dilated_shard(...) == swd->padding_low[N] (N vs. N)', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 75071d4c
  compiler: xla
  title: SPMD partitioning gives wrong values for with_sharding_constraint and scatter_add
  verdict: wrong
  version: 0.10.2
  signatures: [0d7e9cef6503add4, 75071d4c06a439b1]
  form: function
  causes:
  - {ops: [scatter_add, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage hlo passes]}
- id: 7742570a
  compiler: xla
  title: convolution-canonicalization gives wrong values for conv_general_dilated
  verdict: wrong
  version: 0.10.2
  signatures: [235bff4cdcbcfe67, 7742570a212ba4de]
  form: function
  causes:
  - {ops: [conv_general_dilated], complaint: wrong value, culprit: [convolution-canonicalization], traits: [stage eager]}
- id: 9bbdd3b7
  compiler: xla
  title: 'SPMD partitioning raises an error for reduce_window and with_sharding_constraint: All reduced tensors must have the same dimension'
  verdict: error
  version: 0.10.2
  signatures: [1aae751c7ae8acb9, 9bbdd3b7548ef412]
  form: function
  causes:
  - {ops: [reduce_window, with_sharding_constraint, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: All reduced tensors must have the same dimension. Tensor N has shape T[N], Tensor N has shape T[N]', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: b155b8e0
  compiler: xla
  title: SPMD partitioning gives wrong values for with_sharding_constraint and reduce_window when the dtype is int16
  verdict: wrong
  version: 0.10.2
  signatures: [7f0253bcdc6a8ce4, b155b8e0e4b5681a, b15f049a329a6ae4]
  form: function
  causes:
  - {ops: [reduce_window, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
- id: c9c7e00f
  compiler: xla
  title: constant_folding gives wrong values for clz
  verdict: wrong
  version: 0.10.2
  signatures: [7e41c82128c96fca, c9c7e00fe44e0c9d]
  form: function
  causes:
  - {ops: [clz, constant], complaint: wrong value, culprit: [constant_folding], traits: [stage hlo passes]}
- id: dc6c5c18
  compiler: xla
  title: 'SPMD partitioning crashes for with_sharding_constraint, min and reduce_window: Check failed: !target.IsReplicatedOrSingleDevice()'
  verdict: crash
  version: 0.10.2
  signatures: [60a07b22afbe1c84, dc6c5c18979915cd]
  form: function
  causes:
  - {ops: [min, reduce_window, with_sharding_constraint, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: !target.IsReplicatedOrSingleDevice[N]', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: e5092457
  compiler: xla
  title: fusion raises an error for mulhi
  verdict: error
  version: 0.10.2
  signatures: [d057d4fb7d8b1f3c, e5092457e7fc35e5]
  form: function
  causes:
  - {ops: [mulhi], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: Unsupported elementwise operation %mulhi.N = T[N][N] mulhi(...), metadata={op_name="jit(...)/mulhi" stack_frame_id=N}', culprit: [fusion], traits: [stage eager, raised in observe]}
- id: e84ea17e
  compiler: xla
  title: SPMD partitioning gives wrong values for conv_general_dilated and with_sharding_constraint
  verdict: wrong
  version: 0.10.2
  signatures: [b1cd178ef2878fd9, e84ea17edb0a1fe9]
  form: function
  causes:
  - {ops: [conv_general_dilated, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
- id: ec1b55b4
  compiler: xla
  title: simplify-while-loops gives wrong values for gt and while_loop when the dtype is uint8
  verdict: wrong
  version: 0.10.2
  signatures: [4472f113b16fb24d, acb80a587a3e4e88, ec1b55b4f7756aad]
  form: function
  causes:
  - {ops: [compare, constant, while_loop], complaint: wrong value, culprit: [simplify-while-loops], traits: [stage hlo passes]}
- id: ee215ec2
  compiler: xla
  title: algsimp crashes for conv_general_dilated, logistic, reduce_window and jit
  verdict: crash
  version: 0.10.2
  signatures: [bc59b3c4435fab3d, ee215ec2a45c4fe1]
  form: function
  causes:
  - {ops: [conv_general_dilated, jit, jit, logistic, reduce_window], complaint: 'crash: killed by SIGABRT, saying: Check failed: computation->Accept(...) is OK (INVALID_ARGUMENT: Window dimensions do not match RHS shape:', culprit: [algsimp], traits: [stage eager]}
- id: f2549be8
  compiler: xla
  title: SPMD partitioning gives wrong values for with_sharding_constraint and dynamic_update_slice
  verdict: wrong
  version: 0.10.2
  signatures: [7aaa293a085ae3f3, b9860e6db52d5997, f2549be8ca9aa611]
  form: function
  causes:
  - {ops: [constant, dynamic_update_slice, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
  - {ops: [dynamic_update_slice, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
