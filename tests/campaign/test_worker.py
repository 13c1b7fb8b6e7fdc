"""What a worker reaches, and what it learns."""

import signal
import subprocess
import sys
from dataclasses import replace
from random import Random

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.learning.lessons import Lessons
from tensorhunt.campaign.worker import Worker
from tensorhunt.campaign.worker.corpus import Corpus
from tensorhunt.campaign.worker.source import BoundedCase, GraphSource
from tensorhunt.campaign.worker.steering.scheduler import (
    NEW_SYMPTOM,
    GeneratorScheduler,
    TimeSpent,
    tilted,
)
from tensorhunt.campaign.worker.tasks import FuzzResult, FuzzTask
from tensorhunt.compilers.trial import Target
from tensorhunt.generators.growth import PROPOSALS
from tensorhunt.generators.siblings import sibling
from tensorhunt.graphs.onnx_io.storage import case_from_json, case_to_json
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.reference import evaluate
from testkit.examples import generated, known_case


def hunt(target, ops, cases=100, **settings):
    graph = {"exclude_ops": sorted(set(OPERATORS) - set(ops)), "dtypes": ["float32"]}
    worker = Worker(
        load_config(None, base={"graph": graph, "generators": {"dense": 1}, **settings})
    )
    result = worker.fuzz(FuzzTask(target, [], "0", 600, cases))
    worker.close()
    assert result.fault == ""
    return result


def test_a_fault_that_only_a_variant_reaches_is_found(monkeypatch):
    """Only rewriting makes a Transpose here: the generator's proposal is taken away."""
    monkeypatch.delitem(PROPOSALS, "Transpose")
    target, ops = Target.named("planted", options={"wrong": "Transpose"}), ["Add", "Transpose"]
    assert not hunt(target, ops, rewrite={"enabled": False}).findings
    result = hunt(target, ops)
    assert {maker for makers in result.hits.values() for maker in makers} == {"rewriting"}
    assert all(finding.trial.case.rules for finding in result.findings.values())


def test_a_fault_on_every_case_shrinks_the_batches_and_is_one_finding():
    result = hunt(Target.named("planted", options={"error": "Neg"}), ["Neg"])
    stats = result.stats["planted"]
    assert stats.verdicts == {"error": stats.programs}
    assert len(result.findings) == 1


def test_spinning_in_native_code_ends_the_process_with_its_stack_and_waiting_does_not():
    script = """
import time
from tensorhunt.campaign.worker.watchdog import cpu_limit

def spin():
    sum(range(10**15))

with cpu_limit(0.2):
    time.sleep(0.5)
start = time.process_time()
while time.process_time() < start + 0.3:
    pass
print("alive", flush=True)
with cpu_limit(0.2):
    spin()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (-signal.SIGPROF, "alive\n")
    assert "in spin" in done.stderr


def test_siblings_are_other_graphs_within_the_same_bounds():
    for seed in range(50):
        case = generated(seed)
        other, bounds = sibling(case, Random(seed)), evaluate(case)
        assert other.program_digest != case.program_digest
        again = evaluate(case_from_json(case_to_json(other)))
        assert all(again[name].overlaps(bounds[name]) for name in other.graph.outputs)


def test_a_case_that_makes_a_new_pass_fire_joins_the_corpus():
    corpus, case = Corpus(Random(0), []), generated(0)
    assert corpus.appraise("ort", case, []) == 0
    assert not corpus.parents("graph", [])
    assert (
        corpus.appraise("ort", case, ["Fusion"])
        > corpus.appraise("ort", generated(1), ["Fusion"])
        > 0
    )
    assert corpus.appraise("ort", case, ["Fusion"]) == 0
    assert corpus.parents("graph", [])[0] is case


def test_what_a_sibling_finds_rewards_the_generator_of_its_original():
    worker, target = (
        Worker(load_config(None, ["generators={dense: 1}"])),
        Target.named("onnxruntime"),
    )
    fuzzer = worker.fuzzer(target)
    source = GraphSource(
        "dense", Random(0), fuzzer.scope(filtered=False), False, True, None, target
    )
    other = replace(known_case("ort_divmul_int"), origin="siblings")
    fuzzer.run([BoundedCase(other, evaluate(other))], source, result := FuzzResult(), False)
    worker.close()
    assert list(result.hits.values()) == [{"siblings": 1}]
    assert result.rewards["onnxruntime"] == {"dense": NEW_SYMPTOM}


def test_time_moves_towards_what_pays_but_starves_nothing():
    scheduler, lessons = GeneratorScheduler(spent := TimeSpent()), Lessons()
    for _ in range(1000):
        name = scheduler.next(tilted({"rich": 1, "poor": 1}, lessons.yields))
        spent.seconds[name] += 1
        lessons.add_yield(name, NEW_SYMPTOM if name == "rich" else 0, 1)
    assert 2 < spent.seconds["rich"] / spent.seconds["poor"] <= 16


def test_slow_batches_of_small_shares_do_not_crowd_out_a_large_share_at_the_start():
    scheduler = GeneratorScheduler(spent := TimeSpent())
    for _ in range(3):
        spent.seconds[scheduler.next({"small": 3, "tiny": 1, "large": 36})] += 20
    assert spent.seconds["large"] == 60
