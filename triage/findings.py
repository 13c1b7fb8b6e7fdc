"""A finding is one failing trial. A bug is what findings of one cause come to."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from compilers.trial import Failure, Trial
from graphs.case import Case
from graphs.onnx_io.storage import case_from_json, case_to_json
from graphs.reference import evaluate
from triage.bench import Bench
from triage.divergence import first_divergence
from triage.explanation import Explanation
from triage.known import Cause
from triage.signatures import digest, symptom
from triage.verdicts import Kind, Verdict

ID_LENGTH = 8
_GIST_LENGTH = 90


@dataclass(frozen=True, eq=False)
class Finding:
    trial: Trial
    verdict: Verdict
    symptom: str
    version: str  # of the compiler

    def to_json(self) -> dict[str, Any]:
        parts = {"trial": self.trial.to_json(), "verdict": _verdict_to_json(self.verdict)}
        return parts | {"symptom": self.symptom, "version": self.version}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Finding":
        trial, verdict = Trial.from_json(data["trial"]), _verdict_from_json(data["verdict"])
        return Finding(trial, verdict, data["symptom"], data["version"])


def make_finding(bench: Bench, trial: Trial, verdict: Verdict) -> Finding:
    divergence = None
    if verdict.kind.is_mismatch:
        bounds = evaluate(trial.case, strict=bench.strict)
        divergence = first_divergence(bench, trial, verdict, bounds)
    version = bench.sandbox(trial.target).version
    return Finding(trial, verdict, symptom(trial, verdict, divergence), version)


@dataclass(frozen=True, eq=False)
class Bug:
    signatures: tuple[str, ...]  # the first gives the id
    finding: Finding  # as it was found
    trial: Trial  # reduced
    verdict: Verdict
    strict: bool = False
    minimal: bool = False  # the reduction ran to its end
    runs: int = 0  # that the reduction took
    reproduced: tuple[int, int] = (0, 0)  # so many times out of so many, in fresh processes
    culprit: tuple[str, ...] = ()
    causes: tuple[Cause, ...] = ()  # by which other findings are known to be this bug
    explanation: Explanation | None = None
    witnesses: Mapping[str, str] = field(default_factory=dict)  # other compilers' verdicts
    equivalent: Case | None = None  # computes the same, and passes
    doubt: str = ""  # why the fault may be ours; a bug with a doubt is listed as a suspect
    disputed: bool = False  # only the strict oracle objects

    @property
    def id(self) -> str:
        return self.signatures[0][:ID_LENGTH]

    @property
    def is_signed(self) -> bool:
        """Whether it got as far as a signature. Until then its symptom stands in for one."""
        return self.signatures[0] != digest([self.finding.symptom])

    @property
    def is_provisional(self) -> bool:
        """It never got as far as a fresh process, so a later finding may do better."""
        return bool(self.doubt) and not self.reproduced[1]

    @property
    def ops(self) -> list[str]:
        return [node.op for node in self.trial.case.graph.nodes]

    @property
    def subject(self) -> str:
        graph = self.trial.case.graph
        ops = self.ops
        if len(ops) > 4:
            ops = [*ops[:2], f"{len(ops) - 3} more", ops[-1]]
        read = (graph.types[name].dtype for node in graph.nodes for name in node.operands)
        return f"{' > '.join(ops)} on {next((dtype for dtype in read if dtype != 'bool'), 'bool')}"

    @property
    def title(self) -> str:
        verdict = self.verdict
        if verdict.failure:
            return f"{self.subject}: {_gist(verdict.detail)}"
        noun = "result" if verdict.aspect == "value" else verdict.aspect
        return f"{self.subject}: {verdict.kind} {noun}"

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "finding": self.finding.to_json(),
            "trial": self.trial.to_json(),
            "verdict": _verdict_to_json(self.verdict),
            "equivalent": self.equivalent and case_to_json(self.equivalent),
            "causes": [cause.to_json() for cause in self.causes],
            "explanation": self.explanation and self.explanation.to_json(),
        }

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Bug":
        parsed: dict[str, Any] = {
            "finding": Finding.from_json(data["finding"]),
            "trial": Trial.from_json(data["trial"]),
            "verdict": _verdict_from_json(data["verdict"]),
            "equivalent": data["equivalent"] and case_from_json(data["equivalent"]),
            "causes": tuple(map(Cause.from_json, data["causes"])),
            "explanation": data["explanation"] and Explanation.from_json(data["explanation"]),
        }
        return Bug(**_with_tuples(data) | parsed)


def _gist(detail: str) -> str:
    """Without the exception classes and source lines that lead up to it."""
    gist = (
        re.sub(r"^(?:(?!KeyError)(?:\w*(?:Error|Exception)|Fail): |[\w.]+:\d+ )+", "", detail)
        or detail
    )
    return gist if len(gist) <= _GIST_LENGTH else f"{gist[:_GIST_LENGTH].rsplit(' ', 1)[0]} ..."


def _verdict_to_json(verdict: Verdict) -> dict[str, Any]:
    """Without the baseline, which only a user's opaque nodes bring; a bundle keeps its bounds."""
    fields = asdict(replace(verdict, baseline=()))
    del fields["baseline"], fields["fired"]
    return fields


def _verdict_from_json(data: Mapping[str, Any]) -> Verdict:
    failure = data["failure"] and Failure(**data["failure"])
    parsed: dict[str, Any] = {"kind": Kind(data["kind"]), "failure": failure}
    return Verdict(**_with_tuples(data) | parsed)


def _with_tuples(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in data.items()}
