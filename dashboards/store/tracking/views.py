"""The saved views of MLflow's table of runs, which list the bugs, suspects and campaigns."""

import json
from typing import Any

from tensorhunt.dashboards.statuses import STATUSES
from tensorhunt.dashboards.store.records import ORDER

VIEW_TAG = "mlflow.sharedViewState."  # followed by a view's key

# A browser remembers one set of columns for an experiment, so the views share theirs. MLflow
# leaves out those that no listed run has. Those up to the verdict fit a screen of 1366 pixels.
_TAGS = {"status": 88, "priority": 72, "compiler": 108, "verdict": 80, "id": 88, "label": 110}
_TAGS |= {"why": 440, "site": 440, "campaign": 190}
_WIDTHS = {f"tags.`{tag}`": width for tag, width in _TAGS.items()}
_WIDTHS |= {f"metrics.`{name}`": 90 for name in ("hits", "bugs", "programs")}
_VIEWS = {  # the name in MLflow's menu, the kind of run, and what it is sorted by
    "triage": ("Bugs", "bug", f"tags.`{ORDER}`"),
    "suspects": ("Suspects", "suspect", f"tags.`{ORDER}`"),
    "campaigns": ("Campaigns", "campaign", "attributes.start_time"),
}
_SAVED_AT = 1_798_761_600_000  # in milliseconds; the menu lists only views that have a date


def view_state(view: str) -> dict[str, Any]:
    """Return a view's filter, order and columns, as MLflow's pages keep them."""
    _, kind, order = _VIEWS[view]
    widths = {"attributes.`Run Name`": 530} | _WIDTHS
    return {
        "searchFilter": f"tags.kind = '{kind}'",
        "orderByKey": order,
        "orderByAsc": order.startswith("tags."),
        "selectedColumns": list(_WIDTHS),
        "columnOrder": list(widths),
        "columnWidths": widths,
    }


def view_tags() -> dict[str, str]:
    """Return the tags of an experiment that save the views."""
    return {
        f"{VIEW_TAG}{view}": json.dumps(
            {"name": name, "createdAt": _SAVED_AT, "state": json.dumps(view_state(view))}
        )
        for view, (name, _, _) in _VIEWS.items()
    }


def default_tags() -> dict[str, str]:
    """Return the tags that an experiment gets unless a person has set them."""
    return {
        "mlflow.experimentKind": "custom_model_development",  # which opens at its runs
        "mlflow.note.content": f"A bug's `status` may be {', '.join(STATUSES)}. "
        "The menu above also lists suspects and campaigns.",
    }
