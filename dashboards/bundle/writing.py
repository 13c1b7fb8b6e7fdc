"""Write the bundle of a bug: its case, its reproducer, its pages and `bug.json`."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from compilers.registry import adapter_for
from dashboards.bundle.reading import ARCHIVE, FORMAT
from dashboards.bundle.reproducer import reproducer, result_check
from dashboards.report.pages import pages
from dashboards.report.text import contrasts, explanation_files, facts, sentence, statements
from functions.case import FunctionCase
from graphs.forms import AnyCase
from graphs.onnx_io.arrays import to_npz
from triage.diagnose.explanation import Explanation
from triage.findings import Bug
from triage.registry import form_of

_DRAFT = f"{ARCHIVE}.part"
_MOST_CASE_CHARACTERS = 20_000
_EXPLANATION = TypeAdapter(Explanation)


def write_bundle(bug: Bug, folder: Path) -> None:
    """Write the files. `repro.zip` holds them all and comes last, so it marks a whole bundle."""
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
    program = adapter.program_of(bug.trial)
    check = result_check(bug)
    texts = {
        "repro.py": reproducer(bug, program, check),
        "bug.json": json.dumps(summary(bug), indent=2) + "\n",
        **pages(bug, program),
        **explanation_files(bug),
    }
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    seen = bug.explanation and bug.explanation.contrast
    if seen and seen.output and (printing := adapter.printing(bug.trial, seen.output, seen.first)):
        files["repro_printing.py"] = reproducer(bug, printing, check).encode(errors="replace")
        files |= printing.files
    files = {**_case_files("", case), **program.files, **check.files, **files}
    files |= _case_files("unreduced/", bug.finding.trial.case)
    files |= _case_files("ordinary/", bug.ordinary) if bug.ordinary else {}
    return files | (_case_files("equivalent/", bug.equivalent) if bug.equivalent else {})


def summary(bug: Bug) -> dict[str, Any]:
    """Return the content of `bug.json`."""
    target, found = bug.trial.target, bug.finding.trial.case
    return {
        "format": FORMAT,
        "id": bug.id,
        "title": bug.title,
        "form": found.form,
        "compiler": target.name,
        "label": target.label,
        "version": bug.finding.version,
        "device": target.device,
        "options": dict(target.options),
        "timeout": target.timeout,
        "memory": target.memory,
        "choices": dict(bug.trial.choices),
        "needs_options": _needed_options(bug),
        "strict": bug.strict,
        "verdict": str(bug.verdict.kind),
        "detail": bug.verdict.detail,
        "complaint": bug.verdict.complaint,
        "ops": bug.ops,
        "nodes": len(bug.ops),
        "culprit": list(bug.culprit),
        "explanation": bug.explanation and _EXPLANATION.dump_python(bug.explanation),
        "signatures": list(bug.signatures),
        "symptom": bug.finding.symptom,
        "reproduced": list(bug.reproduced),
        "witnesses": dict(bug.witnesses),
        "doubt": bug.doubt,
        "disputed": bug.disputed,
        "dispute": bug.dispute,
        "stage": bug.explanation.stage if bug.explanation else "",
        "trigger": str(bug.trigger),
        "degenerate": bug.trigger.is_degenerate,
        "family": bug.family,
        "minimal": bug.minimal,
        "nodes_before": len(found.operations),
        "origin": found.origin,
        "rules": list(found.rules),
        "text": {
            "sentence": sentence(bug),
            "graph": str(bug.trial.case)[:_MOST_CASE_CHARACTERS],
            "contrasts": contrasts(bug),
            "facts": statements(bug) | facts(bug),
        },
    }


def _needed_options(bug: Bug) -> list[str]:
    """List the optional settings that reduction has kept. Dynamic shapes count as ordinary."""
    chosen = bug.trial.choices.get("options", {}) if bug.minimal else {}
    return list(
        dict.fromkeys([*bug.trial.case.options, *(key for key in chosen if key != "dynamic")])
    )


def _case_files(prefix: str, case: AnyCase) -> dict[str, bytes]:
    files = form_of(case).files(case)
    if not isinstance(case, FunctionCase):  # which makes its own inputs
        files["inputs.npz"] = to_npz(case.inputs)
    return {prefix + name: data for name, data in files.items()}
