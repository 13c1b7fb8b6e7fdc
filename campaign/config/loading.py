"""Read a config and its overrides, and say plainly what is wrong with them."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from yaml.reader import ReaderError

from tensorhunt.campaign.config.schema import CompilerConfig, Config
from tensorhunt.dashboards.store.location import redacted
from tensorhunt.graphs.errors import UserError, suggestion

_MAX_BYTES = 2**20
_MAX_VALUES = 20_000
_MAX_DEPTH = 16

Key = tuple[str | int, ...]


class _Loader(yaml.SafeLoader):
    """Parses a campaign's config. Unlike YAML 1.1, it keeps `1:30`, `010` and dates as text."""

    def __init__(self, stream: bytes | str) -> None:
        super().__init__(stream)  # PyYAML decodes the bytes
        if self.buffer.lstrip("\ufeff \t\r\n").startswith("{"):
            self.buffer = self.buffer.replace("\t", " ")  # JSON allows tabs, and YAML does not

    def construct_scalar(self, node: Any) -> str:
        """Join the two halves in which JSON escapes a character beyond 16 bits."""
        return super().construct_scalar(node).encode("utf-16", "surrogatepass").decode("utf-16")


_SURPRISING = ("int", "float", "timestamp")
_Loader.yaml_implicit_resolvers = {
    first: [(tag, form) for tag, form in found if not tag.endswith(_SURPRISING)]
    for first, found in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
for _tag, _form in (
    ("int", r"[-+]?(0|[1-9][\d_]{0,30})$"),
    ("float", r"[-+]?(\d+\.\d*|\.\d+|\d+(?=e))(e[-+]?\d+)?$"),
):
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(_form), list("-+.0123456789")
    )


def load_config(path: Path | None, overrides: Sequence[str] = (), base: Any = None) -> Config:
    """Read a file, or else take `base`, and apply overrides: dotted keys with YAML values."""
    lines: dict[Key, int] = {}
    data = _parse(_read(path), str(path), lines) if path else base
    data = {} if data is None else data
    if not isinstance(data, dict):
        raise UserError(
            f"{path} must hold keys such as `budget:`; `tensorhunt init` writes examples"
        )
    for override in overrides:
        key = _override(data, override)
        lines = {known: line for known, line in lines.items() if known[: len(key)] != key}
    try:
        return Config.model_validate(data)
    except ValidationError as error:
        problems = (_problem(dict(found), path, lines) for found in error.errors()[:5])
        raise UserError("\n".join(dict.fromkeys(problems))) from error


def junit_named(path: Path | None, overrides: Sequence[str], base: Any = None) -> Path | None:
    """Find the JUnit file of a config that may be invalid, or may not even be YAML."""
    data = base
    with suppress(UserError):
        # A pipe can be read only once. Unlike `Path.is_file`, this takes any name.
        source = _read(path) if path and os.path.isfile(path) else b""  # noqa: PTH113
        try:
            data = _parse(source, "", {}) or base
        except UserError:
            data = _parse(b"".join(re.findall(rb"(?m)^junit:.*", source)[:1]), "", {})
    with suppress(UserError):
        only = {"junit": data.get("junit")} if isinstance(data, dict) else {}
        name = load_config(None, [o for o in overrides if o.startswith("junit=")], only).junit
        return Path(name) if name else None
    return None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(_MAX_BYTES + 1)
        if not raw.strip():
            raise UserError(f"{path} is empty; `tensorhunt init` writes examples")
        if len(raw) > _MAX_BYTES:
            raise UserError(f"{path} is larger than 1 MiB, which no config is")
        return raw
    except OSError as error:
        raise UserError(
            f"cannot read {path}: {error.strerror}; `tensorhunt init` writes examples"
        ) from error


