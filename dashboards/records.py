"""A stored bug, as the tags of its MLflow run describe it. Nothing here imports MLflow."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dashboards.rows import Row
from graphs.errors import UserError

# MLflow's pages leave out the tags that start like this, and so show only those meant for people.
OWN = "mlflow.tensorhunt."
SUMMARY, SYMPTOM, CAUSES = f"{OWN}summary", f"{OWN}symptom", f"{OWN}causes"
SIGNATURE, HITS = f"{OWN}signature.", f"{OWN}hits."  # followed by a signature, or by a campaign
WROTE = f"{OWN}wrote."  # followed by a tag that people may edit: a digest of what we put there
IS_BUG = f"tags.`{OWN}bug` = '1'"  # a filter
CAMPAIGN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")
DESCRIPTION, NAME = "mlflow.note.content", "mlflow.runName"


@dataclass(frozen=True)
class Record:
    run: str
    created: int  # in milliseconds
    tags: Mapping[str, str]

    @property
    def age(self) -> tuple[int, str]:
        """The oldest sorts first."""
        return self.created, self.run

    @cached_property
    def summary(self) -> Mapping[str, Any]:
        """Empty until its files are stored."""
        return dict(json.loads(self.tags.get(SUMMARY, "{}")))

    @property
    def id(self) -> str:
        return str(self.summary.get("id") or self.tags.get("id", ""))

    @property
    def status(self) -> str:
        """People type it in MLflow, so it may be anything."""
        return self.tags.get("status", "").strip().lower() or "new"

    @property
    def signatures(self) -> list[str]:
        return list(self._under(SIGNATURE))

    @property
    def hits(self) -> dict[str, int]:
        return {campaign: int(count) for campaign, count in self._under(HITS).items()}

    def row(self, **known: Any) -> Row:
        stored = {"hits": sum(self.hits.values()), "status": self.status}
        return Row.of(self.summary, **stored | known)

    def _under(self, prefix: str) -> dict[str, str]:
        return {k.removeprefix(prefix): v for k, v in self.tags.items() if k.startswith(prefix)}


def pick(records: Iterable[Record], bug_id: str) -> Record:
    """The start of an id is enough. So is a signature, which a campaign may have shown as an id."""
    start, listed = bug_id.strip().lower(), list(records) if len(bug_id.strip()) >= 4 else []
    found = [record for record in listed if record.id.startswith(start)] or [
        record for record in listed if any(s.startswith(start) for s in record.signatures)
    ]
    if not found:
        raise UserError(f"no bug has the id {bug_id!r}; `tensorhunt bugs` lists them")
    if len(ids := sorted({record.id for record in found})) > 1:
        raise UserError(f"{bug_id!r} could be {' or '.join(ids[:5])}; give more of it")
    return found[0]
