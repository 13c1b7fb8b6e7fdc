"""Open what a user calls MODEL: an ONNX file, a bundle, or a stored bug's id."""

import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from campaign.config.values import interpreter
from compilers.registry import adapter_for, check_options, installed_targets, require_installed
from compilers.trial import AnyTrial, Target, Trial
from dashboards.bundle.reading import read_summary, unzip
from dashboards.store.listing import open_bug
from dashboards.store.location import Location
from generators.inputs import with_best_inputs
from graphs.case import Case
from graphs.errors import UserError
from graphs.forms import AnyCase
from graphs.onnx_io.feeds import input_types, read_inputs, user_case
from graphs.onnx_io.model_files import read_model
from triage.registry import form_named


@dataclass(frozen=True)
class GivenCase:
    """A case that a user has named on the command line, with its stored bug if it is a bundle."""

    case: AnyCase
    bug: Mapping[str, Any] | None = None  # the content of `bug.json`
    strict: bool = False  # whether the user has asked for the strict oracle

    def one_compiler(self, compilers: Sequence[str]) -> str:
        if len(compilers) > 1 or not (compilers or self.bug):
            raise UserError("name one compiler with -c; `tensorhunt check` tells which ones fail")
        name = compilers[0].lower() if compilers else str((self.bug or {})["compiler"])
        adapter_for(name)
        return name

    def one_trial(
        self, compilers: Sequence[str], python: str | None, device: str | None
    ) -> AnyTrial:
        return self.trials([self.one_compiler(compilers)], python, device)[0]

    def trials(
        self, compilers: Sequence[str], python: str | None, device: str | None
    ) -> list[AnyTrial]:
        """Make a trial for each compiler named, or else the bug's, or else all that are here."""
        bug, python = self.bug or {}, python and interpreter(python)
        names = [name.lower() for name in compilers] or ([bug["compiler"]] if bug else [])
        trials, strict = [], self.strict or bool(bug.get("strict"))
        for name in dict.fromkeys(names or [target.name for target in installed_targets(python)]):
            if (form := self.case.form) not in adapter_for(name).case_forms:
                raise UserError(f"{name} cannot compile a case of the form {form!r}")
            stored = bug if bug.get("compiler") == name else {}
            place = str(device or stored.get("device") or adapter_for(name).devices[0])
            target = Target(name, name, python, place, options=stored.get("options", {}))
            if isinstance(self.case, Case):
                target = _with_room_for(self.case, target)
            if stored.get("verdict") in ("timeout", "crash"):  # more room might pass for a fix
                limits = {key: stored[key] for key in ("timeout", "memory") if key in stored}
                target = replace(target, **limits)
            check_options(target)
            require_installed(target)
            trials.append(Trial(self.case, target, stored.get("choices", {}), strict))
        return trials


def _with_room_for(case: Case, target: Target) -> Target:
    """Raise the limits, which are set for a campaign's small graphs, with the size of a model."""
    graph = case.graph
    size = sum(8 * type_.size for type_ in graph.types.values())
    timeout = adapter_for(target.name).timeout * (1 + len(graph.nodes) // 50 + size // 2**28)
    return replace(target, timeout=timeout, memory=target.memory + 4 * size)


def open_model(
    model: str,
    inputs: Path | None,
    dims: Sequence[str],
    location: Callable[[], Location],
    strict: bool = False,
) -> GivenCase:
    """Open a model. The store's location is only resolved for a bug's id."""
    path, sizes = Path(model), _parse_dims(dims)
    if path.is_dir():
        return replace(_open_bundle(path, inputs, sizes), strict=strict)
    is_id = not path.exists() and re.fullmatch("[0-9a-fA-F]{4,16}", model)
    if not is_id and path.suffix.lower() != ".zip":
        return GivenCase(_open_case(path, inputs, sizes), strict=strict)
    with tempfile.TemporaryDirectory() as scratch:
        if is_id:
            store, record = open_bug(location(), model)
            path = store.download(record, Path(scratch))
        return replace(open_archive(path, inputs, sizes), strict=strict)


def open_archive(
    path: Path, inputs: Path | None = None, dims: Mapping[str, int] | None = None
) -> GivenCase:
    with tempfile.TemporaryDirectory() as scratch:
        unzip(path, Path(scratch))
        return _open_bundle(Path(scratch), inputs, dims or {})


def _open_bundle(folder: Path, inputs: Path | None, dims: Mapping[str, int]) -> GivenCase:
    bug = read_summary(folder)
    if not (inputs or dims):
        return GivenCase(form_named(bug.get("form", Case.form)).read(folder), bug)
    return GivenCase(_open_case(folder / "model.onnx", inputs or folder / "inputs.npz", dims), bug)


def _open_case(path: Path, inputs: Path | None, dims: Mapping[str, int]) -> Case:
    model = read_model(path)
    if inputs:
        return user_case(model, read_inputs(inputs, model), dims)
    return with_best_inputs(
        lambda values: user_case(model, values), input_types(model, dims), Random(0)
    )


def _parse_dims(dims: Sequence[str]) -> dict[str, int]:
    sizes = {}
    for text in dims:
        name, _, number = text.rpartition("=")
        if not name or not re.fullmatch("[0-9]{1,12}", number):
            raise UserError(f"--dim {text!r}: write it as NAME=N, such as batch=2")
        sizes[name] = int(number)
    return sizes
