"""The options and the output that commands share."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from campaign.home import home, make_folder
from dashboards.location import Location
from graphs.errors import UserError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from rich.console import Console

    from dashboards.rows import Row


class Device(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


Json = Annotated[bool, Option("--json", help="Print one JSON object; progress goes to stderr.")]
TrackingUri = Annotated[
    str | None,
    Option(metavar="URI", help="Default: $MLFLOW_TRACKING_URI, else SQLite in tensorhunt's home."),
]
ExperimentName = Annotated[str | None, Option(metavar="NAME", help="Default: tensorhunt.")]
Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
BugId = Annotated[str, Argument(metavar="ID", help="A bug's id, or its start.")]
Model = Annotated[str, Argument(help="A .onnx or .onnxtxt file, a bundle, or a bug's id.")]
Compilers = Annotated[
    list[str] | None,
    Option("--compiler", "-c", metavar="NAME", help="`tensorhunt doctor` lists them."),
]
Inputs = Annotated[
    Path | None, Option(metavar="NPZ", help="A .npz file, or a folder of input_N.pb files.")
]
Dims = Annotated[
    list[str] | None, Option("--dim", metavar="NAME=N", help="Size a dynamic dimension.")
]
Python = Annotated[
    str | None, Option(metavar="PATH", help="The interpreter that has the compiler.")
]
OnDevice = Annotated[Device | None, Option(help="Default: cpu, or the bug's device.")]
Rewrite = Annotated[bool, Option("--rewrite", help="Also try equivalent graphs.")]
Strict = Annotated[bool, Option("--strict", help="Also pin NaN propagation and signed wraparound.")]


def location(uri: str | None, experiment: str | None) -> Location:
    return Location.resolve(uri, experiment, home())


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    return Console(
        stderr=stderr,
        highlight=False,
        markup=False,
        emoji=False,
        width=None if stream.isatty() else 160,
    )


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


def print_rows(rows: "Iterable[Row]") -> None:
    from rich.text import Text

    from dashboards.tables import bug_tables

    out = console()
    lines = bug_tables(rows, out.width if out.is_terminal else None)
    if out.is_terminal:
        out.print(Text("\n").join(lines), soft_wrap=True)
    else:
        print("\n".join(line.plain for line in lines))


def say(json: bool, text: str, style: str = "") -> None:
    """With --json, stdout is kept for the one object."""
    from dashboards.tables import printable

    console(stderr=json).print(printable(text, style), soft_wrap=True)


def empty_folder(folder: Path) -> None:
    """Refuse to mix a bundle with other files, or to overwrite any."""
    if any(make_folder(folder, "choose another with -o").iterdir()):
        raise UserError(f"{folder} is not empty; choose another folder with -o, or empty it")
