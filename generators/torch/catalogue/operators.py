"""List the documented operators of the installed release, each with its parameters."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import torch

Treatment = Literal["compiled", "composite", "falling back"]

_NAMESPACES = {
    "torch": torch,
    "torch.special": torch.special,
    "torch.linalg": torch.linalg,
    "torch.fft": torch.fft,
    "F": torch.nn.functional,
    "": torch.Tensor,  # its methods
}
# These depend on memory or on the process, take no dense tensors, or have statements of their own.
_LEFT_OUT = re.compile(
    r"sparse|backward|^q_|^(de)?quantize|as_strided|resize|^set_|pin_|^is_|^sym_|grad_|^detach_|"
    r"^record|^from_|seed|rename|align|coalesce|^(c?row_|c?col_)?indices$|^values$|^(cpu|cuda)$|"
    r"(indices|values)_copy|s(pmm|mm|spaddmm)$|int_repr|^index$|grouped_mm|"
    r"^unsafe|^einsum$|^_assert|nested|^to_|^range$|multi_head|^scaled_mm|^chalf$"
)
_ANNOTATIONS = (
    (r"Tensor", "Tensor"),
    (r"[Ll]ist|[Tt]uple|Sequence|^(NoneType|None)$", "List[int]"),  # BroadcastingList2 gives None
    (r"dtype|DType", "ScalarType"),
    (r"\bstr\b", "str"),
    (r"float", "float"),
    (r"bool", "bool"),
    (r"int", "int"),
)
_WEIGHTS = {"compiled": 3.0, "composite": 1.5, "falling back": 0.4}


@dataclass(frozen=True)
class Parameter:
    """One parameter of an operator, with its type as ATen's schemas spell it."""

    name: str
    type: str  # such as "Tensor", "List[int]" or "ScalarType"
    has_default: bool = False
    may_be_none: bool = False
    is_keyword_only: bool = False
    length: int | None = None  # of a list, where it is fixed


@dataclass(frozen=True)
class Operator:
    """One way to call an operator from Python."""

    owner: str  # the namespace, such as "torch.linalg", or "" for a method
    name: str
    parameters: tuple[Parameter, ...]
    is_variadic: bool = False  # whether it takes its list of tensors as `*tensors`

    @property
    def is_in_place(self) -> bool:
        return self.name.endswith("_")

    @property
    def is_alias(self) -> bool:
        """Whether its documentation calls it another name of some operator."""
        text = getattr(_NAMESPACES[self.owner], self.name).__doc__ or ""
        return bool(re.search(r"(?m)^\s*Alias (for|of) ", text))

    def called_with(self, arguments: Mapping[str, object]) -> str:
        """Write a call with these arguments, each of which prints as its code."""
        texts, is_positional = [], True
        for parameter in self.parameters:
            is_positional &= not (parameter.is_keyword_only or parameter.has_default)
            if (name := parameter.name) in arguments:
                texts.append(str(arguments[name]) if is_positional else f"{name}={arguments[name]}")
        owner = self.owner or texts.pop(0)
        star = "*" if self.is_variadic and texts[0].startswith("[") else ""
        return f"{owner}.{self.name}({star}{', '.join(texts)})"


@cache
def families() -> dict[str, list[Operator]]:
    """Group the overloads and spellings of the operators by their ATen name."""
    found: dict[str, list[Operator]] = {}
    for name, operator in _documented():
        found.setdefault(name, []).append(operator)
    return {name: found[name] for name in sorted(found)}


@cache
def weights(compiled: frozenset[Any], in_place: bool) -> dict[str, float]:
    """Say how often to draw each family that works in place, or each that does not.

    Those with an overload among `compiled` weigh most, and more so if they have many parameters.
    """

    return {
        name: _WEIGHTS[treatment(name, compiled)]
        * math.sqrt(max(len(operator.parameters) for operator in spellings))
        for name, spellings in families().items()
        if spellings[0].is_in_place == in_place
    }


