# Known bugs, for a campaign's `baseline`. Delete an entry to make its bug new again.
format: 1
bugs:
- id: 003abc32
  compiler: hidet
  title: A wrong shape from MaxPool
  verdict: wrong
  version: 0.6.1
  signatures: [003abc32942fe41a]
  causes:
  - {ops: [MaxPool], complaint: wrong shape}
- id: 0559edaf
  compiler: hidet
  title: A wrong shape from Conv
  verdict: wrong
  version: 0.6.1
  signatures: [0559edaf24e6d7d9]
  causes:
  - {ops: [Conv], complaint: wrong shape}
- id: '06574165'
  compiler: hidet
  title: 'An error in Squeeze: not enough values to unpack (expected 2, got 1)'
  verdict: error
  version: 0.6.1
  signatures: [06574165e906243c]
  causes:
  - {ops: [Squeeze], complaint: 'error: ValueError: not enough values to unpack (expected N, got N)'}
- id: 0d430d83
  compiler: hidet
  title: 'An error in Transpose and MatMul when MatMul''s A is a vector: Cannot multiply matrices with shape [2] and [1, 2].'
  verdict: error
  version: 0.6.1
  signatures: [0d430d839e8d3e16]
  causes:
  - {ops: [Transpose, MatMul], complaint: 'error: ValueError: Cannot multiply matrices with shape [N] and [N].', edges: [[0, 1]]}
- id: 0d8e87a4
  compiler: hidet
  title: 'An error in ReduceMax: KeyError: ''axes'''
  verdict: error
  version: 0.6.1
  signatures: [0d8e87a46f256555]
  causes:
  - {ops: [ReduceMax], complaint: 'error: KeyError: ''axes'''}
- id: 0f525ce1
  compiler: hidet
  title: 'ResolveVariantPass raises an error for ReduceSum when the input is a scalar: max() arg is an empty sequence'
  verdict: error
  version: 0.6.1
  signatures: [0f525ce179855cc6]
  causes:
  - {ops: [ReduceSum], complaint: 'error: ValueError: max[N] arg is an empty sequence', culprit: [ResolveVariantPass]}
- id: 175372eb
  compiler: hidet
  title: 'An error in Min: minimum() missing 1 required positional argument: ''b'''
  verdict: error
  version: 0.6.1
  signatures: [175372eb1bfff079]
  causes:
  - {ops: [Max], complaint: 'error: TypeError: minimum[N] missing N required positional argument: ''b'''}
- id: 1daa50c6
  compiler: hidet
  title: A wrong dtype from Resize when Resize has mode=cubic and the dtype is float16
  verdict: wrong
  version: 0.6.1
  signatures: [1daa50c63c6c36ef]
  causes:
  - {ops: ['Resize[cubic]'], complaint: wrong dtype}
- id: 1fb738a4
  compiler: hidet
  title: 'An error in Reshape when Reshape''s data is empty: 0 is used outside original shape: origin [0] target [1, 0]'
  verdict: error
  version: 0.6.1
  signatures: [1fb738a464a5b3c6]
  causes:
  - {ops: [Reshape], complaint: 'error: ValueError: N is used outside original shape: origin [N] target [N]'}
- id: 23783dda
  compiler: hidet
  title: A wrong shape from Flatten
  verdict: wrong
  version: 0.6.1
  signatures: [23783ddaa1578f30]
  causes:
  - {ops: [Flatten], complaint: wrong shape}
- id: 29fac990
  compiler: hidet
  title: A wrong shape from ReduceMean
  verdict: wrong
  version: 0.6.1
  signatures: [29fac990cd9a05fb]
  causes:
  - {ops: [ReduceMean], complaint: wrong shape}
- id: 2a1e89ab
  compiler: hidet
  title: FuseOperatorPass raises an error for Tanh and Concat when the dtype is float16
  verdict: error
  version: 0.6.1
  signatures: [0235543407e4b21d, 2a1e89ab2d205052]
  causes:
  - {ops: [Tanh, Concat], complaint: 'error: CompilationFailed: failed to compile: operands to ‘?:’ have different types ‘half’ {aka ‘T::T’} and ‘T’', edges: [[0, 1]], culprit: [FuseOperatorPass]}
- id: 2da26370
  compiler: hidet
  title: Wrong values from Sigmoid when the inputs have certain values
  verdict: wrong
  version: 0.6.1
  signatures: [2da2637028b071e4]
  causes:
  - {ops: [Sigmoid], complaint: wrong value}
- id: 5a1bdf38
  compiler: hidet
  title: SubgraphRewritePass gives wrong values for Cast
  verdict: wrong
  version: 0.6.1
  signatures: [5a1bdf389d5b09d8]
  causes:
  - {ops: [Cast, Cast], complaint: wrong value, edges: [[0, 1]], culprit: [SubgraphRewritePass]}
- id: 5a4c7914
  compiler: hidet
  title: 'ResolveVariantPass raises an error for ReduceSum when ReduceSum has noop_with_empty_axes=1: max() arg is an empty sequence'
  verdict: error
  version: 0.6.1
  signatures: [5a4c7914d67a7e00, f9af2daf3ee90e9e]
  causes:
  - {ops: [ReduceSum], complaint: 'error: ValueError: max[N] arg is an empty sequence', culprit: [ResolveVariantPass], traits: [noop_with_empty_axes]}
- id: 5add0524
  compiler: hidet
  title: A wrong shape from ReduceMean when ReduceMean has keepdims=0
  verdict: wrong
  version: 0.6.1
  signatures: [2543a7d971a614b8, 5add05245f3bda42]
  causes:
  - {ops: [ReduceMean], complaint: wrong shape, traits: [keepdims]}
- id: 5de20054
  compiler: hidet
  title: 'FuseOperatorPass raises an error for MatMul when MatMul''s A is empty: assert buffer is not None'
  verdict: error
  version: 0.6.1
  signatures: [5de2005440aaaf22, 7118f0ef3e94efd6]
  causes:
  - {ops: [Gemm, Abs], complaint: 'error: AssertionError: assert buffer is not None', edges: [[0, 1]], culprit: [FuseOperatorPass]}
  - {ops: [Gemm, Greater], complaint: 'error: AssertionError: assert buffer is not None', edges: [[0, 1]], culprit: [FuseOperatorPass]}
  - {ops: [MatMul, Neg], complaint: 'error: AssertionError: assert buffer is not None', edges: [[0, 1]], culprit: [FuseOperatorPass]}
  - {ops: [MatMul, Relu], complaint: 'error: AssertionError: assert buffer is not None', edges: [[0, 1]], culprit: [FuseOperatorPass]}
  - {ops: [MatMul, Unsqueeze], complaint: 'error: AssertionError: assert buffer is not None', edges: [[0, 1]], culprit: [FuseOperatorPass]}
- id: '66493203'
  compiler: hidet
  title: Wrong values from Gemm
  verdict: wrong
  version: 0.6.1
  signatures: [664932036e3fda26]
  causes:
  - {ops: [Gemm], complaint: imprecise value}
  - {ops: [Gemm], complaint: wrong value}
- id: 6db78428
  compiler: hidet
  title: 'An error in Max: maximum() missing 1 required positional argument: ''b'''
  verdict: error
  version: 0.6.1
  signatures: [6db7842860fbe8bc]
  causes:
  - {ops: [Max], complaint: 'error: TypeError: maximum[N] missing N required positional argument: ''b'''}
- id: 6dbd4466
  compiler: hidet
  title: 'An error in Resize when Resize has coordinate_transformation_mode=align_corners and a dimension has size 1: float division by zero'
  verdict: error
  version: 0.6.1
  signatures: [1a0f0ac5a506b460, 68e852ab35520e8f, 6dbd44668c78a47f, 86b82dca32577893, 95bba079e9af7925]
  causes:
  - {ops: ['Resize[cubic]'], complaint: 'error: ZeroDivisionError: T division by zero'}
  - {ops: ['Resize[linear]'], complaint: 'error: ZeroDivisionError: T division by zero', traits: [coordinate_transformation_mode]}
  - {ops: ['Resize[nearest]'], complaint: 'error: ZeroDivisionError: T division by zero', traits: [coordinate_transformation_mode]}
- id: '72541239'
  compiler: hidet
  title: A wrong shape from Squeeze
  verdict: wrong
  version: 0.6.1
  signatures: [7254123998d39104]
  causes:
  - {ops: [Squeeze], complaint: wrong shape}
- id: 74d9a9a4
  compiler: hidet
  title: 'An error in Pad when the opset is 11: ''NoneType'' object is not iterable'
  verdict: error
  version: 0.6.1
  signatures: [74d9a9a4dd72cd02]
  causes:
  - {ops: ['Pad[constant]'], complaint: 'error: TypeError: ''NoneType'' object is not iterable'}
- id: 8bb49565
  compiler: hidet
  title: Wrong values from Transpose
  verdict: wrong
  version: 0.6.1
  signatures: [8bb4956529645c06]
  causes:
  - {ops: [Transpose], complaint: wrong value}
- id: 963bcbcc
  compiler: hidet
  title: SubgraphRewritePass gives a wrong dtype for Cast and Add
  verdict: wrong
  version: 0.6.1
  signatures: [963bcbcc3cb64b07]
  causes:
  - {ops: [Cast, Add], complaint: wrong dtype, edges: [[0, 1]], culprit: [SubgraphRewritePass]}
  - {ops: [Cast, Mul], complaint: wrong dtype, edges: [[0, 1]], culprit: [SubgraphRewritePass]}
- id: 99d097a3
  compiler: hidet
  title: A wrong dtype from Where when the dtype is float64
  verdict: wrong
  version: 0.6.1
  signatures: [99d097a30f4ce345]
  causes:
  - {ops: [Where], complaint: wrong dtype}
- id: 9a8ad1ab
  compiler: hidet
  title: 'An error in Split: Can not split tensor with shape (1,) on axis 0 into 2 parts evenly'
  verdict: error
  version: 0.6.1
  signatures: [9a8ad1ab16c3d9c5]
  causes:
  - {ops: [Split], complaint: 'error: ValueError: Can not split tensor with shape [N] on axis N into N parts evenly.'}
- id: b8f07f3a
  compiler: hidet
  title: 'An error in Slice: Invalid slice'
  verdict: error
  version: 0.6.1
  signatures: [b8f07f3a15097bff]
  causes:
  - {ops: [Slice], complaint: 'error: IndexError: Invalid slice'}
- id: bdd6448f
  compiler: hidet
  title: An error in Min when the dtype is float16
  verdict: error
  version: 0.6.1
  signatures: [6c8c026b6f771213, a24c9777555a1513, bdd6448fceff0355]
  causes:
  - {ops: [Clip], complaint: 'error: CompilationFailed: failed to compile: ‘min’ was not declared in this scope; did you mean ‘std::min’?'}
  - {ops: [Max], complaint: 'error: CompilationFailed: failed to compile: ‘min’ was not declared in this scope; did you mean ‘std::min’?'}
- id: c7a615de
  compiler: hidet
  title: 'An error in Gather when Gather has axis=-1: assert 0 <= axis < len(data.shape)'
  verdict: error
  version: 0.6.1
  signatures: [c7a615de60778071]
  causes:
  - {ops: [Gather], complaint: 'error: AssertionError: assert N <= axis < len(...)'}
- id: d8b40a94
  compiler: hidet
  title: A wrong shape from MatMul when MatMul's A is a vector
  verdict: wrong
  version: 0.6.1
  signatures: [d8b40a94562e8009]
  causes:
  - {ops: [MatMul], complaint: wrong shape}
- id: d8c34221
  compiler: hidet
  title: An error in MaxPool when the dtype is float16
  verdict: error
  version: 0.6.1
  signatures: [4899eb0be98ce651, 686924e94752b077, b272ebfe977f13cb, c15bd318af4af86e, d8c3422139d096b3, e1481660e78a4341]
  causes:
  - {ops: [Clip], complaint: 'error: CompilationFailed: failed to compile: ‘max’ was not declared in this scope; did you mean ‘std::max’?'}
  - {ops: [Max], complaint: 'error: CompilationFailed: failed to compile: ‘max’ was not declared in this scope; did you mean ‘std::max’?'}
  - {ops: [MaxPool], complaint: 'error: CompilationFailed: failed to compile: ‘max’ was not declared in this scope; did you mean ‘std::max’?'}
  - {ops: [ReduceMax], complaint: 'error: CompilationFailed: failed to compile: ‘max’ was not declared in this scope; did you mean ‘std::max’?'}
  - {ops: [Relu], complaint: 'error: CompilationFailed: failed to compile: ‘max’ was not declared in this scope; did you mean ‘std::max’?'}
- id: df0fb63d
  compiler: hidet
  title: 'An error in ReduceMean: Reshape: given shape has different size with input tensor'
  verdict: error
  version: 0.6.1
  signatures: [df0fb63d9db0d9d8]
  causes:
  - {ops: [ReduceMean], complaint: 'error: AssertionError: Reshape: given shape has different size with input tensor: shape [N] and size N'}
- id: e0106eba
  compiler: hidet
  title: 'An error in MatMul when MatMul''s A is a vector: At least one of the inputs must have rank > 1'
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
- id: e6c24085
  compiler: hidet
  title: SubgraphRewritePass gives wrong values for Transpose and MatMul when the dtype is float16
  verdict: wrong
  version: 0.6.1
  signatures: [e6c24085e6195c15]
  causes:
  - {ops: [Transpose, MatMul], complaint: wrong value, edges: [[0, 1]], culprit: [SubgraphRewritePass]}
- id: e9198e12
  compiler: hidet
  title: A wrong shape from ReduceMean when ReduceMean has keepdims=0 and noop_with_empty_axes=1
  verdict: wrong
  version: 0.6.1
  signatures: [9f0a9c75125bde6a, e9198e126567bd97]
  causes:
  - {ops: [ReduceMean], complaint: wrong shape, traits: [keepdims, noop_with_empty_axes]}
- id: 017821bc
  compiler: inductor
  title: 'An error in unsqueeze, detach, add_ and view: fake view raises RuntimeError'
  verdict: error
  version: 2.13.0+cpu
  signatures: [017821bcc866ba4c, 0bc352dc39ce24de]
  form: function
  causes:
  - {ops: [detach, view, write], complaint: 'error: TorchRuntimeError: fake view raises RuntimeError: new_fn INTERNAL ASSERT FAILED at "/__w/pytorch/pytorch/torch/csrc/autograd/variable.cpp":N, please report a bu', traits: [stage eager, raised in unimplemented]}
- id: 01cb95ec
  compiler: inductor
  title: 'An error in lshift: fake lshift raises RuntimeError: lshift: Expected input tensor to have an integral dtype'
  verdict: error
  version: 2.13.0+cpu
  signatures: [01cb95ec2e2fd2fb, 6fb0d523a1ed47c1]
  form: function
  causes:
  - {ops: [lshift], complaint: 'error: TorchRuntimeError: fake lshift raises RuntimeError: lshift: Expected input tensor to have an integral dtype. Got torch.T', traits: [stage eager, raised in unimplemented]}
- id: 02ee8aec
  compiler: inductor
  title: decomposition of aten.clamp gives a wrong dtype for clamp when it is called again
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [02ee8aecd7bf897a, 2543fef6b36428bd]
  form: function
  causes:
  - {ops: [clamp], complaint: wrong dtype, culprit: [decomposition of aten.clamp], traits: [stage aot_eager_decomp_partition, wrong dtype, only in a later call]}
- id: 0308d772
  compiler: inductor
  title: 'An error in bool and lshift when shapes are dynamic: fake lshift raises TypeError: unsupported operand type(s) for <<: ''SymBool'' and ''int'''
  verdict: error
  version: 2.13.0+cpu
  signatures: [0308d772d1f6283e, 06ce4233c889ddee]
  form: function
  causes:
  - {ops: [bool, lshift], complaint: 'error: TorchRuntimeError: fake lshift raises TypeError: unsupported operand type(...) for <<: ''SymBool'' and ''int''', traits: [stage eager, raised in unimplemented]}
- id: 047e4759
  compiler: inductor
  title: lowering of prims.iota raises an error for arange when cpp.force_inline_kernel is set
  verdict: error
  version: 2.13.0+cpu
  signatures: [047e47599d2f39c8, 079bdad9f503dd14, ebc74e979e77a32b]
  form: function
  causes:
  - {ops: [arange], complaint: 'error: InductorError: CppCompileError: C++ compile error: inlining failed in call to ‘always_inline’ ‘void kernel(...)’: function body can be overwritten at link time', culprit: [lowering of prims.iota], traits: [stage inductor]}
- id: 04e5baac
  compiler: inductor
  title: reinplace_inplaceable_ops gives wrong values for diagonal_scatter, _foreach_add_ and sub_
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [04e5baacd62eb7e8, e77ea1024e9ef13c]
  form: function
  causes:
  - {ops: [_foreach_add, scatter into a view, write], complaint: wrong value, culprit: [reinplace_inplaceable_ops], traits: [stage inductor]}
- id: 06efa77c
  compiler: inductor
  title: decomposition of aten.triu changes what shares memory for triu, view_as_dtype and getitem when the dtype is int8
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [06efa77c4d31812b, 0b7dba907981983d]
  form: function
  causes:
  - {ops: [triu, view, view_as_dtype], complaint: wrong aliasing, culprit: [decomposition of aten.triu], traits: [stage inductor, does not share memory that it should]}
- id: 08397ee4
  compiler: inductor
  title: pattern split_stack_to_cats changes what shares memory for cat, split and stack when normalization_pass is set and split_stack_to_cats_pass is set
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [08397ee467067616, fb2df3a506ec1df8]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [pattern split_stack_to_cats], traits: [stage inductor, shares memory that it should not]}
- id: 088e00a8
  compiler: inductor
  title: pattern _sfdp_pattern gives a wrong dtype for the chain from permute to to when the dtype is float16
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [088e00a8dc1e0f72, 39129fdefbf33bd3, de122a893c2531db]
  form: function
  causes:
  - {ops: [div, matmul, matmul, softmax, to, to, view], complaint: wrong dtype, culprit: [pattern _sfdp_pattern], traits: [stage inductor, wrong dtype]}
- id: 0af1e784
  compiler: inductor
  title: pattern splitwithsizes_cat_replace changes what shares memory for split and cat
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [0af1e7847135acd6, f60a71f8698c1710]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [pattern splitwithsizes_cat_replace], traits: [stage inductor, shares memory that it should not]}
- id: 0c4a6e80
  compiler: inductor
  title: 'pattern normalize_split_default_aten raises an error for split when normalization_aten_pass is set: Split sizes add up to 4 but got the tensor''s size of 3'
  verdict: error
  version: 2.13.0+cpu
  signatures: [0c4a6e8004bd6ae3, a3774c4d58c7f15a]
  form: function
  causes:
  - {ops: [view], complaint: 'error: InductorError: ValueError: Split sizes add up to N but got the tensor''s size of N', culprit: [pattern normalize_split_default_aten], traits: [stage inductor, raised in _check_with]}
- id: 1229e0d8
  compiler: inductor
  title: Wrong values from in
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [1229e0d8f2d0bef3, c15e75837338ec2d]
  form: function
  causes:
  - {ops: [in], complaint: wrong value, traits: [stage eager]}
- id: 17d99983
  compiler: inductor
  title: lowering of aten._foreach_clone raises an error for _foreach_clone
  verdict: error
  version: 2.13.0+cpu
  signatures: [17d99983d5d60a6d, e3bc489617a44aef]
  form: function
  causes:
  - {ops: [_foreach_clone], complaint: 'error: InductorError: LoweringException: TypeError: make_foreach_pointwise.<locals>.inner[N] got an unexpected keyword argument ''memory_format''', culprit: [lowering of aten._foreach_clone], traits: [stage inductor, raised in wrapped]}
- id: 1af9a5c3
  compiler: inductor
  title: dynamo.specialize_float gives a wrong structure for mean and min when it is called again
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [1af9a5c3d7f563d3, ff19cef8e6030dd1]
  form: function
  causes:
  - {ops: [mean, min], complaint: wrong structure, culprit: [dynamo.specialize_float], traits: [stage eager, only in a later call]}
- id: 1ccd3472
  compiler: inductor
  title: 'functorch.view_replay_for_aliased_outputs raises an error for transpose, mul_ and flatten: shape ''[1]'' is invalid for input of size 2'
  verdict: error
  version: 2.13.0+cpu
  signatures: [1ccd347246b8db31, 295534d63e3f66a2]
  form: function
  causes:
  - {ops: [view, write], complaint: 'error: RuntimeError: shape ''[N]'' is invalid for input of size N', culprit: [functorch.view_replay_for_aliased_outputs], traits: [stage aot_eager, raised in gen_alias_from_base]}
- id: 27aa1863
  compiler: inductor
  title: Wrong values from log_ when the dtype is float64
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [27aa186375f18e81, ddcf48830c5a0a35]
  form: function
  causes:
  - {ops: [log], complaint: wrong value, traits: [stage aot_eager]}
- id: 28addf46
  compiler: inductor
  title: lowering of aten.avg_pool2d_backward gives a wrong gradient for avg_pool1d
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [28addf4663697ffd, 4dc6bb7097dd2bad]
  form: function
  causes:
  - {ops: [avg_pool1d], complaint: wrong gradient, culprit: [lowering of aten.avg_pool2d_backward], traits: [stage inductor, wrong gradient]}
- id: '33332211'
  compiler: inductor
  title: 'An error in getitem, graph_break, cumsum and matrix_power: expected 0 forward output tokens, got 1'
  verdict: error
  version: 2.13.0+cpu
  signatures: [33332211a815a936, a6ec6db6c5c4c0bd]
  form: function
  causes:
  - {ops: [cumsum, graph_break, matrix_power, view], complaint: 'error: BackendCompilerFailed: backend=''inductor'' raised: AssertionError: expected N forward output tokens, got N', traits: [stage aot_eager, raised in inner_fn]}
- id: 3490eb9a
  compiler: inductor
  title: constant_fold_uniform_value changes what shares memory for slice_scatter, view_as_dtype, mul_ and getitem when the dtype is int16
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [3490eb9a49b22c7e, 70349772b08cd0e5]
  form: function
  causes:
  - {ops: [scatter into a view, view, view_as_dtype, write], complaint: wrong aliasing, culprit: [constant_fold_uniform_value], traits: [stage inductor, does not share memory that it should]}
- id: 371c63d8
  compiler: inductor
  title: pattern split_cat_to_slices changes what shares memory for split and cat when normalization_pass is set and split_cat_to_slices_pass is set
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [371c63d8bb2a4f1b, 7236d3d7e98b1ba2]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [pattern split_cat_to_slices], traits: [stage inductor, shares memory that it should not]}
- id: 3d6f7404
  compiler: inductor
  title: decomposition of aten.index_select changes what shares memory for roll, cat and getitem
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [3d6f7404e286989d, a03149ca29724e3b]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [decomposition of aten.index_select], traits: [stage inductor, shares memory that it should not]}
- id: 4a53ddf9
  compiler: inductor
  title: pattern pointless_cumsum_replacement gives a wrong dtype for cumsum
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [4a53ddf951b71154, 68da10690b23e178]
  form: function
  causes:
  - {ops: [constant, cumsum], complaint: wrong dtype, culprit: [pattern pointless_cumsum_replacement], traits: [stage inductor, wrong dtype]}
- id: 4d22e81f
  compiler: inductor
  title: 'An error in randint_like: fake randint_like raises RuntimeError: high must be a scalar tensor and on CPU'
  verdict: error
  version: 2.13.0+cpu
  signatures: [4d22e81fb11215ba, 9fbdd07a2775edfb]
  form: function
  causes:
  - {ops: [randint_like], complaint: 'error: TorchRuntimeError: fake randint_like raises RuntimeError: high must be a scalar tensor and on CPU', traits: [stage eager, raised in unimplemented]}
- id: 4fa932da
  compiler: inductor
  title: decomposition of aten.stack changes what shares memory for tril, stack, narrow and getitem
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [4fa932da9f64bd3a, 8642a20ed1007aa0]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [decomposition of aten.stack], traits: [stage inductor, shares memory that it should not]}
- id: 567e69df
  compiler: inductor
  title: pattern split_cat_to_slices raises an error for split and cat when normalization_pass is set and split_cat_to_slices_pass is set
  verdict: error
  version: 2.13.0+cpu
  signatures: [567e69dfd2a22ace, bc2cbc008141ab69]
  form: function
  causes:
  - {ops: [join, view], complaint: 'error: RuntimeError: unsupported operation: some elements of the input tensor and the written-to tensor refer to a single memory location. Please clone[N] the tensor b', culprit: [pattern split_cat_to_slices], traits: [stage inductor, raised in f]}
- id: 588f1187
  compiler: inductor
  title: cpp.simdlen raises an error for reshape and logical_xor_
  verdict: error
  version: 2.13.0+cpu
  signatures: [26e0badc14bc69c1, 588f1187b5df2928]
  form: function
  causes:
  - {ops: [arange, logical_xor, view], complaint: 'error: InductorError: CppCompileError: C++ compile error: ‘struct at::vec::CPU_CAPABILITY::Vectorized<T>’ has no member named ‘cast’', culprit: [cpp.simdlen], traits: [stage inductor]}
- id: '59727943'
  compiler: inductor
  title: dynamo.specialize_float gives a wrong dtype for min when it is called again
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [3ae1e385485385ec, 597279438734250e]
  form: function
  causes:
  - {ops: [min], complaint: wrong dtype, culprit: [dynamo.specialize_float], traits: [stage eager, wrong dtype, only in a later call]}
- id: 5a78fbe5
  compiler: inductor
  title: reinplace_inplaceable_ops gives wrong values for setitem, add_ and chunk
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [540d993bd6c5e01a, 5a78fbe52621346c]
  form: function
  causes:
  - {ops: [view, write], complaint: wrong value, culprit: [reinplace_inplaceable_ops], traits: [stage inductor]}
- id: 6404ff4c
  compiler: inductor
  title: pattern unbind_stack_to_slices gives wrong values for unbind and stack when normalization_pass is set and unbind_stack_to_slices_pass is set
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [6404ff4c18c86b67, df6846fd1ff74568]
  form: function
  causes:
  - {ops: [join, view], complaint: wrong value, culprit: [pattern unbind_stack_to_slices], traits: [stage inductor]}
- id: 641751c2
  compiler: inductor
  title: cpp.enable_loop_tail_vec gives wrong values for ArgMin when ArgMin has select_last_index=1 and the dtype is int64
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [641751c2c0c37c10, 83f6a66bf8f749e5, d42e0921a0c2478b]
  causes:
  - {ops: [ArgMax], complaint: wrong value, culprit: [cpp.enable_loop_tail_vec], traits: [select_last_index]}
  - {ops: [ArgMax], complaint: wrong value, culprit: [cpp.enable_loop_tail_vec]}
- id: 6b3dcadb
  compiler: inductor
  title: lowering of aten.bmm gives a wrong dtype for getitem and matmul when the dtype is int16
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [6b3dcadbf025f917, 88e5c81cf064d93c]
  form: function
  causes:
  - {ops: [matmul, view], complaint: wrong dtype, culprit: [lowering of aten.bmm], traits: [stage inductor, wrong dtype]}
- id: '82185717'
  compiler: inductor
  title: pattern mul_softmax_pattern gives wrong values for amax
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [366cd0c6df306147, 8218571700aa5326]
  form: function
  causes:
  - {ops: [amax], complaint: wrong value, culprit: [pattern mul_softmax_pattern], traits: [stage inductor]}
- id: '86279979'
  compiler: inductor
  title: Wrong values from unfold and add_
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [304d944280b802ca, 86279979bdc7e29b]
  form: function
  causes:
  - {ops: [unfold, write], complaint: wrong value, traits: [stage aot_eager]}
- id: 86377b4f
  compiler: inductor
  title: Wrong values from where and extendleft
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [86377b4f337f2494, da5245f8206b6c07]
  form: function
  causes:
  - {ops: [extendleft, where], complaint: wrong value, traits: [stage eager]}
- id: 883b8d6e
  compiler: inductor
  title: dynamo.specialize_int gives a wrong structure for div, float and max when it is called again
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [883b8d6e6da55b47, fd562ed112e1e962]
  form: function
  causes:
  - {ops: [div, float, max], complaint: wrong structure, culprit: [dynamo.specialize_int], traits: [stage eager, only in a later call]}
- id: 8a94c0f9
  compiler: inductor
  title: Wrong values from sum, extend and getitem
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [8a94c0f91e10d59f, 9dd5051bd94bbd1c]
  form: function
  causes:
  - {ops: [extend, sum, view], complaint: wrong value, traits: [stage eager]}
- id: 8cde94c6
  compiler: inductor
  title: group_batch_fusion_passes changes what shares memory for detach when batch_detach is set
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [8cde94c64e2b6052, ebcd4718c7aae84e]
  form: function
  causes:
  - {ops: [detach, detach], complaint: wrong aliasing, culprit: [group_batch_fusion_passes], traits: [stage inductor, does not share memory that it should]}
- id: 909a31cb
  compiler: inductor
  title: pattern _sfdp_pattern gives wrong values for the chain from permute to softmax
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [352c2f579fe5b017, 8f1073b8e17c66d6, 909a31cb4a13f60c]
  form: function
  causes:
  - {ops: [div, eq, expand_as, masked_fill, matmul, matmul, softmax, view], complaint: wrong value, culprit: [pattern _sfdp_pattern], traits: [stage inductor]}
  - {ops: [matmul, matmul, softmax, view], complaint: wrong value, culprit: [pattern _sfdp_pattern], traits: [stage inductor]}
- id: 92cb2be5
  compiler: inductor
  title: remove_noop_ops gives wrong values for copy_, setitem and add_
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [51808e41ac15f5f4, 92cb2be54d66a3b9]
  form: function
  causes:
  - {ops: [write], complaint: wrong value, culprit: [remove_noop_ops], traits: [stage inductor]}
- id: 95d2c898
  compiler: inductor
  title: 'dynamo.specialize_float raises an error for mod when shapes are dynamic: type object ''TensorReferenceAnalysis'' has no attribute ''python_mod'''
  verdict: error
  version: 2.13.0+cpu
  signatures: [9565852190545b70, 95d2c898486e083f]
  form: function
  causes:
  - {ops: [mod], complaint: 'error: BackendCompilerFailed: backend=''inductor'' raised: AttributeError: type object ''TensorReferenceAnalysis'' has no attribute ''python_mod''', culprit: [dynamo.specialize_float], traits: [stage aot_eager, raised in _run_sympy_handler]}
- id: 9a731dfe
  compiler: inductor
  title: 'constant_fold_uniform_value raises an error for transpose, zeros_like and view_as_dtype when the dtype is int16: self.stride(-1) must be 1 to view Long as Short (different element sizes), but got 2'
  verdict: error
  version: 2.13.0+cpu
  signatures: [1cf14c0e8935c567, 9a731dfe1ece989a]
  form: function
  causes:
  - {ops: [constant, view, view_as_dtype], complaint: 'error: InductorError: RuntimeError: self.stride(...) must be N to view Long as Short (different element sizes), but got N', culprit: [constant_fold_uniform_value], traits: [stage inductor, raised in f]}
- id: 9d00e16b
  compiler: inductor
  title: decomposition of aten.native_channel_shuffle changes what shares memory for native_channel_shuffle
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [03e2b7b07206a3e7, 9d00e16bbfe528ca]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [decomposition of aten.native_channel_shuffle], traits: [stage aot_eager_decomp_partition, shares memory that it should not]}
- id: a1204470
  compiler: inductor
  title: 'layout_optimization raises an error for m2 when freezing is set and shapes are dynamic: Invalid ranges [0:-1]'
  verdict: error
  version: 2.13.0+cpu
  signatures: [160da334db9bf918, a120447029ebbd32]
  form: function
  causes:
  - {ops: [m2], complaint: 'error: InductorError: LoweringException: ValueRangeError: Invalid ranges [N:N]', culprit: [layout_optimization], traits: [stage inductor, raised in __init__]}
