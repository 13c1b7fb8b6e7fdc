"""Write the title of a bug: which program goes wrong, in what way, and on what.

A title has only measured facts, and only those that are true of the case that the bug reports.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tensorhunt.compilers.function.compiler import FunctionCompiler
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.case import Case
from tensorhunt.runner.sites import Site
from tensorhunt.triage.oracle.contrast import Contrast
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.titles.effects import effect_of, is_invalid_model
from tensorhunt.triage.titles.functions import describe_function
from tensorhunt.triage.titles.graphs import describe_graph
from tensorhunt.triage.titles.messages import gist
from tensorhunt.triage.titles.operands import on_operands
from tensorhunt.triage.titles.subjects import Subject, joined, outline
from tensorhunt.triage.trigger import Trigger

_MOST_NEEDS = 2
_LONGEST = 230  # GitHub takes 256 characters, of which a draft needs some for a prefix


@dataclass(frozen=True)
class Title:
    """What happens, and for an error the compiler's own words for it."""

    statement: str
    message: str = ""
    code: str = ""  # the part of the statement that is the program's code, if it has one

    def __str__(self) -> str:
        return f"{self.statement}: {self.message}" if self.message else self.statement


@dataclass(frozen=True)
class Evidence:
    """What an investigation has measured of a failing trial."""

    trial: AnyTrial
    verdict: Verdict
    culprit: Sequence[str] = ()
    site: Site | None = None
    trigger: Trigger = Trigger()  # noqa: RUF009 (it is immutable)
    contrast: Contrast | None = None
    first_wrong: str = ""  # the operator at which the results diverge, or which the error names
    may_quote: bool = True  # whether a title may show the case's code and values


def title(seen: Evidence) -> Title:
    subject = _subject(seen)
    said = _statement(seen, subject)
    statement = re.sub(r"^(an?|the) (?=\w)", lambda article: article[0].capitalize(), said)
    ops = [operation.op for operation in seen.trial.case.operations]
    message = gist(seen.verdict, ops, _LONGEST - len(statement))
    return Title(
        statement, message, subject.text if subject.code and subject.text in statement else ""
    )


def _statement(seen: Evidence, subject: Subject) -> str:
    actor, switch = _blamed(seen)
    effect = effect_of(seen.verdict, seen.contrast)
    if actor and seen.trigger.key:  # the check that the pass omits says more than the program
        return f"{actor} {effect.of_a_pass} when {_all_of(seen.trigger.needs)}"
    if not actor:
        said = f"{subject.text} {effect.finite}"
    elif is_invalid_model(seen.verdict):
        said = f"{actor} turns {subject.text} into an invalid model"
    elif seen.verdict.failure:
        said = f"{actor} {effect.finite} on {subject.text}"
    else:
        said = f"{actor} makes {subject.text} {effect.bare}"
    said += on_operands(subject, seen.verdict, seen.contrast)
    said += f" when {_all_of(subject.needs)}" if subject.needs else ""
    return f"{said}, depending on {switch}" if switch else said


def _subject(seen: Evidence) -> Subject:
    case = seen.trial.case
    ops = [operation.op for operation in case.operations]
    error = f"{seen.verdict.detail} {seen.verdict.site}" if seen.verdict.failure else ""
    in_words = outline(ops, seen.first_wrong, error)
    if not seen.may_quote or not isinstance(case, Case | FunctionCase):
        return Subject("", in_words, needs=seen.trigger.needs)
    if isinstance(case, Case):
        return describe_graph(seen.trial.on(case), seen.trigger, in_words)
    return describe_function(seen.trial.on(case), seen.verdict, in_words)


def _blamed(seen: Evidence) -> tuple[str, str]:
    """Name what does the damage, or else a switch that cures it and may only have exposed it."""
    adapter, site = adapter_for(seen.trial.target.name), seen.site
    # A schedule's option can be a culprit, but the trigger says more of it.
    passes = [name for name in seen.culprit if name not in seen.trigger.options]
    if any(map(adapter.is_narrow, passes)):
        return " with ".join(passes), ""
    if site and site.evidence in ("edit", "culprit") and site.function:
        return site.function.rpartition("<locals>.")[2], ""
    switches = adapter.switches if isinstance(adapter, FunctionCompiler) else ()
    if any(name in switches for name in passes):
        return "", " with ".join(passes)
    return " with ".join(passes), ""


def _all_of(needs: Sequence[str]) -> str:
    """Join the most telling needs. What the second has in common with the first is said once."""
    first, *others = (need.split() for need in list(dict.fromkeys(needs))[:_MOST_NEEDS])
    for words in others:
        del words[: 2 if words[:2] == first[:2] and words[1] == "has" else 0]
        del words[: 1 if words[0] == first[0] and words[0].endswith("'s") else 0]
    return joined([" ".join(words) for words in (first, *others)])
