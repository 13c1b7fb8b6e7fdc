"""A campaign as an MLflow run."""

import re
import time
from collections.abc import Mapping
from typing import Any

from mlflow.entities import Metric, RunTag

from dashboards.tracking.experiment import Experiment


class CampaignRun:
    def __init__(
        self, experiment: Experiment, campaign: str, name: str, config: Mapping[str, Any]
    ) -> None:
        """Finds the run again when a campaign is resumed. `config` must hold no credentials."""
        self._experiment, client = experiment, experiment.client
        with experiment.guarded():
            tags = {"kind": "campaign", "campaign": campaign}
            found = experiment.runs(f"tags.kind = 'campaign' and tags.campaign = '{campaign}'")
            run = (
                found[0]
                if found
                else client.create_run(str(experiment.id), tags=tags, run_name=name)
            )
            self._id = run.info.run_id
            client.update_run(self._id, "RUNNING")
            client.log_dict(self._id, dict(config), "config.yaml")

    def log(self, second: int, metrics: Mapping[str, float], tags: Mapping[str, str]) -> None:
        now = int(time.time() * 1000)
        with self._experiment.guarded():
            self._experiment.client.log_batch(
                self._id,
                metrics=[Metric(_key(key), value, now, second) for key, value in metrics.items()],
                tags=[RunTag(_key(key), value) for key, value in tags.items()],
            )

    def end(self, *, interrupted: bool) -> None:
        with self._experiment.guarded():
            self._experiment.client.set_terminated(
                self._id, "KILLED" if interrupted else "FINISHED"
            )


def _key(text: str) -> str:
    return re.sub(r"[^\w.-]", "_", text)