- id: a1aa80f1
  compiler: inductor
  title: 'dynamo.specialize_int raises an error for bool and xor when shapes are dynamic: fake xor raises TypeError'
  verdict: error
  version: 2.13.0+cpu
  signatures: [48479b6d5744e626, a1aa80f19467d6fa]
  form: function
  causes:
  - {ops: [bool, xor], complaint: 'error: TorchRuntimeError: fake xor raises TypeError: unsupported operand type(...) for ^: ''SymBool'' and ''int''', culprit: [dynamo.specialize_int], traits: [stage eager, raised in unimplemented]}
- id: a26d0022
  compiler: inductor
  title: 'An error in segment_reduce: aten.segment_reduce.default returns an unexpected layout'
  verdict: error
  version: 2.13.0+cpu
  signatures: [a26d002255b25593, b46baa785b09c2e1]
  form: function
  causes:
  - {ops: [segment_reduce], complaint: 'error: AssertionError: aten.segment_reduce.default returns an unexpected layout', traits: [stage inductor, raised in call]}
- id: a6f6ccb5
  compiler: inductor
  title: decomposition of aten.channel_shuffle changes what shares memory for channel_shuffle
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [a50df448196f9016, a6f6ccb5c337300d]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [decomposition of aten.channel_shuffle], traits: [stage aot_eager_decomp_partition, shares memory that it should not]}
- id: ab704550
  compiler: inductor
  title: Wrong aliasing in zeros_like, narrow and view_as_dtype when the dtype is uint8
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [ab70455023b4849f, ea11f301818d7fdf]
  form: function
  causes:
  - {ops: [constant, view, view_as_dtype], complaint: wrong aliasing, traits: [stage inductor, does not share memory that it should]}
- id: abc5f82b
  compiler: inductor
  title: cpp.enable_loop_tail_vec gives wrong values for to
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [45f7af4f1c906518, abc5f82bd3f1b90f]
  form: function
  causes:
  - {ops: [arange, to], complaint: wrong value, culprit: [cpp.enable_loop_tail_vec], traits: [stage inductor]}
- id: acbcbf8d
  compiler: inductor
  title: A wrong structure from count
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [31a8dc033e4c112a, acbcbf8dab7af2f2]
  form: function
  causes:
  - {ops: [count], complaint: wrong structure, traits: [stage eager]}
- id: ae89f5f7
  compiler: inductor
  title: Wrong values from mul_ when the dtype is float64
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [ae89f5f7e7d1bafe, d4698476f251beeb]
  form: function
  causes:
  - {ops: [write], complaint: wrong value, traits: [stage aot_eager]}
- id: af8723b6
  compiler: inductor
  title: reinplace_inplaceable_ops gives wrong values for flip and _foreach_add_
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [762ad18a52dfcf9f, af8723b694b818ab]
  form: function
  causes:
  - {ops: [_foreach_add, flip], complaint: wrong value, culprit: [reinplace_inplaceable_ops], traits: [stage inductor]}
- id: b0662d10
  compiler: inductor
  title: remove_noop_ops changes what shares memory for cumsum, pad and copy_
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [60d8465700ffaa3c, b0662d10591d4aaa]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [remove_noop_ops], traits: [stage inductor, shares memory that it should not]}
- id: b4f06104
  compiler: inductor
  title: A wrong structure from max when shapes are dynamic
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [b4f06104b580ee98, b94b03cb979eceb2]
  form: function
  causes:
  - {ops: [max], complaint: wrong structure, traits: [stage eager]}
- id: b6ae8a3d
  compiler: inductor
  title: 'An error in squeeze, detach and mul_: fake clone raises RuntimeError'
  verdict: error
  version: 2.13.0+cpu
  signatures: [7b422cc0ff14e5fe, b6ae8a3d91aedfdf]
  form: function
  causes:
  - {ops: [detach, view, write], complaint: 'error: TorchRuntimeError: fake clone raises RuntimeError: new_fn INTERNAL ASSERT FAILED at "/__w/pytorch/pytorch/torch/csrc/autograd/variable.cpp":N, please report a b', traits: [stage eager, raised in unimplemented]}
- id: b9aabe29
  compiler: inductor
  title: reinplace_inplaceable_ops changes what shares memory for slice_scatter, getitem, setitem and max
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [b9aabe29bff62235, df5d6f65eee55dc3]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [reinplace_inplaceable_ops], traits: [stage inductor, shares memory that it should not]}
- id: bc3a3911
  compiler: inductor
  title: Wrong values from zeros_like, graph_break and setitem
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [64c4dd26f4547ab3, bc3a3911c4d2d780]
  form: function
  causes:
  - {ops: [constant, graph_break, write], complaint: wrong value, traits: [stage inductor]}
- id: bcae031e
  compiler: inductor
  title: cpp.simdlen gives wrong values for min
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [77cf342703e0d879, bcae031eca64bcef]
  form: function
  causes:
  - {ops: [min], complaint: wrong value, culprit: [cpp.simdlen], traits: [stage inductor]}
- id: be74dfb1
  compiler: inductor
  title: 'An error in combinations and hypot_: one of the variables needed for gradient computation has been modified by an inplace operation'
  verdict: error
  version: 2.13.0+cpu
  signatures: [03b9765789feb993, be74dfb1a26dc0ae]
  form: function
  causes:
  - {ops: [combinations, hypot], complaint: 'error: RuntimeError: one of the variables needed for gradient computation has been modified by an inplace operation: [torch.FloatTensor [N]], which is output N of torc', traits: [stage aot_eager, raised in _compiled_backward]}
- id: c10c821a
  compiler: inductor
  title: A wrong side effect of insert, sum and appendleft
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [3ebe776b529e9635, c10c821a6698e4ca]
  form: function
  causes:
  - {ops: [appendleft, insert, sum], complaint: wrong effect, traits: [stage eager]}
- id: c4779206
  compiler: inductor
  title: 'functorch.view_replay_for_aliased_outputs raises an error for permute, graph_break, copy_ and getitem: incorrect out shape after application of ViewMeta sequence'
  verdict: error
  version: 2.13.0+cpu
  signatures: [3a9ee0fe3a32f196, c4779206a0f7ee49]
  form: function
  causes:
  - {ops: [graph_break, view, write], complaint: 'error: AssertionError: incorrect out shape after application of ViewMeta sequence: [N] (actual) vs [N] (expected)', culprit: [functorch.view_replay_for_aliased_outputs], traits: [stage aot_eager, raised in gen_alias_from_base]}
- id: c485d0f8
  compiler: inductor
  title: lowering of aten.lt raises an error for view_as_dtype and lt when the dtype is uint8
  verdict: error
  version: 2.13.0+cpu
  signatures: [19e522f832d4bc8a, 4f2c391692734d18, 6ea0a19acfd6ce17, bcb7240b2faa1beb, c485d0f8075b6f59, f516f1a960d9fb9e]
  form: function
  causes:
  - {ops: [compare, div, mod, numel], complaint: 'error: InductorError: CppCompileError: C++ compile error: invalid operands of types ‘T’ and ‘T’ to binary ‘operator%’', culprit: [lowering of aten.lt], traits: [stage inductor]}
  - {ops: [compare, view_as_dtype], complaint: 'error: InductorError: CppCompileError: C++ compile error: ‘struct at::vec::CPU_CAPABILITY::Vectorized<T>’ has no member named ‘to’', culprit: [lowering of aten.lt], traits: [stage inductor]}
  - {ops: [compare, view_as_dtype], complaint: wrong value, culprit: [lowering of aten.lt], traits: [stage inductor]}
- id: c6de653a
  compiler: inductor
  title: constant_fold_uniform_value changes what shares memory for zeros_like
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [958d1943f649a464, c6de653ae2975d07]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [constant_fold_uniform_value], traits: [stage inductor, shares memory that it should not]}
- id: c85fbafe
  compiler: inductor
  title: reinplace_inplaceable_ops gives wrong values for setitem, unfold and index_add_
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [282f54acc6bb47ef, c85fbafec62e46d3]
  form: function
  causes:
  - {ops: [index_add, unfold, write], complaint: wrong value, culprit: [reinplace_inplaceable_ops], traits: [stage inductor]}
- id: c974b983
  compiler: inductor
  title: 'pattern unbind_stack_to_slices raises an error for unbind and stack when normalization_pass is set and unbind_stack_to_slices_pass is set: Dimension out of range (expected to be in range of [-1, 0], but got 1)'
  verdict: error
  version: 2.13.0+cpu
  signatures: [c1168fca3183d5f0, c974b983a7df3ef6]
  form: function
  causes:
  - {ops: [join, view], complaint: 'error: IndexError: Dimension out of range (expected to be in range of [N], but got N)', culprit: [pattern unbind_stack_to_slices], traits: [stage inductor, raised in canonicalize_dim]}
- id: cbfd6383
  compiler: inductor
  title: functorch.enable_autograd_cache gives wrong values for clamp when it is called again
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [cbfd638321c16808, fb5fbbd283bced71]
  form: function
  causes:
  - {ops: [], complaint: wrong value, culprit: [functorch.enable_autograd_cache], traits: [stage inductor, only in a later call]}
- id: cf8aa6e5
  compiler: inductor
  title: pattern pointless_cumsum_replacement gives wrong values for cumsum
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [cf8aa6e54bd63e71, db904fb605aaf7e0]
  form: function
  causes:
  - {ops: [constant, cumsum], complaint: wrong value, culprit: [pattern pointless_cumsum_replacement], traits: [stage inductor]}
- id: d4651a4c
  compiler: inductor
  title: A wrong side effect of move_to_end when an input is empty
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [78f2edb3293ef56f, d4651a4c9cc943fc]
  form: function
  causes:
  - {ops: [move_to_end], complaint: wrong effect, traits: [stage eager]}
- id: d46bd9af
  compiler: inductor
  title: cpp.threads gives wrong values for unfold and add_ when the dtype is uint8
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [af62b4b067b264c3, d46bd9af111bed9d]
  form: function
  causes:
  - {ops: [unfold, write], complaint: wrong value, culprit: [cpp.threads], traits: [stage inductor]}
- id: d7808fc3
  compiler: inductor
  title: 'cpp.threads raises an error for index_select: assert isinstance(index, CppCSEVariable) and index.is_vec'
  verdict: error
  version: 2.13.0+cpu
  signatures: [054bd22bef9ea2f4, 5ce4448dd4c478c0, d7808fc37e18aba1]
  form: function
  causes:
  - {ops: [index_select], complaint: 'error: InductorError: AssertionError: assert isinstance(...) and index.is_vec', culprit: [cpp.threads], traits: [stage inductor, raised in store]}
  - {ops: [view], complaint: 'error: InductorError: AssertionError: assert isinstance(...) and index.is_vec', culprit: [cpp.threads], traits: [stage inductor, raised in store]}
- id: dca94d62
  compiler: inductor
  title: 'An error in nansum: shape ''[2]'' is invalid for input of size 1'
  verdict: error
  version: 2.13.0+cpu
  signatures: [ca02c516f745800c, dca94d62c7b6c41e]
  form: function
  causes:
  - {ops: [nansum], complaint: 'error: BackendCompilerFailed: backend=''inductor'' raised: RuntimeError: shape ''[N]'' is invalid for input of size N', traits: [stage aot_eager_decomp_partition, raised in _check_with]}
- id: dda5d9f6
  compiler: inductor
  title: 'An error in view_as_dtype, expand and mul_ when the dtype is int8: attempting to expand a dimension of length 8 -> 1!'
  verdict: error
  version: 2.13.0+cpu
  signatures: [dda5d9f603271eef, ea8b3f35225b2daf]
  form: function
  causes:
  - {ops: [expand, view_as_dtype, write], complaint: 'error: BackendCompilerFailed: backend=''inductor'' raised: RuntimeError: expand: attempting to expand a dimension of length N -> N!', traits: [stage aot_eager, raised in _check_with]}
- id: dec7c542
  compiler: inductor
  title: reinplace_inplaceable_ops gives wrong values for setitem, flip and maximum
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [9eb02d41b22ce673, dec7c54249a01492]
  form: function
  causes:
  - {ops: [flip, maximum, write], complaint: wrong value, culprit: [reinplace_inplaceable_ops], traits: [stage inductor]}
- id: e33bc07f
  compiler: inductor
  title: 'dynamo.specialize_float raises an error for mod when shapes are dynamic: Invalid ranges [0:-0.500000000000000]'
  verdict: error
  version: 2.13.0+cpu
  signatures: [8fbaefde82d916f7, e33bc07f25149e12]
  form: function
  causes:
  - {ops: [mod], complaint: 'error: BackendCompilerFailed: backend=''inductor'' raised: ValueRangeError: Invalid ranges [N:N]', culprit: [dynamo.specialize_float], traits: [stage aot_eager, raised in __init__]}
- id: e895de72
  compiler: inductor
  title: 'remove_noop_ops raises an error for setitem, mul_ and select_scatter: one of the variables needed for gradient computation has been modified by an inplace operation'
  verdict: error
  version: 2.13.0+cpu
  signatures: [6b0825dcd48c3149, e895de72ee1bc114]
  form: function
  causes:
  - {ops: [scatter into a view, write], complaint: 'error: RuntimeError: one of the variables needed for gradient computation has been modified by an inplace operation: [torch.FloatTensor [N]], which is output N of torc', culprit: [remove_noop_ops], traits: [stage inductor, raised in _compiled_backward]}
- id: ebc7f1aa
  compiler: inductor
  title: cpp.threads gives wrong values for index_put_
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [d9642b9ef5e3525c, ebc7f1aa1c560b88]
  form: function
  causes:
  - {ops: [index_put], complaint: wrong value, culprit: [cpp.threads], traits: [stage inductor]}
- id: f37aa716
  compiler: inductor
  title: Wrong values from extendleft
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [27acde5bc67c9c05, 89636cdbdc1cdd43, adcf011a757b655f, f37aa71610e029c3]
  form: function
  causes:
  - {ops: [extendleft, extendleft, pop], complaint: wrong value, traits: [stage eager]}
  - {ops: [extendleft], complaint: wrong value, traits: [stage eager]}
- id: f3d64c3c
  compiler: inductor
  title: 'dynamo.specialize_int raises an error for bool and ceil when shapes are dynamic: fake ceil raises TypeError: must be real number, not SymBool'
  verdict: error
  version: 2.13.0+cpu
  signatures: [bf12e0f6ae6fed3a, f3d64c3cc6a87a37]
  form: function
  causes:
  - {ops: [bool, ceil], complaint: 'error: TorchRuntimeError: fake ceil raises TypeError: must be real number, not SymBool', culprit: [dynamo.specialize_int], traits: [stage eager, raised in unimplemented]}
- id: f725a202
  compiler: inductor
  title: reinplace_inplaceable_ops gives wrong values for select_scatter, add_ and as_strided
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [9b151ff7c84db2f4, f725a2023db3c929]
  form: function
  causes:
  - {ops: [as_strided, scatter into a view, write], complaint: wrong value, culprit: [reinplace_inplaceable_ops], traits: [stage inductor]}
- id: f7d3cfa1
  compiler: inductor
  title: cpp.simdlen gives wrong values for to
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [bd9baf36254141df, f7d3cfa1b2f79d59]
  form: function
  causes:
  - {ops: [arange, to], complaint: wrong value, culprit: [cpp.simdlen], traits: [stage inductor]}
- id: f95983ef
  compiler: inductor
  title: pattern unbind_stack_to_slices changes what shares memory for unbind, getitem and stack when normalization_pass is set and unbind_stack_to_slices_pass is set
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [343620c9a07c0803, f95983ef8be24625]
  form: function
  causes:
  - {ops: [], complaint: wrong aliasing, culprit: [pattern unbind_stack_to_slices], traits: [stage inductor, shares memory that it should not]}
- id: fba77bdf
  compiler: inductor
  title: A wrong structure from popitem and fromkeys when it is called again
  verdict: wrong
  version: 2.13.0+cpu
  signatures: [108034a0eb515838, fba77bdf6af44b32]
  form: function
  causes:
  - {ops: [fromkeys, popitem], complaint: wrong structure, traits: [stage eager, only in a later call]}
- id: 026cf90f
  compiler: onnxruntime
  title: TransposeOptimizer with TransposeOptimizer_CPUExecutionProvider raises an error for DequantizeLinear, Transpose and QuantizeLinear
  verdict: error
  version: 1.32.0
  signatures: [026cf90f9994e1ef, 221644a11f2c9ab9]
  causes:
  - {ops: [DequantizeLinear, Neg, Transpose, QuantizeLinear], complaint: 'error: Type Error: Type (tensor(...)) of output arg X of node X does not match expected type (tensor(...)).', edges: [[1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
- id: 03d53c0b
  compiler: onnxruntime
  title: 'Pad_Fusion raises an error when Pad''s data is empty: Invalid input shape'
  verdict: error
  version: 1.32.0
  signatures: [03d53c0ba0d3351b1625, 06596533150c7b4d, 19bebaf977e5b948, 59d879d465169474]
  causes:
  - {ops: ['Pad[constant]', AveragePool], complaint: 'error: pool_attributes.h:N onnxruntime::TensorShapeVector onnxruntime::PoolAttributes::SetOutputSize(...) const input_shape.Size[N] > N || input_shape[N] == N was fals', edges: [[0, 1]], culprit: [Pad_Fusion], trigger: empty}
  - {ops: ['Pad[constant]', MaxPool], complaint: 'error: pool_attributes.h:N onnxruntime::TensorShapeVector onnxruntime::PoolAttributes::SetOutputSize(...) const input_shape.Size[N] > N || input_shape[N] == N was fals', edges: [[0, 1]], culprit: [Pad_Fusion], trigger: empty}
- id: 0a2d3486
  compiler: onnxruntime
  title: Wrong values from Pow when the dtype is int64 and an input holds 9.01e+15
  verdict: wrong
  version: 1.32.0
  signatures: [0a2d3486728d6a6c]
  causes:
  - {ops: [Pow], complaint: wrong value}
- id: 0b414f81
  compiler: onnxruntime
  title: NoopElimination gives wrong values when the dtype is float64
  verdict: wrong
  version: 1.32.0
  signatures: [0b414f811135afa5d27b, 22eaf95f3e4895ed, 718cfab1f02268a5, 870d6f35dce95e14]
  causes:
  - {ops: [MatMul, Add, Identity], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [NoopElimination], trigger: dtype}
  - {ops: [MatMul, Add, Max], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [NoopElimination], trigger: dtype}
  - {ops: [MatMul, Add, Mul], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [NoopElimination], trigger: dtype}
  - {ops: [MatMul, Add, Neg], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [NoopElimination], trigger: dtype}
- id: 0d01628d
  compiler: onnxruntime
  title: 'An error in LayerNormalization when the dtype is float16 and LayerNormalization''s Scale is empty: const T* onnxruntime::OpKernelContext::Input(int) const Missing Input: c1'
  verdict: error
  version: 1.32.0
  signatures: [0d01628dc1a36343, 5f465dbb7db6cba9, f608481901afa8ef]
  causes:
  - {ops: [Atanh, LayerNormalization], complaint: 'error: op_kernel_context.h:N const T* onnxruntime::OpKernelContext::Input(...) const Missing Input: X', edges: [[0, 1]], traits: [empty constant]}
  - {ops: [LayerNormalization], complaint: 'error: op_kernel_context.h:N const T* onnxruntime::OpKernelContext::Input(...) const Missing Input: X', traits: [empty constant]}
  - {ops: [Neg, LayerNormalization], complaint: 'error: op_kernel_context.h:N const T* onnxruntime::OpKernelContext::Input(...) const Missing Input: X', edges: [[0, 1]], traits: [empty constant]}
- id: 0f780913
  compiler: onnxruntime
  title: TransposeOptimizer with TransposeOptimizer_CPUExecutionProvider gives wrong values for Transpose, Where, QuantizeLinear and DequantizeLinear
  verdict: wrong
  version: 1.32.0
  signatures: [0f7809138399e9e7, 741a50625596ee06, da81e6831c633079]
  causes:
  - {ops: [Transpose, Where, Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
  - {ops: [Transpose, Where, Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 3], [3, 4]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
- id: '11202167'
  compiler: onnxruntime
  title: 'SkipLayerNormFusion raises an error when LayerNormalization''s Scale is broadcast: Last dimension of gamma and input does not match'
  verdict: error
  version: 1.32.0
  signatures: [112021678e9e3a587b2f, 4544164909ec0f4f, 71d8cee590b82c6a]
  causes:
  - {ops: [Add, LayerNormalization], complaint: 'error: Last dimension of gamma and input does not match', edges: [[0, 1]], culprit: [SkipLayerNormFusion], trigger: LayerNormalization 1 broadcast}
- id: 15f2b7bc
  compiler: onnxruntime
  title: A wrong shape from Slice when Slice has steps=[-2]
  verdict: wrong
  version: 1.32.0
  signatures: [15f2b7bc91b1c07f]
  causes:
  - {ops: [Slice], complaint: wrong shape}
- id: 1a38f1c0
  compiler: onnxruntime
  title: 'QDQSelectorActionTransformer raises an error when the opset is 28: Validating no unexpected access using an invalid node_index'
  verdict: error
  version: 1.32.0
  signatures: [1a38f1c0530d31ad]
  causes:
  - {ops: [DequantizeLinear, MatMul], complaint: 'error: graph.h:N onnxruntime::Node* onnxruntime::Graph::NodeAtIndexImpl(...) const node_index < nodes_.size[N] was false. Validating no unexpected access using an inva', edges: [[0, 1]], culprit: [QDQSelectorActionTransformer]}
- id: 1bae137b
  compiler: onnxruntime
  title: 'FastGeluFusion raises an error for Pow, Mul, Add and Tanh: Node input ''t6'' is not a graph input, initializer, or output of a previous node'
  verdict: error
  version: 1.32.0
  signatures: [1bae137b4aacb7f2, 87d3c3e54095b47e]
  causes:
  - {ops: [Pow, Mul, Add, Mul, Tanh, Add, Mul, Mul, LeakyRelu, Transpose], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 7], [6, 7], [6, 9], [7, 8]], culprit: [FastGeluFusion]}
  - {ops: [Pow, Mul, Add, Mul, Tanh, Add, Mul, Mul, Neg, Neg], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 7], [6, 7], [6, 9], [7, 8]], culprit: [FastGeluFusion]}
- id: 1bd2a9d6
  compiler: onnxruntime
  title: 'TransposeOptimizer_CPUExecutionProvider raises an error when Resize has mode=cubic: ScalesValidation ''Cubic'' mode only supports: * 2-D inputs (''Bicubic'') or'
  verdict: error
  version: 1.32.0
  signatures: [1bd2a9d6d0946099, 3c00edd658fea67c0a83, 9ce69058b3eb1ddc]
  causes:
  - {ops: [Transpose, 'Resize[cubic]'], complaint: 'error: upsamplebase.h:N ScalesValidation ''Cubic'' mode only supports: * N-D inputs (''Bicubic'') or', edges: [[0, 1]], culprit: [TransposeOptimizer_CPUExecutionProvider]}
  - {ops: [Transpose, 'Resize[cubic]', Transpose], complaint: 'error: upsamplebase.h:N ScalesValidation ''Cubic'' mode only supports: * N-D inputs (''Bicubic'') or', edges: [[0, 1], [1, 2]], culprit: [TransposeOptimizer_CPUExecutionProvider]}
- id: 1caa197c
  compiler: onnxruntime
  title: 'QDQSelectorActionTransformer raises an error for DequantizeLinear, Transpose, AveragePool and QuantizeLinear: Scale and Zero-point must be a scalar'
  verdict: error
  version: 1.32.0
  signatures: [1caa197c7860b9be, f269d783980c87a6]
  causes:
  - {ops: [DequantizeLinear, Transpose, AveragePool, QuantizeLinear], complaint: 'error: Node X Op (QLinearAveragePool) [TypeInferenceError] Scale and Zero-point must be a scalar', edges: [[0, 1], [1, 2], [2, 3]], culprit: [QDQSelectorActionTransformer]}
- id: 1ce89b7c
  compiler: onnxruntime
  title: 'QDQS8ToU8Transformer raises an error when the opset is 21: output_dtype INT8 does not match y_zero_point type UINT8'
  verdict: error
  version: 1.32.0
  signatures: [1ce89b7cdcbb00a9200f, 618bf2ae2e17e3ff, 652bf2d9b6ed3c46, 87450e88e0623b98, 9f733652bffbff83]
  causes:
  - {ops: [DequantizeLinear, Reshape], complaint: 'error: Node X Op (QuantizeLinear) [TypeInferenceError] output_dtype X does not match y_zero_point type X.', edges: [[0, 1]], culprit: [QDQS8ToU8Transformer], trigger: opset}
  - {ops: [DequantizeLinear, Slice], complaint: 'error: Node X Op (QuantizeLinear) [TypeInferenceError] output_dtype X does not match y_zero_point type X.', edges: [[0, 1]], culprit: [QDQS8ToU8Transformer], trigger: opset}
  - {ops: [DequantizeLinear, Transpose], complaint: 'error: Node X Op (QuantizeLinear) [TypeInferenceError] output_dtype X does not match y_zero_point type X.', edges: [[0, 1]], culprit: [QDQS8ToU8Transformer], trigger: opset}
  - {ops: [DequantizeLinear, Unsqueeze], complaint: 'error: Node X Op (QuantizeLinear) [TypeInferenceError] output_dtype X does not match y_zero_point type X.', edges: [[0, 1]], culprit: [QDQS8ToU8Transformer], trigger: opset}
- id: 1df9229e
  compiler: onnxruntime
  title: 'GemmTransposeFusion raises an error when the result of Gemm is also an output: Failed to find node output or a constant initializer producing output: t3'
  verdict: error
  version: 1.32.0
  signatures: [02c3f92be96f39e2, 1df9229e067a1168cc21, 5c06827a76a15aab]
  causes:
  - {ops: [Transpose, Gemm, Transpose], complaint: 'error: RuntimeError: Failed to find node output or a constant initializer producing output: X.', edges: [[0, 1], [1, 2]], culprit: [GemmTransposeFusion], trigger: inner output}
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
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion], trigger: Add 1 rank}
- id: 3491029d
  compiler: onnxruntime
  title: Wrong values from ReduceProd when the dtype is int64 and an input holds 2147483654
  verdict: wrong
  version: 1.32.0
  signatures: [3491029dcd590143]
  causes:
  - {ops: [ReduceProd], complaint: wrong value}
- id: 371b1cd1
  compiler: onnxruntime
  title: 'ExpandElimination raises an error for MatMul and Expand when MatMul''s A is empty: Incompatible dimensions for matrix multiplication'
  verdict: error
  version: 1.32.0
  signatures: [371b1cd1e370966b, cf1c64f1251101a1, fb0f3fdc82c5e136]
  causes:
  - {ops: [Concat, Expand, MatMul], complaint: 'error: Node X Op (MatMul) [ShapeInferenceError] Incompatible dimensions for matrix multiplication', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, MatMul], complaint: 'error: Node X Op (MatMul) [ShapeInferenceError] Incompatible dimensions for matrix multiplication', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Mul, Expand, MatMul], complaint: 'error: Node X Op (MatMul) [ShapeInferenceError] Incompatible dimensions for matrix multiplication', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Neg, Expand, MatMul], complaint: 'error: Node X Op (MatMul) [ShapeInferenceError] Incompatible dimensions for matrix multiplication', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Sub, Expand, MatMul], complaint: 'error: Node X Op (MatMul) [ShapeInferenceError] Incompatible dimensions for matrix multiplication', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
- id: 39a20446
  compiler: onnxruntime
  title: 'FastGeluFusion raises an error when the input is a scalar: Input 0 is expected to have 1 or more dimensions, got 0'
  verdict: error
  version: 1.32.0
  signatures: [39a2044659c97ea7297b, ab013dd2032bff41, aec9306d5b6d08ae]
  causes:
  - {ops: [Pow, Mul, Add, Mul, Tanh, Add, Mul, Mul, Neg], complaint: 'error: Input N is expected to have N or more dimensions, got N', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 7], [6, 7], [7, 8]], culprit: [FastGeluFusion], trigger: scalar}
- id: 3d74d3c0
  compiler: onnxruntime
  title: MatmulTransposeFusion gives wrong values when MatMul's B is a vector
  verdict: wrong
  version: 1.32.0
  signatures: [2e342865ff0ef045, 3d74d3c0e6466711e326, 586195e286acbe33, a89fab86608d179d, b30aa6eb41b77c27, b3cc303690782efc, c9fa27530a54f84b]
  causes:
  - {ops: ['Resize[nearest]', GatherND, Transpose, MatMul], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [MatmulTransposeFusion], trigger: MatMul 1 rank}
  - {ops: [Transpose, Add, MatMul], complaint: wrong value, edges: [[0, 2]], culprit: [MatmulTransposeFusion], trigger: MatMul 1 rank}
  - {ops: [Transpose, MatMul], complaint: wrong value, edges: [[0, 1]], culprit: [MatmulTransposeFusion], trigger: MatMul 1 rank}
  - {ops: [Transpose, MatMul, Add], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [MatmulTransposeFusion]}
  - {ops: [Transpose, MatMul, Mul], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [MatmulTransposeFusion]}
- id: 3ee0e89d
  compiler: onnxruntime
  title: 'A crash in Einsum when Einsum''s operand is empty: Floating point exception'
  verdict: crash
  version: 1.32.0
  signatures: [3ee0e89ddf72a695]
  causes:
  - {ops: [Einsum], complaint: 'crash: killed by SIGFPE: Floating point exception'}
- id: 4041ec5b
  compiler: onnxruntime
  title: 'QDQSelectorActionTransformer raises an error for DequantizeLinear, AveragePool and QuantizeLinear when the dtype is uint8: QLinearGlobalAveragePool parameter out of computation range!'
  verdict: error
  version: 1.32.0
  signatures: [4041ec5b65ef0430]
  causes:
  - {ops: [DequantizeLinear, AveragePool, QuantizeLinear], complaint: 'error: QLinearGlobalAveragePool parameter out of computation range!', edges: [[0, 1], [1, 2]], culprit: [QDQSelectorActionTransformer]}
- id: 4144fae8
  compiler: onnxruntime
  title: QDQSelectorActionTransformer raises an error when AveragePool has dilations=[2, 1]
  verdict: error
  version: 1.32.0
  signatures: [3c305ede542b2920, 4144fae88b7b5b8e, 68c8ecd26db76c4413ac]
  causes:
  - {ops: [DequantizeLinear, AveragePool, QuantizeLinear], complaint: 'error: InvalidGraph: This is an invalid model. In Node, ("", QLinearAveragePool, "com.microsoft", N) : ("X": tensor(...),"X": tensor(...),"X": tensor(...),"X": tensor(', edges: [[0, 1], [1, 2]], culprit: [QDQSelectorActionTransformer]}
  - {ops: [DequantizeLinear, AveragePool, QuantizeLinear], complaint: 'error: InvalidGraph: This is an invalid model. In Node, ("", QLinearAveragePool, "com.microsoft", N) : ("X": tensor(...),"X": tensor(...),"X-X-NNNac8Nbb1Na": tensor(..', edges: [[0, 1], [1, 2]], culprit: [QDQSelectorActionTransformer]}
