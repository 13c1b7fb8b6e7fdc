- form: graph
  verdict: unsupported
  raises:
  - types: [tvm.error.InternalError, builtins.RuntimeError]
    module: ''
    is_explicit: true
    message: unknown intrinsic ir.Op(span=None, ty=ir.Type(span=None), name="tirx.atan", description="", arguments=(), attrs_type_key="",
      num_inputs=1, support_level=10)
- form: graph
  verdict: unsupported
  raises:
  - types: [builtins.TypeError]
    module: ''
    is_explicit: true
    message: Prelu requires the input tensor to have float dtype. However, the given input dtype is T.int32
- form: graph
  verdict: error
  raises:
  - types: [tvm.error.InternalError, builtins.RuntimeError]
    module: ''
    is_explicit: true
    message: 'CodeGenVM cannot emit this Relax operator directly. Run the appropriate lowering pass, or route the operator
      to an external codegen before VM codegen.

      Offending call:

      R.concat((alloc, alloc, alloc, metadata["ir.GenericConst"][0]), axis=-4)

      # Metadata omitted. Use show_meta=True in script() method to show it.'
- form: graph
  verdict: error
  raises:
  - types: [builtins.ValueError]
    module: tvm.relax.frontend.onnx.onnx_frontend
    is_explicit: true
    message: Node  cannot handle ShapeExpr inputs.
- form: graph
  verdict: unsupported
  raises:
  - types: [tvm.error.InternalError, builtins.RuntimeError]
    module: ''
    is_explicit: true
    message: Data type T.bfloat16 not supported for finiteness ops. Skipping it...
- form: graph
  verdict: unsupported
  raises:
  - types: [tvm.error.InternalError, builtins.RuntimeError]
    module: ''
    is_explicit: true
    message: 'Unsupported input dtype: int16'
- form: graph
  verdict: unsupported
  raises:
  - types: [tvm.error.OpNotImplemented, tvm.error.OpError, builtins.NotImplementedError, builtins.RuntimeError]
    module: tvm.relax.frontend.onnx.onnx_frontend
    is_explicit: true
    message: 'The following operators are not supported for frontend ONNX: Celu'
- form: graph
  verdict: unsupported
  raises:
  - types: [tvm.error.InternalError, builtins.RuntimeError]
    module: ''
    is_explicit: true
    message: 'Check failed: (data_type == PrimType::Float(32) || data_type == PrimType::Float(16)) is false: layer_norm: only
      support float32 and float16 for now'
