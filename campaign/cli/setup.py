"""`tensorhunt doctor`, `install` and `init`."""

import shlex
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from campaign.cli.options import (
    Compilers,
    Device,
    Json,
    Python,
    console,
    location,
    print_json,
    say,
)
from campaign.home import home, make_folder
from dashboards.location import redacted
from graphs.errors import UserError

if TYPE_CHECKING:
    from campaign.health import Report

_SHIPPED = Path(__file__).parents[2]


def doctor(
    compiler: Compilers = None,
    python: Python = None,
    device: Annotated[
        Device | None, Option(help="Default: the CPU, and a GPU if there is one.")
    ] = None,
    cases: Annotated[int, Option(min=0, metavar="N", help="Also run generated cases.")] = 0,
    json: Json = False,
) -> None:
    """Try the compilers. Exits 1 if a case fails, 2 if one is broken, or is named but missing."""
    from campaign.health import examine, gpus
    from campaign.values import interpreter
    from compilers.registry import adapter_for, adapters, check_options
    from compilers.trial import Target

    cards, python = gpus(), python and interpreter(python)
    places = {"home": str(home()), "tracking": redacted(location(None, None).uri)}
    for name, place in (places | {"GPUs": ", ".join(cards) or "none"}).items():
        say(json, f"{name:<12} {place}")
    reports, wanted = [], [str(device)] if device else ["cpu", *["cuda"] * bool(cards)]
    for name in [name.lower() for name in compiler or adapters()]:
        offered = adapter_for(name).devices
        devices = [place for place in offered if place in wanted]
        for place in devices or (wanted * bool(compiler) if device else offered):
            check_options(target := Target.named(name, python=python, device=place))
            reports.append(examine(target, cases))
            _print_report(reports[-1], offered, json)
    if json:
        print_json(places | {"gpus": cards, "compilers": [vars(report) for report in reports]})
    statuses = {report.status for report in reports}
    if "ok" not in statuses or "broken" in statuses or (compiler and len(statuses) > 1):
        raise Exit(2)
    raise Exit(any(report.failures for report in reports))


def _print_report(report: "Report", offered: Sequence[str], json: bool) -> None:
    from dashboards.tables import printable, verdict_text

    others = "".join(f" (also for {place})" for place in offered if place != report.device)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in report.verdicts.items())
    said = " ".join(filter(None, (report.version, report.detail, counts))) + others
    head = printable(f"{report.compiler:<12} {report.device:<4}")
    console(stderr=json).print(head, verdict_text(report.status), printable(said), soft_wrap=True)
    for failure in report.failures:
        say(json, f"  {failure['verdict']}: {failure['detail']}")
        say(json, textwrap.indent(failure["graph"], "      "), "dim")


def install(name: Annotated[str, Argument(metavar="COMPILER", help="So far: tilelang.")]) -> None:
    """Make the environment of a compiler that cannot share ours. It uses pip."""
    from compilers import releases
    from compilers.registry import adapter_for, why_missing
    from compilers.trial import Target

    adapter = adapter_for(name.lower())
    if not adapter.needs_own_environment:
        raise UserError(f"{name} needs no environment of its own; `tensorhunt doctor` says more")
    folder = releases.environment_folder(adapter.module)
    print(f"Installing {adapter.requirement} into {folder}", flush=True)
    is_broken = bool(why_missing(Target.named(name.lower())))
    python = releases.install(folder, adapter.requirement.split(), anew=is_broken)
    print(f"Its interpreter is {python}")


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
    print(f"Start with: tensorhunt run {shlex.quote(str(folder / 'quickstart.yaml'))}")
