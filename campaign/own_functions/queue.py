"""Hand out the function files of the user's corpus: each is cut once, and judged on each target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tensorhunt.campaign.config.schema import Config
from tensorhunt.campaign.logs import log
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.wording import counted, listed
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

_MOST_LISTED = 5
_HEAD_START_SECONDS, _TIME_SHARE = 60, 0.75
_WINDOWS_IN_ALL, _WINDOWS_OF_A_FILE = 4000, range(4, 41)


@dataclass(frozen=True)
class Errand:
    """What a worker is to do with one function: cut it, judge it, or both."""

    trial: Trial[FunctionCase]
    windows: int  # at most
    needs_verdict: bool


class OwnFunctions:
    """The user's functions that wait for a worker.

    A resumed campaign skips the verdicts that it has. It cuts anew, since no window is stored.
    """

    def __init__(
        self,
        config: Config,
        cases: Sequence[FunctionCase],
        targets: Sequence[Target],
        judged: list[str],
    ) -> None:
        self._config, self._judged = config, judged  # the campaign stores the latter
        trials = [Trial(c, t) for c in cases for t in targets if adapter_for(t.name).takes(c)]
        taken, done = {trial.case.name for trial in trials}, set(judged)
        self._without_compiler = [case.name for case in cases if case.name not in taken]
        self._open = dict.fromkeys(trial for trial in trials if _key(trial) not in done)
        self._waiting = trials
        self._uncut = {t.case.name for t in trials if self._takes_windows(t.target, t.case)}
        share = _WINDOWS_IN_ALL // max(len(self._uncut), 1)
        self._most_windows = min(max(share, _WINDOWS_OF_A_FILE[0]), _WINDOWS_OF_A_FILE[-1])
        self._windows: set[str] = set()  # digests
        self._problems: list[str] = []
        self.seconds = 0.0  # that workers have spent on errands

    def take(self, targets: Sequence[Target], worked: float) -> Errand | None:
        """Hand out an errand, unless errands have had their share of the seconds `worked`.

        They do not count against a budget of cases, so with one they all come first.
        """
        has_time = self.seconds <= max(_TIME_SHARE * worked, _HEAD_START_SECONDS)
        if not (has_time or self._config.budget.cases):
            return None
        for trial in [trial for trial in self._waiting if trial.target in targets]:
            self._waiting.remove(trial)
            windows = self._most_windows if trial.case.name in self._uncut else 0
            if windows or trial in self._open:
                self._uncut.discard(trial.case.name)
                return Errand(trial, windows, trial in self._open)
        return None

    def put_back(self, errand: Errand) -> None:
        self._waiting.append(errand.trial)
        self._uncut |= {errand.trial.case.name} if errand.windows else set()

    def new_windows(
        self, case: FunctionCase, windows: Sequence[FunctionCase], problem: str
    ) -> list[FunctionCase]:
        """Log what cutting a function has given, and return the windows that no other had."""
        new = [window for window in windows if window.digest not in self._windows]
        self._windows.update(window.digest for window in new)
        if problem:
            log.warning("corpus: %s gives no windows: %s", case.name, problem)
        else:
            log.info("corpus: %s gives %s", case.name, counted(len(new), "new window"))
        return new

    def settle(self, trial: Trial[FunctionCase], verdict: Verdict) -> None:
        del self._open[trial]
        said = f"{trial.case.name} on {trial.target.label}: {verdict.kind} - {verdict.detail}"
        if verdict.kind in (Kind.UNDECIDED, Kind.UNSUPPORTED):
            log.warning("corpus: %s", said)
            self._problems += [_named(trial)] if verdict.kind is Kind.UNDECIDED else []
        else:
            log.info("corpus: %s", said)
            self._judged.append(_key(trial))

    def gaps(self, labels: Sequence[str]) -> Iterator[str]:
        """Say which functions have not been judged by the targets with these labels, and why."""
        late = [_named(trial) for trial in self._open if trial.target.label in labels]
        for names, why in [
            (self._without_compiler, "no compiler of the campaign takes its framework"),
            (self._problems, "`tensorhunt check` says why"),
            (late, "the campaign ended first, or lost the worker"),
        ]:
            if names:
                yield f"of the corpus, {listed(names, _MOST_LISTED)} went unjudged; {why}"

    def _takes_windows(self, target: Target, case: FunctionCase) -> bool:
        """Whether the target gets generated functions. A repeatable campaign shares no cases."""
        generators = self._config.function_generators(adapter_for(target.name))
        return case.framework in generators and not self._config.repeatable


def _key(trial: Trial[FunctionCase]) -> str:
    return f"{trial.target.label} {trial.case.name} {trial.case.digest[:16]}"


def _named(trial: Trial[FunctionCase]) -> str:
    return f"{trial.case.name} on {trial.target.label}"
