"""How a campaign's time is shared between compilers, and how it ends."""

from collections import Counter
from dataclasses import replace

import pytest

from tensorhunt.campaign.driver.shares import CompilerShares
from tensorhunt.campaign.driver.timetable import Timetable
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.triage.findings import Bug, make_finding
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.examples import known_case


@pytest.fixture
def bug_in(executor):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    bug = Bug.unconfirmed(make_finding(executor, trial, judge(executor, trial)))

    def make(label, kind=Kind.WRONG, doubt=""):
        there = replace(trial, target=replace(trial.target, label=label))
        return replace(bug, trial=there, verdict=replace(bug.verdict, kind=kind), doubt=doubt)

    return make


def seconds_had(found, seconds=20_000):
    """Give each second to the compiler that is most behind. `found` lists that second's bugs."""
    bugs, had = {}, Counter()
    shares = CompilerShares(bugs)
    for second in range(seconds):
        label = min("ab", key=shares.charged.__getitem__)
        had[label] += 1
        bugs |= {(second, number): bug for number, bug in enumerate(found(label, had[label]))}
        shares.charge(label, 1)
    return had


def test_time_moves_to_the_compiler_with_new_bugs_and_the_other_keeps_its_floor(bug_in):
    had = seconds_had(lambda label, own: [bug_in("a")] if label == "a" and own % 60 == 0 else [])
    assert 0.25 <= had["b"] / had.total() < 0.28


def test_shares_are_even_at_first(bug_in):
    assert seconds_had(lambda label, own: [bug_in("a")], seconds=360) == {"a": 180, "b": 180}


def test_a_wrong_result_earns_more_time_than_an_error(bug_in):
    kinds = {"a": Kind.WRONG, "b": Kind.ERROR}
    had = seconds_had(lambda label, own: [] if own % 60 else [bug_in(label, kinds[label])])
    assert had["a"] / had.total() == pytest.approx(0.625, abs=0.02)


def test_suspects_and_the_bugs_of_the_first_minute_earn_nothing(bug_in):
    def found(label, own):
        return [bug_in("a", doubt="" if own < 60 else "it did not happen again")]

    had = seconds_had(found)
    assert had["a"] == pytest.approx(had["b"], rel=0.01)


@pytest.mark.parametrize(
    ("budget", "expected"),
    [(60, (0, 15, 30)), (300, (-60, 0, 10)), (8 * 3600, (-120, 0, 120)), (None, (0, 120, 240))],
)
def test_only_a_budget_of_some_minutes_has_its_winding_down_inside(budget, expected):
    assert Timetable.of(budget) == Timetable(*expected)


def test_a_backlog_of_findings_starts_the_winding_down_early():
    timetable = Timetable.of(900)
    assert not timetable.is_winding_down(left=400, backlog=100)
    assert timetable.is_winding_down(left=400, backlog=400)
    assert timetable.is_winding_down(left=100, backlog=0)
    assert not Timetable.of(60).is_winding_down(left=30, backlog=400)


def test_hunting_stops_only_when_a_finding_would_lack_time():
    timetable = Timetable.of(900)
    assert timetable.is_too_late_to_hunt(left=30, investigation=15)
    assert not timetable.is_too_late_to_hunt(left=30, investigation=1)
    assert not timetable.is_too_late_to_hunt(left=90, investigation=120)
    assert not Timetable.of(60).is_too_late_to_hunt(left=1, investigation=15)
