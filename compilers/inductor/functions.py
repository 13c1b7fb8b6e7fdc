"""Compile function cases with torch.compile, and name what in it may be to blame."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorhunt.compilers.functions import FunctionCompiler, FunctionTrial, embedded
from tensorhunt.compilers.inductor.refusals import REFUSALS
from tensorhunt.compilers.inductor.switches import (
    CACHES_OFF,
    OFF_BEFORE_INDUCTOR,
    OFF_FOR_FUNCTIONS,
    SWITCHES,
    off_on,
    setting,
)
from tensorhunt.compilers.tracing import Trace, probed
from tensorhunt.compilers.trial import Program

_PROBES = Path(__file__).parent / "probes"
_KEYWORDS = ("backend", "dynamic", "fullgraph", "mode")
_COMPILING = re.compile(rb"\bcompile\b")
_DISABLING = """

def build(build=build):
    return intercepting(lambda name: name not in {disabled!r})(build())
"""
_SCRIPT = """\
def observe(function):
    torch.manual_seed(0)
    seen = []
    for arguments in {calls}:
        result = function(*arguments)
{extra}        seen.append({observed})
    return seen


{settings}expected = observe(f)
actual = observe(torch.compile({compiled}))
{comparison}
"""
_GRADIENTS = """\
        leaves = [*arguments, *(f.parameters() if isinstance(f, torch.nn.Module) else ())]
        leaves = [t for t in leaves if torch.is_tensor(t) and t.requires_grad]
        results = [t for t in torch.utils._pytree.tree_leaves(result) if t.requires_grad]
        weights = [(torch.arange(t.numel()) % 5 + 1).reshape(t.shape).to(t) for t in results]
"""
_POINTERS = """\
        tensors = filter(torch.is_tensor, torch.utils._pytree.tree_leaves((result, arguments)))
        storages = [t.untyped_storage().data_ptr() for t in tensors]
"""


class TorchCompile(FunctionCompiler):
    """Writes the programs that put a PyTorch function through torch.compile."""

    framework = "torch"
    modules = ("settings", "memory", "gradients", "precompiled", "calling", "compiling")
    ladder = ("eager", "aot_eager", "aot_eager_decomp_partition", "inductor")
    switches = tuple(SWITCHES)
    environment = {
        "TORCHINDUCTOR_FX_GRAPH_CACHE": "",  # these two would override the settings
        "TORCHINDUCTOR_AUTOGRAD_CACHE": "",
        "OMP_NUM_THREADS": "2",  # with one, Inductor writes no parallel loops
        "MKL_NUM_THREADS": "2",
        "OMP_WAIT_POLICY": "passive",
        "SYMPY_CACHE_SIZE": "20000",  # its default of 1,000 slows down programs with dynamic shapes
    }
    rewordings = {
        r"RuntimeError when making fake tensor call\s+Explanation: [^:]+: call_\w+ "
        r"<?(?:built-in \w+ |function )?([\w.]+).*?: got (\w+)\(.(.*).\)": r"fake \1 raises \2: \3",
        r"(expected size .*)\nError in op: torch.ops.(\S+)": r"\2 returns an unexpected layout\n\1",
    }
    refusals = REFUSALS

    def program(self, trial: FunctionTrial) -> Program:
        switches = {name: SWITCHES[name] for name in trial.disabled if name in SWITCHES}
        arguments = [self.options(trial), switches, _backend(trial)]
        if not (steps := [name for name in trial.disabled if name not in SWITCHES]):
            return self._compiling(trial, arguments)
        disabling = embedded("torch/steps") + _DISABLING.format(disabled=steps)
        return self._compiling(trial, arguments, f"\n\n{disabling}")

    def with_stage_as_settings(self, trial: FunctionTrial, stage: str) -> FunctionTrial:
        return trial.choosing(options={**trial.choices.options, "backend": stage})

    def member_settings(self, trial: FunctionTrial) -> Sequence[Any]:
        return self.options(trial), _backend(trial), trial.choices.watched

    def tracer(self, trial: FunctionTrial) -> Program:
        passes, steps = ((_PROBES / f"{name}.py").read_text() for name in ("passes", "functions"))
        return probed(self.program(trial), "\n\n".join([passes, embedded("torch/steps"), steps]))

    def suspects(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        def noted(kind: str) -> list[str]:
            return list(dict.fromkeys(name for name in trace.passes if name.startswith(kind)))

        early, decompositions = list(OFF_BEFORE_INDUCTOR), noted("decomposition of ")
        if stage != "inductor":
            return [decompositions, early] if "decomp" in stage else [early]
        acted = {step.name for step in trace.steps}
        passes = [name for name in dict.fromkeys(trace.passes) if name in acted and " " not in name]
        switches = [*off_on(trial.target.device), *OFF_FOR_FUNCTIONS]
        # The caches come first, since any change to the graph also gets round a stale entry.
        caches = list(CACHES_OFF) if "more_inputs" in trial.case.source else []
        lowerings = noted("lowering of ")
        return [caches, noted("pattern "), passes, switches, decompositions, lowerings, early]

    def caller(self, trial: FunctionTrial) -> str:
        freezing = ", without_grad=True" if self.options(trial).get("freezing") else ""
        code = (text for name, text in trial.case.files.items() if name.endswith((".py", ".pkl")))
        parts = ", has_compiled_parts=True" if any(map(_COMPILING.search, code)) else ""
        return f"Torch({trial.target.device!r}{freezing}{parts})"

    def options(self, trial: FunctionTrial) -> dict[str, Any]:
        options = super().options(trial)
        bits = options.pop("vector_bits", None)
        return options | ({"cpp.simdlen": bits} if bits else {})

    def script(self, trial: FunctionTrial, demands: Mapping[str, Any], stage: str) -> str:
        source, options = trial.case.source, self.options(trial)
        keywords = [f"{key}={options.pop(key)!r}" for key in _KEYWORDS if key in options]
        keywords += ["**COMPILE"] if re.search(r"(?m)^COMPILE\b", source) else []
        wrong, extra, observed = next(iter(demands), ""), "", "result"
        comparison = "torch.testing.assert_close(actual, expected, equal_nan=True)"
        if wrong.endswith("'s memory"):
            extra, observed = _POINTERS, "[storages.index(storage) for storage in storages]"
        elif "gradient" in wrong or (not wrong and re.search(r"(?m)^GRAD = True", source)):
            extra = _GRADIENTS
            observed = "torch.autograd.grad(results, leaves, weights, allow_unused=True)"
        elif "argument" in wrong:
            observed = "arguments" if "at" in demands[wrong] else "repr(arguments)"
        if observed.startswith("repr"):
            comparison = 'assert actual == expected, f"{actual} instead of {expected}"'
        return _SCRIPT.format(
            calls="[inputs(), *more_inputs()]" if "def more_inputs" in source else "[inputs()]",
            extra=extra,
            observed=observed,
            settings="".join(f"{setting(key)} = {value!r}\n" for key, value in options.items()),
            compiled=", ".join(["f", *keywords]),
            comparison=comparison,
        )


def _backend(trial: FunctionTrial) -> str | None:
    """Name the back end that stands in for Inductor, if the trial is cut short."""
    stage = trial.choices.stage
    return None if stage in ("", "inductor") else stage
