"""Shrink a failing Python script, so that it still fails as it did."""

import ast
import math
import time
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import count, takewhile
from typing import Protocol

from graphs.errors import UserError
from reducers.script import blocks, expressions, inlining
from reducers.script.blocks import Changes
from reducers.script.failure import Ending, Failure, Wanted
from reducers.script.names import Names
from reducers.script.running import Process
from reducers.script.source import Script
from reducers.script.tree import key
from reducers.search import Edit, Problem, Search

Propose = Callable[[Script], Iterable[Changes]]

_LEAST_TRIES, _MOST_TRIES = 3, 10  # of the original, to see whether it is flaky
_PATIENCE_SECONDS = 0.5  # for more than the least
_QUICK_SECONDS = 0.2
_LOST = ("FileNotFoundError", "ModuleNotFoundError")
_SLACK = 4  # a candidate that takes this many times as long as the original has begun to loop


class Runners(Protocol):
    @property
    def width(self) -> int: ...

    async def run(self, text: str, timeout: float, process: Process) -> Ending: ...


class DoesNotFail(Exception):
    def __init__(self, ending: Ending, runs: int) -> None:
        super().__init__(str(ending))
        self.runs = runs


class ScriptReduction:
    def __init__(
        self,
        runners: Runners,
        text: str,
        *,
        timeout: float,
        fresh: bool,
        save: Callable[[str], None],
        tell: Callable[[str], None],
        deadline: float = math.inf,
    ) -> None:
        """`save` is given every improvement. Raises `UserError` if the text does not parse."""
        self._runners, self._text, self._save = runners, text, save
        self._timeout, self._deadline = timeout, deadline
        self._process: Process = "fresh" if fresh else "forked"
        self._history = [Script.parse(text)]  # each simpler than the last
        self._tell = tell
        if "__freeze__" in Names(ast.parse(text)).undefined:  # it needs no import here
            self._text = self._history[0].text
        self._search: Search[Script] | None = None
        self._tried: dict[Hashable, int] = {}  # edits, and the hash of the text that they gave
        self._rejected: set[int] = set()
        self.runs, self.finished = 0, False

    def hurry(self) -> None:
        self._deadline = time.monotonic()
        if self._search:
            self._search.deadline = self._deadline

    async def reduce(self, wanted: Wanted) -> str:
        """The result has failed in a fresh process. Raises `DoesNotFail` and `UserError`."""
        self._failure = await self._establish(wanted)
        self._save(self._text)
        self._history = [self._history[0].guarding(self._failure.is_said_by)]
        ending = await self._run(self._history[0].text, self._process)
        if not self._failure.recurs_in(ending):
            raise UserError("it no longer fails without its comments and layout, or it is flaky")
        if self._process == "forked" and await self._gains_by_sharing(ending.seconds):
            self._process = "shared"
        while True:
            await self._shrink()
            best = self._history[-1]
            if self._process == "shared" and not await self._fails(best.text, "shared"):
                self._process, self._rejected = "forked", set()  # some candidate has spoiled it
                continue
            for text in dict.fromkeys((best.formatted, best.text)):
                if await self._always_fails(text):
                    self._save(text)
                    return text
            await self._fall_back()

    async def _establish(self, wanted: Wanted) -> Failure:
        first = await self._run(self._text, "fresh")
        if first.status is None:
            raise UserError(f"it does not end within {self._timeout:g} s; raise --timeout")
        self._usual_seconds = first.seconds
        failure = wanted.failure_in(first)
        if wanted.is_anything and any(line.startswith(_LOST) for line in first.last_words):
            raise UserError(
                f"in a scratch folder it {first}. Name its files in plain strings or by absolute "
                "paths; if this is the failure that you are after, say so with --err-msg"
            )
        if failure and not wanted.command:
            self._tell(f"Keeping this failure: it {first}")
        is_same = failure.recurs_in if failure else lambda ending: not wanted.failure_in(ending)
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

    async def _repeat(self, is_same: Callable[[Ending], bool], process: Process) -> list[bool]:
        results: list[bool] = []
        patience = time.monotonic() + _PATIENCE_SECONDS
        while len(results) < (_MOST_TRIES if time.monotonic() < patience else _LEAST_TRIES) - 1:
            if time.monotonic() > self._deadline:
                break
            results.append(is_same(await self._run(self._text, process)))
        return results

    async def _gains_by_sharing(self, forked_seconds: float) -> bool:
        """A JIT keeps its caches there."""
        if forked_seconds < _QUICK_SECONDS or time.monotonic() > self._deadline:
            return False
        await self._run(self._text, "shared")
        again = await self._run(self._text, "shared")
        return self._failure.recurs_in(again) and again.seconds < forked_seconds / 3

    async def _fall_back(self) -> None:
        """To the last that fails by itself: a warm run may have had what a fresh one lacks."""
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
        """Whole statements first, since each that goes takes many expressions with it."""
        problem = Problem(self._accepts, lambda s: s.text, lambda s: s.size, self._width)
        search = self._search = Search(problem, self._history[-1], self._deadline)
        coarse = [_remove_unused, _remove_statements, self._sweeping(blocks.unwrap)]
        coarse.append(self._sweeping(inlining.inline_functions))
        fine = (
            inlining.drop_parameters,
            inlining.inline_variables,
            expressions.shrink_together,
            blocks.drop_trimmings,
            expressions.simplify_expressions,
        )
        passes = [step for propose in fine for step in (self._sweeping(propose), _remove_unused)]
        last = self._sweeping(expressions.shrink_apart)
        self.finished = await search.settle(coarse) and await search.settle(
            [*passes, *coarse, last]
        )

    def _sweeping(self, propose: Propose) -> Callable[[Search[Script]], Awaitable[None]]:
        """An edit that failed is tried again only once the nodes that it touches differ."""

        def edit(changes: Changes, number: int, script: Script) -> Script | None:
            touched = (n for n in script.nodes if key(n) in changes)
            attempt = propose, number, frozenset(changes), tuple(map(ast.dump, touched))
            if self._tried.get(attempt) in self._rejected:
                return None
            if candidate := script.edited(changes):
                self._tried[attempt] = hash(candidate.text)
            return candidate

        def edits(script: Script) -> Iterator[Edit[Script]]:
            numbers: dict[Hashable, Iterator[int]] = {}
            for changes in propose(script):
                yield partial(edit, changes, next(numbers.setdefault(frozenset(changes), count())))

        return lambda search: search.sweep(edits)

    def _width(self) -> int:
        return self._runners.width

    async def _accepts(self, script: Script) -> bool:
        limit = 1 + (_SLACK + self._width()) * self._usual_seconds  # lanes may share a core
        fails = self._failure.recurs_in(await self._run(script.text, self._process, limit))
        if not fails:
            self._rejected.add(hash(script.text))
        elif script.size < self._history[-1].size:
            self._history.append(script)
            self._save(script.text)
        return fails

    async def _always_fails(self, text: str) -> bool:
        """In a fresh process; a quick script again and again, since a cut may have unseeded it."""
        patience = time.monotonic() + _PATIENCE_SECONDS
        for _ in range(_MOST_TRIES):
            if not await self._fails(text, "fresh"):
                return False
            if time.monotonic() > patience:
                break
        return True

    async def _fails(self, text: str, process: Process) -> bool:
        return self._failure.recurs_in(await self._run(text, process))

    async def _run(self, text: str, process: Process, limit: float = math.inf) -> Ending:
        self.runs += 1
        return await self._runners.run(text, min(self._timeout, limit), process)


async def _remove_unused(search: Search[Script]) -> None:
    """All at once. If one of them is needed, removing statements will find out which."""
    await search.attempt([lambda script: blocks.without(script, frozenset(blocks.unused(script)))])


async def _remove_statements(search: Search[Script]) -> None:
    for depth in takewhile(lambda depth: blocks.at_depth(search.best, depth), count()):
        await search.remove(partial(blocks.removable, depth=depth), blocks.without)
        await _remove_unused(search)
