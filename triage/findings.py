"""Findings and bugs: the values that go from the workers to the journal and the bundles."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, PlainSerializer, PlainValidator, WrapSerializer

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import AnyTrial, Trial
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.forms import AnyCase, is_users
from tensorhunt.graphs.onnx_io.arrays import from_npz, to_npz
from tensorhunt.runner.sites import Site
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.diagnose.explanation import Explanation
from tensorhunt.triage.diagnose.gpu import GpuRun
from tensorhunt.triage.fingerprint import back_end, digest
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.registry import form_named, form_of
from tensorhunt.triage.titles import Evidence, Title, title
from tensorhunt.triage.titles.subjects import outline
from tensorhunt.triage.trigger import Trigger

# The scripts of a draft, the best first. "float64" compares floats as the compiler's project asks.
# Both it and "short" leave out the sandbox's environment variables, which "exact" sets.
DraftStyle = Literal["float64", "short", "exact"]
DRAFT_STYLES: tuple[DraftStyle, ...] = get_args(DraftStyle)
ID_LENGTH = 8  # a bug's id is the start of its first signature


def _load_case(data: Mapping[str, Any]) -> AnyCase:
    return form_named(data["form"]).from_json(data)


def _dump_case(case: AnyCase) -> dict[str, Any]:
    return form_of(case).to_json(case) | {"form": case.form}


def _load_ranges(data: Any) -> Any:
    if not isinstance(data, Mapping):
        return data
    stored = data.get("ranges", {}).items()
    ranges = {name: Bounds(dtype, **from_npz(b64decode(ends))) for name, (dtype, ends) in stored}
    return {**data, "ranges": ranges}


def _dump_with_ranges(verdict: Verdict, dump: Callable[[Verdict], dict[str, Any]]) -> Any:
    """Add the ranges that stood in for the bounds, since the reproducer has to hold those."""
    ranges = {
        name: (x.dtype, b64encode(to_npz({"lo": x.lo, "hi": x.hi, "free": x.free})).decode())
        for name, x in verdict.ranges.items()
    }
    return dump(verdict) | ({"ranges": ranges} if ranges else {})


StoredCase = Annotated[AnyCase, PlainValidator(_load_case), PlainSerializer(_dump_case)]
StoredVerdict = Annotated[Verdict, BeforeValidator(_load_ranges), WrapSerializer(_dump_with_ranges)]


@dataclass(frozen=True, eq=False)
class Finding:
    """One failing trial, as it was found: neither confirmed nor reduced yet."""

    trial: Trial[StoredCase]
    verdict: StoredVerdict
    symptom: str
    version: str  # of the compiler
    passes_on: str = ""  # the label of the build that `against` names, if it has passed there

    def passing_on(self, label: str) -> "Finding":
        """Mark it as a regression, with a symptom that the bugs of both builds do not have."""
        return replace(self, symptom=f"{self.symptom} (passes on {label})", passes_on=label)


def symptom(trial: AnyTrial, verdict: Verdict, place: str) -> str:
    """Make a cheap guess at which bug a failure is, from its complaint and a mismatch's place."""
    text = f"{back_end(trial.target.name, trial.target.device)}: {verdict.complaint}"
    return f"{text} {place}" if place else text


def make_finding(executor: Executor, trial: AnyTrial, verdict: Verdict) -> Finding:
    form = form_of(trial.case)
    place = form.place_of_failure(executor, trial, verdict) if verdict.kind.is_mismatch else ""
    version = executor.version(trial.target)
    return Finding(trial, verdict, symptom(trial, verdict, place), version)


