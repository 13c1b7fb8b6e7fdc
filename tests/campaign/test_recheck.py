"""Whether a failure on another release is the stored bug."""

from dataclasses import replace

import pytest

from campaign.commands.inputs import GivenCase
from campaign.commands.recheck import recheck_bug, retest
from compilers.trial import Target, Trial
from dashboards.bundle.writing import summary, write_bundle
from dashboards.store.location import Location
from dashboards.store.records import Sighting
from dashboards.store.tracking import BugStore, Experiment
from testkit.examples import case_from, known_case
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


def test_a_bug_is_not_fixed_while_another_of_its_cases_fails(executor, bug, tmp_path):
    passing = case_from("(double[4] x) => (double[4] y) { y = Relu(x) }", x=[1, 2, 3, 4])
    write_bundle(
        replace(bug, trial=bug.trial.on(passing), reproduced=(1, 1), doubt=""), tmp_path / "bug"
    )
    store = BugStore(Experiment(Location.resolve(None, None, tmp_path), create=True))
    store.save(Sighting("night", tmp_path / "bug", 1, bug.signatures))
    result = recheck_bug(executor, store, store.records()[0], None, None)
    assert (result["status"], result["present"]) == ("new", True)
    assert result["detail"].startswith("the smallest case passes, but the unreduced one does not")
