from random import Random

import numpy as np
import onnx
import pytest

from tensorhunt.generators import nnsmith
from tensorhunt.generators.growth import PROPOSALS
from tensorhunt.generators.inputs import decided_share
from tensorhunt.generators.nnsmith.conversion import convert, onnx_ops
from tensorhunt.generators.registry import GENERATORS
from tensorhunt.generators.values import Values
from tensorhunt.graphs.onnx_io import to_model
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import DTYPES
from testkit.examples import generated


def cases(name, count, scope):
    found = [case for seed in range(count) if (case := GENERATORS[name](Random(seed), scope))]
    assert len(found) > count / 2
    return found


def test_dense_graphs_are_a_function_of_the_seed():
    assert generated(7).digest == generated(7).digest != generated(8).digest


def test_dense_graphs_reach_every_operator_and_dtype():
    graphs = [case.graph for case in cases("dense", 1500, Scope())]
    assert {node.op for graph in graphs for node in graph.nodes} == set(PROPOSALS)
    assert OPERATORS.keys() - PROPOSALS.keys() == {
        *("ConvInteger", "DynamicQuantizeLinear", "MatMulInteger", "QLinearConv", "QLinearMatMul"),
        *("GRU", "LSTM", "RNN"),
    }
    assert {type_.dtype for graph in graphs for type_ in graph.types.values()} == set(DTYPES)
    assert all(3 <= len(graph.nodes) <= 12 for graph in graphs)


@pytest.mark.parametrize("name", GENERATORS)
def test_most_of_the_output_is_decided(name):
    assert np.mean([decided_share(case) for case in cases(name, 60, Scope())]) > 0.85


@pytest.mark.parametrize("name", GENERATORS)
def test_generators_stay_in_scope(name):
    unsupported = frozenset({"Mul(float32)", "Add(uint8)"})
    scope = Scope((2, 6), ("float32", "uint8"), frozenset({"Tan", "Div"}), unsupported)
    for case in cases(name, 60, scope):
        graph = case.graph
        assert {graph.types[node.id].dtype for node in graph.nodes} <= {"float32", "uint8"}
        assert {node.op for node in graph.nodes}.isdisjoint({"Tan", "Div"})
        assert graph.features.isdisjoint(unsupported)


@pytest.mark.parametrize("operator", nnsmith.core_operators(), ids=lambda op: op.__name__)
def test_every_core_operator_of_nnsmith_becomes_valid_onnx(operator):
    companions = [op for op in nnsmith.core_operators() if op.__name__ in ("Less", "CastF32")]
    for seed in range(300):
        ir = nnsmith.solve([operator] * 4 + companions, 3, ["float32", "int32"], seed)
        if ir and any(isinstance(instruction.iexpr.op, operator) for instruction in ir.insts):
            graph = convert(ir, Values(Random(seed)), Scope()).case().graph
            if {node.op for node in graph.nodes} & set(onnx_ops(operator)):
                onnx.checker.check_model(to_model(graph), full_check=True)
                return
    pytest.fail("it never came through")
