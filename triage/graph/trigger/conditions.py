"""List what is unusual about a small graph, each with the edits that would make it usual."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.retyping import retyped
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.operators.schemas import BASE_OPSET, NEWEST_OPSET, schema
from tensorhunt.graphs.tensors import FLOATS, UNSIGNED, Array, Shape, dtype_of

Edit = Callable[[], Case]  # may raise `InvalidNode`

_ORDERED = ("Div", "Pow", "Sub")
_USUAL_NUMBERS = (2, 1, 0.5, 3)
_USUAL_SIZE = 3
_LARGEST_USUAL = 1000
_SHAPE_ATTRS = ("shape", "sizes")


@dataclass(frozen=True)
class Condition:
    """One property of a case, with edits that take it away."""

    key: str  # equal for the same property of another case; empty if it tells no faults apart
    clause: str  # says that the case has it
    noun: str  # says what the edits change; empty if the case is no more usual after them
    edits: Sequence[Edit]
    is_degenerate: bool = False
    attribute: str = ""  # such as "keepdims=0", if it is one
    large_integers: str = ""  # the dtype, if it is a value that 32 bits cannot hold

    @property
    def name(self) -> str:
        """The name under which it is tried only once. A size can change again, so has its noun."""
        return self.clause if self.key else self.noun


Finder = Callable[[Case], Iterator[Condition]]


def operand_orders(case: Case) -> Iterator[Condition]:
    for node in case.graph.nodes:
        if node.op in _ORDERED and len({*node.inputs}) == 2:
            swapped = partial(_with_node, case, replace(node, inputs=node.inputs[::-1]))
            first = case.graph.producers.get(node.inputs[0])
            source = f"comes from {first.op}" if first else "is an input or a constant"
            clause = f"{node.op}'s first operand {source}"
            yield Condition(f"{node.op} order", clause, "", [swapped])


def numbers(case: Case) -> Iterator[Condition]:
    """List the operands that a pass may take for constants, or for certain numbers."""
    for name, value in _leaves(case).items():
        key, role = _role(case, name)
        usual = (n for n in _USUAL_NUMBERS if dtype_of(value) in FLOATS or n == int(n))
        others = [np.full_like(value, n) for n in usual] if value.size == 1 else []
        if name in case.graph.constants:
            clause = f"{role} is {value.ravel()[0]!s}" if others else ""
        else:
            clause, others = f"{role} is not a constant", [value, *others]
        if others and clause:
            edits = [partial(_with_constant, case, name, other) for other in others]
            yield Condition(f"{key} value", clause, "", edits)


def inner_outputs(case: Case) -> Iterator[Condition]:
    graph = case.graph
    for name in (name for name in graph.outputs if name in graph.producers):
        if graph.consumers[name]:
            edit = partial(case.edited, outputs=[n for n in graph.outputs if n != name])
            clause = f"the result of {graph.producers[name].op} is also an output"
            yield Condition("inner output", clause, "which values are outputs", [edit])


def setting(key: str, value: object) -> str:
    """Write an attribute with its value, as in "strides=[2]"."""
    shown = list(value) if isinstance(value, tuple) else value
    return f"{key}={f'{shown:g}' if type(shown) is float else shown}"


def attributes(case: Case) -> Iterator[Condition]:
    for node in (node for node in case.graph.nodes if not node.opaque):
        for key, value in node.attrs.items():
            if key not in node.wires and value != OPERATORS[node.op].defaults[key]:
                rest = {other: kept for other, kept in node.attrs.items() if other != key}
                edit = partial(_with_node, case, replace(node, attrs=rest))
                shown = setting(key, value)
                clause = f"{node.op} has {shown}"
                if key not in ("axes", "perm", *_SHAPE_ATTRS) or not value:
                    yield Condition(f"{node.label}.{key}", clause, key, [edit], attribute=shown)


def opset(case: Case) -> Iterator[Condition]:
    if case.graph.opset != case.graph.usual_opset:
        clause, edit = f"the opset is {case.graph.opset}", partial(case.edited, opset=BASE_OPSET)
        yield Condition("opset", clause, "the opset", [edit])


def dtypes(case: Case) -> Iterator[Condition]:
    for old in dict.fromkeys(dtype_of(value) for value in _leaves(case).values()):
        if old not in ("float32", "bool"):
            plainer = ["float32"] if old in (*FLOATS, "int32") else ["float32", "int32"]
            edits = [partial(_retyped, case, old, new) for new in plainer]
            yield Condition("dtype", f"the dtype is {old}", "the dtype", edits)


def empty_tensors(case: Case) -> Iterator[Condition]:
    if empty := [name for name, value in _leaves(case).items() if not value.size]:
        clause = f"{_role(case, empty[0])[1]} is empty"
        yield Condition("empty", clause, "empty tensors", _resizings(case, {0: _USUAL_SIZE}), True)


def ranks(case: Case) -> Iterator[Condition]:
    for name, value in _leaves(case).items():
        key, role = _role(case, name)
        if name in case.graph.constants and value.size == 1 and value.ndim:
            edit = partial(case.with_leaves, {name: value.reshape(())})
            clause = f"{role} has one element but rank {value.ndim}"
            yield Condition(f"{key} rank", clause, "the constants' ranks", [edit])
        elif value.ndim == 1 and key.startswith(("MatMul", "Einsum")):
            edits = [partial(case.with_leaves, {name: np.expand_dims(value, at)}) for at in (0, 1)]
            yield Condition(f"{key} rank", f"{role} is a vector", "the ranks", edits)
    scalars = [name for name, x in _leaves(case).items() if name in case.inputs and not x.ndim]
    if scalars and not any(value.ndim for value in case.inputs.values()):
        groups = dict.fromkeys([tuple(scalars), tuple(scalars[:1])])
        shapes = (dict.fromkeys(group, (_USUAL_SIZE,)) for group in groups)
        edits = [partial(_reshaped, case, new, {}, seed) for new in shapes for seed in (None, 0)]
        yield Condition("scalar", "the input is a scalar", "the ranks", edits, True)


def sizes(case: Case) -> Iterator[Condition]:
    leaves = _leaves(case)
    for name, value in leaves.items():
        reader = case.graph.consumers[name][:1]
        result = case.graph.types[reader[0].id].shape if reader else ()
        if value.ndim and value.shape[-1] == 1 < (*result[-1:], 1)[0]:
            shapes = {name: (*value.shape[:-1], result[-1])}
            edits: list[Edit] = [partial(_reshaped, case, shapes, {}, seed) for seed in (None, 0)]
            key, role = _role(case, name)
            yield Condition(f"{key} broadcast", f"{role} is broadcast", "broadcasting", edits)
    found = {size for name, x in leaves.items() if name in case.inputs for size in x.shape}
    if 1 in found:
        edits = _resizings(case, {1: max(*found, 2) + 1})
        yield Condition("size 1", "a dimension has size 1", "the sizes", edits, True)
    for size in sorted(found - {0, 1})[-1:]:
        edits = _resizings(case, {size: size + 2})
        yield Condition("", f"a dimension has size {size}", "the sizes", edits)


def values(case: Case) -> Iterator[Condition]:
    inputs = {name: value for name, value in _leaves(case).items() if name in case.inputs}
    held = [value.astype(float).ravel() for value in inputs.values() if dtype_of(value) != "bool"]
    if (flat := np.concatenate([[], *held])).size:
        edits = [
            partial(_reshaped, case, {n: x.shape for n, x in inputs.items()}, {}, s)
            for s in (0, 1, 2)
        ]
        with np.errstate(divide="ignore"):
            oddest = flat[np.argmax(np.nan_to_num(abs(np.log(abs(flat) + (flat == 0))), nan=1e9))]
        is_extreme = not 1 / _LARGEST_USUAL <= abs(oddest) <= _LARGEST_USUAL and oddest != 0
        shown = f"{oddest:.0f}" if 1 <= abs(oddest) <= 2**32 else f"{oddest:.3g}"
        clause = (
            f"an input holds {shown}" if is_extreme else "the inputs are these, and not random ones"
        )
        wide = (dtype_of(x) for x in inputs.values() if dtype_of(x) in ("int64", "uint64"))
        large = next(wide, "") if abs(oddest) > 2**32 else ""
        yield Condition("", clause, "the values", edits, bool(is_extreme), large_integers=large)


# The most telling first. Those that make a case more usual are applied in this order too.
FINDERS: Sequence[Finder] = (
    *(inner_outputs, attributes, operand_orders, numbers, opset, dtypes, empty_tensors, ranks),
    *(sizes, values),
)


def _leaves(case: Case) -> dict[str, Array]:
    """Select the inputs and constants that nodes read as data, and not as a shape."""
    data = {name for node in case.graph.nodes if not node.opaque for name in node.inputs}
    return {name: value for name, value in case.leaves.items() if name in data}


def _role(case: Case, name: str) -> tuple[str, str]:
    """Name a leaf by its first reader and ONNX's name for that operand, as a key and as words."""
    node = next(node for node in case.graph.consumers[name] if name in node.inputs)
    found = schema(node.op, NEWEST_OPSET)
    position = OPERATORS[node.op].positions(node.inputs, "").index(name)
    formal = found.inputs[min(position, len(found.inputs) - 1)].name if found else "operand"
    words = (
        "exponent"
        if (node.op, position) == ("Pow", 1)
        else re.sub(r"Inputs|data_0", "operand", formal)
    )
    return f"{node.op} {position}", f"{node.op}'s {words}"


