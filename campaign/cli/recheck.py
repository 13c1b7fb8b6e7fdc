"""`tensorhunt recheck`."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit

from campaign.cli.options import (
    Compilers,
    ExperimentName,
    Json,
    OnDevice,
    Python,
    TrackingUri,
    location,
    print_json,
    say,
)
from graphs.errors import UserError

if TYPE_CHECKING:
    from dashboards.records import Record
    from dashboards.tracking import BugStore
    from triage.bench import Bench


def recheck(
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[ID]...", help="Default: all but suspects, duplicate and ignored ones."),
    ] = None,
    compiler: Compilers = None,
    python: Python = None,
    device: OnDevice = None,
    json: Json = False,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Run stored bugs again, and mark fixed and regressed ones. Exits 1 if one is still there."""
    from compilers.registry import adapter_for
    from dashboards.listing import open_store, stored_bugs
    from dashboards.records import pick
    from dashboards.rows import Filter
    from dashboards.statuses import SET_ASIDE
    from triage.bench import Bench

    place, wanted = location(tracking_uri, experiment), Filter(compiler or ())
    for name in wanted.compiler:
        adapter_for(name.lower())
    stored = stored_bugs(place)
    records = [pick(stored, bug_id) for bug_id in ids or ()] or [
        record for record in stored if record.status not in SET_ASIDE and not record.row().doubt
    ]
    if ids and (others := [record for record in records if not wanted.admits(record.row())]):
        raise UserError(f"{others[0].id} is a bug of {others[0].row().compiler}; leave out -c")
    results = []
    with Bench() as bench:
        for record in (record for record in records if wanted.admits(record.row())):
            result = _recheck(bench, open_store(place), record, python, device and str(device))
            results.append(result)
            change = f"{record.status} -> " * (result["status"] != record.status) + result["status"]
            verdict = result["verdict"] or f"not run ({result['detail']})"
            on = f"{result['compiler']} {result['version']}".strip()
            say(json, f"{record.id}  {change:<18}  {on}: {verdict}  {record.summary['title']}")
    present = [result["present"] for result in results]
    counts = (present.count(state) for state in (True, False, None))
    say(json, "{} still there, {} gone, {} could not be told.".format(*counts))
    if json:
        print_json({"results": results})
    raise Exit(1 if True in present else 2 if present and False not in present else 0)


def _recheck(
    bench: "Bench", store: "BugStore", record: "Record", python: str | None, device: str | None
) -> dict[str, Any]:
    from campaign.models import open_archive
    from campaign.retesting import retest
    from dashboards.statuses import after_failure, after_pass

    result = {"id": record.id, "compiler": record.summary["compiler"], "status": record.status}
    result |= {"version": "", "verdict": None, "present": None}
    try:
        with tempfile.TemporaryDirectory() as scratch:
            subject = open_archive(store.download(record, Path(scratch)))
        (trial,) = subject.trials([], python, device)
        target = replace(trial.target, label=f"{trial.target.name} on {trial.target.device}")
        bench.strict = subject.is_strict
        found = retest(bench, subject, replace(trial, target=target))
    except UserError as error:
        return result | {"detail": str(error)}
    status = record.status
    if found.is_bad:
        status = after_failure(record, [found.version])
    elif found.is_bad is False and target.device == record.summary["device"]:
        status = after_pass(record, found.version)
    if status != record.status and store.conclude(record, status, found.version):
        result["status"] = status
    verdict = {"verdict": str(found.verdict.kind), "detail": found.verdict.detail}
    return result | verdict | {"version": found.version, "present": found.is_bad}
