"""Each bug as one MLflow run, across campaigns.

MLflow has no unique keys, so a run is created and then reconciled: the oldest one wins. Hits are
kept for each campaign apart, so that writing them again counts nothing twice.
"""

import json
import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mlflow.entities import Metric, Run, RunTag

from dashboards.bundle import ARCHIVE
from dashboards.tables import Row
from dashboards.tracking.experiment import Experiment
from dashboards.unpacking import read_summary
from graphs.errors import UserError
from triage.signatures import digest

_DESCRIPTION_LENGTH = 7500


class BugStore:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._client = experiment, experiment.client

    def rows(self) -> list[Row]:
        with self._experiment.guarded():
            return [_row(run) for run in self._runs() if "summary" in run.data.tags]

    def download(self, bug_id: str, folder: Path) -> Path:
        """Fetch `repro.zip`. The start of an id is enough while it is unique."""
        with self._experiment.guarded():
            start = bug_id.lower()
            found = (
                self._runs(f"tags.id LIKE '{start}%'")
                if re.fullmatch("[0-9a-f]{4,}", start)
                else []
            )
            if not found:
                raise UserError(f"no bug has the id {bug_id!r}; `tensorhunt bugs` lists them")
            if len({run.data.tags["id"] for run in found}) > 1:
                raise UserError(f"several bugs' ids start with {bug_id!r}; give more of it")
            return Path(self._client.download_artifacts(found[0].info.run_id, ARCHIVE, str(folder)))

    def save(self, bundle: Path, signatures: Sequence[str], campaign: str, hits: int) -> Row:
        """Store a bug, or add to the run that already has it. Safe to repeat."""
        summary = read_summary(bundle)
        with self._experiment.guarded():
            run = self._find(summary, signatures) or self._create(summary, signatures, campaign)
            tags = {
                f"signature.{signature}": "1" for signature in signatures if _confirmed(summary)
            }
            if _is_better(summary, run):
                self._client.log_artifacts(run.info.run_id, str(bundle))
                tags |= _described(summary, bundle)
            counts = {k: v for k, v in run.data.tags.items() if k.startswith("hits.")}
            tags[f"hits.{campaign}"] = counts[f"hits.{campaign}"] = str(hits)
            metrics = {"hits": sum(map(int, counts.values()))}
            metrics |= {"nodes": len(summary["ops"])} if "summary" in tags else {}
            now = int(time.time() * 1000)
            self._client.log_batch(
                run.info.run_id,
                metrics=[Metric(key, value, now, 0) for key, value in metrics.items()],
                tags=[RunTag(key, value) for key, value in tags.items()],
            )
            saved = self._client.get_run(run.info.run_id)
        return _row(saved, hits=hits, new=saved.data.tags["campaign"] == campaign)

    def _runs(self, condition: str = "") -> list[Run]:
        conditions = (f"tags.kind = '{kind}'" for kind in ("bug", "suspect"))
        joined = (" and ".join(filter(None, (kind, condition))) for kind in conditions)
        found = [run for query in joined for run in self._experiment.runs(query)]
        return sorted(found, key=lambda run: (run.info.start_time, run.info.run_id))

    def _find(self, summary: Mapping[str, Any], signatures: Sequence[str]) -> Run | None:
        """By signature. Where either side was never confirmed, the symptom has to do."""
        found = [
            run for s in signatures for run in self._experiment.runs(f"tags.`signature.{s}` = '1'")
        ]
        if not found:
            alike = self._experiment.runs(f"tags.symptom = '{digest([summary['symptom']])}'")
            unsigned = [
                run for run in alike if not any(k.startswith("signature.") for k in run.data.tags)
            ]
            found = unsigned if _confirmed(summary) else alike
        return min(found, key=lambda run: (run.info.start_time, run.info.run_id), default=None)

    def _create(self, summary: Mapping[str, Any], signatures: Sequence[str], campaign: str) -> Run:
        tags = {"id": summary["id"], "status": "new", "campaign": campaign}
        tags["symptom"] = digest([summary["symptom"]])
        tags |= {f"signature.{signature}": "1" for signature in signatures if _confirmed(summary)}
        run = self._client.create_run(str(self._experiment.id), tags=tags)
        self._client.set_terminated(run.info.run_id)
        oldest = self._find(summary, signatures) or run
        if oldest.info.run_id != run.info.run_id:
            self._client.delete_run(run.info.run_id)
        return oldest


def _confirmed(summary: Mapping[str, Any]) -> bool:
    return bool(summary["reproduced"][0])


def _merit(summary: Mapping[str, Any]) -> tuple[bool, ...]:
    return _confirmed(summary), not summary["doubt"], summary["minimal"]


def _is_better(summary: Mapping[str, Any], run: Run) -> bool:
    stored = run.data.tags.get("summary")
    return stored is None or _merit(summary) > _merit(json.loads(stored))


def _described(summary: Mapping[str, Any], bundle: Path) -> dict[str, str]:
    """The tags that show a bug. They are written last, so a listed bug has its files."""
    kept = ("compiler", "verdict", "title", "culprit", "disputed", "reproduced", "minimal")
    brief = {key: summary[key] for key in kept}
    brief |= {"ops": summary["ops"][:100], "doubt": summary["doubt"][:400]}
    draft = (bundle / "issue.md").read_text(encoding="utf-8")
    return {
        "kind": "suspect" if summary["doubt"] else "bug",
        "summary": json.dumps(brief),
        "compiler": summary["compiler"],
        "version": summary["version"],
        "verdict": summary["verdict"],
        "culprit": " + ".join(summary["culprit"]),
        "disputed": str(summary["disputed"]).lower(),
        "mlflow.runName": summary["title"][:200],
        "mlflow.note.content": draft[:_DESCRIPTION_LENGTH],
    }


def _row(run: Run, **known: Any) -> Row:
    tags = run.data.tags
    hits = sum(int(value) for key, value in tags.items() if key.startswith("hits."))
    stored = {"hits": hits, "status": tags.get("status", "new")}
    return Row.of({**json.loads(tags["summary"]), "id": tags["id"]}, **stored | known)
