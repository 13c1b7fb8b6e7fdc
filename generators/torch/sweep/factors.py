"""The things that the sweep changes in an ordinary call, with the likeliest to show a bug first."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from random import Random
from typing import Any

import torch

from ...building.outline import tuple_of
from ..catalogue.arguments import AXIS
from ..catalogue.operators import Operator, Parameter
from .ordinary import COLUMNS, ROWS, Draft, guesses

# It yields changed calls, the best first. Most of them need not be valid.
Change = Callable[[Draft, Random], Iterator[Draft]]

_NUMBERS = (
    *("0", "-1", "0.5", "1", "-2.5", "math.inf", "-math.inf", "2", "0.0", "True", "1e-3"),
    *("math.nan", "-2", "100.0", "-1.5"),
)
_LARGE_NUMBERS = ("300", "-3", "2.5", "-129", "2147483649", "16777217", "1e5", "0.1")
_EDGES = {
    "number": _NUMBERS,
    "float": _NUMBERS,
    "int": ("0", "-1", "1", "-2", str(COLUMNS), str(-COLUMNS - 2), "25", "3"),
    "bool": ("True", "False"),
    "List[int]": ("[]",),
}
_GUESSED = 6  # values for one parameter
_LAYOUTS = {
    "transposed": ".transpose(0, -1).contiguous().transpose(0, -1)",
    "strided": ".repeat_interleave(2, -1)[..., 1::2]",
    "channels last": ".contiguous(memory_format=torch.channels_last)",
}


@dataclass(frozen=True)
class Factor:
    """One way to change a call, and which of the valid results the sweep takes at this place."""

    name: str
    change: Change
    start: int = 0
    stop: int = 1
    needs: str = ""  # a regex for the signature, as in "Tensor self, int dim=", or it cannot apply

    def suits(self, operator: Operator) -> bool:
        parameters = (f"{p.type} {p.name}{'=' * p.has_default}" for p in operator.parameters)
        return bool(re.search(self.needs, ", ".join(parameters)))


def _unchanged(call: Draft, rng: Random) -> Iterator[Draft]:
    yield call


def _both(first: Change, second: Change) -> Change:
    """Make a change that only matters after another, as `alpha=0.5` does for integers."""
    return lambda call, rng: (c for changed in first(call, rng) for c in second(changed, rng))


def _in_turns(*groups: list[Draft]) -> Iterator[Draft]:
    return (call for turn in zip_longest(*groups) for call in turn if call)


def _parameters(call: Draft, *types: str) -> list[Parameter]:
    """List the parameters that may be given, of some types or of any."""
    given = filter(call.guess.may_give, call.operator.parameters)
    return [parameter for parameter in given if not types or parameter.type in types]


def _one_argument(call: Draft, rng: Random) -> Iterator[Draft]:
    """Give one parameter another value. The parameters take turns."""

    def calls(parameter: Parameter) -> list[Draft]:
        name, values = parameter.name, []
        if "Tensor" in parameter.type and call.arguments.get(name, "None") != "None":
            return []
        for _ in range(0 if parameter.type in ("bool", "number") else _GUESSED):
            with suppress(Exception):
                values.append(str(call.guess.guess(parameter)))
        edges = () if AXIS.fullmatch(name) and parameter.type == "int" else _EDGES
        mixed = zip_longest(_EDGES[parameter.type] if parameter.type in edges else (), values)
        values = [value for pair in mixed for value in pair if value]
        others = [value for value in dict.fromkeys(values) if value != call.arguments.get(name)]
        return [call.giving(name, value) for value in others]

    wanted = [parameter for parameter in _parameters(call) if parameter.type != "ScalarType"]
    return _in_turns(*map(calls, rng.sample(wanted, len(wanted))))


def _several_arguments(call: Draft, rng: Random) -> Iterator[Draft]:
    """Give most optional arguments at once, since some act only together."""
    if sum(parameter.has_default for parameter in _parameters(call)) > 1:
        yield from guesses([call.operator], rng, 0.8)


def _large_numbers(call: Draft, rng: Random) -> Iterator[Draft]:
    """Pass Python numbers that the operands' dtype cannot hold."""
    names = [parameter.name for parameter in _parameters(call, "number", "float")]
    return _in_turns(*([call.giving(name, n) for n in _LARGE_NUMBERS] for name in names))


def _result_dtype(*dtypes: Any) -> Change:
    def change(call: Draft, rng: Random) -> Iterator[Draft]:
        for parameter in _parameters(call, "ScalarType"):
            yield from (call.giving(parameter.name, dtype) for dtype in dtypes)

    return change


def _dtype(dtype: Any) -> Change:
    """Change the dtype of all data, or that of the result if there is none."""

    def change(call: Draft, rng: Random) -> Iterator[Draft]:
        if not call.data:
            yield from _result_dtype(dtype)(call, rng)
        elif call.operands[call.data[0]].dtype != dtype:
            yield call.changing(call.data, dtype=dtype)

    return change


