"""Rewrite a PyTorch function, with all its modules, as the straight list of calls that it makes."""

from __future__ import annotations

import inspect
import keyword
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import starmap
from textwrap import indent
from typing import Any
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode, resolve_name
from torch.utils._pytree import tree_flatten

from ..calling.arguments import Arguments
from ..calling.conditions import Conditions
from ..calling.loading import FunctionFile, blaming, loaded
from ..calling.places import Place
from ..calling.replies import Flattened, Literals
from ..calling.variables import VariableType
from ..reference.values import ValueTable
from .calling import Torch
from .locating.stacks import Stacks
from .memory import is_dense
from .settings import autocast_in_force

_OPERATORS = {
    **{"add": "+", "sub": "-", "mul": "*", "div": "/", "truediv": "/", "matmul": "@", "pow": "**"},
    **{"floordiv": "//", "mod": "%", "and": "&", "or": "|", "xor": "^"},
    **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="},
}
_AROUND_CALL = "def around_call(number):\n    return torch.autocast({!r}, {})\n"
_IMPORTS = "import torch\nimport torch.nn.functional as F\n"


def flatten(conditions: Conditions) -> Flattened:
    framework = Torch(conditions)
    with _first_call(framework) as (file, arguments):
        autocast = "".join(starmap(_AROUND_CALL.format, autocast_in_force().items()))
        known, stacks = framework.reachable(file, arguments), Stacks(file, [arguments])
        with _ValueRecorder(ValueTable(framework), known, stacks) as recorder:
            result = arguments.pass_to(file.f)
        returned = [recorder.code(t) for t in tree_flatten(result)[0] if framework.is_tensor(t)]
    head = f"{_IMPORTS}{autocast}def f({', '.join(recorder.parameters)}):\n"
    body = [*(code for code, _ in recorder.statements), f"return {', '.join(returned)}"]
    first = head.count("\n") + 1
    return Flattened(
        head + "".join(f"    {line}\n" for line in body),
        Literals([list(recorder.parameters.values())], recorder.table.tensors),
        [(first + number, place) for number, (_, place) in enumerate(recorder.statements)],
    )


def typed_statements(conditions: Conditions) -> tuple[list[str], dict[str, VariableType], bool]:
    """Return the statements, the types of their dense tensors, and whether `GRAD` applies.

    The statements need not make a whole function, since some calls are left out.
    """
    with _first_call(Torch(conditions)) as (file, arguments), _TypeRecorder() as recorder:
        arguments.pass_to(file.f)
        return recorder.statements, recorder.types, file.grad and torch.is_grad_enabled()


@contextmanager
def _first_call(framework: Torch) -> Iterator[tuple[FunctionFile, Arguments]]:
    with framework.uncompiled(), loaded(framework) as file:
        arguments = framework.prepared_calls(file)[0]
        # This makes a recorder see inside multi_head_attention_forward, which has 20 parameters.
        inside = mock.patch.object(torch.nn.functional, "has_torch_function", lambda _: False)
        with blaming("it cannot be flattened"), framework.calling(file), inside:
            yield file, arguments


class _Recorder(TorchFunctionMode, ABC):
    """Writes a statement for each call that makes or changes a tensor. A subclass keeps them."""

    def __init__(self) -> None:
        super().__init__()
        self._names: dict[int, tuple[str, Any]] = {}

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        for tensor in filter(Torch.is_tensor, tree_flatten((args, kwargs))[0]):
            self.code(tensor)  # its value is taken before the call can change it
        result = function(*args, **kwargs)
        name = resolve_name(function) or f"torch.{function.__name__}"
        parts = list(result) if isinstance(result, (tuple, list)) else [result]
        new = [t for t in parts if Torch.is_tensor(t) and id(t) not in self._names]

        def statement() -> str:
            code = self._call(name, args, _without_defaults(function, kwargs))
            targets = [self._named(t, "t") if any(t is n for n in new) else "_" for t in parts]
            comma = "," if parts[0] is not result and len(parts) == 1 else ""
            return f"{', '.join(targets)}{comma} = {code}" if new else code

        if (
            new
            or re.search(r"[a-z]_(\.\w+)?$|__(setitem|i[a-z]+)__$", name)
            or kwargs.get("inplace")
            or "out" in kwargs
        ):
            self._keep(statement, function)
        return result

    @abstractmethod
    def _keep(self, statement: Callable[[], str], function: Any) -> None:
        """Keep a call. `statement` writes it, and raises TypeError if an argument has no code."""

    def _add_parameter(self, tensor: Any) -> None:
        self._named(tensor, "t")

    def code(self, value: Any) -> str:
        """Write an argument. A tensor that no statement has made becomes a parameter."""
        if Torch.is_tensor(value):
            if id(value) not in self._names:
                self._add_parameter(value)
            return self._names[id(value)][0]
        if isinstance(value, list):
            return f"[{', '.join(map(self.code, value))}]"
        if isinstance(value, tuple):
            return f"({', '.join(map(self.code, value))}{',' if len(value) == 1 else ''})"
        if isinstance(value, float) and not math.isfinite(value):
            return f'float("{value}")'
        if isinstance(value, torch.device):
            return repr(str(value))
        plain = (type(None), bool, int, float, complex, str, type(...))
        if isinstance(value, (*plain, torch.dtype, torch.layout, torch.memory_format)):
            return "..." if value is ... else repr(value)
        raise TypeError(f"an argument is a {type(value).__name__}")

    def _named(self, tensor: Any, word: str) -> str:
        word = "t" if keyword.iskeyword(word) or word in ("f", "F", "torch") else word
        self._names[id(tensor)] = f"{word.rstrip('0123456789_')}_{len(self._names)}", tensor
        return self._names[id(tensor)][0]

    def _call(self, name: str, args: Any, kwargs: dict[str, Any]) -> str:
        method = name.removeprefix("torch.Tensor.")
        if method in ("__getitem__", "__setitem__"):
            stored = f" = {self.code(args[2])}" if method == "__setitem__" else ""
            return f"{self.code(args[0])}[{self._index(args[1])}]{stored}"
        given = [*map(self.code, args), *(f"{k}={self.code(v)}" for k, v in kwargs.items())]
        if method == name:
            name = name.replace("torch.nn.functional.", "F.")
            name = name if name.startswith(("torch.", "F.")) else f"torch.ops.{name}"
            return f"{name}({', '.join(given)})"
        if method.endswith(".__get__"):
            return f"{given[0]}.{method.removesuffix('.__get__')}"
        if len(args) == 2 and not kwargs:
            if sign := _OPERATORS.get(method.strip("_") if method.startswith("__") else method):
                return f"{given[0]} {sign} {given[1]}"
            if method.startswith("__r") and (sign := _OPERATORS.get(method[3:-2])):
                return f"({given[1]}) {sign} {given[0]}"
        return f"{given[0]}.{method}({', '.join(given[1:])})"

    def _index(self, index: Any) -> str:
        if isinstance(index, tuple) and index:
            return ", ".join(map(self._index, index))
        if not isinstance(index, slice):
            return self.code(index)
        ends = (
            "" if end is None else self.code(end) for end in (index.start, index.stop, index.step)
        )
        return ":".join(ends).removesuffix(":")


