"""ONNX's own node tests check the bounds and the spellings from outside."""

import pytest

from tensorhunt.graphs.operators import OPERATORS
from testkit.node_tests import covered, judge_published, judge_spelling

# The published outputs that are themselves off.
MISPUBLISHED = {
    "test_averagepool_2d_ceil_last_window_starts_on_pad",
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True",
}


@pytest.fixture(scope="module")
def published():
    return {name: (case, judge_published(case, outputs)[0]) for name, case, outputs in covered()}


def test_the_published_outputs_lie_within_the_bounds(published):
    results = {name: result for name, (_, result) in published.items()}
    assert {name for name, result in results.items() if result == "wrong"} == MISPUBLISHED
    assert set(results.values()) <= {"ok", "undecided", "no rule", "wrong"}
    assert list(results.values()).count("ok") >= 1200


def test_every_operator_is_checked_by_some_node_test(published):
    judged = (case for case, result in published.values() if result == "ok")
    assert {node.op for case in judged for node in case.graph.nodes} == set(OPERATORS)


@pytest.mark.parametrize("compiler", ["inductor", pytest.param("xla", marks=pytest.mark.slow)])
def test_the_spellings_do_too(executor, published, compiler):
    cases = {name: case for name, (case, result) in published.items() if result != "no rule"}
    results = {name: judge_spelling(executor, compiler, case)[0] for name, case in cases.items()}
    assert {n: r for n, r in results.items() if r not in ("ok", "undecided", "unsupported")} == {}
    assert list(results.values()).count("ok") >= 1100
