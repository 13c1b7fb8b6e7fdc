"""Read and write the store through MLflow's client. No other package imports MLflow."""

import os

from tensorhunt.dashboards.store.location import MLFLOW_SETTINGS

# MLflow reads these on import.
for _name, _value in MLFLOW_SETTINGS.items():
    os.environ.setdefault(_name, _value)

from tensorhunt.dashboards.store.tracking.bugs import BugStore  # noqa: E402 (after the settings)
from tensorhunt.dashboards.store.tracking.campaigns import CampaignRun  # noqa: E402
from tensorhunt.dashboards.store.tracking.experiment import Experiment  # noqa: E402
from tensorhunt.dashboards.store.tracking.presentation import present  # noqa: E402

__all__ = ["BugStore", "CampaignRun", "Experiment", "present"]
