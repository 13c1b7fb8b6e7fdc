"""`tensorhunt export` and `baseline`: the commands that write files to commit."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tensorhunt.campaign.home import make_folder
from tensorhunt.cli.options import Output, Printer, StoreOptions
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.wording import counted


def export(
    ids: Annotated[list[str], Argument(metavar="ID...", help="Bugs' ids, or their starts.")],
    output: Output,
    out: Printer,
    store: StoreOptions,
) -> None:
    """Write a regression test for each bug. The tests need nothing of tensorhunt."""
    from tensorhunt.dashboards.bundle.disclosure import Disclosure
    from tensorhunt.dashboards.bundle.reading import read_summary, unzip
    from tensorhunt.dashboards.regression.writing import regression_test
    from tensorhunt.dashboards.store.listing import open_store, stored_bugs
    from tensorhunt.dashboards.store.records import pick

    stored, tests, private = stored_bugs(store.location()), {}, {}
    records = {record.id: record for record in (pick(stored, bug_id) for bug_id in ids)}
    opened = open_store(store.location())
    for record in records.values():
        with tempfile.TemporaryDirectory() as scratch:
            unzip(opened.download(record, Path(scratch)), bundle := Path(scratch, "bundle"))
            files = regression_test(bundle, record.id, record.title, record.row().upstream)
            private[record.id] = Disclosure.in_summary(read_summary(bundle)).listing
        tests[record.id] = {output / name: content for name, content in files.items()}
    written = {path: content for files in tests.values() for path, content in files.items()}
    for path in (p for p, content in written.items() if p.exists() and p.read_bytes() != content):
        raise UserError(f"{path} is there already, and differs; delete it, or choose another -o")
    for path, content in written.items():
        make_folder(path.parent, "choose another with -o")
        path.write_bytes(content)
    paths = {key: str(next(iter(files))) for key, files in tests.items()}
    for key, path_text in paths.items():
        out.say(f"{path_text}  {records[key].title}")
        if private[key]:
            out.say(f"    It is made from a bundle that holds {private[key]}.")
    out.result({"tests": [{"id": key, "path": text} for key, text in paths.items()]})


def baseline(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")],
    store: StoreOptions,
) -> None:
    """Write the known bugs to a file. What the file holds already stays, unless it is fixed."""
    from tensorhunt.campaign.gate.baseline import KnownBug, read_baseline, write_baseline
    from tensorhunt.dashboards.store.listing import open_store, stored_bugs

    has_entries = output.exists() and output.stat().st_size
    old = {bug.id: bug for bug in read_baseline(output)} if has_entries else {}
    place = store.location()
    records = stored_bugs(place) and open_store(place).records()  # a quick listing lacks the causes
    signed = [record for record in records if record.signatures]
    bugs = old | {r.id: KnownBug.of(r).with_those_of(old.get(r.id)) for r in signed}
    for record in (record for record in signed if record.status == "fixed"):
        del bugs[record.id]
    make_folder(output.parent, "choose another with -o")
    write_baseline(output, bugs.values())
    added, dropped = len(bugs.keys() - old.keys()), len(old.keys() - bugs.keys())
    changes = f": {added} added, {dropped} dropped as fixed" if old else ""
    Printer().say(f"{output} holds {counted(len(bugs), 'known bug')}{changes}.")
