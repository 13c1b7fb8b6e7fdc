"""Read what earlier releases have stored. No other module knows their formats.

Each function takes stored JSON, and returns it as this release would have written it. Nothing is
rewritten in place. So no interruption can lose anything, a store may be read-only, and an earlier
release can go on using the same store.
"""

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile

from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.forms import USER, is_users
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.triage.fingerprint import Fingerprint, digest, outline

if TYPE_CHECKING:
    from tensorhunt.triage.findings import Bug
    from tensorhunt.triage.oracle.verdicts import Verdict

Json = Mapping[str, Any]

CAUSES_TAG = "mlflow.tensorhunt.causes"  # a bug's fingerprints, as earlier releases spell them
_REFINED_DIGITS = 20  # by which a signature of the projection "trigger" was told from the others
_RENAMED_COUNTERS = {"slices": "tasks", "tallies": "stats"}
_DAMAGED = (OSError, BadZipFile, zlib.error, KeyError, ValueError, TypeError)
_UNKNOWN_TARGET = {"name": "", "device": "cpu"}  # of a finding whose line was corrupt
_UNKNOWN_ORIGINALS = (
    "whatever reduction has left of your files, weights and inputs",
    "some results of your original in report.html and bug.json",
)
_LATER_FIELDS = {  # of `bug.json`
    **{"form": "graph", "complaint": "", "stage": "", "trigger": "", "family": "", "dispute": ""},
    **{"degenerate": False, "needs_options": [], "environment": {}},
}


def identity(
    signatures: Iterable[str], causes: Iterable[Json], compiler: str, device: str
) -> tuple[list[str], list[Fingerprint]]:
    """Convert a bug's signatures and causes.

    The first release, whose causes have no form, signed a GPU's bug as a CPU's. Such a bug is
    signed anew from its reduced cases.
    """
    signed = [f"{s}-trigger" if len(s) == _REFINED_DIGITS else s for s in signatures]
    fingerprints = []
    for cause in causes:
        fingerprints.append(found := _fingerprint(cause, compiler, device))
        if "form" not in cause and device != "cpu":
            with suppress(UserError):  # its plug-in is not installed, so no campaign can meet it
                signed += _completed(found).signatures
    return list(dict.fromkeys(signed)), fingerprints


def _fingerprint(cause: Json, compiler: str, device: str) -> Fingerprint:
    """Convert a cause, which has a function's stage and site as phrases among its traits."""
    phrases: dict[str, str] = {}
    traits = list(cause.get("traits", ()))
    for field, start in (("stage", "stage "), ("site", "raised in ")):
        if traits and traits[0].startswith(start):
            phrases[field] = traits.pop(0).removeprefix(start)
    kind, complaint = cause["complaint"].partition(" ")[0].rstrip(":"), cause["complaint"]
    edges = tuple((int(source), int(reader)) for source, reader in cause["pattern"]["edges"])
    return Fingerprint(
        compiler=compiler,
        kind=kind,
        complaint=complaint.replace(kind, "wrong", 1) if kind == "imprecise" else complaint,
        operators=Pattern(tuple(cause["pattern"]["labels"]), edges),
        device=device,
        form=cause.get("form", "graph"),
        stage=phrases.get("stage", ""),
        culprit=tuple(sorted(cause.get("culprit", ()))),
        site=phrases.get("site", ""),
        trigger=cause.get("trigger", ""),
        traits=tuple(traits),
    )


def _completed(bug: Fingerprint) -> Fingerprint:
    """Add the outline and the narrow cure of a graph's bug, which its cause does not spell out."""
    from tensorhunt.compilers.registry import adapter_for  # too slow for the commands that list

    edges = bug.operators.edges
    nodes: list[Any] = [
        SimpleNamespace(label=label, outputs=[n], operands=[a for a, b in edges if b == n])
        for n, label in enumerate(bug.operators.labels)
    ]
    unread: set[Any] = set(range(len(nodes))) - {source for source, _ in edges}
    narrow = bug.culprit if all(map(adapter_for(bug.compiler).is_narrow, bug.culprit)) else ()
    return replace(bug, outline=outline(nodes, unread), narrow_cure=narrow)


def earlier_complaint(verdict: "Verdict") -> str:
    """Word a complaint as format 1 did, in which every message met the rules of these compilers."""
    from tensorhunt.triage.oracle.messages import normalized

    ruled = ("onnxruntime", "openvino", "tilelang", "hidet")
    failure = verdict.failure
    return (
        f"{verdict.kind}: {normalized(failure, ruled)}" if failure else verdict.as_wrong.complaint
    )


def earlier_signatures(bug: "Bug") -> list[str]:
    """List the other signatures under which format 1 has the bug. They are only looked up."""
    complaint = earlier_complaint(bug.verdict)
    return [
        signature
        for found in (cause.fingerprint for cause in bug.causes[:1])
        for signature in replace(found, complaint=complaint).signatures
        if signature not in found.signatures
    ]


