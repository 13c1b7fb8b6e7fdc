"""Write the bundle of a bug: its case, its reproducer, its pages and `bug.json`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.dashboards.bundle.archives import packed
from tensorhunt.dashboards.bundle.privacy import disclosure_of, without_original
from tensorhunt.dashboards.bundle.reading import ARCHIVE, FORMAT, UNREDUCED
from tensorhunt.dashboards.bundle.reproducer import program_of_bug, reproducer, result_check
from tensorhunt.dashboards.report.pages import pages
from tensorhunt.dashboards.report.templating import without_installation, without_paths
from tensorhunt.dashboards.report.text import (
    contrasts,
    explanation_files,
    facts,
    sentence,
    statements,
)
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.onnx_io.arrays import to_npz
from tensorhunt.triage.diagnose.explanation import Explanation
from tensorhunt.triage.findings import Bug
from tensorhunt.triage.fingerprint import digest, digests
from tensorhunt.triage.registry import form_of

_DRAFT = f"{ARCHIVE}.part"
_MOST_CASE_CHARACTERS = 20_000
_EXPLANATION = TypeAdapter(Explanation)


def write_bundle(bug: Bug, folder: Path) -> None:
    """Write the files. `repro.zip` comes last, so it marks a whole bundle.

    It is what people pass on, and holds all the files but the case as it was found.
    """
    files, found = bundle_files(bug), _case_files(f"{UNREDUCED}/", bug.finding.trial.case)
    for name, data in {**files, **found, _DRAFT: packed(files)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    (folder / _DRAFT).replace(folder / ARCHIVE)


def write_case(case: AnyCase, folder: Path) -> None:
    """Write only a case's own files, which `check` and `reduce` take."""
    for name, data in _case_files("", case).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def bundle_files(bug: Bug) -> dict[str, bytes]:
    """Return the content of `repro.zip`, by relative path."""
    bug = without_original(bug)
    case = bug.trial.case
    adapter = adapter_for(bug.trial.target.name)
    program = program_of_bug(bug)
    check = result_check(bug)
    texts = {
        "repro.py": reproducer(bug, program, check),
        "bug.json": json.dumps(summary(bug), indent=2) + "\n",
        **pages(bug, disclosure_of(bug).warning),
        **explanation_files(bug),
    }
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    seen = bug.explanation and bug.explanation.contrast
    if seen and seen.output and (printing := adapter.printing(bug.trial, seen.output, seen.first)):
        files["repro_printing.py"] = reproducer(bug, printing, check).encode(errors="replace")
        files |= printing.files
    files = {**_case_files("", case), **program.files, **check.files, **files}
    files |= _case_files("ordinary/", bug.ordinary) if bug.ordinary else {}
    return files | (_case_files("equivalent/", bug.equivalent) if bug.equivalent else {})


def summary(bug: Bug) -> dict[str, Any]:
    """Return the content of `bug.json`."""
    bug, disclosure = without_original(bug), disclosure_of(bug)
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
        "setup": target.setup and target.setup.module,
        "timeout": target.timeout,
        "memory": target.memory,
        "choices": bug.trial.choices.changed(),
        "needs_options": _needed_options(bug),
        "strict": bug.strict,
        "verdict": str(bug.verdict.kind),
        "detail": without_installation(bug.verdict.detail),
        "complaint": bug.verdict.complaint,
        "ops": bug.ops,
        "nodes": len(bug.ops),
        "culprit": list(bug.culprit),
        **sites_as_json(bug),
        "explanation": bug.explanation and _dumped(bug.explanation),
        "signatures": digests(bug.signatures),
        "symptom": "" if disclosure.is_users else bug.finding.symptom,  # it quotes the original
        "symptom_digest": digest([bug.finding.symptom]),
        "reproduced": list(bug.reproduced),
        "witnesses": dict(bug.witnesses),
        "shared_with": dict(bug.shared_with),
        "interpreted": bug.interpreted,
        "on_gpu": bug.on_gpu and asdict(bug.on_gpu) | {"detail": without_paths(bug.on_gpu.detail)},
        "doubt": bug.doubt,
        "fault": without_installation(bug.fault),
        "environment": dict(bug.environment),
        "disputed": bug.disputed,
        "dispute": bug.dispute,
        "stage": bug.explanation.stage if bug.explanation else "",
        "link": bug.link,
        "trigger": str(bug.trigger),
        "degenerate": bug.trigger.is_degenerate,
        "family": bug.family,
        "minimal": bug.minimal,
        "nodes_before": len(found.operations),
        "origin": found.origin,
        "disclosure": asdict(disclosure),
        "rules": list(found.rules),
        "text": {
            "sentence": sentence(bug),
            "graph": str(bug.trial.case)[:_MOST_CASE_CHARACTERS],
            "contrasts": contrasts(bug),
            "facts": statements(bug) | facts(bug),
        },
    }


def sites_as_json(bug: Bug) -> dict[str, Any]:
    others = [asdict(site) for site in bug.sites[1:]]
    return {"site": bug.site and asdict(bug.site), "other_sites": others}


def _dumped(explanation: Explanation) -> dict[str, Any]:
    backtrace = without_installation(explanation.backtrace)
    return {**_EXPLANATION.dump_python(explanation), "backtrace": backtrace}


def _needed_options(bug: Bug) -> list[str]:
    """List the optional settings that reduction has kept. Dynamic shapes count as ordinary."""
    chosen = bug.trial.choices.options if bug.minimal else {}
    return list(
        dict.fromkeys([*bug.trial.case.options, *(key for key in chosen if key != "dynamic")])
    )


def _case_files(prefix: str, case: AnyCase) -> dict[str, bytes]:
    files = form_of(case).files(case)
    if not isinstance(case, FunctionCase):  # which makes its own inputs
        files["inputs.npz"] = to_npz(case.inputs)
    return {prefix + name: data for name, data in files.items()}
