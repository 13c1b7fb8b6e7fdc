"""Each bug as one MLflow run, across campaigns.

MLflow has no unique keys, so a run is created and then reconciled: the oldest one wins. Hits are
kept for each campaign apart, so that writing them again counts nothing twice.
"""

import json
import shutil
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlflow.entities import Metric, RunTag

from dashboards.records import (
    CAUSES,
    DESCRIPTION,
    HITS,
    IS_BUG,
    NAME,
    OWN,
    SIGNATURE,
    SUMMARY,
    SYMPTOM,
    WROTE,
    Record,
)
from dashboards.rows import Row
from dashboards.statuses import after_failure
from dashboards.tracking.experiment import Experiment
from dashboards.unpacking import ARCHIVE, read_summary
from triage.signatures import digest

_TAG_LENGTH = 7500  # MLflow cuts at 8,000
_TWIN_MILLISECONDS = 600_000


@dataclass(frozen=True)
class Sighting:
    """What one campaign has seen of one bug."""

    campaign: str
    hits: int
    signatures: Sequence[str]
    versions: Collection[str] = ()  # that it was hit in
    causes: Sequence[Mapping[str, Any]] = ()  # as JSON


class BugStore:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._client = experiment, experiment.client

    def records(self) -> list[Record]:
        with self._experiment.guarded():
            return [record for record in self._experiment.runs(IS_BUG) if record.summary]

    def download(self, record: Record, folder: Path) -> Path:
        """MLflow keeps the path that a local store had when it was made, so try its own first."""
        database = self._experiment.location.sqlite_file
        with self._experiment.guarded():
            own = database and database.parent / "artifacts" / record.run / "artifacts" / ARCHIVE
            if own and own.is_file():
                return Path(shutil.copy(own, folder / ARCHIVE))
            return Path(self._client.download_artifacts(record.run, ARCHIVE, str(folder)))

    def mark(self, record: Record, status: str) -> None:
        """As a person does: no campaign will change it."""
        with self._experiment.guarded():
            self._tag(record, {"status": status, f"{WROTE}status": "", "fixed_in": ""})

    def conclude(self, record: Record, status: str, version: str) -> bool:
        """Set the status that a run on this version calls for, unless a person was quicker."""
        tags = {"status": status, f"{WROTE}status": digest([status]), f"{status}_in": version}
        with self._experiment.guarded():
            if is_unchanged := self._experiment.run(record.run).status == record.status:
                self._tag(record, tags)
        return is_unchanged

    def save(self, bundle: Path | None, seen: Sighting) -> Row | None:
        """Store a bug, or add to the run that has it. Safe to repeat.

        Without a bundle the store should know the bug. None if someone has deleted it.
        """
        summary = read_summary(bundle) if bundle else None
        with self._experiment.guarded():
            record = self._find(summary, seen.signatures)
            if record is None and summary and not self._was_deleted(summary, seen):
                record = self._create(summary, seen)
            if record is None:
                return None
            tags = _counted(record, seen, signed=summary is None or _is_confirmed(summary))
            if bundle and summary and _merit(summary) > _merit(record.summary):
                self._client.log_artifacts(record.run, str(bundle))
                self._measure(record, "nodes", summary["nodes"])
                tags |= _described(record, summary, bundle)
                if _is_confirmed(summary) and not record.signatures:  # it is news only now
                    tags["campaign"] = seen.campaign
            self._tag(record, tags)
            record = self._experiment.run(record.run)  # with what others wrote meanwhile
            self._measure(record, "hits", sum(record.hits.values()))
        is_new = record.tags.get("campaign") == seen.campaign
        return record.row(hits=seen.hits, new=is_new) if record.summary else None

    def withdraw(self, campaign: str, kept: Collection[str]) -> None:
        """Delete the unconfirmed findings of an interrupted campaign that came to nothing.

        `kept` are the symptoms that it still has a bug or an open finding for.
        """
        digests = {digest([symptom]) for symptom in kept}
        with self._experiment.guarded():
            for record in self._experiment.runs(f"{IS_BUG} and tags.campaign = '{campaign}'"):
                is_spare = _is_untouched(record) and record.hits.keys() <= {campaign}
                if is_spare and not record.signatures and record.tags[SYMPTOM] not in digests:
                    self._client.delete_run(record.run)

    def _find(self, summary: Mapping[str, Any] | None, signatures: Sequence[str]) -> Record | None:
        """By signature. Where either side was never confirmed, the symptom has to do."""
        found = same = self._signed(signatures)
        if not found and summary:
            found = self._alike(summary)
            if _is_confirmed(summary):  # what a person made of a suspect may not fit this bug
                found = [r for r in found if not r.signatures and r.status == "new"]
            same = [r for r in found if not r.signatures]
        for other in same[1:]:
            if _is_twin(same[0], other):
                self._absorb(same[0], other)
        return found[0] if found else None

    def _alike(self, summary: Mapping[str, Any], *, deleted: bool = False) -> list[Record]:
        condition = f"tags.`{SYMPTOM}` = '{digest([summary['symptom']])}'"
        return self._experiment.runs(condition, deleted=deleted)

    def _signed(self, signatures: Sequence[str], *, deleted: bool = False) -> list[Record]:
        queries = (f"tags.`{SIGNATURE}{signature}` = '1'" for signature in signatures)
        found = {r.run: r for q in queries for r in self._experiment.runs(q, deleted=deleted)}
        return sorted(found.values(), key=lambda record: record.age)

    def _was_deleted(self, summary: Mapping[str, Any], seen: Sighting) -> bool:
        """Under the eyes of this campaign. A later one may find the bug anew."""
        gone = self._signed(seen.signatures, deleted=True)
        gone += [] if _is_confirmed(summary) else self._alike(summary, deleted=True)
        return any(seen.campaign in record.hits for record in gone)

    def _create(self, summary: Mapping[str, Any], seen: Sighting) -> Record | None:
        tags = {f"{OWN}bug": "1", "id": summary["id"], "status": "new", "campaign": seen.campaign}
        tags[SYMPTOM] = digest([summary["symptom"]])
        tags |= {f"{SIGNATURE}{s}": "1" for s in seen.signatures if _is_confirmed(summary)}
        run = self._client.create_run(str(self._experiment.id), tags=tags)
        self._client.set_terminated(run.info.run_id)
        return self._find(summary, seen.signatures)

    def _absorb(self, oldest: Record, twin: Record) -> None:
        counted = (key for key in twin.tags if key.startswith((HITS, SIGNATURE)))
        self._tag(oldest, {key: twin.tags[key] for key in counted if key not in oldest.tags})
        with self._experiment.unless_deleted(twin.run):  # the other campaign may do the same
            self._client.delete_run(twin.run)

    def _tag(self, record: Record, tags: Mapping[str, str]) -> None:
        self._client.log_batch(record.run, tags=[RunTag(*tag) for tag in tags.items()])

    def _measure(self, record: Record, name: str, value: int) -> None:
        self._client.log_batch(record.run, [Metric(name, value, int(time.time() * 1000), 0)])


