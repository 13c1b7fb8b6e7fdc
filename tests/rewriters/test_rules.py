import ast
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorhunt.generators.growth import Call, GrowingGraph
from tensorhunt.generators.values import MODERATE_MIX
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.scope import Scope
from tensorhunt.rewriters import saturation, variants
from tensorhunt.rewriters.patterns import FAMILIES
from tensorhunt.rewriters.rules import RULES
from testkit.examples import case_from, generated


def instance(pattern, rng):
    """A random graph that matches the pattern, in any dtypes, shapes and attributes."""
    graph, bound = GrowingGraph(rng, Scope(), MODERATE_MIX), {}

    def grow(tree, like=None):
        op = ast.unparse(tree.func)
        if op in FAMILIES:
            op = bound.setdefault(op, rng.choice(FAMILIES[op]))
        inner = {}
        for position, arg in enumerate(tree.args):
            if isinstance(arg, ast.Call):
                inner[position] = grow(arg, like)
                like = graph.nodes[-1].inputs[0]
        first = next(iter(inner.values()), like and graph.leaf(graph.types[like]))
        call = graph.propose(op, first)
        inputs = list(call.inputs)
        if len(inputs) != len(tree.args):
            raise InvalidNode
        for position, arg in enumerate(tree.args):
            if position in inner:
                if inner[position] in inputs:  # the proposal put it on the other side
                    inputs[inputs.index(inner[position])] = inputs[position]
                inputs[position] = inner[position]
            else:
                inputs[position] = bound.setdefault(arg.id, inputs[position])
        return graph.add_call(op, Call(inputs, call.attrs, call.results))

    tree = ast.parse(pattern, mode="eval").body
    if isinstance(tree, ast.Name):
        return generated(rng.random(), nodes=(1, 1))
    with suppress(InvalidNode, MayTrap):
        return graph.case([grow(tree)])
    return None


def assert_equivalent(case, variant):
    assert variant.graph.outputs == case.graph.outputs
    before, after = evaluate(case), evaluate(variant)
    for name in case.graph.outputs:
        assert before[name].overlaps(after[name]), f"{case.graph}\n\n{variant.graph}"


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_rule_keeps_the_value(rule):
    rng, applied = Random(rule.name), 0
    for _ in range(4000):
        case = instance(rule.pattern, rng)
        for variant in variants(case, rng, rules=[rule]) if case else ():
            assert variant.rules == (rule.name,)
            assert_equivalent(case, variant)
            applied += 1
        if applied >= 40:
            break
    assert applied >= 5


@given(st.integers(0, 10**6))
def test_all_rules_together_keep_the_value(seed):
    case = generated(seed)
    for variant in variants(case, Random(seed)):
        assert_equivalent(case, variant)


def test_the_two_extremes_lie_on_either_side_of_the_case():
    text = "(float[2,3] x) => (float[2,3] y) { a = Neg(x) b = Neg(a) y = Exp(b) }"
    simplest, most_complex, _ = variants(case_from(text, x=[[1, 2, 3]] * 2), Random(0))
    assert [node.op for node in simplest.graph.nodes] == ["Exp"]
    assert "cancel-negations" in simplest.rules
    assert len(most_complex.graph.nodes) > 3


def test_variants_avoid_what_the_compiler_has_declined():
    case = case_from("(float[2,3] x) => (float[2,3] y) { y = Relu(x) }", x=[[1, 2, 3]] * 2)
    scope = Scope(unsupported=frozenset({"Transpose(float32)"}), exclude_ops=frozenset({"Max"}))
    made = {
        f
        for seed in range(10)
        for v in variants(case, Random(seed), scope)
        for f in v.graph.features
    }
    assert "Clip(float32)" in made
    assert made.isdisjoint({"Transpose(float32)", "Max(float32)"})


def digests():
    return [variant.program_digest for variant in variants(generated(0), Random(0))]


def test_any_thread_may_rewrite():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(digests).result() == digests() != []


def test_a_much_used_engine_is_freed_at_once_and_its_successor_rewrites_alike(monkeypatch):
    """The cycle collector will not do: it may run in a thread that egglog refuses."""
    monkeypatch.setattr(saturation, "_ENGINES", saturation._Engines())
    monkeypatch.setattr(saturation, "_MAX_USES", 3)
    first = digests()
    (engine,) = map(weakref.ref, saturation._ENGINES.by_rules.values())
    assert digests() == digests() == first
    assert engine() is not None
    assert digests() == first
    assert engine() is None
