"""The plan of an investigation."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from tensorhunt.compilers.trial import AnyTrial, Program, Target
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.reducers.reduction import FindSimpler
from tensorhunt.triage.dedup.fingerprinting import NameFormula, no_formula
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.diagnose.gpu import GpuRun
from tensorhunt.triage.findings import Bug
from tensorhunt.triage.oracle.verdicts import Verdict

# Looks for a case that computes what a failing one does, and passes.
FindEquivalent = Callable[[ExecutorPool, AnyTrial, Verdict], Awaitable[AnyCase | None]]


@dataclass(frozen=True)
class Plan:
    """Says how far an investigation goes, and what it may use. Each command has its own."""

    known: BugIndex = field(default_factory=BugIndex)  # it stops at a duplicate of these
    is_confirmed: Callable[[Bug], bool] = lambda bug: False  # if so, it stops once it is signed
    follow_upstream: bool = False  # whether an earlier failure in the case takes its place
    reduce: bool = True
    seconds: float = math.inf  # for the reduction
    simpler: FindSimpler | None = None  # offers the reduction variants with fewer operations
    name_formula: NameFormula = no_formula
    all_sites: bool = False  # whether to rank the compiler's lines even if a site is known
    equivalent: FindEquivalent | None = None
    as_pair: bool = False  # whether an equivalent must pass after every step of the reduction
    witnesses: Callable[[Bug], Sequence[Target]] = lambda bug: ()  # the others, the best first
    follow_witnesses: bool = False  # whether a witness's own failure is a further finding
    until_majority: bool = False  # whether to stop asking them once half have passed
    builds: Sequence[Target] = ()  # other builds of the compiler, to compare it with
    # These write the bug's `repro.py`, by which it is confirmed, and the script of its draft.
    # A plan that leads to no bundle has neither, and confirms the bug in a fresh sandbox.
    reproducer: Callable[[Bug], Program] | None = None
    draft: Callable[[Bug], Program | None] | None = None
    # Runs a bug that was found on an interpreter on a real GPU, if one is at hand.
    on_gpu: Callable[[Bug], Awaitable[GpuRun | None]] | None = None
    interruptions: tuple[type[Exception], ...] = ()  # errors that the caller deals with
    on_progress: Callable[[int], None] = lambda length: None
    on_reduced: Callable[[], None] = lambda: None
