"""Write the draft of a bug report: a few measured facts and a script, in its tracker's own form."""

import json
from collections.abc import Iterator
from urllib.parse import urlencode

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.dashboards.report.logs import log_excerpt, native_stack
from tensorhunt.dashboards.report.snippets import draft_script, function_source, script_caveat
from tensorhunt.dashboards.report.sources import is_from_source, source_link
from tensorhunt.dashboards.report.templating import code_span, github_markdown, render
from tensorhunt.dashboards.report.text import contrasts, dispute, on_gpu
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.triage.findings import Bug
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.titles.subjects import joined, particular

_MOST_LINKS, _MOST_ROWS, _MOST_CHARACTERS = 4, 3, 4000
_MANY_ELEMENTS = 8  # from which the pattern of the wrong ones tells something
# The results of these hold indices, of which several may be right.
_INDEXING = {
    *("argmax", "argmin", "argsort", "cummax", "cummin", "hardmax", "kthvalue", "max", "median"),
    *("min", "mode", "nanmedian", "sort", "topk"),
}
_BY_EVIDENCE = {
    "raised": "The error is raised in {}.",
    "edit": "It passes if the graph edit in {} is skipped.",
    "culprit": "Its code is {}.",
}


def draft(bug: Bug, private: str) -> str:
    """Render `issue.md` for the project that is at fault. `private` is a warning for its head."""
    case, explanation, at_fault = bug.trial.case, bug.explanation, adapter_for(bug.link)
    own_code = explanation.own_code if explanation else ""
    script, stands_alone = draft_script(bug)
    machine = dict(explanation.machine) if explanation else {}
    if bug.trial.target.device != "cuda":
        machine.pop("GPU", None)
    versions = {adapter_for(bug.trial.target.name).module: bug.finding.version, **machine}
    return render(
        at_fault.issue_template if at_fault.issue_template and not own_code else "issue.md",
        bug=bug,
        private=private,
        own_code=own_code,
        disputed=dispute(bug),
        search="" if own_code else _search(bug),
        is_function=isinstance(case, FunctionCase),
        stage=explanation.stage if explanation else "",
        summary=_summary(bug, versions.get(at_fault.module, "")),
        contrasts=contrasts(bug)[:_MOST_ROWS] if bug.verdict.kind.is_mismatch else (),
        observations=list(_observations(bug)),
        program=_unseen_program(bug, script),
        specification=_specification(bug),
        script=script,
        caveat=script_caveat(bug, script),
        stands_alone=stands_alone,
        log=log_excerpt(bug.verdict.failure) if bug.verdict.failure else "",
        stack=native_stack(bug),
        versions=versions,
        is_from_source=is_from_source(bug),
        collect_env=explanation.collect_env if explanation else "",
        compares_floats=_compares_floats(bug),
        compares_indices=_compares_indices(bug),
    )


def _summary(bug: Bug, version: str) -> str:
    """Say in Markdown what happens, and in which release."""
    device = "" if bug.interpreted else f" on {bug.trial.target.device.upper()}"
    release = f"{adapter_for(bug.link).module} {version}".strip()
    statement = bug.headline.statement
    article, _, rest = statement.partition(" ")
    statement = f"{article.lower()} {rest}" if article in ("A", "An", "The") else statement
    if (code := bug.headline.code) and code in statement:
        before, _, after = statement.partition(code)
        parts = [github_markdown(before), code_span(code.strip("`")), github_markdown(after)]
        return f"With {github_markdown(release)}{device}, {' '.join(filter(None, parts))}."
    return github_markdown(f"With {release}{device}, {statement}.")


def _observations(bug: Bug) -> Iterator[str]:
    """Yield in Markdown what the experiments have shown. A mere lead is left out."""
    adapter = adapter_for(bug.trial.target.name)
    if bug.interpreted:
        yield github_markdown(f"It was found {adapter.interpreter_note(bug.interpreted)}.")
    if bug.on_gpu:
        yield github_markdown(f"On a GPU: {on_gpu(bug.on_gpu, bug.verdict)}.")
    if bug.shared_with.get("inductor") is not None:
        alike = "fail in the same way" if bug.shared_with["inductor"] else "pass"
        yield f"Inductor's C++ kernels {alike}."
    yield from _blame(bug)
    if bug.trigger.needs:
        yield github_markdown(f"The failure depends on this: {bug.trigger}.")
    if bug.trigger.spares:
        yield github_markdown(f"It still fails after a change of {joined(bug.trigger.spares)}.")
    yield from _wrong_elements(bug)
    if passing := [label for label, kind in bug.witnesses.items() if kind == Kind.OK]:
        yield github_markdown(f"The same case gives the expected result on {joined(passing)}.")
    if builds := [label for label, fails in bug.builds.items() if fails is False]:
        yield github_markdown(f"It passes on the build {joined(builds)}.")
    hits, runs = bug.reproduced
    if 0 < hits < runs:
        yield f"It failed in {hits} of {runs} runs."


