"""Store a function case in the journal and in a bundle."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorhunt.functions.calling.loading import FILE
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.errors import UserError

_DESCRIPTION = "function.json"


def case_to_json(case: FunctionCase) -> dict[str, Any]:
    neighbours = {name: base64.b64encode(data).decode() for name, data in case.neighbours.items()}
    return _description(case) | {"source": case.source, "neighbours": neighbours}


def case_from_json(data: Mapping[str, Any]) -> FunctionCase:
    neighbours = {name: base64.b64decode(text) for name, text in data["neighbours"].items()}
    return _described(data, data["source"], neighbours)


def case_files(case: FunctionCase) -> dict[str, bytes]:
    return {**case.files, _DESCRIPTION: json.dumps(_description(case), indent=2).encode()}


def read_case(folder: Path) -> FunctionCase:
    try:
        data = json.loads((folder / _DESCRIPTION).read_bytes())
        if any(Path(name).is_absolute() or ".." in Path(name).parts for name in data["neighbours"]):
            raise ValueError("it names a file outside its folder")
        neighbours = {name: (folder / name).read_bytes() for name in data["neighbours"]}
        source = (folder / FILE).read_text("utf-8")
        case = _described(data, source, neighbours)
        case.tree  # noqa: B018 (raises if it does not parse)
    except (OSError, ValueError, KeyError, TypeError, SyntaxError) as error:
        raise UserError(f"{folder} is corrupt: {error}; download the bundle again") from error
    return case


def _description(case: FunctionCase) -> dict[str, Any]:
    found = {"framework": case.framework, "name": Path(case.name).name, "origin": case.origin}
    found |= {"cut_from": case.cut_from} if case.cut_from else {}
    return {**found, "rules": list(case.rules), "neighbours": sorted(case.neighbours)}


def _described(data: Mapping[str, Any], source: str, files: Mapping[str, bytes]) -> FunctionCase:
    rules = tuple(data.get("rules", ()))
    parts = source, data["framework"], files, data["name"], data["origin"], rules
    return FunctionCase(*parts, cut_from=data.get("cut_from", ""))
