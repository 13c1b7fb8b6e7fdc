"""Two stages of telling failures apart: a cheap symptom on the worker, a signature when reduced."""

import hashlib
from collections.abc import Iterable, Sequence

from compilers.registry import adapter_for
from compilers.trial import Trial
from graphs.graph import Graph, Node
from graphs.operators import OPERATORS
from triage.divergence import Divergence
from triage.messages import normalized
from triage.traits import EMPTY_CONSTANT
from triage.verdicts import Kind, Verdict

# Mirror images share their implementation, and so their faults.
_TWINS = {"ArgMin": "ArgMax", "Min": "Max", "ReduceMin": "ReduceMax"}
_TWINS |= {"Less": "Greater", "LessOrEqual": "GreaterOrEqual"}
_SIMPLE_FUSION = 3  # nodes; it has so few conditions that wrong values and shapes are one fault


def complaint(verdict: Verdict) -> str:
    """What must stay the same while a finding is reduced."""
    if verdict.failure:
        return f"{verdict.kind}: {normalized(verdict.failure)}"
    return f"{verdict.kind} {verdict.aspect}"


def same_complaint(original: Verdict, other: Verdict) -> bool:
    """An imprecise result may turn out plainly wrong, but a wrong one may not fade."""
    sharpened = (original.kind, other.kind) == (Kind.IMPRECISE, Kind.WRONG)
    return sharpened or (other.kind.is_bug and complaint(original) == complaint(other))


def symptom(trial: Trial, verdict: Verdict, divergence: Divergence | None) -> str:
    """Compiler, verdict, and the normalized error or the first diverging operator."""
    said = f"{trial.target.name}: {complaint(verdict)}"
    if divergence is None:
        return said
    node = trial.case.graph.producers[divergence.node]
    return f"{said} {'up to' if divergence.fused else 'at'} {label(node)}"


def pattern(graph: Graph) -> str:
    """The operators and their modes, as nested calls: no names, shapes, dtypes or operand order."""
    texts: dict[str, str] = {}
    for node in graph.nodes:
        inner = sorted({texts[name] for name in node.operands if name in texts})
        text = f"{label(node)}({', '.join(inner)})" if inner else label(node)
        texts |= dict.fromkeys(node.outputs, text if len(text) < 200 else digest([text]))
    return "; ".join(sorted({texts.get(name, "input") for name in graph.outputs}))


def signatures(
    trial: Trial, verdict: Verdict, cures: Sequence[Sequence[str]], traits: Sequence[str]
) -> tuple[str, ...]:
    """Compiler, verdict, culprit passes, and the minimal pattern with the traits that it needs.

    Some causes are plain from less, and get a second signature that their other showings share: a
    pass that does only one thing, an empty constant, or one operator's flag.
    """
    graph, name = trial.case.graph, trial.target.name
    culprit = sorted(cures[0]) if cures else []
    said = complaint(verdict).replace(Kind.IMPRECISE, Kind.WRONG, 1)
    full = digest([name, said, *culprit, pattern(graph), *traits])
    if narrow := next((c for c in cures if all(map(adapter_for(name).is_narrow, c))), None):
        is_simple = verdict.kind.is_mismatch and len(graph.nodes) <= _SIMPLE_FUSION
        return full, digest(
            [name, *(traits or [Kind.WRONG if is_simple else said]), *culprit, *narrow]
        )
    if EMPTY_CONSTANT in traits:  # it is misread before any operator sees it
        return full, digest([name, EMPTY_CONSTANT, *culprit])
    if traits and len(graph.nodes) == 1:
        family = "Reduce" if graph.nodes[0].op.startswith("Reduce") else label(graph.nodes[0])
        return full, digest([name, *traits, *culprit, family])
    return (full,)


def digest(parts: Iterable[str]) -> str:
    """Hexadecimal, so that it is safe in any query, path or tag."""
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def label(node: Node) -> str:
    op = _TWINS.get(node.op, node.op)
    if node.opaque or "mode" not in OPERATORS[node.op].defaults:
        return op
    return f"{op}[{OPERATORS[node.op].complete(node.attrs)['mode']}]"
