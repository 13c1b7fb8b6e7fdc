"""The sweep over PyTorch's operators: its calls, its packs, and its place from night to night."""

import json
import os
from dataclasses import replace
from functools import cache
from random import Random

import pytest
import torch
import torch._dynamo  # or each forked generator would import it anew

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.learning.sharing import SharedLearning
from tensorhunt.campaign.learning.sweep_place import SweepPlace
from tensorhunt.campaign.worker.corpus import Corpus
from tensorhunt.campaign.worker.fuzzer import TargetFuzzer
from tensorhunt.campaign.worker.known_bugs import KnownBugs
from tensorhunt.campaign.worker.source import FunctionSource
from tensorhunt.campaign.worker.stats import TargetStats
from tensorhunt.campaign.worker.sweep import Sweeper
from tensorhunt.campaign.worker.tasks import FuzzResult, FuzzTask
from tensorhunt.compilers.trial import Target
from tensorhunt.functions.aims import Aims, Subset
from tensorhunt.functions.calling.conditions import EVERYTHING
from tensorhunt.generators.building.packs import LoneCall, packed, packs_of
from tensorhunt.generators.torch.forking import each_in_a_child
from tensorhunt.generators.torch.sweep.factors import FACTORS
from tensorhunt.generators.torch.sweep.stretches import pairs, stretch
from tensorhunt.graphs.scope import Scope

pytestmark = pytest.mark.filterwarnings("ignore")  # PyTorch warns of many guesses

AIMS = Aims(EVERYTHING, symbolic_sizes={"dynamic": True})
INDUCTOR = Target.named("inductor")
OPERATORS = ("add/0", "sum/1", "index_add/0", "max_pool2d/0", "add_/0")


@cache
def calls_by_factor():
    chosen = [pair for pair in pairs(AIMS.operators) if pair.name in OPERATORS]
    made = each_in_a_child(lambda pair: (pair.factor.name, pair.calls(AIMS, 0)), chosen)
    return {f.name: [c for name, calls in made if name == f.name for c in calls] for f in FACTORS}


def results(source):
    names = {}
    exec(source, names)
    calls = [names["inputs"](), *names["more_inputs"]()]
    return [torch.utils._pytree.tree_leaves(names["f"](*arguments)) for arguments in calls]


def test_each_factor_gives_calls_and_changes_the_ordinary_one():
    ordinary = calls_by_factor()["ordinary call"]
    changed = {name: calls for name, calls in calls_by_factor().items() if calls is not ordinary}
    same = {name for name, calls in changed.items() if all(call in ordinary for call in calls)}
    assert len(ordinary) == len(OPERATORS)
    assert same <= {"one argument, the rest"}


def test_a_factor_meets_many_operators_before_the_next_and_a_stretch_repeats():
    first = pairs(AIMS.operators)[:300]
    assert {pair.factor.name for pair in first} == {"ordinary call"}
    assert len({pair.name for pair in first}) == len(first)
    made = stretch(AIMS, 3, 6)
    assert made.calls and made == stretch(AIMS, 3, 6) != stretch(AIMS, 3 + made.per_round, 6)


def test_a_call_has_the_same_values_in_a_pack_as_alone():
    (pack,) = packs_of([c for c in calls_by_factor()["transposed"] if c.returned], 16)
    alone = zip(*(results(packed([call])) for call in pack), strict=True)
    joined = [[tensor for own in call for tensor in own] for call in alone]
    torch.testing.assert_close(results(packed(pack)), joined, rtol=0, atol=0, equal_nan=True)


def test_a_compiler_gets_only_what_it_preserves_and_takes():
    aims = Aims(subset=Subset([torch.float32], ["add"], None))
    chosen = [pair for pair in pairs(aims.operators) if pair.name in ("add/0", "add_/0", "sin/0")]
    sources = [packed([call]) for pair in chosen for call in pair.calls(aims, 0)]
    banned = ("GRAD", "more_inputs", "add_", "out=", "sin(", "int8", "float64")
    assert len(sources) > 10
    assert not [word for word in banned for source in sources if word in source]


def test_a_guess_that_crashes_costs_only_its_own_pair():
    def halved(number):
        return number // 2 if number else os._exit(1)

    assert each_in_a_child(halved, [2, 0, 4, 0]) == [1, 2]


def test_no_call_in_a_pack_hides_another_and_each_finding_is_one_call(executor):
    def call(compiled, uncompiled):
        statement = f"t1 = {compiled} if torch.compiler.is_compiling() else {uncompiled}"
        return LoneCall([statement], ["t1"], [{"x1": "torch.ones(3)"}, {"x1": "-torch.ones(3)"}])

    right, raising = call("x1.sin()", "x1.sin()"), call("x1.view(7)", "x1.view(3)")
    pack = [right, call("x1.abs()", "x1.clone()"), raising, call("x1.cos()", "x1.tan()"), right]
    target, result = replace(INDUCTOR, options={"backend": "eager"}), FuzzResult()
    config = load_config(None, ["generators={sweep: 1}"])
    fuzzer = TargetFuzzer(target, config, executor, Corpus(Random(0), ()), KnownBugs())
    source = FunctionSource("sweep", Random(0), Scope(), False, False, executor, target)
    Sweeper(fuzzer, source, result).run_packs([pack])
    found = {f.trial.case.source: f.verdict.kind for f in result.findings.values()}
    assert found == {
        packed([pack[1].with_only(1)]): "wrong",
        packed([raising]): "error",
        packed([pack[3].with_only(0)]): "wrong",
    }


def night(home, version="2.0"):
    learning, result = SharedLearning(load_config(None), home), FuzzResult()
    result.stats[INDUCTOR.label].versions.add(version)
    learning.add(INDUCTOR, result, TargetStats())
    return learning


def next_task(learning):
    return FuzzTask(INDUCTOR, (), "", 1, 99, stretch=learning.next_stretch(INDUCTOR.label))


def test_workers_share_the_stretches_and_the_next_night_runs_those_that_are_left(home):
    learning, totals = night(home), TargetStats(swept_calls=90)
    with learning.lending(lost := next_task(learning)):
        with learning.lending(done := next_task(learning)):
            assert (lost.stretch, done.stretch, next_task(learning).stretch) == (0, 1, 2)
        learning.add_stretch(done, FuzzResult(stretches=8), totals)
    learning.save()
    assert totals.sweep_progress == "90 calls; 12.5% of round 1 is done on this release"
    learning = night(home)
    learning.add_stretch(task := next_task(learning), FuzzResult(stretches=8), totals)
    assert (task.stretch, next_task(learning).stretch) == (0, 2)
    learning.save()
    assert next_task(night(home, "2.1")).stretch == 0


def test_a_stretch_that_makes_tensorhunt_fail_is_passed_over_but_not_done(home):
    learning = night(home)
    learning.add_stretch(next_task(learning), FuzzResult(fault="a traceback"), TargetStats())
    learning.save()
    assert (next_task(learning).stretch, next_task(night(home)).stretch) == (1, 0)


def test_lessons_from_before_the_sweep_are_still_read(home):
    night(home).save()
    (path,) = home.glob("learned/*/*.json")
    stored = json.loads(path.read_text()) | {"yields": {"torch": [3, 1]}}
    del stored["sweep"]
    path.write_text(json.dumps(stored))
    assert night(home).yields(INDUCTOR.label) == {"torch": (3, 1)}


def test_a_sweep_of_another_length_starts_anew():
    place = SweepPlace(per_round=8, first=5)
    place.mark_done(5, per_round=9)
    assert (place.first_open([]), place.rounds) == (0, 1 / 9)
