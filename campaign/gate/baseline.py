"""Read and write a baseline: a file of known bugs that is small enough to commit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field, TypeAdapter, ValidationError

from tensorhunt.dashboards import migration
from tensorhunt.dashboards.store.records import Record
from tensorhunt.dashboards.table.rows import Row
from tensorhunt.graphs.errors import UserError
from tensorhunt.triage.fingerprint import Fingerprint

_HEADER = "# Known bugs, for a campaign's `baseline`. Delete an entry to make its bug new again.\n"
_FORMAT = 2
_MOST_BYTES = 2**24
_Hex = Annotated[str, Field(pattern="^[0-9a-f]{8,20}$")]
_Signature = Annotated[str, Field(pattern="^[0-9a-f]{8,20}(-[a-z ]+)?$")]


@dataclass(frozen=True)
class KnownBug:
    """One entry of a baseline: what people read of a bug, and what campaigns recognize it by."""

    id: _Hex
    compiler: str
    title: str
    verdict: Literal["wrong", "crash", "timeout", "error", "imprecise"]
    version: str
    signatures: tuple[_Signature, ...]
    device: str = "cpu"
    form: str = "graph"
    upstream: str = ""
    causes: tuple[Fingerprint, ...] = ()

    @staticmethod
    def of(record: Record) -> "KnownBug":
        row = record.row()
        return KnownBug(
            *(row.id, row.compiler, row.title, record.summary["verdict"], row.version),
            signatures=tuple(sorted(record.signatures)),
            device=record.summary["device"],
            form=row.form,
            upstream=row.upstream,
            causes=tuple(sorted(set(record.fingerprints), key=repr)),
        )

    def with_those_of(self, other: "KnownBug | None") -> "KnownBug":
        """Add the signatures and the causes that another store has known it by."""
        if other is None:
            return self
        signatures = tuple(sorted({*self.signatures, *other.signatures}))
        causes = tuple(sorted({*self.causes, *other.causes}, key=repr))
        upstream = self.upstream or other.upstream
        return replace(self, signatures=signatures, causes=causes, upstream=upstream)

    def row(self) -> Row:
        """Describe it for a campaign whose store does not have it."""
        ops, culprit = next(((c.operators.labels, c.culprit) for c in self.causes), ((), ()))
        summary = vars(self) | {"ops": ops, "nodes": len(ops), "culprit": culprit}
        return Row.of(summary, hits=0, status="new", disputed=False, doubt="", new=False)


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
    if data["format"] not in ("1", str(_FORMAT)):
        raise UserError(f"{path} has format {data['format']!r:.20}; upgrade tensorhunt to read it")
    try:
        entries = data["bugs"] or []  # a list whose entries have all been deleted is null
        bugs = [*map(migration.baseline_entry, entries)] if data["format"] == "1" else entries
        return TypeAdapter(list[KnownBug]).validate_python(bugs)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, ("bugs", *first["loc"])))
        raise UserError(f"{path}: {place}: {first['msg']}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{path} has an entry that is malformed or incomplete: {error}") from error


def write_baseline(path: Path, bugs: Iterable[KnownBug]) -> None:
    """Write the entries in a fixed order, a line for each cause, so that diffs stay small."""
    entries = []
    for bug in sorted(bugs, key=lambda bug: (bug.compiler, bug.id)):
        entry = TypeAdapter(KnownBug).dump_python(bug, mode="json", exclude_defaults=True)
        if "causes" in entry:
            entry["causes"] = [_OneLine(cause) for cause in entry["causes"]]
        entries.append(entry)
    style: Any = {"sort_keys": False, "default_flow_style": None, "width": 10**6}
    text = yaml.dump(
        {"format": _FORMAT, "bugs": entries}, Dumper=_Dumper, allow_unicode=True, **style
    )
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
