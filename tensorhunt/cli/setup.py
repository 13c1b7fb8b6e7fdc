"""The commands that set a machine up: `tensorhunt doctor`, `install` and `init`."""

import shlex
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from tensorhunt.campaign.home import home, make_folder
from tensorhunt.cli.options import Compilers, Device, Printer, Python, StoreOptions
from tensorhunt.dashboards.store.location import redacted
from tensorhunt.graphs.errors import UserError

if TYPE_CHECKING:
    from tensorhunt.commands.doctor import HealthReport

_EXAMPLES = Path(__file__).parents[1] / "configs"


def doctor(
    out: Printer,
    compiler: Compilers = None,
    python: Python = None,
    device: Annotated[
        Device | None, Option(help="Default: the CPU, and a GPU if there is one.")
    ] = None,
    cases: Annotated[int, Option(min=0, metavar="N", help="Also run generated cases.")] = 0,
) -> None:
    """Try the compilers. Exits 1 if a case fails, 2 if one is broken, or is named but missing."""
    from tensorhunt.campaign.config.values import interpreter
    from tensorhunt.commands.doctor import examine, gpus
    from tensorhunt.compilers.registry import adapter_for, adapters, check_options
    from tensorhunt.compilers.trial import Target

    cards, python = gpus(), python and interpreter(python)
    places = {"home": str(home()), "tracking": redacted(StoreOptions().location().uri)}
    for name, place in (places | {"GPUs": ", ".join(cards) or "none"}).items():
        out.say(f"{name:<12} {place}")
    at_hand = ["cpu", "cuda"] if cards else ["cpu"]
    reports, wanted = [], [str(device)] if device else at_hand
    for name in [name.lower() for name in compiler or adapters()]:
        offered = adapter_for(name).devices
        devices = [place for place in offered if place in wanted]
        if device and not (devices or compiler):
            continue
        for place in devices or (wanted if device else offered):
            check_options(target := Target.named(name, python=python, device=place))
            reports.append(examine(target, cases))
            _print_report(reports[-1], offered, out)
    out.result(places | {"gpus": cards, "compilers": [vars(report) for report in reports]})
    statuses = {report.status for report in reports}
    if "ok" not in statuses or "broken" in statuses or (compiler and len(statuses) > 1):
        raise Exit(2)
    raise Exit(any(report.failures for report in reports))


def _print_report(report: "HealthReport", offered: Sequence[str], out: Printer) -> None:
    from tensorhunt.dashboards.table.terminal import verdict_text

    others = "".join(f" (also for {place})" for place in offered if place != report.device)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in report.verdicts.items())
    said = " ".join(filter(None, (report.version, report.detail, counts))) + others
    out.say(f"{report.compiler:<12} {report.device:<4}", verdict_text(report.status), said)
    for sentence in report.lost:
        out.say(f"  lost: {sentence}")
    for failure in report.failures:
        out.say(f"  {failure['verdict']}: {failure['detail']}")
        out.say(textwrap.indent(failure["graph"], "      "), style="dim")


def install(
    name: Annotated[str, Argument(metavar="COMPILER", help="tilelang, or onnxruntime for cuda.")],
    device: Annotated[Device | None, Option(help="Default: the CPU.")] = None,
) -> None:
    """Make the environment of a compiler that cannot share ours. It uses pip."""
    from tensorhunt.compilers import releases
    from tensorhunt.compilers.registry import adapter_for, why_missing
    from tensorhunt.compilers.sandbox.environment import own_environment
    from tensorhunt.compilers.trial import Target

    target = Target.named(name.lower(), device=str(device or "cpu"))
    if not (own := own_environment(adapter_for(target.name), target.device)):
        raise UserError(f"{name} needs no environment of its own; `tensorhunt doctor` says more")
    folder, requirement = own
    print(f"Installing {requirement} into {folder}", flush=True)
    python = releases.install(folder, requirement.split(), anew=bool(why_missing(target)))
    print(f"Its interpreter is {python}")


def init(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="The folder.")] = Path("configs"),
) -> None:
    """Write the example configs. Files that exist are kept."""
    make_folder(folder, "name another")
    for example in sorted(_EXAMPLES.glob("*.yaml")):
        copy = folder / example.name
        if copy.exists():
            print(f"kept   {copy}")
        else:
            copy.write_bytes(example.read_bytes())
            print(f"wrote  {copy}")
    print(f"Start with: tensorhunt run {shlex.quote(str(folder / 'quickstart.yaml'))}")