def _parse(source: bytes | str, where: str, lines: dict[Key, int]) -> Any:
    try:
        loader = _Loader(source)
        root = loader.get_single_node()
        if root is None:
            return None
        _note_lines(root, (), where, lines)
        return loader.construct_document(root)
    except ReaderError as error:
        problem = "holds a control code" if error.encoding == "unicode" else "is not UTF-8 text"
        raise UserError(f"{where} {problem}; save it as plain text in UTF-8") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "; retype its no-break spaces" if "\xa0" in loader.buffer else ""
        raise UserError(f"{where}{line}: not valid YAML: {error.problem}{hint}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"{where}: not valid YAML: {str(error).splitlines()[0]}") from error


def _note_lines(node: yaml.Node, key: Key, where: str, lines: dict[Key, int]) -> None:
    """Note the line of every key; refuse repeated keys, and aliases that never end."""
    if len(key) > _MAX_DEPTH or len(lines) > _MAX_VALUES:
        raise UserError(f"{where} is nested or aliased far beyond any config")
    children: list[tuple[str | int, yaml.Node, yaml.Node]] = []
    if isinstance(node, yaml.SequenceNode):
        children = [(index, child, child) for index, child in enumerate(node.value)]
    elif isinstance(node, yaml.MappingNode):
        children = [
            (name.value if isinstance(name.value, str) else "?", name, child)
            for name, child in node.value
        ]
    for name, marked, child in children:
        line = marked.start_mark.line + 1
        if (*key, name) in lines:
            raise UserError(f"{where}, line {line}: {name!r} is given twice; keep one")
        lines[(*key, name)] = line
        _note_lines(child, (*key, name), where, lines)


def _override(data: dict[str, Any], override: str) -> Key:
    dotted, equals, text = override.partition("=")
    if not equals or not dotted:
        raise UserError(f"{override!r} is not an override; write KEY=VALUE, such as budget.time=5m")
    key = tuple(int(part) if part.isdecimal() else part for part in dotted.split("."))
    section: Any = data
    for depth, part in enumerate(key):
        if isinstance(section, list) != isinstance(part, int) or (
            isinstance(part, int) and part >= len(section)
        ):
            raise UserError(
                f"{dotted}: there is no entry {part!r} there; lists are numbered from 0"
            )
        if depth == len(key) - 1:
            section[part] = _parse(text, dotted, {})
            break
        inner = section[part] if isinstance(part, int) else section.get(part)
        section[part] = _opened(inner, *key[depth : depth + 2])
        section = section[part]
    return key


def _opened(section: Any, name: str | int, part: str | int) -> Any:
    """Copy a section so that it can hold `part`. It may be an alias, or in a short form."""
    if section is None and name == "generators":
        return dict(Config().generators)
    if isinstance(part, int) and isinstance(section, str | dict):
        return [section]
    if isinstance(section, dict | list):
        return section.copy()
    return {"name": section} if isinstance(name, int) else {}


def _problem(found: dict[str, Any], path: Path | None, lines: dict[Key, int]) -> str:
    key: Key = tuple(part for part in found["loc"] if part != "[key]")
    given = redacted(repr(found["input"]))[:60]
    if found["type"] == "extra_forbidden":
        text = f"unknown key; {suggestion(str(key[-1]), _section(key[:-1]).model_fields)}"
    elif found["type"] == "value_error":
        text = str(found["ctx"]["error"])
    elif found["type"] == "missing":
        text = "is required"
    elif found["type"] == "model_type":
        text = f"must hold keys ({', '.join(_section(key).model_fields)}), not {given}"
    else:
        text = f"{found['msg'].replace('Input should', 'must')}, not {given}"
    line = lines.get(key) or lines.get(key[:-1]) if key[:1] == ("compilers",) else lines.get(key)
    place = [f"{path}, line {line}"] if line else []
    return ": ".join([*place, *filter(None, [".".join(map(str, key))]), text])


def _section(key: Key) -> type[BaseModel]:
    if key[:1] == ("compilers",):
        return CompilerConfig
    section: Any = Config.model_fields[str(key[0])].annotation if key else Config
    return section  # type: ignore[no-any-return]
