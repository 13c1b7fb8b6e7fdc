"""All that a campaign knows. Each change is a journal record, so a replay rebuilds it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from campaign.journal import FORMAT, Journal, Record
from campaign.tally import Tally
from dashboards.bundle import write_bundle
from triage.findings import Bug, Finding
from triage.known import Cause

Hits = Mapping[str, Mapping[str, int]]  # by symptom or by bug id, and then by maker


@dataclass
class Entry:
    """A bug, as far as this campaign goes."""

    bug: Bug
    bundle: Path
    signatures: list[str]
    makers: Counter[str] = field(default_factory=Counter)  # hits, by generator or "rewriting"

    @property
    def hits(self) -> int:
        return self.makers.total()


@dataclass
class Symptom:
    hits: int = 0
    unassigned: Counter[str] = field(default_factory=Counter)  # hits, until one is settled
    samples: int = 0  # findings that were taken up
    bug: str | None = None  # where the latest of them led


@dataclass
class Progress:
    """What is journaled every few seconds."""

    elapsed: float = 0
    cases: int = 0
    slices: int = 0
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))


class Ledger:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.config: Mapping[str, Any] = {}
        self.progress = Progress()
        self.entries: dict[str, Entry] = {}  # by bug id
        self.causes: dict[Cause, str] = {}  # to the id of its bug
        self.symptoms: dict[str, Symptom] = defaultdict(Symptom)
        self.open: dict[int, Finding] = {}  # not yet settled, by number
        self.faults: list[str] = []
        self._findings = 0
        self._unwritten: dict[str, Counter[str]] = defaultdict(Counter)
        for record in journal.replay():
            self._apply(record)

    def start(self, config: Mapping[str, Any]) -> None:
        self._record({"kind": "start", "format": FORMAT, "config": config})

    def hit(self, hits: Hits) -> None:
        """They reach the journal with the next checkpoint."""
        self._count(hits)
        for name, makers in hits.items():
            self._unwritten[name].update(makers)

    def checkpoint(self) -> None:
        tallies = {label: tally.to_json() for label, tally in self.progress.tallies.items()}
        progress = vars(self.progress) | {"tallies": tallies}
        record = {"kind": "progress", "progress": progress, "hits": dict(self._unwritten)}
        self.journal.append(record, durable=False)
        self._unwritten.clear()

    def take_up(self, finding: Finding) -> int:
        self.checkpoint()
        self.journal.append({"kind": "finding", "finding": finding.to_json()})
        return self._open(finding)

    def known(self, bug: Bug) -> Entry | None:
        """The entry that this bug is another showing of."""
        if not bug.is_signed and (latest := self.symptoms[bug.finding.symptom].bug):
            return self.entries[latest]
        signatures = set(bug.signatures)
        return next((e for e in self.entries.values() if signatures & set(e.signatures)), None)

    def settle(self, number: int, bug: Bug) -> Entry:
        """Close a finding: as a new bug, or as one more showing of a known one."""
        self.checkpoint()
        entry = self.known(bug)
        bug_id = entry.bug.id if entry else bug.id
        if entry is None:
            write_bundle(bug, self.journal.folder / "bugs" / bug_id)
            self.journal.append({"kind": "bug", "bug": bug.to_json()})
            self._enter(bug)
        learned = {
            "signatures": list(bug.signatures) if bug.is_signed else [],
            "causes": [cause.to_json() for cause in bug.causes],
        }
        self._record({"kind": "settled", "finding": number, "bug": bug_id, **learned})
        return self.entries[bug_id]

    def dismiss(self, number: int, bug_id: str) -> None:
        """Close a finding that removing a known bug's cause has cured."""
        self.checkpoint()
        nothing_new = {"signatures": (), "causes": ()}
        self._record({"kind": "settled", "finding": number, "bug": bug_id, **nothing_new})

    def fault(self, trace: str) -> None:
        """A fault of tensorhunt's own. Only the first few are kept."""
        if len(self.faults) < 10 and trace not in self.faults:
            self._record({"kind": "fault", "trace": trace})

    def _record(self, record: Record) -> None:
        self.journal.append(record)
        self._apply(record)

    def _apply(self, record: Record) -> None:
        match record["kind"]:
            case "start":
                self.config = record["config"]
            case "progress":
                stored = record["progress"]
                tallies = {label: Tally.from_json(t) for label, t in stored["tallies"].items()}
                self.progress = Progress(**stored | {"tallies": defaultdict(Tally, tallies)})
                self._count(record["hits"])
            case "finding":
                self._open(Finding.from_json(record["finding"]))
            case "bug":
                self._enter(Bug.from_json(record["bug"]))
            case "settled":
                self._close(record["finding"], self.entries[record["bug"]], record["signatures"])
                for cause in record["causes"]:
                    self.causes.setdefault(Cause.from_json(cause), record["bug"])
            case "fault":
                self.faults.append(record["trace"])

    def _count(self, hits: Hits) -> None:
        for name, makers in hits.items():
            if name in self.entries:
                self.entries[name].makers.update(makers)
                continue
            symptom = self.symptoms[name]
            symptom.hits += sum(makers.values())
            (self.entries[symptom.bug].makers if symptom.bug else symptom.unassigned).update(makers)

    def _open(self, finding: Finding) -> int:
        self._findings += 1
        self.open[self._findings] = finding
        self.symptoms[finding.symptom].samples += 1
        return self._findings

    def _enter(self, bug: Bug) -> None:
        self.entries[bug.id] = Entry(
            bug, self.journal.folder / "bugs" / bug.id, list(bug.signatures)
        )

    def _close(self, number: int, entry: Entry, signatures: list[str]) -> None:
        finding = self.open.pop(number)
        symptom, maker = self.symptoms[finding.symptom], finding.trial.case.maker
        entry.signatures = list(dict.fromkeys([*entry.signatures, *signatures]))
        if symptom.bug and symptom.bug != entry.bug.id:  # its hit was counted for another bug
            mistaken = self.entries[symptom.bug]
            mistaken.makers[maker] -= mistaken.makers[maker] > 0 and mistaken.hits > 1
            entry.makers[maker] += 1
        entry.makers.update(symptom.unassigned)
        entry.makers[maker] += not entry.hits
        symptom.unassigned, symptom.bug = Counter(), entry.bug.id
