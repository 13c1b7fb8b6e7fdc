"""Shrink a failing Python script, so that it still fails as it did."""

import ast
import asyncio
import logging
import math
import time
import traceback
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import count, takewhile

from tensorhunt.graphs.errors import UserError
from tensorhunt.reducers.faults import unfinished
from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.reducers.script import blocks, expressions, inlining, methods
from tensorhunt.reducers.script.blocks import Changes
from tensorhunt.reducers.script.controls import Experiment, design_experiment, link_twins
from tensorhunt.reducers.script.failure import FailureSpec, OriginalFailure, ScriptOutcome
from tensorhunt.reducers.script.names import Names, imported_first
from tensorhunt.reducers.script.running import Process, ScriptExecutor
from tensorhunt.reducers.script.source import Script, formatted
from tensorhunt.reducers.script.tree import key
from tensorhunt.reducers.search import Edit, Problem, Search

Propose = Callable[[Script], Iterable[Changes]]

log = logging.getLogger("tensorhunt")
_LEAST_TRIES, _MOST_TRIES = 3, 10  # runs of the original script, to see whether it is flaky
_PATIENCE_SECONDS = 0.5  # runs beyond the least number stop after this time
_QUICK_SECONDS = 0.2  # a script that forks this quickly gains nothing from a shared process
_NOT_FOUND = ("FileNotFoundError", "ModuleNotFoundError")
_SLACK = 4  # a candidate that takes this many times as long as the original has begun to loop


class DoesNotFail(Exception):
    """The script that was to be reduced does not fail in the way that was asked for."""

    def __init__(self, outcome: ScriptOutcome, runs: int) -> None:
        super().__init__(str(outcome))
        self.runs = runs


