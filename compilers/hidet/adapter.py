"""The adapter for Hidet."""

import re
from dataclasses import replace
from pathlib import Path

from tensorhunt.compilers.adapter import Adapter, MessageRule, refuse_dtypes, refuse_opsets
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.graphs.onnx_io import model_bytes
from tensorhunt.graphs.scope import Scope
from tensorhunt.runner.sites import OwnCode

_MOST_NODES = 6  # each kernel takes a run of the C++ compiler
_NEWEST_OPSET = 18

_PROGRAM = """\
{imports}import hidet
import numpy as np
from hidet.graph.frontend.onnx import onnx as frontend

hidet.option.cache_dir(f"hidet-cache-{{hidet.__version__}}")
hidet.option.parallel_build(False)
{device_setup}

def from_numpy(array):
    # Hidet's own cannot take rank 0, or an empty array, from today's NumPy.
    flat = hidet.graph.from_numpy(np.append(array, np.zeros(1, array.dtype)))
    return hidet.Tensor(array.shape, flat.dtype, flat.device, flat.storage)


frontend.from_numpy = from_numpy


def build():
    symbols = [{symbols}]
    outputs = frontend.from_onnx("model.onnx").graph(*symbols)
    traced = [output for output in outputs if output.is_symbolic()]  # the rest are folded
    graph = traced and hidet.trace_from(traced, symbols)
{optimize}
    def run(inputs):
        results = graph(*(from_numpy(x){to_device} for x in inputs.values())) if graph else []
        results = iter(results if isinstance(results, list) else [results])
        return [(next(results) if x.is_symbolic() else x).cpu().numpy().copy() for x in outputs]

    return run
"""
_SETUP = {
    "cpu": "hidet.Tensor.cuda = lambda tensor: tensor  # the front end sends constants to a GPU\n",
    "cuda": 'if not hidet.cuda.available():\n    raise ImportError("Hidet finds no GPU")\n',
}
_OPTIMIZE = """\
    with hidet.graph.PassContext(){precision}{disabling}:
        graph = graph and hidet.graph.optimize(graph)
"""
_PASSES = {
    "SubgraphRewritePass": "subgraph_rewrite",
    "ConvChannelLastPass": "conv_channel_last",
    "FuseOperatorPass": "fuse_operator",
    "ResolveVariantPass": "resolve_variant",
}
_DISABLING = ', mock.patch("hidet.graph.transforms.{}_pass", lambda: lambda graph: graph)'


class Hidet(Adapter):
    """Runs ONNX models through Hidet's graph passes, with a kernel for each fused operator."""

    module = "hidet"
    requirement = "hidet onnx"
    timeout = 180
    settings = {"HIDET_NUM_WORKERS": "1"}
    unsupported_dtypes = ("bfloat16",)
    declining = re.compile(
        r"NotImplemented|not (yet |currently )?(support|implemented)|unsupported|only support",
        re.IGNORECASE,
    )
    refusals = (
        Refusal(
            "its front end knows only an earlier opset, or needs an operand to be constant",
            ("AttributeError",),
            module=r"hidet\.",
            message=r"has no attribute '(run_v\d+|addr)'",
        ),
    )
    passes = tuple(_PASSES)
    stages_of_errors = {
        "code generation": r"CompilationFailed|backend/codegen",
        "import": r"frontend/onnx",
    }
    has_native_passes = False
    own_code = OwnCode(
        files="hidet/",
        helpers=r"hidet/(utils|option|ir/(functors|expr|type|node|stmt|dtypes))\b",
        relays=r"hidet/(backend/build|drivers|ffi|runtime)\b",
    )
    pass_probe = f"{__package__}.backend.passes:probe"
    message_rules = (MessageRule("headline", 50, r" file://\S+(?=: )"),)
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/hidet-org/hidet/issues"

    def program(self, trial: Trial) -> Program:
        graph, device = trial.case.graph, trial.target.device
        refuse_opsets(graph, _NEWEST_OPSET)
        refuse_dtypes(graph, self.unsupported_dtypes, "its NumPy interface lacks")
        types = (graph.types[name] for name in graph.inputs)
        symbols = (f'hidet.symbol({list(t.shape)}, "{t.dtype}", "{device}")' for t in types)
        disabling = "".join(_DISABLING.format(_PASSES[n]) for n in trial.disabled if n in _PASSES)
        precision = '.set_mma("simt")' if device == "cuda" else ""  # tensor cores round to TF32
        optimize = _OPTIMIZE.format(precision=precision, disabling=disabling)
        source = _PROGRAM.format(
            imports="from unittest import mock\n\n" if disabling else "",
            device_setup=_SETUP[device],
            to_device=".cuda()" if device == "cuda" else "",
            symbols=", ".join(symbols),
            optimize=optimize if trial.optimized else "",
        )
        return Program(source, {"model.onnx": model_bytes(trial.case)})

    def narrowed(self, scope: Scope) -> Scope:
        fewest, most = (min(count, _MOST_NODES) for count in scope.nodes)
        return replace(super().narrowed(scope), nodes=(fewest, most))
