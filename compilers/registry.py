"""Find adapters by name, and tell whether their compilers are installed."""

import difflib
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points

from compilers.adapter import Adapter
from compilers.inductor import Inductor
from compilers.onnxruntime import OnnxRuntime
from compilers.sandbox.environment import inherited_environment
from compilers.trial import Target
from compilers.tvm import Tvm
from compilers.xla import Xla
from graphs.errors import UserError

BUILT_IN: Mapping[str, Adapter] = {
    "onnxruntime": OnnxRuntime(),
    "xla": Xla(),
    "tvm": Tvm(),
    "inductor": Inductor(),
}

_FIND = """\
import importlib.util, sys
sys.path[:] = [entry for entry in sys.path if entry]
print(*(name for name in sys.argv[1:] if not importlib.util.find_spec(name)))
"""


@cache
def adapters() -> Mapping[str, Adapter]:
    added = {point.name: point.load()() for point in entry_points(group="tensorhunt.compilers")}
    return {**BUILT_IN, **added}


def adapter_for(name: str) -> Adapter:
    if name not in adapters():
        close = difflib.get_close_matches(name.lower(), adapters(), n=1)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(adapters())}"
        raise UserError(f"unknown compiler {name!r}; {hint}")
    return adapters()[name]


def check_options(target: Target) -> None:
    known = adapter_for(target.name).options
    for key, value in target.options.items():
        if key not in known:
            there = ", ".join(known) or "none"
            raise UserError(f"{target.name} has no option {key!r}; its options are: {there}")
        if value not in known[key]:
            there = ", ".join(map(str, known[key]))
            raise UserError(
                f"{target.name}'s option {key} cannot be {value!r}; choose from {there}"
            )


def why_missing(target: Target) -> str | None:
    """What keeps the target from running on this machine. Quick: it imports no compiler."""
    adapter, python = adapter_for(target.name), target.python or sys.executable
    try:
        found = subprocess.run(
            [python, "-c", _FIND, adapter.module, "numpy"],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
            check=True,
            stdin=subprocess.DEVNULL,
            env=inherited_environment(),
        )
    except (OSError, subprocess.SubprocessError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it does not run Python code"
        return (
            f"{target.label}: cannot use {python} ({cause}); give the path of a Python interpreter"
        )
    if not found.stdout.strip():
        return None
    packages = (
        f"{adapter.requirement} numpy" if "numpy" in found.stdout.split() else adapter.requirement
    )
    return f"{target.label} is not installed; run: {python} -m pip install {packages}"


def require_installed(target: Target) -> None:
    if problem := why_missing(target):
        raise UserError(problem)


def installed_targets(python: str | None = None) -> list[Target]:
    problems = {name: why_missing(Target.named(name, python=python)) for name in BUILT_IN}
    if all(problems.values()):
        raise UserError(f"no compiler is at hand; for one, {problems['onnxruntime']}")
    return [Target.named(name, python=python) for name, why in problems.items() if not why]