class ScriptReduction:
    """Shrinks one failing script, and checks in a fresh process that the result still fails."""

    def __init__(
        self,
        pool: ExecutorPool[ScriptExecutor],
        text: str,
        timeout: float,
        save: Callable[[str], None],
        progress: Callable[[int], None],
        *,
        fresh: bool,
    ) -> None:
        """Parse the script, or raise `UserError`. `save` will be given every improvement."""
        self._pool, self._text, self._write, self._progress = pool, text, save, progress
        self._timeout, self._deadline = timeout, math.inf
        self._process: Process = "fresh" if fresh else "forked"
        self._history = [Script.parse(text)]  # each simpler than the last
        if "__freeze__" in Names(ast.parse(text)).undefined:  # it is used without an import
            self._text = self._history[0].text
        self._search: Search[Script] | None = None
        self._tried: dict[
            Hashable, tuple[int, int]
        ] = {}  # an edit's hashes of text, before and after
        self._rejected: set[int] = set()  # hashes of the texts that do not fail
        self._experiment = Experiment()
        self._linked: set[int] = set()  # hashes of the texts whose twins have been linked
        self.runs, self.finished = 0, False
        self.fault = ""  # how tensorhunt itself has failed, so that the result is not finished

    def hurry(self, deadline: float) -> None:
        """Stop shrinking at this time on the monotonic clock."""
        self._deadline = deadline
        if self._search:
            self._search.deadline = self._deadline

    async def reduce(self, spec: FailureSpec) -> str:
        """Return the smallest script that still fails. Raises `DoesNotFail` and `UserError`."""
        self._failure = await self._original_failure(spec)
        self._save(self._text)
        try:
            return await self._reduce(spec)
        except (UserError, OSError):
            raise
        except Exception as error:
            log.warning("%s", traceback.format_exc().rstrip())
            self.fault, self.finished = unfinished("reducing it", error), False
            return self._saved

    def _save(self, text: str) -> None:
        self._write(text)
        self._saved = text

    async def _reduce(self, spec: FailureSpec) -> str:
        self._history = [self._history[0].guarding(self._failure.is_message_in)]
        outcome = await self._run(self._history[0].text, self._process)
        if not self._failure.recurs_in(outcome):
            raise UserError("it no longer fails without its comments and layout, or it is flaky")
        if not (spec.is_loose or spec.command):
            await self._find_subject()
        if self._process == "forked" and await self._gains_by_sharing(outcome.seconds):
            self._process = "shared"
        while True:
            await self._shrink()
            best = self._history[-1]
            if self._process == "shared" and not await self._fails(best.text, "shared"):
                self._process, self._rejected = "forked", set()  # a candidate has left state in it
                continue
            for text in dict.fromkeys((formatted(best.text), best.text)):
                if await self._always_fails(text):
                    self._save(text)
                    return text
            await self._fall_back()

    async def _original_failure(self, spec: FailureSpec) -> OriginalFailure:
        """Run the script as it is, to learn how it fails and whether it always does."""
        first, _ = await asyncio.gather(self._run(self._text, "fresh"), self._load_libraries())
        await self._load_libraries()
        if first.status is None:
            raise UserError(f"it does not end within {self._timeout:g} s; raise --timeout")
        self._usual_seconds = first.seconds
        failure = spec.failure_in(first)
        if spec.is_anything and any(line.startswith(_NOT_FOUND) for line in first.last_error):
            raise UserError(
                f"in a scratch folder it {first}. Name its files in plain strings or by absolute "
                "paths; if this is the failure that you are after, say so with --err-msg"
            )
        if failure and not spec.command:
            log.info("Keeping this failure: it %s", first)
        is_same = failure.recurs_in if failure else lambda outcome: not spec.failure_in(outcome)
        if failure and self._process == "forked" and not all(await self._repeat(is_same, "forked")):
            self._process = "fresh"
        is_unsure = self._process == "fresh" or not failure
        if is_unsure and not all(same := await self._repeat(is_same, "fresh")):
            raise UserError(
                f"it is flaky: {same.count(False)} of {len(same) + 1} runs ended otherwise than "
                "the first; seed it, or make it repeat until it fails"
            )
        if not failure:
            raise DoesNotFail(first, self.runs)
        return failure

    async def _load_libraries(self) -> None:
        """Have the free executors import the script's libraries, so that their forks start warm."""
        if self._process == "forked":
            self._pool.warm_up(ScriptExecutor.preload, [*imported_first(self._history[0].tree)])

    async def _find_subject(self) -> None:
        """Learn what the script compares, so that no edit changes that."""
        script = self._history[0]
        self._experiment = await design_experiment(script, self._run_candidate, self._failure)
        self._history = [script.keeping(subject := self._experiment.subject)]
        if subject and subject.comparison:
            log.info("Keeping what line %d compares", subject.comparison[1][0])
        if subject and subject.needs_compiler:
            log.info("It passes when nothing is compiled, and so must every candidate")

    async def _repeat(
        self, is_same: Callable[[ScriptOutcome], bool], process: Process
    ) -> list[bool]:
        results: list[bool] = []
        patience = time.monotonic() + _PATIENCE_SECONDS
        while len(results) < (_MOST_TRIES if time.monotonic() < patience else _LEAST_TRIES) - 1:
            if time.monotonic() > self._deadline:
                break
            results += map(is_same, await self._run_on_two_lanes(self._text, process))
        return results

    async def _run_on_two_lanes(self, text: str, process: Process) -> list[ScriptOutcome]:
        """Run a script once, or twice at once if a second executor is there."""
        lanes = range(min(self._pool.width, 2))
        return await asyncio.gather(*(self._run(text, process) for _ in lanes))

    async def _gains_by_sharing(self, forked_seconds: float) -> bool:
        """Whether the script is much faster in a shared process, where a JIT keeps its caches."""
        if forked_seconds < _QUICK_SECONDS or time.monotonic() > self._deadline:
            return False
        await self._run_on_two_lanes(self._text, "shared")
        again = await self._run(self._text, "shared")
        return self._failure.recurs_in(again) and again.seconds < forked_seconds / 3

    async def _fall_back(self) -> None:
        """Go back to the last script that also fails in a fresh process, and share less."""
        good, bad = 0, len(self._history) - 1
        while bad - good > 1:
            middle = (good + bad) // 2
            fails = await self._always_fails(self._history[middle].text)
            good, bad = (middle, bad) if fails else (good, middle)
        self._save(self._history[good].text if good else self._text)
        if self._process == "fresh":
            raise UserError("a candidate was flaky; the output holds the last that always failed")
        del self._history[good + 1 :]
        self._process = "forked" if self._process == "shared" else "fresh"

    async def _shrink(self) -> None:
        """Run the passes. Whole statements go first, since they take many expressions along."""
        problem: Problem[Script] = Problem(
            test=self._accepts,
            key=lambda script: script.text,
            size=lambda script: script.size,
            width=lambda: self._pool.width,
            on_improvement=lambda script: self._progress(len(script.text.splitlines())),
        )
        search = self._search = Search(problem, self._history[-1], self._deadline)
        self._linked.clear()
        structural = (blocks.unwrap, inlining.inline_functions, methods.inline_methods)
        coarse = [self._link, _remove_unused, _remove_statements, *map(self._sweeping, structural)]
        fine = (
            inlining.drop_parameters,
            inlining.inline_variables,
            expressions.shrink_related_integers,
            blocks.drop_decorations,
            expressions.simplify_expressions,
        )
        passes = [
            step for one in fine for step in (self._link, self._sweeping(one), _remove_unused)
        ]
        last = self._sweeping(expressions.shrink_each_integer)
        self.finished = await search.settle(coarse) and await search.settle(
            [*passes, *coarse, last]
        )

    async def _link(self, search: Search[Script]) -> None:
        """Link the twins on the two sides of the comparison, so that later edits change both."""
        if self._experiment.checks_arguments and hash(search.best.text) not in self._linked:
            await search.finish()
            self._linked.add(hash(search.best.text))
            search.best = link_twins(search.best)

    def _sweeping(self, propose: Propose) -> Callable[[Search[Script]], Awaitable[None]]:
        """Make a pass that tries a failed edit again only once the nodes it touches differ."""

        def edit(changes: Changes, number: int, script: Script) -> Script | None:
            touched = (n for n in script.nodes if key(n) in changes)
            attempt = propose, number, frozenset(changes), tuple(map(ast.dump, touched))
            before, after = self._tried.get(attempt, (None, None))
            if after in self._rejected and before not in self._rejected:
                return None
            if candidate := script.edited(changes):
                self._tried[attempt] = hash(script.text), hash(candidate.text)
            return candidate

        def edits(script: Script) -> Iterator[Edit[Script]]:
            numbers: dict[Hashable, Iterator[int]] = {}
            for changes in propose(script):
                yield partial(edit, changes, next(numbers.setdefault(frozenset(changes), count())))

        return lambda search: search.sweep(edits)

    async def _accepts(self, script: Script) -> bool:
        subject = self._experiment.subject
        if subject and subject.needs_compiler and not script.promises <= self._history[0].promises:
            return False
        fails = self._failure.recurs_in(await self._run_candidate(script.text))
        for control in self._experiment.controls:
            fails = fails and await control.passes(script, self._run_candidate, self._failure)
        if not fails:
            self._rejected.add(hash(script.text))
        elif script.size < self._history[-1].size:
            self._history.append(script)
            self._save(script.text)
        return fails

    async def _always_fails(self, text: str) -> bool:
        """Whether a script fails in fresh processes. A quick one is run several times."""
        patience = time.monotonic() + _PATIENCE_SECONDS
        for _ in range(_MOST_TRIES):
            if not await self._fails(text, "fresh"):
                return False
            if time.monotonic() > patience:
                break
        return True

    async def _fails(self, text: str, process: Process) -> bool:
        return self._failure.recurs_in(await self._run(text, process))

    async def _run_candidate(self, text: str) -> ScriptOutcome:
        limit = 1 + (_SLACK + self._pool.width) * self._usual_seconds  # lanes may share a core
        return await self._run(text, self._process, limit)

    async def _run(self, text: str, process: Process, limit: float = math.inf) -> ScriptOutcome:
        self.runs += 1
        return await self._pool.run(ScriptExecutor.run, text, min(self._timeout, limit), process)


async def _remove_unused(search: Search[Script]) -> None:
    """Try to remove all unused definitions at once. Later passes try them one by one."""
    await search.start(lambda script: blocks.without(script, frozenset(blocks.unused(script))), 0.9)


async def _remove_statements(search: Search[Script]) -> None:
    for depth in takewhile(lambda depth: blocks.at_depth(search.best, depth), count()):
        await search.remove(partial(blocks.removable, depth=depth), blocks.without)
        await _remove_unused(search)
