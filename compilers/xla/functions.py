"""Declare jax.jit as a compiler of functions, and name what in XLA may be to blame."""

import re
from collections.abc import Mapping
from typing import Any

from tensorhunt.compilers.function.compiler import FunctionCompiler, FunctionTrial
from tensorhunt.compilers.spelling import literal
from tensorhunt.compilers.tracing import Trace
from tensorhunt.compilers.xla.refusals import DOUBTS, REFUSALS
from tensorhunt.compilers.xla.switches import hlo_passes_on, passes_after, settings_on
from tensorhunt.functions.calling.conditions import EVERYTHING
from tensorhunt.runner.sites import OwnCode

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
    """Declares how XLA compiles a JAX function."""

    framework = "jax"
    backend = f"{__package__}.backend.compiling:JitBackend"
    preserves = EVERYTHING
    stages = ("eager", "lowering", "hlo passes", "code generation")
    aims = f"{__package__}.backend.aims:jit_aims"
    stage_of_part = {"graph passes": "hlo passes"}
    switches = (
        *(
            name
            for device in ("cpu", "cuda")
            for name in hlo_passes_on(device) + settings_on(device)
        ),
        "YNNPACK fusions",
    )
    function_settings = {"PJRT_NPROC": "2"}  # with one thread, XLA splits no loop
    hunting_settings = {"JAX_NUM_CPU_DEVICES": "8"}
    last_words = re.compile(r"(?m)^F\d{4} [^]]*] (.+)")
    own_code = OwnCode(
        files="jax/_src/",
        helpers=r"jax/_src/(core|util|traceback_util|source_info_util|profiler|config|tree_util)\.",
        relays=r"jax/_src/(compiler|dispatch|array|interpreters/pxla)\.py",
    )
    native_stages = ("hlo passes", "code generation")
    sites_in_messages = (
        r"RET_CHECK failure \(\S*?(?P<file>xla/[\w/]+\.(?:cc|h)):(?P<line>\d+)\)",
        r"(?m)^F\d{4} [\d:. ]+(?P<file>\w+\.(?:cc|h)):(?P<line>\d+)\]",
    )
    warm_up = "import jax.numpy"
    refusals, doubts = REFUSALS, DOUBTS

    def with_stage_as_settings(self, trial: FunctionTrial, stage: str) -> FunctionTrial:
        return trial.without(passes_after(stage, trial.target.device))

    def candidates(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        acted = list(dict.fromkeys(step.name for step in trace.steps[1:]))
        left_no_trace = not acted  # as after a crash
        known, settings = hlo_passes_on(trial.target.device), settings_on(trial.target.device)
        optional = [name for name in known if name in acted or left_no_trace]
        sharding = ["SPMD partitioning"] if trial.case.is_sharded else []
        others = [name for name in acted if name not in known]
        return [["YNNPACK fusions"], sharding, optional, list(settings), others]

    def function_options(self, trial: FunctionTrial) -> dict[str, Any]:
        options = trial.options
        bits = options.pop("vector_bits", None)
        return options | ({"xla_cpu_prefer_vector_width": bits} if bits else {})

    def script(self, trial: FunctionTrial, demands: Mapping[str, Any], stage: str) -> str:
        case, options = trial.case, self.function_options(trial)
        keywords = [f"compiler_options={options!r}"] if options else []
        keywords += ["**COMPILE"] if case.has_compile_options else []
        wrong = next(iter(demands), "")
        wanted = demands.get(wrong, {})
        if stage == "eager" and wrong.startswith("result") and wanted.get("at"):
            kept = {key: literal(wanted[key][:_MOST_CHECKED]) for key in ("at", "lo", "hi")}
            parts = _PARTS.get(wanted["text"].partition("[")[0], "")
            compiled = ", ".join(["f", *keywords])
            return _WITHOUT_EAGER.format(compiled=compiled, wrong=wrong, parts=parts, **kept)
        is_sharded = case.is_sharded
        return _SCRIPT.format(
            imports="from unittest import mock\n\n" if is_sharded else "",
            unsharded=_UNSHARDED if is_sharded else "",
            compiled=", ".join(["f", *keywords]),
            calls="[inputs(), *more_inputs()]" if case.has_later_calls else "[inputs()]",
        )