- id: 5068e2ac
  compiler: onnxruntime
  title: QDQPropagationTransformer raises an error when the dtype is int32
  verdict: error
  version: 1.32.0
  signatures: [0a65a6c9ac350832, 5068e2ac774f1b99ae9a, 6b4b19416c24a6d5]
  causes:
  - {ops: [Transpose, QuantizeLinear, Where, Transpose, QuantizeLinear], complaint: 'error: Type Error: Type (tensor(...)) of output arg X of node X does not match expected type (tensor(...)).', edges: [[0, 1], [2, 3], [3, 4]], culprit: [QDQPropagationTransformer], trigger: dtype}
- id: 57f2d5fe
  compiler: onnxruntime
  title: 'QDQS8ToU8Transformer raises an error for QuantizeLinear and DequantizeLinear: For per axis quantization, x_zero_point must be null or 1D tensor with size 2'
  verdict: error
  version: 1.32.0
  signatures: [57f2d5fed3ecb7d8, e58670bed76a0e8d]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear], complaint: 'error: quantize_linear.cc: was false. For per axis quantization, x_zero_point must be null or ND tensor with size N', edges: [[0, 1]], culprit: [QDQS8ToU8Transformer]}
- id: 58005c4f
  compiler: onnxruntime
  title: 'SimplifiedLayerNormFusion raises an error for the chain from Pow to Transpose when Pow''s exponent is broadcast: perm size: 2 does not match input rank: 1'
  verdict: error
  version: 1.32.0
  signatures: [58005c4f7a4254a8, f0e52592e7c8913e]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul, Transpose], complaint: 'error: perm size: N does not match input rank: N', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6]], culprit: [SimplifiedLayerNormFusion]}
- id: 5af17274
  compiler: onnxruntime
  title: QDQPropagationTransformer gives wrong values when the result of Where is also an output
  verdict: wrong
  version: 1.32.0
  signatures: [27bb57fdda9addd1, 5af1727463cba029c95a, 778c01a7fb999f93, e623c46edd32be5e]
  causes:
  - {ops: [Transpose, QuantizeLinear, Concat, Transpose, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [2, 3], [3, 4]], culprit: [QDQPropagationTransformer], trigger: inner output}
  - {ops: [Transpose, QuantizeLinear, Neg, Transpose, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [2, 3], [3, 4]], culprit: [QDQPropagationTransformer], trigger: inner output}
  - {ops: [Transpose, QuantizeLinear, Where, Transpose, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [2, 3], [3, 4]], culprit: [QDQPropagationTransformer], trigger: inner output}
  - {ops: [Where, Transpose, QuantizeLinear, Transpose, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [3, 4]], culprit: [QDQPropagationTransformer], trigger: inner output}
- id: 5c97d62e
  compiler: onnxruntime
  title: An error in GroupNormalization when GroupNormalization's X is empty
  verdict: error
  version: 1.32.0
  signatures: [5c97d62e39ede0b5]
  causes:
  - {ops: [GroupNormalization], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) size != N && (input_shape_size % size) == N was false. The input tensor cannot be reshaped to '}
- id: 5e89f7f0
  compiler: onnxruntime
  title: TransposeOptimizer with TransposeOptimizer_CPUExecutionProvider gives wrong values when the result of Split is also an output
  verdict: wrong
  version: 1.32.0
  signatures: [5e89f7f0797e5290, 8af8a75f255be514]
  causes:
  - {ops: [Split, Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
- id: 5f0952b2
  compiler: onnxruntime
  title: ExpandElimination gives a wrong shape for MatMul and Expand when MatMul's A is empty
  verdict: wrong
  version: 1.32.0
  signatures: [1e3b13e7097699261463, 44ac55fb7bef1cf5, 45ccc4718889d847, 4c7919b6c41bf72b, 5f0952b23a317b82, 6da072a76cf7051f, 70504118276cbf74, 9028f04617b0d8fb, ac2b0b1c3050a3dd, c7cd869b632f86d3, d70e18b461e74b98, d9bb0145ce3e9069, e06f398d45635260, f257220170e61784]
  causes:
  - {ops: [Add, Expand, Neg], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Cast, Expand, Neg], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Cast, Expand, Split], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Abs], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Asin], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Cast], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Ceil], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Clip], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Concat], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Cos], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Div], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Expand], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Identity], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, LeakyRelu], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, LogSoftmax], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Max], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Mean], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Neg], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, 'Pad[constant]'], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, QuantizeLinear], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, ReduceProd], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination], trigger: MatMul 1 value}
  - {ops: [MatMul, Expand, Relu], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Reshape], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Sigmoid], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Softmax], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Sqrt], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Sub], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Tanh], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Transpose], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [MatMul, Expand, Unsqueeze], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Neg, Expand, Concat], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Neg, Expand, Neg], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Neg, Expand, ReduceSum], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Tanh, Expand, ReduceSum], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
- id: 6144e98b
  compiler: onnxruntime
  title: 'ExpandElimination raises an error for MatMul, Expand and Split: Mismatch between the sum of ''split'' (0) and the split dimension of the input (1)'
  verdict: error
  version: 1.32.0
  signatures: [6144e98b99ad282f, 8a5af57d5f74e605, 99ae9b69fb6a626f]
  causes:
  - {ops: [MatMul, Expand, Split], complaint: 'error: Node X Op (Split) [ShapeInferenceError] Mismatch between the sum of ''split'' [N] and the split dimension of the input [N]', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Neg, Expand, Split], complaint: 'error: Node X Op (Split) [ShapeInferenceError] Mismatch between the sum of ''split'' [N] and the split dimension of the input [N]', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [ReduceMax, Expand, Split], complaint: 'error: Node X Op (Split) [ShapeInferenceError] Mismatch between the sum of ''split'' [N] and the split dimension of the input [N]', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
  - {ops: [Sum, Expand, Split], complaint: 'error: Node X Op (Split) [ShapeInferenceError] Mismatch between the sum of ''split'' [N] and the split dimension of the input [N]', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
- id: '62529336'
  compiler: onnxruntime
  title: LayerNormFusionL1 gives wrong values when Sub's first operand comes from ReduceMean
  verdict: wrong
  version: 1.32.0
  signatures: [340f6bc7be519675, 5f0529f3f815c3a8, 62529336bd6c1965f719, ad8d7fc0d4ff3d33, b8f01f197e6cd8eb]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: imprecise value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], trigger: Sub order}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1]}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], trigger: Sub order}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL2], trigger: Sub order}
- id: 62cd3192
  compiler: onnxruntime
  title: DoubleQDQPairsRemover gives wrong values when QuantizeLinear's y_scale is 0.125 and QuantizeLinear's y_scale is 0.125
  verdict: wrong
  version: 1.32.0
  signatures: [1e7e8d148fa4366e, 62cd319254dedc3c0e5e, 92d587744f93f895]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [DoubleQDQPairsRemover], trigger: QuantizeLinear 1 value}
- id: 6463c6c6
  compiler: onnxruntime
  title: 'ReshapeFusion raises an error when Reshape''s data is empty: Invalid Target shape product of 0'
  verdict: error
  version: 1.32.0
  signatures: [305d17847e4a4b63, 3ee89a3f46461b46, 5aae580b660d1cd2, 6463c6c6c0ec24774443]
  causes:
  - {ops: [Add, Shape, Gather, Unsqueeze, Shape, Gather, Unsqueeze, Concat, Reshape], complaint: 'error: Node X Op (Reshape) [ShapeInferenceError] Invalid Target shape product of N. Product cannot be N in combination with N', edges: [[0, 4], [0, 8], [1, 2], [2, 3], [3, 7], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [ReshapeFusion]}
  - {ops: [Concat, Reshape], complaint: 'error: Node X Op (Reshape) [ShapeInferenceError] Invalid Target shape product of N. Product cannot be N in combination with N', edges: [[0, 1]], culprit: [ReshapeFusion]}
  - {ops: [Concat, Reshape], complaint: 'error: Node X Op (Reshape) [ShapeInferenceError] Invalid Target shape product of N. Product cannot be N in combination with N', edges: [[0, 1]], culprit: [ReshapeFusion], trigger: empty}
  - {ops: [Shape, Gather, Reshape, Shape, Gather, Reshape, Concat, Reshape], complaint: 'error: Node X Op (Reshape) [ShapeInferenceError] Invalid Target shape product of N. Product cannot be N in combination with N', edges: [[0, 1], [1, 2], [2, 6], [3, 4], [4, 5], [5, 6], [6, 7]], culprit: [ReshapeFusion]}
- id: 69162d40
  compiler: onnxruntime
  title: ExpandElimination raises an error for MatMul, Expand and Reshape when MatMul's A is empty
  verdict: error
  version: 1.32.0
  signatures: [45987b37287898ca, 69162d407840e73d]
  causes:
  - {ops: [MatMul, Expand, Reshape], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) input_shape_size == requested_shape_size was false. The input tensor cannot be reshaped to the', edges: [[0, 1], [1, 2]], culprit: [ExpandElimination]}
- id: 69ce5593
  compiler: onnxruntime
  title: 'Level1_RuleBasedTransformer raises an error for Not and Where: Node input ''t0'' is not a graph input, initializer, or output of a previous node'
  verdict: error
  version: 1.32.0
  signatures: [69ce5593f2cdda8c, a7c59e89fd69a679]
  causes:
  - {ops: [Not, Where], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 1]], culprit: [Level1_RuleBasedTransformer]}
- id: 6b2e4a49
  compiler: onnxruntime
  title: ClipQuantRewrite gives wrong values when Clip's max is 0.6192017 and QuantizeLinear's y_zero_point is 9
  verdict: wrong
  version: 1.32.0
  signatures: [0f92fc0548344a0e, 50181a383d72a4e5, 6b2e4a49b28c4c1b9937, 9b31bb5c7bda5f42]
  causes:
  - {ops: [Abs, Clip, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [ClipQuantRewrite], trigger: QuantizeLinear 2 value}
  - {ops: [Conv, Clip, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [ClipQuantRewrite], trigger: QuantizeLinear 2 value}
- id: 6d58f5a4
  compiler: onnxruntime
  title: Wrong values from Shrink when the dtype is float64 and the inputs have certain values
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
- id: 6f29975f
  compiler: onnxruntime
  title: 'LayerNormFusionL1 raises an error for the chain from ReduceMean to Mul: Node input ''t6'' is not a graph input, initializer, or output of a previous node'
  verdict: error
  version: 1.32.0
  signatures: [6f29975fec926e10, ccff841624aa7b1c]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1]}
- id: 6fbc01bb
  compiler: onnxruntime
  title: 'QDQSelectorActionTransformer raises an error for DequantizeLinear, AveragePool and QuantizeLinear when the dtype is uint8: Scale and Zero-point must be a scalar'
  verdict: error
  version: 1.32.0
  signatures: [6fbc01bb2acebf84]
  causes:
  - {ops: [DequantizeLinear, AveragePool, QuantizeLinear], complaint: 'error: Node X Op (QLinearAveragePool) [TypeInferenceError] Scale and Zero-point must be a scalar', edges: [[0, 1], [1, 2]], culprit: [QDQSelectorActionTransformer]}
- id: 762c9139
  compiler: onnxruntime
  title: LayerNormFusionL1 gives wrong values when ReduceMean has keepdims=0
  verdict: wrong
  version: 1.32.0
  signatures: [50c8dfb39ed80bea, 762c9139dfd2facb023f, e7ad173a2b196801]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: imprecise value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], traits: [keepdims], trigger: ReduceMean.keepdims}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], traits: [keepdims], trigger: ReduceMean.keepdims}
- id: 76b11fde
  compiler: onnxruntime
  title: GeluFusionL2 gives a wrong shape when Mul's B has one element but rank 1
  verdict: wrong
  version: 1.32.0
  signatures: [2b7a8bcac8cd2125, 76b11fde2dc51dc9ff1b, f1a6d2e9925beeb1]
  causes:
  - {ops: [Div, Erf, Add, Mul, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 4], [3, 4]], culprit: [GeluFusionL2], trigger: Mul 1 rank}
- id: 7a4ac166
  compiler: onnxruntime
  title: GeluFusionL2 gives a wrong shape when Add's B has one element but rank 1
  verdict: wrong
  version: 1.32.0
  signatures: [2b7a8bcac8cd2125, 7a4ac166bc25437e777c, f1a6d2e9925beeb1]
  causes:
  - {ops: [Div, Erf, Add, Mul, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 4], [3, 4]], culprit: [GeluFusionL2], trigger: Add 1 rank}
- id: 7a507bd8
  compiler: onnxruntime
  title: TransposeOptimizer with TransposeOptimizer_CPUExecutionProvider gives wrong values for Pad, Transpose, QuantizeLinear and DequantizeLinear
  verdict: wrong
  version: 1.32.0
  signatures: [615292bdbfa2cba2, 7a507bd8b58cd430, 95da77d19225a7a9, b7ab0a3df9977154]
  causes:
  - {ops: ['Pad[constant]', Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
  - {ops: ['Pad[edge]', Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
- id: 7aee09b7
  compiler: onnxruntime
  title: ClipQuantRewrite gives wrong values when Clip's max is 0.6192017 and QuantizeLinear's y_zero_point is 9
  verdict: wrong
  version: 1.32.0
  signatures: [0f92fc0548344a0e, 7aee09b761931645880c, 8d340fa7adfe29d4, 9b31bb5c7bda5f42, d3937c8e7f5893c0]
  causes:
  - {ops: [Abs, Clip, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [ClipQuantRewrite], trigger: Clip 2 value}
  - {ops: [Neg, Clip, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [ClipQuantRewrite], trigger: Clip 2 value}
  - {ops: [Reshape, Clip, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [ClipQuantRewrite], trigger: Clip 2 value}
- id: 7d9aff16
  compiler: onnxruntime
  title: 'SimplifiedLayerNormFusion raises an error for the chain from Pow to Mul: axis -1 is not in valid range [-0,-1]'
  verdict: error
  version: 1.32.0
  signatures: [7d9aff16e4e96f47, a568bc09220723b7]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: 'error: Node X Op (SimplifiedLayerNormalization) [ShapeInferenceError] axis N is not in valid range [N]', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion]}
- id: 80c5c03e
  compiler: onnxruntime
  title: An error in MatMul when the dtype is uint64 and MatMul's A is empty
  verdict: error
  version: 1.32.0
  signatures: [80c5c03ec2b60ae4]
  causes:
  - {ops: [MatMul], complaint: 'error: tensor.h:N T* onnxruntime::Tensor::MutableData[N] utils::IsPrimitiveDataType<T>(dtype_) was false. Tensor type mismatch. T !=X'}
- id: 8621d010
  compiler: onnxruntime
  title: Wrong values from ReduceSumSquare when the dtype is int64 and an input holds 2147483650
  verdict: wrong
  version: 1.32.0
  signatures: [8621d0108948c404]
  causes:
  - {ops: [ReduceSumSquare], complaint: wrong value}
- id: 87f9acbd
  compiler: onnxruntime
  title: 'TransposeOptimizer_CPUExecutionProvider raises an error when Resize has mode=linear: ScalesValidation ''Linear'' mode only supports: * 2-D inputs or'
  verdict: error
  version: 1.32.0
  signatures: [4fe996dda3bea02642e1, 87f9acbdf3fd2101]
  causes:
  - {ops: [Transpose, 'Resize[linear]', Transpose], complaint: 'error: upsamplebase.h:N ScalesValidation ''Linear'' mode only supports: * N-D inputs or', edges: [[0, 1], [1, 2]], culprit: [TransposeOptimizer_CPUExecutionProvider]}
- id: 89496a4d
  compiler: onnxruntime
  title: ReluQuantRewrite gives wrong values when QuantizeLinear's y_scale is not a constant
  verdict: wrong
  version: 1.32.0
  signatures: [5a5ffdcc37670c1b, 89496a4dac6ed850336d, ce7ecff8c11255c1]
  causes:
  - {ops: [Relu, QuantizeLinear], complaint: wrong value, edges: [[0, 1]], culprit: [ReluQuantRewrite], trigger: QuantizeLinear 1 value}
- id: 8f0e5238
  compiler: onnxruntime
  title: 'BiasSkipLayerNormFusion raises an error for MatMul, Add and LayerNormalization: last two dimensions of skip needs to be same as input'
  verdict: error
  version: 1.32.0
  signatures: [8f0e5238d5942f15, ac11678fb37b0fd9]
  causes:
  - {ops: [MatMul, Add, Add, LayerNormalization], complaint: 'error: last two dimensions of skip needs to be same as input', edges: [[0, 1], [1, 2], [2, 3]], culprit: [BiasSkipLayerNormFusion]}
- id: 907d9a3a
  compiler: onnxruntime
  title: 'LayerNormFusionL2 raises an error for the chain from ReduceMean to Reshape: The input tensor cannot be reshaped to the requested shape'
  verdict: error
  version: 1.32.0
  signatures: [907d9a3ab32c6d91, cade86c5fc6de88b]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add, Reshape], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) input_shape_size == requested_shape_size was false. The input tensor cannot be reshaped to the', edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9]], culprit: [LayerNormFusionL2]}
- id: 94a41d3f
  compiler: onnxruntime
  title: 'LayerNormFusionL1 raises an error when ReduceMean''s data is broadcast: The input tensor cannot be reshaped to the requested shape'
  verdict: error
  version: 1.32.0
  signatures: [243a48a2409fd9ee, 6d41263456468564, 94a41d3f8fc548c5703e, 9a2f9c10ac553821, c0c1375982c4d555]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add, Reshape], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) input_shape_size == requested_shape_size was false. The input tensor cannot be reshaped to the', edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9]], culprit: [LayerNormFusionL1]}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add, Reshape], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) input_shape_size == requested_shape_size was false. The input tensor cannot be reshaped to the', edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9]], culprit: [LayerNormFusionL1], trigger: ReduceMean 0 broadcast}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add, Reshape], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) size != N && (input_shape_size % size) == N was false. The input tensor cannot be reshaped to ', edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9]], culprit: [LayerNormFusionL1]}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add, Reshape], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) size != N && (input_shape_size % size) == N was false. The input tensor cannot be reshaped to ', edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9]], culprit: [LayerNormFusionL1], trigger: ReduceMean 0 broadcast}
- id: 9bc2e745
  compiler: onnxruntime
  title: ReshapeFusion raises an error for Reshape
  verdict: error
  version: 1.32.0
  signatures: [9bc2e745bc212970, dc1b99905411e2cf]
  causes:
  - {ops: [Reshape, Reshape], complaint: 'error: reshape_helper.h:N onnxruntime::ReshapeHelper::ReshapeHelper(...) input_shape_size == requested_shape_size was false. The input tensor cannot be reshaped to the', edges: [[0, 1]], culprit: [ReshapeFusion]}
- id: 9fb3bcfc
  compiler: onnxruntime
  title: TransposeOptimizer with TransposeOptimizer_CPUExecutionProvider gives wrong values for Gather, Transpose, QuantizeLinear and DequantizeLinear
  verdict: wrong
  version: 1.32.0
  signatures: [2903f9749bf64017, 9fb3bcfcf8a74e82]
  causes:
  - {ops: [Gather, Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
- id: a06a0708
  compiler: onnxruntime
  title: 'QDQSelectorActionTransformer raises an error when a dimension has size 1: QLinearGlobalAveragePool parameter out of computation range!'
  verdict: error
  version: 1.32.0
  signatures: [4d6e9f86fdeaf5b2, a06a0708f7148db3]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, AveragePool, QuantizeLinear], complaint: 'error: QLinearGlobalAveragePool parameter out of computation range!', edges: [[0, 1], [1, 2], [2, 3]], culprit: [QDQSelectorActionTransformer]}
- id: acefd6d5
  compiler: onnxruntime
  title: 'QDQSelectorActionTransformer raises an error when the dtype is float16: Type ''tensor(float16)'' of input parameter (c2) of operator (QLinearConcat) in node () is invalid'
  verdict: error
  version: 1.32.0
  signatures: [acefd6d524762472]
  causes:
  - {ops: [DequantizeLinear, Concat, QuantizeLinear], complaint: 'error: InvalidGraph: This is an invalid model. Type Error: Type ''tensor(...)'' of input parameter X of operator (QLinearConcat) in node X is invalid.', edges: [[0, 1], [1, 2]], culprit: [QDQSelectorActionTransformer]}
- id: aed031e7
  compiler: onnxruntime
  title: QDQPropagationTransformer raises an error when the opset is 21
  verdict: error
  version: 1.32.0
  signatures: [3b0910c0661fc9a6, 5719ce516496af57, aed031e7e0be497bb4be]
  causes:
  - {ops: [DequantizeLinear, Transpose], complaint: 'error: NotImplemented: Could not find an implementation for OP(...) node with name ''X''', edges: [[0, 1]], culprit: [QDQPropagationTransformer]}
  - {ops: [DequantizeLinear, Transpose], complaint: 'error: NotImplemented: Could not find an implementation for OP(...) node with name ''X''', edges: [[0, 1]], culprit: [QDQPropagationTransformer], trigger: opset}
- id: b02d9c7f
  compiler: onnxruntime
  title: ReshapeFusion gives wrong values for Reshape
  verdict: wrong
  version: 1.32.0
  signatures: [b02d9c7fffe36a6a, cfea275af66dda6a]
  causes:
  - {ops: [Reshape, Reshape], complaint: wrong value, edges: [[0, 1]], culprit: [ReshapeFusion]}
- id: b2f18eee
  compiler: onnxruntime
  title: SkipLayerNormFusion gives wrong values when LayerNormalization has axis=0
  verdict: wrong
  version: 1.32.0
  signatures: [a0b4d136aeea13ea, b2f18eee305db33707e7, c5953eeacd495ca6, d7809ce4959ee6a2]
  causes:
  - {ops: [Add, LayerNormalization], complaint: wrong value, edges: [[0, 1]], culprit: [SkipLayerNormFusion]}
  - {ops: [Add, LayerNormalization], complaint: wrong value, edges: [[0, 1]], culprit: [SkipLayerNormFusion], trigger: LayerNormalization.axis}
  - {ops: [Add, LayerNormalization, Conv], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [SkipLayerNormFusion], trigger: LayerNormalization.axis}
  - {ops: [Add, LayerNormalization, Neg], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [SkipLayerNormFusion], trigger: LayerNormalization.axis}
  - {ops: [Add, LayerNormalization, Softmax], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [SkipLayerNormFusion], trigger: LayerNormalization.axis}
- id: b44ce1a9
  compiler: onnxruntime
  title: DoubleQDQPairsRemover gives wrong values when QuantizeLinear's y_scale is 1.0 and QuantizeLinear's y_zero_point is 9
  verdict: wrong
  version: 1.32.0
  signatures: [1e7e8d148fa4366e, 92d587744f93f895, b44ce1a90418203eb028]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [DoubleQDQPairsRemover], trigger: QuantizeLinear 2 value}
- id: b9f01386
  compiler: onnxruntime
  title: LayerNormFusionL1 gives wrong values when Pow's first operand is an input or a constant
  verdict: wrong
  version: 1.32.0
  signatures: [340f6bc7be519675, ad8d7fc0d4ff3d33, b9f013869d619ff33086]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: imprecise value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], trigger: Pow order}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], trigger: Pow order}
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
  signatures: [350b1fc7bd77d156, a4f6605d64fe2d4e, c03af9fb7796fbfd, ca69dd0ce0ec56fa]
  causes:
  - {ops: [Reshape, Reshape], complaint: 'error: Type Error: Type (tensor(...)) of output arg X of node X does not match expected type (tensor(...)).', edges: [[0, 1]], culprit: [ReshapeFusion]}
  - {ops: [Reshape, Squeeze], complaint: 'error: Type Error: Type (tensor(...)) of output arg X of node X does not match expected type (tensor(...)).', edges: [[0, 1]], culprit: [ReshapeFusion]}
  - {ops: [Reshape, Unsqueeze], complaint: 'error: Type Error: Type (tensor(...)) of output arg X of node X does not match expected type (tensor(...)).', edges: [[0, 1]], culprit: [ReshapeFusion]}
- id: c2e85ade
  compiler: onnxruntime
  title: Wrong values from ReduceSum when the dtype is int64 and an input holds 4.61e+18
  verdict: wrong
  version: 1.32.0
  signatures: [c2e85ade712d8248]
  causes:
  - {ops: [ReduceL1], complaint: wrong value}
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
- id: cba68ae8
  compiler: onnxruntime
  title: 'An error in LRN: == 4 was false'
  verdict: error
  version: 1.32.0
  signatures: [cba68ae89f828355]
  causes:
  - {ops: [LRN], complaint: 'error: lrn.cc: == N was false.'}
- id: cbe6cb0a
  compiler: onnxruntime
  title: 'QDQSelectorActionTransformer crashes for DequantizeLinear and MatMul when the dtype is uint8 and the dtype is int8: Segmentation fault'
  verdict: crash
  version: 1.32.0
  signatures: [cbe6cb0ad7543879]
  causes:
  - {ops: [DequantizeLinear, DequantizeLinear, MatMul], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 2], [1, 2]], culprit: [QDQSelectorActionTransformer]}
- id: cea9ab05
  compiler: onnxruntime
  title: 'DivMulFusion raises an error when Div''s first operand is an input or a constant and Div''s A is 1.0: Node input ''v5'' is not a graph input, initializer, or output of a previous node'
  verdict: error
  version: 1.32.0
  signatures: [23e26d2820101910, 2b99b828257de9f2, cea9ab05dce527ef467b, d3757e2f0a571a0d]
  causes:
  - {ops: [Dropout, Div, Mul], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 2], [1, 2]], culprit: [DivMulFusion], trigger: Div order}
  - {ops: [Reshape, Dropout, Div, Mul], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 1], [1, 3], [2, 3]], culprit: [DivMulFusion], trigger: Div order}
  - {ops: [Squeeze, Dropout, Div, Mul], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 1], [1, 3], [2, 3]], culprit: [DivMulFusion], trigger: Div order}
- id: cedc3c40
  compiler: onnxruntime
  title: LayerNormFusionL1 gives wrong values when Pow's exponent is not a constant
  verdict: wrong
  version: 1.32.0
  signatures: [340f6bc7be519675, 5f0529f3f815c3a8, ad8d7fc0d4ff3d33, b8f01f197e6cd8eb, cedc3c40f2051779d988]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: imprecise value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], trigger: Pow 1 value}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], trigger: Pow 1 value}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL2], trigger: Pow 1 value}
- id: cedcaefd
  compiler: onnxruntime
  title: QDQSelectorActionTransformer gives wrong values for DequantizeLinear and MatMul when the dtype is uint8 and the dtype is int8
  verdict: wrong
  version: 1.32.0
  signatures: [cedcaefdf6dbf88c]
  causes:
  - {ops: [DequantizeLinear, DequantizeLinear, MatMul], complaint: wrong value, edges: [[0, 2], [1, 2]], culprit: [QDQSelectorActionTransformer]}
- id: d1cdb559
  compiler: onnxruntime
  title: 'LayerNormFusionL2 raises an error for the chain from ReduceMean to Conv when Mul''s B has one element but rank 1 and Add''s B has one element but rank 1: Input channels C is not equal to kernel channels * group'
  verdict: error
  version: 1.32.0
  signatures: [728d205a80351c8d, d1cdb559021bc51e]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add, Conv], complaint: 'error: Input channels C is not equal to kernel channels * group. C: N kernel channels: N group: N', edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9]], culprit: [LayerNormFusionL2]}
- id: d212c3c9
  compiler: onnxruntime
  title: QDQSelectorActionTransformer raises an error for DequantizeLinear and MatMul when the dtype is int8
  verdict: error
  version: 1.32.0
  signatures: [d212c3c98c2dc9be]
  causes:
  - {ops: [DequantizeLinear, DequantizeLinear, MatMul], complaint: 'error: dynamic_quantize_matmul.cc: was false. MatMulIntegerToFloat : input a zero point must be a scalar or ND tensor of size N. Per-Channel is not supported yet.', edges: [[0, 2], [1, 2]], culprit: [QDQSelectorActionTransformer]}
- id: d5ddadda
  compiler: onnxruntime
  title: QuickGeluFusion gives a wrong shape when Mul's B has one element but rank 1
  verdict: wrong
  version: 1.32.0
  signatures: [14ba6f7f8a123623, c4c561eac47fa946, d5ddadda7d4d70cb84cc]
  causes:
  - {ops: [Mul, Sigmoid, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2]], culprit: [QuickGeluFusion], trigger: Mul 1 rank}
- id: e4efc0ec
  compiler: onnxruntime
  title: SimplifiedLayerNormFusion gives a wrong shape when Pow's exponent has one element but rank 2
  verdict: wrong
  version: 1.32.0
  signatures: [2b5033432017afbd, acfad72adc66dfba, e4efc0ec355f09e5d8dc]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion], trigger: Pow 1 rank}
- id: e656b6c2
  compiler: onnxruntime
  title: 'LayerNormFusionL2 raises an error for the chain from ReduceMean to Mul: Node input ''t9'' is not a graph input, initializer, or output of a previous node'
  verdict: error
  version: 1.32.0
  signatures: [cba204d6bd8ef08a, e656b6c2101d7a37]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL2]}
- id: e8d18796
  compiler: onnxruntime
  title: 'SimplifiedLayerNormFusion raises an error for the chain from Pow to ReduceMin when Pow''s exponent is broadcast: int64_t onnxruntime::HandleNegativeAxis(int64_t, int64_t) IsAxisInRange(axis, tensor_rank) was …'
  verdict: error
  version: 1.32.0
  signatures: [83fedb01047d52f3, 8fe8e6e9fa194ef1, e8d187969bc733e9]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul, CumSum], complaint: 'error: common.h:N T onnxruntime::HandleNegativeAxis(...) IsAxisInRange(...) was false. axis N is not in valid range [N]', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6]], culprit: [SimplifiedLayerNormFusion]}
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul, ReduceMax], complaint: 'error: common.h:N T onnxruntime::HandleNegativeAxis(...) IsAxisInRange(...) was false. axis N is not in valid range [N]', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6]], culprit: [SimplifiedLayerNormFusion]}
- id: e95d3605
  compiler: onnxruntime
  title: Wrong values from Einsum when the dtype is int64 and an input holds 5.08e+17
  verdict: wrong
  version: 1.32.0
  signatures: [e95d360509338dfd]
  causes:
  - {ops: [Einsum], complaint: wrong value}
- id: e9792b4a
  compiler: onnxruntime
  title: LayerNormFusionL1 raises an error when the dtype is int32
  verdict: error
  version: 1.32.0
  signatures: [348301cc757f90e4, 82be534fbff4ac2c, e9792b4afad54ce2da90]
  causes:
  - {ops: [Cast, ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: 'error: InvalidGraph: This is an invalid model. Type Error: Type ''tensor(...)'' of input parameter X of operator (LayerNormalization) in node X is invalid.', edges: [[0, 1], [0, 2], [1, 2], [2, 3], [2, 7], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9]], culprit: [LayerNormFusionL1], trigger: dtype}
