"""Bury a failing case in a larger graph, for reducers to dig it out."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from random import Random

import numpy as np

from tensorhunt.generators import dense
from tensorhunt.generators.values import MODERATE_MIX
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.onnx_io import to_model
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import FLOATS
from tensorhunt.triage.oracle.verdicts import Kind, same_complaint
from tensorhunt.triage.registry import judge

_LINKS = (*["Add", "Mul"] * 3, "MatMul", "LayerNormalization", "Softmax", "Tanh", "Cos", "Abs")
_LINKS += ("LeakyRelu", "Erf", "Floor", "Sigmoid", "Neg")


def buried(executor, trial, nodes, seed=0):
    """A trial of so many nodes that fails as this one does, and in no other way.

    The case's inputs come through nodes that keep their values, its results go on through others,
    and random graphs that the compiler gets right hang off its values. All is then shuffled.
    """
    verdict = judge(executor, trial)
    for attempt in range(20):
        rng, names = Random(f"{seed}/{attempt}"), (f"b{number}" for number in count())
        case = trial.case
        for wrap in (_preceded, _followed):  # some bugs need to touch an input or an output
            wrapped = wrap(case, rng, names)
            case = wrapped if same_complaint(verdict, judge(executor, trial.on(wrapped))) else case
        while (room := nodes - len(case.graph.nodes)) > 0:
            scope = Scope((1, min(room, 8)), ("float32", "int32"))
            extra = dense.generate(rng, scope, MODERATE_MIX)
            if extra and _passes_at(executor, trial, extra, case.graph.opset):
                case = _joined(case, extra, rng, names, room - len(extra.graph.nodes))
        result = trial.on(_shuffled(case, rng))
        if len(case.graph.nodes) == nodes and same_complaint(verdict, judge(executor, result)):
            return result
    raise RuntimeError("the bug does not survive its burial")


def buried_deep(executor, trial, nodes, seed):
    """A user's model with the failing case at a random depth in a chain that mixes all values."""
    verdict, rng = judge(executor, trial), Random(seed)
    names, case = (f"b{number}" for number in count()), trial.case
    above = rng.randrange(nodes - case.length)
    if same_complaint(verdict, judge(executor, trial.on(_fed_by_chain(case, 1, rng, names)))):
        case = _fed_by_chain(case, above, rng, names)  # some bugs need to read an input
    followed = _read_by_chain(trial.case, 0, rng, names)
    if judge(executor, trial.on(followed)).kind is verdict.kind:
        case = _read_by_chain(case, nodes - case.length, rng, names)
    elif case.length < nodes:  # and some to make an output
        beside, constants, last = _chain(
            start := next(names), (4, 8), nodes - case.length, rng, names
        )
        case = case.edited(
            nodes=[*case.graph.nodes, *beside],
            inputs={**case.inputs, start: np.ones((4, 8), "float32")},
            constants={**case.graph.constants, **constants},
            outputs=[*case.outputs, last],
        )
    return trial.on(user_case(to_model(case.graph), case.inputs))


def _chain(source, shape, length, rng, names):
    """Return float32 nodes that read `source`, their constants, and the last one's result."""
    nodes, constants, values = [], {}, np.random.default_rng(rng.getrandbits(32))
    while len(nodes) < length:
        op, operands = rng.choice(_LINKS), [source]
        if op in ("Add", "Mul", "MatMul", "LayerNormalization"):
            sizes = shape[-1:] * (2 if op == "MatMul" else 1)
            weight = values.normal(0, 2 / shape[-1] ** 0.5 if op == "MatMul" else 2, sizes)
            constants[name := next(names)] = weight.astype("float32")
            operands.append(name)
        nodes.append(Node(op, tuple(operands), (source := next(names),)))
        if op in ("Mul", "MatMul"):
            nodes.append(Node("Sin", (source,), (source := next(names),)))
    return nodes, constants, source


