"""MLflow's own web application, with what triage needs and tags alone cannot give it.

`tensorhunt ui` serves it, and so does `mlflow server --app-name tensorhunt`. Its pages get one
script, and a bug is ranked and linked anew as soon as a person has edited it.
"""

import logging
import os
import threading
from functools import cache
from pathlib import Path

from flask import Response, request
from mlflow import MlflowClient
from mlflow.server import app as pages
from mlflow.server.constants import BACKEND_STORE_URI_ENV_VAR

from tensorhunt.dashboards.report.templating import render
from tensorhunt.dashboards.store.location import Location, redacted
from tensorhunt.dashboards.store.records import SUMMARY
from tensorhunt.dashboards.store.tracking.experiment import Experiment
from tensorhunt.dashboards.store.tracking.presentation import present
from tensorhunt.dashboards.store.tracking.views import VIEW_TAG, view_state

log = logging.getLogger("tensorhunt")
# The requests by which MLflow's pages edit a run. Its clients use other paths.
_EDITS = tuple(f"/ajax-api/2.0/mlflow/runs/{end}" for end in ("set-tag", "delete-tag", "log-batch"))
_ONE_AT_A_TIME = threading.Lock()  # a page sends the edits of several tags at once


def create_app() -> object:
    """Add our hooks to MLflow's application, and return it. Each process of a server calls this."""
    from mlflow.server.fastapi_app import app  # the command that starts them has no use for it

    root = next(pages.url_map.iter_rules("serve")).rule  # which `--static-prefix` changes
    pages.view_functions["serve"] = _index
    pages.add_url_rule(f"{root}tensorhunt.js", view_func=_script)
    pages.after_request(_present_edited_bug)
    return app


def _index() -> Response:
    """Serve MLflow's page, with our script before its own."""
    page = Path(str(pages.static_folder), "index.html").read_text("utf-8")
    return Response(page.replace("<script", '<script src="tensorhunt.js"></script><script', 1))


def _script() -> Response:
    ours = MlflowClient(_store()).search_experiments(filter_string=f"tags.`{VIEW_TAG}triage` != ''")
    ids = [experiment.experiment_id for experiment in ours]
    text = render("mlflow.js", experiments=ids, table=view_state("triage"))
    return Response(text, mimetype="text/javascript")


def _present_edited_bug(response: Response) -> Response:
    """Update an edited bug before its page reads it again. The edit stands even if this fails."""
    if request.path.endswith(_EDITS) and response.status_code == 200:
        try:
            edit, client = request.get_json(force=True), MlflowClient(_store())
            run = client.get_run(edit.get("run_id") or edit["run_uuid"])
            if SUMMARY in run.data.tags:
                with _ONE_AT_A_TIME:
                    experiment = _experiment(client.get_experiment(run.info.experiment_id).name)
                    present(experiment, experiment.run(run.info.run_id))
        except Exception as error:  # MLflow and the database drivers raise all sorts
            log.warning("an edited bug was not ranked anew: %s", redacted(repr(error)))
    return response


@cache
def _experiment(name: str) -> Experiment:
    return Experiment(Location(_store(), name, home=Path()), create=False)  # it reads no bundle


def _store() -> str:
    return os.environ[BACKEND_STORE_URI_ENV_VAR]
