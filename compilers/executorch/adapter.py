"""Declare ExecuTorch as a compiler of functions."""

import re
from pathlib import Path
from random import Random
from typing import Any

from tensorhunt.compilers.export.family import EXPORT_STAGES, ExportFamily
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.inductor.own_code import with_pytorch
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.tracing import Trace
from tensorhunt.compilers.trial import Target
from tensorhunt.runner.sites import OwnCode

_PORTABLE_CHANCE = 0.5  # for a batch of generated functions
_IMPORTS = """\
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge_transform_and_lower
from executorch.runtime import Runtime
"""
_SHIPPING = """\
lowered = to_edge_transform_and_lower(program{partitioner}).to_executorch()
loaded = Runtime.get().load_program(lowered.buffer)
method = loaded.load_method("forward")


def shipped(*arguments):
    return method.execute(tree_leaves(arguments))

"""


class ExecuTorch(ExportFamily):
    """Lowers an exported function to a `.pte` program, and runs that in ExecuTorch's runtime."""

    module = requirement = "executorch"
    partners = needs = ("torch",)
    devices = ("cpu",)
    backend = f"{__package__}.backend.compiling:ExecuTorchBackend"
    stages = (*EXPORT_STAGES, "edge dialect", "runtime")
    options = {"delegate": ("xnnpack", "none"), **ExportFamily.options}
    aims = f"{__package__}.backend.compiling:executorch_aims"
    last_words = re.compile(r"(?m)assert failed \(.*?\): (.+)")
    own_code = with_pytorch(OwnCode(r"executorch/(exir|backends)/", relays=".*verif"))
    native_stages = ("runtime",)
    sites_in_messages = (r"\ARuntimeError: (?P<function>\w+::[\w.]+): ",)
    script_imports = _IMPORTS
    approximates = True
    refusals = (
        *ExportFamily.refusals,
        Refusal(
            "an operator or its dtypes are outside the edge dialect",
            ("SpecViolationError",),
            module=r"executorch\.exir\.verification",
            message="is not in Core ATen opset|Tensor inputs with mismatched dtypes",
        ),
        Refusal(
            "the runtime lacks a kernel, or one says that it lacks a dtype or a mode",
            ("RuntimeError",),
            module=f"{__package__}.backend",
            message=r"(?i)\Akernel .* not found|Unhandled dtype|not (yet )?supported|unsupported",
        ),
    )
    test_style = "unittest"
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/pytorch/executorch/issues"

    def shipping(self, trial: FunctionTrial, stage: str) -> str:
        delegates = self.option(trial, "delegate") == "xnnpack"
        return _SHIPPING.format(partitioner=", partitioner=[XnnpackPartitioner()]" * delegates)

    def batch_options(self, target: Target, rng: Random) -> dict[str, Any]:
        portable = {"delegate": "none"} if rng.random() < _PORTABLE_CHANCE else {}
        return super().batch_options(target, rng) | portable

    def candidates(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        return [list(dict.fromkeys(trace.passes))] if stage == "runtime" else []

    def is_narrow(self, name: str) -> bool:
        return True
