"""List the smallest edits that leave a graph equivalent: one rule, applied in one place."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.graph import Graph
from tensorhunt.rewriters.remedies import Simplicity, simplicity
from tensorhunt.rewriters.rules import RULES, all_rules
from tensorhunt.rewriters.saturation import ONE_WHOLE_ITERATION, saturate
from tensorhunt.rewriters.terms import Term
from tensorhunt.rewriters.variants import to_nodes, to_terms, with_outputs


@dataclass(frozen=True)
class Patch:
    """Another way to compute one value of a graph, from values that the graph has."""

    rule: str
    value: str
    fragment: Graph  # its one output is the value; an input of that name is the value as it was
    simplicity: Simplicity

    @property
    def key(self) -> str:
        """A text that is equal for patches that differ only in the sizes of their tensors."""
        return repr((self.rule, self.value, self.fragment.nodes, self.fragment.constants))


def single_patches(graph: Graph, ids: Collection[str]) -> list[Patch]:
    """List the patches for these nodes, the simplest first, without the contrived ones."""
    nodes = [node for node in graph.nodes if node.id in ids]
    made = [name for node in nodes for name in node.outputs]
    leaves = graph.types.keys() - made - graph.constants.keys()
    inputs = {name: type_ for name, type_ in graph.types.items() if name in leaves}
    terms = to_terms(Graph.assemble(inputs, graph.constants, nodes, made, graph.opset))
    found = {patch.key: patch for patch in _patches(graph, terms)}
    return sorted(found.values(), key=lambda patch: (patch.simplicity, patch.key))


def _patches(graph: Graph, terms: Mapping[str, Term]) -> Iterator[Patch]:
    names = {term: name for name, term in terms.items()}
    rules = [rule for rule in all_rules(for_workarounds=True) if rule.remedy is not None]
    saturated = saturate([*names], rules, Random(0), lambda term: True, ONE_WHOLE_ITERATION)
    for step in saturated.steps:
        nodes, constants, (result,) = to_nodes([step.after], graph.types, names)
        output = f"{names[step.before]}_patched"
        with suppress(InvalidNode):
            nodes = with_outputs(nodes, {output: result})
            fragment = Graph.assemble(graph.types, constants, nodes, [output], graph.opset)
            value = names[step.before]
            added = len(fragment.nodes) - (value not in fragment.inputs)
            if rank := simplicity(RULES[step.rule].remedy, added):
                yield Patch(step.rule, value, fragment, rank)
