"""What the driver sends a worker for a few seconds of fuzzing, and what comes back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from campaign.worker.stats import TargetStats
from compilers.trial import Target
from graphs.forms import AnyCase
from triage.cause import Cause
from triage.findings import Finding


class FeatureNews(NamedTuple):
    """A worker's note, passed on by the driver, that a compiler has run or declined a feature."""

    label: str
    version: str
    feature: str
    ran: bool


class CauseNews(NamedTuple):
    """The driver's note to a worker of a cause by which it can recognize a known bug."""

    cause: Cause
    bug: str  # its id


News = FeatureNews | CauseNews


@dataclass(frozen=True)
class FuzzTask:
    """An order to a worker: fuzz these targets for so many seconds or cases."""

    lead: Target  # the cases are made for it
    followers: Sequence[Target]  # faster targets, which run the same cases
    seed: str
    seconds: float
    cases: float  # at most; may be infinite
    news: Sequence[News] = ()  # what this worker has not been told yet
    bugs: Sequence[AnyCase] = ()  # a few reduced cases, to mutate


@dataclass
class FuzzResult:
    """The counts and findings of one task. Its size does not grow with the number of cases."""

    cases: int = 0
    stats: dict[str, TargetStats] = field(default_factory=lambda: defaultdict(TargetStats))
    findings: dict[str, Finding] = field(default_factory=dict)  # the first of each symptom
    # Hits by what made the case: of each symptom, and of each known bug's id in a version.
    hits: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    known_hits: dict[tuple[str, str], Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    news: list[FeatureNews] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)  # targets that cannot run here, and why
    setback: str = ""  # why nothing can run here just now
    warnings: set[str] = field(default_factory=set)
    fault: str = ""  # the traceback of an error in tensorhunt or a plug-in
