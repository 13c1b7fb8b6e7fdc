"""`tensorhunt bugs`, `download` and `ui`: the commands that read MLflow."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from campaign.cli.options import (
    ExperimentName,
    Json,
    Output,
    TrackingUri,
    console,
    empty_folder,
    location,
    print_json,
)
from graphs.errors import UserError


def bugs(
    json: Json = False, tracking_uri: TrackingUri = None, experiment: ExperimentName = None
) -> None:
    """List the stored bugs."""
    from dashboards.tables import bug_tables, rows_to_json
    from dashboards.tracking import BugStore, Experiment

    place = location(tracking_uri, experiment)
    if place.is_absent and tracking_uri:
        raise UserError(f"there is no database at {place.sqlite_file}; check --tracking-uri")
    found = None if place.is_absent else Experiment(place, create=False)
    if experiment and not (found and found.id):
        raise UserError(f"there is no experiment {experiment!r}; check --experiment")
    rows = BugStore(found).rows() if found else []
    if json:
        print_json(rows_to_json(rows))
    else:
        console().print(*bug_tables(rows))


def download(
    bug_id: Annotated[str, Argument(metavar="ID", help="A bug's id, or its start.")],
    output: Output,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Fetch a bug's bundle."""
    from campaign import models
    from dashboards.unpacking import unzip

    empty_folder(output)
    unzip(models.download(bug_id, location(tracking_uri, experiment), output), output)
    print(f"Reproduce it with: python {output / 'repro.py'}")


def ui(
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="On 127.0.0.1.")] = 5000,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Serve the local store in MLflow, and print the link to the table of bugs."""
    from dashboards.server import HOST, serving
    from dashboards.tracking import Experiment

    place = location(tracking_uri, experiment)
    found = None if place.is_absent else Experiment(place, create=False)
    if not (found and found.id):
        raise UserError(
            f"no campaign is tracked in {place.experiment!r} yet; start with `tensorhunt run`"
        )
    if place.is_server:
        print(found.link(place.uri))
        return
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)  # so that the server is stopped
    with suppress(KeyboardInterrupt), serving(place, port) as server:
        print(f"{found.link(f'http://{HOST}:{port}')}\nPress Ctrl-C to stop.", flush=True)
        server.wait()
