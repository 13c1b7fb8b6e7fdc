"""A node that returns the wrong dtype or shape makes its readers fail, each in its own way."""

from compilers.trial import Trial
from graphs.cutting import Cutter
from triage.bench import Bench
from triage.signatures import same_complaint
from triage.verdicts import Verdict

_MOST_NODES = 8  # each costs a run


def upstream_failure(bench: Bench, trial: Trial, verdict: Verdict) -> tuple[Trial, Verdict] | None:
    """The start of a reduced case, if it fails in another way and the rest passes without it."""
    case = trial.case
    for node in case.graph.nodes[:-1] if len(case.graph.nodes) <= _MOST_NODES else ():
        start = trial.on(case.edited(outputs=node.outputs))
        other = bench.judge(start)
        if other.kind.is_bug and not same_complaint(verdict, other):
            rest = Cutter()(case, {cut.id for cut in start.case.graph.nodes})
            if rest and not bench.judge(trial.on(rest)).kind.is_bug:
                return start, other
    return None
