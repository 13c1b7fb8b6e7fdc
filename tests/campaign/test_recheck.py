"""Whether a failure on another release is the stored bug."""

from dataclasses import replace

import pytest

from campaign.commands.inputs import GivenCase
from campaign.commands.recheck import retest
from compilers.trial import Target, Trial
from dashboards.bundle.writing import summary
from testkit.examples import known_case
from testkit.investigations import investigate

ORT = Target.named("onnxruntime")


@pytest.fixture(scope="module")
def bug():
    return investigate(known_case("ort_relu_clip_f64"), ORT)[0]


@pytest.mark.parametrize(
    ("changes", "is_bad"),
    [
        ({"complaint": "error: as an old release put it"}, True),
        ({"complaint": "error: as an old release put it", "culprit": []}, None),
        ({"culprit": []}, True),
    ],
)
def test_an_error_is_the_same_by_its_words_or_by_its_culprit(executor, bug, changes, is_bad):
    trial = Trial(bug.trial.case, ORT)
    assert retest(executor, GivenCase(trial.case, summary(bug) | changes), trial).is_bad is is_bad


def test_an_unrelated_error_is_no_evidence(executor, bug):
    trial = Trial(bug.trial.case, Target.named("planted", options={"error": "any"}))
    found = retest(executor, GivenCase(trial.case, summary(bug)), trial.without(bug.culprit))
    assert (found.verdict.kind, found.is_bad) == ("error", None)


def test_a_hang_is_retested_under_the_limits_that_it_was_found_with(bug):
    hung = replace(bug, trial=replace(bug.trial, target=replace(ORT, timeout=0.3, memory=2**29)))
    (trial,) = GivenCase(bug.trial.case, summary(hung) | {"verdict": "timeout"}).trials(
        [], None, None
    )
    assert (trial.target.timeout, trial.target.memory) == (0.3, 2**29)
