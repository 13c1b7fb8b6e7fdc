"""The recurrent operators RNN, GRU and LSTM.

Worst-case bounds would grow tenfold with each step, although the errors of a real run die away. So
these bounds are estimated: the recurrence runs in float64, and a few more times with every sum and
activation disturbed by the error that is allowed to it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.bounds.floats import library_error
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.registry import operator
from tensorhunt.graphs.tensors import Array, TensorType, precision

State = tuple[Array, ...]  # the hidden state, and for an LSTM the cell state

_DISTURBED_RUNS = 3
_MARGIN = 12  # the half-width of the bounds, in units of the disturbed runs' spread
_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "Relu": lambda x: np.maximum(x, 0),
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Tanh": np.tanh,
}
_USUAL = {"RNN": ("Tanh",), "GRU": ("Sigmoid", "Tanh"), "LSTM": ("Sigmoid", "Tanh", "Tanh")}
_GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
_ATTRIBUTES = {"activations": None, "direction": "forward", "hidden_size": None, "layout": 0}
_OWN_ATTRIBUTES = {"RNN": {}, "GRU": {"linear_before_reset": 0}, "LSTM": {"input_forget": 0}}


@dataclass(frozen=True)
class _Cell:
    """One direction of a recurrent layer, in a run that is disturbed by `noise` or not at all."""

    recurrence: Array
    bias: Array  # the bias that goes with the recurrence's weights
    peepholes: Array
    activations: Sequence[str]
    linear_before_reset: bool
    dtype: str
    noise: Callable[[Array], Array]  # a random error of the given size

    def product(self, x: Array, weights: Array, bias: Array) -> Array:
        size = np.sqrt(x**2 @ weights.T**2) + np.abs(bias)
        steps = np.sqrt(x.shape[-1] + 1)
        return x @ weights.T + bias + self.noise(precision(self.dtype).eps * steps * size)

    def recurred(self, state: Array, gates: slice = slice(None)) -> Array:
        return self.product(state, self.recurrence[gates], self.bias[gates])

    def activated(self, position: int, x: Array) -> Array:
        y = _ACTIVATIONS[self.activations[position]](x)
        return y + self.noise(library_error(self.dtype) / 2 * (1 + np.abs(y)))

    def rnn(self, fed: Array, hidden: Array) -> State:
        return (self.activated(0, fed + self.recurred(hidden)),)

    def gru(self, fed: Array, hidden: Array) -> State:
        gates, last = slice(2 * hidden.shape[-1]), slice(2 * hidden.shape[-1], None)
        update, reset = np.hsplit(
            self.activated(0, fed[:, gates] + self.recurred(hidden, gates)), 2
        )
        if self.linear_before_reset:
            recurred = reset * self.recurred(hidden, last)
        else:
            recurred = self.recurred(reset * hidden, last)
        return ((1 - update) * self.activated(1, fed[:, last] + recurred) + update * hidden,)

    def lstm(self, fed: Array, hidden: Array, cell: Array) -> State:
        taken, shown, kept, new = np.hsplit(fed + self.recurred(hidden), 4)
        for_taken, for_shown, for_kept = np.split(self.peepholes, 3)
        taken, kept = taken + for_taken * cell, kept + for_kept * cell
        cell = self.activated(0, kept) * cell + self.activated(0, taken) * self.activated(1, new)
        return self.activated(0, shown + for_shown * cell) * self.activated(2, cell), cell


def _type_rule(op: str, *operands: TensorType | None, **attrs: Any) -> tuple[TensorType, ...]:
    x, _, recurrence, *_ = operands
    require(x and recurrence and x.rank == recurrence.rank == 3 and x.size, "an operand is invalid")
    assert x is not None and recurrence is not None
    require(not attrs["layout"] and not attrs.get("input_forget"), "no rule for this form")
    directions = 2 if attrs["direction"] == "bidirectional" else 1
    activations = attrs["activations"] or _USUAL[op] * directions
    require(set(activations) <= set(_ACTIVATIONS), "no rule for this activation")
    require(len(activations) >= len(_USUAL[op]) * directions, "an activation is missing")
    (steps, batch, width), hidden = x.shape, recurrence.shape[2]
    rows, state = _GATES[op] * hidden, (directions, batch, hidden)
    shapes = [(directions, rows, width), (directions, rows, hidden), (directions, 2 * rows)]
    shapes += [(batch,), state, state, (directions, 3 * hidden)]
    fitting = zip(operands[1:], shapes, strict=False)
    require(all(given.shape == shape for given, shape in fitting if given), "a shape does not fit")
    return x.with_shape((steps, *state)), *[x.with_shape(state)] * (2 if op == "LSTM" else 1)


def _run(
    op: str, operands: Sequence[Bounds | None], noise: Callable[[Array], Array], **attrs: Any
) -> list[Array]:
    """Compute all results in float64, from operands that `noise` moves within their bounds."""
    given: list[Any] = [
        x and (x.middle + noise(x.radius) if x.is_float else x.lo) for x in operands
    ]
    x, weights, recurrence, bias, lengths, *starts, peepholes = given + [None] * (8 - len(given))
    assert operands[0] is not None
    (steps, batch, _), (directions, rows, hidden) = x.shape, recurrence.shape
    lengths = np.full(batch, steps) if lengths is None else lengths
    usual, results = _USUAL[op], []
    for side in range(directions):
        first, second = np.split(np.zeros(2 * rows) if bias is None else bias[side], 2)
        cell = _Cell(
            recurrence[side],
            second,
            np.zeros(3 * hidden) if peepholes is None else peepholes[side],
            (attrs["activations"] or usual * directions)[side * len(usual) :],
            bool(attrs.get("linear_before_reset")),
            operands[0].dtype,
            noise,
        )
        fed, outputs = cell.product(x, weights[side], first), np.zeros((steps, batch, hidden))
        state = [np.zeros((batch, hidden)) if s is None else s[side] for s in starts]
        state = state if op == "LSTM" else state[:1]
        for step in range(steps)[:: -1 if side or attrs["direction"] == "reverse" else 1]:
            running, new = (step < lengths)[:, None], getattr(cell, op.lower())(fed[step], *state)
            state = [np.where(running, *pair) for pair in zip(new, state, strict=True)]
            outputs[step] = np.where(running, state[0], 0)
        results.append([outputs, *state])
    stacked = zip(*results, strict=True)
    return [np.stack(sides, 0 if position else 1) for position, sides in enumerate(stacked)]


def _bounds_rule(op: str, *operands: Bounds | None, **attrs: Any) -> tuple[Bounds, ...]:
    x, lengths, rng = operands[0], (*operands, None, None)[4], np.random.default_rng(0)
    assert x is not None

    def noise(size: Array) -> Array:
        return size * rng.uniform(-1, 1, size.shape) if size.any() else size

    exact = _run(op, operands, lambda size: 0, **attrs)
    disturbed = [_run(op, operands, noise, **attrs) for _ in range(_DISTURBED_RUNS)]
    is_free: Array = any(
        operand.free.any() or np.isnan(operand.lo).any() for operand in filter(None, operands)
    )
    if lengths:  # ONNX does not say what a sequence without steps gives
        is_free |= np.any((lengths.lo != lengths.hi) | (lengths.lo < 1) | (lengths.lo > x.shape[0]))
    results = []
    for value, *others in zip(exact, *disturbed, strict=True):
        spread = np.max(np.abs(np.array(others) - value), 0)
        error = _MARGIN * np.maximum(spread, np.sqrt(np.mean(spread**2, -1, keepdims=True)))
        free = is_free | ~np.isfinite(value + error)
        results.append(Bounds.between(x.dtype, value - error, value + error, free))
    return tuple(results)


for _op, _own in _OWN_ATTRIBUTES.items():
    operator(_op, partial(_type_rule, _op), shared=_ATTRIBUTES | _own)(partial(_bounds_rule, _op))