def _blame(bug: Bug) -> Iterator[str]:
    """Yield in Markdown the site, and the passes without which the case passes."""
    adapter, site, place = adapter_for(bug.trial.target.name), bug.site, ""
    if site and site.evidence in _BY_EVIDENCE and (site.file or site.evidence != "culprit"):
        address, name = source_link(bug, site), code_span(str(site))
        place = _BY_EVIDENCE[site.evidence].format(f"[{name}]({address})" if address else name)
    if site and place and site.evidence != "culprit":
        yield place
        place = ""
    if adapter.has_switch(bug.culprit):
        setting = code_span(adapter.switch(bug.culprit))
        yield f"It passes with this setting: {setting}. {place}".strip()
    elif bug.culprit:
        names = joined([code_span(name) for name in bug.culprit])
        yield f"It passes with {names} disabled. {place}".strip()
    elif bug.explanation and bug.explanation.needs_optimizer and _has_levels(bug):
        yield "It passes with the optimizations turned off."


def _has_levels(bug: Bug) -> bool:
    """Whether the compiler still compiles the case when its optimizations are off."""
    is_graph = not isinstance(bug.trial.case, FunctionCase)
    return is_graph and not adapter_for(bug.trial.target.name).product(bug.trial)


def _wrong_elements(bug: Bug) -> Iterator[str]:
    explanation = bug.explanation
    if explanation and explanation.contrast and explanation.elements:
        own = explanation.elements[:-1] if explanation.contrast_as_found else explanation.elements
        if sum(map(len, explanation.contrast.cells)) >= _MANY_ELEMENTS:
            yield github_markdown(f"{'; '.join(own).removesuffix(', ...')}.")


def _unseen_program(bug: Bug, script: str) -> str:
    """Return the case's text, if the script only refers to files or holds the model as bytes."""
    case = bug.trial.case
    if isinstance(case, FunctionCase):
        return "" if "inputs" in script else function_source(case)[:_MOST_CHARACTERS]
    is_shown = "parse_model(" in script or "def model(" in script
    return "" if is_shown else str(case)[:_MOST_CHARACTERS]


def _worst_is_float(bug: Bug) -> bool:
    if bug.verdict.demands:
        worst = next(iter(json.loads(bug.verdict.demands).values()), {"text": ""})
        return "float" in worst["text"] or "complex" in worst["text"]
    return any("float" in bug.trial.case.type_of(name) for name in bug.verdict.mismatched)


def _compares_floats(bug: Bug) -> bool:
    """Whether the fault is in the values of floats, so that rounding has to be ruled out."""
    in_values = bug.verdict.aspect in ("value", "gradient", "distribution", "memory access")
    return in_values and (bug.verdict.aspect != "value" or _worst_is_float(bug))


def _compares_indices(bug: Bug) -> bool:
    ops = {op.lower() for op in bug.ops if op not in ("Max", "Min")}
    has_indices = ops & _INDEXING or any(op.endswith("_with_indices") for op in ops)
    is_exact = bug.verdict.aspect == "value" and not _worst_is_float(bug)
    return bool(has_indices) and (is_exact or "hardmax" in ops) and not bug.verdict.failure


def _specification(bug: Bug) -> list[str]:
    """Link to ONNX's definition of the operators of a small graph."""
    ops = [op for op in particular(bug.ops) if op in OPERATORS]
    links = [f"[{op}](https://onnx.ai/onnx/operators/onnx__{op}.html)" for op in ops]
    return links if len(links) <= _MOST_LINKS else []


def _search(bug: Bug) -> str:
    """Link to the tracker's open and closed issues that name the culprit, or else the operators."""
    adapter = adapter_for(bug.link)
    is_telling = bug.culprit and adapter.is_narrow(bug.culprit[0])
    words = bug.culprit[0].split()[-1:] if is_telling else particular(bug.ops)[-2:]
    return (
        adapter.tracker and f"{adapter.tracker}?{urlencode({'q': ' '.join(['is:issue', *words])})}"
    )
