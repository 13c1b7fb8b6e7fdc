"""Turn a valid ONNX model and its inputs into a case."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import onnx
import onnx.inliner
from onnx import helper, numpy_helper

from graphs.bounds import Bounds
from graphs.case import Case
from graphs.errors import InvalidNode, MayTrap, UserError, require
from graphs.graph import OMITTED, Graph, Node
from graphs.onnx_io import limits
from graphs.onnx_io.folding import FOLDED, fold
from graphs.onnx_io.legacy import upgrade
from graphs.onnx_io.opaque import declared_type, opaque_node, read_by
from graphs.operators import OPERATORS
from graphs.operators.schemas import BASE_OPSET, DTYPE_ATTRIBUTES, dtype_name
from graphs.reference import evaluate_node
from graphs.tensors import DTYPES, UNKNOWN, Array, TensorType

_STANDARD = ("", "ai.onnx")


def from_model(model: onnx.ModelProto, inputs: Mapping[str, Array], origin: str = "user") -> Case:
    """The inputs fix every shape. A node that we have no rule for becomes opaque."""
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    reader = _Reader(model, inputs)
    for proto in model.graph.node:
        reader.read(proto)
    fed = {name: reader.types[name] for name in inputs}
    outputs: list[str] = []
    for output in model.graph.output:
        outputs.append(reader.repeated(output.name) if output.name in outputs else output.name)
    for name in reader.constants.keys() & outputs:
        if (dtype := reader.types[name].dtype) not in DTYPES:
            raise UserError(f"output {name!r} is of type {dtype}; we take {', '.join(DTYPES)}")
    opset = reader.opsets.get("", BASE_OPSET)
    graph = Graph.assemble(fed, reader.constants, reader.nodes, outputs, opset)
    return Case(graph, {name: inputs[name] for name in graph.inputs}, origin)


class _Reader:
    def __init__(self, model: onnx.ModelProto, inputs: Mapping[str, Array]) -> None:
        body = model.graph
        self.opsets = {_domain(entry.domain): entry.version for entry in model.opset_import}
        self.opset = max(self.opsets.get("", 0), BASE_OPSET)
        self.declared = {v.name: declared_type(v.type) for v in (*body.value_info, *body.output)}
        self.taken = {name for proto in body.node for name in proto.output}
        self.inputs = inputs
        self.needed = {*read_by(body), *(output.name for output in body.output)}
        self.types = {name: TensorType.of(value) for name, value in inputs.items()}
        self.constants: dict[str, Array] = {}
        self.nodes: list[Node] = []
        self.producers: dict[str, Node] = {}
        self.known: dict[str, Bounds] = {}
        if body.sparse_initializer:
            raise UserError("the model has sparse weights; convert them to dense ones")
        for tensor in body.initializer:
            if tensor.name not in inputs:
                self.constant(tensor.name, numpy_helper.to_array(tensor))

    def read(self, proto: onnx.NodeProto) -> None:
        try:
            require(proto.domain in _STANDARD, "not a standard operator")
            if proto.op_type in FOLDED:
                self.constant(proto.output[0], fold(proto, [self.static(n) for n in proto.input]))
                return
            attrs = {a.name: _attribute_value(a) for a in proto.attribute if _is_set(a)}
            outputs = tuple(name for name in proto.output if name != OMITTED)
            require(outputs == tuple(proto.output[: len(outputs)]), "a result is skipped")
            require(all(self.types[n] != UNKNOWN for n in proto.input if n), "unknown operands")
            node = Node(proto.op_type, tuple(proto.input), outputs, attrs)
            for step in upgrade(node, self.opsets[""], self):
                self._append(self._with_statics(step))
        except InvalidNode:
            self._append(opaque_node(proto, self.opsets, self.types, self.declared, self.bounds))

    def constant(self, name: str, value: Array) -> str:
        self.constants[name] = value
        self.types[name] = TensorType.of(value)
        return name

    def repeated(self, name: str) -> str:
        """Another name for a value: outputs are told apart by theirs."""
        self.read(helper.make_node("Identity", [name], [other := self.fresh(name)]))
        return other

    def fresh(self, stem: str) -> str:
        while stem in self.taken or stem in self.types:
            stem += "_"
        self.taken.add(stem)
        return stem

    def bounds(self, name: str) -> Bounds:
        """Evaluate just what this value needs, which for a shape is next to nothing."""
        pending = [name]
        while pending:
            current = pending.pop()
            if current in self.known:
                continue
            node = self.producers.get(current)
            if node is None:
                leaves = self.inputs if current in self.inputs else self.constants
                self.known[current] = Bounds.of(leaves[current])
            elif node.opaque or node.op in ("Shape", "Size"):
                stand_ins = {x: Bounds.unknown(self.types[x]) for x in node.operands}
                self.known |= evaluate_node(node, stand_ins)
            elif missing := [x for x in node.operands if x not in self.known]:
                pending += [current, *missing]
            else:
                try:
                    self.known |= evaluate_node(node, self.known)
                except MayTrap:
                    self.known |= {x: Bounds.unknown(self.types[x]) for x in node.outputs}
        return self.known[name]

    def static(self, name: str) -> Array:
        value = self.constants[name] if name in self.constants else self.bounds(name).certain()
        require(value is not None, "an operand is not known ahead of time")
        return value

    def _with_statics(self, node: Node) -> Node:
        require(node.op in OPERATORS, "no rule for this operator")
        statics = OPERATORS[node.op].static
        inputs, attrs, wires = [], dict(node.attrs), {}
        for position, name in enumerate(node.inputs):
            if position not in statics:
                inputs.append(name)
            elif name != OMITTED:
                static, value = statics[position], self.static(name)
                require(value.size == 1 if static.scalar else value.ndim == 1, "the wrong rank")
                attrs[static.name] = value.item() if static.scalar else tuple(value.tolist())
                if name not in self.constants:
                    wires[static.name] = name
        return replace(node, inputs=tuple(inputs), attrs=attrs, wires=wires)

    def _append(self, node: Node) -> None:
        results, needed = node.infer(self.types)
        require(needed <= self.opset, "the model's opset leaves its meaning open")
        for name, type_ in zip(node.outputs, results, strict=True):
            limits.check_tensor(name, type_)
            self.types[name] = type_
            self.producers[name] = node
        self.nodes.append(node)


def _domain(name: str) -> str:
    return "" if name in _STANDARD else name


def _is_set(attribute: onnx.AttributeProto) -> bool:
    return attribute.name not in DTYPE_ATTRIBUTES or attribute.i != onnx.TensorProto.UNDEFINED


def _attribute_value(attribute: onnx.AttributeProto) -> Any:
    value = helper.get_attribute_value(attribute)
    if attribute.name in DTYPE_ATTRIBUTES:
        require(value in helper.get_all_tensor_dtypes() and dtype_name(value) in DTYPES, "no rule")
        return dtype_name(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    numbers = value if isinstance(value, list) else [value]
    require(all(isinstance(number, int | float) for number in numbers), "not a plain attribute")
    return tuple(value) if isinstance(value, list) else value
