"""A campaign spends its budget on what `focus` names."""

import pytest

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.config.schema import FocusConfig
from tensorhunt.campaign.worker import Worker
from tensorhunt.campaign.worker.steering.focus import Focus
from tensorhunt.campaign.worker.tasks import FuzzTask
from tensorhunt.commands.focus import focused_targets
from tensorhunt.compilers.catalogue import read_catalogue
from tensorhunt.compilers.registry import default_targets
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.errors import UserError
from tensorhunt.triage.registry import judge
from testkit.examples import case_from

ORT = Target.named("onnxruntime")


def stats_of(executor, target, cases, **settings):
    worker = Worker(load_config(None, base=settings))
    worker._executor = executor
    result = worker.fuzz(FuzzTask(target, [], "0", 600, cases))
    assert result.fault == ""
    return result.stats[target.label]


def test_a_pass_comes_to_fire_in_a_large_share_of_the_programs(executor):
    """Without a focus it fires in about one of a hundred."""
    stats = stats_of(executor, ORT, 500, focus={"passes": "matmultransposefusion"})
    assert stats.focus["matmultransposefusion"] > stats.programs / 10
    assert "MatmulTransposeFusion" not in stats.never_fired
    assert "AttentionFusion" in stats.never_fired


def test_the_programs_hold_an_operator_of_the_focus(executor):
    """About 88% do. The first few dozen vary widely, since batches are sized by the clock."""
    stats = stats_of(executor, ORT, 300, focus={"ops": ["pad", "Softmax"]}, generators={"dense": 1})
    assert stats.focus.total() >= 0.75 * stats.programs
    assert min(stats.focus["pad"], stats.focus["Softmax"]) > 5


def test_a_rule_is_told_from_the_others_that_the_log_does_not_name(executor):
    focus = Focus(
        executor,
        read_catalogue(executor, ORT),
        FocusConfig(passes=["FuseReluClip", "DivMulFusion"]),
    )
    text = "(float[2] x) => (float[2] y) <float c = {1}> { r = Relu(x) y = Clip(r, c) }"
    trial = Trial(case_from(text, x=[1, 2]), ORT)
    assert focus.hit_by(trial, judge(executor, trial).fired, is_shared=False) == ["FuseReluClip"]


@pytest.mark.parametrize(
    ("compiler", "generator", "name"),
    [
        pytest.param("inductor", "torch", "aten.any", marks=pytest.mark.slow),
        ("xla", "jax", "algsimp"),
    ],
)
def test_functions_tell_their_passes_too(executor, compiler, generator, name):
    stats = stats_of(executor, Target.named(compiler), 4, focus={"passes": name})
    assert set(stats.makers) == {generator}
    assert stats.focus[name] >= 1
    assert len(stats.never_fired) > 10


def test_a_wrong_name_gets_the_nearest_right_ones():
    config = load_config(None, ["focus={passes: [LayerNormFuse], ops: [Padd]}"])
    with pytest.raises(UserError) as error:
        focused_targets(config, [ORT])
    assert "'LayerNormFuse'; the nearest are LayerNormFusion, " in str(error.value)
    assert "'Padd'; the nearest are Pad, " in str(error.value)


def test_of_the_default_compilers_only_the_one_with_the_pass_is_hunted():
    config = load_config(None, ["focus.passes=LayerNormFusion"])
    assert focused_targets(config, default_targets()) == [ORT]
