"""`tensorhunt.check`: judge a function or module that a Python program has at hand."""

import atexit
import io
import sys
import sysconfig
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from campaign.commands.check import check as check_trial
from campaign.commands.inputs import GivenCase
from compilers.executor import Executor
from functions.case import FunctionCase
from graphs.errors import UserError

_LOCK = threading.Lock()
_LOADING = {
    "torch": "torch.load(file, weights_only=False)",
    "jax": "pickle.load(file)",
}
_SOURCE = """\
import pickle
import sys

import {framework}


def load():
    with open("call.pkl", "rb") as file:
        return {loading}


sys.path += {path!r}
{setting}
f, COMPILE = load()[:2]
GRAD = {grad}


def inputs():
    return load()[2][0]


def more_inputs():
    return load()[2][1:]
"""


@dataclass(frozen=True)
class CheckResult:
    """The verdict on a function. It is true only if the verdict is `ok`."""

    compiler: str
    version: str
    verdict: str
    detail: str

    def __bool__(self) -> bool:
        return self.verdict == "ok"

    def __str__(self) -> str:
        return f"{self.compiler} {self.version}: {self.verdict} - {self.detail}"


class CompilerBug(AssertionError):
    """Raised by `check` if the compiler gets the function wrong, or fails on it."""

    def __init__(self, result: CheckResult) -> None:
        super().__init__(result)
        self.result = result


def check(
    f: Callable[..., Any],
    /,
    *args: Any,
    more_inputs: Sequence[tuple[Any, ...]] = (),
    grad: bool = False,
    compile: Mapping[str, Any] | None = None,
    device: str = "cpu",
) -> CheckResult:
    """Compile `f` with torch.compile or jax.jit, call it with `args`, and judge what it does.

    `more_inputs`, `grad` and `compile` mean what `more_inputs`, `GRAD` and `COMPILE` do in a file.
    It works on copies in another process, so `f` and `args` stay as they are.

    Raises `CompilerBug` for a bug, and `UserError` for a function that fails uncompiled or cannot
    be pickled. If nothing could be judged, it warns and returns a result that is false.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    with _LOCK:
        case = _case_of(f, [args, *more_inputs], dict(compile or {}), grad)
        trial = GivenCase(case).one_trial([], None, device)
        trial = replace(
            trial, target=replace(trial.target, label=f"{trial.target.name} on {device}")
        )
        _, verdict = check_trial(_executor(), trial)
        version = _executor().version(trial.target)
    result = CheckResult(trial.target.name, version, str(verdict.kind), verdict.detail)
    if verdict.kind.is_bug:
        raise CompilerBug(result)
    if not result:
        warnings.warn(f"tensorhunt could not judge the function: {result}", stacklevel=2)
    return result


@cache
def _executor() -> Executor:
    """Return the executor that all calls share, so that only the first waits for the compiler."""
    atexit.register((executor := Executor()).close)
    return executor


def _case_of(f: Any, calls: list[Any], options: dict[str, Any], grad: bool) -> FunctionCase:
    if not callable(f):
        raise UserError(f"check takes a function or a module first, not a {type(f).__name__}")
    for wrapped in ("_orig_mod", "_torchdynamo_orig_callable"):  # by torch.compile
        f = getattr(f, wrapped, f)
    name = getattr(f, "__qualname__", type(f).__name__)
    try:
        framework, data = _pickled([f, options, calls])
    except Exception as error:  # an object's own `__reduce__` may raise anything
        if isinstance(error, UserError):
            raise
        raise UserError(f"{name} or an argument cannot be pickled: {error}") from error
    library = sys.modules[framework]
    if framework == "torch":
        setting = f"torch.set_default_dtype({library.get_default_dtype()})\n"
        setting += f"torch.set_grad_enabled({grad or library.is_grad_enabled()})"
    else:
        setting = f'jax.config.update("jax_enable_x64", {library.config.jax_enable_x64})'
    path = [str(Path(entry).absolute()) for entry in sys.path]
    source = _SOURCE.format(
        framework=framework,
        loading=_LOADING[framework],
        path=path,
        setting=setting,
        grad=bool(grad),
    )
    return FunctionCase(source, framework, {"call.pkl": data}, name)


def _pickled(content: list[Any]) -> tuple[str, bytes]:
    """Pickle by value all code that is not installed, and tell the framework from what is met."""
    known = cloudpickle.list_registry_pickle_by_value()
    own = {m for m in list(sys.modules.values()) if _is_users(m) and m.__name__ not in known}
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        met: set[str] = set()

        class Noting(cloudpickle.Pickler):  # type: ignore[misc]
            """Notes the package of every object that is pickled."""

            def persistent_id(self, value: Any) -> None:
                name = value.__name__ if isinstance(value, ModuleType) else type(value).__module__
                met.add(name.partition(".")[0].replace("jaxlib", "jax"))

        Noting(buffer := io.BytesIO()).dump(content)
        if len(frameworks := met & _LOADING.keys()) != 1:
            raise UserError("check takes a function that uses either PyTorch or JAX")
        if "torch" in frameworks:  # unlike plain pickle, this keeps tensors that share memory so
            sys.modules["torch"].save(content, buffer := io.BytesIO(), pickle_module=cloudpickle)
        return frameworks.pop(), buffer.getvalue()
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _is_users(module: Any) -> bool:
    """Whether a module is a test file or a script, which the sandbox should not import."""
    names = vars(module) if isinstance(module, ModuleType) else {}
    file, name = names.get("__file__"), names.get("__name__", "")
    installed = tuple(sysconfig.get_paths()[key] for key in ("stdlib", "purelib", "platlib"))
    if (
        not isinstance(file, str)
        or file.startswith(installed)
        or sys.modules.get(name) is not module
    ):
        return False
    return not names.get("__package__") or Path(file).stem.startswith(("test", "conftest"))
