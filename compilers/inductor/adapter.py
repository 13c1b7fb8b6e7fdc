"""The adapter for PyTorch Inductor. Importing the modules of spellings registers them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from tensorhunt.compilers.adapter import Unsupported
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.inductor import alternatives, norms, tensors, windows  # noqa: F401
from tensorhunt.compilers.inductor.emitter import TORCH
from tensorhunt.compilers.inductor.functions import FULL_PRECISION, TorchCompile
from tensorhunt.compilers.inductor.switches import CUSTOM_PASSES, off_on
from tensorhunt.compilers.trial import Program, Target, Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.retyping import in_float64
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.onnx_io.resizing import has_dynamic_dimensions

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

# These give a tensor the same values in memory that is not contiguous.
_LAYOUTS = {
    "transposed": ".mT.contiguous().mT",
    "strided": ".repeat_interleave(2, -1)[..., 1::2]",
}
_ON_GPU = f"""\
if not torch.cuda.is_available():
    raise ImportError("torch finds no GPU, or was built without CUDA")
torch.set_default_device("cuda")
if "2.6" <= torch.__version__ < "2.13":  # there Dynamo would make constants on the CPU
    from torch._dynamo.variables.torch import get_overridable_functions

    get_overridable_functions().update([torch.arange, torch.tensor])
{FULL_PRECISION}"""
_FETCH_BFLOAT16 = "(result.float() if result.dtype == torch.bfloat16 else result)"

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

_GROUP_LIBRARY_CALLS = f"""
from {__package__}.backend.grouping import grouping_library_calls

build = grouping_library_calls(build)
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


class Inductor(TorchCompile):
    """Writes a graph as a torch function, and compiles it with `torch.compile`."""

    case_forms = ("graph",)
    options = {"dynamic": (False, True), "vector_bits": (None, 256)}
    varied = ("dynamic", "vector_bits")
    declining = re.compile(
        r"not (yet |currently )?(supported|implemented)|unsupported|does(n't| not) support",
        re.IGNORECASE,
    )
    baseline_defines_meaning = True
    runs_eagerly = True
    reads_onnx = False
    batch_size = 16
    variants_share = 0.05  # its variants have found less than as many fresh functions
    passes = tuple(off_on("cpu"))
    stages_of_errors = {
        "code generation": r"CppCompileError|_inductor/codegen",
        "lowering": r"LoweringException|InductorError|BackendCompilerFailed",
        "import": r"_dynamo/symbolic_convert|TorchRuntimeError",
    }
    listener = f"{__package__}.backend.listener:fired"
    pass_probe = f"{__package__}.backend.passes:probe"
    hooks = f"{__package__}.backend.hooks:HOOKS"

    def passes_on(self, device: str) -> Sequence[str]:
        return list(off_on(device))

    def program(self, trial: Trial) -> Program:
        graph, target = trial.case.graph, trial.target
        for node in graph.nodes:
            if rare := {graph.types[n].dtype for n in (*node.operands, node.id)} & _STORAGE_ONLY:
                raise Unsupported(node.id, f"{node.op}: torch has few kernels for {rare.pop()}")
        model, files = TORCH.emit(graph, trial.choices.spellings)
        has_bfloat16 = any(graph.types[name].dtype == "bfloat16" for name in graph.outputs)
        source = _PROGRAM.format(
            numpy="import numpy as np\n" if files else "",
            functional="import torch.nn.functional as F\n" if "F." in model else "",
            device=_ON_GPU if target.device == "cuda" else "",
            model=model,
            compile=self._compiling(trial) if trial.optimized else "",
            function="compiled" if trial.optimized else "model",
            arguments=_arguments(trial),
            fetch=_FETCH_BFLOAT16 if has_bfloat16 else "result",
        )
        is_batch = trial.choices.packed and target.device == "cpu"
        return Program(source + _GROUP_LIBRARY_CALLS if is_batch else source, files)

    def choose(self, case: Case, target: Target, rng: Random) -> Choices:
        graph = case.graph
        matrices = (name for name in graph.inputs if graph.types[name].rank >= 2)
        layouts = {name: rng.choice(list(_LAYOUTS)) for name in matrices if rng.random() < 0.2}
        spellings = TORCH.choose(graph, rng)
        return replace(super().choose(case, target, rng), spellings=spellings, layouts=layouts)

    def usual_choices(self, case: Case) -> Choices:
        """Write scalars as Python numbers, and keep the model's dynamic dimensions dynamic."""
        spellings = TORCH.wherever_it_fits(case.graph, "python_number")
        spellings |= TORCH.wherever_it_fits(case.graph, "inferred_sizes")
        options = {"dynamic": True} if has_dynamic_dimensions(case) else {}
        return Choices(spellings=spellings, options=options)

    def own_check(self, trial: Trial[Any]) -> Program | None:
        """Compare with a float64 run at default tolerances, as PyTorch asks of fuzzers."""
        if not isinstance(trial.case, Case):
            return None
        program, graph = self.program(trial), trial.case.graph
        if program.files:
            return None
        try:
            precise = TORCH.emit(in_float64(trial.case).graph, {})[0]
        except (InvalidNode, Unsupported):
            return None
        return Program(
            _CHECK.format(
                head=program.source.partition("def build():")[0],
                precise=precise.replace("def model(", "def model_in_float64("),
                compile=self._compiling(trial),
                arguments=f"{_arguments(trial)}," if graph.inputs else "",
            )
        )

    def _compiling(self, trial: Trial) -> str:
        bits = self.option(trial, "vector_bits")
        options = {"cpp.simdlen": bits} if bits else {}
        off = off_on(trial.target.device) | CUSTOM_PASSES
        options |= {name: off[name] for name in trial.disabled if name in off}
        compiled = _COMPILED.format(dynamic=self.option(trial, "dynamic"))
        return compiled + _OPTIONS.format(options=options) if options else compiled


def _arguments(trial: Trial) -> str:
    graph, layouts, arguments = trial.case.graph, trial.choices.layouts, []
    for name in graph.inputs:
        cast = ".bfloat16()" if graph.types[name].dtype == "bfloat16" else ""
        layout = _LAYOUTS.get(layouts.get(name, ""), "") if graph.types[name].rank >= 2 else ""
        arguments.append(f"torch.tensor(inputs[{name!r}]){cast}{layout}")
    return ", ".join(arguments)
