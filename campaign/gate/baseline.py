"""Read and write a baseline: a file of known bugs that is small enough to commit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from tensorhunt.dashboards.store.records import Record
from tensorhunt.dashboards.table.rows import Row
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.triage.cause import Cause

_HEADER = "# Known bugs, for a campaign's `baseline`. Delete an entry to make its bug new again.\n"
_MOST_BYTES = 2**24
_Hex = Annotated[str, Field(pattern="^[0-9a-f]{8,20}$")]


@dataclass(frozen=True)
class KnownCause:
    """A cause as the baseline spells it: without a target, and without what is empty."""

    ops: tuple[str, ...]
    complaint: str
    edges: tuple[tuple[int, int], ...] = ()
    culprit: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    trigger: str = ""

    @staticmethod
    def of(cause: Cause) -> "KnownCause":
        ops, edges = cause.pattern.labels, cause.pattern.edges
        return KnownCause(ops, cause.complaint, edges, cause.culprit, cause.traits, cause.trigger)

    def on(self, label: str, form: str) -> Cause:
        pattern = Pattern(self.ops, self.edges)
        return Cause(label, pattern, self.complaint, self.culprit, self.traits, form, self.trigger)


@dataclass(frozen=True)
class KnownBug:
    """One entry of a baseline: what people read of a bug, and what campaigns recognize it by."""

    id: _Hex
    compiler: str
    title: str
    verdict: Literal["wrong", "crash", "timeout", "error", "imprecise"]
    version: str
    signatures: tuple[_Hex, ...]
    device: str = "cpu"
    form: str = "graph"
    upstream: str = ""
    causes: tuple[KnownCause, ...] = ()

    @staticmethod
    def of(record: Record) -> "KnownBug":
        row, causes = record.row(), map(KnownCause.of, record.causes)
        return KnownBug(
            *(row.id, row.compiler, row.title, record.summary["verdict"], row.version),
            signatures=tuple(sorted(record.signatures)),
            device=record.summary["device"],
            form=row.form,
            upstream=row.upstream,
            causes=tuple(sorted(set(causes), key=repr)),
        )

    def with_those_of(self, other: "KnownBug | None") -> "KnownBug":
        """Add the signatures and the causes that another store has known it by."""
        if other is None:
            return self
        signatures = tuple(sorted({*self.signatures, *other.signatures}))
        causes = tuple(sorted({*self.causes, *other.causes}, key=repr))
        upstream = self.upstream or other.upstream
        return replace(self, signatures=signatures, causes=causes, upstream=upstream)

    def causes_on(self, label: str) -> list[Cause]:
        return [cause.on(label, self.form) for cause in self.causes]

    def row(self) -> Row:
        """Describe it for a campaign whose store does not have it."""
        cause = self.causes[0] if self.causes else KnownCause((), "")
        summary = vars(self) | {"ops": cause.ops, "nodes": len(cause.ops), "culprit": cause.culprit}
        return Row.of(summary, hits=0, status="new", disputed=False, doubt="", new=False)


@dataclass(frozen=True)
class _File:
    """The whole of a baseline. A list whose entries have all been deleted is null."""

    format: Literal[1]
    bugs: Annotated[Sequence[KnownBug], BeforeValidator(lambda bugs: bugs or [])]


def read_baseline(path: Path) -> Sequence[KnownBug]:
    advice = "`tensorhunt baseline -o FILE` writes one"
    try:
        with path.open("rb") as file:
            if len(text := file.read(_MOST_BYTES + 1)) > _MOST_BYTES:
                raise UserError(f"{path} is larger than 16 MiB, which no baseline is")
        # Every value is read as text, so an id of digits stays what it is.
        data = yaml.load(text, yaml.BaseLoader)
    except OSError as error:
        raise UserError(f"cannot read the baseline {path}: {error.strerror}; {advice}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not (isinstance(data, dict) and "format" in data and "bugs" in data):
        raise UserError(f"{path} is no baseline; {advice}")
    if data["format"] != "1":
        raise UserError(f"{path} has format {data['format']!r:.20}; upgrade tensorhunt to read it")
    try:
        return TypeAdapter(_File).validate_python(data | {"format": 1}).bugs
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def write_baseline(path: Path, bugs: Iterable[KnownBug]) -> None:
    """Write the entries in a fixed order, a line for each cause, so that diffs stay small."""
    entries = []
    for bug in sorted(bugs, key=lambda bug: (bug.compiler, bug.id)):
        entry = TypeAdapter(KnownBug).dump_python(bug, mode="json", exclude_defaults=True)
        if "causes" in entry:
            entry["causes"] = [_OneLine(cause) for cause in entry["causes"]]
        entries.append(entry)
    style: Any = {"sort_keys": False, "default_flow_style": None, "width": 10**6}
    text = yaml.dump({"format": 1, "bugs": entries}, Dumper=_Dumper, allow_unicode=True, **style)
    draft = path.with_name(f"{path.name}.part")
    draft.write_text(_HEADER + text, encoding="utf-8")
    draft.replace(path)


class _OneLine(dict[str, Any]):
    """A mapping that is written in YAML's flow style."""


class _Dumper(yaml.SafeDumper):
    """Writes a baseline."""


_Dumper.add_representer(
    _OneLine, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True)
)
