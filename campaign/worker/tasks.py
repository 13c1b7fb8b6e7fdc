"""What the driver sends a worker for a few seconds of fuzzing, and what comes back."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tensorhunt.campaign.worker.stats import TargetStats
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.trial import Target
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.findings import Finding, StoredCase


class FeatureNews(NamedTuple):
    """A worker's note, passed on by the driver, that a compiler has run or declined a feature."""

    label: str
    version: str
    feature: str
    ran: bool
    is_stored: bool = False  # whether it comes from an earlier campaign


@dataclass(frozen=True, eq=False)
class KeptCase:
    """A case that is worth running again: it made passes fire that seldom do, or it has a bug."""

    case: StoredCase
    choices: Choices
    passes: tuple[str, ...] = ()


class CaseNews(NamedTuple):
    """A worker's note, passed on by the driver, of a case for the corpus."""

    label: str
    kept: KeptCase


class SeedNews(NamedTuple):
    """The driver's note to a worker of a window that has been cut from a user's function."""

    case: AnyCase


class CauseNews(NamedTuple):
    """The driver's note to a worker of a cause by which it can recognize a known bug."""

    cause: Cause
    bug: str  # its id
    is_regression: bool = False  # whether the build that `against` names is free of the bug


News = FeatureNews | CaseNews | SeedNews | CauseNews


class Yield(NamedTuple):
    """The rewards that a generator has earned on one compiler, and the time that it has had."""

    reward: float = 0
    seconds: float = 0


@dataclass(frozen=True)
class FuzzTask:
    """An order to a worker: fuzz these targets for so many seconds or cases."""

    lead: Target  # the cases are made for it
    followers: Sequence[Target]  # faster targets and other builds, which run the same cases
    seed: str
    seconds: float
    cases: float  # at most; may be infinite
    news: Iterable[News] = ()  # what this worker has not been told yet
    bugs: Sequence[AnyCase] = ()  # a few reduced cases, to mutate
    yields: Mapping[str, Yield] = field(default_factory=dict)  # on the lead, by generator
    replays: Sequence[KeptCase] = ()  # if there are any, they are all that the lead runs
    is_opening: bool = False  # if so, it leaves out what takes seconds to load
    stretch: int | None = None  # the one of the lead's sweep that no other worker has


def _floats() -> dict[str, float]:
    return defaultdict(float)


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
    news: list[FeatureNews | CaseNews] = field(default_factory=list)
    rewards: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(_floats))
    stretches: int = 0  # in one round of the sweep, if the task's stretch has been run
    listing: list[str] = field(default_factory=list)  # if repeatable: a line for each program
    broken: dict[str, str] = field(default_factory=dict)  # targets that cannot run here, and why
    setback: str = ""  # why nothing can run here just now
    warnings: set[str] = field(default_factory=set)
    fault: str = ""  # the traceback of an error in tensorhunt or a plug-in
