"""The flags and modes that a failure needs. They tell two causes in one pattern apart."""

from contextlib import suppress
from dataclasses import replace

from compilers.trial import Trial
from graphs.errors import InvalidNode
from graphs.graph import Graph, Node
from graphs.operators import OPERATORS
from triage.bench import Bench
from triage.verdicts import Kind

_FLAGS = (
    *("keepdims", "ceil_mode", "count_include_pad", "noop_with_empty_axes", "select_last_index"),
    *("exclusive", "reverse", "fmod", "coordinate_transformation_mode", "reduction"),
)
EMPTY_CONSTANT = "empty constant"  # as an input, the same tensor does no harm
_MOST_NODES = 16


def needed_traits(bench: Bench, trial: Trial) -> tuple[str, ...]:
    """Those whose return to the default cures it."""
    case, needed = trial.case, []
    for trait in sorted(traits(case.graph)) if len(case.graph.nodes) <= _MOST_NODES else ():
        with suppress(InvalidNode):
            plain = case.edited(nodes=[_without(node, trait) for node in case.graph.nodes])
            needed += [trait] * (bench.judge(trial.on(plain)).kind is Kind.OK)
    constants = case.graph.constants
    if empty := {name: value for name, value in constants.items() if not value.size}:
        with suppress(InvalidNode):
            kept = {name: value for name, value in constants.items() if value.size}
            fed = case.edited(inputs={**case.inputs, **empty}, constants=kept)
            needed += [EMPTY_CONSTANT] * (bench.judge(trial.on(fed)).kind is Kind.OK)
    return tuple(needed)


def traits(graph: Graph) -> set[str]:
    return {
        key
        for node in graph.nodes
        for key, value in node.attrs.items()
        if key in _FLAGS and value != OPERATORS[node.op].defaults[key]
    }


def _without(node: Node, trait: str) -> Node:
    return replace(node, attrs={key: value for key, value in node.attrs.items() if key != trait})
