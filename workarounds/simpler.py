"""Offer a reduction the variants of its case that have fewer operations."""

from collections.abc import Sequence

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.rewriters.function.variants import simpler_functions
from tensorhunt.rewriters.simplifying import simpler_graphs
from tensorhunt.triage.function.facts import find_facts

_MOST_OPERATIONS = 40  # of a function that counts as reduced


def simpler_variants(executor: Executor, trial: AnyTrial) -> Sequence[AnyCase]:
    """List them, the smallest first. This compiles nothing."""
    case = trial.case
    if isinstance(case, FunctionCase) and 1 < len(case.operations) <= _MOST_OPERATIONS:
        return simpler_functions(case, find_facts(executor, trial.on(case)))
    return simpler_graphs(case) if isinstance(case, Case) else ()
