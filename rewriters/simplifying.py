"""List the variants of a graph that have fewer nodes, each changed in one place."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from random import Random

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.node import Node
from tensorhunt.rewriters.extraction import Extractor
from tensorhunt.rewriters.formulas import MOST_NODES, Formulas
from tensorhunt.rewriters.remedies import Remedy
from tensorhunt.rewriters.rules import all_rules
from tensorhunt.rewriters.saturation import ONE_WHOLE_ITERATION, saturate
from tensorhunt.rewriters.terms import Term, apply
from tensorhunt.rewriters.variants import to_nodes, to_terms, with_outputs

_DEEP_EFFORT = (4, 40)  # iterations, and rewrites in each
_FUSED = ("Gelu", "HardSwish", "Softsign", "Neg", "Reciprocal")
_FUSED_ALONG_AXIS = ("Softmax", "LogSoftmax")


def simpler_graphs(case: Case) -> list[Case]:
    """Return the variants of a small graph, the smallest first. Other nodes keep their names."""
    graph = case.graph
    if not 1 < len(graph.nodes) <= MOST_NODES or graph.opaque_nodes:
        return []
    names = {term: name for name, term in to_terms(graph).items()}
    pairs = (*_fusions([*names]), *_cheapest_terms([*names]))
    made = filter(None, (_replaced(case, names, old, new) for old, new in pairs))
    smaller = {c.program_digest: c for c in made if len(c.graph.nodes) < len(graph.nodes)}
    return sorted(smaller.values(), key=lambda variant: len(variant.graph.nodes))


def _cheapest_terms(terms: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    """Pair each computed term with the cheapest of its e-class.

    One iteration of all rules undoes those that match any value, since it makes their result anew.
    A deeper search leaves them out, or they would crowd out the others.
    """
    plain = [rule for rule in all_rules() if rule.remedy is Remedy.SPELLING]
    for rules, effort in ((all_rules(), ONE_WHOLE_ITERATION), (plain, _DEEP_EFFORT)):
        extractor = Extractor(saturate(terms, rules, Random(0), lambda _: True, effort), terms, [])
        for position, term in enumerate(terms):
            if term.args:
                yield term, extractor.simplest_from(term, terms[:position])


def _fusions(terms: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    """Pair each computed term with an earlier one, or one operator on that, of the same formula."""
    formulas = Formulas()
    earlier: dict[tuple[object, str], Term] = {}
    for term in terms:
        if term.args and (equal := earlier.get((term.type, formulas.identity(term)))):
            yield term, equal
        for guess in (term, *_operators_on(term)):
            earlier.setdefault((guess.type, formulas.identity(guess)), guess)


def _operators_on(term: Term) -> Iterator[Term]:
    axes = [{"axis": axis} for axis in range(-term.rank, term.rank)]
    calls = (*product(_FUSED, [{}]), *product(_FUSED_ALONG_AXIS, axes))
    for op, attrs in calls if term.is_float else ():
        with suppress(InvalidNode):
            yield apply(op, term, **attrs)


def _replaced(case: Case, names: Mapping[Term, str], old: Term, new: Term) -> Case | None:
    """Let the readers of one value read another term. Returns None if ONNX cannot express that."""
    graph, name = case.graph, names[old]
    added, constants, (result,) = to_nodes([new], graph.types, names)
    end = graph.nodes.index(graph.producers[name])
    # The old node stays only if its other results are read, so it leaves its name to the new one.
    old_node = graph.nodes[end].renamed({name: f"{name}_replaced"})
    nodes = [*graph.nodes[:end], *added, old_node]
    nodes += (node.reading({name: result}) for node in graph.nodes[end + 1 :])
    with suppress(InvalidNode):
        if name in graph.outputs and result in graph.outputs:
            nodes.append(Node("Identity", (result,), (name,)))
        elif name in graph.outputs or new not in names:
            nodes = with_outputs(nodes, {name: result})
        return case.edited(nodes=nodes, constants={**graph.constants, **constants})
    return None
