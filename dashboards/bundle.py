"""A bundle: the folder that reproduces one bug without tensorhunt."""

import inspect
import io
import json
import math
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from compilers.registry import adapter_for
from compilers.sandbox.signs import BROKEN_SETUP
from compilers.trial import Program
from dashboards.explaining import contrasts, explanation_files, facts, sentence, statements
from dashboards.pages import pages
from dashboards.templating import render
from dashboards.unpacking import ARCHIVE, FORMAT
from graphs.bounds import Bounds
from graphs.case import Case
from graphs.onnx_io import model_bytes
from graphs.onnx_io.arrays import to_npz
from graphs.reference import evaluate
from graphs.tensors import UNKNOWN, Array, portable
from triage.baseline import stand_ins
from triage.comparison import outside
from triage.findings import Bug
from triage.signatures import complaint
from triage.verdicts import Kind

_DRAFT = f"{ARCHIVE}.part"
_GRAPH_LENGTH = 20_000
_START_SECONDS = 120  # for repro.py's imports, and for cold caches


def write_bundle(bug: Bug, folder: Path) -> None:
    """Write the files, and last `repro.zip` with all of them: it marks a whole bundle."""
    files = bundle_files(bug)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    for name, data in {**files, _DRAFT: buffer.getvalue()}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    (folder / _DRAFT).replace(folder / ARCHIVE)


def bundle_files(bug: Bug) -> dict[str, bytes]:
    case = bug.trial.case
    adapter = adapter_for(bug.trial.target.name)
    program = adapter.program(bug.trial)
    expected = _expectation(bug)
    texts = {
        "repro.py": _repro(bug, program, expected),
        "bug.json": json.dumps(summary(bug), indent=2) + "\n",
        **pages(bug, program),
        **explanation_files(bug),
    }
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    seen = bug.explanation and bug.explanation.contrast
    if seen and seen.output and (printing := adapter.printing(bug.trial, seen.output, seen.first)):
        files["repro_printing.py"] = _repro(bug, printing, expected).encode(errors="replace")
        files |= printing.files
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
        "timeout": target.timeout,
        "memory": target.memory,
        "choices": dict(bug.trial.choices),
        "strict": bug.strict,
        "verdict": str(bug.verdict.kind),
        "detail": bug.verdict.detail,
        "complaint": complaint(bug.verdict),
        "ops": bug.ops,
        "nodes": len(bug.ops),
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
        "text": {
            "sentence": sentence(bug),
            "graph": str(bug.trial.case.graph)[:_GRAPH_LENGTH],
            "contrasts": contrasts(bug),
            "facts": statements(bug) | facts(bug),
        },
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


def _repro(bug: Bug, program: Program, expected: Sequence[Bounds]) -> str:
    target = bug.trial.target
    adapter = adapter_for(target.name)
    types = [bounds.type for bounds in expected]
    hits, runs = bug.reproduced
    return render(
        "repro.py",
        bug=bug,
        found_in=f"{target.name} {bug.finding.version}",
        timeout=math.ceil(target.timeout or adapter.timeout)
        + _START_SECONDS * (bug.verdict.kind is not Kind.TIMEOUT),
        start=_START_SECONDS,
        attempts=1 if hits == runs else 5 * runs,
        broken_setup=BROKEN_SETUP,
        environment=adapter.settings,
        program=program.source,
        files=["inputs.npz", "expected.npz", *program.files],
        outside=inspect.getsource(outside),
        outputs=[
            None if t == UNKNOWN else portable(np.empty(0, t.dtype)).dtype.name for t in types
        ],
    )
