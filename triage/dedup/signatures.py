"""Two stages of telling failures apart: a cheap symptom on the worker, a signature when reduced."""

import re
from collections.abc import Sequence

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.triage.dedup.index import digest, refined_digest
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.registry import form_of

# A fusion of so few operations has so few conditions that wrong values and shapes are one fault.
_SIMPLE_FUSION = 3
# The C++ compiler's message names the fault, whichever operators the kernel was written for.
_SOURCE_DOES_NOT_COMPILE = re.compile(r"(compile error|failed to compile|Compilation Failed): \S")


def symptom(trial: AnyTrial, verdict: Verdict, place: str) -> str:
    """Name the compiler, the verdict, and the normalized error or the place of a mismatch."""
    text = f"{_back_end(trial)}: {verdict.complaint}"
    return f"{text} {place}" if place else text


def signatures(
    trial: AnyTrial,
    verdict: Verdict,
    cures: Sequence[Sequence[str]],
    traits: Sequence[str],
    trigger: str = "",
) -> tuple[str, ...]:
    """Hash the compiler, the verdict, the culprit passes, the reduced case and its traits.

    Some causes are plain from less, such as a pass that does only one thing. They get a second,
    broader signature, which their other reduced cases share. The key of a `trigger` gives a
    refined one before those, which tells the faults of one pass apart.
    """
    case, name, adapter = trial.case, _back_end(trial), adapter_for(trial.target.name)
    culprit = sorted(cures[0]) if cures else []
    complaint = verdict.complaint.replace(Kind.IMPRECISE, Kind.WRONG, 1)
    full = digest([name, complaint, *culprit, _outline(case), *traits])
    if narrow := next((c for c in cures if all(map(adapter.is_narrow, c))), None):
        is_simple = verdict.kind.is_mismatch and len(case.operations) <= _SIMPLE_FUSION
        broader = [*(traits or [Kind.WRONG if is_simple else complaint]), *culprit, *narrow]
    else:
        broader = form_of(case).broader_cause(case, traits, culprit, complaint)
    found: tuple[str, ...] = (full, digest([name, *broader])) if broader else (full,)
    if _SOURCE_DOES_NOT_COMPILE.search(complaint):
        found += (digest([name, complaint]),)
    plain = (min(adapter.names_of_pass(pass_), key=len) for pass_ in narrow or culprit)
    return (refined_digest([name, *plain, trigger]), *found) if trigger else found


def shared_signatures(trial: AnyTrial, culprit: Sequence[str], cause: str) -> tuple[str, ...]:
    """Sign a cause that shows in many operators, if there is one."""
    return (digest([_back_end(trial), cause, *culprit]),) if cause else ()


def attribute_signatures(trial: AnyTrial, culprit: Sequence[str], trigger: str) -> tuple[str, ...]:
    """Even a broad pass has one fault where it mishandles one attribute of one operator."""
    is_attribute = "." in trigger
    return (refined_digest([_back_end(trial), *culprit, trigger]),) if is_attribute else ()


def _back_end(trial: AnyTrial) -> str:
    """Name the compiler, and any device but its first: that has other kernels, and other bugs."""
    name, device = trial.target.name, trial.target.device
    return name if device == adapter_for(name).devices[0] else f"{name}/{device}"


def _outline(case: AnyCase) -> str:
    """Write a case as nested calls, without names, shapes, dtypes or the order of operands."""
    texts: dict[str, str] = {}
    for operation in case.operations:
        inner = sorted({texts[name] for name in operation.operands if name in texts})
        text = f"{operation.label}({', '.join(inner)})" if inner else operation.label
        texts |= dict.fromkeys(operation.outputs, text if len(text) < 200 else digest([text]))
    return "; ".join(sorted({texts.get(name, "input") for name in case.outputs}))
