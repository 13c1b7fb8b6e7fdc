- form: function
  verdict: unsupported
  fails_uncompiled: true
  raises:
  - types: [builtins.TypeError]
    module: jax._src.lax.lax
    is_explicit: true
    message: gt does not accept dtype complex64 at position 0. Accepted dtypes at position 0 are subtypes of integer, floating,
      bool.
  - types: [jax._src.source_info_util.JaxStackTraceBeforeTransformation]
    module: ''
    is_explicit: false
    message: 'TypeError: gt does not accept dtype complex64 at position 0. Accepted dtypes at position 0 are subtypes of integer,
      floating, bool.


      The preceding stack trace is the source of the JAX operation that, once transformed by JAX, triggered the following
      exception.


      --------------------'
- form: function
  verdict: unsupported
  fails_uncompiled: true
  raises:
  - types: [builtins.ValueError]
    module: jax._src.lax.lax
    is_explicit: true
    message: The precision 'TF32_TF32_F32' is not supported by dot_general on CPU
  - types: [jax._src.source_info_util.JaxStackTraceBeforeTransformation]
    module: ''
    is_explicit: false
    message: 'ValueError: The precision ''TF32_TF32_F32'' is not supported by dot_general on CPU


      The preceding stack trace is the source of the JAX operation that, once transformed by JAX, triggered the following
      exception.


      --------------------'
- form: function
  verdict: unsupported
  raises:
  - types: [builtins.NotImplementedError, builtins.RuntimeError]
    module: jax._src.interpreters.mlir
    is_explicit: true
    message: MLIR translation rule for primitive 'twice' not found for platform cpu
  - types: [jax._src.source_info_util.JaxStackTraceBeforeTransformation]
    module: ''
    is_explicit: false
    message: 'NotImplementedError: MLIR translation rule for primitive ''twice'' not found for platform cpu


      The preceding stack trace is the source of the JAX operation that, once transformed by JAX, triggered the following
      exception.


      --------------------'
- form: function
  verdict: unsupported
  raises:
  - types: [builtins.ValueError]
    module: jax._src.pjit
    is_explicit: true
    message: Received incompatible devices for jitted computation. Got argument x of f with shape float32[2] and with device
      ids [1] on platform CPU and sharding_constraint inside jit with device ids [0, 1] on platform CPU at function.py:4:11
      (f)
  - types: [jax._src.stages.DeviceAssignmentMismatchError]
    module: jax._src.interpreters.pxla
    is_explicit: true
    message: '[DeviceAssignmentMismatch(da=(CpuDevice(id=1),), m_type=<MismatchType.ARG_SHARDING: 1>, source_info=None), DeviceAssignmentMismatch(da=(CpuDevice(id=0),
      CpuDevice(id=1)), m_type=<MismatchType.SHARDING_INSIDE_COMPUTATION: 4>, source_info=SourceInfo(source_info=<jax._src.source_info_util.SourceInfo
      object at 0x7f5af514b730>, eqn_name=''sharding_constraint''))]'
- form: function
  verdict: error
  raises:
  - types: [builtins.ValueError]
    module: jax._src.interpreters.mlir
    is_explicit: true
    message: "Cannot lower jaxpr with verifier errors:\n\t'stablehlo.rng' op operand #0 must be 0D tensor of bool or 2/4/8/16/32/64-bit\
      \ integer or 4/6/8/16/32/64-bit float values, but got 'tensor<complex<f32>>'\n\t\tat loc(\"jit(f)/rng_uniform\"(callsite(\"\
      f\"(\"function.py\":4:11 to :58) at callsite(\"Jax.observe\"(\"program.py\":518:54 to :74) at callsite(\"observe_compiled\"\
      (\"program.py\":639:12 to :58) at callsite(\"run_compiled\"(\"program.py\":620:22 to :75) at callsite(\"build.<locals>.<lambda>\"\
      (\"program.py\":662:26 to :65) a"
  - types: [jaxlib.mlir._mlir_libs._mlir.ir.MLIRError]
    module: jax._src.interpreters.mlir
    is_explicit: false
    message: 'Verification failed:

      error: "jit(f)/rng_uniform"(callsite("f"("function.py":4:11 to :58) at callsite("Jax.observe"("program.py":518:54 to
      :74) at callsite("observe_compiled"("program.py":639:12 to :58) at callsite("run_compiled"("program.py":620:22 to :75)
      at callsite("build.<locals>.<lambda>"("program.py":662:26 to :65) at callsite("_run"("runner.py":121:22 to :33) at callsite("main"("runner.py":172:22
      to :46) at "<module>"("runner.py":181:4 to :10))))))))): ''stablehlo.rng'' op operand #0 must b'
- form: function
  verdict: error
  raises:
  - types: [jax._src.sharding.IndivisibleError, builtins.ValueError]
    module: jax._src.sharding_impls
    is_explicit: true
    message: 'shape=[1, 1, 1, 1, 1, 1, 2, 1, 2] is incompatible with mesh_shape=OrderedDict({''a'': 4}): dim_size=2 is not
      divisible by axis_size=4.'