def treatment(name: str, compiled: frozenset[Any]) -> Treatment:
    """Say whether a compiler handles a family itself, sees only its parts, or calls its kernel."""
    packet = getattr(torch.ops.aten, name.rstrip("_") if name[0] != "_" else name, None)
    if packet is None or not compiled:
        return "compiled"
    overloads = [getattr(packet, overload) for overload in packet.overloads()]
    if any(overload in compiled and not is_composite(overload) for overload in overloads):
        return "compiled"
    return "composite" if any(map(is_composite, overloads)) else "falling back"


@cache
def pointwise_families() -> list[str]:
    """Name the families that compute each element of a new tensor by itself."""

    def is_pointwise(name: str) -> bool:
        packet = getattr(torch.ops.aten, name, None)
        overloads = (getattr(packet, each) for each in getattr(packet, "overloads", tuple)())
        return any(torch.Tag.pointwise in overload.tags for overload in overloads)

    return [name for name in families() if not name.endswith("_") and is_pointwise(name)]


def is_composite(overload: Any) -> bool:
    """Whether PyTorch writes it in terms of other operators, so that no compiler ever sees it."""
    name, keys = overload.name(), torch._C.DispatchKey
    if not torch._C._dispatch_has_kernel(name):
        return False
    return bool(
        torch._C._dispatch_has_kernel_for_dispatch_key(name, keys.CompositeImplicitAutograd)
    )


def parameters_of(overload: Any) -> tuple[Parameter, ...]:
    def parameter(argument: Any) -> Parameter:
        full = str(getattr(argument, "real_type", argument.type)).replace("SymInt", "int")
        kind = re.sub(r"^Optional\[(.*)\]$", r"\1", full)
        has_default, is_keyword = argument.has_default_value(), argument.kwarg_only
        return Parameter(argument.name, kind, has_default, kind != full, is_keyword, argument.N)

    return tuple(map(parameter, overload._schema.arguments))


def _documented() -> Iterator[tuple[str, Operator]]:
    for owner, namespace in _NAMESPACES.items():
        for name in dir(namespace):
            function = inspect.getattr_static(namespace, name, None)
            is_public = name.startswith("_foreach_") or (name[0] != "_" and function.__doc__)
            if is_public and inspect.isroutine(function) and not _LEFT_OUT.search(name):
                for parameters in _signatures(owner, function):
                    if owner or parameters[0].name == "self":
                        flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
                        is_variadic = owner == "torch" and bool(flags & inspect.CO_VARARGS)
                        yield function.__name__, Operator(owner, name, parameters, is_variadic)


def _signatures(owner: str, function: Any) -> Iterator[tuple[Parameter, ...]]:
    """Read a function's parameters off its ATen schemas, or in `F` off its annotations."""
    if owner == "F" and inspect.isfunction(function):
        declared = list(inspect.signature(function).parameters.values())
        if declared and declared[0].kind is not declared[0].VAR_POSITIONAL:
            if "Tensor" in str(declared[0].annotation) or declared[0].name == "input":
                yield tuple(map(_annotated, declared))
            return
    packet = getattr(torch.ops.aten, function.__name__, None)
    for name in getattr(packet, "overloads", tuple)():
        overload = getattr(packet, name)
        schema = overload._schema
        has_out = any(a.kwarg_only and a.alias_info for a in schema.arguments)
        is_real = torch._C._dispatch_has_kernel(overload.name())  # not TorchScript's own
        gives_tensors = function.__name__.endswith("_") or "Tensor" in str(schema).split("->")[-1]
        is_plain = schema.arguments and not has_out and "Dimname" not in str(schema)
        if is_real and is_plain and gives_tensors:
            yield parameters_of(overload)


def _annotated(declared: inspect.Parameter) -> Parameter:
    has_default = declared.default is not declared.empty
    text = str(declared.annotation)
    if declared.annotation is declared.empty:
        text = type(declared.default).__name__ if has_default else "Tensor"
    kind = next((kind for pattern, kind in _ANNOTATIONS if re.search(pattern, text)), "")
    is_keyword = declared.kind is declared.KEYWORD_ONLY
    return Parameter(declared.name, kind, has_default, declared.default is None, is_keyword)
