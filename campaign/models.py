"""Open what a user calls MODEL: an ONNX file, a bundle, or a stored bug's id."""

import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from campaign.values import interpreter
from compilers.registry import adapter_for, check_options, installed_targets, require_installed
from compilers.trial import Target, Trial
from dashboards.listing import open_store, stored_bugs
from dashboards.location import Location
from dashboards.records import pick
from dashboards.unpacking import read_summary, unzip
from generators.inputs import best_fed
from graphs.case import Case
from graphs.errors import UserError
from graphs.onnx_io.feeds import input_types, read_inputs, user_case
from graphs.onnx_io.model_files import read_model


@dataclass(frozen=True)
class Subject:
    case: Case
    bug: Mapping[str, Any] | None = None  # the content of `bug.json`, if it is a bundle

    @property
    def is_strict(self) -> bool:
        return bool(self.bug and self.bug["strict"])

    def one_compiler(self, compilers: Sequence[str]) -> str:
        if len(compilers) > 1 or not (compilers or self.bug):
            raise UserError("name one compiler with -c; `tensorhunt check` tells which ones fail")
        name = compilers[0].lower() if compilers else str((self.bug or {})["compiler"])
        adapter_for(name)
        return name

    def trials(
        self, compilers: Sequence[str], python: str | None, device: str | None
    ) -> list[Trial]:
        """On the compilers named; else on the bug's; else on all that are installed."""
        bug, python = self.bug or {}, python and interpreter(python)
        names = [name.lower() for name in compilers] or ([bug["compiler"]] if bug else [])
        trials = []
        for name in dict.fromkeys(names or [target.name for target in installed_targets(python)]):
            stored = bug if bug.get("compiler") == name else {}
            place = device or stored.get("device") or adapter_for(name).devices[0]
            options = stored.get("options", {})
            target = _roomy(
                Target.named(name, python=python, device=place, options=options), self.case
            )
            if stored.get("verdict") in ("timeout", "crash"):  # more room might pass for a fix
                limits = {key: stored[key] for key in ("timeout", "memory") if key in stored}
                target = replace(target, **limits)
            check_options(target)
            require_installed(target)
            trials.append(Trial(self.case, target, stored.get("choices", {})))
        return trials


def _roomy(target: Target, case: Case) -> Target:
    """The limits are set for a campaign's small graphs, and grow with a model."""
    graph = case.graph
    size = sum(8 * type_.size for type_ in graph.types.values())
    timeout = adapter_for(target.name).timeout * (1 + len(graph.nodes) // 50 + size // 2**28)
    return replace(target, timeout=timeout, memory=target.memory + 4 * size)


def open_model(
    model: str, inputs: Path | None, dims: Sequence[str], location: Callable[[], Location]
) -> Subject:
    """The location is only resolved for an id."""
    path, sizes = Path(model), _parse_dims(dims)
    if path.is_dir():
        return _open_bundle(path, inputs, sizes)
    is_id = not path.exists() and re.fullmatch("[0-9a-fA-F]{4,16}", model)
    if not is_id and path.suffix.lower() != ".zip":
        return Subject(_open_case(path, inputs, sizes))
    with tempfile.TemporaryDirectory() as scratch:
        if is_id:
            record = pick(stored_bugs(location()), model)
            path = open_store(location()).download(record, Path(scratch))
        return open_archive(path, inputs, sizes)


def open_archive(
    path: Path, inputs: Path | None = None, dims: Mapping[str, int] | None = None
) -> Subject:
    with tempfile.TemporaryDirectory() as scratch:
        unzip(path, Path(scratch))
        return _open_bundle(Path(scratch), inputs, dims or {})


def _open_bundle(folder: Path, inputs: Path | None, dims: Mapping[str, int]) -> Subject:
    bug = read_summary(folder)
    return Subject(_open_case(folder / "model.onnx", inputs or folder / "inputs.npz", dims), bug)


def _open_case(path: Path, inputs: Path | None, dims: Mapping[str, int]) -> Case:
    model = read_model(path)
    if inputs:
        return user_case(model, read_inputs(inputs, model), dims)
    return best_fed(lambda values: user_case(model, values), input_types(model, dims), Random(0))


def _parse_dims(dims: Sequence[str]) -> dict[str, int]:
    sizes = {}
    for text in dims:
        name, _, number = text.rpartition("=")
        if not name or not re.fullmatch("[0-9]{1,12}", number):
            raise UserError(f"--dim {text!r}: write it as NAME=N, such as batch=2")
        sizes[name] = int(number)
    return sizes
