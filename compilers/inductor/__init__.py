"""PyTorch Inductor, through `torch.compile`."""

import re
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from packaging.version import Version

from compilers.adapter import Adapter, Unsupported
from compilers.inductor import alternatives, indexing, norms, tensors, windows  # noqa: F401 (fill the table)
from compilers.inductor.elementwise import TORCH
from compilers.inductor.gathering import GATHERING
from compilers.tracing import probed
from compilers.trial import Program, Target, Trial
from graphs.case import Case
from graphs.errors import InvalidNode
from graphs.retyping import in_float64

_STORAGE_ONLY = {"uint16", "uint32", "uint64"}

# Without `fullgraph` and the reset, torch.compile can fall back to eager mode silently.
_COMPILED = """\
    torch._dynamo.reset()
    compiled = torch.compile(model, fullgraph=True, dynamic={dynamic})
"""
_OPTIONS = """\
    known = torch._inductor.list_options()
    options = {{key: value for key, value in {options}.items() if key in known}}
    compiled = torch._inductor.config.patch(options)(compiled)
"""
# Inductor's optimizations go by the settings that turn them off.
_OFF = {
    "pattern_matcher": False,
    "use_pre_grad_passes": False,
    "use_joint_graph_passes": False,
    "use_post_grad_passes": False,
    "joint_graph_constant_folding": False,
    "constant_and_index_propagation": False,
    "layout_optimization": False,
    "unroll_reductions_threshold": 1,
    "split_reductions": False,
    "max_fusion_size": 1,
    "inplace_buffers": False,
    "allow_buffer_reuse": False,
    "cpp.simdlen": 1,
    "cpp.enable_loop_tail_vec": False,
}

# The same values, but not contiguous.
_LAYOUTS = {
    "transposed": ".mT.contiguous().mT",
    "strided": ".repeat_interleave(2, -1)[..., 1::2]",
}
_ON_GPU = """\
if not torch.cuda.is_available():
    raise ImportError("torch finds no GPU, or was built without CUDA")
torch.set_default_device("cuda")
torch.backends.cudnn.allow_tf32 = False
"""

_PROGRAM = """\
{numpy}import torch
{functional}
torch.set_num_threads(1)
{device}

{model}


def build():
{compile}
    def run(inputs):
        results = {function}({arguments})
        return [{fetch}.cpu().numpy() for result in results]

    return run
"""

_CHECK = """\
{head}{precise}


def build():
{compile}
    def run(inputs):
        def arguments():
            return ({arguments})

        doubles = (x.double() if x.is_floating_point() else x for x in arguments())
        precise = model_in_float64(*doubles)
        eager, actual = model(*arguments()), compiled(*arguments())
        print("eager:", eager, "compiled:", actual, "float64:", precise, sep="\\n")
        alike = all((a.shape, a.dtype) == (b.shape, b.dtype) for a, b in zip(eager, actual))
        same = alike and torch._dynamo.utils.same(eager, actual, fp64_ref=precise, equal_nan=True)
        return [torch.tensor(bool(same), device="cpu").numpy()]

    return run
"""