- id: eaa45e2d
  compiler: onnxruntime
  title: TransposeOptimizer with TransposeOptimizer_CPUExecutionProvider gives wrong values when the result of Neg is also an output
  verdict: wrong
  version: 1.32.0
  signatures: [087d6b2f219edebe, 0b59781f872feb0a, 2a9d275e3a6c99f2, 2caee26f9901a1c7, aa109c6acf14861b, eaa45e2dc6d90bfd]
  causes:
  - {ops: [Cast, Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
  - {ops: [DequantizeLinear, Concat, Transpose, QuantizeLinear], complaint: wrong value, edges: [[1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
  - {ops: [DequantizeLinear, Neg, Transpose, QuantizeLinear], complaint: wrong value, edges: [[1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
  - {ops: [DequantizeLinear, Transpose, Add, Transpose, QuantizeLinear], complaint: wrong value, edges: [[1, 2], [2, 3], [2, 4]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
  - {ops: [DequantizeLinear, Transpose, Neg, Transpose, QuantizeLinear], complaint: wrong value, edges: [[1, 2], [2, 3], [2, 4]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
  - {ops: [LayerNormalization, Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
  - {ops: [Neg, Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
- id: ef6f0aca
  compiler: onnxruntime
  title: TransposeOptimizer with TransposeOptimizer_CPUExecutionProvider gives wrong values when the result of ReduceMax is also an output
  verdict: wrong
  version: 1.32.0
  signatures: [39ea3cf4bf5f5143, ef6f0aca6caea5bd]
  causes:
  - {ops: [ReduceMax, Transpose, QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]], culprit: [TransposeOptimizer, TransposeOptimizer_CPUExecutionProvider]}
- id: efd4ca08
  compiler: onnxruntime
  title: DivMulFusion gives a wrong shape when Div's A has one element but rank 1
  verdict: wrong
  version: 1.32.0
  signatures: [2aadb8737619f9ff, 92556bef05096b4e, efd4ca0808d1c574f141]
  causes:
  - {ops: [Div, Mul], complaint: wrong shape, edges: [[0, 1]], culprit: [DivMulFusion], trigger: Div 0 rank}
- id: f02987b6
  compiler: onnxruntime
  title: 'NchwcTransformer crashes for Transpose, MatMul and Add when the dtype is float16: Segmentation fault'
  verdict: crash
  version: 1.32.0
  signatures: [0248fe4fbe52b17e, 0793672d3f248261, 592daf76713de53e, 63929f6a852f0c10, 69e0f568bab20e3b, b090fda1454c1da2, ba1de65cee4a7f68, f02987b660e8ad16]
  causes:
  - {ops: [Transpose, MatMul], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]], culprit: [NchwcTransformer]}
  - {ops: [Transpose, MatMul, Add], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1], [1, 2]], culprit: [NchwcTransformer]}
  - {ops: [Transpose, MatMul, Add], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]], culprit: [NchwcTransformer]}
  - {ops: [Transpose, MatMul, MatMul], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]], culprit: [NchwcTransformer]}
  - {ops: [Transpose, MatMul, Neg], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]], culprit: [NchwcTransformer]}
  - {ops: [Transpose, MatMul, Pow], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1], [1, 2]], culprit: [NchwcTransformer]}
  - {ops: [Transpose, MatMul, Sum], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1], [1, 2]], culprit: [NchwcTransformer]}
  - {ops: [Transpose, Mul, MatMul], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1], [1, 2]], culprit: [NchwcTransformer]}
- id: f1220580
  compiler: onnxruntime
  title: 'SimplifiedLayerNormFusion raises an error for the chain from Pow to Mul when Pow''s exponent is broadcast: Node input ''t5'' is not a graph input, initializer, or output of a previous node'
  verdict: error
  version: 1.32.0
  signatures: [7b5b4cfd4b194970, f1220580fc3cfc9e]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: 'error: Invalid model. Node input X is not a graph input, initializer, or output of a previous node.', edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion]}
- id: f174c478
  compiler: onnxruntime
  title: 'LayerNormFusionL1 raises an error for the chain from ReduceMean to Conv: Input channels C is not equal to kernel channels * group'
  verdict: error
  version: 1.32.0
  signatures: [f174c478cb4ae2fa, fa353d60cbeed4c0]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add, Conv], complaint: 'error: Input channels C is not equal to kernel channels * group. C: N kernel channels: N group: N', edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9]], culprit: [LayerNormFusionL1]}
- id: f2dcdffe
  compiler: onnxruntime
  title: LayerNormFusionL1 loses precision when Div's first operand comes from Sqrt
  verdict: imprecise
  version: 1.32.0
  signatures: [340f6bc7be519675, ad8d7fc0d4ff3d33, f2dcdffe37d3c878c77f]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul, Add], complaint: imprecise value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 8]], culprit: [LayerNormFusionL1], trigger: Div order}
- id: f33e32d2
  compiler: onnxruntime
  title: QDQPropagationTransformer gives wrong values for DequantizeLinear and Transpose
  verdict: wrong
  version: 1.32.0
  signatures: [a146c8ce52eecdd4, add4fb8b089144cf, f04317d5f66eb18d, f33e32d258ab5350]
  causes:
  - {ops: [DequantizeLinear, Reshape], complaint: wrong value, edges: [[0, 1]], culprit: [QDQPropagationTransformer]}
  - {ops: [DequantizeLinear, Slice], complaint: wrong value, edges: [[0, 1]], culprit: [QDQPropagationTransformer]}
  - {ops: [DequantizeLinear, Squeeze], complaint: wrong value, edges: [[0, 1]], culprit: [QDQPropagationTransformer]}
  - {ops: [DequantizeLinear, Transpose], complaint: wrong value, edges: [[0, 1]], culprit: [QDQPropagationTransformer]}
  - {ops: [DequantizeLinear, Unsqueeze], complaint: wrong value, edges: [[0, 1]], culprit: [QDQPropagationTransformer]}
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
  signatures: [2c39400796060355, 4850722624ecc5f9, 93849a9fec6688da, fa0117e7a5241b6266ed]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion], traits: [keepdims], trigger: ReduceMean.keepdims}
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div, Mul], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]], culprit: [SimplifiedLayerNormFusion], traits: [keepdims], trigger: ReduceMean.keepdims}
- id: 020407d6
  compiler: openvino
  title: 'An error in Cast and Where: unsupported dst_prc: boolean'
  verdict: error
  version: 2026.5.1
  signatures: [020407d640b6f87f]
  causes:
  - {ops: [Cast, Cast, Where], complaint: 'error: RuntimeError: unsupported dst_prc: boolean', edges: [[0, 1], [0, 2], [1, 2]]}
- id: 03030e78
  compiler: openvino
  title: Wrong values from Conv when Conv has strides=[2, 1, 3]
  verdict: wrong
  version: 2026.5.1
  signatures: [03030e781fefe637]
  causes:
  - {ops: [Conv], complaint: wrong value}
- id: 04a088d4
  compiler: openvino
  title: 'An error in AveragePool when AveragePool''s X is empty: Batch size is zero'
  verdict: error
  version: 2026.5.1
  signatures: [04a088d461d87bd9]
  causes:
  - {ops: [AveragePool], complaint: 'error: RuntimeError: AveragePool: Batch size is zero.'}
- id: 04e9fb80
  compiler: openvino
  title: Wrong values from ReduceSum and Sub when the dtype is int32 and a dimension has size 1
  verdict: wrong
  version: 2026.5.1
  signatures: [04e9fb806ae5e666]
  causes:
  - {ops: [ReduceMean, Sub], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [ReduceSum, Sub], complaint: wrong value, edges: [[0, 1]]}
- id: 06fa2ddb
  compiler: openvino
  title: Wrong values from Pad and AveragePool when AveragePool has count_include_pad=1 and Pad's data is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [06fa2ddb55b4d9a1]
  causes:
  - {ops: ['Pad[constant]', AveragePool], complaint: wrong value, edges: [[0, 1]], traits: [count_include_pad]}
- id: 08c02311
  compiler: openvino
  title: Wrong values from QuantizeLinear, DequantizeLinear and LayerNormalization when LayerNormalization has epsilon=0.25
  verdict: wrong
  version: 2026.5.1
  signatures: [08c02311ec72eb82]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, LayerNormalization], complaint: wrong value, edges: [[0, 1], [1, 2]]}
- id: 0abd9f2a
  compiler: openvino
  title: Wrong values from Concat when the result of Concat is also an output
  verdict: wrong
  version: 2026.5.1
  signatures: [0abd9f2a3ca94d26]
  causes:
  - {ops: [Concat, Abs], complaint: wrong value, edges: [[0, 1]]}
- id: 0ae85baf
  compiler: openvino
  title: A wrong shape from Add and Unsqueeze when Add's B is empty and shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [0ae85baf07771758]
  causes:
  - {ops: [Add, Unsqueeze], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Mul, Unsqueeze], complaint: wrong shape, edges: [[0, 1]]}
- id: 0af214b6
  compiler: openvino
  title: Wrong values from LRN when LRN has alpha=0.5 and a dimension has size 1
  verdict: wrong
  version: 2026.5.1
  signatures: [0af214b6cf507dec]
  causes:
  - {ops: [LRN], complaint: wrong value}
- id: 0ecb8cda
  compiler: openvino
  title: A wrong shape from Flatten when Flatten has axis=2 and Flatten's input is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [0ecb8cdadcb3be3f]
  causes:
  - {ops: [Flatten], complaint: wrong shape}
- id: 0f334a98
  compiler: openvino
  title: Wrong values from Div when the dtype is int8
  verdict: wrong
  version: 2026.5.1
  signatures: [0f334a98b043aacf]
  causes:
  - {ops: [Div], complaint: wrong value}
- id: 0fdcf6df
  compiler: openvino
  title: A wrong shape from Resize
  verdict: wrong
  version: 2026.5.1
  signatures: [0fdcf6df95ec5673]
  causes:
  - {ops: ['Resize[nearest]'], complaint: wrong shape}
- id: 106c0335
  compiler: openvino
  title: 'An error in GatherElements: Shapes [2,2] and [1,1] are not consistent'
  verdict: error
  version: 2026.5.1
  signatures: [106c0335240e59ce]
  causes:
  - {ops: [GatherElements], complaint: 'error: RuntimeError: GatherElements: Shapes [N] and [N] are not consistent, `data` and `indices` must have equal or intersecting dimensions, except for the dimension a'}
- id: 1289846d
  compiler: openvino
  title: 'Snippets raises an error for PRelu and Add: Incorrect dim_idx'
  verdict: error
  version: 2026.5.1
  signatures: [1289846d8c0cd30a]
  causes:
  - {ops: [PRelu, Add], complaint: 'error: RuntimeError: Incorrect dim_idx', edges: [[0, 1]], culprit: [Snippets]}
  - {ops: [PRelu, Pow], complaint: 'error: RuntimeError: Incorrect dim_idx', edges: [[0, 1]], culprit: [Snippets]}
- id: 12d9c067
  compiler: openvino
  title: 'An error in MatMul when MatMul''s B is empty: MatMul node with name ''t4'' Matmul doesn''t support a degenerate case when other ops are fused'
  verdict: error
  version: 2026.5.1
  signatures: [12d9c06789d5ba6a]
  causes:
  - {ops: [MatMul, Abs], complaint: 'error: RuntimeError: MatMul node with name ''X'' Matmul doesn''t support a degenerate case when other ops are fused', edges: [[0, 1]]}
- id: 15e11de8
  compiler: openvino
  title: 'An error in Expand and QuantizeLinear when shapes are dynamic: The number of quantization zero point elements ? must match the number of …'
  verdict: error
  version: 2026.5.1
  signatures: [15e11de877964d57]
  causes:
  - {ops: [Expand, QuantizeLinear], complaint: 'error: RuntimeError: QuantizeLinear: The number of quantization zero point elements ? must match the number of respective input data axis size: N', edges: [[0, 1]]}
- id: 1641047a
  compiler: openvino
  title: 'An error in QuantizeLinear, Sub and LogSoftmax when the input is a scalar: Accessing out-of-range dimension'
  verdict: error
  version: 2026.5.1
  signatures: [1641047af445c686]
  causes:
  - {ops: [QuantizeLinear, Sub, LogSoftmax], complaint: 'error: RuntimeError: Accessing out-of-range dimension', edges: [[1, 2]]}
- id: 166fa69f
  compiler: openvino
  title: 'An error in Transpose, MatMul and Mul when shapes are dynamic: Check ''any_of(scale.size(), OC, 1U)'' failed at …'
  verdict: error
  version: 2026.5.1
  signatures: [166fa69f15de2fcd]
  causes:
  - {ops: [Transpose, MatMul, Mul], complaint: 'error: RuntimeError: Check ''any_of(...)'' failed at src/plugins/intel_cpu/src/dnnl_postops_composer.cpp:N', edges: [[0, 1], [1, 2]]}
- id: 19c7987e
  compiler: openvino
  title: Wrong values from ReduceSum and QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [19c7987e3378dd6e, d1bd468b8c858062]
  causes:
  - {ops: [ReduceSum, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [ReduceSumSquare, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: 1b6e31e1
  compiler: openvino
  title: Wrong values from ReduceMean when ReduceMean has keepdims=0 and the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [1b6e31e1508c58ca]
  causes:
  - {ops: [ReduceMean, ReduceMean], complaint: wrong value, edges: [[0, 1]], traits: [keepdims]}
- id: 1c3cf780
  compiler: openvino
  title: 'An error in LayerNormalization: Shape inference input shapes {[],[1]}'
  verdict: error
  version: 2026.5.1
  signatures: [1c3cf780a08142f3]
  causes:
  - {ops: [LayerNormalization], complaint: 'error: RuntimeError: LayerNormalization: Shape inference input shapes {[N],[N]}'}
- id: 1c5c25ad
  compiler: openvino
  title: 'An error in Gemm and Add: data size: 2 OC: 0'
  verdict: error
  version: 2026.5.1
  signatures: [1c5c25ad3e9fe77d]
  causes:
  - {ops: [Gemm, Add], complaint: 'error: RuntimeError: data size: N OC: N', edges: [[0, 1]]}
- id: 1c79ad3e
  compiler: openvino
  title: A wrong shape from Reshape and Add when Add's B has one element but rank 1
  verdict: wrong
  version: 2026.5.1
  signatures: [1c79ad3e5ee8e28e]
  causes:
  - {ops: [Reshape, Add], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Squeeze, Mul], complaint: wrong shape, edges: [[0, 1]]}
- id: 1d3b26e6
  compiler: openvino
  title: 'An error in Slice and MatMul: ov::Shape size 1 is not equal to 0'
  verdict: error
  version: 2026.5.1
  signatures: [1d3b26e6a667330e]
  causes:
  - {ops: [Slice, MatMul], complaint: 'error: RuntimeError: ov::Shape size N is not equal to N', edges: [[0, 1]]}
- id: 1d7c8fa0
  compiler: openvino
  title: 'An error in Slice and Conv when shapes are dynamic: Unsupported operation of type: Convolution name: v3'
  verdict: error
  version: 2026.5.1
  signatures: [1d7c8fa0d5afe5f1]
  causes:
  - {ops: [Slice, Conv], complaint: 'error: RuntimeError: Unsupported operation of type: Convolution name: X', edges: [[0, 1]]}
- id: 1dc12773
  compiler: openvino
  title: A wrong shape from DepthToSpace when shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [1dc127733af48711, 91b6af1e03af0629]
  causes:
  - {ops: ['DepthToSpace[CRD]'], complaint: wrong shape}
  - {ops: ['DepthToSpace[DCR]'], complaint: wrong shape}
- id: 20ae96de
  compiler: openvino
  title: Wrong values from PRelu when the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [20ae96de936fdd40]
  causes:
  - {ops: [PRelu, PRelu], complaint: wrong value, edges: [[0, 1]]}
- id: 2135dd46
  compiler: openvino
  title: Wrong values from the chain from Mul to Div when ReduceMean has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [2135dd466563cf17, e4ed4fe5f3758e90]
  causes:
  - {ops: [Mul, ReduceMean, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [3, 4]], traits: [keepdims]}
- id: 21d07dc4
  compiler: openvino
  title: Snippets gives wrong values for Add and Reshape when Add's B is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [21d07dc4eba2eaf9]
  causes:
  - {ops: [Abs, Add, Reshape], complaint: wrong value, edges: [[0, 1], [0, 2]], culprit: [Snippets]}
  - {ops: [Abs, Add, Unsqueeze], complaint: wrong value, edges: [[0, 1], [0, 2]], culprit: [Snippets]}
- id: 24fc5dac
  compiler: openvino
  title: Snippets gives wrong values for Add and Where when the dtype is float16 and Add's B is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [24fc5dace123d09c]
  causes:
  - {ops: [Add, Where], complaint: wrong value, culprit: [Snippets]}
- id: 250026b0
  compiler: openvino
  title: 'An error in MaxPool when MaxPool''s X is empty: Batch size is zero'
  verdict: error
  version: 2026.5.1
  signatures: [250026b00d24eb95]
  causes:
  - {ops: [MaxPool], complaint: 'error: RuntimeError: MaxPool: Batch size is zero.'}
- id: 267080b7
  compiler: openvino
  title: 'An error in Reshape and ReduceMax: [PullReshapeThroughReduce]: Axis -2 out of the tensor rank range [-1, 0].'
  verdict: error
  version: 2026.5.1
  signatures: [267080b71b465c7c]
  causes:
  - {ops: [Reshape, ReduceMax], complaint: 'error: RuntimeError: [PullReshapeThroughReduce]: Axis N out of the tensor rank range [N].', edges: [[0, 1]]}
  - {ops: [Unsqueeze, ReduceMax], complaint: 'error: RuntimeError: [PullReshapeThroughReduce]: Axis N out of the tensor rank range [N].', edges: [[0, 1]]}
- id: 298446f8
  compiler: openvino
  title: An error in ReduceProd when ReduceProd's data is empty
  verdict: error
  version: 2026.5.1
  signatures: [04d4a87cd90b2f53, 064dafe796b1ab03, 075d01ed63b1dfe7, 0ce13dda67de9a84, 10a9a0cb8697faf2, 12a3ee2ecac156f3, 1438f149713579da, 1a0cf43ee515ed26, 224ed66e67bc73c8, 2301f6f458ef6f18, 242552f61387ce4f, 298446f8dd0bdd29, 2ae3a09469b1f20d, 2bc955c5de16cc6a, 3686c7bf4e7f317d, 37d73cb1e240a3f1, 38c444884645b66f, 3ad7cc81a825af7d, 3c3b5a839744d390, 45178dfebb9ee086, 47646f0b6ee9bc9c, 4c147e69a5741243, 4f363363ecd997ce, 521a540baa4c59ff, 5242611f223ecc2c, 5a369f8c0fe33038, 5daea01e2ff35f5c, 5e6d5962417a8f02, 5f759c2b38c8f552, 65b18115881ee150, 664f159baa75d7bb, 69320bfa53b423a2, 6d98c523a1f5295f, 6e7186fd2278989e, 726cbdf4ea54d00f, 7789a0a0de68e70d, 82ab0648825b08e4, 8acb9dc404e289c2, 90d97e0521c1301f, 92870b4375a2d3cc, 9b614db6f5ab8a5d, 9b8050d04b7be2a5, 9bd4e562f41a9780, a1a57374572e6f19, a26f07dda2e6d251, a54718ed8466fe74, ab73537e736ebad6, ae9a36b6c0123e7f, b0f50794b156372c, b2c147b1e8497a4c, b91d5327712d370d, b9f13b9315a858fb, be0de50e3eb2659d, be836e88891be841, ce0cd937efb3a114, d4fbb5f3297b1a15, d67ff86887be63c6, d8686175002a8995, e1a89d66d383364b, e1e410b29781b167, e72763cbeb014d23, f4c81705f5ceca73, fada453d9aa0b56e, ff32273c9b3cd713, ffe260e57fec96c1]
  causes:
  - {ops: [Abs], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Add], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Atan], complaint: wrong shape, traits: [empty constant]}
  - {ops: [BatchNormalization], complaint: 'error: RuntimeError: BatchNormalization: Input argument must have rank of at least N (input argument shape: [N]).', traits: [empty constant]}
  - {ops: [BatchNormalization], complaint: 'error: RuntimeError: BatchNormalization: Shape for gamma/beta/mean/variance ([N]) does not have rank N.'}
  - {ops: [Clip], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Div], complaint: 'error: RuntimeError: integer division by zero', traits: [empty constant]}
  - {ops: [Einsum], complaint: 'error: RuntimeError: Einsum: Input rank must be greater or equal to a number of labels in the corresponding input subscript.', traits: [empty constant]}
  - {ops: [Equal], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Expand], complaint: wrong shape}
  - {ops: [Flatten], complaint: 'error: RuntimeError: Flatten: X axis N out of tensor range [N]', traits: [empty constant]}
  - {ops: [Gather], complaint: wrong shape}
  - {ops: [Greater], complaint: wrong shape, traits: [empty constant]}
  - {ops: [HardSwish], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Max], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Neg], complaint: wrong shape, traits: [empty constant]}
  - {ops: ['Pad[constant]'], complaint: 'error: RuntimeError: Pad: length of pads_begin mismatches with rank of input, expect N, but got N', traits: [empty constant]}
  - {ops: [Pow], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Reciprocal], complaint: wrong shape, traits: [empty constant]}
  - {ops: [ReduceProd], complaint: 'error: RuntimeError: ReduceProd: Number of reduction axes [N] is larger than the input tensor''s rank [N]', traits: [empty constant]}
  - {ops: [ReduceProd], complaint: 'error: RuntimeError: ReduceProd: Accessing out-of-range dimension', traits: [empty constant]}
  - {ops: [ReduceProd], complaint: wrong shape, traits: [empty constant]}
  - {ops: [ReduceProd], complaint: wrong value, traits: [empty constant]}
  - {ops: [Reshape], complaint: 'error: RuntimeError: Reshape: Shape inference input shapes {[N],[N]}', traits: [empty constant]}
  - {ops: [Reshape], complaint: wrong shape, traits: [empty constant]}
  - {ops: [ScatterElements], complaint: 'error: RuntimeError: ScatterElements: Indices rank and data rank are required to be equal. Got: N and: N', traits: [empty constant]}
  - {ops: [ScatterND], complaint: 'error: RuntimeError: ScatterND: Indices rank and inputs_rank are expected to be at least N', traits: [empty constant]}
  - {ops: [Sign], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Sin], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Slice], complaint: 'error: RuntimeError: Slice: Shape inference input shapes {[N],[N],[N],[N],[N]}', traits: [empty constant]}
  - {ops: [Softmax], complaint: 'error: RuntimeError: Softmax: Axis N out of the tensor rank range [N].', traits: [empty constant]}
  - {ops: [Sub], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Tile, Slice, Concat], complaint: 'error: RuntimeError: Concat: Shape inference input shapes {[N],[N]}', edges: [[0, 1], [1, 2]], traits: [empty constant]}
  - {ops: [Tile], complaint: wrong shape, traits: [empty constant]}
  - {ops: [Transpose], complaint: 'error: RuntimeError: Transpose: Shape inference input shapes {[N],[N]}', traits: [empty constant]}
  - {ops: [Where], complaint: wrong shape, traits: [empty constant]}
- id: 29ba953b
  compiler: openvino
  title: 'An error in Concat and Mod when Concat''s inputs is empty: Check ''y != T{0}'' failed at src/core/reference/include/openvino/reference/floor_mod.hpp:27'
  verdict: error
  version: 2026.5.1
  signatures: [29ba953bc9092d51]
  causes:
  - {ops: [Concat, Mod], complaint: 'error: RuntimeError: Check ''y != T[N]'' failed at src/core/reference/include/openvino/reference/floor_mod.hpp:N', edges: [[0, 1]]}
- id: 29e1272f
  compiler: openvino
  title: An error in Div and ConvTranspose when Div's B is broadcast
  verdict: error
  version: 2026.5.1
  signatures: [29e1272ffd76891c]
  causes:
  - {ops: [Div, ConvTranspose], complaint: 'error: RuntimeError: [MultiplyConvolutionBackpropDataFusion]: Data batch and filters rank do not match (data batch shape: [N], filters shape: [N]).', edges: [[0, 1]]}
- id: 2abbc79d
  compiler: openvino
  title: 'An error in Add and QuantizeLinear when shapes are dynamic: Argument shapes are inconsistent'
  verdict: error
  version: 2026.5.1
  signatures: [2abbc79dd54497be]
  causes:
  - {ops: [Add, QuantizeLinear], complaint: 'error: RuntimeError: QuantizeLinear: Argument shapes are inconsistent.', edges: [[0, 1]]}
  - {ops: [Sub, QuantizeLinear], complaint: 'error: RuntimeError: QuantizeLinear: Argument shapes are inconsistent.', edges: [[0, 1]]}
- id: 2acb3635
  compiler: openvino
  title: Imprecise values from Pow, Mul, Add and Tanh
  verdict: imprecise
  version: 2026.5.1
  signatures: [2acb363559f9fe5d, ba0025fc56f496ff]
  causes:
  - {ops: [Pow, Mul, Add, Mul, Tanh, Add, Mul, Mul], complaint: imprecise value, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 7], [6, 7]]}
- id: 2b1aacaf
  compiler: openvino
  title: 'An error in Slice and Cast: Default output not supported'
  verdict: error
  version: 2026.5.1
  signatures: [2b1aacaf82f6f38f]
  causes:
  - {ops: [Slice, Cast, Slice], complaint: 'error: RuntimeError: Default output not supported', edges: [[0, 1]]}
- id: 2bca71dc
  compiler: openvino
  title: Wrong values from Conv and MatMul when Conv's W is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [2bca71dc6db92991]
  causes:
  - {ops: [Conv, MatMul], complaint: wrong value, edges: [[0, 1]]}
- id: 2c998c75
  compiler: openvino
  title: A wrong shape from Pad and AveragePool when AveragePool has auto_pad=SAME_UPPER and shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [2c998c7538806ce7]
  causes:
  - {ops: ['Pad[constant]', AveragePool], complaint: wrong shape, edges: [[0, 1]]}
- id: 2d24dab0
  compiler: openvino
  title: Wrong values from LpNormalization when the inputs have certain values
  verdict: wrong
  version: 2026.5.1
  signatures: [2d24dab03894c003]
  causes:
  - {ops: [LpNormalization], complaint: imprecise value}
  - {ops: [LpNormalization], complaint: wrong value}
