- form: graph
  verdict: unsupported
  raises:
  - types: [builtins.RuntimeError]
    module: openvino._ov_api
    is_explicit: false
    message: 'Exception from src/inference/src/cpp/core.cpp:84:

      Check ''false'' failed at src/frontends/common_translators/src/unconverted_ops_report.cpp:150:

      FrontEnd API failed with OpConversionFailure:

      Model wasn''t fully converted. Failed operations detailed log:

      -- Pad-19 with a message:

      While validating ONNX node ''<Node(Pad): t3>'': Exception from src/frontends/onnx/frontend/src/op/pad.cpp:32:

      Unsupported padding mode: [wrap]


      Summary:

      -- Conversion is failed for: Pad-19'
- form: graph
  verdict: error
  raises:
  - types: [builtins.RuntimeError]
    module: openvino._ov_api
    is_explicit: false
    message: 'Exception from src/inference/src/cpp/core.cpp:117:

      Exception from src/inference/src/dev/plugin.cpp:54:

      Exception from src/core/src/pass/graph_rewrite.cpp:298:

      [SwishFusionWithSigmoidWithBeta] END: node: opset1::Multiply t3 (opset1::Parameter x0[0]:f32[5,2], opset1::Sigmoid t2[0]:f32[5,2])
      -> (f32[5,2]) CALLBACK HAS THROWN: Check ''beta_rank.compatible(0)'' failed at src/core/src/op/swish.cpp:64:

      While validating node ''opset4::Swish Swish_147555 (opset1::Parameter x0[0]:f32[5,2], opset1::Parameter'
