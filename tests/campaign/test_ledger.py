import gc
import os
from dataclasses import replace

import pytest

from campaign.journal import Journal
from campaign.ledger import Ledger
from compilers.trial import Target, Trial
from graphs.errors import UserError
from reducers.investigation import unconfirmed
from testkit.examples import known_case
from triage.findings import make_finding

A = "a" * 8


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
    ledger.hit(finding.symptom, {"dense": 3})
    ledger.settle(ledger.take_up(finding), signed(finding, 2 * A))
    ledger.hit(finding.symptom, {"dense": 2})
    ledger.checkpoint()
    ledger.settle(ledger.take_up(finding), signed(finding, 2 * A))
    waiting = ledger.take_up(finding)
    again = reopened(ledger, home)
    assert again.config == {"name": "night"}
    assert {key: entry.hits for key, entry in again.entries.items()} == {A: 5}
    assert again.open[waiting].trial.case.digest == finding.trial.case.digest
    assert list(again.open) == [waiting]


def test_one_symptom_can_turn_out_to_be_two_bugs(home, finding):
    ledger = Ledger(Journal.create(home))
    for signature in (2 * A, "b" * 16):
        ledger.settle(ledger.take_up(finding), signed(finding, signature))
    ledger.settle(ledger.take_up(finding), unconfirmed(finding, strict=False))
    assert list(ledger.bugs) == [A, "b" * 8]


def test_a_bug_whose_investigation_was_cut_short_is_confirmed_by_a_later_finding(home, finding):
    ledger, whole = Ledger(Journal.create(home)), signed(finding, 2 * A)
    ledger.settle(ledger.take_up(finding), replace(whole, doubt="its worker was lost"))
    assert not ledger.has_confirmed(whole)
    assert ledger.settle(ledger.take_up(finding), whole)
    assert not ledger.settle(ledger.take_up(finding), whole)
    assert {key: bug.doubt for key, bug in reopened(ledger, home).bugs.items()} == {A: ""}


def test_a_stored_bug_gets_the_hits_and_no_second_bundle(home, finding):
    ledger = Ledger(Journal.create(home))
    ledger.acquaint("stored", [2 * A], [])
    assert not ledger.settle(ledger.take_up(finding), signed(finding, 2 * A))
    again = reopened(ledger, home)
    assert (again.bugs, again.entries["stored"].hits) == ({}, 1)


def test_hits_and_checkpoints_do_not_lengthen_the_journal(home, finding):
    ledger = Ledger(Journal.create(home))
    ledger.settle(ledger.take_up(finding), signed(finding, 2 * A))
    before = (ledger.journal.folder / "journal.jsonl").read_bytes()
    for _ in range(20):
        ledger.repeat(A, "1.0", {"dense": 1000})
        ledger.checkpoint()
    assert (ledger.journal.folder / "journal.jsonl").read_bytes() == before
    assert reopened(ledger, home).entries[A].hits == 20_001


def test_a_torn_last_line_is_dropped_and_the_journal_goes_on(home, finding):
    ledger = Ledger(Journal.create(home))
    ledger.take_up(finding)
    with (ledger.journal.folder / "journal.jsonl").open("a") as file:
        file.write('{"kind": "find')
    ledger = reopened(ledger, home)
    ledger.take_up(finding)
    assert list(reopened(ledger, home).open) == [1, 2]


def test_on_a_full_disk_a_bug_waits_unannounced_and_is_written_later(home, finding):
    ledger = Ledger(Journal.create(home))
    descriptor = ledger.journal._file.fileno()
    real, full = os.dup(descriptor), os.open("/dev/full", os.O_WRONLY)
    os.dup2(full, descriptor)
    ledger.settle(ledger.take_up(finding), signed(finding, 2 * A))
    ledger.checkpoint()
    assert (ledger.unsaved, "No space left" in ledger.problem) == ({A}, True)
    os.dup2(real, descriptor)
    os.close(real)
    ledger.checkpoint()
    assert (ledger.unsaved, ledger.problem) == (set(), "")
    assert list(reopened(ledger, home).bugs) == [A]


def test_a_bundle_that_a_kill_cut_short_is_written_again(home, finding):
    ledger = Ledger(Journal.create(home))
    ledger.settle(ledger.take_up(finding), signed(finding, 2 * A))
    (ledger.bundle(A) / "repro.zip").unlink()
    reopened(ledger, home).checkpoint()
    assert (ledger.bundle(A) / "repro.zip").exists()


def test_a_running_campaign_cannot_be_resumed(home):
    journal = Journal.create(home)
    with pytest.raises(UserError, match="still running"):
        Journal.reopen(home, journal.id)


@pytest.mark.parametrize("corrupt", range(4))
def test_a_corrupt_line_that_is_replaced_as_advised_costs_only_itself(home, finding, corrupt):
    ledger = Ledger(Journal.create(home))
    for signature in (2 * A, "b" * 16):
        ledger.settle(ledger.take_up(finding), signed(finding, signature))
    path = ledger.journal.folder / "journal.jsonl"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join([*lines[:corrupt], "?\n", *lines[corrupt + 1 :]]))
    with pytest.raises(UserError, match=f"line {corrupt + 1} is corrupt") as raised:
        reopened(ledger, home)
    advice = str(raised.value).partition("replace it with ")[2]
    del raised  # and with it the journal that was open
    gc.collect()
    path.write_text(path.read_text().replace("?\n", f"{advice}\n"))
    again = reopened(ledger, home)
    assert len(again.bugs) + len(again.open) == 2
    assert all(entry.hits for entry in again.entries.values())


def test_a_noisy_message_crowds_out_no_other_compiler_or_verdict(home):
    ledger = Ledger(Journal.create(home))
    room = [ledger.hit(f"tvm: error: noise {n}", {"dense": 1}) for n in range(1001)]
    assert (room.count(False), ledger.crowded) == (1, {"tvm: error"})
    assert ledger.hit("tvm: wrong value at Add", {"dense": 1})
    assert ledger.hit("xla: error: noise", {"dense": 1})