- id: 2dac786d
  compiler: openvino
  title: Wrong values from BatchNormalization, Pad and QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [2dac786d05b0a718]
  causes:
  - {ops: [BatchNormalization, 'Pad[constant]', QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: 2ef1b360
  compiler: openvino
  title: Wrong values from Slice, Conv and Concat when a dimension has size 2
  verdict: wrong
  version: 2026.5.1
  signatures: [2ef1b360b9e052f3, 529d8c2160ce13a7]
  causes:
  - {ops: [Slice, Conv, Conv, Concat, Slice], complaint: wrong value, edges: [[0, 1], [0, 2], [1, 3], [2, 3]]}
- id: 306cb19e
  compiler: openvino
  title: Wrong values from Add and QuantizeLinear when shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [306cb19e61a3f17f]
  causes:
  - {ops: [Add, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: '31951129'
  compiler: openvino
  title: Wrong values from ReduceMin and QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [31951129bbfcc883]
  causes:
  - {ops: [ReduceMax, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: 319533d4
  compiler: openvino
  title: Imprecise values from Div, Erf, Add and Mul
  verdict: imprecise
  version: 2026.5.1
  signatures: [319533d4193a4e4b, 9408bf2f3efddbaf]
  causes:
  - {ops: [Div, Erf, Add, Mul, Mul], complaint: imprecise value, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: 3486f87d
  compiler: openvino
  title: Snippets gives a wrong shape for ReduceMin and QuantizeLinear when ReduceMin has keepdims=0 and QuantizeLinear's y_scale has one element but rank 1
  verdict: wrong
  version: 2026.5.1
  signatures: [3486f87dd02dc425]
  causes:
  - {ops: [ReduceMax, QuantizeLinear], complaint: wrong shape, edges: [[0, 1]], culprit: [Snippets], traits: [keepdims]}
- id: 36b405d2
  compiler: openvino
  title: 'Snippets crashes for GroupNormalization, Transpose and Sum: Segmentation fault'
  verdict: crash
  version: 2026.5.1
  signatures: [36b405d20091c273]
  causes:
  - {ops: [GroupNormalization, Transpose, Transpose, Sum], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1], [1, 2], [2, 3]], culprit: [Snippets]}
- id: 36b5fcba
  compiler: openvino
  title: A wrong shape from QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [36b5fcba5e7385e7]
  causes:
  - {ops: [QuantizeLinear], complaint: wrong shape}
- id: 387e7ae9
  compiler: openvino
  title: Wrong values from the chain from QuantizeLinear to Div
  verdict: wrong
  version: 2026.5.1
  signatures: [387e7ae9e647ab37, 75680b6753c92e28]
  causes:
  - {ops: [QuantizeLinear, Mul, ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div], complaint: wrong value, edges: [[1, 2], [1, 3], [2, 3], [3, 4], [3, 8], [4, 5], [5, 6], [6, 7], [7, 8]]}
- id: 3998180a
  compiler: openvino
  title: An error in QuantizeLinear
  verdict: error
  version: 2026.5.1
  signatures: [3998180a296056d5]
  causes:
  - {ops: [QuantizeLinear], complaint: 'error: RuntimeError: QuantizeLinear: The number of quantization scale elements ? must match the number of respective input data axis size: N'}
- id: 39bf6f74
  compiler: openvino
  title: 'An error in MatMul, Expand and Div when MatMul''s B is a vector and MatMul''s A is empty: [MatMulMultiplyFusion]: Incompatible MatMul matrix dimension'
  verdict: error
  version: 2026.5.1
  signatures: [39bf6f7403cd4806]
  causes:
  - {ops: [MatMul, Expand, Div], complaint: 'error: RuntimeError: [MatMulMultiplyFusion]: Incompatible MatMul matrix dimension. First input dimension=N at COL_INDEX_DIM=N doesn''t match the second input dimension=', edges: [[0, 2], [1, 2]]}
- id: 3a89ec4b
  compiler: openvino
  title: Wrong values from Tile when a dimension has size 1 and shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [3a89ec4b7d57c1b5]
  causes:
  - {ops: [Tile], complaint: wrong value}
- id: 3abd4940
  compiler: openvino
  title: A wrong shape from Reshape and Add when Add's A has one element but rank 1
  verdict: wrong
  version: 2026.5.1
  signatures: [3abd494026ddf87b]
  causes:
  - {ops: [Reshape, Add, Neg], complaint: wrong shape, edges: [[0, 1], [1, 2]]}
  - {ops: [Squeeze, Mul, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2]]}
  - {ops: [Squeeze, Sub, Add], complaint: wrong shape, edges: [[0, 1], [1, 2]]}
- id: 3b1c8339
  compiler: openvino
  title: 'An error in the chain from Pow to Div when Pow''s exponent has one element but rank 1 and the input is a scalar: [DecomposeRMSNorm]: Accessing out-of-range dimension'
  verdict: error
  version: 2026.5.1
  signatures: [3b1c83398af5cbbb, 8315745c51033e6d]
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
- id: 3d41c229
  compiler: openvino
  title: A wrong shape from Unsqueeze and Gather when Gather has axis=1 and shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [3d41c2290026b3f8]
  causes:
  - {ops: [Unsqueeze, Gather], complaint: wrong shape, edges: [[0, 1]]}
- id: 3daae2b1
  compiler: openvino
  title: Wrong values from ReduceMean, Slice and Concat when ReduceMean has keepdims=0 and the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [3daae2b1fdb40d15, 423f5778d93ce656]
  causes:
  - {ops: [ReduceMean, Slice, Slice, Concat, ReduceMean], complaint: wrong value, edges: [[0, 1], [0, 2], [1, 3], [2, 3], [3, 4]], traits: [keepdims]}
- id: 3f96187d
  compiler: openvino
  title: A wrong shape from GatherElements
  verdict: wrong
  version: 2026.5.1
  signatures: [3f96187ddb0db45d]
  causes:
  - {ops: [Neg, GatherElements], complaint: wrong shape}
- id: 40fbd516
  compiler: openvino
  title: Snippets gives a wrong shape for ReduceSum and QuantizeLinear when ReduceSum has keepdims=0 and QuantizeLinear's y_scale has one element but rank 1
  verdict: wrong
  version: 2026.5.1
  signatures: [40fbd516569e35db]
  causes:
  - {ops: [ReduceMean, QuantizeLinear], complaint: wrong shape, edges: [[0, 1]], culprit: [Snippets], traits: [keepdims]}
  - {ops: [ReduceSum, QuantizeLinear], complaint: wrong shape, edges: [[0, 1]], culprit: [Snippets], traits: [keepdims]}
- id: 412bfcc2
  compiler: openvino
  title: 'A crash in Concat and Add when Concat''s inputs is empty: Aborted'
  verdict: crash
  version: 2026.5.1
  signatures: [412bfcc2bc387cfb]
  causes:
  - {ops: [Concat, Add], complaint: 'crash: killed by SIGABRT: Aborted', edges: [[0, 1]]}
- id: 43a67755
  compiler: openvino
  title: 'An error in Add, Split and QuantizeLinear: [VariadicSplitTransformation]: Accessing out-of-range dimension'
  verdict: error
  version: 2026.5.1
  signatures: [43a67755011d9996, b83c42d23cd29a7d]
  causes:
  - {ops: [Neg, Add, Split, QuantizeLinear], complaint: 'error: RuntimeError: [VariadicSplitTransformation]: Accessing out-of-range dimension', edges: [[0, 1], [1, 2]]}
  - {ops: [Neg, Sub, Split, QuantizeLinear], complaint: 'error: RuntimeError: [VariadicSplitTransformation]: Accessing out-of-range dimension', edges: [[0, 1], [1, 2]]}
- id: 47f9e99d
  compiler: openvino
  title: Wrong values from Pad and AveragePool when Pad's data is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [47f9e99d53b9f936]
  causes:
  - {ops: ['Pad[constant]', AveragePool], complaint: wrong value, edges: [[0, 1]]}
- id: 4bd6a228
  compiler: openvino
  title: Wrong values from QuantizeLinear, DequantizeLinear and GroupNormalization when GroupNormalization has epsilon=0.25
  verdict: wrong
  version: 2026.5.1
  signatures: [4bd6a228279194ae]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, GroupNormalization], complaint: imprecise value, edges: [[0, 1], [1, 2]]}
  - {ops: [QuantizeLinear, DequantizeLinear, GroupNormalization], complaint: wrong value, edges: [[0, 1], [1, 2]]}
- id: 4c64ecee
  compiler: openvino
  title: 'An error in Resize, Transpose and Add: [CPU] Add node with name ''t4'' Appending node has failed due to scales data size inconsistency'
  verdict: error
  version: 2026.5.1
  signatures: [30e6d359dde12ac9, 4c64eceefadf4aff]
  causes:
  - {ops: ['Resize[nearest]', Transpose, Transpose, Add], complaint: 'error: RuntimeError: [CPU] Add node with name ''X'' Appending node has failed due to scales data size inconsistency', edges: [[0, 1], [1, 2], [2, 3]]}
- id: 4ecc5265
  compiler: openvino
  title: Wrong values from Concat and Add
  verdict: wrong
  version: 2026.5.1
  signatures: [4ecc52655237912b]
  causes:
  - {ops: [Concat, Abs, Add], complaint: wrong value, edges: [[0, 1], [0, 2], [1, 2]]}
  - {ops: [Concat, Abs, Max], complaint: wrong value, edges: [[0, 1], [0, 2], [1, 2]]}
- id: 5355c802
  compiler: openvino
  title: Wrong values from GlobalAveragePool and BatchNormalization
  verdict: wrong
  version: 2026.5.1
  signatures: [5355c8020b9a7fa5]
  causes:
  - {ops: [GlobalAveragePool, BatchNormalization], complaint: imprecise value, edges: [[0, 1]]}
  - {ops: [GlobalAveragePool, BatchNormalization], complaint: wrong value, edges: [[0, 1]]}
- id: 56c00d94
  compiler: openvino
  title: A wrong shape from QuantizeLinear, BatchNormalization and Gather
  verdict: wrong
  version: 2026.5.1
  signatures: [56c00d94a4bc537a]
  causes:
  - {ops: [QuantizeLinear, BatchNormalization, Gather], complaint: wrong shape, edges: [[1, 2]]}
- id: 5710552f
  compiler: openvino
  title: A wrong shape from the chain from Pow to Div when Pow's exponent has one element but rank 2 and Pow's exponent is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [45feb449064fc19a, 5710552fbf8ac4fa]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
  - {ops: [Pow, ReduceSum, Add, Sqrt, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: 5751e55f
  compiler: openvino
  title: Wrong values from AveragePool when AveragePool has strides=[2] and pads=[0, 1]
  verdict: wrong
  version: 2026.5.1
  signatures: [5751e55f9382a895, 680bc21dde6eadc1]
  causes:
  - {ops: [AveragePool], complaint: wrong value, traits: [ceil_mode, count_include_pad]}
- id: 578b70ea
  compiler: openvino
  title: A wrong shape from Pow, Mul, Add and Tanh
  verdict: wrong
  version: 2026.5.1
  signatures: [578b70eac9b5fb01, c9c1a6f0fc2a4a11]
  causes:
  - {ops: [Pow, Mul, Add, Mul, Tanh, Add, Mul, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 7], [6, 7]]}
- id: 57c8d1d5
  compiler: openvino
  title: 'A crash in Slice and Add: Segmentation fault'
  verdict: crash
  version: 2026.5.1
  signatures: [57c8d1d577d22832]
  causes:
  - {ops: [Slice, Add], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]]}
  - {ops: [Slice, Equal], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]]}
- id: 585edd94
  compiler: openvino
  title: 'An error in GatherElements when shapes are dynamic: Shapes [2,2] and [?,1] are not consistent'
  verdict: error
  version: 2026.5.1
  signatures: [585edd9443df578c]
  causes:
  - {ops: [GatherElements], complaint: 'error: RuntimeError: GatherElements: Shapes [N] and [?,N] are not consistent, `data` and `indices` must have equal or intersecting dimensions, except for the dimension'}
- id: 586cb4f8
  compiler: openvino
  title: Wrong values from GlobalMaxPool and Add
  verdict: wrong
  version: 2026.5.1
  signatures: [586cb4f800ebba14]
  causes:
  - {ops: [GlobalMaxPool, Add], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [GlobalMaxPool, Div], complaint: wrong value, edges: [[0, 1]]}
- id: 58f7fee8
  compiler: openvino
  title: Wrong values from QuantizeLinear and DequantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [58f7fee8ee7d678c]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear], complaint: wrong value}
- id: 59897ea1
  compiler: openvino
  title: 'An error in LessOrEqual, Cast and Where when the dtype is uint8: Argument 1 and 2 element types must match'
  verdict: error
  version: 2026.5.1
  signatures: [59897ea1025d03ff]
  causes:
  - {ops: [GreaterOrEqual, Cast, Where], complaint: 'error: RuntimeError: Argument N and N element types must match.', edges: [[0, 1], [0, 2], [1, 2]]}
- id: 598ee03b
  compiler: openvino
  title: A wrong shape from Expand and Add
  verdict: wrong
  version: 2026.5.1
  signatures: [598ee03b1e1c46fe]
  causes:
  - {ops: [Expand, Add], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Expand, Div], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Expand, Sub], complaint: wrong shape, edges: [[0, 1]]}
- id: 5a327eba
  compiler: openvino
  title: Wrong values from ReduceSum and Div when the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [5875fd768466b138, 5a327ebab9d5f220]
  causes:
  - {ops: [ReduceMean, Div], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [ReduceSum, Div], complaint: wrong value, edges: [[0, 1]]}
- id: 5a8f4f98
  compiler: openvino
  title: 'An error in Einsum: [EinsumDecomposition]: Shape inference input shapes {[1,1,1,1],[5]}'
  verdict: error
  version: 2026.5.1
  signatures: [5a8f4f98abc32db1]
  causes:
  - {ops: [Einsum], complaint: 'error: RuntimeError: [EinsumDecomposition]: Shape inference input shapes {[N],[N]}'}
- id: 5b583b85
  compiler: openvino
  title: A wrong shape from BitShift when the input is a scalar
  verdict: wrong
  version: 2026.5.1
  signatures: [5b583b856db7978a]
  causes:
  - {ops: [BitShift], complaint: wrong shape}
- id: 5cdfd6f2
  compiler: openvino
  title: 'An error in QuantizeLinear, Mul and MaxPool when the dtype is float16: Supported primitive descriptors list is empty for node: g4_t3 type: Pooling'
  verdict: error
  version: 2026.5.1
  signatures: [5cdfd6f20843fe8d]
  causes:
  - {ops: [QuantizeLinear, Mul, MaxPool], complaint: 'error: RuntimeError: Supported primitive descriptors list is empty for node: X type: Pooling', edges: [[1, 2]]}
- id: 5cf9957f
  compiler: openvino
  title: 'An error in MatMul and BatchNormalization when shapes are dynamic: data size: 2 OC: 1'
  verdict: error
  version: 2026.5.1
  signatures: [5cf9957f9b0584dc]
  causes:
  - {ops: [MatMul, BatchNormalization], complaint: 'error: RuntimeError: data size: N OC: N', edges: [[0, 1]]}
- id: 5d349967
  compiler: openvino
  title: Wrong values from ReduceL1 when ReduceL1 has noop_with_empty_axes=1
  verdict: wrong
  version: 2026.5.1
  signatures: [0f4a9d88c08fd8c0, 472c9504ae197a1b, 5d34996702fb389c, b81972b5515c0ba7]
  causes:
  - {ops: [ReduceL1], complaint: wrong value, traits: [noop_with_empty_axes]}
  - {ops: [ReduceL2], complaint: wrong value, traits: [noop_with_empty_axes]}
  - {ops: [ReduceLogSum], complaint: wrong value, traits: [noop_with_empty_axes]}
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
  title: A wrong shape from Pad and ConvTranspose when ConvTranspose has pads=[1, 1]
  verdict: wrong
  version: 2026.5.1
  signatures: [5e2a35f66ff399b5]
  causes:
  - {ops: ['Pad[constant]', ConvTranspose], complaint: wrong shape, edges: [[0, 1]]}
- id: 5f690a4e
  compiler: openvino
  title: 'Snippets crashes for the chain from GroupNormalization to Sum: Segmentation fault'
  verdict: crash
  version: 2026.5.1
  signatures: [5f690a4eb197a640]
  causes:
  - {ops: [GroupNormalization, Transpose, Slice, Slice, Concat, Transpose, Sum], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1], [1, 2], [1, 3], [2, 4], [3, 4], [4, 5], [5, 6]], culprit: [Snippets]}
- id: 63449c33
  compiler: openvino
  title: A wrong shape from MatMul and Mul when MatMul's B is a vector
  verdict: wrong
  version: 2026.5.1
  signatures: [63449c33221b213b]
  causes:
  - {ops: [MatMul, Mul], complaint: wrong shape, edges: [[0, 1]]}
- id: 64cf366c
  compiler: openvino
  title: 'An error in Gemm: data size: 2 OC: 0'
  verdict: error
  version: 2026.5.1
  signatures: [64cf366cbc2bbe60]
  causes:
  - {ops: [Gemm], complaint: 'error: RuntimeError: data size: N OC: N'}
- id: 6900e297
  compiler: openvino
  title: A wrong shape from Squeeze when Squeeze's data is empty and shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [6900e297896595b2]
  causes:
  - {ops: [Squeeze, Neg], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Squeeze, Softplus], complaint: wrong shape, edges: [[0, 1]]}
- id: 69f1be02
  compiler: openvino
  title: A wrong shape from Where
  verdict: wrong
  version: 2026.5.1
  signatures: [69f1be023687793a]
  causes:
  - {ops: [Where], complaint: wrong shape}
- id: 6adbe660
  compiler: openvino
  title: A wrong shape from Slice and Conv when shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [217f54a5023c6ae1, 6adbe66057b3c48c, d6c7f71f73f112e0]
  causes:
  - {ops: [Slice, Conv], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Slice, ConvTranspose, Transpose, Conv], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3]]}
- id: 6cd25103
  compiler: openvino
  title: 'An error in MatMul, Transpose and QuantizeLinear: FakeQuantize node with name ''Convert_1523482'' doesn''t support non per-tensor quantization for axis'
  verdict: error
  version: 2026.5.1
  signatures: [6cd25103ab59f3b6]
  causes:
  - {ops: [MatMul, Transpose, QuantizeLinear], complaint: 'error: RuntimeError: FakeQuantize node with name ''X'' doesn''t support non per-tensor quantization for axis: N', edges: [[0, 1], [1, 2]]}
- id: 6dea3df6
  compiler: openvino
  title: A wrong shape from Pad, ReduceMin and Concat when shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [6dea3df661c26707]
  causes:
  - {ops: ['Pad[constant]', ReduceMax, Concat], complaint: wrong shape, edges: [[0, 1], [1, 2]]}
- id: 6e78b266
  compiler: openvino
  title: Wrong values from the chain from QuantizeLinear to Div
  verdict: wrong
  version: 2026.5.1
  signatures: [6e78b266625afa72, 79edc64ed6deeb84]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, ReduceMean, Sub, Mul, ReduceMean, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 3], [2, 3], [3, 4], [3, 8], [4, 5], [5, 6], [6, 7], [7, 8]]}
- id: 70a95643
  compiler: openvino
  title: A wrong shape from DequantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [70a95643df01fe08]
  causes:
  - {ops: [DequantizeLinear], complaint: wrong shape}
- id: 71e32edf
  compiler: openvino
  title: 'An error in Transpose, QuantizeLinear and DequantizeLinear when the dtype is float16: [TransposeFQ]: Arguments do not have the same element type (arg0 element type: f32, arg1 element …'
  verdict: error
  version: 2026.5.1
  signatures: [71e32edf2f1ff0a6]
  causes:
  - {ops: [Transpose, QuantizeLinear, DequantizeLinear], complaint: 'error: RuntimeError: [TransposeFQ]: Arguments do not have the same element type (X element type: T, X element type: T).', edges: [[0, 1], [1, 2]]}
- id: 768f6f3a
  compiler: openvino
  title: Wrong values from the chain from Mul to QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [0bc70b31ec3650e4, 768f6f3abd3e67c5]
  causes:
  - {ops: [Mul, ReduceMean, Sub, Mul, ReduceMean, Add, Sqrt, Div, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [0, 2], [1, 2], [2, 3], [2, 7], [3, 4], [4, 5], [5, 6], [6, 7]]}
- id: 76a3aa5b
  compiler: openvino
  title: Wrong values from MatMul and Mul when MatMul's B is a vector
  verdict: wrong
  version: 2026.5.1
  signatures: [76a3aa5b09512fb4]
  causes:
  - {ops: [MatMul, Mul], complaint: wrong value, edges: [[0, 1]]}
- id: 77223e3d
  compiler: openvino
  title: 'An error in MatMul when MatMul''s A is empty: object is not initialized'
  verdict: error
  version: 2026.5.1
  signatures: [77223e3dc4afb211]
  causes:
  - {ops: [MatMul], complaint: 'error: RuntimeError: object is not initialized'}
- id: '78371243'
  compiler: openvino
  title: 'An error in the chain from Pow to Div when Pow''s exponent has one element but rank 1 and the input is a scalar: [NormalizeL2Fusion]: Reduction axis (0) is out of bounds (argument shape: [])'
  verdict: error
  version: 2026.5.1
  signatures: [5efd925ee399b867, 7837124318cc08b5]
  causes:
  - {ops: [Pow, ReduceSum, Add, Sqrt, Div], complaint: 'error: RuntimeError: [NormalizeL2Fusion]: Reduction axis [N] is out of bounds (argument shape: [N])', edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: '78759775'
  compiler: openvino
  title: 'An error in QuantizeLinear, Sub and LogSoftmax when Sub''s A is broadcast: [ReduceMaxTransformation]: Axis 1 out of the tensor rank range [-1, 0].'
  verdict: error
  version: 2026.5.1
  signatures: [7875977542793a94]
  causes:
  - {ops: [QuantizeLinear, Sub, LogSoftmax], complaint: 'error: RuntimeError: [ReduceMaxTransformation]: Axis N out of the tensor rank range [N].', edges: [[1, 2]]}
- id: 79abefea
  compiler: openvino
  title: Wrong values from ReduceSum and BatchNormalization
  verdict: wrong
  version: 2026.5.1
  signatures: [79abefeaa2e779ce]
  causes:
  - {ops: [ReduceMean, BatchNormalization], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [ReduceSum, BatchNormalization], complaint: wrong value, edges: [[0, 1]]}
- id: 79b9f667
  compiler: openvino
  title: Wrong values from InstanceNormalization, ReduceSum and QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [79b9f667365a8d47]
  causes:
  - {ops: [InstanceNormalization, ReduceMean, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [InstanceNormalization, ReduceSum, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: 7badc30e
  compiler: openvino
  title: Wrong values from GroupNormalization and QuantizeLinear when shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [7badc30e1f64d437]
  causes:
  - {ops: [GroupNormalization, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: 7d026897
  compiler: openvino
  title: Wrong values from Resize when Resize has mode=cubic
  verdict: wrong
  version: 2026.5.1
  signatures: [7d026897ca26390b]
  causes:
  - {ops: ['Resize[cubic]'], complaint: wrong value}
- id: 7d43db32
  compiler: openvino
  title: 'An error in Where: unsupported dst_prc: boolean'
  verdict: error
  version: 2026.5.1
  signatures: [7d43db3227db2f58]
  causes:
  - {ops: [Where, Where], complaint: 'error: RuntimeError: unsupported dst_prc: boolean'}
- id: 7d9d940f
  compiler: openvino
  title: A wrong shape from Pad, Slice, Concat and Conv when Conv has strides=[2] and Conv's W is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [7d9d940f87c9949f, e641de0d6daeed64]
  causes:
  - {ops: [Abs, 'Pad[constant]', Slice, Slice, Concat, Conv], complaint: wrong shape, edges: [[0, 1], [1, 2], [1, 3], [2, 4], [3, 4], [4, 5]]}
- id: 7ec69b56
  compiler: openvino
  title: A wrong shape from Add and QuantizeLinear when Add's B has one element but rank 1 and the input is a scalar
  verdict: wrong
  version: 2026.5.1
  signatures: [7ec69b568c9b524d]
  causes:
  - {ops: [Neg, Add, QuantizeLinear], complaint: wrong shape, edges: [[0, 1]]}
- id: 7f04f705
  compiler: openvino
  title: A wrong shape from Gemm when Gemm's A is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [7f04f70574934ddc]
  causes:
  - {ops: [Gemm], complaint: wrong shape}
- id: 80f2fc6d
  compiler: openvino
  title: A wrong shape from Mean and QuantizeLinear when Mean's data_0 has one element but rank 1 and the input is a scalar
  verdict: wrong
  version: 2026.5.1
  signatures: [80f2fc6d4fb66299]
  causes:
  - {ops: [Mean, QuantizeLinear], complaint: wrong shape}
- id: 80fb4abc
  compiler: openvino
  title: 'An error in MatMul when MatMul''s B is a vector: [MatMulMultiplyFusion]: Incompatible MatMul matrix dimension'
  verdict: error
  version: 2026.5.1
  signatures: [80fb4abc2a09620e]
  causes:
  - {ops: [MatMul, Div], complaint: 'error: RuntimeError: [MatMulMultiplyFusion]: Incompatible MatMul matrix dimension. First input dimension=N at COL_INDEX_DIM=N doesn''t match the second input dimension=', edges: [[0, 1]]}
  - {ops: [MatMul, Mul], complaint: 'error: RuntimeError: [MatMulMultiplyFusion]: Incompatible MatMul matrix dimension. First input dimension=N at COL_INDEX_DIM=N doesn''t match the second input dimension=', edges: [[0, 1]]}
  - {ops: [MatMul, Neg], complaint: 'error: RuntimeError: [MatMulMultiplyFusion]: Incompatible MatMul matrix dimension. First input dimension=N at COL_INDEX_DIM=N doesn''t match the second input dimension=', edges: [[0, 1]]}
- id: 829892c7
  compiler: openvino
  title: Wrong values from Mul, ReduceMin and QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [829892c77ce8d56c]
  causes:
  - {ops: [Mul, ReduceMax, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2]]}
- id: '83476503'
  compiler: openvino
  title: Wrong values from Conv and QuantizeLinear when QuantizeLinear has axis=-1
  verdict: wrong
  version: 2026.5.1
  signatures: [834765039bd2eb1c]
  causes:
  - {ops: [Conv, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: '83980603'
  compiler: openvino
  title: A wrong shape from LayerNormalization
  verdict: wrong
  version: 2026.5.1
  signatures: [839806037d56f918]
  causes:
  - {ops: [LayerNormalization], complaint: wrong shape}
- id: 84021e32
  compiler: openvino
  title: A wrong shape from MatMul
  verdict: wrong
  version: 2026.5.1
  signatures: [84021e32c27cb455]
  causes:
  - {ops: [MatMul, Mul], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [MatMul, Neg], complaint: wrong shape, edges: [[0, 1]]}
- id: '87562871'
  compiler: openvino
  title: 'An error in QuantizeLinear when shapes are dynamic: The number of quantization zero point elements ? must match the number of …'
  verdict: error
  version: 2026.5.1
  signatures: [875628719a53881e]
  causes:
  - {ops: [QuantizeLinear], complaint: 'error: RuntimeError: QuantizeLinear: The number of quantization zero point elements ? must match the number of respective input data axis size: N'}
- id: 8762fec3
  compiler: openvino
  title: Wrong values from InstanceNormalization and QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [8762fec3e39c139f]
  causes:
  - {ops: [InstanceNormalization, InstanceNormalization, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: 882a57b3
  compiler: openvino
  title: 'An error in MatMul: could not create a primitive descriptor for the matmul primitive'
  verdict: error
  version: 2026.5.1
  signatures: [882a57b375821cc9]
  causes:
  - {ops: [MatMul], complaint: 'error: RuntimeError: could not create a primitive descriptor for the matmul primitive. Run workload with environment variable ONEDNN_VERBOSE=all to get additional diag'}
- id: 8a0d605b
  compiler: openvino
  title: 'Snippets raises an error for MatMul, Add and Softmax when Add''s B has one element but rank 3 and Add''s B is broadcast: Accessing out-of-range dimension'
  verdict: error
  version: 2026.5.1
  signatures: [48fc6c425a7669b9, 5afd90240480ff96, 8a0d605bde236d21]
  causes:
  - {ops: [Einsum, Add, Softmax, MatMul], complaint: 'error: RuntimeError: Accessing out-of-range dimension', edges: [[0, 1], [1, 2], [2, 3]], culprit: [Snippets]}
  - {ops: [MatMul, Add, Softmax, MatMul], complaint: 'error: RuntimeError: Accessing out-of-range dimension', edges: [[0, 1], [1, 2], [2, 3]], culprit: [Snippets]}
  - {ops: [MatMul, Div, Softmax, MatMul], complaint: 'error: RuntimeError: Accessing out-of-range dimension', edges: [[0, 1], [1, 2], [2, 3]], culprit: [Snippets]}
- id: 8af7d492
  compiler: openvino
  title: 'Snippets raises an error for Conv and ScatterElements when the result of Conv is also an output and the dtype is float16: Cannot get descriptor for edge'
  verdict: error
  version: 2026.5.1
  signatures: [8af7d492d6f06075]
  causes:
  - {ops: [Conv, ScatterElements], complaint: 'error: RuntimeError: Cannot get descriptor for edge: (X/WithoutBiases)[N] <->(X/X)[N]:NotAllocated', edges: [[0, 1]], culprit: [Snippets]}
- id: 8b039415
  compiler: openvino
  title: An error in MaxPool and Einsum
  verdict: error
  version: 2026.5.1
  signatures: [8b039415152e3cec]
  causes:
  - {ops: [MaxPool, Einsum], complaint: 'error: RuntimeError: [EinsumDecomposition]: Check ''target->get_output_size[N] == replacement->get_output_size[N]'' failed at src/core/src/graph_util.cpp:N', edges: [[0, 1]]}
- id: 8b3bd1ec
  compiler: openvino
  title: Snippets gives wrong values for Add and Log when Add's A is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [8b3bd1ec41e13761]
  causes:
  - {ops: [Abs, Add, Log], complaint: wrong value, edges: [[0, 1], [0, 2]], culprit: [Snippets]}
  - {ops: [Sub, Add, Log], complaint: wrong value, edges: [[0, 1], [0, 2]], culprit: [Snippets]}
  - {ops: [Tanh, Add, Log], complaint: wrong value, edges: [[0, 1], [0, 2]], culprit: [Snippets]}
- id: 8d5d1bbe
  compiler: openvino
  title: Wrong values from ReduceMax and Add when the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [8d5d1bbe582da7d0]
  causes:
  - {ops: [ReduceMax, Add], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [ReduceMax, Sub], complaint: wrong value, edges: [[0, 1]]}
- id: 8da40fda
  compiler: openvino
  title: A wrong shape from Clip when the dtype is uint8 and Clip's input has one element but rank 1
  verdict: wrong
  version: 2026.5.1
  signatures: [8da40fda952bb10c]
  causes:
  - {ops: [Clip], complaint: wrong shape}
- id: 90f3407c
  compiler: openvino
  title: An error in the chain from Pow to Div when Pow's X is empty
  verdict: error
  version: 2026.5.1
  signatures: [33ddceed3e01b072, 90f3407c41e0b162, 94c6dce4c39dbb83]
  causes:
  - {ops: [Mul, ReduceMean, Add, Sqrt, Div], complaint: 'error: RuntimeError: Check ''m_jcp.data_size != N'' failed at src/plugins/intel_cpu/src/nodes/kernels/X/rms_kernel.cpp:N', edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div], complaint: 'error: RuntimeError: Check ''m_jcp.data_size != N'' failed at src/plugins/intel_cpu/src/nodes/kernels/X/rms_kernel.cpp:N', edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: 90f9e027
  compiler: openvino
  title: 'Snippets raises an error for MatMul and QuantizeLinear: FakeQuantize node with name ''t3'' doesn''t support non per-tensor quantization for axis: 2'
  verdict: error
  version: 2026.5.1
  signatures: [90f9e027741ab863]
  causes:
  - {ops: [MatMul, QuantizeLinear], complaint: 'error: RuntimeError: FakeQuantize node with name ''X'' doesn''t support non per-tensor quantization for axis: N', edges: [[0, 1]], culprit: [Snippets]}
- id: 91ae0d32
  compiler: openvino
  title: A wrong shape from Clip and Max when Clip's input has one element but rank 1
  verdict: wrong
  version: 2026.5.1
  signatures: [91ae0d323091bc4e]
  causes:
  - {ops: [Clip, Max], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Clip, Unsqueeze, Squeeze, Max], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3]]}
- id: 9219cd94
  compiler: openvino
  title: 'An error in Split and Cast: Default output not supported'
  verdict: error
  version: 2026.5.1
  signatures: [9219cd9471aa06b7]
  causes:
  - {ops: [Split, Cast], complaint: 'error: RuntimeError: Default output not supported', edges: [[0, 1]]}
- id: 92f1a715
  compiler: openvino
  title: An error in Expand when Expand's input is empty
  verdict: error
  version: 2026.5.1
  signatures: [92f1a715d0c56ada]
  causes:
  - {ops: [Expand], complaint: 'error: RuntimeError: [X]: Input shape dimension equal N cannot be broadcasted (numpy mode) to N. Allowed input dimension value would be N'}
- id: 93522a51
  compiler: openvino
  title: Wrong values from Resize, Transpose and QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [2c5ff2e2b02c9083, 8096bce263f438dc, 93522a51fe6afe30, f12bbf590ec488b7]
  causes:
  - {ops: ['Resize[linear]', Transpose, Transpose, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]]}
  - {ops: ['Resize[nearest]', Transpose, Transpose, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]]}
- id: 93c23166
  compiler: openvino
  title: Wrong values from MatMul and Div when the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [93c23166f9090252]
  causes:
  - {ops: [MatMul, Div], complaint: wrong value, edges: [[0, 1]]}
- id: 94320d1b
  compiler: openvino
  title: 'A crash in Concat and Trilu when Concat''s inputs is empty: Aborted'
  verdict: crash
  version: 2026.5.1
  signatures: [94320d1b6540a42c]
  causes:
  - {ops: [Concat, Trilu], complaint: 'crash: killed by SIGABRT: Aborted', edges: [[0, 1]]}
- id: 947120ef
  compiler: openvino
  title: Snippets gives wrong values for Add when the dtype is float16 and Add's B is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [947120eff26fc99b]
  causes:
  - {ops: [Add, Neg], complaint: wrong value, culprit: [Snippets]}
  - {ops: [Sub, Relu], complaint: wrong value, culprit: [Snippets]}
- id: 94957d23
  compiler: openvino
  title: Wrong values from ReduceSum and Add when the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [94957d2340cc27bd]
  causes:
  - {ops: [ReduceSum, Add], complaint: wrong value, edges: [[0, 1]]}
- id: 94a06a23
  compiler: openvino
  title: Wrong values from QuantizeLinear, DequantizeLinear and Pad when Pad has value=-1.5
  verdict: wrong
  version: 2026.5.1
  signatures: [94a06a23a99d3e5e]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, 'Pad[constant]'], complaint: wrong value, edges: [[0, 1], [1, 2]]}
- id: 965c998d
  compiler: openvino
  title: Wrong values from Add when the dtype is int8
  verdict: wrong
  version: 2026.5.1
  signatures: [965c998dc2624d73]
  causes:
  - {ops: [Add, Add], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Add, Mul], complaint: wrong value, edges: [[0, 1]]}
- id: 982d676d
  compiler: openvino
  title: 'Snippets crashes for GroupNormalization and Add when the dtype is float16: Segmentation fault'
  verdict: crash
  version: 2026.5.1
  signatures: [982d676db67c9c5a]
  causes:
  - {ops: [GroupNormalization, Add], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]], culprit: [Snippets]}
  - {ops: [GroupNormalization, Mul], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]], culprit: [Snippets]}
  - {ops: [GroupNormalization, Sub], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]], culprit: [Snippets]}
- id: 9a934d89
  compiler: openvino
  title: Wrong values from Einsum when the dtype is int32 and an input holds -16777223
  verdict: wrong
  version: 2026.5.1
  signatures: [21429c3e56e8fa79, 23e53e08d6eb4d4d, 2555ce6dac2fc3cd, 2ae2fc6cdb77c3e9, 59ca8cb71e1e95ba, 988392119940e6a6, 9a934d89f7956992, b2a23e499ac84b00, bbd60f95298c0f8e, bfd21f81650c1cd8, c3994353d22bc2f6, e4c3c2762c7fa7fc]
  causes:
  - {ops: [Einsum], complaint: wrong value}
  - {ops: [Gemm], complaint: wrong value}
  - {ops: [MatMul], complaint: wrong value}
  - {ops: [Mod], complaint: wrong value}
  - {ops: [Mul, Max], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [PRelu], complaint: wrong value}
  - {ops: [Pow], complaint: wrong value}
  - {ops: [ReduceMax], complaint: wrong value}
  - {ops: [ReduceMean], complaint: wrong value}
  - {ops: [ReduceSum], complaint: wrong value}
  - {ops: [Relu], complaint: wrong value}
  - {ops: ['Resize[linear]'], complaint: wrong value}
  - {ops: ['Resize[nearest]'], complaint: wrong value}