def _mixed(first: Any, others: Any, **changes: Any) -> Change:
    def change(call: Draft, rng: Random) -> Iterator[Draft]:
        if later := call.data[1:]:
            yield call.changing(call.data, dtype=first).changing(later, dtype=others, **changes)

    return change


def _read_as(dtype: Any) -> Change:
    """Widen the result in the same kernel. That shows a value which only its store would cut."""
    return lambda call, rng: iter([replace(call, reader=f".to({dtype})")])


def _gradients(call: Draft, rng: Random) -> Iterator[Draft]:
    yield replace(call, grad=True)


def _dynamic(call: Draft, rng: Random) -> Iterator[Draft]:
    if call.operands:
        yield replace(call, is_dynamic=True)


def _axis_of(size: int, axis: int = -1) -> Change:
    """Give an axis of the first operand another size, and so all that had its size."""

    def change(call: Draft, rng: Random) -> Iterator[Draft]:
        for shape in [operand.shape for operand in call.operands.values() if operand.shape][:1]:
            old = shape[axis]
            yield (resized := call.resized(lambda n, old=old: size if n == old else n))  # type: ignore[misc]
            texts = {n: re.sub(rf"\b{old}\b", str(size), a) for n, a in call.arguments.items()}
            yield replace(resized, arguments=texts)

    return change


def _rank_0(call: Draft, rng: Random) -> Iterator[Draft]:
    if call.operands:
        yield (call := call.changing(call.operands, shape=()))
        axes = {name: re.sub(r"-?\d+", "0", a) for name, a in call.arguments.items()}
        axes = {name: text for name, text in axes.items() if AXIS.match(name)}
        yield replace(call, arguments={**call.arguments, **axes})


def _broadcast(call: Draft, rng: Random) -> Iterator[Draft]:
    for name in reversed(list(call.operands) if len(call.operands) > 1 else []):
        shape = call.operands[name].shape
        others = ((*shape[:-1], 1), shape[1:]) if shape else ()
        yield from (call.changing([name], shape=other) for other in others)


def _layout(layout: str) -> Change:
    def change(call: Draft, rng: Random) -> Iterator[Draft]:
        least = 1 if layout == "strided" else 2
        fit = [n for n, x in call.operands.items() if len(x.shape) >= least and not x.suffix]
        yield from (call.changing([name], suffix=_LAYOUTS[layout]) for name in fit)

    return change


def _expanded(call: Draft, rng: Random) -> Iterator[Draft]:
    for name in () if call.operator.is_in_place else call.data:
        if (shape := call.operands[name].shape) and not call.operands[name].suffix:
            yield call.changing([name], suffix=f"[..., :1].expand({tuple_of(shape)})")


def _indices(call: Draft, rng: Random) -> Iterator[Draft]:
    for name, operand in call.operands.items():
        if operand.indices:
            yield call.changing([name], is_unique=False)
            yield call.changing([name], indices=range(-operand.indices.stop, 0))
            yield call.changing([name], dtype=torch.int32)


def _constant(pattern: str) -> Change:
    """Make operands inside the function, where the compiler can fold them: all, or the last."""

    def change(call: Draft, rng: Random) -> Iterator[Draft]:
        written = {}
        for number, name in enumerate(call.data):
            x, count = call.operands[name], math.prod(call.operands[name].shape)
            start = -count // 2 if number == 0 else -count - 2  # no later operand holds a 0
            fill = (-7.5, 2, 3)[number % 3] if x.dtype.is_floating_point else (-7, 2, 3)[number % 3]
            fields = {"start": start, "stop": start + count, "fill": fill, "dtype": x.dtype}
            if not x.values:
                written[name] = pattern.format(shape=tuple_of(x.shape), **fields)
        if written:
            yield replace(call, written=written)
            yield replace(call, written=dict([*written.items()][-1:]))

    return change


def _same_operand(call: Draft, rng: Random) -> Iterator[Draft]:
    if not call.operator.is_in_place and not any(call.known[name].values for name in call.data):
        yield from (replace(call, written={name: call.data[0]}) for name in call.data[1:])


def _out(dtype: Any) -> Change:
    return lambda call, rng: iter([replace(call, out=dtype)])


_FULL = _constant("torch.full({shape}, {fill}, dtype={dtype})")
_RAMP = _constant("torch.arange({start}, {stop}, dtype={dtype}).reshape({shape})")

_ARGUMENT = r"\b(int|float|number|bool|str)\b|Tensor \w+="
_OPTIONS, _NUMBER, _DTYPE = "=.*=", r"\b(float|number) ", "ScalarType"
_TWO_TENSORS, _INDICES = r"Tensor.*Tensor|\[Tensor", r"Tensor\S* (ind|target|repeats)"

