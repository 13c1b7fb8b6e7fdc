"""Keep a campaign as an MLflow run."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from mlflow.entities import Metric, Param, RunTag

from tensorhunt.dashboards.store.records import DESCRIPTION, WROTE
from tensorhunt.dashboards.store.tracking.experiment import Experiment
from tensorhunt.dashboards.store.tracking.night import night_in_brief, with_bugs
from tensorhunt.dashboards.table.rows import Row
from tensorhunt.triage.fingerprint import digest

_MOST_PARAMS, _PARAM_LENGTH = 100, 500


class CampaignRun:
    """The MLflow run that shows one campaign's config, charts and summary page."""

    def __init__(self, experiment: Experiment, campaign: str, config: Mapping[str, Any]) -> None:
        """Create the run, or find it for a resumed campaign. `config` must hold no credentials."""
        self._experiment, client = experiment, experiment.client
        with experiment.guarded():
            found = experiment.runs(f"tags.kind = 'campaign' and tags.campaign = '{campaign}'")
            if found:
                self._id = found[0].run
            else:  # params cannot change, so later overrides show in config.yaml only
                tags = {"kind": "campaign", "campaign": campaign}
                run = client.create_run(str(experiment.id), tags=tags, run_name=config["name"])
                self._id = run.info.run_id
                client.log_batch(self._id, params=list(_params(config))[:_MOST_PARAMS])
            with experiment.unless_deleted(self._id):
                client.update_run(self._id, "RUNNING")
                client.log_dict(self._id, dict(config), "config.yaml")

    def log(
        self,
        second: int,
        metrics: Mapping[str, float],
        tags: Mapping[str, str],
        page: str,
        rows: Iterable[Row] = (),
    ) -> None:
        """Store its figures, and its summary page with links to the bugs in `rows`."""
        now, client = int(time.time() * 1000), self._experiment.client
        with self._experiment.guarded(), self._experiment.unless_deleted(self._id):
            client.log_batch(
                self._id,
                metrics=[Metric(_key(key), value, now, second) for key, value in metrics.items()],
                tags=[RunTag(_key(key), value) for key, value in tags.items()],
            )
            client.log_text(self._id, with_bugs(page, rows, self._link), "summary.html")

    def describe(self, rows: Iterable[Row], troubles: Sequence[str]) -> None:
        """Open the run's page with a few sentences on the night, unless a person has edited it."""
        experiment = self._experiment
        text = night_in_brief(rows, troubles, self._link, experiment.table_link("triage"))
        with experiment.guarded(), experiment.unless_deleted(self._id):
            tags = experiment.run(self._id).tags
            old, wrote = tags.get(DESCRIPTION, ""), f"{WROTE}{DESCRIPTION}"
            if old != text and (not old or tags.get(wrote) == digest([old])):
                new = [RunTag(DESCRIPTION, text), RunTag(wrote, digest([text]))]
                experiment.client.log_batch(self._id, tags=new)

    def end(self, *, interrupted: bool) -> None:
        with self._experiment.guarded(), self._experiment.unless_deleted(self._id):
            status = "KILLED" if interrupted else "FINISHED"
            self._experiment.client.set_terminated(self._id, status)

    def _link(self, row: Row) -> str:
        return self._experiment.run_link(row.run)


def _params(section: Mapping[str, Any], prefix: str = "") -> Iterator[Param]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _params(value, f"{prefix}{key}.")
        elif value not in (None, []):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield Param(_key(prefix + key), text[:_PARAM_LENGTH])


def _key(text: str) -> str:
    """Make a valid key. MLflow groups charts by the part before the first slash."""
    group, slash, name = text.partition("/")
    return re.sub(r"[^\w .-]", "_", group) + slash + re.sub(r"[^\w -]", "_", name)