- id: 9a99b1e4
  compiler: openvino
  title: A wrong shape from Div, Erf, Add and Mul when Add's B has one element but rank 1 and the input is a scalar
  verdict: wrong
  version: 2026.5.1
  signatures: [953254efe9ba8217, 9a99b1e485f92ee9, ff41ff41e572bdad]
  causes:
  - {ops: [Div, Erf, Add, Mul, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
  - {ops: [Div, Erf, Add, Mul, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 4], [3, 4]]}
- id: 9b0fb4ed
  compiler: openvino
  title: Wrong values from BatchNormalization and QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [9b0fb4ed2f8c48c9]
  causes:
  - {ops: [BatchNormalization, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: 9bc0d5f9
  compiler: openvino
  title: A wrong shape from Add and Conv when Conv has strides=[2] and pads=[11, 11]
  verdict: wrong
  version: 2026.5.1
  signatures: [9bc0d5f918bbf31a]
  causes:
  - {ops: [Add, Conv], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Mul, Conv], complaint: wrong shape, edges: [[0, 1]]}
- id: 9cbdc131
  compiler: openvino
  title: A wrong shape from Reshape and ReduceMax
  verdict: wrong
  version: 2026.5.1
  signatures: [9cbdc131d1355d0a]
  causes:
  - {ops: [Reshape, ReduceMax], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Unsqueeze, ReduceMax], complaint: wrong shape, edges: [[0, 1]]}
- id: 9d8556cd
  compiler: openvino
  title: Wrong values from Expand
  verdict: wrong
  version: 2026.5.1
  signatures: [9d8556cd3f6a61a3]
  causes:
  - {ops: [Expand, Expand, Clip], complaint: wrong value, edges: [[0, 1], [0, 2]]}
  - {ops: [Expand, Expand, Neg], complaint: wrong value, edges: [[0, 1], [0, 2]]}
- id: 9ece4d5c
  compiler: openvino
  title: A wrong shape from Exp, ReduceSum and Div when ReduceSum has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [9ece4d5c5117fe6e, df633c4cda72a665]
  causes:
  - {ops: [Exp, ReduceSum, Div], complaint: wrong shape, edges: [[0, 1], [0, 2], [1, 2]], traits: [keepdims]}
  - {ops: [Exp, ReduceSum, Div], complaint: wrong value, edges: [[0, 1], [0, 2], [1, 2]], traits: [keepdims]}
- id: a142f660
  compiler: openvino
  title: An error in Div and ConvTranspose when Div's B is broadcast
  verdict: error
  version: 2026.5.1
  signatures: [a142f660812f7752]
  causes:
  - {ops: [Div, ConvTranspose], complaint: 'error: RuntimeError: [MultiplyGroupConvolutionBackpropDataFusion]: Expected a ND, ND or ND tensor for the input. Got: [N]', edges: [[0, 1]]}
- id: a1b03886
  compiler: openvino
  title: A wrong shape from Conv when Conv has strides=[2] and pads=[3, 3]
  verdict: wrong
  version: 2026.5.1
  signatures: [a1b03886cfdcd192]
  causes:
  - {ops: [Abs, Conv], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Round, Conv], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Sigmoid, Conv], complaint: wrong shape, edges: [[0, 1]]}
- id: a343a0c8
  compiler: openvino
  title: 'An error in Reshape, Transpose and ReduceMax: [PullReshapeThroughReduce]: Axis -2 out of the tensor rank range [-1, 0].'
  verdict: error
  version: 2026.5.1
  signatures: [a343a0c8693322dc, cf917edb87a50fc2]
  causes:
  - {ops: [Reshape, Transpose, Transpose, ReduceMax], complaint: 'error: RuntimeError: [PullReshapeThroughReduce]: Axis N out of the tensor rank range [N].', edges: [[0, 1], [1, 2], [2, 3]]}
- id: a35b769a
  compiler: openvino
  title: 'An error in QuantizeLinear, Sub and Softmax when Sub''s A is broadcast: Reduction axis (1) is out of bounds (argument shape: []).'
  verdict: error
  version: 2026.5.1
  signatures: [a35b769ad148cba9]
  causes:
  - {ops: [QuantizeLinear, Sub, Softmax], complaint: 'error: RuntimeError: Reduction axis [N] is out of bounds (argument shape: [N]).', edges: [[1, 2]]}
- id: a41ba593
  compiler: openvino
  title: 'An error in BatchNormalization when the dtype is float16: Input element types do not match'
  verdict: error
  version: 2026.5.1
  signatures: [a41ba5933036085b]
  causes:
  - {ops: [BatchNormalization], complaint: 'error: RuntimeError: BatchNormalization: Input element types do not match.'}
- id: a44e5204
  compiler: openvino
  title: 'Snippets raises an error for MatMul and Softmax: Layout rank can''t be larger than tensor rank'
  verdict: error
  version: 2026.5.1
  signatures: [a44e5204dc6d2202]
  causes:
  - {ops: [MatMul, Softmax, MatMul], complaint: 'error: RuntimeError: Layout rank can''t be larger than tensor rank', edges: [[0, 1], [1, 2]], culprit: [Snippets]}
- id: a4d44383
  compiler: openvino
  title: 'A crash in QuantizeLinear, DequantizeLinear and Gather: Segmentation fault'
  verdict: crash
  version: 2026.5.1
  signatures: [a4d44383555c16a9]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, Gather], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1], [1, 2]]}
- id: a6e4c59f
  compiler: openvino
  title: 'A crash in Concat and LayerNormalization when Concat''s inputs is empty: Aborted'
  verdict: crash
  version: 2026.5.1
  signatures: [a6e4c59f34caf0a5]
  causes:
  - {ops: [Concat, LayerNormalization], complaint: 'crash: killed by SIGABRT: Aborted', edges: [[0, 1]]}
- id: a70f1a74
  compiler: openvino
  title: A wrong shape from Slice when Slice has steps=[-1] and shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [a70f1a74fc29e956]
  causes:
  - {ops: [Slice, Slice], complaint: wrong shape, edges: [[0, 1]]}
- id: a76c25b1
  compiler: openvino
  title: An error in QuantizeLinear when a dimension has size 1
  verdict: error
  version: 2026.5.1
  signatures: [a76c25b1e4ef0a6d]
  causes:
  - {ops: [QuantizeLinear], complaint: 'error: RuntimeError: FakeQuantize node with name ''X'' has different quantization axis size on ''data'' and ''range'' inputs'}
- id: a9923ac8
  compiler: openvino
  title: Wrong values from TopK
  verdict: wrong
  version: 2026.5.1
  signatures: [a9923ac8ceafceca]
  causes:
  - {ops: [TopK], complaint: wrong value}
- id: a9f9a5af
  compiler: openvino
  title: Wrong values from RMSNormalization and Conv when Conv has pads=[1, 1]
  verdict: wrong
  version: 2026.5.1
  signatures: [a9f9a5af6c4341be]
  causes:
  - {ops: [RMSNormalization, Conv], complaint: wrong value, edges: [[0, 1]]}
- id: aa9772f0
  compiler: openvino
  title: 'Snippets raises an error for Conv and ScatterElements when the result of Conv is also an output: Cannot get descriptor for edge: (t0)[0] <->(t0_acb_abc_t1___t1)[0]:NotAllocated'
  verdict: error
  version: 2026.5.1
  signatures: [aa9772f034120697]
  causes:
  - {ops: [Conv, ScatterElements], complaint: 'error: RuntimeError: Cannot get descriptor for edge: (X)[N] <->(X)[N]:NotAllocated', edges: [[0, 1]], culprit: [Snippets]}
- id: ab94b528
  compiler: openvino
  title: A wrong shape from QuantizeLinear and Sub when Sub's A has one element but rank 1
  verdict: wrong
  version: 2026.5.1
  signatures: [ab94b528bccf1eac]
  causes:
  - {ops: [QuantizeLinear, Sub], complaint: wrong shape}
- id: ac22d0e0
  compiler: openvino
  title: Wrong values from QuantizeLinear, DequantizeLinear and ReduceSum
  verdict: wrong
  version: 2026.5.1
  signatures: [ac22d0e018b72bb3]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, ReduceSum], complaint: wrong value, edges: [[0, 1], [1, 2]]}
- id: acef3e87
  compiler: openvino
  title: Snippets gives wrong values for Add when Add's A is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [35ece2bd2efd910e, acef3e87690f82d7]
  causes:
  - {ops: [Abs, Add, Greater, Abs], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [Snippets]}
  - {ops: [Abs, Add, Mul], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [Snippets]}
  - {ops: [Abs, Add, Neg], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [Snippets]}
  - {ops: [Abs, Add, Neg, Abs], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [Snippets]}
  - {ops: [Abs, Sub, Abs, Abs], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [Snippets]}
- id: ad91309a
  compiler: openvino
  title: A wrong shape from ConvTranspose when ConvTranspose has auto_pad=SAME_UPPER
  verdict: wrong
  version: 2026.5.1
  signatures: [ad91309a0d4393c6]
  causes:
  - {ops: [ConvTranspose], complaint: wrong shape}
- id: ae159aab
  compiler: openvino
  title: A wrong shape from Einsum when Einsum's operand is empty and a dimension has size 1
  verdict: wrong
  version: 2026.5.1
  signatures: [ae159aab2f501992]
  causes:
  - {ops: [Einsum], complaint: wrong shape}
- id: aee2dd58
  compiler: openvino
  title: 'An error in GatherND: Unexpected: CPU plug-in doesn''t support GatherND operation with dynamic rank'
  verdict: error
  version: 2026.5.1
  signatures: [aee2dd58ff63af47]
  causes:
  - {ops: [GatherND, GatherND], complaint: 'error: RuntimeError: Unexpected: CPU plug-in doesn''t support GatherND operation with dynamic rank. Operation name: X'}
- id: af9bc62a
  compiler: openvino
  title: Wrong values from the chain from ReduceMean to Div when ReduceMean has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [af9bc62a4db57439, d216fbf383496374, df6f4fa1430c3238]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6]], traits: [keepdims]}
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6]], traits: [keepdims]}
- id: b24157d3
  compiler: openvino
  title: Wrong values from Mul, ReduceSum and QuantizeLinear when Mul's B is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [b24157d3adc5160a]
  causes:
  - {ops: [Mul, ReduceMean, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Mul, ReduceSum, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: b24a6c60
  compiler: openvino
  title: An error in Conv and QuantizeLinear
  verdict: error
  version: 2026.5.1
  signatures: [b24a6c60420b1ce6]
  causes:
  - {ops: [Conv, QuantizeLinear], complaint: 'error: RuntimeError: Check ''any_of(...)'' failed at src/plugins/intel_cpu/src/dnnl_postops_composer.cpp:N', edges: [[0, 1]]}
- id: b2db1282
  compiler: openvino
  title: 'An error in QuantizeLinear and DequantizeLinear: FQ stripping failed'
  verdict: error
  version: 2026.5.1
  signatures: [b2db12821cec1742]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear], complaint: 'error: RuntimeError: FQ stripping failed', edges: [[0, 1]]}
- id: b583fb4f
  compiler: openvino
  title: Wrong values from GlobalMaxPool and BatchNormalization
  verdict: wrong
  version: 2026.5.1
  signatures: [b583fb4fc9c479fb]
  causes:
  - {ops: [GlobalMaxPool, BatchNormalization], complaint: wrong value, edges: [[0, 1]]}
- id: b734e31e
  compiler: openvino
  title: Wrong values from MatMul, Slice, Concat and Mul when MatMul's B is a vector
  verdict: wrong
  version: 2026.5.1
  signatures: [b734e31e26fa36f5, cb0a8005ba311453]
  causes:
  - {ops: [MatMul, Slice, Slice, Concat, Mul], complaint: wrong value, edges: [[0, 1], [0, 2], [1, 3], [2, 3], [3, 4]]}
  - {ops: [MatMul, Slice, Unsqueeze, Squeeze, Slice, Concat, Mul], complaint: wrong value, edges: [[0, 1], [0, 4], [1, 2], [2, 3], [3, 5], [4, 5], [5, 6]]}
  - {ops: [MatMul, Unsqueeze, Squeeze, Slice, Slice, Unsqueeze, Squeeze, Concat, Unsqueeze, Squeeze, Mul], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [2, 4], [3, 7], [4, 5], [5, 6], [6, 7], [7, 8], [8, 9], [9, 10]]}
- id: b9840547
  compiler: openvino
  title: Wrong values from Hardmax
  verdict: wrong
  version: 2026.5.1
  signatures: [0b3d0777070ab8ed, b98405477e338654]
  causes:
  - {ops: [Gather, Hardmax], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Hardmax], complaint: wrong value}
- id: b9e343a8
  compiler: openvino
  title: Wrong values from Concat and LpNormalization when LpNormalization has p=1
  verdict: wrong
  version: 2026.5.1
  signatures: [b9e343a80b10b2a5]
  causes:
  - {ops: [Concat, LpNormalization], complaint: wrong value, edges: [[0, 1]]}
- id: ba16dd47
  compiler: openvino
  title: 'An error in Cast and QuantizeLinear when the dtype is int16: CPU plugin does not support i16 for use with oneDNN'
  verdict: error
  version: 2026.5.1
  signatures: [ba16dd4715453264]
  causes:
  - {ops: [Cast, QuantizeLinear], complaint: 'error: RuntimeError: CPU plugin does not support X for use with oneDNN.', edges: [[0, 1]]}
- id: ba7e5a75
  compiler: openvino
  title: Wrong values from GatherElements
  verdict: wrong
  version: 2026.5.1
  signatures: [ba7e5a75fb176d5c]
  causes:
  - {ops: [GatherElements], complaint: wrong value}
- id: bb063ad9
  compiler: openvino
  title: A wrong shape from Transpose and Expand when shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [bb063ad9e2bdd14d]
  causes:
  - {ops: [Transpose, Expand], complaint: wrong shape, edges: [[0, 1]]}
- id: bb95fd2d
  compiler: openvino
  title: 'An error in QuantizeLinear, DequantizeLinear and Mul: [MultiplyPartialTransformation]: index ''0'' out of range'
  verdict: error
  version: 2026.5.1
  signatures: [298b8e94a22f4acf, bb95fd2d7b61a0bb]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, QuantizeLinear, DequantizeLinear, Mul], complaint: 'error: RuntimeError: [MultiplyPartialTransformation]: index ''N'' out of range', edges: [[0, 1], [1, 4], [2, 3], [3, 4]]}
- id: bbd189c8
  compiler: openvino
  title: Wrong values from the chain from Pow to Div when ReduceSum has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [bbd189c8f07d2f90, e28e6315ef450748, fa8798bd970aa469]
  causes:
  - {ops: [Pow, ReduceMean, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [3, 4]], traits: [keepdims]}
  - {ops: [Pow, ReduceSum, Add, Sqrt, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4]], traits: [keepdims]}
  - {ops: [Pow, ReduceSum, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [3, 4]], traits: [keepdims]}
- id: bc653924
  compiler: openvino
  title: A wrong shape from Mul and Sigmoid when Mul's B has one element but rank 1 and the input is a scalar
  verdict: wrong
  version: 2026.5.1
  signatures: [bc6539242a6bef8f]
  causes:
  - {ops: [Mul, Sigmoid, Mul], complaint: wrong shape, edges: [[0, 1], [1, 2]]}
- id: bc88c034
  compiler: openvino
  title: An error in Split
  verdict: error
  version: 2026.5.1
  signatures: [bc88c034a0b73736]
  causes:
  - {ops: [Split], complaint: 'error: RuntimeError: Split: Dimension of data input shape along ''axis'': N must be evenly divisible by ''num_splits'' attribute value: N'}
- id: bf35c4e0
  compiler: openvino
  title: A wrong shape from QuantizeLinear, DequantizeLinear and Gather
  verdict: wrong
  version: 2026.5.1
  signatures: [bf35c4e085d1a4c5]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, Gather], complaint: wrong shape, edges: [[1, 2]]}
- id: bfac62f3
  compiler: openvino
  title: Wrong values from Slice and MatMul
  verdict: wrong
  version: 2026.5.1
  signatures: [bfac62f346bce563]
  causes:
  - {ops: [Slice, MatMul], complaint: wrong value, edges: [[0, 1]]}
- id: c07535e4
  compiler: openvino
  title: Wrong values from Exp when the inputs have certain values
  verdict: wrong
  version: 2026.5.1
  signatures: [c07535e492cf47e2]
  causes:
  - {ops: [Exp], complaint: wrong value}
- id: c1476a55
  compiler: openvino
  title: Snippets gives wrong values for Add when the dtype is float16 and Add's B is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [c1476a55cdc4523f]
  causes:
  - {ops: [Add, Add], complaint: wrong value, culprit: [Snippets]}
  - {ops: [Add, Greater], complaint: wrong value, culprit: [Snippets]}
  - {ops: [Add, Mul], complaint: wrong value, culprit: [Snippets]}
- id: c3dfce8c
  compiler: openvino
  title: Wrong values from ReduceProd and Sub when the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [c3dfce8c4ce68594]
  causes:
  - {ops: [ReduceProd, Sub], complaint: wrong value, edges: [[0, 1]]}
- id: c4b91ad7
  compiler: openvino
  title: An error in Slice, Conv and Concat when Conv has strides=[2]
  verdict: error
  version: 2026.5.1
  signatures: [c4b91ad7be41e93d, ca590dc34594f086]
  causes:
  - {ops: [Slice, Conv, Conv, Concat, Slice], complaint: 'error: RuntimeError: [ConvolutionToGroupConvolutionFusion]: Input channels dimension of data batch is incompatible with filter groups or input channels.', edges: [[0, 1], [0, 2], [1, 3], [2, 3]]}
  - {ops: [Slice, Slice, Conv, Conv, Concat], complaint: 'error: RuntimeError: [ConvolutionToGroupConvolutionFusion]: Input channels dimension of data batch is incompatible with filter groups or input channels.', edges: [[1, 2], [1, 3], [2, 4], [3, 4]]}
- id: c4dfb1d8
  compiler: openvino
  title: A wrong shape from Transpose when Transpose's data is empty and a dimension has size 1
  verdict: wrong
  version: 2026.5.1
  signatures: [c4dfb1d89203537d]
  causes:
  - {ops: [Transpose], complaint: wrong shape}
- id: c50a389a
  compiler: openvino
  title: A wrong shape from QuantizeLinear, DequantizeLinear and Gather
  verdict: wrong
  version: 2026.5.1
  signatures: [c50a389acf454cee]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, Gather], complaint: wrong shape, edges: [[0, 1], [1, 2]]}
- id: c68fb43a
  compiler: openvino
  title: Imprecise values from QuantizeLinear and DequantizeLinear
  verdict: imprecise
  version: 2026.5.1
  signatures: [3553c6c649e1aa5b, 4256445a010b9984, c68fb43a42f24dee]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear], complaint: imprecise value, edges: [[0, 1]]}
  - {ops: [QuantizeLinear, DequantizeLinear], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [QuantizeLinear, Transpose, Transpose, DequantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]]}
- id: c73c7609
  compiler: openvino
  title: Wrong values from QuantizeLinear, Mul and Add when Mul's B is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [c73c760979684383]
  causes:
  - {ops: [QuantizeLinear, Mul, Add], complaint: wrong value, edges: [[1, 2]]}
- id: c8e01be7
  compiler: openvino
  title: Wrong values from QuantizeLinear
  verdict: wrong
  version: 2026.5.1
  signatures: [c8e01be74703ab27]
  causes:
  - {ops: [QuantizeLinear, QuantizeLinear, Neg], complaint: wrong value, edges: [[0, 2]]}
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
  signatures: [ce6229b885b8c58f, f2e608b21c4a938b]
  causes:
  - {ops: [Mul, ReduceMean, Add, Sqrt, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: cf1247cd
  compiler: openvino
  title: 'A crash in Expand when Expand''s input is empty: Floating point exception'
  verdict: crash
  version: 2026.5.1
  signatures: [9ddb524fdcd2a8a8, cf1247cd568f2c97]
  causes:
  - {ops: [Expand, Expand], complaint: 'crash: killed by SIGFPE: Floating point exception', edges: [[0, 1]]}
  - {ops: [Expand, Neg], complaint: 'crash: killed by SIGFPE: Floating point exception', edges: [[0, 1]]}
  - {ops: [Expand], complaint: 'crash: killed by SIGFPE: Floating point exception'}
- id: cf1e1900
  compiler: openvino
  title: An error in Mul and Sigmoid when a dimension has size 1
  verdict: error
  version: 2026.5.1
  signatures: [cf1e1900daf2cf8c]
  causes:
  - {ops: [Mul, Sigmoid, Mul], complaint: 'error: RuntimeError: [SwishFusionWithSigmoidWithBeta]: Swish input with beta must be scalar but it has rank: N', edges: [[0, 1], [1, 2]]}
- id: d01f43e0
  compiler: openvino
  title: Wrong values from QuantizeLinear, DequantizeLinear and Clip when the inputs have certain values
  verdict: wrong
  version: 2026.5.1
  signatures: [d01f43e05facf61f]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, Clip], complaint: wrong value, edges: [[0, 1], [1, 2]]}
- id: d13a0fdd
  compiler: openvino
  title: 'An error in QuantizeLinear, Sub and LogSoftmax when Sub''s A is broadcast: Axis 1 out of the tensor rank range [-1, 0].'
  verdict: error
  version: 2026.5.1
  signatures: [5084a1bac302f5d6, d13a0fddd7cbe5aa]
  causes:
  - {ops: [QuantizeLinear, Sub, Abs, LogSoftmax], complaint: 'error: RuntimeError: Axis N out of the tensor rank range [N].', edges: [[1, 2], [2, 3]]}
  - {ops: [QuantizeLinear, Sub, Mul, LogSoftmax], complaint: 'error: RuntimeError: Axis N out of the tensor rank range [N].', edges: [[1, 2], [2, 3]]}
- id: d1488200
  compiler: openvino
  title: Wrong values from ReduceSum and Add when ReduceSum has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [d14882002a670b44]
  causes:
  - {ops: [ReduceSum, Add], complaint: wrong value, edges: [[0, 1]], traits: [keepdims]}
- id: d1847289
  compiler: openvino
  title: Wrong values from ReduceMax and QuantizeLinear when the inputs have certain values
  verdict: wrong
  version: 2026.5.1
  signatures: [d18472896667ee28]
  causes:
  - {ops: [ReduceMax, Neg, QuantizeLinear], complaint: wrong value, edges: [[0, 1], [1, 2]]}
- id: d1e288a5
  compiler: openvino
  title: A wrong shape from MaxPool when MaxPool has strides=[3, 1] and ceil_mode=1
  verdict: wrong
  version: 2026.5.1
  signatures: [37a914574e3d9b4d, d1e288a5b35e6415]
  causes:
  - {ops: [MaxPool], complaint: wrong shape, traits: [ceil_mode]}
- id: d578b78e
  compiler: openvino
  title: Imprecise values from QuantizeLinear, DequantizeLinear, MaxPool and GroupNormalization
  verdict: imprecise
  version: 2026.5.1
  signatures: [38e478c2801eb9ce, d578b78e5e15f80e, e9a68e6c8b9b09d2]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, MaxPool, GroupNormalization], complaint: imprecise value, edges: [[0, 1], [1, 2], [2, 3]]}
  - {ops: [QuantizeLinear, DequantizeLinear, MaxPool, GroupNormalization], complaint: imprecise value, edges: [[1, 2], [2, 3]]}
  - {ops: [QuantizeLinear, DequantizeLinear, MaxPool, GroupNormalization], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]]}
- id: d77786d9
  compiler: openvino
  title: Snippets gives wrong values for Add and Cast when Add's A is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [d77786d95e9c0641]
  causes:
  - {ops: [Abs, Add, Cast], complaint: wrong value, edges: [[0, 1], [0, 2]], culprit: [Snippets]}
- id: d7d53402
  compiler: openvino
  title: 'An error in the chain from Pow to Div when Pow''s exponent has one element but rank 2 and Pow''s exponent is broadcast: [NormalizeL2Fusion]: Axis 1 out of the tensor rank range [-1, 0].'
  verdict: error
  version: 2026.5.1
  signatures: [9ac5226bdcc21825, d7d53402414eeb01]
  causes:
  - {ops: [Pow, ReduceSum, Add, Sqrt, Div], complaint: 'error: RuntimeError: [NormalizeL2Fusion]: Axis N out of the tensor rank range [N].', edges: [[0, 1], [1, 2], [2, 3], [3, 4]]}
- id: da139731
  compiler: openvino
  title: Wrong values from Where
  verdict: wrong
  version: 2026.5.1
  signatures: [c6f0dcac02bc2a09, da139731d4b3b82a]
  causes:
  - {ops: [Abs, Where], complaint: wrong value}
  - {ops: [Neg, Where], complaint: wrong value}
  - {ops: [Reshape, Where], complaint: wrong value}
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
  signatures: [0ccc562b9a8c62e2, 1eb44193bc3ffb94, 371e9647056f9b2b, 631552c1035cea32, 649ecb94ac0cc551, 8b2732cfa2321728, 9343ef1bcf6452f6, 96a413cd9796f97d, a3d44d4836e01899, d1223ec3ba68fe43, d248954dcf314e4b, da3d4e53ba52fad1]
  causes:
  - {ops: [Add, Cast], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Add, Clip], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Add, DequantizeLinear], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Add, Greater], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Add, Mod], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Add, TopK], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Cast, Abs], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Cast, Cast], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Cast, Clip], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Mul, Abs], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Mul, Clip], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Mul, Greater], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Mul, Mod], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Sub, Abs], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Sub, Clip], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Sub, DequantizeLinear], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Sub, Max], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Sub, TopK], complaint: wrong value, edges: [[0, 1]]}
- id: db2d617d
  compiler: openvino
  title: A wrong shape from the chain from Add to Conv when Conv has strides=[2] and Conv's W is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [dae172f61a12d333, db2d617de0548418]
  causes:
  - {ops: [Add, 'Pad[constant]', Slice, Slice, Concat, Conv], complaint: wrong shape, edges: [[0, 1], [1, 2], [1, 3], [2, 4], [3, 4], [4, 5]]}
- id: db7a6f3a
  compiler: openvino
  title: A wrong shape from Split
  verdict: wrong
  version: 2026.5.1
  signatures: [db7a6f3a82a2ab44]
  causes:
  - {ops: [Split], complaint: wrong shape}
- id: dbdfba6d
  compiler: openvino
  title: A wrong shape from Unsqueeze when Neg's X is empty and shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [5dc184808dd5471b, dbdfba6d82539ec9]
  causes:
  - {ops: [Expand, Unsqueeze], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Neg, Unsqueeze], complaint: wrong shape, edges: [[0, 1]]}
- id: dc9f3bd5
  compiler: openvino
  title: Wrong values from QuantizeLinear, Mul and ReduceMax when Mul's B is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [dc9f3bd5b004db81]
  causes:
  - {ops: [QuantizeLinear, Mul, ReduceMax], complaint: wrong value, edges: [[1, 2]]}
- id: dd493f35
  compiler: openvino
  title: A wrong shape from the chain from ReduceMean to Div
  verdict: wrong
  version: 2026.5.1
  signatures: [7807861b347bc71d, dd493f353b21dd30]
  causes:
  - {ops: [ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div], complaint: wrong shape, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6]]}
- id: ddfa5354
  compiler: openvino
  title: 'An error in Where: Argument 1 and 2 element types must match'
  verdict: error
  version: 2026.5.1
  signatures: [ddfa5354e1860367]
  causes:
  - {ops: [Where], complaint: 'error: RuntimeError: Argument N and N element types must match.'}
- id: dea0d60e
  compiler: openvino
  title: Wrong values from the chain from ReduceMax to Div when ReduceMax has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [60d15b421e8cf8e7, dea0d60e3613df0e]
  causes:
  - {ops: [ReduceMax, Sub, Exp, ReduceSum, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3], [2, 4], [3, 4]], traits: [keepdims]}
- id: decdc9f2
  compiler: openvino
  title: A wrong shape from Add and QuantizeLinear when Add's B has one element but rank 1
  verdict: wrong
  version: 2026.5.1
  signatures: [decdc9f2e2c44ff9]
  causes:
  - {ops: [Add, Mul, QuantizeLinear], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Add, Neg, QuantizeLinear], complaint: wrong shape, edges: [[0, 1]]}
- id: e1908603
  compiler: openvino
  title: A wrong shape from Min and Max when Min's data_0 has one element but rank 1 and the input is a scalar
  verdict: wrong
  version: 2026.5.1
  signatures: [e1908603e45badc8]
  causes:
  - {ops: [Max, Max], complaint: wrong shape, edges: [[0, 1]]}
- id: e1e1e185
  compiler: openvino
  title: 'An error in MatMul and BatchNormalization when shapes are dynamic: Check ''any_of(scale.size(), OC, 1U)'' failed at …'
  verdict: error
  version: 2026.5.1
  signatures: [e1e1e185e5d2d86d]
  causes:
  - {ops: [MatMul, BatchNormalization], complaint: 'error: RuntimeError: Check ''any_of(...)'' failed at src/plugins/intel_cpu/src/dnnl_postops_composer.cpp:N', edges: [[0, 1]]}
- id: e30f733f
  compiler: openvino
  title: Wrong values from QuantizeLinear, DequantizeLinear and AveragePool when AveragePool has count_include_pad=1
  verdict: wrong
  version: 2026.5.1
  signatures: [e30f733ff342209a]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, AveragePool], complaint: wrong value, edges: [[0, 1], [1, 2]], traits: [count_include_pad]}
- id: e3c47047
  compiler: openvino
  title: A wrong shape from Pad and Conv when Conv has auto_pad=SAME_UPPER
  verdict: wrong
  version: 2026.5.1
  signatures: [e3c47047bde92847]
  causes:
  - {ops: ['Pad[constant]', Conv], complaint: wrong shape, edges: [[0, 1]]}
- id: e434f6dd
  compiler: openvino
  title: Snippets gives wrong values for Add when the result of Abs is also an output and Add's A is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [e434f6dd3d34728b]
  causes:
  - {ops: [Abs, Add, Add], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [Snippets]}
  - {ops: [Abs, Add, Sub], complaint: wrong value, edges: [[0, 1], [1, 2]], culprit: [Snippets]}
- id: e6072bce
  compiler: openvino
  title: 'An error in Slice, Conv and Concat: index ''0'' out of range'
  verdict: error
  version: 2026.5.1
  signatures: [780f1ebcf3e8f493, e6072bcebe47be9b]
  causes:
  - {ops: [Slice, Slice, Conv, Concat], complaint: 'error: RuntimeError: index ''N'' out of range', edges: [[1, 2], [2, 3]]}
- id: e7dd9c4d
  compiler: openvino
  title: 'An error in Add, MatMul and QuantizeLinear: Scalars are not supported as MatMul inputs'
  verdict: error
  version: 2026.5.1
  signatures: [257bcf949bb95865, e7dd9c4d220f9d98]
  causes:
  - {ops: [Neg, Add, MatMul, QuantizeLinear], complaint: 'error: RuntimeError: Scalars are not supported as MatMul inputs.', edges: [[0, 1], [1, 2]]}
- id: e924e0bd
  compiler: openvino
  title: A wrong shape from GatherElements when shapes are dynamic
  verdict: wrong
  version: 2026.5.1
  signatures: [e924e0bd7c4afba2]
  causes:
  - {ops: [GatherElements], complaint: wrong shape}
