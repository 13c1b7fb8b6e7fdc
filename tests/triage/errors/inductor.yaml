- form: function
  verdict: error
  raises:
  - types: [torch._dynamo.exc.BackendCompilerFailed, torch._dynamo.exc.ShortenTraceback, torch._dynamo.exc.TorchDynamoException,
      builtins.RuntimeError]
    module: torch
    is_explicit: true
    message: "backend='inductor' raised:\nRuntimeError: Subtraction, the `-` operator, with two bool tensors is not supported.\
      \ Use the `^` or `logical_xor()` operator instead.\n\nWhile executing %lerp : [num_users=1] = call_function[target=torch.lerp](args\
      \ = (%l_flags_, %l_flags_, %l_weight_), kwargs = {})\nOriginal traceback:\n  File \"function.py\", line 7, in f\n  \
      \  return torch.lerp(flags, flags, weight)\n           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\n\nUse tlparse to see full graph.\
      \ (https://github.com/pytorch/tlpars"
  - types: [builtins.RuntimeError]
    module: torch
    is_explicit: true
    message: "Subtraction, the `-` operator, with two bool tensors is not supported. Use the `^` or `logical_xor()` operator\
      \ instead.\n\nWhile executing %lerp : [num_users=1] = call_function[target=torch.lerp](args = (%l_flags_, %l_flags_,\
      \ %l_weight_), kwargs = {})\nOriginal traceback:\n  File \"function.py\", line 7, in f\n    return torch.lerp(flags,\
      \ flags, weight)\n           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\n\nUse tlparse to see full graph. (https://github.com/pytorch/tlparse?tab=readme-ov-file#tlparse-parse-struct"
- form: function
  verdict: error
  raises:
  - types: [torch._inductor.exc.InductorError, torch._dynamo.exc.BackendCompilerFailed, torch._dynamo.exc.ShortenTraceback,
      torch._dynamo.exc.TorchDynamoException, builtins.RuntimeError]
    module: function
    is_explicit: false
    message: 'TypeError: ''<'' not supported between instances of ''NoneType'' and ''int'''
  - types: [builtins.TypeError]
    module: function
    is_explicit: false
    message: '''<'' not supported between instances of ''NoneType'' and ''int'''
- form: function
  verdict: unsupported
  raises:
  - types: [torch._dynamo.exc.BackendCompilerFailed, torch._dynamo.exc.ShortenTraceback, torch._dynamo.exc.TorchDynamoException,
      builtins.RuntimeError]
    module: torch._subclasses.functional_tensor
    is_explicit: false
    message: "backend='inductor' raised:\nRuntimeError: While executing unfold, functionalization encountered a tensor being\
      \ mutated that has internal overlap. When using torch.compile (or running functionalization directly), this is banned\
      \ as the behavior is not well defined. Consider cloning the tensor before mutating it, or removing the mutation from\
      \ your model.\n\nWhile executing %clamp_ : [num_users=1] = call_method[target=clamp_](args = (%unfold,), kwargs = {min:\
      \ 0})\nOriginal traceback:\n  File \"function.py"
  - types: [builtins.RuntimeError]
    module: torch._subclasses.functional_tensor
    is_explicit: false
    message: "While executing unfold, functionalization encountered a tensor being mutated that has internal overlap. When\
      \ using torch.compile (or running functionalization directly), this is banned as the behavior is not well defined. Consider\
      \ cloning the tensor before mutating it, or removing the mutation from your model.\n\nWhile executing %clamp_ : [num_users=1]\
      \ = call_method[target=clamp_](args = (%unfold,), kwargs = {min: 0})\nOriginal traceback:\n  File \"function.py\", line\
      \ 7, in f\n    return (line * 3).unf"