class JournalReader:
    """Converts the records of one journal, in order. After a resume they have mixed formats."""

    def __init__(self) -> None:
        self._findings: dict[int, tuple[str, Json]] = {}  # the symptom and the target, by number

    def upgraded(self, record: dict[str, Any]) -> dict[str, Any]:
        """Convert a record in place."""
        if record["kind"] == "finding":
            number = record.setdefault("number", max(self._findings, default=0) + 1)
            self._findings[number] = record["finding"]["symptom"], _tried(record["finding"])
        elif record["kind"] == "settled":
            symptom, target = self._findings.get(record["finding"], ("", _UNKNOWN_TARGET))
            if bug := record.get("bug"):
                symptom, target = bug["finding"]["symptom"], _tried(bug["finding"])
                _tried(bug)
                _identified(bug, target)
                for case in filter(None, (bug.get("equivalent"), bug.get("ordinary"))):
                    case.setdefault("form", "graph")
            # The digest of its symptom stood in for the signature of an unsigned bug.
            record["signatures"] = [s for s in record["signatures"] if s != digest([symptom])]
            _identified(record, target)
        return record


def _tried(tried: dict[str, Any]) -> Json:
    """Convert the trial and the verdict of a finding or a bug, and return its target."""
    tried["trial"]["case"].setdefault("form", "graph")
    if (failure := tried["verdict"].get("failure")) and "compiler" not in failure:
        failure["phase"] = failure.pop("stage")
        failure["compiler"] = tried["trial"]["target"]["name"]
        if failure["kind"] == "crash":
            failure["message"], _, failure["last_words"] = failure["message"].partition(
                ", saying: "
            )
    return dict(tried["trial"]["target"])


def _identified(record: dict[str, Any], target: Json) -> None:
    """Convert the signatures and the causes of a bug, or of the record that settles a finding."""
    old = [cause for cause in record["causes"] if "fingerprint" not in cause]
    record["signatures"], new = identity(
        record["signatures"], old, target["name"], target["device"]
    )
    for cause, fingerprint in zip(old, new, strict=True):
        cause["fingerprint"] = fingerprint


def counts(stored: Json) -> Json:
    """Convert a campaign's `counts.json`."""
    progress = {_RENAMED_COUNTERS.get(key, key): value for key, value in stored["progress"].items()}
    return {**stored, "progress": progress}


def summary(stored: Json) -> dict[str, Any]:
    """Fill in the fields that a `bug.json` lacks."""
    symptom = {"symptom_digest": digest([str(stored.get("symptom", ""))])}
    if not isinstance(stored.get("disclosure"), dict):  # so assume the worst
        is_own = is_users(str(stored.get("origin", USER)))
        originals = _UNKNOWN_ORIGINALS if is_own else ()
        stored = {**stored, "disclosure": {"is_users": is_own, "originals": originals}}
    return {**stored} | {k: v for k, v in (_LATER_FIELDS | symptom).items() if k not in stored}


def listed_summary(stored: Json) -> dict[str, Any]:
    """Convert the summary in a bug's tag, of which only the title used to tell of aliasing."""
    phrases = "changes what shares memory", "Wrong aliasing in"
    if stored and "only_aliasing" not in stored:
        return {
            **stored,
            "only_aliasing": any(phrase in stored.get("title", "") for phrase in phrases),
        }
    return dict(stored)


def without_links(description: str) -> str:
    """Take out the line of links that used to end the first paragraph of a bug's description."""
    head, gap, script = description.partition("\n\n```")
    return head.partition("  \nSeen in ")[0] + gap + script


def baseline_entry(entry: Json) -> Json:
    """Convert a bug in a baseline of format 1. What it lacks is left for the reader to name."""
    causes = [
        {"form": entry.get("form", "graph"), "pattern": {"edges": (), "labels": c["ops"], **c}, **c}
        for c in entry.get("causes", ())
    ]
    where = entry.get("compiler", ""), entry.get("device", "cpu")
    signatures, fingerprints = identity(entry.get("signatures", ()), causes, *where)
    return {**entry, "signatures": signatures or None, "causes": fingerprints}


def unrecorded_archives(home: Path) -> Iterator[Path]:
    """Yield the bundles that were written in a home by releases that kept no record of them."""
    patterns = ("campaigns/*/*/*/repro.zip", "artifacts/*/artifacts/repro.zip")
    for archive in (path for pattern in patterns for path in home.glob(pattern)):
        with suppress(*_DAMAGED), ZipFile(archive) as opened:
            is_own = archive.stat().st_uid == os.getuid()
            is_old = is_own and "disclosure" not in json.loads(opened.read("bug.json"))
            if is_old and opened.testzip() is None:
                yield archive