def _with_node(case: Case, new: Node) -> Case:
    return case.edited(nodes=[new if node.id == new.id else node for node in case.graph.nodes])


def _with_constant(case: Case, name: str, value: Array) -> Case:
    inputs = {other: kept for other, kept in case.inputs.items() if other != name}
    return case.edited(inputs=inputs, constants={**case.graph.constants, name: value})


def _retyped(case: Case, old: str, new: str) -> Case:
    with np.errstate(all="ignore"):
        changed = {n: x.astype(new) for n, x in _leaves(case).items() if dtype_of(x) == old}
    return case.with_leaves(changed, lambda node: retyped(node, {old: new}))


def _resizings(case: Case, sizes: Mapping[int, int]) -> list[Edit]:
    """Change all dimensions of one size: in inputs and larger constants, or in inputs only."""
    leaves = {n: x for n, x in _leaves(case).items() if n in case.inputs or x.size != 1}
    everywhere = {name: tuple(sizes.get(n, n) for n in x.shape) for name, x in leaves.items()}
    inputs = {name: shape for name, shape in everywhere.items() if name in case.inputs}
    options = [everywhere] if inputs == everywhere else [everywhere, inputs]
    return [partial(_reshaped, case, new, sizes, seed) for new in options for seed in (None, 0)]


def _reshaped(
    case: Case, shapes: Mapping[str, Shape], sizes: Mapping[int, int], seed: int | None
) -> Case:
    """Give leaves new shapes, filled with their old values, or with a seed with ordinary ones."""
    rng = np.random.default_rng(seed or 0)

    def filled(name: str, old: Array) -> Array:
        if old.size and (seed is None or name not in case.inputs):
            return np.resize(old, shapes[name])
        least = 1 if dtype_of(old) in UNSIGNED or seed == 1 else -6
        drawn = np.asarray(rng.choice([n for n in range(least, 8) if n], shapes[name]))
        if dtype_of(old) == "bool":
            return np.asarray(drawn > 0)
        return np.asarray(drawn / 4 if dtype_of(old) in FLOATS else drawn, old.dtype)

    def resized(node: Node) -> Node:
        keys = (key for key in _SHAPE_ATTRS if key in node.attrs and key not in node.wires)
        new = {key: tuple(sizes.get(n, n) for n in node.attrs[key]) for key in keys}
        return replace(node, attrs={**node.attrs, **new})

    return case.with_leaves({name: filled(name, case.leaves[name]) for name in shapes}, resized)
