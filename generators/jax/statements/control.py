"""Branches and loops, with the odd bounds and states that the loop passes must get right."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import numpy as np

from ...building.builder import Rejected
from ...building.outline import list_of, tuple_of
from .. import arrays
from ..builder import Builder, InnerFunction, Value, example
from . import elementwise

_MOST_ITERATIONS = 12
_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "!=": operator.ne,
}
_STEPS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv}


def branches(b: Builder) -> None:
    x = b.operand()
    operands = [x, *([b.operand(reuse=0.7)] if b.chance(0.4) else [])]
    count = b.one_of(2, 2, 2, 3, 4, 1)
    selector = _predicate(b) if count == 2 else b.index(count - 1)
    names, functions, results = [], [], operands[: b.one_of(1, 2)]
    for _ in range(count):
        with b.function(*operands) as g:
            functions.append(g.returning(tuple_of(_next_state(b, g, g.parameters[: len(results)]))))
        names.append(g.name)
        b.statements.append(g.name)  # the next branch needs another name
    del b.statements[-count:]
    call, choices = ("cond", names) if count == 2 else ("switch", [list_of(names)])
    b.compute(f"lax.{call}({', '.join(map(str, [selector, *choices, *operands]))})", *functions)


def _predicate(b: Builder) -> str:
    if b.chance(0.5):
        return f"{b.index(3)} > 1"
    return f"jnp.{b.one_of('any', 'all')}({elementwise.comparison(b)})"


def _next_state(b: Builder, g: InnerFunction, state: Sequence[Value]) -> list[str]:
    """Write a body. A part of the state may be computed, stay, be reset, or swap with another."""
    results = []
    for value in state:
        alike = [other for other in b.values if other.is_like(value)]
        if b.chance(0.3 if len(state) > 1 else 0.08):
            results.append(b.rng.choice(alike).name)
            continue
        b.subject = value
        b.add_inner_statements(b.one_of(1, 1, 2, 3))
        result = b[g.result_like(value)]
        if b.chance(0.3):
            result = elementwise.combination(b, value, result)
        results.append(result.name)
    return results


def _state(b: Builder) -> list[Value]:
    first = b.operand()
    others = [b.like(first) if b.chance(0.7) else b.operand() for _ in range(b.one_of(0, 0, 1, 2))]
    return [first, *others]


def _use_counter(b: Builder, counter: Value, state: Value) -> None:
    """Offer a loop's counter as an index, and now and then as a value too."""
    b.numbers.append(counter.name)
    b.usable.remove(counter.name)
    if b.chance(0.4):
        b.let(f"jnp.full_like({state}, {counter})")


def _bound(b: Builder, number: int, dtype: str) -> str:
    if b.chance(0.75):
        return f"jnp.{dtype}({number})"
    return b.argument(arrays.given_values(number, dtype)).name


def _unpacking(g: InnerFunction, results: list[str], fixed: int = 0) -> str:
    """Write a body that takes its state as one tuple, after so many other parameters."""
    names = list(map(str, g.parameters))
    header = f"def {g.name}({', '.join([*names[:fixed], 'state'])}):"
    body = g.returning(tuple_of(results)).partition("\n")[2]
    return f"{header}\n    {tuple_of(names[fixed:])[1:-1]} = state\n{body}"


def fori_loop(b: Builder) -> None:
    state, dtype = _state(b), b.palette.index_dtype
    low = b.one_of(0, 0, 0, 1, 2, 0 if dtype.startswith("u") else -2)
    high = max(low + b.one_of(0, 1, 1, 2, 3, 4, 5, 7, -1), min(low, 0))
    is_static = dtype == "int32" and not b.palette.has_x64 and b.chance(0.6)
    bounds = f"{low}, {high}" if is_static else f"{_bound(b, low, dtype)}, {_bound(b, high, dtype)}"
    unroll = f", unroll={b.one_of(2, 3, True)}" if is_static and b.chance(0.25) else ""
    with b.function(example(low, dtype), *state) as g:
        counter, *own = g.parameters
        _use_counter(b, counter, own[0])
        body = _unpacking(g, _next_state(b, g, own), fixed=1)
    b.compute(f"lax.fori_loop({bounds}, {g.name}, {tuple_of(state)}{unroll})", body)


def while_loop(b: Builder) -> None:
    state, dtype = _state(b), b.palette.index_dtype
    first, test, bound, change, amount = b.attempt(lambda: _counting(b, dtype), 30)
    start, limit = _bound(b, first, dtype), _bound(b, bound, dtype)
    mirrored = test.translate(str.maketrans("<>", "><"))
    condition = b.one_of(f"state[0] {test} {limit}", f"{limit} {mirrored} state[0]")
    if b.chance(0.15):
        condition = (
            f"({condition}) & jnp.{b.one_of('any', 'all')}(state[-1] != {b.one_of(0, 1, 3)})"
        )
    # XLA merges further counters with the first, and computes them from the number of iterations.
    others = [b.rng.randint(0, 5) for _ in range(b.one_of(0, 0, 1, 2))]
    with b.function(*(example(number, dtype) for number in (first, *others)), *state) as g:
        counters, own = g.parameters[: 1 + len(others)], g.parameters[1 + len(others) :]
        for counter in counters:
            _use_counter(b, counter, own[0])
        steps = [f"{change} {amount}", *(b.one_of("+ 1", "+ 3", "- 2", "* 2") for _ in others)]
        counted = (f"{counter} {step}" for counter, step in zip(counters, steps))
        body = _unpacking(g, [*counted, *_next_state(b, g, own)])
    initial = tuple_of([start, *(_bound(b, number, dtype) for number in others), *state])
    b.compute(f"lax.while_loop(lambda state: {condition}, {g.name}, {initial})", body)


def _counting(b: Builder, dtype: str) -> tuple[int, str, int, str, int]:
    """Draw a start, a test, a bound and a step that end a loop soon. Unsigned counters may wrap."""
    limits = np.iinfo(dtype)
    origin = b.one_of(0, 0, 0, 0, limits.max - 12, limits.min + 6, limits.max // 2)
    first, bound = (origin + b.rng.randint(-6, 12) for _ in range(2))
    test, change = b.rng.choice(list(_TESTS)), b.one_of("+", "+", "+", "-", "-", "*", "//")
    amount, counter = b.one_of(1, 1, 2, 2, 3, 5, 7), first
    for iteration in range(_MOST_ITERATIONS):
        if not (limits.min <= min(counter, bound) and max(counter, bound) <= limits.max):
            break
        if not _TESTS[test](counter, bound):
            if iteration or b.chance(0.05):
                return first, test, bound, change, amount
            break
        counter = _STEPS[change](counter, amount)
        if limits.min == 0:
            counter %= limits.max + 1
    raise Rejected


def scan(b: Builder) -> None:
    xs = b.operand(lambda x: x.rank and x.shape[0] <= _MOST_ITERATIONS)
    item = example(xs.elements[0], xs.dtype)
    carry = b.operand(shape=item.shape, dtype=xs.dtype, reuse=0.5) if b.chance(0.7) else b.operand()
    keywords = [", reverse=True"] if b.chance(0.3) else []
    keywords += [f", unroll={b.one_of(2, 3, True)}"] if b.chance(0.25) else []
    with b.function(carry, item) as g:
        own, x = g.parameters
        start = elementwise.combination(b, own, x) if own.is_like(x) else own
        (result,) = _next_state(b, g, [start])
        body = g.returning(f"{result}, {b.one_of(result, own.name, b.one_recent(b.usable))}")
    b.compute(f"lax.scan({g.name}, {carry}, {xs}{''.join(keywords)})", body)
