"""Run trials, each in the sandbox of its target."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from threading import Event
from typing import Any, Protocol, Self

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox import Sandbox
from tensorhunt.compilers.tracing import Execution, Trace
from tensorhunt.compilers.trial import Outcome, Program, Target, Trial
from tensorhunt.runner import watching
from tensorhunt.runner.protocol import Reply
from tensorhunt.runner.sites import Frame
from tensorhunt.runner.tasks import Probe

_REMEMBERED = 4


class Closable(Protocol):
    """Something that holds a process until it is closed."""

    def close(self) -> None: ...


class Executor:
    """Runs one trial at a time, and keeps a warm sandbox for each target that it has used."""

    def __init__(self) -> None:
        self._sandboxes: dict[Hashable, Sandbox] = {}
        self._passes: dict[Hashable, list[str]] = {}
        self._recent: dict[tuple[Any, ...], Outcome[Any]] = {}
        self._abandoned = Event()
        self.supported: dict[str, set[str]] = defaultdict(set)  # features that have run, by label
        self.warnings: set[str] = set()  # of power that is lost, for a campaign to pass on
        self.companions: dict[Hashable, Closable] = {}  # warm processes that its users keep here

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        owners: list[Closable] = [*self._sandboxes.values(), *self.companions.values()]
        for owner in owners:
            owner.close()

    def abandon(self) -> None:
        """Make the trial that another thread is running end soon, with `Abandoned`."""
        self._abandoned.set()

    def sandbox(self, target: Target) -> Sandbox:
        if target.key not in self._sandboxes:
            adapter = adapter_for(target.name)
            self._sandboxes[target.key] = Sandbox(adapter, target, self._abandoned)
        return self._sandboxes[target.key]

    def version(self, target: Target) -> str:
        return self.sandbox(target).version

    def run(self, trial: Trial[Any]) -> Outcome[Any]:
        """Write the trial's program and run it. Raises `Unsupported` and `BrokenTarget`."""
        program = adapter_for(trial.target.name).program_of(trial)
        return self.sandbox(trial.target).run(program, trial.case.inputs)

    def run_repeatable(self, target: Target, program: Program[Reply]) -> Outcome[Reply]:
        """Run a program that always ends alike, such as a reference, unless it has just run."""
        key = (target.key, repr(program.work), *program.files.items())
        if key not in self._recent:
            self._recent[key] = self.sandbox(target).run(program, {})
            if len(self._recent) > _REMEMBERED:
                del self._recent[next(iter(self._recent))]
        return self._recent[key]

    def trace(self, trial: Trial[Any]) -> Trace:
        """Record what each pass does to the trial, as far as the compiler gets."""
        adapter = adapter_for(trial.target.name)
        if not (tracer := adapter.tracer(trial)):
            return Trace()
        outcome = self.sandbox(trial.target).run(tracer, trial.case.inputs)
        return Trace.read(outcome.notes, adapter.readable)

    def edits(self, trial: Trial[Any]) -> Mapping[str, Frame]:
        """List the compiler's lines that edit the trial's graph, by key."""
        noted = Trace.read(self._watch(trial, "note_edits"), str).frames
        return {key: frames[0] for key, frames in noted.items()}

    def execution(self, trial: Trial[Any], words: Sequence[str] = ()) -> Execution:
        """Record the compiler's own lines that run for a trial. A crash leaves none."""
        return Execution.read(self._watch(trial, "note_lines", words=words))

    def _watch(
        self, trial: Trial[Any], probe: str, **settings: Any
    ) -> Sequence[tuple[str, str, str]]:
        adapter = adapter_for(trial.target.name)
        program = adapter.program_of(trial)
        task = Probe(
            program.work, f"{watching.__name__}:{probe}", {"code": adapter.own_code, **settings}
        )
        return self.sandbox(trial.target).run(program.doing(task), trial.case.inputs).notes

    def run_time(self, trial: Trial[Any]) -> float | None:
        """Return the seconds of the quickest of some calls, or None if the program fails."""
        timer = adapter_for(trial.target.name).timer(trial)
        return self.sandbox(trial.target).run(timer, trial.case.inputs).reply

    def passes(self, trial: Trial[Any]) -> list[str]:
        """List the passes that can be disabled. A first trace tells which this release adds."""
        target = trial.target
        if target.key not in self._passes:
            known = (*adapter_for(target.name).passes_on(target.device), *self.trace(trial).passes)
            self._passes[target.key] = list(dict.fromkeys(known))
        return self._passes[target.key]