class Inductor(Adapter):
    module = "torch"
    requirement = "torch"
    timeout = 180  # the first program on a machine also builds a precompiled header
    options: ClassVar[Mapping[str, tuple[Any, ...]]] = {
        "dynamic": (False, True),
        "vector_bits": (None, 256),
    }
    varied = ("dynamic", "vector_bits")
    listener = "inductor_listener"
    settings: ClassVar[Mapping[str, str]] = {
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        "TORCHINDUCTOR_FX_GRAPH_CACHE": "0",
        "TORCHINDUCTOR_AUTOGRAD_CACHE": "0",
    }
    declining = re.compile(
        r"not (yet |currently )?(supported|implemented)|unsupported|does(n't| not) support",
        re.IGNORECASE,
    )
    baseline_defines_meaning = True
    runs_eagerly = True
    reads_onnx = False
    batch_size = 16
    passes = tuple(_OFF)
    stages: ClassVar[Mapping[str, str]] = {
        "code generation": r"CppCompileError|_inductor/codegen",
        "lowering": r"LoweringException|InductorError|BackendCompilerFailed",
        "import": r"_dynamo/symbolic_convert|TorchRuntimeError",
    }

    def program(self, trial: Trial) -> Program:
        graph, target = trial.case.graph, trial.target
        for node in graph.nodes:
            if barely := {graph.types[n].dtype for n in (*node.operands, node.id)} & _STORAGE_ONLY:
                raise Unsupported(node.id, f"{node.op}: torch has few kernels for {barely.pop()}")
        model, files = TORCH.function(graph, trial.choices.get("spellings", {}))
        halves = any(graph.types[name].dtype == "bfloat16" for name in graph.outputs)
        source = _PROGRAM.format(
            numpy="import numpy as np\n" if files else "",
            functional="import torch.nn.functional as F\n" if "F." in model else "",
            device=_ON_GPU if target.device == "cuda" else "",
            model=model,
            compile=self._compiling(trial) if trial.optimized else "",
            function="compiled" if trial.optimized else "model",
            arguments=", ".join(self._arguments(trial)),
            fetch="(result.float() if result.dtype == torch.bfloat16 else result)"
            if halves
            else "result",
        )
        gathers = trial.choices.get("packed") and target.device == "cpu"
        return Program(source + GATHERING if gathers else source, files)

    def choose(self, case: Case, target: Target, rng: Random) -> dict[str, Any]:
        graph = case.graph
        matrices = (name for name in graph.inputs if graph.types[name].rank >= 2)
        layouts = {name: rng.choice(list(_LAYOUTS)) for name in matrices if rng.random() < 0.2}
        chosen = {"spellings": TORCH.choose(graph, rng), "layouts": layouts}
        return super().choose(case, target, rng) | {k: v for k, v in chosen.items() if v}

    def tracer(self, trial: Trial) -> Program:
        return probed(self.program(trial), "inductor_passes")

    def own_check(self, trial: Trial) -> Program | None:
        """PyTorch takes a fuzzer's report only with a float64 baseline and default tolerances."""
        program, graph = self.program(trial), trial.case.graph
        if program.files:
            return None
        try:
            precise = TORCH.function(in_float64(trial.case).graph, {})[0]
        except (InvalidNode, Unsupported):
            return None
        arguments = ", ".join(self._arguments(trial))
        return Program(
            _CHECK.format(
                head=program.source.partition("def build():")[0],
                precise=precise.replace("def model(", "def model_in_float64("),
                compile=self._compiling(trial),
                arguments=f"{arguments}," if graph.inputs else "",
            )
        )

    def release(self, version: str) -> list[str]:
        old = ["numpy<2", "setuptools<70"] * (Version(version) < Version("2.3"))
        return super().release(version) + old

    def _arguments(self, trial: Trial) -> list[str]:
        types, layouts = trial.case.graph.types, trial.choices.get("layouts", {})
        return [
            f"torch.tensor(inputs[{name!r}])"
            + ".bfloat16()" * (types[name].dtype == "bfloat16")
            + _LAYOUTS.get(layouts.get(name), "") * (types[name].rank >= 2)
            for name in trial.case.graph.inputs
        ]

    def _compiling(self, trial: Trial) -> str:
        bits = self.option(trial, "vector_bits")
        options = {"cpp.simdlen": bits} if bits else {}
        options |= {name: _OFF[name] for name in trial.disabled if name in _OFF}
        compiled = _COMPILED.format(dynamic=self.option(trial, "dynamic"))
        return compiled + _OPTIONS.format(options=options) * bool(options)

    def caching(self, folder: Path) -> Mapping[str, str]:
        """Its precompiled headers go to the temporary folder, wherever its cache is."""
        return {"TMPDIR": str(folder), "TORCHINDUCTOR_CACHE_DIR": str(folder / "inductor")}
