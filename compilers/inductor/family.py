"""What the compilers that end in Inductor share: its passes, its settings and its releases."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from packaging.version import Version

from tensorhunt.compilers.function.compiler import FunctionCompiler, FunctionTrial
from tensorhunt.compilers.inductor.own_code import PYTORCH
from tensorhunt.compilers.inductor.switches import (
    CACHES_OFF,
    EXPOSING,
    OFF_BEFORE_INDUCTOR,
    OFF_FOR_FUNCTIONS,
    SWITCHES,
    off_on,
    setting,
)
from tensorhunt.compilers.tracing import Trace

_MOST_LOWERINGS = 2  # a cure that needs more only leaves the compiler no kernel to write


class InductorFamily(FunctionCompiler):
    """Declares a compiler of PyTorch functions whose last stage is Inductor."""

    module = "torch"
    requirement = "torch"
    timeout = 180  # the first program on a machine also builds a precompiled header
    settings = {
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        "TORCHINDUCTOR_FX_GRAPH_CACHE": "0",
        "TORCHINDUCTOR_AUTOGRAD_CACHE": "0",
    }
    test_style = "unittest"
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/pytorch/pytorch/issues"
    framework = "torch"
    aims = f"{__package__}.backend.aims:inductor_aims"
    own_code, has_native_passes = PYTORCH, False
    switches = tuple(SWITCHES)
    function_settings = {
        "TORCHINDUCTOR_FX_GRAPH_CACHE": "",  # these two would override the settings
        "TORCHINDUCTOR_AUTOGRAD_CACHE": "",
        "OMP_NUM_THREADS": "2",  # with one, Inductor writes no parallel loops
        "MKL_NUM_THREADS": "2",
        "OMP_WAIT_POLICY": "passive",
        "SYMPY_CACHE_SIZE": "20000",  # its default of 1,000 slows down programs with dynamic shapes
    }

    def candidates(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        def noted(kind: str) -> list[str]:
            return list(dict.fromkeys(name for name in trace.passes if name.startswith(kind)))

        early, decompositions = list(OFF_BEFORE_INDUCTOR), noted("decomposition of ")
        if stage != self.stages[-1]:
            return [decompositions, early] if "decomp" in stage else [early]
        acted = {step.name for step in trace.steps}
        passes = [name for name in dict.fromkeys(trace.passes) if name in acted and " " not in name]
        switches = [*off_on(self.kernel_device(trial)), *OFF_FOR_FUNCTIONS]
        # The caches come first, since any change to the graph also gets round a stale entry.
        caches = list(CACHES_OFF) if trial.case.has_later_calls else []
        lowerings = noted("lowering of ")
        own, patterns = list(trace.own), noted("pattern ")
        return [caches, own, patterns, passes, switches, decompositions, lowerings, early]

    def kernel_device(self, trial: FunctionTrial) -> str:
        """Name the kind of device for which Inductor writes the trial's kernels."""
        return trial.target.device

    def has_stand_ins(self, name: str) -> bool:
        return name.startswith("pattern ")

    def culprit(self, cures: Sequence[Sequence[str]]) -> Sequence[str]:
        lowerings = [name for name in cures[0] if name.startswith("lowering of ")]
        return cures[0] if len(lowerings) <= _MOST_LOWERINGS else ()

    def is_narrow(self, name: str) -> bool:
        return name.startswith(("pattern ", "decomposition of ", "lowering of "))

    def only_exposes(self, name: str) -> bool:
        return name in EXPOSING

    def switch(self, passes: Sequence[str]) -> str:
        settings = (
            f"{setting(n)} = {SWITCHES[n]}" if n in SWITCHES else f"disable {n}" for n in passes
        )
        return "; ".join(settings)

    def release(self, version: str, device: str = "cpu") -> list[str]:
        old = ["numpy<2", "setuptools<70"] if Version(version) < Version("2.3") else []
        first, *others = super().release(version, device)
        # pip prefers a build for CPUs wherever its settings offer one.
        return [f"{first},!={version}+cpu" if device == "cuda" else first, *others, *old]

    def cache_variables(self, folder: Path) -> Mapping[str, str]:
        """Set TMPDIR too, because Inductor keeps its precompiled headers there."""
        return {"TMPDIR": str(folder), "TORCHINDUCTOR_CACHE_DIR": str(folder / "inductor")}