- id: e990b092
  compiler: openvino
  title: 'An error in Where: unsupported dst_prc: boolean'
  verdict: error
  version: 2026.5.1
  signatures: [e990b092becea9dc]
  causes:
  - {ops: [Identity, Where], complaint: 'error: RuntimeError: unsupported dst_prc: boolean', edges: [[0, 1]]}
- id: e9ffb93c
  compiler: openvino
  title: Wrong values from ReduceSum when the dtype is int32
  verdict: wrong
  version: 2026.5.1
  signatures: [e9ffb93c7a7df572]
  causes:
  - {ops: [ReduceSum, Neg], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [ReduceSum, Sub], complaint: wrong value, edges: [[0, 1]]}
- id: ea8fb1be
  compiler: openvino
  title: Wrong values from Sub when the dtype is uint8
  verdict: wrong
  version: 2026.5.1
  signatures: [4ce662d913bac6e0, 54ef820a4e80dad6, c038ab2bee6c9990, ce0b97132def8a74, ea8fb1be33f31840, ed57af142c28129c, f63ae7d12f315303]
  causes:
  - {ops: [Abs, Sub], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Add], complaint: wrong value}
  - {ops: [BitShift], complaint: wrong value}
  - {ops: [Mul, Sub], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Mul], complaint: wrong value}
  - {ops: [QuantizeLinear, DequantizeLinear, LayerNormalization], complaint: wrong value, edges: [[1, 2]]}
  - {ops: [Sub], complaint: wrong value}
- id: eb70a0f3
  compiler: openvino
  title: 'An error in Where and Equal: Arguments do not have the same element type (arg0 element type: u8, arg1 element type: boolean).'
  verdict: error
  version: 2026.5.1
  signatures: [eb70a0f32216b63e]
  causes:
  - {ops: [Where, Equal], complaint: 'error: RuntimeError: Arguments do not have the same element type (X element type: T, X element type: boolean).', edges: [[0, 1]]}
- id: eb7eeba1
  compiler: openvino
  title: Wrong values from the chain from ReduceMean to Div when ReduceMean has keepdims=0
  verdict: wrong
  version: 2026.5.1
  signatures: [37ec7b864be30f69, 7a2636f8a7462561, e4e66bf3333bfa70, eb7eeba195f03602]
  causes:
  - {ops: [ReduceMean, Sub, Mul, ReduceMean, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6]], traits: [keepdims]}
  - {ops: [ReduceMean, Sub, Mul, ReduceMean, Add, Sqrt, Div], complaint: wrong value, edges: [[0, 1], [1, 2], [1, 6], [2, 3], [3, 4], [4, 5], [5, 6]]}
- id: ebbf6d09
  compiler: openvino
  title: Wrong values from Add when the dtype is int8
  verdict: wrong
  version: 2026.5.1
  signatures: [ebbf6d09e6408354]
  causes:
  - {ops: [Add, Add], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Add, Neg], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [Add, Unsqueeze, Squeeze, Neg], complaint: wrong value, edges: [[0, 1], [1, 2], [2, 3]]}
- id: ebc39837
  compiler: openvino
  title: Wrong values from MatMul and Add when a dimension has size 2 and a dimension has size 1
  verdict: wrong
  version: 2026.5.1
  signatures: [ebc39837eee340d8]
  causes:
  - {ops: [MatMul, Add], complaint: wrong value, edges: [[0, 1]]}
  - {ops: [MatMul, Sum], complaint: wrong value, edges: [[0, 1]]}
- id: ebf4342f
  compiler: openvino
  title: 'An error in Reshape and ReduceSum: [PullReshapeThroughReduce]: Axis -2 out of the tensor rank range [-1, 0].'
  verdict: error
  version: 2026.5.1
  signatures: [ebf4342fa96aa310]
  causes:
  - {ops: [Reshape, ReduceMean], complaint: 'error: RuntimeError: [PullReshapeThroughReduce]: Axis N out of the tensor rank range [N].', edges: [[0, 1]]}
  - {ops: [Reshape, ReduceSum], complaint: 'error: RuntimeError: [PullReshapeThroughReduce]: Axis N out of the tensor rank range [N].', edges: [[0, 1]]}
- id: ecc59c2f
  compiler: openvino
  title: Wrong values from QuantizeLinear, BatchNormalization, Mul and ReduceSum
  verdict: wrong
  version: 2026.5.1
  signatures: [5244d870764b0ac4, ecc59c2f750838fa]
  causes:
  - {ops: [QuantizeLinear, BatchNormalization, Mul, ReduceMean], complaint: wrong value, edges: [[1, 2], [2, 3]]}
  - {ops: [QuantizeLinear, BatchNormalization, Mul, ReduceSum], complaint: wrong value, edges: [[1, 2], [2, 3]]}
- id: ed5d15ea
  compiler: openvino
  title: 'An error in Add and Conv when Conv has strides=[2]: Data batch and filters rank do not match (data batch shape: [], filters shape: [1,1,1]).'
  verdict: error
  version: 2026.5.1
  signatures: [ed5d15ea1c367646]
  causes:
  - {ops: [Add, Conv], complaint: 'error: RuntimeError: Data batch and filters rank do not match (data batch shape: [N], filters shape: [N]).', edges: [[0, 1]]}
- id: ed82c256
  compiler: openvino
  title: 'Snippets raises an error for MatMul: Layout rank can''t be larger than tensor rank'
  verdict: error
  version: 2026.5.1
  signatures: [ed82c256b7125292]
  causes:
  - {ops: [MatMul, MatMul], complaint: 'error: RuntimeError: Layout rank can''t be larger than tensor rank', edges: [[0, 1]], culprit: [Snippets]}
- id: f14d7992
  compiler: openvino
  title: 'An error in Einsum when shapes are dynamic: [EinsumDecomposition]: Shape inference input shapes {[?],[2]}'
  verdict: error
  version: 2026.5.1
  signatures: [f14d7992d4b8f323]
  causes:
  - {ops: [Einsum], complaint: 'error: RuntimeError: [EinsumDecomposition]: Shape inference input shapes {[?],[N]}'}
- id: f16693e2
  compiler: openvino
  title: 'Snippets crashes for GroupNormalization, Transpose and Add when the dtype is float16: Segmentation fault'
  verdict: crash
  version: 2026.5.1
  signatures: [f16693e284f13279]
  causes:
  - {ops: [GroupNormalization, Transpose, Transpose, Add], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1], [1, 2], [2, 3]], culprit: [Snippets]}
- id: f321993d
  compiler: openvino
  title: A wrong shape from QuantizeLinear, Mul and Add
  verdict: wrong
  version: 2026.5.1
  signatures: [f321993da878b487]
  causes:
  - {ops: [QuantizeLinear, Mul, Add], complaint: wrong shape, edges: [[1, 2]]}
- id: f35a59f5
  compiler: openvino
  title: 'An error in IsInf and Where: Argument 1 and 2 element types must match'
  verdict: error
  version: 2026.5.1
  signatures: [f35a59f50714f3be]
  causes:
  - {ops: [IsInf, IsInf, Where], complaint: 'error: RuntimeError: Argument N and N element types must match.', edges: [[0, 2], [1, 2]]}
- id: f412583e
  compiler: openvino
  title: 'An error in DequantizeLinear and QuantizeLinear: Incorrect dequantization operations: convert and subtractConvert are the same'
  verdict: error
  version: 2026.5.1
  signatures: [f412583eac427b54]
  causes:
  - {ops: [DequantizeLinear, QuantizeLinear], complaint: 'error: RuntimeError: Incorrect dequantization operations: convert and subtractConvert are the same'}
- id: f525100e
  compiler: openvino
  title: 'Snippets crashes for GroupNormalization and Sum: Segmentation fault'
  verdict: crash
  version: 2026.5.1
  signatures: [f525100ecdb32e37]
  causes:
  - {ops: [GroupNormalization, Sum], complaint: 'crash: killed by SIGSEGV: Segmentation fault', edges: [[0, 1]], culprit: [Snippets]}
- id: f54c0baa
  compiler: openvino
  title: Wrong values from QuantizeLinear, DequantizeLinear and AveragePool when AveragePool has count_include_pad=1
  verdict: wrong
  version: 2026.5.1
  signatures: [f54c0baac93dacaa]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, AveragePool], complaint: wrong value, edges: [[1, 2]], traits: [count_include_pad]}
- id: f8d42d93
  compiler: openvino
  title: Wrong values from Mul, GlobalAveragePool and QuantizeLinear when Mul's B is broadcast
  verdict: wrong
  version: 2026.5.1
  signatures: [f8d42d931c4f280d]
  causes:
  - {ops: [Mul, GlobalAveragePool, QuantizeLinear], complaint: wrong value, edges: [[0, 1]]}
- id: f9c248ac
  compiler: openvino
  title: 'An error in Slice and MatMul: object is not initialized'
  verdict: error
  version: 2026.5.1
  signatures: [f9c248acdda9cfbb]
  causes:
  - {ops: [Slice, MatMul], complaint: 'error: RuntimeError: object is not initialized', edges: [[0, 1]]}
- id: fb4bdb81
  compiler: openvino
  title: 'An error in Transpose, MatMul and Add when shapes are dynamic: data size: 2 OC: 0'
  verdict: error
  version: 2026.5.1
  signatures: [fb4bdb814948d82b]
  causes:
  - {ops: [Transpose, MatMul, Add], complaint: 'error: RuntimeError: data size: N OC: N', edges: [[0, 1], [1, 2]]}
- id: fc546c05
  compiler: openvino
  title: A wrong shape from Transpose and ReduceSum when Transpose's data is empty
  verdict: wrong
  version: 2026.5.1
  signatures: [fc546c05dc3a8796]
  causes:
  - {ops: [Transpose, ReduceMean], complaint: wrong shape, edges: [[0, 1]]}
  - {ops: [Transpose, ReduceSum], complaint: wrong shape, edges: [[0, 1]]}
- id: fd99667d
  compiler: openvino
  title: 'An error in Gemm when Gemm''s A is empty: MatMul node with name ''t0/WithoutBiases'' Matmul doesn''t support a degenerate case when other ops …'
  verdict: error
  version: 2026.5.1
  signatures: [fd99667d0970740c]
  causes:
  - {ops: [Gemm, Abs], complaint: 'error: RuntimeError: MatMul node with name ''X/WithoutBiases'' Matmul doesn''t support a degenerate case when other ops are fused', edges: [[0, 1]]}
  - {ops: [Gemm, Round], complaint: 'error: RuntimeError: MatMul node with name ''X/WithoutBiases'' Matmul doesn''t support a degenerate case when other ops are fused', edges: [[0, 1]]}
- id: fdbac557
  compiler: openvino
  title: Wrong values from QuantizeLinear and Cast when the inputs have certain values
  verdict: wrong
  version: 2026.5.1
  signatures: [fdbac557d9e379c3]
  causes:
  - {ops: [QuantizeLinear, Cast], complaint: wrong value, edges: [[0, 1]]}
- id: fe81d900
  compiler: openvino
  title: 'An error in QuantizeLinear, DequantizeLinear and Add: [AddTransformation]: index ''0'' out of range'
  verdict: error
  version: 2026.5.1
  signatures: [7719c0691012daec, fe81d900d5f88a3a]
  causes:
  - {ops: [QuantizeLinear, DequantizeLinear, QuantizeLinear, DequantizeLinear, Add], complaint: 'error: RuntimeError: [AddTransformation]: index ''N'' out of range', edges: [[0, 1], [1, 4], [2, 3], [3, 4]]}
- id: 033d7487
  compiler: tilelang
  title: 'An error in Abs when the option vector is 8: no match for ‘operator>’ (operand types are ‘float2’ {aka ‘vec_type<float, 2>’} and ‘float2’ {aka …'
  verdict: error
  version: 0.1.16
  signatures: [033d7487fb8ff345, 3cf514c65ce3550d, 6429d369c1ec8a39]
  causes:
  - {ops: [Abs], complaint: 'error: RuntimeError: Compilation Failed: no match for ‘operator>’', culprit: [vector]}
  - {ops: [Max, Transpose], complaint: 'error: RuntimeError: Compilation Failed: no match for ‘operator>’', edges: [[0, 1]], culprit: [vector]}
  - {ops: [Max], complaint: 'error: RuntimeError: Compilation Failed: no match for ‘operator>’', culprit: [vector]}
  - {ops: [Relu], complaint: 'error: RuntimeError: Compilation Failed: no match for ‘operator>’', culprit: [vector]}
- id: 249f846e
  compiler: tilelang
  title: 'An error in Sigmoid and Transpose when a dimension has size 1 and the option vector is 4: Unresolved call ir.Op(...)'
  verdict: error
  version: 0.1.16
  signatures: [249f846e44e81c86]
  causes:
  - {ops: [Sigmoid, Transpose], complaint: 'error: InternalError: Unresolved call ir.Op(...)', edges: [[0, 1]], culprit: [vector]}
- id: 370ab600
  compiler: tilelang
  title: 'tirx.disable_vectorize raises an error for MatMul when the dtype is float16 and a dimension has size 1: no matching function for call to ‘vec_type<half_float::half, 2>::vec_type(float2&)’'
  verdict: error
  version: 0.1.16
  signatures: [370ab600c8429dec, e5e152ab5b37ef83, ed76f9be42d6aa5b]
  causes:
  - {ops: [Cast], complaint: 'error: RuntimeError: Compilation Failed: no matching function for call to ‘vec_type<half_float::half, N>::vec_type(...)’', culprit: [vector]}
  - {ops: [MatMul], complaint: 'error: RuntimeError: Compilation Failed: no matching function for call to ‘vec_type<half_float::half, N>::vec_type(...)’', culprit: [tirx.disable_vectorize]}
- id: 6d7c6e39
  compiler: tilelang
  title: 'tirx.disable_vectorize raises an error for Cast when the option vector is 4: no matching function for call to ‘vec_type<int, 2>::vec_type(float2&)’'
  verdict: error
  version: 0.1.16
  signatures: [6d7c6e39e60b08cf, 864b0a6fd78341f3]
  causes:
  - {ops: [Cast], complaint: 'error: RuntimeError: Compilation Failed: no matching function for call to ‘vec_type<int, N>::vec_type(...)’', culprit: [tirx.disable_vectorize, vector]}
- id: 82c93b33
  compiler: tilelang
  title: 'tirx.disable_vectorize raises an error for Cast when the option vector is 4: no matching function for call to ‘vec_type<long int, 2>::vec_type(float2&)’'
  verdict: error
  version: 0.1.16
  signatures: [82c93b33f84ab755, c73a9eec522f9124]
  causes:
  - {ops: [Cast], complaint: 'error: RuntimeError: Compilation Failed: no matching function for call to ‘vec_type<long int, N>::vec_type(...)’', culprit: [tirx.disable_vectorize, vector]}
- id: 8e771ef2
  compiler: tilelang
  title: 'An error in Min when the option vector is 8: no match for ‘operator<’ (operand types are ‘float2’ {aka ‘vec_type<float, 2>’} and ‘float2’ {aka …'
  verdict: error
  version: 0.1.16
  signatures: [8e771ef295944869, f2e6918f0b526e94]
  causes:
  - {ops: [Max], complaint: 'error: RuntimeError: Compilation Failed: no match for ‘operator<’', culprit: [vector]}
- id: 9a381f7c
  compiler: tilelang
  title: 'An error in Cast when the dtype is int32 and the option vector is 8: no matching function for call to ‘vec_type<float, 4>::vec_type(int32_t4&)’'
  verdict: error
  version: 0.1.16
  signatures: [0a59206294c4a5ab, 687df2d932b1fb95, 9a381f7c7ab29625, b896fefb6a6460f9, ca4411c8b76dc8e2]
  causes:
  - {ops: [Cast], complaint: 'error: RuntimeError: Compilation Failed: no matching function for call to ‘vec_type<T, N>::vec_type(...)’', culprit: [vector]}
  - {ops: [ReduceMax], complaint: 'error: RuntimeError: Compilation Failed: no matching function for call to ‘vec_type<T, N>::vec_type(...)’', culprit: [tirx.disable_vectorize, vector]}
  - {ops: [ReduceMean], complaint: 'error: RuntimeError: Compilation Failed: no matching function for call to ‘vec_type<T, N>::vec_type(...)’', culprit: [vector]}
  - {ops: [ReduceSum], complaint: 'error: RuntimeError: Compilation Failed: no matching function for call to ‘vec_type<T, N>::vec_type(...)’', culprit: [tirx.disable_vectorize, vector]}
  - {ops: [ReduceSum], complaint: 'error: RuntimeError: Compilation Failed: no matching function for call to ‘vec_type<T, N>::vec_type(...)’', culprit: [vector]}
- id: cea2c195
  compiler: tilelang
  title: Imprecise values from ReduceMax when an input holds -3.4e+38
  verdict: imprecise
  version: 0.1.16
  signatures: [cea2c195588037b3]
  causes:
  - {ops: [ReduceMax], complaint: imprecise value}
  - {ops: [ReduceMax], complaint: wrong value}
- id: 00c9b060
  compiler: tvm
  title: A wrong shape from MaxPool when MaxPool has strides=[3] and a dimension has size 1
  verdict: wrong
  version: 0.27.0.post1
  signatures: [00c9b060740f4413]
  causes:
  - {ops: [MaxPool], complaint: wrong shape}
- id: 01b79531
  compiler: tvm
  title: 'An error in Sign when the dtype is uint8: Check failed: (value >= 0) is false: cannot make uint from negative value -1'
  verdict: error
  version: 0.27.0.post1
  signatures: [01b795315eda31e3]
  causes:
  - {ops: [Sign], complaint: 'error: InternalError: Check failed: (value >= N) is false: cannot make uint from negative value N'}
- id: 024fa154
  compiler: tvm
  title: 'An error in Concat when the dtype is int64: Node cannot handle ShapeExpr inputs'
  verdict: error
  version: 0.27.0.post1
  signatures: [024fa1549e7d42b2]
  causes:
  - {ops: [Concat, Neg], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1]]}
  - {ops: [Concat, ReduceMean], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1]]}
- id: 097bffed
  compiler: tvm
  title: Wrong values from Resize when Resize has mode=cubic
  verdict: wrong
  version: 0.27.0.post1
  signatures: [097bffed88073081]
  causes:
  - {ops: ['Resize[cubic]'], complaint: wrong value}
- id: 0f67610c
  compiler: tvm
  title: 'FoldConstant raises an error when Not''s X is empty: Check failed: (read_ret) is false: Invalid DLTensor file format'
  verdict: error
  version: 0.27.0.post1
  signatures: [0f67610c392df6a7, ee13ef70c608befd]
  causes:
  - {ops: [Not], complaint: 'error: InternalError: Check failed: (read_ret) is false: Invalid DLTensor file format', culprit: [FoldConstant], traits: [empty constant]}
- id: 1288eef2
  compiler: tvm
  title: 'An error in Slice and Min: Cannot broadcast symbolic dimension v with non-1 constant 0: runtime value of symbolic dimension …'
  verdict: error
  version: 0.27.0.post1
  signatures: [1288eef29108c79e]
  causes:
  - {ops: [Slice, Max], complaint: 'error: ValueError: Cannot broadcast symbolic dimension v with non-N constant N: runtime value of symbolic dimension is unknown at compile time.', edges: [[0, 1]]}
- id: 1ad54139
  compiler: tvm
  title: 'An error in Equal: LLVM module verification failed with the following errors'
  verdict: error
  version: 0.27.0.post1
  signatures: [1ad5413908a62bd8]
  causes:
  - {ops: [Equal], complaint: 'error: InternalError: LLVM module verification failed with the following errors: Invalid operand types for FCmp instruction'}
- id: 208456c1
  compiler: tvm
  title: Wrong values from Resize
  verdict: wrong
  version: 0.27.0.post1
  signatures: [208456c19c6f7380, 9a37a6b1856bf398]
  causes:
  - {ops: ['Resize[linear]'], complaint: wrong value}
  - {ops: ['Resize[nearest]'], complaint: wrong value}
- id: 2dfe1068
  compiler: tvm
  title: A wrong dtype from Dropout
  verdict: wrong
  version: 0.27.0.post1
  signatures: [2dfe106823bb8198]
  causes:
  - {ops: [Dropout], complaint: wrong dtype}
- id: 33e8b834
  compiler: tvm
  title: tirx.CommonSubexprElim gives wrong values when MatMul's B is a vector
  verdict: wrong
  version: 0.27.0.post1
  signatures: [33e8b834fabe41c9, 8fcd1bcc3bdc8e0c]
  causes:
  - {ops: [MatMul, Reshape, Reshape, Slice], complaint: wrong value, edges: [[1, 2], [2, 3]], culprit: [tirx.CommonSubexprElim]}
- id: 3a75e89c
  compiler: tvm
  title: 'An error in Pad, ReduceSum and MaxPool when Pad''s data is empty: int() argument must be a string, a bytes-like object or a real number, not ''Add'''
  verdict: error
  version: 0.27.0.post1
  signatures: [3a75e89ca9a33ad9]
  causes:
  - {ops: ['Pad[constant]', ReduceL2, AveragePool], complaint: 'error: TypeError: int[N] argument must be a string, a bytes-like object or a real number, not ''Add''', edges: [[0, 1], [1, 2]]}
  - {ops: ['Pad[constant]', ReduceSum, MaxPool], complaint: 'error: TypeError: int[N] argument must be a string, a bytes-like object or a real number, not ''Add''', edges: [[0, 1], [1, 2]]}
- id: 3a9c83b0
  compiler: tvm
  title: 'An error in Squeeze when Squeeze''s data is empty: CodeGenVM cannot emit this Relax operator directly'
  verdict: error
  version: 0.27.0.post1
  signatures: [3a9c83b0eaf53abc]
  causes:
  - {ops: [Squeeze], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod'}
- id: 3ed02d9f
  compiler: tvm
  title: 'An error in PRelu when PRelu''s X is empty: Expect value to be constant int'
  verdict: error
  version: 0.27.0.post1
  signatures: [3ed02d9fb79a1f92]
  causes:
  - {ops: [PRelu], complaint: 'error: ValueError: Expect value to be constant int'}
- id: 41339d0c
  compiler: tvm
  title: tirx.StorageRewrite gives wrong values when MatMul's A is empty
  verdict: wrong
  version: 0.27.0.post1
  signatures: [41339d0c077ad449, 447128170651fde8]
  causes:
  - {ops: [MatMul, Max], complaint: wrong value, culprit: [tirx.StorageRewrite], traits: [empty constant]}
- id: 421b46b6
  compiler: tvm
  title: Wrong values from SpaceToDepth when SpaceToDepth has mode=CRD
  verdict: wrong
  version: 0.27.0.post1
  signatures: [421b46b634af295c]
  causes:
  - {ops: ['SpaceToDepth[CRD]'], complaint: wrong value}
- id: '43892006'
  compiler: tvm
  title: Wrong values from MatMul when MatMul's A is empty
  verdict: wrong
  version: 0.27.0.post1
  signatures: [43892006a8f0e70c]
  causes:
  - {ops: [MatMul], complaint: wrong value}
- id: 45bf4401
  compiler: tvm
  title: 'An error in Expand: ONNX Expand: Invalid target dimension 0 at possition 0'
  verdict: error
  version: 0.27.0.post1
  signatures: [45bf44015d54f441]
  causes:
  - {ops: [Expand], complaint: 'error: ValueError: ONNX Expand: Invalid target dimension N at possition N. Target dimensions must be >= N.'}
- id: 46b1f242
  compiler: tvm
  title: Wrong values from ReduceSum when ReduceSum's data is empty
  verdict: wrong
  version: 0.27.0.post1
  signatures: [46b1f24224bcd2be]
  causes:
  - {ops: [ReduceSum], complaint: wrong value}
- id: '47559589'
  compiler: tvm
  title: Wrong values from LayerNormalization
  verdict: wrong
  version: 0.27.0.post1
  signatures: [47559589f456e3bf]
  causes:
  - {ops: [LayerNormalization], complaint: wrong value}
- id: 47674eb4
  compiler: tvm
  title: 'An error in Resize when Resize has coordinate_transformation_mode=align_corners and a dimension has size 1: Check failed: fb->value != 0 (0 vs. 0) : Divide by zero'
  verdict: error
  version: 0.27.0.post1
  signatures: [47674eb4669b813e, 506f7fd3f5557ffc, 71d39a7bb8186a5e, 85983b6e6e87b733, deb62d05f392e2e8]
  causes:
  - {ops: ['Resize[linear]'], complaint: 'error: InternalError: Check failed: fb->value != N (N vs. N) : Divide by zero', traits: [coordinate_transformation_mode]}
  - {ops: ['Resize[nearest]'], complaint: 'error: InternalError: Check failed: fb->value != N (N vs. N) : Divide by zero', traits: [coordinate_transformation_mode]}
  - {ops: ['Resize[nearest]'], complaint: 'error: InternalError: Check failed: fb->value != N (N vs. N) : Divide by zero'}
- id: 4c491f95
  compiler: tvm
  title: 'An error in ArgMax when the dtype is bfloat16: Check failed: (ffi::StructuralEqual()(value->ty, var->ty)) is false:'
  verdict: error
  version: 0.27.0.post1
  signatures: [4c491f9555111cb8]
  causes:
  - {ops: [ArgMax], complaint: 'error: InternalError: Check failed: (ffi::StructuralEqual[N](value->ty, var->ty)) is false:'}
  - {ops: [Hardmax], complaint: 'error: InternalError: Check failed: (ffi::StructuralEqual[N](value->ty, var->ty)) is false:'}
- id: 4fa378a6
  compiler: tvm
  title: An error in Reshape and Squeeze when Reshape's data is empty
  verdict: error
  version: 0.27.0.post1
  signatures: [4fa378a65f3d0e70]
  causes:
  - {ops: [Reshape, Squeeze], complaint: 'error: ValueError: Squeeze axis N has a symbolic extent that cannot be proven to be N at import time; only statically known unit-size axes can be squeezed.', edges: [[0, 1]]}
- id: 53e5d92d
  compiler: tvm
  title: 'An error in Shape: Node cannot handle ShapeExpr inputs'
  verdict: error
  version: 0.27.0.post1
  signatures: [53e5d92d051925ba]
  causes:
  - {ops: [Shape, BitwiseNot], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1]]}
  - {ops: [Shape, Neg], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1]]}
  - {ops: [Shape, ReduceMean], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1]]}
  - {ops: [Shape, Transpose], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1]]}
- id: 67edb3a9
  compiler: tvm
  title: An error in LRN when the dtype is float64
  verdict: error
  version: 0.27.0.post1
  signatures: [67edb3a95da9c9ce]
  causes:
  - {ops: [LRN], complaint: 'error: TypeError: Binary operators must have the same datatype for both operands. However, R.multiply(...) uses datatype T.T on the LHS (Type of R.Tensor(...)), and da'}
