"""Compile function cases with jax.jit, and name what in XLA may be to blame."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorhunt.compilers.functions import FunctionCompiler, FunctionTrial
from tensorhunt.compilers.spelling import literal
from tensorhunt.compilers.tracing import Trace, probed
from tensorhunt.compilers.trial import Program
from tensorhunt.compilers.xla.refusals import DOUBTS, REFUSALS
from tensorhunt.compilers.xla.switches import disabling, hlo_passes_on, settings_on

_IN_ONE_MODULE = {"xla_cpu_parallel_codegen_split_count": 1}  # more only cost CPU time
_SCRIPT = """\
{imports}compiled = jax.jit({compiled})
for arguments in {calls}:
    with jax.disable_jit(){unsharded}:
        expected = jax.tree.map(jax.numpy.copy, f(*arguments))
    actual = compiled(*arguments)
    print("compiled:", actual, "eager:", expected, sep="\\n")
    for a, b in zip(jax.tree.leaves(actual), jax.tree.leaves(expected)):
        is_exact = not jax.numpy.issubdtype(a.dtype, jax.numpy.inexact)
        agree = jax.numpy.array_equal if is_exact else jax.numpy.allclose
        assert (a.dtype, a.shape) == (b.dtype, b.shape) and agree(a, b, equal_nan=True)
"""
_UNSHARDED = ', mock.patch("jax.lax.with_sharding_constraint", lambda x, _: x)'
_WITHOUT_EAGER = """\
import numpy as np

# It is wrong without jit too, so the ranges come from running its primitives in NumPy.
result = jax.jit({compiled})(*inputs())
actual = np.ravel({wrong}){parts}[{at}]
np.testing.assert_array_equal(actual, np.clip(actual, {lo}, {hi}))
assert np.array_equal(np.isnan(actual), np.isnan({lo})), actual
"""
_PARTS = {"complex64": '.view("float32")', "complex128": '.view("float64")'}
_MOST_CHECKED = 8  # elements, in that script


class JaxJit(FunctionCompiler):
    """Writes the programs that put a JAX function through jax.jit."""

    framework = "jax"
    modules = ("precompiled", "flags", "calling", "compiling")
    ladder = ("eager", "lowering", "hlo passes", "code generation")
    switches = (
        *(
            name
            for device in ("cpu", "cuda")
            for name in hlo_passes_on(device) + settings_on(device)
        ),
        "YNNPACK fusions",
    )
    environment = {"PJRT_NPROC": "2"}  # with one thread, XLA splits no loop
    hunting_settings = {"JAX_NUM_CPU_DEVICES": "4"}
    generator_needs = ("jax.interpreter.try_out",)
    last_words = re.compile(r"(?m)^F\d{4} [^]]*] (.+)")
    refusals, doubts = REFUSALS, DOUBTS

    def program(self, trial: FunctionTrial) -> Program:
        is_eager = trial.choices.stage == "eager"
        return self._compiling(trial, [self.options(trial), _switches(trial), is_eager])

    def with_stage_as_settings(self, trial: FunctionTrial, stage: str) -> FunctionTrial:
        return trial.without(_after(stage, trial.target.device))

    def member_settings(self, trial: FunctionTrial) -> Sequence[Any]:
        return self.options(trial), _switches(trial) | _IN_ONE_MODULE, trial.choices.watched

    def tracer(self, trial: FunctionTrial) -> Program:
        return probed(self.program(trial), (Path(__file__).parent / "probes/passes.py").read_text())

    def suspects(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        acted = list(dict.fromkeys(step.name for step in trace.steps[1:]))
        left_no_trace = not acted  # as after a crash
        known, settings = hlo_passes_on(trial.target.device), settings_on(trial.target.device)
        optional = [name for name in known if name in acted or left_no_trace]
        sharding = ["SPMD partitioning"] if "with_sharding_constraint" in trial.case.source else []
        others = [name for name in acted if name not in known]
        return [["YNNPACK fusions"], sharding, optional, list(settings), others]

    def caller(self, trial: FunctionTrial) -> str:
        generated = ", is_generated=True" if trial.case.is_generated else ""
        return f"Jax({trial.target.device!r}{generated})"

    def options(self, trial: FunctionTrial) -> dict[str, Any]:
        options = super().options(trial)
        bits = options.pop("vector_bits", None)
        return options | ({"xla_cpu_prefer_vector_width": bits} if bits else {})

    def script(self, trial: FunctionTrial, demands: Mapping[str, Any], stage: str) -> str:
        source, options = trial.case.source, self.options(trial)
        keywords = [f"compiler_options={options!r}"] if options else []
        keywords += ["**COMPILE"] if re.search(r"(?m)^COMPILE\b", source) else []
        wrong = next(iter(demands), "")
        wanted = demands.get(wrong, {})
        if stage == "eager" and wrong.startswith("result") and wanted.get("at"):
            kept = {key: literal(wanted[key][:_MOST_CHECKED]) for key in ("at", "lo", "hi")}
            parts = _PARTS.get(wanted["text"].partition("[")[0], "")
            compiled = ", ".join(["f", *keywords])
            return _WITHOUT_EAGER.format(compiled=compiled, wrong=wrong, parts=parts, **kept)
        is_sharded = "with_sharding_constraint" in source
        return _SCRIPT.format(
            imports="from unittest import mock\n\n" if is_sharded else "",
            unsharded=_UNSHARDED if is_sharded else "",
            compiled=", ".join(["f", *keywords]),
            calls="[inputs(), *more_inputs()]" if "def more_inputs" in source else "[inputs()]",
        )


def _switches(trial: FunctionTrial) -> dict[str, Any]:
    """Turn off what the trial disables, and what comes after its stage."""
    later = _after(trial.choices.stage, trial.target.device)
    return disabling([*trial.disabled, *later])


def _after(stage: str, device: str) -> Sequence[str]:
    passes, settings = hlo_passes_on(device), settings_on(device)
    return {"lowering": passes + settings, "hlo passes": settings}.get(stage, ())
