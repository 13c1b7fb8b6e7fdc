"""Count the nodes of a user's file that have been judged, and name those that have not."""

from collections import Counter
from collections.abc import Collection

from tensorhunt.graphs.onnx_io.unfolding import Unfolded
from tensorhunt.triage.oracle.verdicts import Coverage

_MOST_NAMED = 6  # the most kinds of operator that a message names


def coverage_of(model: Unfolded, judged: Collection[str]) -> Coverage:
    """Count the file's nodes that make a judged value, or are folded into a node that does."""
    graph, counted, read = model.case.graph, set(), set(judged)
    for number, node in enumerate(model.file_nodes):
        if any(name in judged for name in node.makes):
            counted.add(number)
            read |= node.reads
    for number, node in reversed(list(enumerate(model.file_nodes))):
        is_folded = not any(name in graph.producers or name in model.noise for name in node.makes)
        if is_folded and not node.makes.isdisjoint(read):
            counted.add(number)
            read |= node.reads
    left = Counter(node.op for n, node in enumerate(model.file_nodes) if n not in counted)
    return Coverage(len(model.file_nodes), len(counted), dict(left.most_common()))


def described(coverage: Coverage) -> str:
    text = f"{coverage.judged:,} of {coverage.nodes:,} nodes judged"
    named = [op if count == 1 else f"{op} ({count})" for op, count in coverage.unjudged.items()]
    if others := named[_MOST_NAMED:]:
        named[_MOST_NAMED:] = [f"and {len(others)} more kinds"]
    return f"{text}; not judged: {', '.join(named)}" if named else text
