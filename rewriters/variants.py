"""From a case to its equivalent variants."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from random import Random

from graphs.case import Case
from graphs.errors import InvalidNode
from graphs.graph import OMITTED, Graph, Node
from graphs.onnx_io.opaque import has_subgraphs, keeps_opaque_nodes
from graphs.scope import Scope
from graphs.tensors import UNKNOWN, Array
from rewriters.extraction import Extracted, Extractor
from rewriters.patterns import Rule
from rewriters.rules import all_rules
from rewriters.saturation import saturate
from rewriters.terms import NOTHING, Head, Term, leaf

_LEAST_BUDGET = 6
_ANYTHING = Scope()


def variants(
    case: Case,
    rng: Random,
    scope: Scope = _ANYTHING,
    rules: Sequence[Rule] | None = None,
    random: int = 1,
) -> list[Case]:
    """The simplest, the most complex and so many random equivalents, where they differ."""
    made = equivalents(case, rng, scope, rules, random)
    return list({variant.graph_digest: variant for variant in made if variant.rules}.values())


def equivalents(
    case: Case,
    rng: Random,
    scope: Scope = _ANYTHING,
    rules: Sequence[Rule] | None = None,
    random: int = 1,
) -> list[Case]:
    """All of them, in that order. One that no rule had a part in is the case itself."""
    graph = case.graph
    if any(node.opaque and (has_subgraphs(node) or not node.inputs) for node in graph.nodes):
        return []  # subgraphs read values by name, and a source of its own may be random
    terms = _terms(graph)
    saturated = saturate(
        list(terms.values()), rules or all_rules(), rng, lambda t: _in_scope(t, scope)
    )
    extractor = Extractor(saturated, list(terms.values()))
    roots = [terms[name] for name in _computed_outputs(graph)]
    budget = max(_LEAST_BUDGET, 2 * len(graph.nodes))
    picks = (
        extractor.simplest(roots),
        extractor.most_complex(roots, budget, rng),
        *(extractor.random(roots, budget, rng) for _ in range(random)),
    )
    return [(pick.rules and _case(pick, case)) or replace(case, rules=()) for pick in picks]


def _terms(graph: Graph) -> dict[str, Term]:
    leaves = (*graph.inputs, *graph.constants)
    terms = {name: leaf(name, graph.types[name], graph.constants.get(name)) for name in leaves}
    for node in graph.nodes:
        args = tuple(terms[name] if name != OMITTED else NOTHING for name in node.inputs)
        for index, name in enumerate(node.outputs):
            head = Head(node.op, tuple(sorted(node.attrs.items())), index, len(node.outputs))
            if node.opaque:
                head = replace(head, op="opaque", opaque=(node.op, node.opaque))
            terms[name] = Term(head, args, graph.types[name])
    return terms


def _in_scope(term: Term, scope: Scope) -> bool:
    types = {str(i): arg.type for i, arg in enumerate(term.args) if arg.type != UNKNOWN}
    return scope.admits(term.head.node(tuple(types), ("result",)), types | {"result": term.type})


def _case(extracted: Extracted, original: Case) -> Case | None:
    """The outputs keep their names and order, so that variants can be compared."""
    graph = original.graph
    fresh = (name for n in count() if (name := f"v{n}") not in graph.types)
    constants: dict[str, Array] = dict(graph.constants)
    nodes: dict[tuple[Head, tuple[str, ...]], Node] = {}
    names: dict[Term, str] = {}
    stack = list(reversed(extracted.roots))
    while stack:
        term = stack[-1]
        if unnamed := [arg for arg in term.args if arg not in names]:
            stack += reversed(unnamed)
        elif stack.pop() in names:
            continue
        elif term.args:
            inputs = tuple(names[arg] for arg in term.args)
            key = (replace(term.head, result=0), inputs)
            if key not in nodes:
                outputs = tuple(next(fresh) for _ in range(term.head.results))
                nodes[key] = term.head.node(inputs, outputs)
            names[term] = nodes[key].outputs[term.head.result]
        elif term.head.op == "number":
            names[term] = next(fresh)
            constants[names[term]] = term.value
        else:
            names[term] = dict(term.head.attrs)["name"]
    results = [names[root] for root in extracted.roots]
    named = _with_outputs(
        list(nodes.values()), dict(zip(_computed_outputs(graph), results, strict=True))
    )
    try:
        case = original.edited(nodes=named, constants=constants)
    except InvalidNode:  # no opset has them all
        return None
    return replace(case, rules=extracted.rules) if keeps_opaque_nodes(case.graph) else None


def _computed_outputs(graph: Graph) -> list[str]:
    """An input or a constant that is also an output stays as it is."""
    return [name for name in graph.outputs if name in graph.producers]


def _with_outputs(nodes: list[Node], results: dict[str, str]) -> list[Node]:
    """Rename results to the outputs that they are. A leaf or a repeat takes an Identity."""
    made = {name for node in nodes for name in node.outputs}
    renamed = {result: output for output, result in results.items() if result in made}
    copies = [
        Node("Identity", (result,), (output,))
        for output, result in results.items()
        if renamed.get(result, result) != output
    ]
    return [
        replace(node.reading(renamed), outputs=tuple(renamed.get(n, n) for n in node.outputs))
        for node in nodes + copies
    ]
