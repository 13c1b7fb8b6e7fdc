"""Turn a call that a Python program has at hand into a function case, by pickling it."""

import importlib
import io
import operator
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from tensorhunt.api.in_force import settings_in_force
from tensorhunt.functions.calling.loading import BadFunction
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.torch.precompiled import (
    common_options,
    options_of_compiled,
    wrapped_by_compile,
)
from tensorhunt.graphs.errors import UserError

_INSTALLED = tuple(sysconfig.get_path(key) for key in ("stdlib", "purelib", "platlib"))
_LOADING = {
    "torch": "torch.load(file, weights_only=False)",
    "jax": "pickle.load(file)",
}
_SOURCE = """\
import importlib
import os
import pickle
import sys

import {framework}


def load():
    with open("call.pkl", "rb") as file:
        return {loading}


sys.path += {path!r}
f, COMPILE, CONFIG = load()[:3]
{statements}
del CONFIG
GRAD = {grad}


def inputs():
    return load()[3][0]


def more_inputs():
    return load()[3][1:]
"""


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles what torch.compile has wrapped in place of its wrapper."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        # A script's functions lose their module's name, by which Dynamo would look for their
        # globals in the sandbox's own `__main__`.
        self.globals_ref[id(vars(sys.modules["__main__"]))] = {"__package__": None}

    def reducer_override(self, value: Any) -> Any:
        if (inner := wrapped_by_compile(value)) is not None:
            return operator.getitem, ([inner], 0)
        if isinstance(value, ModuleType) and type(value) is not ModuleType:  # such as a config
            return importlib.import_module, (value.__name__,)
        return super().reducer_override(value)


class _Survey(_Pickler):
    """Pickles into nothing, and notes the packages and the compile options of all that it meets."""

    def __init__(self) -> None:
        super().__init__(SimpleNamespace(write=lambda data: None))
        self.packages: set[str] = set()
        self.options: list[dict[str, Any]] = []

    def persistent_id(self, value: Any) -> None:
        name = value.__name__ if isinstance(value, ModuleType) else type(value).__module__
        self.packages.add(name.partition(".")[0].replace("jaxlib", "jax"))
        is_compiled = wrapped_by_compile(value) is not None
        if is_compiled or "_compiled_call_impl" in getattr(value, "__dict__", ()):
            self.options += filter(None, [options_of_compiled(value)])


def case_of_call(f: Any, calls: list[Any], options: Mapping[str, Any], grad: bool) -> FunctionCase:
    """Make the case, with the options and the settings that the call would get in this process."""
    if not callable(f):
        raise UserError(f"check takes a function or a module first, not a {type(f).__name__}")
    name = getattr(f, "__qualname__", type(f).__name__)
    try:
        with _users_code_by_value():
            framework, f, own = _surveyed(f, calls)
            settings = settings_in_force(framework, grad)
            content = [f, {**own, **options, **settings.options}, settings.config, calls]
            data = _pickled(framework, content)
    except (UserError, BadFunction) as error:
        raise UserError(str(error)) from None
    except Exception as error:  # an object's own `__reduce__` may raise anything
        problem = f"{name} or an argument cannot be pickled: {error}"
        raise UserError(f"{problem}; put it in a file for `tensorhunt check`") from error
    source = _SOURCE.format(
        framework=framework,
        loading=_LOADING[framework],
        path=[str(Path(entry).absolute()) for entry in sys.path],
        statements=settings.statements,
        grad=bool(grad),
    )
    return FunctionCase(source, framework, {"call.pkl": data}, name)


def _surveyed(f: Any, calls: list[Any]) -> tuple[str, Any, dict[str, Any]]:
    """Return the framework, the function to compile, and the options that it is compiled with."""
    if type(f).__module__.startswith("jaxlib."):
        from tensorhunt.functions.jax.precompiled import without_jit

        return "jax", *without_jit(f)
    (survey := _Survey()).dump([f, calls])
    if len(frameworks := survey.packages & _LOADING.keys()) != 1:
        raise UserError("check takes a function that uses either PyTorch or JAX")
    return frameworks.pop(), f, options_of_compiled(f) or common_options(survey.options)


def _pickled(framework: str, content: list[Any]) -> bytes:
    buffer = io.BytesIO()
    if framework == "torch":  # unlike plain pickle, this keeps tensors that share memory so
        module = SimpleNamespace(__name__=__name__, Pickler=_Pickler)
        sys.modules["torch"].save(content, buffer, pickle_module=module)
    else:
        _Pickler(buffer).dump(content)
    return buffer.getvalue()


@contextmanager
def _users_code_by_value() -> Iterator[None]:
    """Have all code that is not installed pickled by value."""
    known = cloudpickle.list_registry_pickle_by_value()
    own = {m for m in list(sys.modules.values()) if _is_users(m) and m.__name__ not in known}
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _is_users(module: Any) -> bool:
    """Whether a module is a test file or a script, which the sandbox should not import."""
    names = vars(module) if isinstance(module, ModuleType) else {}
    file, name = names.get("__file__"), names.get("__name__", "")
    if (
        not isinstance(file, str)
        or file.startswith(_INSTALLED)
        or sys.modules.get(name) is not module
    ):
        return False
    is_in_package = "." in name or "__path__" in names
    return not is_in_package or Path(file).stem.startswith(("test", "conftest"))
