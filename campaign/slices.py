"""What the driver sends a worker for a turn of hunting, and what comes back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from campaign.tally import Tally
from compilers.trial import Target
from graphs.case import Case
from triage.findings import Finding
from triage.known import Cause, Known


class Support(NamedTuple):
    """A release has run a feature, or has declined it."""

    label: str
    version: str
    feature: str
    ran: bool


class Blame(NamedTuple):
    cause: Cause
    bug: str  # its id


Fact = Support | Blame


@dataclass(frozen=True)
class Slice:
    lead: Target  # graphs are made for it
    followers: Sequence[Target]  # faster ones, which run the same graphs
    seed: str
    seconds: float
    cases: float  # at most; may be infinite
    news: Sequence[Fact] = ()  # what this worker has not been told yet
    bugs: Sequence[Case] = ()  # a few reduced ones, to mutate


@dataclass
class Harvest:
    """Its size does not grow with the number of cases."""

    cases: int = 0
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    findings: dict[str, Finding] = field(default_factory=dict)  # the first of each symptom
    # By what made the case: the hits of each symptom, and of each known bug's id in a version.
    hits: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    repeats: dict[tuple[str, str], Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    news: list[Support] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)  # targets that cannot run here, and why
    setback: str = ""  # why nothing can run here just now
    fault: str = ""  # of tensorhunt's own


@dataclass(frozen=True)
class Turn:
    """A slice, while a worker is at it."""

    work: Slice
    rng: Random
    known: Known
    harvest: Harvest
