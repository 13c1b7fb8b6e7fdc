"""`tensorhunt bisect`. It needs neither Ray nor MLflow, unless it is given an id."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Context, Exit, Option

from campaign.cli.options import (
    Compilers,
    Dims,
    ExperimentName,
    Inputs,
    Json,
    Model,
    OnDevice,
    Strict,
    TrackingUri,
    location,
    print_json,
    say,
)
from graphs.errors import UserError

if TYPE_CHECKING:
    from reducers.history import History


@dataclass
class _Release:
    version: str = ""  # of an interpreter, once it has been tried
    python: str | None = None  # of a version, once it has been installed
    verdict: str | None = None
    detail: str = ""

    def __str__(self) -> str:
        return self.version or str(self.python)


def bisect(
    context: Context,
    model: Model,
    compiler: Compilers = None,
    python: Annotated[
        list[str] | None, Option(metavar="PATH...", help="Interpreters, the oldest release first.")
    ] = None,
    versions: Annotated[
        str | None, Option(metavar="A,B,C", help="Releases to install, each once, with pip.")
    ] = None,
    inputs: Inputs = None,
    dim: Dims = None,
    device: OnDevice = None,
    strict: Strict = False,
    json: Json = False,
    tracking_uri: TrackingUri = None,
    experiment: ExperimentName = None,
) -> None:
    """Find the first bad and the first fixed release. Exits 1 if none is bad."""
    from campaign.models import open_model
    from campaign.retesting import retest
    from compilers.registry import adapter_for
    from compilers.releases import environment_folder, install, interpreter_in
    from reducers.history import trace_history
    from triage.bench import Bench

    releases = _releases(python or [], context.args, versions)
    subject = open_model(model, inputs, dim or [], lambda: location(tracking_uri, experiment))
    name = subject.one_compiler(compiler or [])
    for given in (release for release in releases if release.python):
        subject.trials([name], given.python, None)  # a wrong path is reported before any work

    def is_bad(position: int) -> bool | None:
        release, bad = releases[position], None
        try:
            if not release.python:
                folder = environment_folder(f"{name}-{release.version}")
                if not interpreter_in(folder):
                    say(True, f"Installing {name} {release.version} into {folder}", "dim")
                release.python = install(folder, adapter_for(name).release(release.version))
            (trial,) = subject.trials([name], release.python, device and str(device))
            with Bench(strict=strict or subject.is_strict) as bench:
                found = retest(bench, subject, trial)
            release.version, bad = release.version or found.version, found.is_bad
            release.verdict, release.detail = str(found.verdict.kind), found.verdict.detail
        except UserError as error:
            release.detail = str(error)
        say(True, f"Tried {release}: {release.verdict or release.detail}", "dim")
        return bad

    history = trace_history(len(releases), is_bad)
    if not history.known:
        raise UserError("no release could judge the model; see above for why")
    _report(releases, history, json)
    raise Exit(history.first_bad is None)


def _releases(python: Sequence[str], more: Sequence[str], versions: str | None) -> list[_Release]:
    from packaging.version import Version

    from compilers.releases import checked_version

    if bool(python) == (versions is not None) or (more and not python):
        raise UserError("give either --python PATH PATH ... or --versions A,B,C")
    named = {checked_version(text) for text in (versions or "").split(",") if text.strip()}
    releases = [_Release(version) for version in sorted(named, key=Version)]
    releases += [_Release(python=path) for path in (*python, *more)]
    if len(releases) < 2:
        raise UserError("bisect takes at least two releases; for one, use `tensorhunt check`")
    return releases


def _report(releases: Sequence[_Release], history: "History", json: bool) -> None:
    states = [history.state(position) for position in range(len(releases))]
    width = max(len(str(release)) for release in releases)
    for release, state in zip(releases, states, strict=True):
        said = ": ".join(filter(None, (release.verdict, release.detail))) or "not tried"
        say(json, f"{release!s:<{width}}  {state:<7}  {said}")
    ends = {"first_bad": history.first_bad, "first_fixed": history.first_fixed}
    found = {key: None if at is None else str(releases[at]) for key, at in ends.items()}
    if history.first_bad is None:
        say(json, "None of them is bad.")
    else:
        is_oldest = history.first_bad == history.known[0]
        say(json, f"First bad: {found['first_bad']}{', or an earlier one' * is_oldest}", "bold")
        say(json, f"First fixed: {found['first_fixed'] or 'none of these'}", "bold")
    if json:
        listed = [vars(r) | {"state": state} for r, state in zip(releases, states, strict=True)]
        print_json({"releases": listed, **found})
