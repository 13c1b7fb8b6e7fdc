"""Count how often each symptom and each bug is hit."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from tensorhunt.triage.findings import Finding

# Of one compiler and verdict: a message that defeats normalization makes one for every case.
_MOST_SYMPTOMS = 1000


@dataclass
class BugHits:
    """The driver's count of one bug's hits, by generator, and the compiler versions that had it."""

    makers: Counter[str] = field(default_factory=Counter)
    versions: set[str] = field(default_factory=set)

    @property
    def total(self) -> int:
        return self.makers.total()


@dataclass
class SymptomHits:
    """The driver's count of one symptom's hits, which decides when it is investigated again."""

    total: int = 0
    unassigned: Counter[str] = field(default_factory=Counter)  # by maker, until it has a bug
    samples: int = 0  # findings that were queued
    bug: str | None = None


class HitCounter:
    """Counts a campaign's hits by symptom, and credits them to a bug once that is known."""

    def __init__(self) -> None:
        self.bugs: dict[str, BugHits] = defaultdict(BugHits)  # by id
        self.symptoms: dict[str, SymptomHits] = defaultdict(SymptomHits)
        self.crowded: set[str] = set()  # compilers and verdicts with no room for more symptoms

    def count_symptom(self, name: str, makers: Mapping[str, int]) -> bool:
        """Count hits of a symptom. Returns False if it is new and there is no room for it."""
        if name not in self.symptoms:
            family = " ".join(name.split()[:2])
            if sum(known.startswith(family) for known in self.symptoms) >= _MOST_SYMPTOMS:
                self.crowded.add(family.rstrip(":"))
                return False
        symptom = self.symptoms[name]
        symptom.total += sum(makers.values())
        (self.bugs[symptom.bug].makers if symptom.bug else symptom.unassigned).update(makers)
        return True

    def count_bug(self, bug_id: str, version: str, makers: Mapping[str, int]) -> None:
        self.bugs[bug_id].makers.update(makers)
        self.bugs[bug_id].versions.add(version)

    def assign(self, finding: Finding, bug_id: str) -> None:
        """Credit the hits of a finding's symptom to the bug that it has turned out to be."""
        symptom, maker = self.symptoms[finding.symptom], finding.trial.case.maker
        self.count_bug(bug_id, finding.version, symptom.unassigned)
        if symptom.bug and symptom.bug != bug_id:  # its own hit was credited to another bug
            mistaken = self.bugs[symptom.bug]
            if mistaken.makers[maker] > 0 and mistaken.total > 1:
                mistaken.makers[maker] -= 1
            self.bugs[bug_id].makers[maker] += 1
        elif not self.bugs[bug_id].total:
            self.bugs[bug_id].makers[maker] += 1
        symptom.unassigned, symptom.bug = Counter(), bug_id
