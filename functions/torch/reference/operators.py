"""One call of an ATen operator, with its operands and results."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_map

from .shadows import Shadowed, Shadows, storage_of
from .special import ROWS, Row


@cache
def plain_name(operator: Any) -> str:
    """Name an operator without its overload, and without the marks of in-place and list forms."""
    name = getattr(operator, "overloadpacket", operator).__name__
    return str(re.sub(r"^_foreach_|(?<!_)_$", "", name))


@cache
def _is_pointwise(operator: Any) -> bool:
    packet = getattr(torch.ops.aten, plain_name(operator), None)
    if packet is None or not hasattr(operator, "_schema") or "_foreach_" in operator.__name__:
        return False
    functional = getattr(packet, operator._overloadname, operator)
    return torch.Tag.pointwise in (*operator.tags, *functional.tags)  # in-place forms may lack it


def as_python(operator: Any) -> Callable[..., Any] | None:
    """Return a Python function that does what a branch or a loop does, or None for any other.

    Through it the operators inside can be followed one by one, with their rounding and writes.
    """
    name = operator.name() if getattr(operator, "namespace", "") == "higher_order" else ""
    if name == "cond":
        return lambda test, first, second, operands: (first if test else second)(*operands)
    if name == "scan":
        from torch._higher_order_ops.scan import generic_scan

        return lambda step, initial, xs, additional_inputs: generic_scan(
            step, initial, xs, additional_inputs=additional_inputs
        )
    if name in ("while_loop", "while_loop_stack_output", "map_impl"):
        return operator.py_kernels[torch._C.DispatchKey.CompositeExplicitAutograd]  # type: ignore[no-any-return]
    return None


@dataclass
class Operand:
    """One tensor that an operator is given, with its shadow as it was before the call."""

    parameter: str
    tensor: Any
    value: Shadowed
    is_written: bool
    is_read: bool


# These give the substitute for a tensor, and for any other argument, when a call is repeated.
_ForOperand = Callable[[Operand], Any]
_ForOther = Callable[[Any], Any]


class Call:
    """One call of an operator, which can be repeated with other values for its tensors."""

    def __init__(self, operator: Any, args: Any, kwargs: Any, shadows: Shadows) -> None:
        """Copy the operands that will be written. So make a `Call` before the operator runs."""
        self.operator, self.name = operator, plain_name(operator)
        self._args, self._kwargs, self._rows = args, kwargs, ROWS.get(self.name, ())
        self.is_pointwise = _is_pointwise(operator)
        self.named: dict[str, Any] = {}
        self.operands: list[Operand] = []
        self.results: list[Any] = []  # the written operands, and then the new tensors
        self._new: list[int] = []  # where the new tensors are in what the operator returns
        for parameter, value, is_written, is_out in self._parameters():
            self.named[parameter] = value
            for tensor in tensors_in(value):
                shadowed = shadows.read(tensor)
                is_read = not is_out and not self.is_a(Row.IGNORING_VALUES)
                shadowed = shadowed.copy() if is_written else shadowed
                self.operands.append(Operand(parameter, tensor, shadowed, is_written, is_read))

    def is_a(self, *rows: Row) -> bool:
        return any(row in self._rows for row in rows)

    @property
    def read(self) -> list[Operand]:
        return [operand for operand in self.operands if operand.is_read]

    @property
    def numbers(self) -> list[Any]:
        leaves = tree_flatten((self._args, self._kwargs))[0]
        return [leaf for leaf in leaves if isinstance(leaf, float)]

    def has_tag(self, name: str) -> bool:
        return getattr(torch.Tag, name, None) in getattr(self.operator, "tags", ())

    def note_results(self, returned: Any) -> None:
        """Find the results that hold new values. A view holds none."""
        old = {storage_of(operand.tensor) for operand in self.operands}
        leaves = tree_flatten(returned)[0]
        self._new = [
            position
            for position, leaf in enumerate(leaves)
            if isinstance(leaf, torch.Tensor) and storage_of(leaf) not in old
        ]
        written = [operand.tensor for operand in self.operands if operand.is_written]
        self.results = [*written, *(leaves[position] for position in self._new)]

    def part(self, axis: int, some: slice) -> Call:
        """Return the call of an element-wise operator on a slice of its only result."""
        (result,) = self.results
        rest = (slice(None),) * (result.dim() - 1 - axis)

        def sliced(operand: Operand) -> Operand:
            real, runs = operand.value.real, operand.value.runs
            if real.dim() <= len(rest) or real.shape[-1 - len(rest)] == 1:  # it is broadcast
                return operand
            index = (..., some, *rest)
            value = Shadowed(real[index], None if runs is None else runs[index])
            return replace(operand, tensor=operand.tensor[index], value=value)

        part = copy.copy(self)
        part.operands, part.results = list(map(sliced, self.operands)), [result[(..., some, *rest)]]
        return part

    def repeat(self, tensor_for: _ForOperand, other: _ForOther = lambda x: x) -> list[Any]:
        """Run the operator on substitutes, and return what corresponds to `results`."""
        returned, written = self.run_on(tensor_for, other)
        leaves = tree_flatten(returned)[0]
        return [*written, *(leaves[position] for position in self._new)]

    def run_on(self, tensor_for: _ForOperand, other: _ForOther = lambda x: x) -> tuple[Any, Any]:
        """Run the operator on substitutes. Return its own result, and the written substitutes."""
        operands, written = iter(self.operands), []
        is_higher_order = getattr(self.operator, "namespace", "") == "higher_order"

        def substitute(leaf: Any) -> Any:
            if not isinstance(leaf, torch.Tensor):
                return other(leaf)
            tensor = tensor_for(operand := next(operands))
            if operand.is_written:
                written.append(tensor := tensor.clone())
            elif leaf.requires_grad and is_higher_order and tensor.is_floating_point():
                # FlexAttention gives a captured tensor a gradient only if it requires one.
                tensor = tensor.detach().requires_grad_()
            return tensor

        args, kwargs = tree_map(substitute, (self._args, self._kwargs))
        return self.operator(*args, **kwargs), written

    def _parameters(self) -> Iterator[tuple[str, Any, bool, bool]]:
        """Yield each argument with its name, whether it is written, and whether it is an `out`."""
        schema = getattr(self.operator, "_schema", None)
        declared = {argument.name: argument for argument in schema.arguments} if schema else {}
        names = list(declared) or [str(number) for number in range(len(self._args))]
        given = {**dict(zip(names, self._args)), **self._kwargs}
        for name, value in given.items():
            alias = getattr(declared.get(name), "alias_info", None)
            is_written = bool(alias and alias.is_write) and not self.has_tag("inplace_view")
            is_out = is_written and declared[name].kwarg_only
            is_statistic = name.startswith("running_") and self.is_a(Row.UPDATING_STATISTICS)
            yield name, value, is_written or is_statistic, is_out


def tensors_in(value: Any) -> list[Any]:
    return [leaf for leaf in tree_flatten(value)[0] if isinstance(leaf, torch.Tensor)]
