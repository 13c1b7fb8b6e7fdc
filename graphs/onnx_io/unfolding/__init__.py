"""Unfold a model into the static graph that it runs on its inputs, by the values of a real run.

Branches are taken, loops are unrolled, sizes that depend on data become fixed, and random numbers
become inputs. The nodes that have no rule are run by a compiler, one at a time.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import onnx

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.onnx_io.opaque import (
    RANDOM_OPS,
    STANDARD_DOMAINS,
    all_nodes,
    names_read,
    subgraphs,
)
from tensorhunt.graphs.onnx_io.reader import Reader, inlined
from tensorhunt.graphs.onnx_io.unfolding.control_flow import CONTROL_FLOW, expand
from tensorhunt.graphs.onnx_io.writer import model_bytes, to_model, value_info
from tensorhunt.graphs.operators.schemas import dtype_name
from tensorhunt.graphs.running import bounds_of
from tensorhunt.graphs.tensors import DTYPES, UNKNOWN, Array, TensorType, dtype_of

RunPart = Callable[[Case], Sequence[Array | None]]  # returns nothing if no compiler can run it


@dataclass(frozen=True)
class FileNode:
    """A node of the user's file, with the names that it reads and makes in the unfolded graph."""

    op: str
    reads: set[str] = field(default_factory=set)
    makes: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Unfolded:
    """The static graph that a model runs on its inputs, with the values that unfolding has used."""

    case: Case  # its outputs are the model's, and then the values that decide sizes and branches
    file_nodes: Sequence[FileNode]
    opaque: Mapping[str, Array] = field(default_factory=dict)  # the results of opaque nodes
    noise: Mapping[str, Array] = field(default_factory=dict)  # the results of random nodes
    decisions: Sequence[str] = ()  # the values that sizes and branches have been fixed by


def unfold(case: Case, run_part: RunPart) -> Unfolded:
    """Unfold a case. One without opaque nodes is static already, and stays as it is."""
    if not (case.graph.opaque_nodes or case.source):
        nodes = [FileNode(n.op, {*n.operands}, {*n.outputs}) for n in case.operations]
        return Unfolded(case, nodes)
    model = inlined(onnx.load_model_from_string(model_bytes(case)))
    if not case.graph.opaque_nodes:
        nodes = [FileNode(n.op_type, {*n.input}, {*n.output}) for n in model.graph.node]
        return Unfolded(case, nodes)
    unfolder = _Unfolder(model, case.inputs, run_part)
    flat = unfolder.case(case.origin)
    decisions = [name for name in unfolder.decisions if name in flat.graph.producers]
    return Unfolded(flat, unfolder.file_nodes, unfolder.opaque, unfolder.noise, decisions)


def with_noise_as_inputs(case: Case, noise: Mapping[str, Array]) -> onnx.ModelProto | None:
    """Replace a model's random nodes by inputs. Returns None if one is inside a subgraph."""
    model = inlined(onnx.load_model_from_string(model_bytes(case)))
    body = model.graph
    for node in [node for node in body.node if not noise.keys().isdisjoint(node.output)]:
        body.node.remove(node)
        body.input.extend(value_info(n, TensorType.of(noise[n])) for n in node.output if n)
    return model if noise.keys() <= {value.name for value in body.input} else None


def _numeric_results(part: Case, outputs: Sequence[Array | None]) -> dict[str, Array]:
    """Keep the results for which ONNX infers one of our dtypes. Runtimes return float8 as bits."""
    results = {}
    inferred = onnx.shape_inference.infer_shapes(to_model(part.graph)).graph.output
    for value, array in zip(inferred, outputs, strict=False):
        if array is not None:
            code = value.type.tensor_type.elem_type
            if (dtype := dtype_name(code) if code else dtype_of(array)) in DTYPES:
                results[value.name] = array.astype(dtype)
    return results


