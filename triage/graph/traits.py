"""Find the traits, such as flags, that a failure needs. They tell causes in one pattern apart."""

from contextlib import suppress
from dataclasses import replace

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.triage.graph.oracle import judge_graph
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

_FLAGS = (
    *("keepdims", "ceil_mode", "count_include_pad", "noop_with_empty_axes", "select_last_index"),
    *("exclusive", "reverse", "fmod", "coordinate_transformation_mode", "reduction"),
)
EMPTY_CONSTANT = "empty constant"  # as an input, the same tensor does no harm
_MOST_NODES = 16


def needed_traits(executor: Executor, trial: Trial, verdict: Verdict) -> tuple[str, ...]:
    """Name each trait of the case whose removal cures the failure."""
    case, needed = trial.case, []
    traits = sorted(_changed_flags(case)) if len(case.graph.nodes) <= _MOST_NODES else []
    if not all(value.size for value in case.graph.constants.values()):
        traits.append(EMPTY_CONSTANT)
    for trait in traits:
        with suppress(InvalidNode):
            if judge_graph(executor, trial.on(without_trait(case, trait))).kind is Kind.OK:
                needed.append(trait)
    return tuple(needed)


def _changed_flags(case: Case) -> set[str]:
    return {
        key
        for node in case.graph.nodes
        for key, value in node.attrs.items()
        if key in _FLAGS and value != OPERATORS[node.op].defaults[key]
    }


def without_trait(case: Case, trait: str) -> Case:
    """Return the case with a flag back at its default, or with empty constants as inputs."""
    nodes, constants = case.graph.nodes, case.graph.constants
    if trait == EMPTY_CONSTANT:
        empty = {name: value for name, value in constants.items() if not value.size}
        kept = {name: value for name, value in constants.items() if value.size}
        return case.edited(inputs={**case.inputs, **empty}, constants=kept)
    plain = [replace(n, attrs={k: v for k, v in n.attrs.items() if k != trait}) for n in nodes]
    return case.edited(nodes=plain)
