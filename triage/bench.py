"""The bench: where trials are run and judged. One for each worker, or for each local job."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from threading import Event
from types import TracebackType

from compilers.adapter import Unsupported
from compilers.registry import adapter_for
from compilers.sandbox import Sandbox
from compilers.tracing import Trace
from compilers.trial import Failure, Outcome, Target, Trial
from graphs.bounds import Bounds
from graphs.errors import MayTrap
from graphs.graph import Node
from graphs.onnx_io.opaque import below_opaque_nodes, unused_operators
from graphs.reference import evaluate, samples
from graphs.scope import at_opset, feature, features
from graphs.tensors import Array
from triage.baseline import comparable_outputs, stand_ins, tolerance
from triage.verdicts import Kind, Verdict, judge_failure, judge_outputs


class Bench:
    def __init__(self, *, strict: bool = False) -> None:
        self.strict = strict
        self._sandboxes: dict[str, Sandbox] = {}
        self._passes: dict[str, list[str]] = {}
        self._abandoned = Event()
        self.supported: dict[str, set[str]] = defaultdict(set)  # features that ran, by target

    def __enter__(self) -> "Bench":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()

    def close(self) -> None:
        for sandbox in self._sandboxes.values():
            sandbox.close()

    def abandon(self) -> None:
        """From another thread: make what is running end soon, with `Abandoned`."""
        self._abandoned.set()

    def sandbox(self, target: Target) -> Sandbox:
        if target.label not in self._sandboxes:
            self._sandboxes[target.label] = Sandbox(
                adapter_for(target.name), target, self._abandoned
            )
        return self._sandboxes[target.label]

    def version(self, target: Target) -> str:
        return self.sandbox(target).version

    def run(self, trial: Trial) -> Outcome:
        """Raises `Unsupported` and `BrokenTarget`."""
        program = adapter_for(trial.target.name).program(trial)
        return self.sandbox(trial.target).run(program, trial.case.inputs)

    def trace(self, trial: Trial) -> Trace:
        """What the passes do, as far as the compiler gets."""
        adapter = adapter_for(trial.target.name)
        if not (tracer := adapter.tracer(trial)):
            return Trace()
        outcome = self.sandbox(trial.target).run(tracer, trial.case.inputs)
        return Trace.read(outcome.report, adapter.readable)

    def passes(self, trial: Trial) -> list[str]:
        """Those that can be disabled. The first trace tells what this release adds to the list."""
        target = trial.target
        if target.label not in self._passes:
            known = (*adapter_for(target.name).passes, *self.trace(trial).passes)
            self._passes[target.label] = list(dict.fromkeys(known))
        return self._passes[target.label]

    def judge(
        self,
        trial: Trial,
        bounds: Mapping[str, Bounds] | None = None,
        baseline: Sequence[Array | None] = (),
    ) -> Verdict:
        """Pass the case's `bounds` and `baseline` if they are at hand. Raises `BrokenTarget`."""
        graph = trial.case.graph
        try:
            bounds = bounds or evaluate(trial.case, strict=self.strict, outputs_only=True)
            outcome = self.run(trial)
        except MayTrap as trap:
            return Verdict(Kind.UNDECIDED, f"not run: {trap}")
        except Unsupported as refusal:
            declined = feature(graph.producers[refusal.node_id], graph.types)
            return Verdict(Kind.UNSUPPORTED, str(refusal), declined=(declined,))
        if outcome.failure:
            return self._judge_failure(trial, outcome.failure)
        self.supported[trial.target.label] |= features(graph)
        if not baseline and trial.optimized and comparable_outputs(graph):
            baseline = self.run(trial.choosing(optimize=False)).outputs
        loose = stand_ins(graph, baseline) if baseline else {}
        expected = {name: loose.get(name, bounds[name]) for name in graph.outputs}
        verdict = replace(judge_outputs(outcome.outputs, expected), fired=outcome.fired)
        opaque = ", ".join(dict.fromkeys(node.op for node in graph.nodes if node.opaque))
        if opaque and self._may_be_stale(trial, verdict, bounds):
            doubt = (
                f"also unoptimized, and the shape that the model declares for {opaque} may be stale"
            )
            return Verdict(Kind.UNDECIDED, f"{verdict.detail}; {doubt}")
        if not loose:
            return verdict
        note = f"no bounds below {opaque}: compared with the unoptimized run"
        note += f", within {tolerance(graph):.0%}"
        return replace(verdict, detail=f"{verdict.detail}; {note}", baseline=baseline)

    def _may_be_stale(self, trial: Trial, verdict: Verdict, bounds: Mapping[str, Bounds]) -> bool:
        """Below an opaque node, what we expect rests on the shapes that the model declares."""
        is_below = below_opaque_nodes(trial.case.graph).issuperset(verdict.mismatched)
        if not (verdict.kind.is_mismatch and is_below and trial.optimized):
            return False
        return self.judge(trial.choosing(optimize=False), bounds).kind.is_mismatch

    def _judge_failure(self, trial: Trial, failure: Failure) -> Verdict:
        """A refusal counts if some node is refused alone too: a pass may have made the node."""
        verdict = judge_failure(failure)
        if not self._declines(trial, failure):
            return self._unless_invalid(trial, verdict)
        graph, values = trial.case.graph, samples(evaluate(trial.case))
        supported = self.supported[trial.target.label]

        def innocence(node: Node) -> tuple[bool, bool]:
            unnamed = node.op.lower() not in failure.message.lower()
            return feature(node, graph.types) in supported, unnamed

        alike = {
            (feature(n, graph.types), repr(n.attrs), graph.types[n.id].rank): n for n in graph.nodes
        }
        for node in sorted(alike.values(), key=innocence):
            if len(graph.nodes) > 1 and not node.opaque:
                alone = trial.on(trial.case.part([replace(node, wires={})], node.outputs, values))
                if node.wires and not self._declines(trial, self.run(alone).failure):
                    alone = trial.on(trial.case.part([node], node.outputs, values))
                if not self._declines(trial, self.run(alone).failure):
                    continue
            elif len(graph.nodes) > 1 and innocence(node)[1]:
                continue  # an opaque node cannot be fed alone, so the message has to name it
            declined = feature(node, graph.types)
            if graph.opset != graph.usual_opset:  # it may have the node in another one
                declined = at_opset(declined, graph.opset)
            detail = f"{declined}: {verdict.detail}"
            return replace(verdict, kind=Kind.UNSUPPORTED, detail=detail, declined=(declined,))
        return self._unless_invalid(trial, verdict)

    def _unless_invalid(self, trial: Trial, verdict: Verdict) -> Verdict:
        """Where we cannot vouch for a node's operands, the unoptimized run can."""
        case = trial.case
        doubted = [node.op for node in case.graph.nodes if node.opaque]
        if not doubted and (unused := unused_operators(case)):
            doubted = [] if self.run(trial.on(case.edited())).failure else unused
        if doubted and self.run(trial.choosing(optimize=False)).failure:
            doubt = f"it also fails unoptimized, and we cannot tell if its {doubted[0]} is valid"
            return Verdict(Kind.UNDECIDED, f"{doubt}: {verdict.detail}")
        return verdict

    @staticmethod
    def _declines(trial: Trial, failure: Failure | None) -> bool:
        declining = adapter_for(trial.target.name).declining
        return bool(failure and failure.kind == "error" and declining.search(failure.message))
