"""Keep each bug as one MLflow run, across campaigns.

MLflow has no unique keys, so a run is created and then reconciled: the oldest one wins. Hits are
kept for each campaign apart, so that writing them again counts nothing twice.
"""

import json
import re
import tempfile
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from mlflow.entities import Metric, RunTag
from pydantic import TypeAdapter

from tensorhunt.dashboards.bundle.disclosure import Disclosure
from tensorhunt.dashboards.bundle.reading import read_summary, unzip
from tensorhunt.dashboards.store.records import (
    DESCRIPTION,
    FAILED_IN,
    FAILED_ON,
    FINGERPRINTS,
    HITS,
    IS_BUG,
    NAME,
    OWN,
    REAL_PROGRAM,
    SIGNATURE,
    SUMMARY,
    SYMPTOM,
    WROTE,
    Occurrence,
    Record,
    Sighting,
    lacks_gpu_run,
)
from tensorhunt.dashboards.store.tracking.bundles import StoredBundles
from tensorhunt.dashboards.store.tracking.experiment import Experiment
from tensorhunt.dashboards.store.tracking.presentation import TAG_LENGTH, present
from tensorhunt.dashboards.store.versions import newest
from tensorhunt.dashboards.table.rows import Row, is_only_aliasing, site_text
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.fingerprint import Fingerprint, are_one_bug, digest, digests, split

_TWIN_MILLISECONDS = 600_000
_LISTED = (  # the fields of `bug.json` that are kept in a tag as they are
    *("compiler", "label", "version", "device", "verdict", "title", "nodes", "culprit", "disputed"),
    *("reproduced", "minimal", "form", "stage", "trigger", "degenerate", "family"),
)
_LISTED_IF_SET = ("shared_with", "interpreted", "site")
_ANSWERS = {True: "yes", False: "no", None: "not known"}
_FINGERPRINT = TypeAdapter(Fingerprint)
_MOST_VERSIONS = 20
_WITHHELD = (
    "The case holds a user's own model, files or weights, so its bundle stayed on the machine that "
    "found it. To share it, run there: `tensorhunt upload {}`"
)


