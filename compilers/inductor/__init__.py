"""PyTorch Inductor, through `torch.compile`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from compilers.adapter import Adapter, Unsupported
from compilers.inductor import indexing, norms, tensors, windows  # noqa: F401 (fill the table)
from compilers.inductor.elementwise import TORCH
from compilers.tracing import probed
from compilers.trial import Program, Trial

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

_ON_GPU = """\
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


class Inductor(Adapter):
    module = "torch"
    requirement = "torch"
    timeout = 180  # the first program on a machine also builds a precompiled header
    options: ClassVar[Mapping[str, tuple[Any, ...]]] = {"dynamic": (False, True)}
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
        model, files = TORCH.function(graph)
        arguments = [
            f"torch.tensor(inputs[{name!r}])"
            + ".bfloat16()" * (graph.types[name].dtype == "bfloat16")
            for name in graph.inputs
        ]
        halves = any(graph.types[name].dtype == "bfloat16" for name in graph.outputs)
        compiling = _COMPILED.format(dynamic=self.option(target, "dynamic"))
        if options := {name: _OFF[name] for name in trial.disabled if name in _OFF}:
            compiling += _OPTIONS.format(options=options)
        source = _PROGRAM.format(
            numpy="import numpy as np\n" if files else "",
            functional="import torch.nn.functional as F\n" if "F." in model else "",
            device=_ON_GPU if target.device == "cuda" else "",
            model=model,
            compile=compiling if trial.optimized else "",
            function="compiled" if trial.optimized else "model",
            arguments=", ".join(arguments),
            fetch="(result.float() if result.dtype == torch.bfloat16 else result)"
            if halves
            else "result",
        )
        return Program(source, files)

    def tracer(self, trial: Trial) -> Program:
        return probed(self.program(trial), "inductor_passes")

    def caching(self, folder: Path) -> Mapping[str, str]:
        """Its precompiled headers go to the temporary folder, wherever its cache is."""
        return {"TMPDIR": str(folder), "TORCHINDUCTOR_CACHE_DIR": str(folder / "inductor")}
