"""Duplicates are told by removing the known cause, and generation steers around it."""

import asyncio
from collections import Counter
from random import Random

import pytest
from pydantic import TypeAdapter

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.worker import Worker
from tensorhunt.campaign.worker.known_bugs import KnownBugFilter
from tensorhunt.campaign.worker.tasks import CauseNews, FuzzTask
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.generators import dense
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.scope import Scope
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.dedup.recognition import recognize
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.graph.divergence import upstream_failure
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.examples import case_from, known_case
from testkit.investigations import investigate, pool_of

ORT = Target.named("onnxruntime")
DIV_MUL = "q = Div(one, d) m = Mul(q, x)"
SUM = case_from("(int64[1] x) => (int64[1] y) { y = ReduceSum(x) }", x=[2**62 + 1])


@pytest.fixture(scope="module")
def known():
    bugs = {"fusion": known_case("ort_divmul_int"), "kernel": SUM}
    index = BugIndex()
    for name, case in bugs.items():
        index.add(name, causes=investigate(case, ORT)[0].causes)
    return index


def recognized(executor, known, body, x=(8, 9)):
    text = f"(int64[2] d, int64[2] x) => (int64[N] y) <int64 one = {{1}}> {{ {body} }}"
    trial = Trial(case_from(text, d=[2, 3], x=x), ORT)
    verdict = judge(executor, trial)
    assert verdict.kind.is_bug
    return recognize(executor, trial, verdict, known)


def test_a_failure_that_the_removal_cures_is_a_duplicate(executor, known):
    fusion = recognized(executor, known, f"{DIV_MUL} y = Neg(m)")
    kernel = recognized(executor, known, "a = Abs(x) s = ReduceSum(a) y = Neg(s)", x=[2**61, 1])
    assert (list(fusion.duplicates), fusion.rest) == (["fusion"], None)
    assert (list(kernel.duplicates), kernel.rest) == (["kernel"], None)


def test_a_known_bug_does_not_hide_a_new_one_behind_it(executor, known):
    body = f"{DIV_MUL} p = ReduceProd(x) y = Concat<axis=0>(m, p)"
    recognition = recognized(executor, known, body, x=[2**60 + 1, 3])
    trial, verdict = recognition.rest
    assert (trial.disabled, verdict.kind) == (["DivMulFusion"], Kind.WRONG)


def test_a_known_pattern_that_is_innocent_here_makes_no_duplicate(executor, known):
    body = "s = ReduceSum(d) p = ReduceProd(x) y = Add(s, p)"
    recognition = recognized(executor, known, body, x=[2**60 + 1, 3])
    assert not recognition.duplicates
    assert recognition.rest


def test_an_error_that_follows_from_a_wrong_dtype_is_traced_to_it(executor):
    text = "(int32[2] x) => (int32[2] y) { m = ReduceMean(x) y = Mul(x, m) }"
    trial = Trial(case_from(text, x=[1, 3]), Target.named("tvm"))
    verdict = judge(executor, trial)
    start, other = upstream_failure(executor, trial, verdict)
    assert (verdict.kind, other.kind, other.aspect) == (Kind.ERROR, Kind.WRONG, "dtype")
    assert [node.op for node in start.case.graph.nodes] == ["ReduceMean"]


def test_the_other_failures_that_a_reduction_met_survive_its_turn_upstream(executor):
    text = """(int32[2] x, float[2] f) => (int32[2] y, float[2] z)
    { m = ReduceMean(x) y = Mul(x, m) z = Neg(f) }"""
    trial = Trial(case_from(text, x=[1, 3], f=[1, 2]), Target.named("tvm"))
    finding = make_finding(executor, trial, judge(executor, trial))
    investigation = Investigation(pool_of(executor), finding, Plan())
    other = Trial(known_case("ort_relu_clip_f64"), ORT)
    investigation._reduction.strays["met before"] = other, judge(executor, other)
    asyncio.run(investigation.follow_upstream())
    assert investigation.bug.ops == ["ReduceMean"]
    assert [stray.trial for stray in asyncio.run(investigation.strays())] == [other]


def test_a_cause_survives_the_journal(known):
    stored = TypeAdapter(Cause)
    assert all(stored.validate_json(stored.dump_json(cause)) == cause for cause in known.causes)


def test_generation_avoids_the_dtypes_in_which_a_bug_strikes_often():
    known_bugs = KnownBugFilter()
    for _ in range(3):
        known_bugs.count_run(SUM)
        known_bugs.count_hit(SUM, SUM.graph.nodes)
    others = frozenset(OPERATORS) - {"ReduceSum", "Abs"}
    scope = Scope((1, 3), ("int64", "int32"), others, avoided=known_bugs.avoided)
    graphs = [case.graph for seed in range(100) if (case := dense.generate(Random(seed), scope))]
    summed = {g.types[node.id].dtype for g in graphs for node in g.nodes if node.op == "ReduceSum"}
    assert summed == {"int32"}
    for _ in range(100):
        known_bugs.count_run(SUM)
    assert not known_bugs.avoided


def test_a_shallow_bug_does_not_eat_the_budget():
    target = Target.named("planted", options={"error": "Neg"})
    bug = investigate(case_from("(float x) => (float y) { y = Neg(x) }", x=1), target)[0]
    others = sorted(set(OPERATORS) - {"Neg", "Add", "Sub"})
    graph = {"exclude_ops": others, "dtypes": ["float32"]}
    base = {"graph": graph, "generators": {"dense": 1}, "rewrite": {"enabled": False}}
    cases = 200

    def failures(causes):
        worker = Worker(load_config(None, base=base))
        work = FuzzTask(target, [], "0", 600, cases, [CauseNews(*item) for item in causes.items()])
        result = worker.fuzz(work)
        worker.close()
        assert (bool(result.findings), result.fault) == (not causes, "")
        return result.stats[target.label].verdicts["error"]

    # The first batch teaches the pattern. A tenth of the cases, give or take a batch, stay free.
    most = 2 * adapter_for(target.name).batch_size + cases / 10
    assert failures(dict.fromkeys(bug.causes, bug.id)) <= most < failures({})


def test_one_case_in_ten_is_left_unsteered_whatever_the_batches():
    known_bugs, made, rng = KnownBugFilter(), Counter(), Random(0)
    for _ in range(500):
        made[known_bugs.is_on] += (size := rng.randint(0, 16))
        known_bugs.count_made(size)
        assert abs(made[False] - made.total() / 10) <= 16


def test_a_hunt_goes_on_where_steering_leaves_nothing_to_make():
    target = Target.named("planted", options={"error": "Neg"})
    bug = investigate(case_from("(float x) => (float y) { y = Neg(x) }", x=1), target)[0]
    graph = {"exclude_ops": sorted(set(OPERATORS) - {"Neg"}), "dtypes": ["float32"]}
    worker = Worker(load_config(None, base={"graph": graph, "generators": {"dense": 1}}))
    news = [CauseNews(cause, bug.id) for cause in bug.causes]
    assert worker.fuzz(FuzzTask(target, [], "0", 120, 25, news)).cases == 25
    worker.close()
