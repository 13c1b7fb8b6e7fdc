"""What a worker reaches, and what it learns."""

from random import Random

from campaign.config_file import load_config
from campaign.feedback import NEW_SYMPTOM, Allotment, Corpus
from campaign.slices import Slice
from campaign.worker import Worker
from compilers.trial import Target
from generators.growth import PROPOSALS
from generators.siblings import sibling
from graphs.onnx_io.storage import case_from_json, case_to_json
from graphs.operators import OPERATORS
from graphs.reference import evaluate
from testkit.examples import generated


def hunt(target, ops, cases=100, **settings):
    graph = {"exclude_ops": sorted(set(OPERATORS) - set(ops)), "dtypes": ["float32"]}
    worker = Worker(
        load_config(None, base={"graph": graph, "generators": {"dense": 1}, **settings})
    )
    harvest = worker.hunt(Slice(target, [], "0", 600, cases))
    worker.close()
    assert harvest.fault == ""
    return harvest


def test_a_fault_that_only_a_variant_reaches_is_found(monkeypatch):
    """Only rewriting makes a Transpose here: the generator's proposal is taken away."""
    monkeypatch.delitem(PROPOSALS, "Transpose")
    target, ops = Target.named("planted", options={"wrong": "Transpose"}), ["Add", "Transpose"]
    assert not hunt(target, ops, rewrite={"enabled": False}).findings
    harvest = hunt(target, ops)
    assert {maker for makers in harvest.hits.values() for maker in makers} == {"rewriting"}
    assert all(finding.trial.case.rules for finding in harvest.findings.values())


def test_a_fault_on_every_case_shrinks_the_packs_and_is_one_finding():
    harvest = hunt(Target.named("planted", options={"error": "Neg"}), ["Neg"])
    tally = harvest.tallies["planted"]
    assert tally.verdicts == {"error": tally.programs}
    assert len(harvest.findings) == 1


def test_siblings_are_other_graphs_within_the_same_bounds():
    for seed in range(50):
        case = generated(seed)
        other, bounds = sibling(case, Random(seed)), evaluate(case)
        assert other.graph_digest != case.graph_digest
        again = evaluate(case_from_json(case_to_json(other)))
        assert all(again[name].overlaps(bounds[name]) for name in other.graph.outputs)


def test_a_case_that_makes_a_new_pass_fire_joins_the_corpus():
    corpus, case = Corpus(Random(0), []), generated(0)
    assert corpus.appraise("ort", case, []) == 0
    assert not corpus.parents([])
    assert (
        corpus.appraise("ort", case, ["Fusion"])
        > corpus.appraise("ort", generated(1), ["Fusion"])
        > 0
    )
    assert corpus.appraise("ort", case, ["Fusion"]) == 0
    assert corpus.parents([])[0] is case


def test_time_moves_towards_what_pays_but_starves_nothing():
    allotment = Allotment({"rich": 1, "poor": 1, "off": 0})
    for _ in range(1000):
        name = allotment.next()
        allotment.seconds[name] += 1
        allotment.rewards[name] += NEW_SYMPTOM * (name == "rich")
    assert 2 < allotment.seconds["rich"] / allotment.seconds["poor"] <= 4
    assert not allotment.seconds["off"]