class _ValueRecorder(_Recorder):
    """Records a whole function, with the values of its parameters and the places of its calls."""

    def __init__(self, table: ValueTable, known: dict[str, Any], stacks: Stacks) -> None:
        super().__init__()
        self.table, self._stacks = table, stacks
        self.statements: list[tuple[str, Place]] = []
        self.parameters: dict[str, Any] = {}  # the tensors that come from outside, described
        self._words = {id(t): re.findall(r"[A-Za-z]\w*", name)[-1] for name, t in known.items()}

    def _keep(self, statement: Callable[[], str], function: Any) -> None:
        self.statements.append((statement(), self._stacks.running(function)))

    def _add_parameter(self, tensor: Any) -> None:
        described = self.table.describe(tensor if torch.is_grad_enabled() else tensor.detach())
        self.parameters[self._named(tensor, self._words.get(id(tensor), "t"))] = described


class _TypeRecorder(_Recorder):
    """Records the types of tensors, and the calls that can be written and draw no random numbers.

    Dropout is turned off, so that the calls before and after it stay connected. A call that mixes
    precisions under autocast gets a `with` block of its own.
    """

    def __init__(self) -> None:
        super().__init__()
        self.statements: list[str] = []
        self.types: dict[str, VariableType] = {}

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if torch.compiler.is_compiling():  # as it is in the branches of `torch.cond`
            return function(*args, **kwargs or {})
        name, kwargs = getattr(function, "__name__", ""), dict(kwargs or {})
        if "dropout" in name and "training" in kwargs:
            return args[0]
        if name == "scaled_dot_product_attention":
            args = (*args[:4], 0.0, *args[5:]) if len(args) > 4 else args
            kwargs.pop("dropout_p", None)
        self._generator = torch.get_rng_state()
        return super().__torch_function__(function, types, args, kwargs)

    def _keep(self, statement: Callable[[], str], function: Any) -> None:
        if not torch.equal(self._generator, torch.get_rng_state()):
            return
        with suppress(TypeError):
            words = re.findall(r"\w+", code := statement())
            dtypes = {f"torch.{self.types[word].dtype}" for word in words if word in self.types}
            for device, dtype in autocast_in_force().items():
                if {"torch.float32", str(dtype)} <= dtypes:
                    code = f"with torch.autocast({device!r}, {dtype}):\n" + indent(code, "    ")
            self.statements.append(code)

    def _named(self, tensor: Any, word: str) -> str:
        name = super()._named(tensor, word)
        if is_dense(tensor):
            dtype, shape = Torch.dtype_name(tensor), tuple(tensor.shape)
            self.types[name] = VariableType(dtype, shape, _layout(tensor), tensor.requires_grad)
        return name


def _layout(tensor: Any) -> str:
    """Write the method calls that give a layout, if it is one of the two that models often have."""
    if tensor.is_contiguous() or tensor.dim() < 2:
        return ""
    if tensor.dim() == 4 and tensor.stride(1) == 1:
        return ".contiguous(memory_format=torch.channels_last)"
    return ".mT.contiguous().mT" if tensor.stride(-2) == 1 else ""


def _without_defaults(function: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    defaults: dict[str, Any] = {"device": torch.device("cpu")}
    with suppress(TypeError, ValueError):
        defaults.update({n: p.default for n, p in inspect.signature(function).parameters.items()})
    return {
        name: value
        for name, value in kwargs.items()
        if type(value) is not type(defaults.get(name, ...)) or value != defaults[name]
    }
