"""List the operators of a graph that have siblings, which a pass mostly treats alike."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.triage.graph.trigger.conditions import Condition

# Each sibling has the attributes that make it the easiest to handle.
_FAMILIES: tuple[Mapping[str, Mapping[str, Any]], ...] = (
    {"AveragePool": {"count_include_pad": 1}, "MaxPool": {}},
    {"Relu": {}, "Sigmoid": {}, "Tanh": {}, "LeakyRelu": {}, "HardSigmoid": {}},
)


def operators(case: Case) -> Iterator[Condition]:
    for op in dict.fromkeys(node.op for node in case.graph.nodes if not node.opaque):
        for family in (family for family in _FAMILIES if op in family):
            others = (sibling for sibling in family.items() if sibling[0] != op)
            cases = (case, _without_signs(case))  # a sibling may have a fault of its own with those
            edits = [partial(_replaced, one, op, *sibling) for sibling in others for one in cases]
            yield Condition(f"operator {op}", f"the operator is {op}", "", edits)


def _without_signs(case: Case) -> Case:
    return case.with_leaves({name: np.abs(value) for name, value in case.inputs.items()})


def _replaced(case: Case, old: str, new: str, attrs: Mapping[str, Any]) -> Case:
    def kept(own: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in own.items() if key in OPERATORS[new].defaults}

    return case.edited(
        nodes=[
            replace(node, op=new, attrs={**kept(node.attrs), **attrs}) if node.op == old else node
            for node in case.graph.nodes
        ]
    )