FACTORS = (
    Factor("ordinary call", _unchanged),
    Factor("one argument", _one_argument, 0, 3, _ARGUMENT),
    Factor("uint8", _dtype(torch.uint8)),
    Factor("integer ramps", _both(_dtype(torch.int64), _RAMP)),
    Factor("int64", _dtype(torch.int64)),
    Factor("several arguments", _several_arguments, 0, 2, _OPTIONS),
    Factor("uint8 with rank 0", _mixed(torch.uint8, torch.int64, shape=()), needs=_TWO_TENSORS),
    Factor("bool", _dtype(torch.bool)),
    Factor("int32 with float16", _mixed(torch.int32, torch.float16), needs=_TWO_TENSORS),
    Factor("numbers with int8", _both(_dtype(torch.int8), _large_numbers), 0, 3, _NUMBER),
    Factor("dtype=", _result_dtype(torch.int32, torch.float16, torch.bool), 0, 3, _DTYPE),
    Factor("float16", _dtype(torch.float16)),
    Factor("indices", _indices, 0, 3, _INDICES),
    Factor("gradients", _gradients),
    Factor("one argument, further", _one_argument, 3, 6, _ARGUMENT),
    Factor("int8, widened", _both(_dtype(torch.int8), _read_as(torch.float64))),
    Factor("last size 1", _axis_of(1)),
    Factor("constants", _FULL, 0, 2),
    Factor("one argument with int64", _both(_dtype(torch.int64), _one_argument), 0, 3, _ARGUMENT),
    Factor("transposed", _layout("transposed")),
    Factor("dynamic sizes", _dynamic),
    Factor("float64", _dtype(torch.float64)),
    Factor("rank 0", _rank_0),
    Factor("uint8 with int8", _mixed(torch.uint8, torch.int8), needs=_TWO_TENSORS),
    Factor("bool with float32", _mixed(torch.bool, torch.float32), needs=_TWO_TENSORS),
    Factor(
        "float16 with rank 0", _mixed(torch.float16, torch.float64, shape=()), needs=_TWO_TENSORS
    ),
    Factor("gradients with one argument", _both(_gradients, _one_argument), 0, 3, _ARGUMENT),
    Factor("bfloat16", _dtype(torch.bfloat16)),
    Factor("numbers with float16", _both(_dtype(torch.float16), _large_numbers), 0, 3, _NUMBER),
    Factor("numbers with int32", _both(_dtype(torch.int32), _large_numbers), 2, 5, _NUMBER),
    Factor("numbers with bool", _both(_dtype(torch.bool), _one_argument), 0, 3, _ARGUMENT),
    Factor("last size 3", _axis_of(3)),
    Factor("the same operand twice", _same_operand, needs=_TWO_TENSORS),
    Factor("out= of float64", _out(torch.float64)),
    Factor("several arguments, further", _several_arguments, 2, 5, _OPTIONS),
    Factor("one argument, still further", _one_argument, 6, 10, _ARGUMENT),
    Factor("strided", _layout("strided")),
    Factor("empty rows", _axis_of(0)),
    Factor("ramps", _RAMP, 0, 2),
    Factor("integer constants", _both(_dtype(torch.int32), _FULL), 0, 2),
    Factor(
        "dtype= with int64",
        _both(_dtype(torch.int64), _result_dtype(torch.int8)),
        needs=_DTYPE,
    ),
    Factor("broadcast", _broadcast, 0, 2, _TWO_TENSORS),
    Factor("int32", _dtype(torch.int32)),
    Factor("bool, widened", _both(_dtype(torch.bool), _read_as(torch.float64))),
    Factor("float32 with float64", _mixed(torch.float32, torch.float64), needs=_TWO_TENSORS),
    Factor("int64 with float32", _mixed(torch.int64, torch.float32), needs=_TWO_TENSORS),
    Factor("bfloat16 with float16", _mixed(torch.bfloat16, torch.float16), needs=_TWO_TENSORS),
    Factor("float32 with int64", _mixed(torch.float32, torch.int64), needs=_TWO_TENSORS),
    Factor("channels last", _layout("channels last")),
    Factor("first size 1", _axis_of(1, 0)),
    Factor("uint8 in long rows", _both(_dtype(torch.uint8), _axis_of(67))),
    Factor("complex64", _dtype(torch.complex64)),
    Factor("expanded", _expanded),
    Factor(
        "gradients with several arguments", _both(_several_arguments, _gradients), 0, 2, _OPTIONS
    ),
    Factor("dynamic sizes with arguments", _both(_several_arguments, _dynamic), needs=_OPTIONS),
    Factor("one argument, the rest", _one_argument, 10, 16, _ARGUMENT),
    Factor("last size 32", _axis_of(32)),
    Factor("bfloat16 in long rows", _both(_dtype(torch.bfloat16), _axis_of(33))),
    Factor("int16", _dtype(torch.int16)),
    Factor("out= of float32", _out(torch.float32)),
    Factor("no rows", _axis_of(0, 0)),
    Factor("many rows", _axis_of(ROWS * 29, 0)),
    Factor("uint16", _dtype(getattr(torch, "uint16", torch.int8))),
    Factor("uint64", _dtype(getattr(torch, "uint64", torch.int8))),
)