class BugStore:
    """Saves, updates and downloads the bugs in an MLflow experiment, and keeps people's edits."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._client = experiment, experiment.client
        self.bundles = StoredBundles(experiment)

    def records(self) -> list[Record]:
        with self._experiment.guarded():
            return [record for record in self._experiment.runs(IS_BUG) if record.summary]

    def download(self, record: Record, folder: Path) -> Path:
        """Fetch `repro.zip`."""
        return self.bundles.download(record, folder)

    def upload(self, record: Record, *, with_unreduced: bool = False) -> None:
        """Store what this home has kept back of a bug, since the user has asked for that."""
        with self._experiment.guarded(), tempfile.TemporaryDirectory() as scratch:
            self.bundles.release(record, with_unreduced=with_unreduced)
            if record.is_withheld:
                unzip(self.download(record, Path(scratch)), bundle := Path(scratch))
                self._tag(record, _summary_tags(record, read_summary(bundle), bundle))
                present(self._experiment, self._experiment.run(record.run))

    def mark(self, record: Record, status: str, upstream: str = "", duplicate_of: str = "") -> None:
        """Set a status on behalf of a person, so that no campaign will change it."""
        tags = {"status": status, f"{WROTE}status": "", "fixed_in": ""}
        given = {"upstream": upstream, "duplicate_of": duplicate_of}
        with self._experiment.guarded():
            self._tag(record, tags | {key: value for key, value in given.items() if value})
            present(self._experiment, self._experiment.run(record.run))

    def conclude(self, record: Record, status: str, version: str) -> bool:
        """Set the status that a run on this version calls for, unless a person was quicker."""
        tags = {"status": status, f"{WROTE}status": digest([status]), f"{status}_in": version}
        with self._experiment.guarded():
            if is_unchanged := self._experiment.run(record.run).status == record.status:
                self._tag(record, tags)
                present(self._experiment, self._experiment.run(record.run))
        return is_unchanged

    def note_failure(self, record: Record, version: str, seen: Occurrence) -> None:
        """Record that a bug is still there, so that no older version can count as its fix."""
        machine = digest([json.dumps(seen.machine, sort_keys=True)])
        with self._experiment.guarded():
            tags = _version_tags(self._experiment.run(record.run), [version])
            self._tag(record, tags | {f"{FAILED_ON}{machine}": json.dumps(asdict(seen))})

    def note_latest(self, record: Record, sentence: str) -> None:
        """Record how a bug does on the newest release at hand, in a tag and in its draft."""
        with self._experiment.guarded():
            self.bundles.note_latest(record, sentence)
            self._tag(record, {"latest": sentence})

    def save(self, seen: Sighting) -> Row | None:
        """Store a bug, or add to the run that has it. Saving twice changes nothing.

        Returns None if a person has deleted the bug.
        """
        summary = read_summary(bundle) if (bundle := seen.bundle) else None
        confirmed = summary is None or _is_confirmed(summary)
        symptoms = (
            {summary["symptom_digest"], *(digest([s]) for s in seen.symptoms)} if summary else ()
        )
        seen = replace(seen, symptoms=symptoms)  # from here on they are digests
        with self._experiment.guarded():
            record = self._find(seen, confirmed=confirmed)
            if record is None and summary and not self._was_deleted(seen, confirmed=confirmed):
                self._create(summary, seen)
                record = self._find(seen, confirmed=confirmed)
            if record is None:
                return None
            if original := self._original_of(record):  # the duplicate only points the way
                record, bundle, seen = original, None, replace(seen, signatures=(), causes=())
            tags = {}
            if bundle and summary:
                disclosure = Disclosure.in_summary(summary)
                seen = replace(seen, real_program=seen.real_program or disclosure.is_users)
                if self.bundles.must_withhold(disclosure):
                    summary, seen = _withheld(summary), replace(seen, causes=())
                if _merit(summary) > _merit(record.summary):
                    present(self._experiment, record)  # which notes whose its priority is
                    self.bundles.put(record, bundle, disclosure)
                    self._measure(record, "nodes", summary["nodes"])
                    tags = _summary_tags(record, summary, bundle)
                    if confirmed and not record.signatures:  # a suspect has become a new bug
                        tags["campaign"] = seen.campaign
                elif summary.get("withheld") and not self.bundles.has_kept(record):
                    self.bundles.put(record, bundle, disclosure)  # which uploads none of it
            elif record.is_withheld:
                seen = replace(seen, causes=())
            tags |= _sighting_tags(record, seen, confirmed=confirmed)
            self._tag(record, tags)
            record = self._experiment.run(record.run)  # with what others wrote meanwhile
            self._measure(record, "hits", sum(record.hits.values()))
            present(self._experiment, record)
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

    def _find(self, seen: Sighting, *, confirmed: bool) -> Record | None:
        """Find the oldest run of a bug, and merge twins into it."""
        signed = self._with_signatures(signatures := [*seen.signatures, *seen.earlier_signatures])
        runs = {record.run: record for record in signed or self._with_symptoms(seen.symptoms)}
        index, symptoms = BugIndex(), list(seen.symptoms)
        for run, record in runs.items():
            # What a person has made of a suspect may not fit a confirmed bug.
            if record.signatures or record.status == "new" or not confirmed:
                index.add(run, record.signatures, [record.tags[SYMPTOM]])
        found = [runs[run] for run in index.matches(signatures, symptoms, signed=confirmed)]
        same = [record for record in found if signed or not record.signatures]
        for other in same[1:]:
            if _is_twin(same[0], other):
                self._absorb(same[0], other)
        return found[0] if found else None

    def _original_of(self, record: Record) -> Record | None:
        """Follow `duplicate_of` to the bug that a person has said this one is."""
        original, seen = record, {record.id}
        while re.fullmatch("[0-9a-f]+", key := original.duplicate_of) and key not in seen:
            seen.add(key)
            original = next(
                iter(self._experiment.runs(f"{IS_BUG} and tags.id = '{key}'")), original
            )
        return None if original is record else original

    def _with_signatures(
        self, signatures: Collection[str], *, deleted: bool = False
    ) -> list[Record]:
        filters = (f"tags.`{SIGNATURE}{digits}` != ''" for digits in digests(signatures))
        found = self._any_of(filters, deleted)
        return [record for record in found if are_one_bug(record.signatures, signatures)]

    def _with_symptoms(self, symptoms: Iterable[str], *, deleted: bool = False) -> list[Record]:
        return self._any_of((f"tags.`{SYMPTOM}` = '{s}'" for s in symptoms), deleted)

    def _any_of(self, filters: Iterable[str], deleted: bool) -> list[Record]:
        """Ask for each filter in turn, since MLflow has no `OR`. The oldest run comes first."""
        found = {r.run: r for text in filters for r in self._experiment.runs(text, deleted=deleted)}
        return sorted(found.values(), key=lambda record: record.age)

    def _was_deleted(self, seen: Sighting, *, confirmed: bool) -> bool:
        """Whether its run was deleted during this campaign. A later one may find the bug anew."""
        gone = self._with_signatures(seen.signatures, deleted=True)
        gone += [] if confirmed else self._with_symptoms(seen.symptoms, deleted=True)
        return any(seen.campaign in record.hits for record in gone)

    def _create(self, summary: Mapping[str, Any], seen: Sighting) -> None:
        tags = {f"{OWN}bug": "1", "id": summary["id"], "status": "new", "campaign": seen.campaign}
        tags[SYMPTOM] = summary["symptom_digest"]
        tags |= _signature_tags(seen.signatures) if _is_confirmed(summary) else {}
        run = self._client.create_run(str(self._experiment.id), tags=tags)
        self._client.set_terminated(run.info.run_id)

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
    """Rank the bundles of one bug. The store keeps the best."""
    if not summary:
        return ()
    is_shared = not summary.get("withheld")
    evidence = _is_confirmed(summary), not lacks_gpu_run(summary), not summary["doubt"]
    return *evidence, is_shared, summary["minimal"]


def _withheld(summary: Mapping[str, Any]) -> dict[str, Any]:
    """Blank out all that a summary quotes of its case, so that the bug can still be listed."""
    blamed = " + ".join(summary["culprit"]) or summary["compiler"]
    title = f"{blamed} fails on a private case, whose bundle is not in the store"
    doubt = summary["doubt"] and "see its bundle"
    blank: dict[str, Any] = {
        "ops": [],
        "detail": "",
        "trigger": "",
        "family": "",
        "needs_options": [],
    }
    blank["site"] = None  # it may lie in the user's own pass
    return {**summary, **blank, "title": title, "doubt": doubt, "withheld": True}


def _version_tags(record: Record, versions: Iterable[str]) -> dict[str, str]:
    bad = newest([*record.bad_versions, *versions])
    return {} if bad == record.bad_versions else {FAILED_IN: "\n".join(bad[-_MOST_VERSIONS:])}


def _is_twin(oldest: Record, other: Record) -> bool:
    """Whether two campaigns stored one bug at once, and nobody has edited the second run."""
    return (
        other.created - oldest.created < _TWIN_MILLISECONDS
        and (not other.signatures or are_one_bug(oldest.signatures, other.signatures))
        and other.tags.get("campaign") != oldest.tags.get("campaign")
        and _is_untouched(other)
    )


def _is_untouched(record: Record) -> bool:
    is_edited = record.summary and (record.chosen_priority or record.tags.get("upstream"))
    return (
        record.status == "new" and not is_edited and all(map(record.is_ours, (DESCRIPTION, NAME)))
    )


def _signature_tags(signatures: Iterable[str]) -> dict[str, str]:
    return {f"{SIGNATURE}{digits}": name or "1" for digits, name in map(split, signatures)}


def _sighting_tags(record: Record, seen: Sighting, *, confirmed: bool) -> dict[str, str]:
    tags = _signature_tags(seen.signatures) if confirmed else {}
    tags[f"{HITS}{seen.campaign}"] = str(seen.hits)
    tags |= {REAL_PROGRAM: "1"} if seen.real_program else {}
    tags |= _version_tags(record, sorted(seen.versions)) if confirmed else {}
    stored, known = json.loads(record.tags.get(FINGERPRINTS, "[]")), set(record.fingerprints)
    for found in dict.fromkeys(cause.fingerprint for cause in seen.causes if confirmed):
        longer = [*stored, _FINGERPRINT.dump_python(found, mode="json", exclude_defaults=True)]
        if found not in known and len(text := json.dumps(longer)) <= TAG_LENGTH:
            stored, tags[FINGERPRINTS] = longer, text
    is_fresh = seen.hits > record.hits.get(seen.campaign, 0)  # and not only written again
    status = record.status_after_failure(seen.versions)
    if is_fresh and confirmed and status != record.status and record.is_ours("status"):
        tags |= {"status": status, "regressed_in": ", ".join(sorted(seen.versions))}
    return tags


def _summary_tags(record: Record, summary: Mapping[str, Any], bundle: Path) -> dict[str, str]:
    """Make the tags that list a bug. They are written last, so a listed bug has its files."""
    brief = {key: summary[key] for key in _LISTED}
    brief |= {"id": record.id, "ops": summary["ops"][:100], "doubt": summary["doubt"][:300]}
    brief |= {"needs_options": summary["needs_options"][:10]}
    brief["only_aliasing"] = is_only_aliasing(summary)
    brief["detail"] = summary["detail"][:300] if summary["verdict"] != "wrong" else ""
    brief |= {key: summary[key] for key in _LISTED_IF_SET if summary.get(key)}
    if on_gpu := summary.get("on_gpu"):  # its detail quotes the case
        brief["on_gpu"] = {key: on_gpu[key] for key in ("agrees", "gpu", "version")}
    brief |= {"withheld": True} if summary.get("withheld") else {}
    shown = {key: summary[key] for key in ("compiler", "version", "verdict")}
    shown |= {"label": summary["label"]} if summary["label"] != summary["compiler"] else {}
    shown |= {"kind": "suspect" if summary["doubt"] else "bug"}
    shown |= {"culprit": " + ".join(summary["culprit"]) or "none"}
    if (site := site_text(summary.get("site"))) or "site" in record.tags:
        shown["site"] = site or "not known"
    shown |= {"disputed": "true"} if summary["disputed"] else {}
    shown |= {"interpreted": summary["interpreted"]} if summary.get("interpreted") else {}
    for name, is_shared in summary.get("shared_with", {}).items():
        shown[f"shared_with.{name}"] = _ANSWERS[is_shared]
    shown |= {"gpu_agrees": _ANSWERS[on_gpu["agrees"]]} if on_gpu else {}
    shown[NAME] = summary["title"][:250]  # all that MLflow holds
    readme = (bundle / "README.md").read_text(encoding="utf-8")[:TAG_LENGTH]
    shown[DESCRIPTION] = _WITHHELD.format(record.id) if summary.get("withheld") else readme
    tags = {SUMMARY: json.dumps(brief)}
    for key, value in shown.items():
        if key not in record.tags or record.is_ours(key):
            tags |= {key: value, f"{WROTE}{key}": digest([value])}
    return tags