def _fed_by_chain(case, length, rng, names):
    """Select each input by a condition that a chain computes, and that is always true."""
    nodes, constants, last = _chain(start := next(names), (4, 8), length, rng, names)
    steps = [("Sin", {}), ("ReduceMax", {"keepdims": 0})]
    for op, attrs in steps:
        nodes.append(Node(op, (last,), (last := next(names),), attrs))
    constants[two := next(names)] = np.array(2, "float32")
    nodes.append(Node("Less", (last, two), (always := next(names),)))
    inputs = {start: np.random.default_rng(0).normal(size=(4, 8)).astype("float32")}
    for name, value in case.inputs.items():
        inputs |= {(kept := next(names)): value, (other := next(names)): np.zeros_like(value)}
        nodes.append(Node("Where", (always, kept, other), (name,)))
    constants |= case.graph.constants
    return case.edited(nodes=[*nodes, *case.graph.nodes], inputs=inputs, constants=constants)


def _read_by_chain(case, length, rng, names):
    nodes, constants, outputs = list(case.graph.nodes), dict(case.graph.constants), []
    for name in case.graph.outputs:
        shape = (1, case.graph.types[name].size)
        nodes.append(Node("Cast", (name,), (cast := next(names),), {"to": "float32"}))
        nodes.append(Node("Reshape", (cast,), (flat := next(names),), {"shape": (1, -1)}))
        chain, weights, last = _chain(flat, shape, length // len(case.outputs) - 2, rng, names)
        nodes, constants, outputs = nodes + chain, constants | weights, [*outputs, last]
    return case.edited(nodes=nodes, constants=constants, outputs=outputs)


def _passes_at(executor, trial, extra, opset):
    """An error of the buried bug would hide that the compiler lacks an operator in this opset."""
    extra = extra.edited(opset=opset)
    return extra.graph.opset == opset and judge(executor, trial.on(extra)).kind is Kind.OK


def _preceded(case, rng, names):
    inputs, nodes = {}, []
    for name, value in case.inputs.items():
        inputs[source := next(names)] = value
        for last in (False, False, True):
            op, operands = rng.choice([("Identity", 1), ("Max", 2), ("Min", 2)])
            nodes.append(Node(op, (source,) * operands, (source := name if last else next(names),)))
    return case.edited(inputs=inputs, nodes=[*nodes, *case.graph.nodes])


def _followed(case, rng, names):
    nodes, outputs = list(case.graph.nodes), []
    for name in case.graph.outputs:
        signed = case.graph.types[name].dtype in (*FLOATS, "int32", "int64")
        for _ in range(3):
            op, operands = rng.choice(
                [("Identity", 1), ("Max", 2), *([("Neg", 1)] if signed else [])]
            )
            nodes.append(Node(op, (name,) * operands, (name := next(names),)))
        outputs.append(name)
    return case.edited(nodes=nodes, outputs=outputs)


def _joined(case, extra, rng, names, room):
    """With `extra` beside it, and a node that reads from both if there is room and one fits."""
    graph = extra.graph
    renamed = {name: next(names) for name in graph.types}
    nodes = [
        replace(node.reading(renamed), outputs=tuple(map(renamed.get, node.outputs)))
        for node in graph.nodes
    ]
    joined = case.edited(
        inputs={**case.inputs, **{renamed[name]: v for name, v in extra.inputs.items()}},
        constants={**case.graph.constants, **{renamed[n]: v for n, v in graph.constants.items()}},
        nodes=[*case.graph.nodes, *nodes],
        outputs=[*case.graph.outputs, *map(renamed.get, graph.outputs)],
    )
    for source in rng.sample(case.graph.outputs, len(case.graph.outputs)) if room else ():
        link = Node("Add", (source, renamed[graph.outputs[-1]]), (next(names),))
        kept = [name for name in joined.graph.outputs if name != link.inputs[1]]
        with suppress(InvalidNode, MayTrap):
            linked = joined.edited(nodes=[*joined.graph.nodes, link], outputs=[*kept, link.id])
            if linked.graph.types[link.id].size <= 2048 and evaluate(linked):
                return linked
    return joined


def _shuffled(case, rng):
    """In another topological order, so that the bug's nodes are no neighbours."""
    turn = {}
    for node in case.graph.nodes:
        after = max((turn.get(name, 0) for name in node.operands), default=0)
        turn |= dict.fromkeys(node.outputs, after + rng.random())
    nodes = sorted(case.graph.nodes, key=lambda node: turn[node.id])
    return case.edited(nodes=nodes, outputs=rng.sample(case.graph.outputs, len(case.graph.outputs)))
