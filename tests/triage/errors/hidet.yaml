- form: graph
  verdict: unsupported
  raises:
  - types: [builtins.NotImplementedError, builtins.RuntimeError]
    module: hidet.graph.frontend.onnx.onnx
    is_explicit: true
    message: Operator(s) ['Dropout'] from onnx have not been supported yet.
- form: graph
  verdict: error
  raises:
  - types: [hidet.backend.build.CompilationFailed]
    module: hidet.backend.build
    is_explicit: true
    message: "failed to compile source.cc\nCommand: /usr/bin/g++ -Iinclude -Llib -O3 -std=c++11 -mavx2 -m64 -ffast-math -march=znver3\
      \ -fPIC -fopenmp -Wl,--no-as-needed -lhidet_runtime -shared  source.cc -o lib.so\nsource.cc: In function ‘void hidet_fused_compute_c_8c0a(half*,\
      \ half*, half*, half*)’:\nsource.cc:16:47: error: ‘max’ was not declared in this scope; did you mean ‘std::max’?\n \
      \  16 |     acc_Sum = ((a[(((w / 15) % 4) * 3)] * min(max((x[(((w / 60) * 45) + (w % 15))] + y[(((w / 60) * 45) + (w\
      \ % 15))]), (h"
- form: graph
  verdict: unsupported
  raises:
  - types: [builtins.NotImplementedError, builtins.RuntimeError]
    module: hidet.graph.frontend.onnx.onnx
    is_explicit: true
    message: Operator(s) ['HardSwish', 'ArgMin'] from onnx have not been supported yet.
- form: graph
  verdict: error
  raises:
  - types: [builtins.KeyError, builtins.LookupError]
    module: hidet.graph.frontend.onnx.onnx
    is_explicit: false
    message: '''axes'''
- form: graph
  verdict: unsupported
  raises:
  - types: [builtins.AttributeError]
    module: hidet.graph.frontend.onnx.onnx
    is_explicit: false
    message: '''OnnxReduceMin'' object has no attribute ''run_v19'''
- form: graph
  verdict: unsupported
  raises:
  - types: [builtins.NotImplementedError, builtins.RuntimeError]
    module: hidet.graph.frontend.onnx.onnx
    is_explicit: true
    message: Currently only support 2D and 3D convolution, got x (5, 2, 16).
