"""Declare AOTInductor as a compiler of functions, and write the script of its bug reports."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tensorhunt.compilers.function.compiler import FunctionCompiler, FunctionTrial
from tensorhunt.compilers.inductor.family import InductorFamily
from tensorhunt.compilers.inductor.refusals import REFUSALS, WRAPPERS
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.functions.calling.conditions import Conditions

_LIMITS = (
    Refusal("export states a limit", ("Exception",), r"torch\._?export\b", is_explicit=True),
    Refusal(
        "it needs a tensor's values, returns an unknown class, or has a torch.func transform",
        ("RuntimeError", "AssertionError", "TypeError"),
        message=r"\A(\.numpy\(\) is not supported|Cannot access (storage|data pointer) of"
        r"|Found <class .* in output|Current active mode .* not registered"
        r"|unsupported format string passed to FakeTensor)",
    ),
    Refusal(
        "a size depends on data", ("DataDependentOutputException", "DynamicOutputShapeException")
    ),
)
_SCRIPT = """\
import copy

from torch._inductor import aoti_compile_and_package, aoti_load_package
from torch.utils._pytree import tree_leaves, tree_map


class Wrapper(torch.nn.Module):
    def forward(self, *arguments):
        return [t for t in tree_leaves((self.f(*arguments), arguments)) if torch.is_tensor(t)]


def observe(model):
    torch.manual_seed(0)
    return [[t.clone() for t in model(*arguments)] for arguments in {calls}]


model = Wrapper()
model.f = f
program = torch.export.export(copy.deepcopy(model), tuple(inputs()){shapes})
compiled = {compiled}
torch.testing.assert_close(observe(compiled), observe(model), equal_nan=True)
"""
_SHAPES = """, dynamic_shapes=[tree_map(
    lambda t: [torch.export.Dim.AUTO] * t.dim() if torch.is_tensor(t) else None, tuple(inputs())
)]"""
_COMPILED = {
    "export": "program.module()",
    "decompositions": "program.run_decompositions().module()",
    "aotinductor": "aoti_load_package(aoti_compile_and_package(program, inductor_configs={}))",
}


class AotInductor(InductorFamily):
    """Exports a PyTorch function for the arguments of its first call, and runs its package."""

    backend = f"{__package__}.backend.compiling:AotInductorBackend"
    preserves = ("writes", "buffers", "later calls")
    stages = tuple(_COMPILED)
    stage_of_part = {
        "tracing": "export",
        "functionalization": stages[1],
        "decomposition": stages[1],
    }
    options = {"dynamic": (False, True)}
    inference_options = ("freezing",)
    refusals, error_wrappers = (*REFUSALS, *_LIMITS, *FunctionCompiler.refusals), WRAPPERS
    functions_per_batch = 8  # each package takes seconds to build

    def conditions(self, trial: FunctionTrial) -> Conditions:
        usual = super().conditions(trial)
        is_dynamic = trial.options.get("dynamic", trial.case.has_dynamic_shapes)
        return replace(usual, preserves=(*usual.preserves, "other sizes")) if is_dynamic else usual

    def script(self, trial: FunctionTrial, demands: Mapping[str, Any], stage: str) -> str:
        options = repr({key: value for key, value in trial.options.items() if key != "dynamic"})
        options += ' | COMPILE["options"]' if trial.case.options else ""
        is_later = next(iter(demands), "").startswith("call ")
        return _SCRIPT.format(
            calls="[inputs(), *more_inputs()]" if is_later else "[inputs()]",
            shapes=_SHAPES if "other sizes" in self.conditions(trial).preserves else "",
            compiled=_COMPILED[trial.choices.stage or stage or self.stages[-1]].format(options),
        )
