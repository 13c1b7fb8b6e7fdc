"""Make the equivalent variants of a case: convert it to terms, saturate, and convert back."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from itertools import count
from random import Random

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import OMITTED, Node
from tensorhunt.graphs.onnx_io.opaque import has_subgraphs, keeps_opaque_nodes
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import UNKNOWN, Array
from tensorhunt.rewriters.extraction import Extracted, Extractor
from tensorhunt.rewriters.patterns import Rule
from tensorhunt.rewriters.rules import all_rules
from tensorhunt.rewriters.saturation import saturate
from tensorhunt.rewriters.terms import ABSENT, Head, Term, leaf

_MIN_BUDGET = 6
_ANY_SCOPE = Scope()


def variants(
    case: Case,
    rng: Random,
    scope: Scope = _ANY_SCOPE,
    rules: Sequence[Rule] | None = None,
    random: int = 1,
) -> list[Case]:
    """Return the distinct variants among the simplest, the most complex and `random` others."""
    made = equivalents(case, rng, scope, rules, random)
    return list({variant.program_digest: variant for variant in made if variant.rules}.values())


def equivalents(
    case: Case, rng: Random, scope: Scope, rules: Sequence[Rule] | None, random: int
) -> list[Case]:
    """Return the simplest, most complex and random equivalents. Some may be the case itself."""
    graph = case.graph
    if any(node.opaque and (has_subgraphs(node) or not node.inputs) for node in graph.nodes):
        return []  # subgraphs read values by name, and a node without inputs may be random
    terms = to_terms(graph)
    originals, roots = list(terms.values()), [terms[name] for name in _computed_outputs(graph)]
    saturated = saturate(originals, rules or all_rules(), rng, lambda term: _in_scope(term, scope))
    extractor = Extractor(saturated, originals, roots)
    budget = max(_MIN_BUDGET, 2 * len(graph.nodes))
    picks = [extractor.simplest(), extractor.most_complex(budget, rng)]
    picks += [extractor.random(budget, rng) for _ in range(random)]
    cases = (to_case(pick, case) if pick.rules else None for pick in picks)
    return [variant or replace(case, rules=()) for variant in cases]


def to_terms(graph: Graph) -> dict[str, Term]:
    leaves = (*graph.inputs, *graph.constants)
    terms = {name: leaf(name, graph.types[name], graph.constants.get(name)) for name in leaves}
    for node in graph.nodes:
        args = tuple(terms[name] if name != OMITTED else ABSENT for name in node.inputs)
        for index, name in enumerate(node.outputs):
            head = Head(node.op, tuple(sorted(node.attrs.items())), index, len(node.outputs))
            if node.opaque:
                head = replace(head, op="opaque", opaque=(node.op, node.opaque))
            terms[name] = Term(head, args, graph.types[name])
    return terms


def _in_scope(term: Term, scope: Scope) -> bool:
    types = {str(i): arg.type for i, arg in enumerate(term.args) if arg.type != UNKNOWN}
    return scope.admits(term.head.node(tuple(types), ("result",)), types | {"result": term.type})


def to_case(extracted: Extracted, original: Case) -> Case | None:
    """Build the variant, if ONNX can express it. Its outputs keep their names and order."""
    graph = original.graph
    nodes, constants, results = to_nodes(extracted.roots, graph.types, {})
    nodes = with_outputs(nodes, dict(zip(_computed_outputs(graph), results, strict=True)))
    try:
        case = original.edited(nodes=nodes, constants={**graph.constants, **constants})
    except InvalidNode:  # no single opset has all of these nodes
        return None
    return replace(case, rules=extracted.rules) if keeps_opaque_nodes(case.graph) else None


def to_nodes(
    roots: Sequence[Term], taken: Container[str], existing: Mapping[Term, str]
) -> tuple[list[Node], dict[str, Array], list[str]]:
    """Return the new nodes and constants that the roots need, and the roots' names."""
    fresh = (name for n in count() if (name := f"v{n}") not in taken)
    constants: dict[str, Array] = {}
    nodes: dict[tuple[Head, tuple[str, ...]], Node] = {}
    names, stack = dict(existing), list(reversed(roots))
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
    return [*nodes.values()], constants, [names[root] for root in roots]


def _computed_outputs(graph: Graph) -> list[str]:
    """List the outputs that nodes compute. A leaf that is also an output is not rewritten."""
    return [name for name in graph.outputs if name in graph.producers]


def with_outputs(nodes: list[Node], results: dict[str, str]) -> list[Node]:
    """Give each result its output's name. A leaf or a repeated result gets an Identity node."""
    made = {name for node in nodes for name in node.outputs}
    renamed = {result: output for output, result in results.items() if result in made}
    copies = [
        Node("Identity", (result,), (output,))
        for output, result in results.items()
        if renamed.get(result, result) != output
    ]
    return [node.renamed(renamed) for node in nodes + copies]
