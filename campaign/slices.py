"""What the driver sends a worker for a turn of hunting, and what comes back."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from campaign.tally import Tally
from compilers.trial import Target
from graphs.case import Case
from triage.findings import Finding
from triage.known import Known


@dataclass(frozen=True)
class Slice:
    lead: Target  # graphs are made for it
    followers: Sequence[Target]  # faster ones, which run the same graphs
    seed: str
    seconds: float
    cases: float  # at most; may be infinite
    unsupported: Mapping[str, frozenset[str]]  # by label
    known: Known
    bugs: Sequence[Case] = ()  # a few reduced ones, to mutate


@dataclass
class Harvest:
    """Its size does not grow with the number of cases."""

    cases: int = 0
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    findings: dict[str, Finding] = field(default_factory=dict)  # the first of each symptom
    # By symptom or by a known bug's id, and then by what made the case.
    hits: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    declined: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    supported: dict[str, set[str]] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # targets that cannot run here, and why
    fault: str = ""  # of tensorhunt's own


@dataclass(frozen=True)
class Turn:
    """A slice, while a worker is at it."""

    work: Slice
    rng: Random
    harvest: Harvest
