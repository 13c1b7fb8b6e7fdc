"""The parts that spellings are made of. A spelling writes one ONNX node as a Python expression."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from tensorhunt.compilers.adapter import Unsupported
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.operators.layout import as_slice
from tensorhunt.graphs.operators.reductions import reduced_axes
from tensorhunt.graphs.tensors import Array, TensorType, portable


class Library(ABC):
    """The syntax of a tensor library, such as torch, for the spellings that libraries share."""

    module: str  # holds the tensor functions
    nn: str  # holds the activations
    tensor: str  # a format string that makes a tensor from its data and its dtype
    cast: str  # a format string that converts a tensor to a dtype
    blockwise: str  # a format string that repeats each element `block` times along `axis`
    int_by_tensor: str  # a format string that divides integer tensors, rounding towards zero
    int_by_number: str  # one that divides by a number instead, and also gets the dtype
    renamed: Mapping[str, str] = {}  # its names for what NumPy calls otherwise

    def name(self, numpy_name: str) -> str:
        return self.renamed.get(numpy_name, numpy_name)

    def apply(self, function: str, x: str, *args: Any, **keywords: Any) -> str:
        """Write a call of the function with this NumPy name on the tensor `x`."""
        return call(f"{self.module}.{self.name(function)}", x, *args, **keywords)

    @abstractmethod
    def reduce(self, site: "Site", function: str, x: str) -> str:
        """Write a reduction of `x` over the site's axes, by the function with this NumPy name."""


@dataclass(frozen=True)
class Site:
    """The node that a spelling writes as code, with its operands' variables and its attributes."""

    library: Library
    node: Node
    args: Sequence[str | None]  # variable names; None for an omitted operand
    types: Sequence[TensorType | None]
    result: TensorType
    attrs: Mapping[str, Any]
    constants: Mapping[str, Array]

    @property
    def x(self) -> str:
        """The variable of the first operand."""
        return str(self.args[0])

    @property
    def type(self) -> TensorType:
        """The type of the first operand."""
        return self.type_of(0)

    @property
    def axes(self) -> tuple[int, ...]:
        """The axes that a Reduce node reduces."""
        return reduced_axes(self.type.rank, self["axes"], self["noop_with_empty_axes"])

    def type_of(self, position: int) -> TensorType:
        found = self.types[position]
        assert found is not None
        return found

    def arg(self, position: int) -> str | None:
        return self.args[position] if position < len(self.args) else None

    def __getitem__(self, attr: str) -> Any:
        return self.attrs[attr]

    def flag(self, attr: str) -> bool | None:
        """Return True if the attribute is set, or else None, which `call` leaves out."""
        return True if self[attr] else None

    def scalar(self, position: int) -> float | None:
        """Return the operand's value if it is a finite constant of rank 0."""
        value = self.constants.get(self.node.inputs[position])
        number = None if value is None or value.ndim else portable(value).item()
        return number if number is not None and math.isfinite(number) else None

    def joined(self, separator: str = ", ") -> str:
        return separator.join(map(str, self.args))

    def outputs(self, *expressions: str) -> str:
        """Write a tuple of as many of the expressions as the node has outputs."""
        return ", ".join(expressions[: len(self.node.outputs)])

    def decline(self, reason: str) -> NoReturn:
        raise Unsupported(self.node.id, f"{self.node.op}: {reason}")


Spelling = Callable[[Site], str]


def literal(value: Any) -> str:
    """Write a number, or nested lists of numbers, as Python text."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def call(function: str, *args: Any, **keywords: Any) -> str:
    """Write a call. Keywords whose value is None are left out."""
    named = (f"{key}={value}" for key, value in keywords.items() if value is not None)
    return f"{function}({', '.join([*map(str, args), *named])})"


def subscript(ranges: Iterable[range], shape: Iterable[int]) -> str:
    """Write a subscript, such as `[:, 1:3]`, that keeps these indices of each axis."""
    parts = []
    for indices, size in zip(ranges, shape, strict=True):
        kept = as_slice(indices)
        text = f"{kept.start}:{'' if kept.stop is None else kept.stop}"
        stepped = text if kept.step == 1 else f"{text}:{kept.step}"
        parts.append(":" if indices == range(size) else stepped)
    return f"[{', '.join(parts)}]"
