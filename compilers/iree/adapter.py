"""Declare IREE as a compiler of JAX functions and of StableHLO."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from tensorhunt.compilers.adapter import MessageRule
from tensorhunt.compilers.function.compiler import FunctionCompiler, FunctionTrial
from tensorhunt.compilers.iree.switches import SWITCHES, all_flags, as_flags, disabling
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.tracing import Trace
from tensorhunt.compilers.trial import Target
from tensorhunt.compilers.xla.adapter import Xla

_OPTIMIZED_CHANCE = 0.4  # for a batch of generated functions
# MLIR's diagnostics start with a location, and may end with the whole operation.
MLIR_RULES = (
    MessageRule("headline", 30, r"\S+:\d+:\d+: error: |error: \".*?:\d+:\d+\)*: "),
    MessageRule("headline", 40, r" that was explicitly marked illegal.*|: \"[\w.]+;\".*"),
    MessageRule("signature", 60, r"'?(tensor|vector|memref)<[^ ]*>'?", "X"),
)
_SCRIPT = """\
import iree.compiler
import iree.runtime
import numpy as np

arguments = inputs()
stablehlo = jax.jit(f, keep_unused=True).lower(*arguments).as_text()
flags = [
{flags}]
binary = iree.compiler.compile_str(stablehlo, input_type="stablehlo", extra_args=flags)
module = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")
actual = jax.tree.leaves(module.main(*map(np.array, jax.tree.leaves(arguments))))
for a, b in zip(actual, jax.tree.leaves(f(*arguments))):
    np.testing.assert_allclose(np.asarray(a).view(b.dtype), b, rtol=1e-5 * (b.dtype.kind in "fc"))
"""


class Iree(FunctionCompiler):
    """Lowers a function with JAX, and compiles the StableHLO for the CPU with `iree-compile`."""

    module = "iree.compiler"
    requirement = "iree-base-compiler iree-base-runtime jax scipy"
    partners = ("jax",)
    needs = ("jax", "scipy")
    framework = "jax"
    devices = ("cpu",)
    backend = f"{__package__}.backend.compiling:IreeBackend"
    preserves = ("gradients", "later calls", "recompiles")
    stages = ("lowering", "iree")
    counterpart, shared_stages = "xla", ("lowering",)
    options = {"iree_opt_level": ("O0", "O1", "O2", "O3"), "dynamic": (False, True)}
    passes = tuple(SWITCHES)
    switches = passes
    settings = Xla.settings
    functions_per_batch = 8
    variants_share = Xla.variants_share
    last_words = re.compile(r"(?:Assertion `|LLVM ERROR: )(.+)")
    message_rules = MLIR_RULES
    own_code, native_stages = Xla.own_code, ("iree",)
    sites_in_messages = (r"\ACompileError: '(?P<function>[\w.]+)' op ",)  # its verifier
    refusals = (
        *Xla.refusals,
        *FunctionCompiler.refusals,
        Refusal(
            "it has no conversion for an operation of the input, or for a custom call",
            ("CompileError",),
            message=r"\Afailed to legalize operation '(stablehlo|chlo)\.|\ADialect `sdy' not",
        ),
    )
    doubts = Xla.doubts
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/iree-org/iree/issues"

    def link(self, stage: str) -> str:
        return self.counterpart if stage in self.shared_stages else ""

    def on_counterpart(self, trial: FunctionTrial) -> FunctionTrial:
        return super().on_counterpart(trial).with_all_passes().choosing(options={})

    def batch_options(self, target: Target, rng: Random) -> dict[str, Any]:
        return {"iree_opt_level": "O3"} if rng.random() < _OPTIMIZED_CHANCE else {}

    def candidates(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        return [list(self.passes)] if stage == "iree" else []

    def switch(self, passes: Sequence[str]) -> str:
        return f"iree-compile {' '.join(as_flags(disabling(passes)))}"

    def script(self, trial: FunctionTrial, demands: Mapping[str, Any], stage: str) -> str:
        if stage in self.shared_stages:
            return Xla().script(self.on_counterpart(trial), demands, stage)
        is_later = next(iter(demands), "").startswith("call ")
        if is_later or trial.options.get("dynamic") or trial.case.has_compile_options:
            return ""
        flags = all_flags(trial.options, trial.disabled)
        return _SCRIPT.format(flags="".join(f"    {flag!r},\n" for flag in flags))
