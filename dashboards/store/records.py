"""What goes into the store about a bug, and what the tags of its MLflow run say of it."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tensorhunt.dashboards import migration
from tensorhunt.dashboards.statuses import STATUSES
from tensorhunt.dashboards.store.versions import compare, newest
from tensorhunt.dashboards.table.public_reports import public_report
from tensorhunt.dashboards.table.rows import PRIORITIES, Row
from tensorhunt.graphs.errors import UserError, suggestion
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.fingerprint import Fingerprint, digest

# MLflow's pages leave out the tags that start like this, and so show only those meant for people.
OWN = "mlflow.tensorhunt."
SUMMARY, SYMPTOM, FINGERPRINTS = f"{OWN}summary", f"{OWN}symptom", f"{OWN}fingerprints"
SIGNATURE = f"{OWN}signature."  # followed by a digest: the name of a deciding projection, or "1"
HITS = f"{OWN}hits."  # followed by a campaign
WROTE = f"{OWN}wrote."  # followed by a tag that people may edit: a digest of what we put there
FAILED_IN = f"{OWN}failed_in"  # the newest versions that it has been seen in, one to a line
FAILED_ON = f"{OWN}failed_on."  # followed by a digest: a machine that `recheck` has seen it on
REAL_PROGRAM = f"{OWN}real_program"  # set once a user's program has hit it
IS_BUG = f"tags.`{OWN}bug` = '1'"  # a filter
CAMPAIGN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")
ORDER = f"{OWN}order"  # by which the table is sorted
DESCRIPTION, NAME = "mlflow.note.content", "mlflow.runName"


@dataclass(frozen=True)
class Sighting:
    """What one campaign has seen of one bug, to be added to the store."""

    campaign: str
    bundle: Path | None  # None for a bug that the store knew before
    hits: int
    signatures: Sequence[str]
    versions: Collection[str] = ()  # that it was hit in
    causes: Sequence[Cause] = ()
    symptoms: Collection[str] = ()  # besides the one in the bundle
    earlier_signatures: Sequence[str] = ()  # under which an earlier release may have stored it
    real_program: bool = False  # whether a hit came from a user's program


@dataclass(frozen=True)
class Occurrence:
    """Where and when a bug has failed."""

    machine: Mapping[str, str]  # as a sandbox describes it
    time: float  # in seconds since 1970


@dataclass(frozen=True)
class Record:
    """A stored bug, as the tags of its MLflow run describe it."""

    run: str
    created: int  # in milliseconds
    tags: Mapping[str, str]

    @property
    def age(self) -> tuple[int, str]:
        """A key that sorts the oldest first."""
        return self.created, self.run

    @cached_property
    def summary(self) -> Mapping[str, Any]:
        """The main fields of `bug.json`. It is empty until the bundle is stored."""
        return migration.listed_summary(json.loads(self.tags.get(SUMMARY, "{}")))

    @property
    def id(self) -> str:
        return str(self.summary.get("id") or self.tags.get("id", ""))

    @property
    def status(self) -> str:
        """The status in lower case. People type it in MLflow, so it may be anything."""
        return self.tags.get("status", "").strip().lower() or "new"

    @property
    def chosen_priority(self) -> str:
        """What a person has typed as its priority, if one has.

        Earlier releases did not note what they wrote, which was the priority of its summary.
        """
        typed = self.tags.get("priority", "").strip()
        if f"{WROTE}priority" in self.tags:
            return "" if self.is_ours("priority") else typed
        own = Row.of(self.summary, hits=0, status="new").priority
        return "" if typed == str(own) else typed

    @property
    def mistakes(self) -> list[str]:
        """What people have mistyped in its tags, each with the way out."""
        found = []
        if self.status not in STATUSES:
            advice = suggestion(self.status, STATUSES)
            found.append(f"the unknown status {self.status[:40]!r}; {advice}")
        if self.chosen_priority not in ("", *PRIORITIES):
            found.append(f"the unknown priority {self.chosen_priority[:40]!r}; choose from 1 to 4")
        return found

    @property
    def title(self) -> str:
        """The title that a person has given the run in MLflow, or else our own."""
        edited = "" if self.is_ours(NAME) else self.tags.get(NAME, "").strip()
        return edited or str(self.summary["title"])

    @property
    def duplicate_of(self) -> str:
        """The id of the bug that gets its hits, while it is marked as a duplicate."""
        return self.tags.get("duplicate_of", "") if self.status == "duplicate" else ""

    @property
    def signatures(self) -> list[str]:
        return self._identity[0]

    @property
    def hits(self) -> dict[str, int]:
        return {campaign: int(count) for campaign, count in self._under(HITS).items()}

    @property
    def fingerprints(self) -> list[Fingerprint]:
        from pydantic import TypeAdapter  # listing bugs has no use for it, and must start quickly

        stored = json.loads(self.tags.get(FINGERPRINTS, "[]"))
        return [*self._identity[1], *TypeAdapter(list[Fingerprint]).validate_python(stored)]

    @cached_property
    def _identity(self) -> tuple[list[str], list[Fingerprint]]:
        """Read its signatures, and the fingerprints that earlier releases have stored."""
        tagged = (d if name == "1" else f"{d}-{name}" for d, name in self._under(SIGNATURE).items())
        causes = json.loads(self.tags.get(migration.CAUSES_TAG, "[]"))
        where = self.summary.get("compiler", ""), self.summary.get("device", "cpu")
        return migration.identity(tagged, causes, *where)

    def row(self, **known: Any) -> Row:
        stored = {"hits": sum(self.hits.values()), "status": self.status, "title": self.title}
        upstream = self.tags.get("upstream", "").strip()
        if not (upstream or self.summary["doubt"]):
            upstream = public_report(self.signatures)
        stored |= {"upstream": upstream, "run": self.run, "real_program": REAL_PROGRAM in self.tags}
        if (typed := self.chosen_priority) in PRIORITIES:
            stored["chosen_priority"] = int(typed)
        return Row.of(self.summary, **stored | known)

    def is_ours(self, key: str) -> bool:
        """Whether no person has changed the tag."""
        wrote = self.tags.get(f"{WROTE}{key}")
        return not self.summary or wrote == digest([self.tags.get(key, "")])

    @property
    def is_withheld(self) -> bool:
        """Whether its bundle stayed in the home that found it, as it holds a user's original."""
        return bool(self.summary.get("withheld"))

    @property
    def bad_versions(self) -> list[str]:
        """The newest versions that it has failed in."""
        seen = self.tags.get("regressed_in", "").split(", ")
        seen += self.tags.get(FAILED_IN, "").splitlines()
        return newest([str(self.summary.get("version", "")), *seen])

    @property
    def occurrences(self) -> list[Occurrence]:
        """The latest failure that `recheck` has seen on each kind of machine."""
        return [Occurrence(**json.loads(text)) for text in self._under(FAILED_ON).values()]

    def status_after_failure(self, versions: Iterable[str]) -> str:
        """Return its new status: a fixed bug has regressed if the release should have the fix.

        Where a person has set `fixed`, all that is known of the fix is that it came after the bug.
        """
        if fixed_in := self.tags.get("fixed_in"):
            is_back = any(compare(version, fixed_in) != -1 for version in versions)
        else:
            is_back = any(compare(v, self.summary.get("version", "")) == 1 for v in versions)
        return "regressed" if is_back and self.status == "fixed" else self.status

    def _under(self, prefix: str) -> dict[str, str]:
        return {k.removeprefix(prefix): v for k, v in self.tags.items() if k.startswith(prefix)}


def lacks_gpu_run(summary: Mapping[str, Any]) -> bool:
    """Whether a bug was found on an interpreter, and no GPU has said yes or no to it."""
    return bool(summary.get("interpreted")) and (summary.get("on_gpu") or {}).get("agrees") is None


def pick(records: Sequence[Record], bug_id: str) -> Record:
    """Find a bug by the start of its id, or of a signature that a campaign has shown as an id."""
    index, start = BugIndex(), bug_id.strip().lower()
    for record in records:
        index.add(record.id, record.signatures)
    ids = sorted(index.named(start)) if len(start) >= 4 else []
    if not ids:
        raise UserError(f"no bug has the id {bug_id!r}; `tensorhunt bugs` lists them")
    if len(ids) > 1:
        raise UserError(f"{bug_id!r} could be {' or '.join(ids[:5])}; give more of it")
    return next(record for record in records if record.id == ids[0])
