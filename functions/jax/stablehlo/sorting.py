"""Rules for sorts. `lax.sort` takes keys and no comparator, so a comparator becomes keys."""

from __future__ import annotations

import math
from typing import Any

from .operations import Operation, Value
from .patterns import expressions
from .writing import Rule, Writer, as_tuple, call, unless

MOST_COMPARISONS = 2**26


def _canonical(tree: Any) -> Any:
    """JAX compares floats after it has made all zeros alike, and all NaNs."""
    return ("select", ("NE", tree, tree), "nan", ("select", ("EQ", tree, "0.0"), "0.0", tree))


def _comparator(keys: list[Value]) -> Any:
    """Returns the comparator to which JAX lowers a sort by these keys."""
    pairs: list[tuple[str, Any, Any]] = []
    for index, key in enumerate(keys):
        left, right = 2 * index, 2 * index + 1
        if key.kind == "c":
            parts = ("real", "imag")
            pairs += [("_TOTAL", _canonical((p, left)), _canonical((p, right))) for p in parts]
        elif key.kind == "f":
            pairs.append(("_TOTAL", _canonical(left), _canonical(right)))
        else:
            pairs.append(("", left, right))
    tree = None
    for order, *sides in reversed(pairs):
        less = (f"LT{order}", *sides)
        tree = ("or", less, ("and", (f"EQ{order}", *sides), tree)) if tree else less
    return tree


def _ranks(op: Operation, axis: int, writer: Writer) -> str:
    """Counts the elements that precede each one, which is a key for any comparator."""
    (region,), shape = op.regions, op.result.shape
    if math.prod(shape) * shape[axis] > MOST_COMPARISONS:
        raise op.refusal("its comparator is unusual, and its operands are too long to rank")
    less = writer.define("less", region, [[value] for value in region.parameters])
    sides = [
        writer.assign(call("lax.expand_dims", operand, (new_axis,)))
        for operand in writer.each(op.operands)
        for new_axis in (axis + 1, axis)
    ]
    precedes = writer.assign(call(f"jnp.vectorize({less})", *sides))
    return writer.assign(call("jnp.sum", precedes, axis, dtype="np.int32"))


def _sort(op: Operation, writer: Writer) -> str:
    first, count = op.operands[0], len(op.operands)
    axis = op.integer("dimension", -1) % first.rank
    options = {
        "dimension": unless(axis, first.rank - 1),
        "is_stable": unless(op.flag("is_stable"), True),
    }
    (tree,) = expressions(op.regions[0])
    for keys in range(1, count + 1):
        if tree == _comparator(op.operands[:keys]):
            return call("lax.sort", writer.packed(op.operands), **options, num_keys=unless(keys, 1))
    if first.kind != "c" and tree in (("LT", 0, 1), ("GT", 1, 0)):
        return call("lax.sort", writer.packed(op.operands), **options)
    if first.kind != "c" and tree in (("GT", 0, 1), ("LT", 1, 0)):
        key = writer.assign(
            call("lax.neg" if first.kind == "f" else "lax.bitwise_not", writer[first])
        )
    else:
        key = _ranks(op, axis, writer)
    keyed = call("lax.sort", as_tuple([key, *writer.each(op.operands)]), **options)
    return keyed + ("[1]" if count == 1 else "[1:]")


def _top_k(op: Operation, writer: Writer) -> str:
    return call("lax.top_k", writer[op.operands[0]], op.result.shape[-1])


RULES: dict[str, Rule] = {"chlo.top_k": _top_k, "custom_call @mhlo.topk": _top_k, "sort": _sort}