- id: 684416ba
  compiler: tvm
  title: 'An error in Add when Add''s B is empty: CodeGenVM cannot emit this Relax operator directly'
  verdict: error
  version: 0.27.0.post1
  signatures: [47227b289d407bec, 51dea70c9a0d799e, 5e342dc7facf2bf9, 684416ba0f9da150, 841fd4aac4c9a8fd, 9477e6a69f2ae469, d6980e40ec78d87c, f2444f9eabf563aa]
  causes:
  - {ops: [Add], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', traits: [empty constant]}
  - {ops: [Concat], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', traits: [empty constant]}
  - {ops: [CumSum], complaint: 'error: InternalError: Check failed: pb->value != N (N vs. N) : Divide by zero', traits: [empty constant]}
  - {ops: [Max], complaint: 'error: ValueError: Cannot broadcast symbolic dimension v with non-N constant N: runtime value of symbolic dimension is unknown at compile time.', traits: [empty constant]}
  - {ops: [Mul], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', traits: [empty constant]}
  - {ops: [Neg], complaint: 'error: InternalError: Check failed: (read_ret) is false: Invalid DLTensor file format', traits: [empty constant]}
  - {ops: [Sum], complaint: 'error: InternalError: Check failed: (read_ret) is false: Invalid DLTensor file format', traits: [empty constant]}
  - {ops: [Sum], complaint: 'error: ValueError: Cannot broadcast symbolic dimension v with non-N constant N: runtime value of symbolic dimension is unknown at compile time.', traits: [empty constant]}
  - {ops: [Where], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', traits: [empty constant]}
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
- id: 70c2c5ea
  compiler: tvm
  title: A wrong shape from Resize
  verdict: wrong
  version: 0.27.0.post1
  signatures: [70c2c5eabf67de7b, 947cf40bac954ad7, d2cc916585330046]
  causes:
  - {ops: ['Resize[cubic]'], complaint: wrong shape}
  - {ops: ['Resize[linear]'], complaint: wrong shape}
  - {ops: ['Resize[nearest]'], complaint: wrong shape}
- id: 751773b0
  compiler: tvm
  title: 'An error in Pad, MaxPool and Add: CodeGenVM cannot emit this Relax operator directly'
  verdict: error
  version: 0.27.0.post1
  signatures: [751773b05f2634e8]
  causes:
  - {ops: ['Pad[constant]', AveragePool, Sub], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', edges: [[0, 1], [1, 2]]}
  - {ops: ['Pad[constant]', MaxPool, Add], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', edges: [[0, 1], [1, 2]]}
- id: 77b05336
  compiler: tvm
  title: An error in LayerNormalization
  verdict: error
  version: 0.27.0.post1
  signatures: [77b0533601c6da2e]
  causes:
  - {ops: [LayerNormalization], complaint: 'error: ValueError: In ir.Op(...), the input axis N is out of range. The input tensor has N dimensions, so axis should be in range [N].'}
- id: 77d6c60c
  compiler: tvm
  title: Wrong values from TopK when the dtype is bfloat16
  verdict: wrong
  version: 0.27.0.post1
  signatures: [77d6c60c8a93d33a]
  causes:
  - {ops: [TopK], complaint: wrong value}
- id: 797cae35
  compiler: tvm
  title: 'An error in Selu when the dtype is float64: Binary operators must have the same datatype for both operands'
  verdict: error
  version: 0.27.0.post1
  signatures: [797cae3579367872]
  causes:
  - {ops: [Selu], complaint: 'error: TypeError: Binary operators must have the same datatype for both operands. However, R.subtract(...) uses datatype T.T on the LHS (Type of R.Tensor(...)), and da'}
- id: 7e4a94a1
  compiler: tvm
  title: 'An error in LayerNormalization: ''Var'' object cannot be interpreted as an integer'
  verdict: error
  version: 0.27.0.post1
  signatures: [7e4a94a14fd8523d]
  causes:
  - {ops: [LayerNormalization], complaint: 'error: TypeError: ''Var'' object cannot be interpreted as an integer'}
- id: 833aed4d
  compiler: tvm
  title: A wrong shape from LayerNormalization
  verdict: wrong
  version: 0.27.0.post1
  signatures: [833aed4dc7b55b30]
  causes:
  - {ops: [LayerNormalization], complaint: wrong shape}
- id: 8b1c9fd7
  compiler: tvm
  title: 'An error in Reshape and Where when Reshape has allowzero=1 and Reshape''s data is empty: CodeGenVM cannot emit this Relax operator directly'
  verdict: error
  version: 0.27.0.post1
  signatures: [8b1c9fd7b1d38f8c]
  causes:
  - {ops: [Reshape, Where], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', edges: [[0, 1]]}
- id: 8ce1d222
  compiler: tvm
  title: 'FuseOps raises an error for Squeeze: Check failed: (slot->value_computed) is false'
  verdict: error
  version: 0.27.0.post1
  signatures: [8ce1d222b8371133]
  causes:
  - {ops: [Add, Squeeze], complaint: 'error: InternalError: Check failed: (slot->value_computed) is false: PrimExpr T.T(...) * X in function I.GlobalVar(...) has not been computed', edges: [[0, 1]], culprit: [FuseOps]}
  - {ops: [Neg, Squeeze], complaint: 'error: InternalError: Check failed: (slot->value_computed) is false: PrimExpr T.T(...) * X in function I.GlobalVar(...) has not been computed', edges: [[0, 1]], culprit: [FuseOps]}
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
- id: 93f4f4c4
  compiler: tvm
  title: Wrong values from ReduceProd when ReduceProd's data is empty
  verdict: wrong
  version: 0.27.0.post1
  signatures: [93f4f4c44455463a]
  causes:
  - {ops: [ReduceProd], complaint: wrong value}
- id: 953d3462
  compiler: tvm
  title: A wrong shape from Slice when Slice has steps=[-2, 2] and a dimension has size 3
  verdict: wrong
  version: 0.27.0.post1
  signatures: [953d3462369cb501]
  causes:
  - {ops: [Slice], complaint: wrong shape}
- id: 9c71bd7b
  compiler: tvm
  title: An error in RMSNormalization
  verdict: error
  version: 0.27.0.post1
  signatures: [9c71bd7b5053ea48]
  causes:
  - {ops: [RMSNormalization], complaint: 'error: ValueError: ir.Op(...) requires the input weight to have as many dimensions as the length of input axes. However, the given one has ndim N, which is other than '}
- id: 9f495375
  compiler: tvm
  title: 'RewriteDataflowReshape raises an error for Slice and Transpose when a dimension has size 1: Reshape expects the new shape to be convertible from the old shape'
  verdict: error
  version: 0.27.0.post1
  signatures: [9f4953754084768e]
  causes:
  - {ops: [Neg, Slice, Transpose], complaint: 'error: ValueError: Reshape expects the new shape to be convertible from the old shape. However, the old shape is R.shape(...), with product T.T(...), while the new sha', edges: [[1, 2]], culprit: [RewriteDataflowReshape]}
  - {ops: [Transpose, Slice, Transpose], complaint: 'error: ValueError: Reshape expects the new shape to be convertible from the old shape. However, the old shape is R.shape(...), with product T.T(...), while the new sha', edges: [[1, 2]], culprit: [RewriteDataflowReshape]}
- id: a318cbd3
  compiler: tvm
  title: 'An error in Reshape and Add when Reshape''s data is empty: CodeGenVM cannot emit this Relax operator directly'
  verdict: error
  version: 0.27.0.post1
  signatures: [a318cbd3183f9aea, bdacb561c68e2b35]
  causes:
  - {ops: [Reshape, Add], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', edges: [[0, 1]]}
  - {ops: [Reshape, Concat], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', edges: [[0, 1]]}
- id: a3e650bd
  compiler: tvm
  title: Wrong values from ReduceSumSquare when ReduceSumSquare has noop_with_empty_axes=1
  verdict: wrong
  version: 0.27.0.post1
  signatures: [5026d70da1d91980, 9925abced3fef89b, a3e650bd5fee5c89]
  causes:
  - {ops: [ReduceLogSum], complaint: wrong value, traits: [noop_with_empty_axes]}
  - {ops: [ReduceSumSquare], complaint: wrong value, traits: [noop_with_empty_axes]}
- id: a503ced4
  compiler: tvm
  title: Wrong values from Split and MatMul
  verdict: wrong
  version: 0.27.0.post1
  signatures: [a503ced4533423ce]
  causes:
  - {ops: [Split, MatMul], complaint: wrong value, edges: [[0, 1]]}
- id: a70bec0e
  compiler: tvm
  title: 'An error in Pad and Where: CodeGenVM cannot emit this Relax operator directly'
  verdict: error
  version: 0.27.0.post1
  signatures: [a70bec0ec3435739]
  causes:
  - {ops: ['Pad[constant]', Where], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', edges: [[0, 1]]}
- id: a7955344
  compiler: tvm
  title: 'An error in Concat and Unsqueeze: Node cannot handle ShapeExpr inputs'
  verdict: error
  version: 0.27.0.post1
  signatures: [a795534497a3b873]
  causes:
  - {ops: [Concat, Unsqueeze], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1]]}
- id: a84c4b94
  compiler: tvm
  title: A wrong shape from Expand
  verdict: wrong
  version: 0.27.0.post1
  signatures: [a84c4b94996db8bb]
  causes:
  - {ops: [Expand], complaint: wrong shape}
- id: a84eb8ac
  compiler: tvm
  title: 'An error in Slice and Add when Add''s B is empty: CodeGenVM cannot emit this Relax operator directly'
  verdict: error
  version: 0.27.0.post1
  signatures: [a84eb8acb003ceae]
  causes:
  - {ops: [Slice, Add], complaint: 'error: InternalError: CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator to an external codegen before VM cod', edges: [[0, 1]]}
- id: aa00c0ed
  compiler: tvm
  title: Wrong values from ScatterElements
  verdict: wrong
  version: 0.27.0.post1
  signatures: [aa00c0ed40b21727]
  causes:
  - {ops: [ScatterElements], complaint: wrong value}
- id: aa91a0ef
  compiler: tvm
  title: 'An error in Mod when Mod has fmod=1 and the dtype is bfloat16: dtype mismatch on BufferStore'
  verdict: error
  version: 0.27.0.post1
  signatures: [aa91a0ef405509b0, cc30288ea7193780]
  causes:
  - {ops: [Mod], complaint: 'error: TypeError: dtype mismatch on BufferStore: buffer''s dtype is `T.T`, the lanes of indexing are: `N`, the scalability is: `N`, but RHS''s dtype is `T.T`', traits: [fmod]}
- id: b1e58dd5
  compiler: tvm
  title: Wrong values from Sub when the dtype is uint32
  verdict: wrong
  version: 0.27.0.post1
  signatures: [b1e58dd5ef57c0e9]
  causes:
  - {ops: [Sub], complaint: wrong value}
- id: b9213152
  compiler: tvm
  title: An error in LayerNormalization
  verdict: error
  version: 0.27.0.post1
  signatures: [b921315200883687]
  causes:
  - {ops: [LayerNormalization], complaint: 'error: ValueError: ir.Op(...) requires the input gamma to have as many dimensions as the length of input axes. However, the given one has ndim N, which is other than t'}
- id: bb5ef8c7
  compiler: tvm
  title: 'An error in ThresholdedRelu when the dtype is bfloat16: Binary operators must have the same datatype for both operands'
  verdict: error
  version: 0.27.0.post1
  signatures: [bb5ef8c7e5da4c1d]
  causes:
  - {ops: [ThresholdedRelu], complaint: 'error: TypeError: Binary operators must have the same datatype for both operands. However, R.multiply(...)'}
- id: c1e35ab4
  compiler: tvm
  title: An error in RMSNormalization
  verdict: error
  version: 0.27.0.post1
  signatures: [c1e35ab4f7b7cda3]
  causes:
  - {ops: [RMSNormalization], complaint: 'error: InternalError: Check failed: shape.size[N] == indices.size[N] (N vs. N) : Tensor dimension mismatch in read ndim = N, indices.size=N'}
- id: c2544e2e
  compiler: tvm
  title: Wrong values from ArgMin when the dtype is uint8 and the inputs have certain values
  verdict: wrong
  version: 0.27.0.post1
  signatures: [c2544e2eef4bdaf7]
  causes:
  - {ops: [ArgMax], complaint: wrong value}
  - {ops: [Hardmax], complaint: wrong value}
- id: c6018ee9
  compiler: tvm
  title: An error in Slice when a dimension has size 1
  verdict: error
  version: 0.27.0.post1
  signatures: [c6018ee958b06bf6]
  causes:
  - {ops: [Slice], complaint: 'error: InternalError: Check failed: (strides[i] < N ? (end_i <= begin_i) : (begin_i <= end_i)) is false: : Input [Begin=N, End=N] is invalid for axis=N'}
- id: c6fb033b
  compiler: tvm
  title: An error in Reshape, Transpose and Squeeze when Reshape's data is empty
  verdict: error
  version: 0.27.0.post1
  signatures: [4afeec7c1ebcd2b9, c6fb033b5f4f042c]
  causes:
  - {ops: [Reshape, Transpose, Transpose, Squeeze], complaint: 'error: ValueError: Squeeze axis N has a symbolic extent that cannot be proven to be N at import time; only statically known unit-size axes can be squeezed.', edges: [[0, 1], [1, 2], [2, 3]]}
- id: d4231e50
  compiler: tvm
  title: An error in PRelu when the input is a scalar
  verdict: error
  version: 0.27.0.post1
  signatures: [d4231e502496369c]
  causes:
  - {ops: [PRelu], complaint: 'error: ValueError: In ir.Op(...), the input axis N is out of range. The input tensor has N dimensions, so axis should be in range [N].'}
- id: d58f8511
  compiler: tvm
  title: 'An error in Expand when Expand''s input is empty: ''Var'' object has no attribute ''value'''
  verdict: error
  version: 0.27.0.post1
  signatures: [d58f85116e07676d]
  causes:
  - {ops: [Expand], complaint: 'error: AttributeError: ''Var'' object has no attribute ''value'''}
- id: e6c13ac2
  compiler: tvm
  title: Wrong values from Gemm when Gemm's B is empty
  verdict: wrong
  version: 0.27.0.post1
  signatures: [e6c13ac2e86b7fc6]
  causes:
  - {ops: [Gemm], complaint: wrong value}
- id: ec741c1e
  compiler: tvm
  title: 'An error in Concat and ReduceProd: Node cannot handle ShapeExpr inputs'
  verdict: error
  version: 0.27.0.post1
  signatures: [ec741c1e5a3750a7]
  causes:
  - {ops: [Concat, ReduceProd], complaint: 'error: ValueError: Node cannot handle ShapeExpr inputs.', edges: [[0, 1]]}
- id: f99c6004
  compiler: tvm
  title: 'An error in MaxPool when MaxPool has strides=[3] and a dimension has size 1: Check failed: (value >= 0) is false: cannot make uint from negative value -1'
  verdict: error
  version: 0.27.0.post1
  signatures: [f99c60042948eb54]
  causes:
  - {ops: [MaxPool], complaint: 'error: InternalError: Check failed: (value >= N) is false: cannot make uint from negative value N'}
- id: fe470033
  compiler: tvm
  title: 'An error in Gemm: PermuteDims expects the number of input axes to equal the ndim of the input tensor'
  verdict: error
  version: 0.27.0.post1
  signatures: [fe470033b8807727]
  causes:
  - {ops: [Gemm], complaint: 'error: ValueError: PermuteDims expects the number of input axes to equal the ndim of the input tensor. However, the tensor ndim is N while the given number of axes is '}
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
- id: 046536f2
  compiler: xla
  title: 'fusion raises an error for mulhi, gt and vmap: Unsupported elementwise operation %mulhi.0 = s32[3]{0} mulhi(%param_0.1, %param_0.1), …'
  verdict: error
  version: 0.10.2
  signatures: [046536f230c986e8, f43ae26d5b1364c7]
  form: function
  causes:
  - {ops: [compare, mulhi, vmap], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: Unsupported elementwise operation %mulhi.N = T[N][N] mulhi(...), metadata={op_name="jit(...)/vmap[N]/mulhi" stack_frame_id=N}', culprit: [fusion], traits: [stage code generation, raised in observe]}
- id: 09238100
  compiler: xla
  title: SPMD partitioning gives wrong values for with_sharding_constraint and slice
  verdict: wrong
  version: 0.10.2
  signatures: [09238100de5a9d92, d3080debe204c808]
  form: function
  causes:
  - {ops: [slice, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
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
  title: 'SPMD partitioning raises an error for rfftn and with_sharding_constraint: RET_CHECK failure (external/xla/xla/backends/cpu/runtime/fft_thunk.cc:168) …'
  verdict: error
  version: 0.10.2
  signatures: [0ef7cbab8eef4376, e9e81063fa1fef6c]
  form: function
  causes:
  - {ops: [rfftn, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: RET_CHECK failure (external/xla/xla/backends/cpu/runtime/fft_thunk.cc:N) LayoutUtil::IsMonotonicWithDim0Major(...)', culprit: [SPMD partitioning], traits: [stage hlo passes, raised in _value]}
- id: 10ec9385
  compiler: xla
  title: Wrong values from scatter, le and while_loop when the dtype is uint32
  verdict: wrong
  version: 0.10.2
  signatures: [0653127a7e53db37, 10ec93850b50f924]
  form: function
  causes:
  - {ops: [compare, constant, scatter, while_loop], complaint: wrong value, traits: [stage lowering]}
- id: '12557967'
  compiler: xla
  title: scatter_expander gives wrong values for scatter_max when the dtype is uint8
  verdict: wrong
  version: 0.10.2
  signatures: [125579673c900a8a, e9146a5ce39daac7]
  form: function
  causes:
  - {ops: [scatter], complaint: wrong value, culprit: [scatter_expander], traits: [stage eager]}
- id: 188ce4ec
  compiler: xla
  title: 'SPMD partitioning crashes for reduce_window and with_sharding_constraint when the dtype is int8: Check failed: buffer != nullptr ((null) vs. (null))'
  verdict: crash
  version: 0.10.2
  signatures: [188ce4ec16939f2e, 50e7bae9348ded76]
  form: function
  causes:
  - {ops: [reduce_window, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: buffer != nullptr ((null) vs. (null))', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 1ab5d840
  compiler: xla
  title: algsimp gives wrong values for lt and while_loop when the dtype is uint8
  verdict: wrong
  version: 0.10.2
  signatures: [1ab5d840c743f306, eb8a71893496d685]
  form: function
  causes:
  - {ops: [compare, constant, while_loop], complaint: wrong value, culprit: [algsimp], traits: [stage hlo passes]}
- id: 1dc3f84d
  compiler: xla
  title: algsimp gives wrong values for broadcast_in_dim, dynamic_slice, rev and dynamic_update_slice when the dtype is uint8
  verdict: wrong
  version: 0.10.2
  signatures: [1dc3f84db191838c, 41a263dfff74a100]
  form: function
  causes:
  - {ops: [broadcast_in_dim, dynamic_slice, dynamic_update_slice, rev], complaint: wrong value, culprit: [algsimp], traits: [stage hlo passes]}
- id: 2388b949
  compiler: xla
  title: fusion raises an error for mulhi
  verdict: error
  version: 0.10.2
  signatures: [2388b949d45f3b3c, 944be3878914503a]
  form: function
  causes:
  - {ops: [mulhi], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: Unsupported elementwise operation %mulhi.N = T[N][N] mulhi(...), metadata={op_name="jit(...)/mulhi" stack_frame_id=N}', culprit: [fusion], traits: [stage code generation, raised in observe]}
- id: 25019fe7
  compiler: xla
  title: 'SPMD partitioning raises an error for reduce_window and with_sharding_constraint: All reduced tensors must have the same dimension'
  verdict: error
  version: 0.10.2
  signatures: [1aae751c7ae8acb9, 25019fe7fb634596]
  form: function
  causes:
  - {ops: [reduce_window, with_sharding_constraint, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: All reduced tensors must have the same dimension. Tensor N has shape T[N], Tensor N has shape T[N]', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: 2517ecc8
  compiler: xla
  title: SPMD partitioning gives wrong values for with_sharding_constraint and at.subtract
  verdict: wrong
  version: 0.10.2
  signatures: [2517ecc872b6e95b, 2bbe422a447d6cf5, fc0edb3e94804e06]
  form: function
  causes:
  - {ops: [constant, scatter, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage hlo passes]}
  - {ops: [scatter, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage hlo passes]}
- id: 2f3e1357
  compiler: xla
  title: SPMD partitioning crashes for reduce_window and with_sharding_constraint
  verdict: crash
  version: 0.10.2
  signatures: [2f3e1357bdb5a1cd, 45265ec9c794164f]
  form: function
  causes:
  - {ops: [reduce_window, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: ShapeUtil::Compatible(...) T[N][N] vs T[N][N]', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 3663d8a2
  compiler: xla
  title: 'A crash in div: Floating point exception'
  verdict: crash
  version: 0.10.2
  signatures: [3663d8a23dfad7dc]
  form: function
  causes:
  - {ops: [constant, div], complaint: 'crash: killed by SIGFPE: Floating point exception', traits: [stage lowering]}
- id: 3a0462e8
  compiler: xla
  title: SPMD partitioning crashes for with_sharding_constraint and reduce_window when the dtype is int8
  verdict: crash
  version: 0.10.2
  signatures: [3a0462e8fe783088, 499d89e4cac0458b, 7b6832583874a7c4]
  form: function
  causes:
  - {ops: [pad, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: get_first_valid_element_offset_on_dilated_shard(...) == swd->padding_low[N] (N vs. N)', culprit: [SPMD partitioning], traits: [stage lowering]}
  - {ops: [reduce_window, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: get_first_valid_element_offset_on_dilated_shard(...) == swd->padding_low[N] (N vs. N)', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 3cefe8b6
  compiler: xla
  title: 'SPMD partitioning crashes for with_sharding_constraint and scatter_add when the dtype is uint32: Check failed: ShapeUtil::IsScalarWithElementType(value.shape(), primitive_type)'
  verdict: crash
  version: 0.10.2
  signatures: [3cefe8b6ce17b7d1, a9f39ac3f1b4d571]
  form: function
  causes:
  - {ops: [scatter, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: ShapeUtil::IsScalarWithElementType(...)', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 445fc389
  compiler: xla
  title: simplify-while-loops gives wrong values for dynamic_slice and scatter_mul
  verdict: wrong
  version: 0.10.2
  signatures: [445fc389dbea42bb, a1611c152b524e0d]
  form: function
  causes:
  - {ops: [dynamic_slice, scatter_mul], complaint: wrong value, culprit: [simplify-while-loops], traits: [stage hlo passes]}
- id: 49e2f0c5
  compiler: xla
  title: SPMD partitioning gives wrong values for dynamic_update_slice and with_sharding_constraint when the dtype is uint32
  verdict: wrong
  version: 0.10.2
  signatures: [49e2f0c57e9e723b, 7aaa293a085ae3f3]
  form: function
  causes:
  - {ops: [dynamic_update_slice, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 4c4a5d50
  compiler: xla
  title: algsimp gives wrong values for dynamic_slice
  verdict: wrong
  version: 0.10.2
  signatures: [1edef38a38dbb9e1, 3c76cb98fee7ef0f, 4c4a5d50dbae49e6]
  form: function
  causes:
  - {ops: [constant, dynamic_slice, dynamic_slice], complaint: wrong value, culprit: [algsimp], traits: [stage hlo passes]}
  - {ops: [dynamic_slice, dynamic_slice], complaint: wrong value, culprit: [algsimp], traits: [stage hlo passes]}
- id: 568e7daa
  compiler: xla
  title: 'fusion raises an error for mulhi and bitwise_xor: Unsupported elementwise operation %mulhi.0 = s32[] mulhi(%param_0.2, %constant.0), …'
  verdict: error
  version: 0.10.2
  signatures: [568e7daa9ca93015, fa793ace79e22042]
  form: function
  causes:
  - {ops: [bitwise_xor, constant, mulhi], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: Unsupported elementwise operation %mulhi.N = T[N] mulhi(...), metadata={op_name="jit(...)/mulhi" stack_frame_id=N}', culprit: [fusion], traits: [stage code generation, raised in observe]}
- id: 5844f52a
  compiler: xla
  title: 'SPMD partitioning raises an error for slice and with_sharding_constraint: Expected instruction to have shape equal to f32[3], actual shape is f32[1]: %slice.3 = f32[1]{0} …'
  verdict: error
  version: 0.10.2
  signatures: [5844f52a6091befd, e3350dcda0c527e2]
  form: function
  causes:
  - {ops: [slice, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: during context [hlo verifier]: Expected instruction to have shape equal to T[N], actual shape is T[N]: %slice.N = T[N][N] slice(...),', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: 6b854991
  compiler: xla
  title: SPMD partitioning gives wrong values for dynamic_slice and with_sharding_constraint
  verdict: wrong
  version: 0.10.2
  signatures: [6b854991bc2b48ec, 6e3c12d6dfa7b5e3, 9df3f81ce42e2d27, f012c771f43f15ac]
  form: function
  causes:
  - {ops: [constant, dynamic_slice, view, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage hlo passes]}
  - {ops: [dynamic_slice, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage hlo passes]}
- id: 6c8d8534
  compiler: xla
  title: SPMD partitioning gives wrong values for reduce_window and with_sharding_constraint
  verdict: wrong
  version: 0.10.2
  signatures: [0999928762de3eef, 1b1d10aca5b94bba, 6c8d8534c2d80878, b15f049a329a6ae4]
  form: function
  causes:
  - {ops: [max, reduce_window, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
  - {ops: [reduce_window, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
- id: 6e81b219
  compiler: xla
  title: 'SPMD partitioning raises an error for conv_general_dilated and with_sharding_constraint: The element types of the operands to Pad do not match'
  verdict: error
  version: 0.10.2
  signatures: [43ca0775750ffb2f, 6e81b2195ea655ce]
  form: function
  causes:
  - {ops: [conv_general_dilated, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: during context [hlo verifier]: The element types of the operands to Pad do not match.', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: 74258d5f
  compiler: xla
  title: 'SPMD partitioning raises an error for mulhi, while_loop and with_sharding_constraint: Unable to convert MHLO to StableHLO'
  verdict: error
  version: 0.10.2
  signatures: [372d9da64faa8386, 74258d5fb8931a1d, 8b8ef7fb7ff9654d, b28f5542b3fc038e]
  form: function
  causes:
  - {ops: [compare, constant, mulhi, while_loop, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: Unable to convert MHLO to StableHLO', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
  - {ops: [constant, mulhi, while_loop, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: Unable to convert MHLO to StableHLO', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
  - {ops: [mulhi, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: Unable to convert MHLO to StableHLO', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: 7742570a
  compiler: xla
  title: convolution-canonicalization gives wrong values for conv_general_dilated
  verdict: wrong
  version: 0.10.2
  signatures: [235bff4cdcbcfe67, 7742570a212ba4de]
  form: function
  causes:
  - {ops: [conv_general_dilated], complaint: wrong value, culprit: [convolution-canonicalization], traits: [stage eager]}
- id: 7ea2c2cd
  compiler: xla
  title: Wrong values from pmin and shard_map when an input holds nan
  verdict: wrong
  version: 0.10.2
  signatures: [72c95e8c828c663a, 7ea2c2cd91ba6cd6]
  form: function
  causes:
  - {ops: [pmin, shard_map], complaint: wrong value, traits: [stage eager]}
- id: 93ddc76e
  compiler: xla
  title: Wrong values from pmax and shard_map when an input holds nan
  verdict: wrong
  version: 0.10.2
  signatures: [93ddc76e0888a13c, 95e6afe8afa6cab9]
  form: function
  causes:
  - {ops: [pmax, shard_map], complaint: wrong value, traits: [stage eager]}
- id: 9642cd6c
  compiler: xla
  title: SPMD partitioning raises an error for conv_general_dilated, split and with_sharding_constraint when the dtype is float16
  verdict: error
  version: 0.10.2
  signatures: [31fb7b09dab1b297, 9642cd6cd62bbeb8]
  form: function
  causes:
  - {ops: [conv_general_dilated, view, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: during context [hlo verifier]: Seen floating point types of different precisions in %pad.N = T[N][N] pad(...), padding=N_N_N_Nx0_N, m', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: '97604985'
  compiler: xla
  title: 'A crash in rem: Floating point exception'
  verdict: crash
  version: 0.10.2
  signatures: [976049855a3cb6bd]
  form: function
  causes:
  - {ops: [constant, rem], complaint: 'crash: killed by SIGFPE: Floating point exception', traits: [stage lowering]}
- id: a4779b1a
  compiler: xla
  title: 'SPMD partitioning raises an error for pad and with_sharding_constraint: Expected instruction to have shape equal to f32[1,1,1], actual shape is f32[1,2,1]: …'
  verdict: error
  version: 0.10.2
  signatures: [a4779b1a17c27b23, b73ba66fee081942]
  form: function
  causes:
  - {ops: [pad, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INTERNAL: during context [hlo verifier]: Expected instruction to have shape equal to T[N], actual shape is T[N]: %sharding_constraint.N = T[N][', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: a76aef9f
  compiler: xla
  title: 'SPMD partitioning raises an error for bitwise_or, reduce_window and with_sharding_constraint: All reduced tensors must have the same dimension'
  verdict: error
  version: 0.10.2
  signatures: [246685613e71c1ce, a76aef9fd2bde320]
  form: function
  causes:
  - {ops: [bitwise_or, reduce_window, with_sharding_constraint, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: All reduced tensors must have the same dimension. Tensor N has shape T[N], Tensor N has shape pred[N]', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: aa32ad84
  compiler: xla
  title: fusion raises an error for mulhi and pad
  verdict: error
  version: 0.10.2
  signatures: [8ff06488a72718e4, aa32ad8473a88eb2]
  form: function
  causes:
  - {ops: [constant, mulhi, pad], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: Unsupported elementwise operation %mulhi.N = T[N][N] mulhi(...), metadata={op_name="jit(...)/mulhi" stack_frame_id=N}', culprit: [fusion], traits: [stage lowering, raised in observe]}
- id: b71e800f
  compiler: xla
  title: fusion emitters gives wrong values for gather
  verdict: wrong
  version: 0.10.2
  signatures: [b71e800fbb17643a, d63af8bcb7ff5b19]
  form: function
  causes:
  - {ops: [gather], complaint: wrong value, culprit: [fusion emitters], traits: [stage eager]}
- id: c2213334
  compiler: xla
  title: SPMD partitioning gives wrong values for conv_general_dilated and with_sharding_constraint
  verdict: wrong
  version: 0.10.2
  signatures: [b1cd178ef2878fd9, c2213334e66eab25]
  form: function
  causes:
  - {ops: [conv_general_dilated, with_sharding_constraint], complaint: wrong value, culprit: [SPMD partitioning], traits: [stage lowering]}
- id: c9c7e00f
  compiler: xla
  title: constant_folding gives wrong values for clz
  verdict: wrong
  version: 0.10.2
  signatures: [7e41c82128c96fca, c9c7e00fe44e0c9d]
  form: function
  causes:
  - {ops: [clz, constant], complaint: wrong value, culprit: [constant_folding], traits: [stage hlo passes]}
- id: cc9304a3
  compiler: xla
  title: 'SPMD partitioning raises an error for reduce_window and with_sharding_constraint: Slice dim size 1 greater than dynamic slice dimension: 0'
  verdict: error
  version: 0.10.2
  signatures: [cc9304a30b16fa25, f0fe9edaba27a503]
  form: function
  causes:
  - {ops: [reduce_window, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: during context [hlo verifier]: Slice dim size N greater than dynamic slice dimension: N.', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: cda37546
  compiler: xla
  title: 'SPMD partitioning raises an error for pad, gt and with_sharding_constraint: Implicit broadcast is not allowed in HLO.Found different shapes for instruction compare'
  verdict: error
  version: 0.10.2
  signatures: [3a8bbcf2f15e9fd6, cda375463ac286f5]
  form: function
  causes:
  - {ops: [compare, constant, pad, with_sharding_constraint], complaint: 'error: JaxRuntimeError: FAILED_PRECONDITION: during context [hlo verifier]: Implicit broadcast is not allowed in HLO.Found different shapes for instruction compare.', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
- id: cea27771
  compiler: xla
  title: 'SPMD partitioning crashes for with_sharding_constraint, max and reduce_window: Check failed: !target.IsReplicatedOrSingleDevice()'
  verdict: crash
  version: 0.10.2
  signatures: [60a07b22afbe1c84, cea2777109897274]
  form: function
  causes:
  - {ops: [max, reduce_window, with_sharding_constraint, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: !target.IsReplicatedOrSingleDevice[N]', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: d086f77e
  compiler: xla
  title: while-loop-trip-count-annotator gives wrong values for ge and while_loop when the dtype is uint32
  verdict: wrong
  version: 0.10.2
  signatures: [6079fd9991240d48, d086f77e6ebd6998]
  form: function
  causes:
  - {ops: [compare, constant, while_loop], complaint: wrong value, culprit: [while-loop-trip-count-annotator], traits: [stage lowering]}
- id: d6e740fd
  compiler: xla
  title: simplify-while-loops gives wrong values for dynamic_slice and gather
  verdict: wrong
  version: 0.10.2
  signatures: [0ad7c906c6bae104, d6e740fd9557288e]
  form: function
  causes:
  - {ops: [constant, dynamic_slice, gather], complaint: wrong value, culprit: [simplify-while-loops], traits: [stage hlo passes]}
- id: dd58b467
  compiler: xla
  title: 'SPMD partitioning crashes for conv_general_dilated and with_sharding_constraint: Check failed: new_input_batch_size % new_output_batch_size == 0 (2 vs. 0)'
  verdict: crash
  version: 0.10.2
  signatures: [4b222f2c8dd562e1, dd58b467b23a2158]
  form: function
  causes:
  - {ops: [conv_general_dilated, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: new_input_batch_size % new_output_batch_size == N (N vs. N)', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: e47dbde7
  compiler: xla
  title: simplify-while-loops gives wrong values for gather, resize, lt and while_loop
  verdict: wrong
  version: 0.10.2
  signatures: [9868d289a55403b2, e47dbde74f6ed121]
  form: function
  causes:
  - {ops: [compare, constant, gather, resize, while_loop], complaint: wrong value, culprit: [simplify-while-loops], traits: [stage lowering]}
- id: ec1b55b4
  compiler: xla
  title: simplify-while-loops gives wrong values for gt and while_loop when the dtype is uint32
  verdict: wrong
  version: 0.10.2
  signatures: [acb80a587a3e4e88, ec1b55b4f7756aad]
  form: function
  causes:
  - {ops: [compare, constant, while_loop], complaint: wrong value, culprit: [simplify-while-loops], traits: [stage hlo passes]}
- id: ef51cc22
  compiler: xla
  title: SPMD partitioning crashes for with_sharding_constraint and reduce_window
  verdict: crash
  version: 0.10.2
  signatures: [6c4023ef846bda0c, ef51cc227630c4aa]
  form: function
  causes:
  - {ops: [reduce_window, with_sharding_constraint, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Check failed: ShapeUtil::Compatible(...) (T[N][N], T[N][N]) vs (T[N][N], T[N][N])', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: ef668c1f
  compiler: xla
  title: 'SPMD partitioning crashes for with_sharding_constraint and gather when the dtype is int8: Unsupported indices type: S8'
  verdict: crash
  version: 0.10.2
  signatures: [a480718f9b9d0451, ef668c1f5180996b]
  form: function
  causes:
  - {ops: [gather, with_sharding_constraint], complaint: 'crash: killed by SIGABRT, saying: Unsupported indices type: X', culprit: [SPMD partitioning], traits: [stage lowering]}
- id: f770c68d
  compiler: xla
  title: 'SPMD partitioning raises an error for pad and with_sharding_constraint: limit index (4) must be less than or equal to dimension size (3) in slice operation; argument shape'
  verdict: error
  version: 0.10.2
  signatures: [95e599978a8eb3ed, f770c68de4fd816c]
  form: function
  causes:
  - {ops: [constant, pad, with_sharding_constraint], complaint: 'error: JaxRuntimeError: INVALID_ARGUMENT: during context [hlo verifier]: limit index [N] must be less than or equal to dimension size [N] in slice operation; argument ', culprit: [SPMD partitioning], traits: [stage lowering, raised in observe]}
