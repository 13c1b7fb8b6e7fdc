"""The simpler variants of a graph, and the name of its equivalence class."""

from itertools import combinations

import numpy as np
import pytest

from tensorhunt.graphs.reference import evaluate
from tensorhunt.rewriters.formulas import class_name
from tensorhunt.rewriters.simplifying import simpler_graphs
from tensorhunt.rewriters.soundness import may_agree
from testkit.examples import case_from, generated
from testkit.functions import source_of, trial_of

NUMBERS = {"one": 1, "two": 2, "half": 0.5, "root": 1.4142135, "inverse": 0.70710678, "eps": 0.25}
STEP = "d = Div(x, root) e = Erf(d) a = Add(e, one)"
NORM = "m = ReduceMean(p) a = Add(m, eps) s = Sqrt(a)"
SPELLINGS = {
    "gelu.operator": "y = Gelu(x)",
    "gelu.half last": f"{STEP} m = Mul(x, a) y = Mul(m, half)",
    "gelu.half first": f"{STEP} m = Mul(half, x) y = Mul(a, m)",
    "gelu.halved step": f"{STEP} m = Div(a, two) y = Mul(x, m)",
    "gelu.sum": "d = Mul(inverse, x) e = Erf(d) h = Mul(x, half) m = Mul(h, e) y = Add(h, m)",
    "tanh.step": "d = Div(x, root) e = Tanh(d) a = Add(e, one) m = Mul(x, a) y = Mul(m, half)",
    "silu.product": "s = Sigmoid(x) y = Mul(x, s)",
    "silu.swapped": "s = Sigmoid(x) y = Mul(s, x)",
    "quick gelu.product": "m = Mul(x, root) s = Sigmoid(m) y = Mul(x, s)",
    "rms.quotient": f"p = Pow(x, two) {NORM} y = Div(x, s)",
    "rms.product": f"p = Mul(x, x) {NORM} r = Reciprocal(s) y = Mul(r, x)",
    "inverse rms.quotient": f"p = Pow(x, two) {NORM} y = Div(s, x)",
    "l2.quotient": f"p = Pow(x, two) {NORM.replace('Mean', 'Sum')} y = Div(x, s)",
}


def graph(nodes, shape=(2, 3), dtype="float"):
    type_ = f"{dtype}{list(shape)}"
    constants = ", ".join(f"{dtype} {name} = {{{value}}}" for name, value in NUMBERS.items())
    text = f"({type_} x) => ({type_} y) <{constants}> {{ {nodes} }}"
    return case_from(text, 20, x=np.arange(1, 1 + np.prod(shape)).reshape(shape)).edited()


def test_graphs_have_one_name_exactly_if_they_spell_one_formula():
    names = {spelling: class_name(graph(nodes)) for spelling, nodes in SPELLINGS.items()}
    pairs = list(combinations(SPELLINGS, 2))
    assert all(names.values())
    alike = [(a, b) for a, b in pairs if names[a] == names[b]]
    assert alike == [(a, b) for a, b in pairs if a.partition(".")[0] == b.partition(".")[0]]


@pytest.mark.parametrize("spelling", ["gelu.half last", "rms.quotient"])
def test_a_name_ignores_shapes_and_dtypes(spelling):
    nodes = SPELLINGS[spelling]
    assert class_name(graph(nodes)) == class_name(graph(nodes, (1,), "double"))


@pytest.mark.parametrize("nodes", ["y = Relu(x)", "n = Neg(x) y = Neg(n)"])
def test_a_lone_operator_and_a_graph_that_computes_nothing_have_no_name(nodes):
    assert class_name(graph(nodes)) == ""


def test_a_function_has_no_name():
    assert class_name(trial_of(source_of("return x.sin() * x", "torch.ones(1)")).case) == ""


@pytest.mark.parametrize(
    ("nodes", "plain"),
    [
        (SPELLINGS["gelu.sum"], ["Gelu"]),
        ("t = Transpose(x) e = Exp(t) y = Transpose(e)", ["Exp"]),
        ("e = Exp(x) t = Transpose(e) u = Transpose(t) y = Mul(u, x)", ["Exp", "Mul"]),
        ("m = Max(x, half) y = Min(m, two)", ["Clip"]),
    ],
)
def test_a_long_spelling_is_offered_as_the_plain_one(nodes, plain):
    assert [node.op for node in simpler_graphs(graph(nodes))[0].graph.nodes] == plain


def test_simpler_graphs_compute_the_same():
    pairs = [(case, v) for case in map(generated, range(25)) for v in simpler_graphs(case)]
    assert len(pairs) >= 5
    for case, variant in pairs:
        assert may_agree(case, evaluate(case), evaluate(variant)), f"{case}\n\n{variant}"
