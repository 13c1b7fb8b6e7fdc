"""Cut nodes out of a case."""

from collections.abc import Collection, Mapping

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode, MayTrap
from tensorhunt.graphs.reference import evaluate, samples
from tensorhunt.graphs.tensors import UNKNOWN, Array


class Cutter:
    """Removes nodes from a case, or returns None where no valid case would be left.

    The readers of a removed node are fed its reference value, and its operands become outputs.
    A cutter keeps the values of the latest case, since a search cuts one case in many ways.
    """

    def __init__(self, case: Case | None = None, values: Mapping[str, Array] | None = None) -> None:
        """Make a cutter. If `values` holds the values of `case`, they are not computed again."""
        self._case, self._values = case, values or {}

    def __call__(self, case: Case, ids: Collection[str]) -> Case | None:
        try:
            return self._cut(case, ids)
        except (InvalidNode, MayTrap):
            return None

    def _cut(self, case: Case, ids: Collection[str]) -> Case | None:
        graph = case.graph
        kept = [node for node in graph.nodes if node.id not in ids]
        read = {name for node in kept for name in node.operands}
        fed = {name for name in read if name in graph.producers and graph.producers[name].id in ids}
        if not kept or any(graph.types[name] == UNKNOWN for name in fed):
            return None
        if fed and case is not self._case:
            self._case, self._values = case, samples(evaluate(case))
        made = [name for node in kept for name in node.outputs]
        ends = {n for node in kept if read.isdisjoint(node.outputs) for n in node.outputs}
        outputs = [name for name in made if name in ends or name in graph.outputs]
        # What a compiler could have folded stays a constant: many bugs need one.
        foldable = set(graph.constants)
        for node in graph.nodes:
            if foldable.issuperset(node.operands):
                foldable.update(node.outputs)
        inputs, constants = dict(case.inputs), dict(graph.constants)
        for name in sorted(fed):
            leaves = constants if name in foldable else inputs
            leaves[name] = self._values[name]
        return case.edited(nodes=kept, outputs=outputs, inputs=inputs, constants=constants)
