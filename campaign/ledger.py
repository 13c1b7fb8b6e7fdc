"""All that a campaign knows. A replay of the journal and its latest counts rebuilds it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from campaign.journal import FORMAT, Journal, Record
from campaign.tally import Tally
from dashboards.bundle import write_bundle
from dashboards.unpacking import ARCHIVE
from triage.findings import Bug, Finding
from triage.known import Cause

# Of one compiler and verdict: a message that defeats normalization makes one for every case.
_MOST_SYMPTOMS = 1000


@dataclass
class Entry:
    """A bug, as far as this campaign goes."""

    bug: Bug | None = None  # None: an earlier campaign's, which the store has
    signatures: list[str] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    makers: Counter[str] = field(default_factory=Counter)  # hits, by what made the case
    versions: set[str] = field(default_factory=set)  # that it was hit in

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
    elapsed: float = 0
    cases: int = 0
    slices: int = 0
    reducing: float = 0  # seconds of workers' time
    suppressed: int = 0  # hits whose message the config suppresses
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))


class Ledger:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.config: Mapping[str, Any] = {}
        self.progress = Progress()
        self.entries: dict[str, Entry] = defaultdict(Entry)  # by bug id
        self.causes: dict[Cause, str] = {}  # to the id of its bug
        self.symptoms: dict[str, Symptom] = defaultdict(Symptom)
        self.open: dict[int, Finding] = {}  # not yet settled, by number
        self.crowded: set[str] = set()  # compilers and verdicts with no room for more symptoms
        self.faults: list[str] = []
        self.problem = ""  # why something is not on disk yet
        self._findings = self._records = 0
        counts = journal.load_counts()
        for record in journal.replay():
            self._apply(record)
            if counts and counts["records"] == self._records:
                self._restore(counts)
        self.unsaved = {key for key in self.bugs if not (self.bundle(key) / ARCHIVE).exists()}

    @property
    def bugs(self) -> dict[str, Bug]:
        """Those that this campaign has investigated itself."""
        return {key: entry.bug for key, entry in self.entries.items() if entry.bug}

    def bundle(self, bug_id: str) -> Path:
        return self.journal.folder / "bugs" / bug_id

    def start(self, config: Mapping[str, Any]) -> None:
        self._record({"kind": "start", "format": FORMAT, "config": config})

    def acquaint(self, bug_id: str, signatures: Iterable[str], causes: Iterable[Cause]) -> None:
        """Learn of a stored bug, so that it only has to be recognized and not reduced again."""
        entry = self.entries[bug_id]
        entry.signatures = list(dict.fromkeys([*entry.signatures, *signatures]))
        for cause in causes:
            self.causes.setdefault(cause, bug_id)

    def hit(self, name: str, makers: Mapping[str, int]) -> bool:
        """Count hits of a symptom. False if there is no room for another."""
        if name not in self.symptoms:
            family = " ".join(name.split()[:2])
            if sum(known.startswith(family) for known in self.symptoms) >= _MOST_SYMPTOMS:
                self.crowded.add(family.rstrip(":"))
                return False
        symptom = self.symptoms[name]
        symptom.hits += sum(makers.values())
        (self.entries[symptom.bug].makers if symptom.bug else symptom.unassigned).update(makers)
        return True

    def repeat(self, bug_id: str, version: str, makers: Mapping[str, int]) -> None:
        self.entries[bug_id].makers.update(makers)
        self.entries[bug_id].versions.add(version)

    def take_up(self, finding: Finding) -> int:
        number = self._findings + 1
        self.journal.append({"kind": "finding", "number": number, "finding": finding.to_json()})
        self._records += 1
        self._open(number, finding)
        return number

    def known(self, bug: Bug) -> str | None:
        """The id of the bug that this one is another showing of."""
        if not bug.is_signed and (latest := self.symptoms[bug.finding.symptom].bug):
            return latest
        signatures = set(bug.signatures)
        return next((k for k, e in self.entries.items() if signatures & set(e.signatures)), None)

    def has_confirmed(self, bug: Bug) -> bool:
        """Whether it is known, and there is nothing to gain from looking into it again."""
        earlier = (known := self.known(bug)) and self.entries[known].bug
        return bool(known) and not (earlier and earlier.is_provisional)

    def settle(self, number: int, bug: Bug) -> Bug | None:
        """Close a finding. Returns the bug if it is new, or confirms one that was provisional."""
        known = self.known(bug)
        is_news = not known or not (self.has_confirmed(bug) or bug.is_provisional)
        if known and is_news:
            signatures = (*self.entries[known].signatures, *bug.signatures)
            bug = replace(bug, signatures=tuple(dict.fromkeys(signatures)))
        is_sure = self.has_confirmed(bug) or not bug.is_provisional
        record = {
            "kind": "settled",
            "finding": number,
            "id": known or bug.id,
            "signatures": list(bug.signatures) if bug.is_signed or not known else [],
            "causes": [cause.to_json() for cause in bug.causes if is_sure],
        }
        self._record(record | {"bug": bug.to_json()} if is_news else record)
        if is_news:
            self.entries[bug.id].bug = bug  # with its trace, which the journal leaves out
            self.unsaved.add(bug.id)
            self.save()
        return bug if is_news else None

    def dismiss(self, number: int, bug_id: str) -> None:
        """Close a finding that removing a known bug's cause has cured."""
        nothing_new = {"signatures": (), "causes": ()}
        self._record({"kind": "settled", "finding": number, "id": bug_id, **nothing_new})

    def fault(self, trace: str) -> None:
        """A fault of tensorhunt's own. Only the first few are kept."""
        if len(self.faults) < 10 and trace not in self.faults:
            self._record({"kind": "fault", "trace": trace})

    def save(self) -> None:
        """Write what a full disk has held up. Nobody is told of a bug while it is `unsaved`."""
        self.problem = "" if self.journal.flush() else self.journal.problem
        for key in sorted(self.unsaved) if not self.problem else ():
            try:
                write_bundle(self.bugs[key], self.bundle(key))
            except OSError as error:
                self.problem = f"cannot write to {self.bundle(key)}: {error.strerror}"
                return
            self.unsaved.remove(key)

    def checkpoint(self) -> None:
        self.save()
        if not self.journal.problem:
            self.journal.save_counts(self._counts())

    def _record(self, record: Record) -> None:
        self.journal.append(record)
        self._apply(record)

    def _apply(self, record: Record) -> None:
        self._records += 1
        match record["kind"]:
            case "start":
                self.config = record["config"]
            case "finding":
                number = record.get("number", self._findings + 1)
                self._open(number, Finding.from_json(record["finding"]))
            case "settled":
                self._close(record)
            case "fault":
                self.faults.append(record["trace"])

    def _open(self, number: int, finding: Finding) -> None:
        self._findings, self.open[number] = number, finding
        self.symptoms[finding.symptom].samples += 1

    def _close(self, record: Record) -> None:
        finding, bug_id = self.open.pop(record["finding"], None), record["id"]
        entry, causes = self.entries[bug_id], list(map(Cause.from_json, record["causes"]))
        if "bug" in record:
            entry.bug = Bug.from_json(record["bug"])
        self.acquaint(bug_id, record["signatures"], causes)
        entry.causes = list(dict.fromkeys([*entry.causes, *causes]))
        if finding is None:  # its line was corrupt
            entry.makers["unknown"] += 1
            return
        entry.versions.add(finding.version)
        symptom, maker = self.symptoms[finding.symptom], finding.trial.case.maker
        if symptom.bug and symptom.bug != bug_id:  # its hit was counted for another bug
            mistaken = self.entries[symptom.bug]
            mistaken.makers[maker] -= mistaken.makers[maker] > 0 and mistaken.hits > 1
            entry.makers[maker] += 1
        entry.makers.update(symptom.unassigned)
        entry.makers[maker] += not entry.hits
        symptom.unassigned, symptom.bug = Counter(), bug_id

    def _counts(self) -> Record:
        tallies = {label: tally.to_json() for label, tally in self.progress.tallies.items()}
        return {
            "records": self._records,  # that came before these counts
            "progress": vars(self.progress) | {"tallies": tallies},
            "bugs": {k: [e.makers, sorted(e.versions)] for k, e in self.entries.items() if e.hits},
            "symptoms": {name: [s.hits, s.unassigned] for name, s in self.symptoms.items()},
        }

    def _restore(self, counts: Record) -> None:
        stored = counts["progress"]
        tallies = {label: Tally.from_json(tally) for label, tally in stored["tallies"].items()}
        self.progress = Progress(**stored | {"tallies": defaultdict(Tally, tallies)})
        for key, (makers, versions) in counts["bugs"].items():
            self.entries[key].makers, self.entries[key].versions = Counter(makers), set(versions)
        for name, (hits, unassigned) in counts["symptoms"].items():
            self.symptoms[name].hits, self.symptoms[name].unassigned = hits, Counter(unassigned)
