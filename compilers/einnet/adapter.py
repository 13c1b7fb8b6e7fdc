"""The adapter for InfiniTensor, which implements EinNet. Users must build it from source."""

import re

from tensorhunt.compilers.adapter import Adapter, refuse_dtypes
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.graphs.onnx_io import model_bytes

_PROGRAM = """\
import onnx
import pyinfinitensor.onnx as frontend
{setup}

def build():
    stub = frontend.OnnxStub(onnx.load("model.onnx"), frontend.backend.{device}_runtime())
{optimize}
    def run(inputs):
        for name, tensor in stub.inputs.items():
            tensor.copyin_numpy(inputs[name].copy())
        stub.run()
        return [stub.outputs[name].copyout_numpy() for name in {outputs!r}]

    return run
"""
_ON_GPU = """
if not hasattr(frontend.backend, "cuda_runtime"):
    raise ImportError("this InfiniTensor was built without CUDA")
"""
_SIMPLIFYING = """
import onnxsim

frontend.simplify = {}
"""


class EinNet(Adapter):
    """The adapter for InfiniTensor, the engine that hosts EinNet, which runs ONNX models."""

    module = "pyinfinitensor"
    settings = {"ORT_DISABLE_TELEMETRY": "1"}  # onnxsim folds constants with ONNX Runtime
    unsupported_dtypes = ("bfloat16",)
    declining = re.compile(
        r"Kernel not found|Unimplemented|NotImplemented|not (yet )?(supported|implemented)|"
        r"unsupported|only support|must be constant|^RuntimeError: *$",  # a bare assertion
        re.IGNORECASE,
    )
    passes = ("onnxsim", "optimize")
    stages_of_errors = {"import": "in __init__"}
    tracker = "https://github.com/InfiniTensor/InfiniTensor/issues"

    def program(self, trial: Trial) -> Program:
        graph, device = trial.case.graph, trial.target.device
        refuse_dtypes(graph, self.unsupported_dtypes, "its NumPy interface lacks")
        off = trial.disabled if trial.optimized else self.passes
        simplify = "lambda model: (model, False)" if "onnxsim" in off else "onnxsim.simplify"
        source = _PROGRAM.format(
            setup=_SIMPLIFYING.format(simplify) + (_ON_GPU if device == "cuda" else ""),
            device=device,
            optimize="" if "optimize" in off else "    stub.optimize()\n",
            outputs=list(graph.outputs),
        )
        return Program(source, {"model.onnx": model_bytes(trial.case)})
