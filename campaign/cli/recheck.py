"""`tensorhunt recheck`."""

from typing import Annotated

from typer import Argument, Exit, Option

from campaign.cli.options import Compilers, OnDevice, Printer, Python, StoreOptions
from graphs.errors import UserError


def recheck(
    out: Printer,
    store: StoreOptions,
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[ID]...", help="Default: all but suspects, duplicate and ignored ones."),
    ] = None,
    compiler: Compilers = None,
    python: Python = None,
    device: OnDevice = None,
    latest: Annotated[
        bool,
        Option("--latest", help="Install the newest release that pip offers, and run on that."),
    ] = False,
) -> None:
    """Run stored bugs again, and mark fixed and regressed ones. Exits 1 if one is still there."""
    from campaign.commands.recheck import recheck_bug, recheck_on_latest
    from compilers.executor import Executor
    from compilers.registry import adapter_for
    from dashboards.statuses import SET_ASIDE
    from dashboards.store.listing import open_store, stored_bugs
    from dashboards.store.records import pick
    from dashboards.table.rows import BugFilter

    if latest and python:
        raise UserError("--latest installs an interpreter of its own; leave out --python")
    place, wanted = store.location(), BugFilter(compiler or ())
    for name in wanted.compiler:
        adapter_for(name.lower())
    stored = stored_bugs(place)
    records = [pick(stored, bug_id) for bug_id in ids or ()] or [
        record for record in stored if record.status not in SET_ASIDE and not record.row().doubt
    ]
    if ids and (others := [record for record in records if not wanted.admits(record.row())]):
        raise UserError(f"{others[0].id} is a bug of {others[0].row().compiler}; leave out -c")
    results, records = [], [record for record in records if wanted.admits(record.row())]
    with Executor() as executor:
        outcomes = (recheck_bug(executor, open_store(place), r, python, device) for r in records)
        if latest and records:
            outcomes = recheck_on_latest(executor, open_store(place), records, device)
        for record, result in zip(records, outcomes, strict=True):
            results.append(result)
            change = " -> ".join(dict.fromkeys([record.status, result["status"]]))
            verdict = result["verdict"] or f"not run ({result['detail']})"
            on = f"{result['compiler']} {result['version']}".strip()
            out.say(f"{record.id}  {change:<18}  {on}: {verdict}  {record.title}")
    present = [result["present"] for result in results]
    counts = (present.count(state) for state in (True, False, None))
    out.say("{} still there, {} gone, {} could not be told.".format(*counts))
    out.result({"results": results})
    raise Exit(1 if True in present else 2 if present and False not in present else 0)