- form: function
  verdict: error
  raises:
  - types: [torch._dynamo.exc.BackendCompilerFailed, torch._dynamo.exc.ShortenTraceback, torch._dynamo.exc.TorchDynamoException,
      builtins.RuntimeError]
    module: torch.utils._sympy.interp
    is_explicit: false
    message: 'backend=''inductor'' raised:

      AttributeError: type object ''TensorReferenceAnalysis'' has no attribute ''python_mod'''
  - types: [builtins.AttributeError]
    module: torch.utils._sympy.interp
    is_explicit: false
    message: type object 'TensorReferenceAnalysis' has no attribute 'python_mod'
- form: function
  verdict: unsupported
  raises:
  - types: [torch._dynamo.exc.Unsupported, torch._dynamo.exc.TorchDynamoException, builtins.RuntimeError]
    module: torch._dynamo.eval_frame
    is_explicit: true
    message: "Data-dependent branching\n  Explanation: Detected data-dependent branching (e.g. `if my_tensor.sum() > 0:`).\
      \ Dynamo does not support tracing dynamic control flow.\n\n      The branch condition involves a tensor computed as\
      \ follows:\n        # File \"function.py\", line 4, in f, code: return x + 1 if x.sum() > 0 else x\n        gt = gt(sum_1,\
      \ 0)\n    \n  Hint: For the common pattern `if tensor_cond: x = transform(x)` (e.g. clamping inf/nan values), consider\
      \ making the code branchless by always applying th"
- form: function
  verdict: unsupported
  raises:
  - types: [builtins.AssertionError]
    module: torch._dynamo.symbolic_convert
    is_explicit: true
    message: "Attempt to trace forbidden callable <function mark_dynamic at 0x7f6a4b6fcf40>\n\nfrom user code:\n   File \"\
      function.py\", line 4, in f\n    torch._dynamo.mark_dynamic(x, 0)"
- form: function
  verdict: unsupported
  raises:
  - types: [torch.fx.experimental.symbolic_shapes.ConstraintViolationError, builtins.RuntimeError]
    module: torch.fx.experimental.symbolic_shapes
    is_explicit: true
    message: "Constraints violated (L['x'].size()[0])! For more information, run with TORCH_LOGS=\"+dynamic\".\n  - You marked\
      \ L['x'].size()[0] as dynamic but your code specialized it to be a constant (5). If you're using mark_dynamic, either\
      \ remove it or use maybe_mark_dynamic. If you're using Dim.DYNAMIC, replace it with either Dim.STATIC or Dim.AUTO.\n\
      \nUser stack:\n  File \"function.py\", line 4, in f\n    return x.view(5) + 1\n           ^^^^^^^^^^^^^"
- form: function
  verdict: unsupported
  raises:
  - types: [torch._dynamo.exc.BackendCompilerFailed, torch._dynamo.exc.ShortenTraceback, torch._dynamo.exc.TorchDynamoException,
      builtins.RuntimeError]
    module: torch._functorch._aot_autograd.runtime_wrappers
    is_explicit: true
    message: 'backend=''aot_eager'' raised:

      AssertionError: aot_autograd() does not yet handle input mutations on views with different dtypes.'
  - types: [builtins.AssertionError]
    module: torch._functorch._aot_autograd.runtime_wrappers
    is_explicit: true
    message: aot_autograd() does not yet handle input mutations on views with different dtypes.
- form: function
  verdict: error
  raises:
  - types: [torch._inductor.exc.InductorError, torch._dynamo.exc.BackendCompilerFailed, torch._dynamo.exc.ShortenTraceback,
      torch._dynamo.exc.TorchDynamoException, builtins.RuntimeError]
    module: torch._inductor.cpp_builder
    is_explicit: true
    message: 'CppCompileError: C++ compile error


      Command:

      g++ c3xp36lbe22eq2usmdvfwxgmesmyou5lltvvmowtw7ija4vxutti.main.cpp -D TORCH_INDUCTOR_CPP_WRAPPER -D STANDALONE_TORCH_HEADER
      -D TORCH_INDUCTOR_PRECOMPILE_HEADERS -D C10_USING_CUSTOM_GENERATED_MACROS -D CPU_CAPABILITY_AVX2 -O3 -DNDEBUG -fno-omit-frame-pointer
      -g1 -fno-trapping-math -funsafe-math-optimizations -ffinite-math-only -fno-signed-zeros -fno-finite-math-only -fno-unsafe-math-optimizations
      -fmath-errno -ffp-contract=off -fexcess-precision=fast -f'
  - types: [torch._inductor.exc.CppCompileError, builtins.RuntimeError]
    module: torch._inductor.cpp_builder
    is_explicit: true
    message: 'C++ compile error


      Command:

      g++ c3xp36lbe22eq2usmdvfwxgmesmyou5lltvvmowtw7ija4vxutti.main.cpp -D TORCH_INDUCTOR_CPP_WRAPPER -D STANDALONE_TORCH_HEADER
      -D TORCH_INDUCTOR_PRECOMPILE_HEADERS -D C10_USING_CUSTOM_GENERATED_MACROS -D CPU_CAPABILITY_AVX2 -O3 -DNDEBUG -fno-omit-frame-pointer
      -g1 -fno-trapping-math -funsafe-math-optimizations -ffinite-math-only -fno-signed-zeros -fno-finite-math-only -fno-unsafe-math-optimizations
      -fmath-errno -ffp-contract=off -fexcess-precision=fast -fno-tree-loop-vect'