def _is_confirmed(summary: Mapping[str, Any]) -> bool:
    return bool(summary["reproduced"][0])


def _merit(summary: Mapping[str, Any]) -> tuple[bool, ...]:
    return (_is_confirmed(summary), not summary["doubt"], summary["minimal"]) if summary else ()


def _is_twin(oldest: Record, other: Record) -> bool:
    """Two campaigns stored one bug at once, and nobody has dealt with the second run yet."""
    return (
        other.created - oldest.created < _TWIN_MILLISECONDS
        and other.tags.get("campaign") != oldest.tags.get("campaign")
        and _is_untouched(other)
    )


def _is_untouched(record: Record) -> bool:
    return record.status == "new" and _is_ours(record, DESCRIPTION) and _is_ours(record, NAME)


def _is_ours(record: Record, key: str) -> bool:
    """Whether no person has changed the tag."""
    wrote = record.tags.get(f"{WROTE}{key}")
    return not record.summary or wrote == digest([record.tags.get(key, "")])


def _counted(record: Record, seen: Sighting, *, signed: bool) -> dict[str, str]:
    tags = {f"{SIGNATURE}{signature}": "1" for signature in seen.signatures if signed}
    tags[f"{HITS}{seen.campaign}"] = str(seen.hits)
    causes = json.loads(record.tags.get(CAUSES, "[]"))
    for cause in json.loads(json.dumps(seen.causes)) if signed else ():
        if cause not in causes and len(json.dumps([*causes, cause])) <= _TAG_LENGTH:
            causes.append(cause)
            tags[CAUSES] = json.dumps(causes)
    is_fresh = seen.hits > record.hits.get(seen.campaign, 0)  # and not only written again
    status = after_failure(record, seen.versions)
    if is_fresh and signed and status != record.status and _is_ours(record, "status"):
        tags |= {"status": status, "regressed_in": ", ".join(sorted(seen.versions))}
    return tags


def _described(record: Record, summary: Mapping[str, Any], bundle: Path) -> dict[str, str]:
    """The tags that show a bug. They are written last, so a listed bug has its files."""
    kept = ("compiler", "version", "device", "verdict", "title", "nodes", "culprit", "disputed")
    brief = {key: summary[key] for key in (*kept, "reproduced", "minimal")}
    brief |= {"id": record.id, "ops": summary["ops"][:100], "doubt": summary["doubt"][:300]}
    shown = {key: summary[key] for key in ("compiler", "version", "verdict")}
    shown |= {"kind": "suspect" if summary["doubt"] else "bug"}
    shown |= {"culprit": " + ".join(summary["culprit"]) or "none"}
    shown |= {"disputed": "true"} if summary["disputed"] else {}
    shown[NAME] = summary["title"][:200]
    shown[DESCRIPTION] = (bundle / "README.md").read_text(encoding="utf-8")[:_TAG_LENGTH]
    tags = {SUMMARY: json.dumps(brief)}
    for key, value in shown.items():
        if key not in record.tags or _is_ours(record, key):
            tags |= {key: value, f"{WROTE}{key}": digest([value])}
    return tags
