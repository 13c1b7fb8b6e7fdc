from dataclasses import replace

import pytest

from campaign.journal import Journal
from campaign.ledger import Ledger
from compilers.trial import Target, Trial
from graphs.errors import UserError
from reducers.investigation import unconfirmed
from tests.examples import known_case
from triage.findings import make_finding


@pytest.fixture
def finding(bench):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    return make_finding(bench, trial, bench.judge(trial))


def signed(finding, signature):
    return replace(unconfirmed(finding, strict=False), signatures=(signature,), doubt="")


def reopened(ledger, home):
    ledger.journal.close()
    return Ledger(Journal.reopen(home, ledger.journal.id))


def test_a_replay_rebuilds_bugs_hits_and_open_findings(home, finding):
    ledger = Ledger(Journal.create(home))
    ledger.start({"name": "night"})
    ledger.hit({finding.symptom: {"dense": 3}})
    ledger.settle(ledger.take_up(finding), signed(finding, "a" * 16))
    ledger.hit({finding.symptom: {"dense": 2}})
    ledger.settle(ledger.take_up(finding), signed(finding, "a" * 16))
    waiting = ledger.take_up(finding)
    again = reopened(ledger, home)
    assert again.config == {"name": "night"}
    assert {key: entry.hits for key, entry in again.entries.items()} == {"a" * 8: 5}
    assert again.open[waiting].trial.case.digest == finding.trial.case.digest
    assert list(again.open) == [waiting]


def test_one_symptom_can_turn_out_to_be_two_bugs(home, finding):
    ledger = Ledger(Journal.create(home))
    for signature in ("a" * 16, "b" * 16):
        ledger.settle(ledger.take_up(finding), signed(finding, signature))
    ledger.settle(ledger.take_up(finding), unconfirmed(finding, strict=False))
    assert list(ledger.entries) == ["a" * 8, "b" * 8]


def test_a_torn_last_line_is_dropped_and_the_journal_goes_on(home, finding):
    ledger = Ledger(Journal.create(home))
    ledger.take_up(finding)
    with (ledger.journal.folder / "journal.jsonl").open("a") as file:
        file.write('{"kind": "find')
    ledger = reopened(ledger, home)
    ledger.take_up(finding)
    assert list(reopened(ledger, home).open) == [1, 2]


def test_a_running_campaign_cannot_be_resumed(home):
    journal = Journal.create(home)
    with pytest.raises(UserError, match="still running"):
        Journal.reopen(home, journal.id)
