"""Say which outputs of a user's model have been judged, and how to have the others judged."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import numpy as np

from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.editing.context import DEEPEST
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.onnx_io import to_model
from tensorhunt.graphs.onnx_io.opaque import below_opaque_nodes
from tensorhunt.graphs.onnx_io.unfolding import Unfolded
from tensorhunt.graphs.running import output_bounds
from tensorhunt.graphs.tensors import UNKNOWN, portable
from tensorhunt.graphs.wording import listed
from tensorhunt.triage.oracle.verdicts import judge_outputs

Ranges = Mapping[str, Bounds]

_MOST_EVALUATED = 2**16  # the most elements in a model for ONNX's evaluator, which is slow
_MOST_NAMED = 3


def unseen_outputs(
    outputs: Sequence[str], held: Sequence[Ranges], judged: Collection[str]
) -> list[str]:
    """List the outputs that no piece has judged, and of which the `held` ranges decide nothing."""

    def is_seen(x: Bounds | None) -> bool:
        return x is not None and x.type != UNKNOWN and bool(x.decided.any() or not x.type.size)

    return [n for n in outputs if n not in judged and not any(is_seen(r.get(n)) for r in held)]


def above_decided_outputs(model: Unfolded, ranges: Ranges, *, with_opaque: bool) -> set[str]:
    """Return the values that lead to the outputs of which these ranges decide most.

    Below an opaque node, ranges come from the compiler's own run. Those count only `with_opaque`,
    and if ONNX's evaluator bears them out.
    """
    graph = model.case.graph
    decided = {n: x for n, x in ranges.items() if 2 * np.count_nonzero(x.decided) > x.type.size}
    below_opaque = below_opaque_nodes(graph)
    doubtful = {n: x for n, x in decided.items() if n in below_opaque}
    is_borne_out = with_opaque and doubtful and _evaluator_agrees(model, doubtful)
    trusted = (name for name in decided if is_borne_out or name not in doubtful)
    return graph.above(trusted) & graph.producers.keys()


def _evaluator_agrees(model: Unfolded, ranges: Ranges) -> bool:
    """Whether `onnx.reference` can run a small model, and comes to results within the ranges."""
    from onnx.reference import ReferenceEvaluator

    graph = model.case.graph
    size = sum(type_.size for type_ in graph.types.values() if type_ != UNKNOWN)
    has_loop = any(node.op in ("If", "Loop", "Scan") for node in graph.nodes)
    if len(graph.nodes) > DEEPEST or size > _MOST_EVALUATED or has_loop:
        return False
    with suppress(Exception), np.errstate(all="ignore"):  # it lacks many operators and dtypes
        results = ReferenceEvaluator(to_model(graph)).run(list(ranges), dict(model.case.inputs))
        return not judge_outputs([portable(np.asarray(x)) for x in results], ranges).kind.is_bug
    return False


def named(outputs: Sequence[str]) -> str:
    return f"output{'s' * (len(outputs) > 1)} {listed([*map(repr, outputs)], _MOST_NAMED)}"


def strict_hint(trial: Trial, bounds: Ranges) -> str:
    """Return a hint to use `--strict`, if that would decide more of the outputs."""
    if trial.strict or not any(x.free.any() for x in bounds.values()):
        return ""
    with suppress(MayTrap):
        strict = output_bounds(trial.case, strict=True)
        if any((strict[name].decided & bounds[name].free).any() for name in trial.case.outputs):
            return "ONNX leaves NaN and signed overflow open, and --strict judges those too"
    return ""


def way_out(trial: Trial, model: Unfolded, unseen: Sequence[str], bounds: Ranges) -> str:
    """Say what a user can do about a model that is undecided."""
    graph = model.case.graph
    if hint := strict_hint(trial, bounds):
        return hint
    if odd := [name for name in unseen if graph.types[name] == UNKNOWN]:
        return f"no numeric tensor is known for {named(odd)}; leave that out of the model"
    if below_opaque_nodes(graph) & {*(unseen or trial.case.outputs)}:
        return "an operator without bounds is in the way; check the parts before and after it"
    return "its results are undefined or too uncertain on these inputs; give others with --inputs"
