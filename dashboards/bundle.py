"""A bundle: the folder that reproduces one bug without tensorhunt."""

import inspect
import io
import json
import math
import platform
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from compilers.registry import adapter_for
from compilers.sandbox.process import BROKEN_SETUP
from compilers.spelling import literal
from dashboards.explaining import explanation_files, pass_diffs, statements
from dashboards.templating import render
from graphs.bounds import Bounds
from graphs.case import Case
from graphs.onnx_io import model_bytes
from graphs.onnx_io.arrays import to_npz
from graphs.reference import evaluate
from graphs.tensors import UNKNOWN, Array, portable
from triage.baseline import stand_ins
from triage.comparison import outside
from triage.findings import Bug

FORMAT = 1
ARCHIVE = "repro.zip"
_SHOWN_ELEMENTS = 64
_START_SECONDS = 120  # repro.py's limit also covers the imports, with cold caches


def write_bundle(bug: Bug, folder: Path) -> None:
    """Write the files, and `repro.zip` with all of them."""
    files = bundle_files(bug)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    for name, data in {**files, ARCHIVE: buffer.getvalue()}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def bundle_files(bug: Bug) -> dict[str, bytes]:
    case = bug.trial.case
    program = adapter_for(bug.trial.target.name).program(bug.trial)
    expected = _expectation(bug)
    page = {
        "bug": bug,
        "graph": str(case.graph),
        "inputs": _shown_inputs(case),
        "program": program.source,
        "facts": _facts(bug),
        "statements": statements(bug),
        "diffs": pass_diffs(bug),
    }
    texts = {
        "repro.py": _repro(bug, program.source, expected),
        "bug.json": json.dumps(summary(bug), indent=2) + "\n",
        "report.html": render("report.html", **page),
        "issue.md": render("issue.md", **page),
        **explanation_files(bug),
    }
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    files |= {**_case_files("", case), **program.files, "expected.npz": _stored(expected)}
    files |= _case_files("unreduced/", bug.finding.trial.case)
    return files | (_case_files("equivalent/", bug.equivalent) if bug.equivalent else {})


def summary(bug: Bug) -> dict[str, Any]:
    """The content of `bug.json`."""
    target, found = bug.trial.target, bug.finding.trial.case
    return {
        "format": FORMAT,
        "id": bug.id,
        "title": bug.title,
        "compiler": target.name,
        "label": target.label,
        "version": bug.finding.version,
        "device": target.device,
        "options": dict(target.options),
        "choices": dict(bug.trial.choices),
        "strict": bug.strict,
        "verdict": str(bug.verdict.kind),
        "detail": bug.verdict.detail,
        "ops": bug.ops,
        "culprit": list(bug.culprit),
        "explanation": bug.explanation and bug.explanation.to_json(),
        "signatures": list(bug.signatures),
        "symptom": bug.finding.symptom,
        "reproduced": list(bug.reproduced),
        "witnesses": dict(bug.witnesses),
        "doubt": bug.doubt,
        "disputed": bug.disputed,
        "minimal": bug.minimal,
        "nodes_before": len(found.graph.nodes),
        "origin": found.origin,
        "rules": list(found.rules),
    }


def _case_files(prefix: str, case: Case) -> dict[str, bytes]:
    return {f"{prefix}model.onnx": model_bytes(case), f"{prefix}inputs.npz": to_npz(case.inputs)}


def _expectation(bug: Bug) -> list[Bounds]:
    case = bug.trial.case
    bounds = evaluate(case, strict=bug.strict, outputs_only=True)
    bounds |= stand_ins(case.graph, bug.verdict.baseline)
    return [bounds[name] for name in case.graph.outputs]


def _stored(expected: Sequence[Bounds]) -> bytes:
    arrays: dict[str, Array] = {}
    for number, value in enumerate(expected):
        arrays |= {f"lo{number}": value.lo, f"hi{number}": value.hi, f"free{number}": value.free}
    return to_npz(arrays)


def _repro(bug: Bug, program: str, expected: Sequence[Bounds]) -> str:
    target = bug.trial.target
    adapter = adapter_for(target.name)
    types = [bounds.type for bounds in expected]
    hits, runs = bug.reproduced
    return render(
        "repro.py",
        bug=bug,
        found_in=f"{target.name} {bug.finding.version}",
        timeout=math.ceil(target.timeout or adapter.timeout + _START_SECONDS),
        attempts=1 if hits == runs else 5 * runs,
        broken_setup=BROKEN_SETUP,
        environment=adapter.settings,
        program=program,
        outside=inspect.getsource(outside),
        outputs=[
            None if t == UNKNOWN else portable(np.empty(0, t.dtype)).dtype.name for t in types
        ],
    )


def _shown_inputs(case: Case) -> str:
    small = {name: value for name, value in case.inputs.items() if value.size <= _SHOWN_ELEMENTS}
    return "\n".join(f"{name} = {literal(portable(v).tolist())}" for name, v in small.items())


def _facts(bug: Bug) -> Mapping[str, str]:
    target, found = bug.trial.target, bug.finding.trial.case
    hits, runs = bug.reproduced
    facts = {
        "Compiler": f"{target.name} {bug.finding.version} on {target.device}",
        "Options": ", ".join(f"{key}={value}" for key, value in target.options.items()),
        "Disabled passes": ", ".join(bug.trial.disabled),
        "Reproduced": f"{hits} of {runs} fresh processes" if runs else "",
        "Other compilers": ", ".join(f"{label}: {kind}" for label, kind in bug.witnesses.items()),
        "Reduced": f"from {len(found.graph.nodes)} to {len(bug.ops)} nodes in {bug.runs} runs"
        + ("" if bug.minimal else " (not finished)"),
        "Found by": " > ".join([found.origin, *found.rules]),
        "Platform": platform.platform(),
    }
    return {name: value for name, value in facts.items() if value}
