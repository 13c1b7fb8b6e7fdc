"""Write out the branch that an If takes and the iterations of a Loop or Scan, as plain nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tensorhunt.graphs.errors import require
from tensorhunt.graphs.onnx_io.opaque import names_read, subgraphs
from tensorhunt.graphs.onnx_io.reader import Reader
from tensorhunt.graphs.tensors import UNKNOWN, positive_axis

_MOST_ITERATIONS = 64
_MOST_UNROLLED_NODES = 5000  # the most nodes that one loop may unroll to


class _Expansion:
    """Feeds the reader the nodes that stand for one If, Loop or Scan. Raises `InvalidNode`."""

    def __init__(self, reader: Reader, proto: onnx.NodeProto) -> None:
        self._reader, self._proto = reader, proto
        self._attrs = {a.name: helper.get_attribute_value(a) for a in proto.attribute}

    def branch(self) -> None:
        taken = "then_branch" if self._holds(self._proto.input[0]) else "else_branch"
        self._return(self._call(self._attrs[taken], []))

    def loop(self) -> None:
        limit, condition, *carried = self._proto.input
        count = int(self._reader.static_value(limit).item()) if limit else np.inf
        going, scanned = condition or self._constant(True), list[list[str]]()
        while len(scanned) < count and (not condition or self._holds(going)):
            self._require_room(len(scanned), [*carried, *(scanned[-1] if scanned else ())])
            arguments = [self._constant(len(scanned)), going, *carried]
            going, *results = self._call(self._attrs["body"], arguments, len(scanned))
            carried = results[: len(carried)]
            scanned.append(results[len(carried) :])
        require(scanned, "the shapes of a loop's results are open if it never runs")
        self._return([*carried, *(self._stack(parts, 0) for parts in zip(*scanned, strict=True))])

    def scan(self) -> None:
        require(self._reader.opsets[""] >= 9, "an older Scan has a batch axis")
        inputs, count = self._proto.input, self._attrs["num_scan_inputs"]
        carried, sources, scanned = inputs[:-count], inputs[-count:], list[list[str]]()
        axes, backwards = (self._each(f"scan_input_{key}", count) for key in ("axes", "directions"))
        first = self._reader.types[sources[0]]
        steps = first.shape[positive_axis(axes[0], first.rank)]
        for step in range(steps):
            self._require_room(step, [*carried, *(scanned[-1] if scanned else ())])
            at = (self._constant(-1 - step if back else step) for back in backwards)
            slices = [self._add("Gather", [x, i], axis=a) for x, i, a in zip(sources, at, axes)]  # noqa: B905
            results = self._call(self._attrs["body"], [*carried, *slices], step)
            carried = results[: len(carried)]
            scanned.append(results[len(carried) :])
        require(scanned, "the shapes of a scan's results are open if it never runs")
        columns = list(zip(*scanned, strict=True))
        axes, backwards = (
            self._each(f"scan_output_{k}", len(columns)) for k in ("axes", "directions")
        )
        ordered = [c[::-1] if back else c for c, back in zip(columns, backwards, strict=True)]
        self._return([*carried, *map(self._stack, ordered, axes)])

    def _each(self, attribute: str, count: int) -> Sequence[int]:
        return list(self._attrs.get(attribute, [0] * count))

    def _holds(self, condition: str) -> bool:
        return bool(self._reader.static_value(condition).all())

    def _require_room(self, iterations: int, latest: Sequence[str]) -> None:
        """Raise `InvalidNode` if a loop is too long. Its iterations so far stay, to be judged."""
        nodes = iterations * len(self._attrs["body"].node)
        if is_long := iterations == _MOST_ITERATIONS or nodes > _MOST_UNROLLED_NODES:
            self._reader.further_outputs += (n for n in latest if self._reader.types[n] != UNKNOWN)
        require(not is_long, "the loop is too long to unroll")

    def _call(self, body: onnx.GraphProto, arguments: Sequence[str], turn: int = 0) -> list[str]:
        """Read a subgraph's nodes, and return the names of its results."""
        reader, suffix = self._reader, f"@{turn}" if turn else ""
        names = dict(zip((value.name for value in body.input), arguments, strict=False))
        for tensor in (tensor for tensor in body.initializer if tensor.name not in names):
            own = reader.fresh_name(tensor.name + suffix)
            names[tensor.name] = reader.constant(own, numpy_helper.to_array(tensor))
        made = (name for node in body.node for name in node.output if name)
        names |= {name: reader.fresh_name(name + suffix) for name in made}
        reader.needed.update(names.get(name, name) for name in names_read(body))
        for node in body.node:
            (copy := onnx.NodeProto()).CopyFrom(node)
            _rename(copy, names)
            reader.read(copy)
        return [names.get(value.name, value.name) for value in body.output]

    def _constant(self, value: int | bool) -> str:
        return self._reader.constant(self._fresh_name(), np.array(value))

    def _fresh_name(self) -> str:
        return self._reader.fresh_name(f"{self._proto.op_type}_{len(self._reader.types)}")

    def _add(self, op: str, operands: Sequence[str], name: str = "", **attrs: Any) -> str:
        name, owner = name or self._fresh_name(), self._proto.doc_string
        self._reader.read(helper.make_node(op, operands, [name], doc_string=owner, **attrs))
        return name

    def _stack(self, parts: Sequence[str], axis: int) -> str:
        if self._reader.opsets[""] < 13:
            rows = [self._add("Unsqueeze", [part], axes=[axis]) for part in parts]
        else:
            axes = self._reader.constant(self._fresh_name(), np.array([axis]))
            rows = [self._add("Unsqueeze", [part, axes]) for part in parts]
        return self._add("Concat", rows, axis=axis)

    def _return(self, results: Sequence[str]) -> None:
        for name, result in zip(self._proto.output, results, strict=False):
            self._add("Identity", [result], name)


def _rename(proto: onnx.NodeProto, names: Mapping[str, str]) -> None:
    for values in (proto.input, proto.output):
        values[:] = [names.get(name, name) for name in values]
    for body in subgraphs(proto):
        own = {value.name for value in (*body.input, *body.initializer)}
        own.update(name for node in body.node for name in node.output)
        outer = {old: new for old, new in names.items() if old not in own}
        for node in body.node:
            _rename(node, outer)
        for value in body.output:
            value.name = outer.get(value.name, value.name)


CONTROL_FLOW = {"If": _Expansion.branch, "Loop": _Expansion.loop, "Scan": _Expansion.scan}


def expand(reader: Reader, proto: onnx.NodeProto) -> None:
    """Have the reader read what an If, Loop or Scan does on its inputs, or raise `InvalidNode`."""
    CONTROL_FLOW[proto.op_type](_Expansion(reader, proto))
