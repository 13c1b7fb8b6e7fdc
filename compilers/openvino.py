"""OpenVINO's CPU plug-in, in its accuracy mode."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from compilers.adapter import Adapter, refuse_dtypes, refuse_opsets
from compilers.tracing import probed
from compilers.trial import Program, Trial
from graphs.onnx_io import model_bytes

# The plug-in is documented to compute these in a narrower type; NumPy cannot pass it bfloat16.
_NARROWED = ("float64", "int64", "uint32", "uint64", "bfloat16")
_NEWEST_OPSET = 23

_PROGRAM = """\
import sys

sys.modules["openvino_telemetry"] = None  # or importing openvino sends an event

import openvino as ov


def build():
    core = ov.Core()
    settings = {settings}
    compiled = core.compile_model(core.read_model("model.onnx"), "CPU", settings)

    def run(inputs):
        results = compiled(list(inputs.values()), share_inputs=False)
        return [results[port] for port in compiled.outputs]

    return run
"""
_EXACT = {
    "EXECUTION_MODE_HINT": "ACCURACY",
    "INFERENCE_PRECISION_HINT": "f32",
    "INFERENCE_NUM_THREADS": 1,
    "ENABLE_CPU_PINNING": False,
}


class OpenVino(Adapter):
    module = requirement = "openvino"
    devices = ("cpu",)
    timeout = 30
    batch_size = 8
    options: ClassVar[Mapping[str, tuple[Any, ...]]] = {"dynamic": (False, True)}
    varied = ("dynamic",)
    settings: ClassVar[Mapping[str, str]] = {"CI": "true"}  # which turns its telemetry off
    lacking = _NARROWED
    declining = re.compile(
        r"No conversion rule found|not (yet |currently )?(supported|implemented)|unsupported|"
        r"does(n't| not) support|supports only|only .*support|element type must be \w+,",
        re.IGNORECASE,
    )
    passes = ("Snippets",)  # its generator of fused kernels; no other pass has a switch
    stages: ClassVar[Mapping[str, str]] = {"import": "read_model"}

    def program(self, trial: Trial) -> Program:
        graph = trial.case.graph
        refuse_opsets(graph, _NEWEST_OPSET)
        refuse_dtypes(graph, _NARROWED, "the CPU plug-in does not compute in")
        plain = trial.disabled or not trial.optimized
        source = _PROGRAM.format(settings=_EXACT | ({"SNIPPETS_MODE": "DISABLE"} if plain else {}))
        model = model_bytes(trial.case, dynamic=self.option(trial, "dynamic"))
        return Program(source, {"model.onnx": model})

    def tracer(self, trial: Trial) -> Program:
        return probed(self.program(trial), "openvino_passes")
