"""Work around a compiler's bugs in an ONNX model, with one patch for each place that fails.

A reduction finds the few nodes that fail. Their patches are tried on those nodes alone, which is
quick, and then on the whole model, with several inputs and other sizes of its dynamic dimensions.
"""

import time
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace

import onnx

from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.onnx_io import from_model, model_bytes
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.onnx_io.patching import patched
from tensorhunt.graphs.onnx_io.resizing import with_other_sizes, with_other_values
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.wording import counted
from tensorhunt.reducers.graph import GraphReduction
from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.rewriters.patches import Patch, single_patches
from tensorhunt.triage.graph.checking import check_at_its_size
from tensorhunt.triage.graph.oracle import judge_graph
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.workarounds.result import Workaround


async def cures(
    pool: ExecutorPool, part: Trial, patches: Sequence[Patch], deadline: float
) -> AsyncIterator[tuple[Patch, Case]]:
    """Yield each patch with which a small failing graph gives a result within its own bounds."""
    model, bounds = _model_of(part.case), evaluate(part.case, strict=part.strict)
    for patch in patches:
        if time.monotonic() < deadline and (made := patched(model, patch.value, patch.fragment)):
            case = replace(from_model(made[0], part.case.inputs), rules=(patch.rule,))
            if (await pool.run(judge_graph, part.on(case), bounds)).kind is Kind.OK:
                yield patch, case


@dataclass(frozen=True)
class _Draft:
    """The model with the patches so far, and what still fails in it."""

    cases: Sequence[Case]  # one for each set of inputs, the user's first
    changes: Sequence[str]
    failing: Trial | None  # reduced to the nodes that are needed


class ModelSearch:
    """Searches for the workaround of one model on one compiler."""

    def __init__(self, pool: ExecutorPool, trial: Trial, deadline: float) -> None:
        self._pool, self._trial, self._deadline = pool, trial, deadline
        model, inputs = _model_of(trial.case), trial.case.inputs
        self._resized = with_other_sizes(model, inputs)
        self._originals = [trial.case, *self._resized.values(), *with_other_values(model, inputs)]
        self._bounds = [
            evaluate(c, strict=trial.strict, outputs_only=True) for c in self._originals
        ]

    async def run(self) -> Workaround | None:
        draft = await self._drafted(self._originals, [])
        while draft and draft.failing:
            draft = await self._mended(draft, draft.failing)
        if not (draft and draft.changes):
            return None
        return Workaround(draft.cases[0], draft.changes, len(draft.cases), [*self._resized])

    async def _mended(self, draft: _Draft, part: Trial) -> _Draft | None:
        """Apply the first patch after which this part no longer fails in the whole model."""
        ids, model = {node.id for node in part.case.graph.nodes}, _model_of(draft.cases[0])
        patches = single_patches(draft.cases[0].graph, ids)
        for resized in draft.cases[1 : 1 + len(self._resized)]:
            same = {patch.key for patch in single_patches(resized.graph, ids)}
            patches = [patch for patch in patches if patch.key in same]
        async for patch, _ in cures(self._pool, part, patches, self._deadline):
            if not (made := patched(model, patch.value, patch.fragment)):
                continue
            try:
                cases = [user_case(made[0], case.inputs) for case in self._originals]
            except UserError:
                continue
            if not _reads_back(patch.fragment, made[1], cases[0].graph):
                continue
            change = _sentence(patch, draft.cases[0].graph, cases[0].graph)
            if mended := await self._drafted(cases, [*draft.changes, change]):
                rest = mended.failing.case.graph.producers if mended.failing else {}
                if rest.keys().isdisjoint([*ids, *made[1].values()]):
                    return mended
        return None

    async def _drafted(self, cases: Sequence[Case], changes: Sequence[str]) -> _Draft | None:
        """Check the model on all inputs. Returns None if it passes, but not as the original may."""
        trials = [self._trial.on(case) for case in cases]
        for trial in trials:
            tried, verdict = await self._pool.run(check_at_its_size, trial)
            if verdict.kind.is_bug:
                reduction = GraphReduction(self._pool, tried, verdict)
                reduction.search.deadline = self._deadline
                await reduction.remove_nodes()
                return _Draft(cases, changes, reduction.trial)
            if verdict.kind is not Kind.OK and trial is trials[0]:
                return None
        for trial, bounds in zip(trials, self._bounds, strict=True):
            if (await self._pool.run(judge_graph, trial, bounds)).kind.is_bug:
                return None
        return _Draft(cases, changes, None)


def _model_of(case: Case) -> onnx.ModelProto:
    return onnx.load_model_from_string(model_bytes(case))


def _reads_back(fragment: Graph, names: Mapping[str, str], graph: Graph) -> bool:
    """Whether the new nodes mean in the model's opset what they mean in the fragment's."""
    meant = [node.renamed(names) for node in fragment.nodes]
    found = [graph.producers.get(node.id) for node in meant]
    return all(
        read and not read.opaque and (read.op, read.inputs) == (node.op, node.inputs)
        for node, read in zip(meant, found, strict=True)
    )


def _sentence(patch: Patch, before: Graph, after: Graph) -> str:
    op, new = before.producers[patch.value].op, [node.op for node in patch.fragment.nodes]
    subject, ops = f"The {op} that computes {patch.value!r}", ", ".join(new)
    if patch.value in patch.fragment.inputs:
        return f"{subject} is followed by {ops}, which keeps its value (rule {patch.rule})."
    dropped = len(before.nodes) + len(new) - len(after.nodes)
    others = f", with {counted(dropped - 1, 'node')} before it," if dropped > 1 else ""
    return f"{subject}{others} is replaced by {ops} (rule {patch.rule})."
