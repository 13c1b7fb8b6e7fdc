"""`tensorhunt doctor` and `tensorhunt init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from campaign.cli.options import Device, Json, OnDevice, Python, console, location, print_json
from campaign.home import home, make_folder
from dashboards.location import redacted

_SHIPPED = Path(__file__).parents[2]


def doctor(python: Python = None, device: OnDevice = None, json: Json = False) -> None:
    """Try each compiler on a one-node graph. Exits 2 if one is broken or none is installed."""
    from campaign.config import interpreter
    from campaign.health import examine
    from compilers.registry import adapters
    from compilers.trial import Target
    from dashboards.tables import printable, verdict_text

    out, reports = console(stderr=json), []
    places = {"home": str(home()), "tracking": redacted(location(None, None).uri)}
    for name, place in places.items():
        out.print(printable(f"{name:<12} {place}"), soft_wrap=True)
    for name in adapters():
        target = Target.named(
            name, python=python and interpreter(python), device=str(device or Device.CPU)
        )
        reports.append(report := examine(target))
        detail = printable(f"{report.version} {report.detail}".strip())
        out.print(f"{name:<12}", verdict_text(report.status), detail, soft_wrap=True)
    if json:
        print_json(places | {"compilers": [vars(report) for report in reports]})
    statuses = {report.status for report in reports}
    raise Exit(0 if "ok" in statuses and "broken" not in statuses else 2)


def init(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to write them.")] = Path(
        "configs"
    ),
) -> None:
    """Write the example configs. Files that exist are kept."""
    installed = _SHIPPED / "tensorhunt" / "configs"
    make_folder(folder, "name another")
    for example in sorted(
        (installed if installed.is_dir() else _SHIPPED / "configs").glob("*.yaml")
    ):
        copy = folder / example.name
        if copy.exists():
            print(f"kept   {copy}")
        else:
            copy.write_bytes(example.read_bytes())
            print(f"wrote  {copy}")
    print(f"Start with: tensorhunt run {folder / 'quickstart.yaml'}")
