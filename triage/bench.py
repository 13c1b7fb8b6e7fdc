"""The bench: where trials are run and judged. One for each worker, or for each local job."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from threading import Event
from types import TracebackType

from compilers.adapter import Unsupported
from compilers.registry import adapter_for
from compilers.sandbox import Sandbox
from compilers.trial import Failure, Outcome, Target, Trial
from graphs.bounds import Bounds
from graphs.errors import MayTrap
from graphs.feedback import feature, features
from graphs.graph import Node
from graphs.reference import evaluate, samples
from triage.verdicts import Kind, Verdict, judge_failure, judge_outputs


class Bench:
    def __init__(self, *, strict: bool = False) -> None:
        self.strict = strict
        self._sandboxes: dict[str, Sandbox] = {}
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

    def run(self, trial: Trial) -> Outcome:
        """Raises `Unsupported` and `BrokenTarget`."""
        program = adapter_for(trial.target.name).program(trial)
        return self.sandbox(trial.target).run(program, trial.case.inputs)

    def judge(self, trial: Trial, bounds: Mapping[str, Bounds] | None = None) -> Verdict:
        """Pass the case's `bounds` if they are at hand. Raises `BrokenTarget`."""
        graph = trial.case.graph
        try:
            bounds = bounds or evaluate(trial.case, strict=self.strict)
            outcome = self.run(trial)
        except MayTrap as trap:
            return Verdict(Kind.UNDECIDED, f"not run: {trap}")
        except Unsupported as refusal:
            declined = feature(graph.producers[refusal.node_id], graph.types)
            return Verdict(Kind.UNSUPPORTED, str(refusal), declined=(declined,))
        if outcome.failure:
            return self._judge_failure(trial, outcome.failure, bounds)
        self.supported[trial.target.label] |= features(graph)
        return judge_outputs(outcome.outputs, {name: bounds[name] for name in graph.outputs})

    def _judge_failure(
        self, trial: Trial, failure: Failure, bounds: Mapping[str, Bounds]
    ) -> Verdict:
        """A refusal counts if some node is refused alone too: a pass may have made the node."""
        verdict = judge_failure(failure)
        if not self._declines(trial, failure):
            return verdict
        graph, values = trial.case.graph, samples(bounds)
        supported = self.supported[trial.target.label]

        def innocence(node: Node) -> tuple[bool, bool]:
            unnamed = node.op.lower() not in failure.message.lower()
            return feature(node, graph.types) in supported, unnamed

        for node in sorted(graph.nodes, key=innocence):
            if len(graph.nodes) > 1 and not node.opaque:
                alone = trial.on(trial.case.part([node], node.outputs, values))
                if not self._declines(trial, self.run(alone).failure):
                    continue
            elif len(graph.nodes) > 1 and innocence(node)[1]:
                continue  # an opaque node cannot be fed alone, so the message has to name it
            declined = feature(node, graph.types)
            detail = f"{declined}: {verdict.detail}"
            return replace(verdict, kind=Kind.UNSUPPORTED, detail=detail, declined=(declined,))
        return verdict

    @staticmethod
    def _declines(trial: Trial, failure: Failure | None) -> bool:
        declining = adapter_for(trial.target.name).declining
        return bool(failure and failure.kind == "error" and declining.search(failure.message))