@dataclass(frozen=True, eq=False)
class Bug:
    """A finding with all that its investigation has added: reduced case, culprit and evidence."""

    signatures: tuple[str, ...]  # the first gives the id
    finding: Finding
    trial: Trial[StoredCase]  # the reduced one
    verdict: StoredVerdict
    strict: bool = False
    minimal: bool = False  # whether the reduction ran to its end
    runs: int = 0  # that the reduction took
    reproduced: tuple[int, int] = (0, 0)  # failures and runs of `repro.py`
    # The user's own variables for the compiler, if `repro.py` shows the bug only with them.
    environment: Mapping[str, str] = field(default_factory=dict)
    needs_reproducer: bool = False  # whether the short script of a draft does not show the bug
    draft_style: DraftStyle = "exact"  # the best script of a draft that has been seen to fail
    fault: str = ""  # how tensorhunt itself has failed, so that the result is not finished
    culprit: tuple[str, ...] = ()  # the passes whose removal cures it
    sites: tuple[Site, ...] = ()  # up to three places in the compiler's code, the likeliest first
    causes: tuple[Cause, ...] = ()
    explanation: Explanation | None = None
    witnesses: Mapping[str, str] = field(default_factory=dict)  # other compilers' verdicts
    equivalent: StoredCase | None = None  # a case that computes the same, and passes
    doubt: str = ""  # why the fault may be ours; a bug with a doubt is listed as a suspect
    disputed: bool = False  # whether the specification leaves its result open
    dispute: str = ""  # how so; empty where only the strict oracle objects
    trigger: Trigger = Trigger()  # noqa: RUF009 (it is immutable)
    ordinary: StoredCase | None = None  # a failing case with usual sizes, values and attributes
    # With `against`: whether each build fails on the case, by label. None if that cannot be told.
    builds: Mapping[str, bool | None] = field(default_factory=dict)
    # Likewise, whether the compiler's counterpart fails alike, by its name.
    shared_with: Mapping[str, bool | None] = field(default_factory=dict)
    on_gpu: GpuRun | None = None  # if it was found on an interpreter, and a GPU has been asked

    def __post_init__(self) -> None:
        if self.strict and not self.trial.strict:  # the journal keeps `strict` only with the bug
            object.__setattr__(self, "trial", replace(self.trial, strict=True))

    @staticmethod
    def unconfirmed(finding: Finding) -> "Bug":
        """Return the suspect that a finding is stored as when there is no time to look into it."""
        trial, doubt = finding.trial, "time ran out before it was confirmed"
        signatures = (digest([finding.symptom]),)
        bug = Bug(signatures, finding, trial, finding.verdict, strict=trial.strict, doubt=doubt)
        builds = {finding.passes_on: False, trial.target.label: True} if finding.passes_on else {}
        return replace(bug, builds=builds)

    @property
    def id(self) -> str:
        return self.signatures[0][:ID_LENGTH]

    @property
    def is_signed(self) -> bool:
        """Whether it got as far as a signature. Until then its symptom stands in for one."""
        return self.signatures[0] != digest([self.finding.symptom])

    @property
    def site(self) -> Site | None:
        """The place in the compiler's own code that most likely did the damage."""
        return self.sites[0] if self.sites else None

    @property
    def is_provisional(self) -> bool:
        """Whether it has never failed in a fresh process, so that a later hit may confirm it."""
        return bool(self.doubt) and not self.reproduced[0]

    @property
    def interpreted(self) -> str:
        """The architecture of the GPU that an interpreter has stood in for, if one has."""
        return adapter_for(self.trial.target.name).interpreted_gpu(self.trial)

    @property
    def link(self) -> str:
        """The compiler that is at fault. In a chain, that may be another than the one that ran."""
        name, stage = self.trial.target.name, self.explanation.stage if self.explanation else ""
        link = adapter_for(name).link(stage)
        # A chain may bring a table of decompositions of its own to a stage that it shares.
        return link if link and self.shared_with.get(link) is not False else name

    @property
    def ops(self) -> list[str]:
        return [operation.op for operation in self.trial.case.operations]

    @property
    def subject(self) -> str:
        """The reduced case in a few words, such as "Mul after Div"."""
        return outline(self.ops)

    @property
    def headline(self) -> Title:
        """The parts of its title. These quote a user's own case only once it has been reduced."""
        found, told = self.finding.trial.case, self.explanation
        is_reduced = self.minimal and self.trial.case.digest != found.digest
        evidence = Evidence(
            *(self.trial, self.verdict, self.culprit, self.site, self.trigger),
            contrast=told.contrast if told else None,
            first_wrong=told.divergence.op if told and told.divergence else "",
            may_quote=is_reduced or not is_users(found.origin),
        )
        return title(evidence)

    @property
    def title(self) -> str:
        return str(self.headline)

    @property
    def family(self) -> str:
        """A name that it shares with the bugs that likely have the same cause, or the same fix."""
        name, culprit = self.trial.target.name, " with ".join(self.culprit)
        if self.dispute:
            shared = self.dispute
        elif any(map(adapter_for(name).is_narrow, self.culprit)):
            shared = culprit
        elif self.verdict.failure:
            shared = self.verdict.complaint
        elif self.trigger.large_integers:
            shared = f"large values of {self.trigger.large_integers}"
        elif culprit:
            shared = f"{culprit} on {self.subject}"
        else:
            shared = self.trigger.attribute or self.subject
        return f"{name}: {shared}"[:200]
