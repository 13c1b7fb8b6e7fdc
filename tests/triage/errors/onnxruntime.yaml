- form: graph
  verdict: unsupported
  raises:
  - types: [onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented]
    module: onnxruntime.capi.onnxruntime_inference_collection
    is_explicit: false
    message: '[ONNXRuntimeError] : 9 : NOT_IMPLEMENTED : Could not find an implementation for PRelu(9) node with name '''''
- form: graph
  verdict: error
  raises:
  - types: [onnxruntime.capi.onnxruntime_pybind11_state.Fail]
    module: onnxruntime.capi.onnxruntime_inference_collection
    is_explicit: false
    message: '[ONNXRuntimeError] : 1 : FAIL : Exception during initialization: /onnxruntime_src/onnxruntime/core/optimizer/relu_clip_fusion.cc:83
      virtual onnxruntime::common::Status onnxruntime::FuseReluClip::Apply(onnxruntime::Graph&, onnxruntime::Node&, onnxruntime::RewriteRule::RewriteRuleEffect&,
      const onnxruntime::logging::Logger&) const Unexpected data type for Clip ''min'' input of 3'
- form: graph
  verdict: unsupported
  raises:
  - types: [onnxruntime.capi.onnxruntime_pybind11_state.InvalidGraph]
    module: onnxruntime.capi.onnxruntime_inference_collection
    is_explicit: false
    message: '[ONNXRuntimeError] : 10 : INVALID_GRAPH : This is an invalid model. Type Error: Type ''tensor(bfloat16)'' of
      input parameter (x4) of operator (Where) in node () is invalid.'
- form: graph
  verdict: error
  raises:
  - types: [onnxruntime.capi.onnxruntime_pybind11_state.Fail]
    module: onnxruntime.capi.onnxruntime_inference_collection
    is_explicit: false
    message: '[ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running MatMul node. Name:'''' Status Message:
      /onnxruntime_src/include/onnxruntime/core/framework/tensor.h:210 T* onnxruntime::Tensor::MutableData() [with T = int]
      utils::IsPrimitiveDataType<T>(dtype_) was false. Tensor type mismatch. T !=N11onnxruntime17PrimitiveDataTypeIjEE'
- form: graph
  verdict: unsupported
  raises:
  - types: [onnxruntime.capi.onnxruntime_pybind11_state.RuntimeException]
    module: onnxruntime.capi.onnxruntime_inference_collection
    is_explicit: false
    message: '[ONNXRuntimeError] : 6 : RUNTIME_EXCEPTION : Non-zero status code returned while running ScatterND node. Name:''''
      Status Message: CPU execution provider: MLFloat16 data type is not supported with ScatterND opset 16 when reduction
      is ''add''.'
- form: graph
  verdict: error
  raises:
  - types: [onnxruntime.capi.onnxruntime_pybind11_state.Fail]
    module: onnxruntime.capi.onnxruntime_inference_collection
    is_explicit: false
    message: '[ONNXRuntimeError] : 1 : FAIL : Type Error: Type (tensor(float)) of output arg (t1) of node (_new_reshape) does
      not match expected type (tensor(int64)).'
