"""MLflow as the store of campaigns and bugs. No other package imports it."""

import os

from dashboards.location import MLFLOW_SETTINGS

# MLflow reads these on import.
for _name, _value in MLFLOW_SETTINGS.items():
    os.environ.setdefault(_name, _value)

from dashboards.tracking.bugs import BugStore, Sighting  # noqa: E402 (after the settings)
from dashboards.tracking.campaigns import CampaignRun  # noqa: E402
from dashboards.tracking.experiment import Experiment, TrackingError  # noqa: E402

__all__ = ["BugStore", "CampaignRun", "Experiment", "Sighting", "TrackingError"]