class _Unfolder(Reader):
    """An ONNX reader that runs nodes to learn the values on which shapes and branches depend."""

    def __init__(self, model: onnx.ModelProto, inputs: Mapping[str, Array], run: RunPart) -> None:
        super().__init__(model, inputs)
        self._run_part = run
        self._values: dict[str, Array] = {}
        self._is_data: dict[str, bool] = defaultdict(bool, dict.fromkeys(inputs, True))
        self.opaque: dict[str, Array] = {}
        self.noise: dict[str, Array] = {}
        self.decisions: dict[str, None] = {}
        self.file_nodes: list[FileNode] = []
        for proto in all_nodes(model.graph.node):  # copies of a node keep its number
            proto.doc_string = str(len(self.file_nodes))
            self.file_nodes.append(FileNode(proto.op_type))

    def read(self, proto: onnx.NodeProto) -> None:
        if proto.doc_string:
            own = self.file_nodes[int(proto.doc_string)]
            own.reads.update(proto.input, *map(names_read, subgraphs(proto)))
            own.makes.update(filter(None, proto.output))
        if proto.op_type in CONTROL_FLOW and proto.domain in STANDARD_DOMAINS:
            with suppress(InvalidNode):
                return expand(self, proto)
        if proto.op_type in RANDOM_OPS and all(a.name != "seed" for a in proto.attribute):
            seed = int(proto.doc_string) if proto.op_type == "Dropout" else float(proto.doc_string)
            if proto.op_type != "Dropout" or self.opsets[""] >= 12:
                proto.attribute.append(onnx.helper.make_attribute("seed", seed))
        return super().read(proto)

    def bounds(self, name: str) -> Bounds:
        value = self._value(name)
        return Bounds.unknown(self.types[name]) if value is None else Bounds.of(value)

    def static_value(self, name: str) -> Array:
        value = super().static_value(name)
        if self._is_data[name] and name in self.producers and name not in self.decisions:
            self.decisions[name] = None
            self.further_outputs.append(name)
        return value

    def _append(self, node: Node) -> None:
        results = self._run_alone(node) if node.opaque else {}
        if node.op in RANDOM_OPS and results.keys() == {*node.outputs}:
            self.noise |= results
            self.inputs |= results
            self.types |= {name: TensorType.of(value) for name, value in results.items()}
        elif node.opaque:
            self.opaque |= results
            declared = zip(node.outputs, node.opaque.types, strict=True)
            types = tuple(TensorType.of(results[n]) if n in results else t for n, t in declared)
            super()._append(replace(node, opaque=replace(node.opaque, types=types)))
        else:
            wires = {attr: name for attr, name in node.wires.items() if name not in self.decisions}
            super()._append(replace(node, wires=wires))
        reads_data = node.opaque or any(self._is_data[name] for name in node.inputs)
        self._is_data |= dict.fromkeys(
            node.outputs, reads_data and node.op not in ("Shape", "Size")
        )

    def _run_alone(self, node: Node) -> dict[str, Array]:
        """Run an opaque node, together with those that make its sequences and strings."""
        needed, pending = {node.id: node}, list(node.operands)
        fed = {}
        while pending:
            if (name := pending.pop()) in self.constants:
                continue
            if self.types[name] != UNKNOWN:
                fed[name] = self._value(name)
            elif (producer := self.producers[name]).id not in needed:
                needed[producer.id] = producer
                pending += producer.operands
        if any(value is None for value in fed.values()):
            return {}
        assert node.opaque is not None
        open_ = replace(node, opaque=replace(node.opaque, types=(UNKNOWN,) * len(node.outputs)))
        earlier = [other for other in self.nodes if other.id in needed] if len(needed) > 1 else []
        types = {name: self.types[name] for name in fed}
        opset = self.opsets.get("", node.opaque.opset)
        graph = Graph.assemble(types, self.constants, [*earlier, open_], node.outputs, opset)
        part = Case(replace(graph, opset=opset), {name: fed[name] for name in graph.inputs})
        return _numeric_results(part, self._run_part(part))

    def _value(self, name: str) -> Array | None:
        """Compute a value and what it depends on. None stands for one that cannot be computed."""
        values, pending = self._values, [name]
        while pending:
            if (current := pending.pop()) in values:
                continue
            node = self.producers.get(current)
            if node is None or node.opaque:
                sources = (self.inputs, self.constants, self.opaque)
                values[current] = next((s[current] for s in sources if current in s), None)
            elif node.op in ("Shape", "Size"):
                values[current] = super().bounds(current).sample()
            elif missing := [x for x in node.inputs if x and x not in values]:
                pending += [current, *missing]
            else:
                values |= dict.fromkeys(node.outputs)
                with suppress(MayTrap):
                    if all(values[x] is not None for x in node.inputs if x):
                        values |= {n: x.sample() for n, x in bounds_of(node, values).items()}
        return values[name]
