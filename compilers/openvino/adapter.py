"""The adapter for OpenVINO."""

import re
from contextlib import suppress
from pathlib import Path

from tensorhunt.compilers.adapter import MessageRule, refuse_dtypes, refuse_opsets
from tensorhunt.compilers.openvino.functions import DECLINING, PyTorchFrontEnd
from tensorhunt.compilers.openvino.integers import WIDENINGS
from tensorhunt.compilers.openvino.switches import EXACT, EXACT_INTEGERS, WITHOUT_SNIPPETS
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.onnx_io import model_bytes
from tensorhunt.graphs.reference import evaluate

# The plug-in is documented to compute these in a narrower type; NumPy has no bfloat16.
_NARROWED = ("float64", "int64", "uint32", "uint64", "bfloat16")
_NEWEST_OPSET = 23
_GROWING = ("Add", "Cast", "CumSum", "MatMul", "Mul", "Pow", "ReduceProd", "ReduceSum", "Sub")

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
# OpenVINO wraps a message in these layers, line by line.
_WRAPPERS = (
    r"(?:Exception from|Check '.*' failed at) src/\S+:\d+:\s*|"
    r"(?<=\]) END: node: .*CALLBACK HAS THROWN(?=:)|"
    r"FrontEnd API failed with \w+:\s*|Model wasn't fully converted.*\s*|"
    r"-- (?=\w+-\d+ )|-\d+ with a message(?=:)|"
    r"While validating (?:ONNX )?node '.*'(?: with friendly_name .*)?:\s*"
)
# The innermost check comes last. The files that are left out only pass an error on.
_CHECK = (
    r" (?!\S*(?:inference/src/(?:cpp/|dev/plugin)|graph_rewrite|unconverted_ops_report))"
    r"(?P<file>src/\S+\.[ch]pp):(?P<line>\d+)"
)


class OpenVino(PyTorchFrontEnd):
    """Runs ONNX models and PyTorch functions on OpenVINO's CPU plug-in, in its accuracy mode."""

    module = requirement = "openvino"
    devices = ("cpu",)
    case_forms = ("graph",)
    timeout = 30
    batch_size = 8
    varied = ("dynamic",)
    settings = {"CI": "true"}  # this turns its telemetry off
    unsupported_dtypes = _NARROWED
    declining = re.compile(DECLINING, re.IGNORECASE)
    passes = ("Snippets",)  # its generator of fused kernels; no other pass has a switch
    has_unoptimized_mode = False
    shared_causes = WIDENINGS
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/openvinotoolkit/openvino/issues"
    stages_of_errors = {"import": "read_model"}
    pass_probe = f"{__package__}.backend.passes:probe"
    has_native_passes, native_stages = True, ("openvino",)
    sites_in_messages = (
        rf"(?s)-- (?P<function>\w+(?:\.\w+)?)\S* with a message:.*{_CHECK}",
        rf"(?s)\[(?P<function>[\w:]+)\] END: node: .*{_CHECK}",
        rf"(?s).*{_CHECK}",
    )
    message_rules = (MessageRule("preamble", 20, _WRAPPERS),)

    def program(self, trial: Trial) -> Program:
        graph = trial.case.graph
        refuse_opsets(graph, _NEWEST_OPSET)
        is_narrow = trial.case.origin == "user" and _has_only_small_int64(trial.case)
        refuse_dtypes(
            graph,
            {*_NARROWED} - {"int64"} if is_narrow else _NARROWED,
            "the CPU plug-in does not compute in",
        )
        plain = trial.disabled or not trial.optimized
        source = _PROGRAM.format(settings=EXACT | (WITHOUT_SNIPPETS if plain else {}))
        model = model_bytes(trial.case, dynamic=self.option(trial, "dynamic"))
        return Program(source, {"model.onnx": model})


def _has_only_small_int64(case: Case) -> bool:
    """Whether narrowing changes no int64 value, as far as is known, as with token ids."""
    graph = case.graph
    values = [name for name, type_ in graph.types.items() if type_.dtype == "int64"]
    data = {name for node in graph.nodes if not node.opaque for name in node.inputs}
    leaves = [name for name in values if name in data and name not in graph.producers]
    grown = [n for n in values if n in graph.producers and graph.producers[n].op in _GROWING]
    with suppress(MayTrap):
        bounds = evaluate(case.edited(outputs=[*leaves, *grown]), outputs_only=True)
        return all((bounds[n].magnitude <= EXACT_INTEGERS).all() for n in (*leaves, *grown))
    return True
