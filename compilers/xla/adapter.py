"""The adapter for XLA. Importing the modules of spellings registers them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from packaging.version import Version

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.trial import Program, Target, Trial
from tensorhunt.compilers.xla import alternatives, norms, tensors, windows  # noqa: F401
from tensorhunt.compilers.xla.emitter import JAX
from tensorhunt.compilers.xla.functions import JaxJit
from tensorhunt.compilers.xla.switches import disabling, hlo_passes_on, settings_on
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import UserError

_KNOWN_FLAGS = (Path(__file__).parent / "backend/flags.py").read_text()  # a program stands alone
_COMPILED = """\
    types = [{types}]
    compiled = jax.jit(model).lower(*types).compile({options})
"""
_FETCH_BFLOAT16 = 'result, "float32" if result.dtype == "bfloat16" else None'

_PROGRAM = """\
import jax
import jax.numpy as jnp
import numpy as np
{lax}
jax.config.update("jax_enable_x64", True)
{device}

{model}


def build():
{compile}
    def run(inputs):
        results = {function}({arguments})
        return [np.asarray({fetch}) for result in results]

    return run
"""

_DEVICES = {
    "cpu": 'jax.config.update("jax_platforms", "cpu")\n',
    "cuda": """\
jax.config.update("jax_default_matmul_precision", "highest")
if jax.default_backend() != "gpu":
    raise ImportError("jax finds no GPU; install jax[cuda13]")
""",
}


class Xla(JaxJit):
    """Writes a graph as a jax function, and compiles it with `jax.jit`."""

    module = "jax"
    requirement = "jax scipy"  # the reference takes special functions from SciPy
    case_forms = ("graph",)
    options = {"vector_bits": (None, 128, 512)}
    varied = ("vector_bits",)
    settings = {
        "PJRT_NPROC": "1",
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        "JAX_TRACEBACK_FILTERING": "off",  # or JAX would hide where it has raised an error
    }
    declining = re.compile(
        r"UNIMPLEMENTED|NotImplemented|not (supported|implemented)|unsupported|"
        r"does not (accept|support) dtype",
        re.IGNORECASE,
    )
    baseline_defines_meaning = True
    reads_onnx = False
    batch_size = 8
    variants_share = 0.05  # its variants have found less than as many fresh functions
    passes = (*hlo_passes_on("cpu"), *settings_on("cpu"))
    stages_of_errors = {"code generation": r"LLVM|emitter|codegen", "import": r"in model\b"}
    test_style = "unittest"
    pass_probe = f"{__package__}.backend.passes:probe"
    hooks = f"{__package__}.backend.hooks:HOOKS"
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/jax-ml/jax/issues"

    def passes_on(self, device: str) -> Sequence[str]:
        return (*hlo_passes_on(device), *settings_on(device))

    def only_exposes(self, name: str) -> bool:
        return name == "fusion"

    def switch(self, passes: Sequence[str]) -> str:
        return f"jax.jit(..., compiler_options={disabling(passes)})"

    def release(self, version: str, device: str = "cpu") -> list[str]:
        """List what to install, for a GPU with the extra that brings jax's CUDA plug-in."""
        if device == "cpu":
            return super().release(version)
        if Version(version) < Version("0.4.30"):
            raise UserError(f"cannot install jax {version} for CUDA; install it, and give --python")
        cuda = 13 if Version(version) >= Version("0.7.2") else 12
        return [f"jax[cuda{cuda}]=={version}", "scipy", "numpy"]

    def program(self, trial: Trial) -> Program:
        graph, device = trial.case.graph, trial.target.device
        model, files = JAX.emit(graph, trial.choices.spellings)
        fed = {name: graph.types[name] for name in graph.inputs}
        types = ", ".join(f'jax.ShapeDtypeStruct({t.shape}, "{t.dtype}")' for t in fed.values())
        has_bfloat16 = any(graph.types[name].dtype == "bfloat16" for name in graph.outputs)
        options = disabling(trial.disabled)
        if bits := self.option(trial, "vector_bits"):
            options["xla_cpu_prefer_vector_width"] = bits
        flags = f"known_flags({options})" if options else ""
        compiling = _COMPILED.format(types=types, options=flags)
        source = _PROGRAM.format(
            lax="from jax import lax\n" if "lax." in model else "",
            device=_DEVICES[device],
            model=model,
            compile=compiling if trial.optimized else "",
            function="compiled" if trial.optimized else "model",
            arguments=", ".join(f'jnp.array(inputs[{n!r}], "{t.dtype}")' for n, t in fed.items()),
            fetch=_FETCH_BFLOAT16 if has_bfloat16 else "result",
        )
        head = f"{_KNOWN_FLAGS}\n\n" if options else ""
        return Program(head + source, files)

    def choose(self, case: Case, target: Target, rng: Random) -> Choices:
        spellings = JAX.choose(case.graph, rng)
        return replace(super().choose(case, target, rng), spellings=spellings)
