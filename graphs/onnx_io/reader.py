"""Turn a valid ONNX model and its inputs into a case."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import onnx
import onnx.inliner
from onnx import helper, numpy_helper

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap, UserError, require
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import OMITTED, Node, Opaque
from tensorhunt.graphs.onnx_io import limits
from tensorhunt.graphs.onnx_io.folding import FOLDED_OPS, fold
from tensorhunt.graphs.onnx_io.legacy import upgrade
from tensorhunt.graphs.onnx_io.opaque import STANDARD_DOMAINS, declared_type, names_read, subgraphs
from tensorhunt.graphs.onnx_io.writer import value_info
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.operators.schemas import BASE_OPSET, DTYPE_ATTRIBUTES, dtype_name, schema
from tensorhunt.graphs.reference import evaluate_node
from tensorhunt.graphs.tensors import DTYPES, INTEGERS, UNKNOWN, Array, TensorType

_SHAPE_SIZE = 64  # an integer operand of up to this many elements may decide a shape


def from_model(model: onnx.ModelProto, inputs: Mapping[str, Array], origin: str = "user") -> Case:
    """Make a case whose shapes the inputs fix. A node without a rule becomes opaque."""
    return Reader(inlined(model), inputs).case(origin)


def inlined(model: onnx.ModelProto) -> onnx.ModelProto:
    return onnx.inliner.inline_local_functions(model) if model.functions else model


class Reader:
    """Converts the nodes of an ONNX model one by one, and tracks the values that they define."""

    def __init__(self, model: onnx.ModelProto, inputs: Mapping[str, Array]) -> None:
        body = self.body = model.graph
        self.opsets = {_domain(entry.domain): entry.version for entry in model.opset_import}
        self.opset = max(self.opsets.get("", 0), BASE_OPSET)
        self.declared = {v.name: declared_type(v.type) for v in (*body.value_info, *body.output)}
        self.taken = {name for proto in body.node for name in proto.output}
        self.inputs = dict(inputs)
        self.needed = set(names_read(body))
        self.types = {name: TensorType.of(value) for name, value in inputs.items()}
        self.constants: dict[str, Array] = {}
        self.nodes: list[Node] = []
        self.further_outputs: list[str] = []
        self.producers: dict[str, Node] = {}
        self.known: dict[str, Bounds] = {}
        if body.sparse_initializer:
            raise UserError("the model has sparse weights; convert them to dense ones")
        for tensor in body.initializer:
            if tensor.name not in inputs:
                self.constant(tensor.name, numpy_helper.to_array(tensor))

    def case(self, origin: str) -> Case:
        """Read all nodes, and assemble them."""
        for proto in self.body.node:
            self.read(proto)
        outputs: list[str] = []
        for output in self.body.output:
            outputs.append(self.alias(output.name) if output.name in outputs else output.name)
        for name in self.constants.keys() & outputs:
            if (dtype := self.types[name].dtype) not in DTYPES:
                raise UserError(
                    f"output {name!r} is of type {dtype}; use one of {', '.join(DTYPES)}"
                )
        fed = {name: self.types[name] for name in self.inputs}
        results = dict.fromkeys([*outputs, *self.further_outputs])
        opset = self.opsets.get("", BASE_OPSET)
        graph = Graph.assemble(fed, self.constants, self.nodes, results, opset)
        return Case(graph, {name: self.inputs[name] for name in graph.inputs}, origin)

    def read(self, proto: onnx.NodeProto) -> None:
        try:
            require(proto.domain in STANDARD_DOMAINS, "the operator is not a standard one")
            if proto.op_type in FOLDED_OPS:
                self.constant(proto.output[0], fold(proto, [*map(self.static_value, proto.input)]))
                return
            attrs = {a.name: _attribute_value(a) for a in proto.attribute if _is_set(a)}
            wanted = max((n + 1 for n, name in enumerate(proto.output) if name), default=0)
            outputs = tuple(name or self.fresh_name("unused") for name in proto.output[:wanted])
            require(all(self.types[n] != UNKNOWN for n in proto.input if n), "a type is unknown")
            node = Node(proto.op_type, tuple(proto.input), outputs, attrs)
            for step in upgrade(node, self.opsets[""], self):
                self._append(self._with_static_attributes(step))
        except InvalidNode:
            self._append(self._opaque_node(proto))

    def constant(self, name: str, value: Array) -> str:
        self.constants[name] = value
        self.types[name] = TensorType.of(value)
        return name

    def alias(self, name: str) -> str:
        """Return a second name for a value that is returned twice, as outputs need their own."""
        self.read(helper.make_node("Identity", [name], [other := self.fresh_name(name)]))
        return other

    def fresh_name(self, stem: str) -> str:
        while stem in self.taken or stem in self.types:
            stem += "_"
        self.taken.add(stem)
        return stem

    def bounds(self, name: str) -> Bounds:
        """Bound a value by evaluating only what it depends on, which for a shape is very little."""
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

    def static_value(self, name: str) -> Array:
        """Return a value that must be known at compile time, or raise `InvalidNode`."""
        value = self.constants[name] if name in self.constants else self.bounds(name).certain()
        require(value is not None, "an operand is not known ahead of time")
        return value

    def _with_static_attributes(self, node: Node) -> Node:
        """Turn the node's static inputs, such as a shape, into attributes."""
        require(node.op in OPERATORS, "no rule for this operator")
        statics = OPERATORS[node.op].static
        inputs, attrs, wires = [], dict(node.attrs), {}
        for position, name in enumerate(node.inputs):
            if position not in statics:
                inputs.append(name)
            elif name != OMITTED:
                static, value = statics[position], self.static_value(name)
                require(value.size == 1 if static.scalar else value.ndim == 1, "a rank is wrong")
                attrs[static.name] = value.item() if static.scalar else tuple(value.tolist())
                if name not in self.constants:
                    wires[static.name] = name
        return replace(node, inputs=tuple(inputs), attrs=attrs, wires=wires)

    def _opaque_node(self, proto: onnx.NodeProto) -> Node:
        """Wrap a node that has no rule. Values that its subgraphs read become further inputs."""
        opset = self.opsets.get(proto.domain, self.opsets.get("", 1))
        inferred = self._infer_types(proto, opset) if proto.domain in STANDARD_DOMAINS else {}
        outputs = tuple(name for name in proto.output if name != OMITTED)
        results = tuple(inferred.get(name) or self.declared.get(name, UNKNOWN) for name in outputs)
        read = (name for body in subgraphs(proto) for name in names_read(body))
        captured = dict.fromkeys(name for name in read if name in self.types)
        opaque = Opaque(proto.SerializeToString(), results, opset)
        return Node(proto.op_type, (*proto.input, *captured), outputs, opaque=opaque)

    def _infer_types(self, proto: onnx.NodeProto, opset: int) -> dict[str, TensorType]:
        """Return the result types that ONNX's own shape inference can tell."""
        found = schema(proto.op_type, opset)
        operands = {name: self.types[name] for name in proto.input if name != OMITTED}
        if found is None or UNKNOWN in operands.values() or any(subgraphs(proto)):
            return {}
        types = {name: value_info(name, type_).type for name, type_ in operands.items()}
        small = [n for n, t in operands.items() if t.dtype in INTEGERS and t.size <= _SHAPE_SIZE]
        values = {name: self.bounds(name).certain() for name in small}
        data = {n: numpy_helper.from_array(v, n) for n, v in values.items() if v is not None}
        try:
            results = onnx.shape_inference.infer_node_outputs(found, proto, types, data)
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
            return {}
        inferred = {name: declared_type(result) for name, result in results.items()}
        return {name: type_ for name, type_ in inferred.items() if type_ != UNKNOWN}

    def _append(self, node: Node) -> None:
        results, needed = node.infer(self.types)
        require(needed <= self.opset, "the model's opset does not define this behaviour")
        for name, type_ in zip(node.outputs, results, strict=True):
            limits.check_tensor(name, type_)
            self.types[name] = type_
            self.producers[name] = node
        self.nodes.append(node)


def _domain(name: str) -> str:
    return "" if name in STANDARD_DOMAINS else name


def _is_set(attribute: onnx.AttributeProto) -> bool:
    return attribute.name not in DTYPE_ATTRIBUTES or attribute.i != onnx.TensorProto.UNDEFINED


def _attribute_value(attribute: onnx.AttributeProto) -> Any:
    value = helper.get_attribute_value(attribute)
    if attribute.name in DTYPE_ATTRIBUTES:
        is_known = value in helper.get_all_tensor_dtypes() and dtype_name(value) in DTYPES
        require(is_known, "no rule for this dtype")
        return dtype_name(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if attribute.strings:
        return tuple(word.decode(errors="replace") for word in value)
    numbers = value if isinstance(value, list) else [value]
    require(all(isinstance(n, int | float) for n in numbers), "the attribute is not numeric")
    return tuple(value) if isinstance(value, list) else value
