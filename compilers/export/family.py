"""What the compilers that start with torch.export share: its limits, and their reports' script."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any, ClassVar

from tensorhunt.compilers.function.compiler import FunctionCompiler, FunctionTrial
from tensorhunt.compilers.inductor.own_code import PYTORCH
from tensorhunt.compilers.inductor.refusals import REFUSALS, WRAPPERS
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.tracing import Trace
from tensorhunt.compilers.trial import Target
from tensorhunt.functions.calling.conditions import Conditions, Preserved
from tensorhunt.graphs.forms import AnyCase

EXPORT_STAGES = ("export", "decompositions")
_DYNAMIC_CHANCE = 0.15  # for a batch of generated functions
_LIMITS = (
    Refusal(
        "export states a limit; its verifier only finds what a pass has broken",
        ("Exception",),
        module=r"torch\._?export\b(?!\.verifier)",
        message=r"(?s)\A(?!.*[Pp]lease file an? (issue|bug))",
        is_explicit=True,
    ),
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

{imports}from torch.utils._pytree import tree_leaves{tree_map}


class Wrapper(torch.nn.Module):
    def forward(self, *arguments):
        return [t for t in tree_leaves({results}) if torch.is_tensor(t)]


def observe(model):
    torch.manual_seed(0)
    return [[t.clone() for t in model(*arguments)] for arguments in {calls}]


model = Wrapper()
model.f = f
program = torch.export.export(copy.deepcopy(model), tuple(inputs()){shapes})
{shipping}
torch.testing.assert_close(observe(shipped), observe(model), equal_nan=True)
"""
_SHAPES = """, dynamic_shapes=[tree_map(
    lambda t: [torch.export.Dim.AUTO] * t.dim() if torch.is_tensor(t) else None, tuple(inputs())
)]"""
_IN_PYTORCH = {
    "export": "shipped = program.module()",
    "decompositions": "shipped = program.run_decompositions().module()",
}


class ExportFamily(FunctionCompiler):
    """Declares a chain that exports a PyTorch function for the arguments of its first call."""

    framework = "torch"
    is_exporter = True
    own_code, has_native_passes = PYTORCH, False
    preserves: ClassVar[Sequence[Preserved]] = ("later calls",)
    counterpart = "torch-export"
    shared_stages: ClassVar[Sequence[str]] = EXPORT_STAGES
    stage_of_part = {
        "tracing": "export",
        "functionalization": "decompositions",
        "decomposition": "decompositions",
    }
    options: ClassVar[Mapping[str, tuple[Any, ...]]] = {"dynamic": (False, True)}
    refusals: ClassVar[Sequence[Refusal]] = (*REFUSALS, *_LIMITS, *FunctionCompiler.refusals)
    error_wrappers: ClassVar[Sequence[str]] = WRAPPERS
    functions_per_batch = 8
    variants_share = 0.05  # fresh functions find as many bugs in the same time
    script_imports: ClassVar[str] = ""  # the lines that `shipping` needs

    def shipping(self, trial: FunctionTrial, stage: str) -> str:
        """Write the lines of a script that make the callable `shipped` from `program`."""
        raise NotImplementedError

    def conditions(self, trial: FunctionTrial) -> Conditions:
        usual = super().conditions(trial)
        is_dynamic = trial.options.get("dynamic", trial.case.has_dynamic_shapes)
        is_dynamic = is_dynamic or trial.choices.artifact  # which says itself what it takes
        return replace(usual, preserves=(*usual.preserves, "other sizes")) if is_dynamic else usual

    def is_witness_for(self, case: AnyCase) -> bool:
        """Leave out functions, which so many exporters get wrong that a failure says nothing."""
        return case.form in self.case_forms

    def link(self, stage: str) -> str:
        return self.counterpart if stage in EXPORT_STAGES else ""

    def on_counterpart(self, trial: FunctionTrial) -> FunctionTrial:
        shared = {key: value for key, value in trial.options.items() if key == "dynamic"}
        return super().on_counterpart(trial).with_all_passes().choosing(options=shared)

    def batch_options(self, target: Target, rng: Random) -> dict[str, Any]:
        return {"dynamic": True} if rng.random() < _DYNAMIC_CHANCE else {}

    def candidates(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        return [list(dict.fromkeys(trace.passes))] if stage != "export" else []

    def script(self, trial: FunctionTrial, demands: Mapping[str, Any], stage: str) -> str:
        stage, preserves = trial.choices.stage or stage, self.conditions(trial).preserves
        is_later = next(iter(demands), "").startswith("call ")
        call = "self.f(*arguments)"
        return _SCRIPT.format(
            imports="" if stage in _IN_PYTORCH else self.script_imports,
            tree_map=", tree_map" if "other sizes" in preserves else "",
            results=f"({call}, arguments)" if "writes" in preserves else call,
            calls="[inputs(), *more_inputs()]" if is_later else "[inputs()]",
            shapes=_SHAPES if "other sizes" in preserves else "",
            shipping=_IN_PYTORCH.get(stage) or self.shipping(trial, stage),
        )
