"""The command `tensorhunt recheck`, which runs stored bugs again."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, prompt

from tensorhunt.cli.options import Compilers, OnDevice, Printer, Python, StoreOptions
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.wording import visible

if TYPE_CHECKING:
    from tensorhunt.dashboards.store.records import Record


def recheck(
    out: Printer,
    store: StoreOptions,
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[ID]...", help="Default: all but suspects, duplicate and ignored ones."),
    ] = None,
    *,
    compiler: Compilers = None,
    python: Python = None,
    device: OnDevice = None,
    latest: Annotated[
        bool,
        Option("--latest", help="Install the newest release that runs here, and run on that."),
    ] = False,
    trust_store: Annotated[
        bool, Option("--trust-store", help="Also run the code that others have put in the store.")
    ] = False,
) -> None:
    """Run stored bugs again, and mark fixed and regressed ones. Exits 0 only if all pass."""
    from tensorhunt.commands.recheck import Recheck
    from tensorhunt.commands.recheck.releases import LatestReleases
    from tensorhunt.compilers.executor import Executor
    from tensorhunt.compilers.registry import adapter_for
    from tensorhunt.dashboards.statuses import SET_ASIDE
    from tensorhunt.dashboards.store.listing import open_store, stored_bugs
    from tensorhunt.dashboards.store.records import pick
    from tensorhunt.dashboards.table.rows import BugFilter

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
    results: list[dict[str, Any]] = []
    records = [record for record in records if wanted.admits(record.row())]
    if not records:
        out.result({"results": results})
        raise UserError("there is no stored bug to recheck; `tensorhunt bugs` lists what is stored")
    flags = [*place.flags, *["--latest"] * latest]
    flags += ["--python", python] if python else []
    flags += ["--device", device] if device else []
    with Executor() as executor:
        releases, consent = LatestReleases() if latest else None, _Consent(trust_store or bool(ids))
        rechecking = Recheck(executor, open_store(place), python, device, releases, consent, flags)
        for record in records:
            results.append(result := rechecking.run(record))
            change = " -> ".join(dict.fromkeys([record.status, result["status"]]))
            verdict = result["verdict"] or "not run"
            on = f"{result['compiler']} {result['version']}".strip()
            out.say(f"{record.id}  {change:<18}  {on}: {verdict}  {record.title}")
            if note := result["detail"] if result["present"] is None else result["note"]:
                out.say(f"    {note}")
    present = [result["present"] for result in results]
    counts = (present.count(state) for state in (True, False, None))
    out.say("{} still failing, {} passing, {} could not be told.".format(*counts))
    if consent.refused:
        out.say("To run all the code that others have put in this store, add --trust-store.")
    out.result({"results": results})
    raise Exit(1 if True in present else 2 if None in present else 0)


class _Consent:
    """Decides whether a bug's foreign code may run, and asks if someone is at the terminal."""

    def __init__(self, is_given: bool) -> None:
        self._is_given, self.refused = is_given, False

    def __call__(self, record: "Record") -> bool:
        answer = "all" if self._is_given else "no"
        if not self._is_given and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            question = (
                f"Bug {visible(record.id)} holds code that this home did not write, which would "
                "run with your rights. Run it? Answer yes, no, or all for the other bugs too"
            )
            answer = prompt(question, default="no", err=True).strip().lower()
        self._is_given = answer in ("a", "all")
        may_run = self._is_given or answer in ("y", "yes")
        self.refused |= not may_run
        return may_run
