"""Reduce a user's script, in processes here or on a Ray cluster."""

import ast
import asyncio
import re
import signal
import tokenize
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from campaign.home import make_folder
from graphs.errors import UserError
from reducers.script import ScriptReduction
from reducers.script.failure import Ending, Wanted
from reducers.script.neighbours import Neighbours
from reducers.script.running import Process, Runner, Setting
from reducers.script.source import Script

Lane = Callable[[str, float, Process], Awaitable[Ending]]

_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")
_MOST_BYTES = 2**22
_STOPS = (signal.SIGINT, signal.SIGTERM)
_START_SECONDS = 50
_MOST_LOSSES = 3  # of workers, to one candidate


@dataclass(frozen=True)
class Request:
    source: Path
    output: Path
    wanted: Wanted
    python: str | None
    timeout: float
    fresh: bool
    jobs: int | None  # None: one here, or one for each free CPU of the cluster
    address: str | None
    deadline: float


@dataclass(frozen=True)
class Result:
    text: str
    runs: int
    finished: bool


class _Lanes:
    def __init__(self, lanes: list[Lane]) -> None:
        self.width = len(lanes)
        self._free: asyncio.LifoQueue[Lane] = asyncio.LifoQueue()  # the warmest first
        for lane in lanes:
            self._free.put_nowait(lane)

    async def run(self, text: str, timeout: float, process: Process) -> Ending:
        lane = await self._free.get()
        try:
            return await lane(text, timeout, process)
        finally:
            self._free.put_nowait(lane)


def read_script(path: Path) -> str:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise UserError("it is larger than 4 MiB")
        with tokenize.open(path) as file:
            text = _CODING.sub(r"\1utf-8", file.read())  # as candidates and the result are written
        Script.parse(text)
    except (SyntaxError, UnicodeError, UserError) as error:
        raise UserError(f"{path}: {error}") from error
    return text


def reduce_script(
    request: Request, text: str, progress: Callable[[str], None], tell: Callable[[str], None]
) -> Result:
    """Ctrl-C ends it early, as the deadline does. Raises `DoesNotFail` and `UserError`."""
    source, output = request.source, request.output.resolve()
    if output.exists() and (not output.is_file() or output.samefile(source)):
        raise UserError(f"-o {request.output}: name a plain file other than the script itself")
    make_folder(output.parent, "choose another with -o")

    def save(best: str) -> None:
        draft = output.with_name(f".{output.name}.part")
        draft.write_text(best, encoding="utf-8")
        draft.replace(output)
        progress(best)

    async def reduced(lanes: list[Lane]) -> Result:
        settings = {"timeout": request.timeout, "deadline": request.deadline}
        fresh = request.fresh or bool(request.wanted.command)
        reduction = ScriptReduction(
            _Lanes(lanes), text, fresh=fresh, save=save, tell=tell, **settings
        )
        loop = asyncio.get_running_loop()

        def wind_up() -> None:
            reduction.hurry()
            tell("Stopping, once the result has been checked. A second Ctrl-C quits at once.")
            for number in _STOPS:
                loop.remove_signal_handler(number)

        for number in _STOPS:
            loop.add_signal_handler(number, wind_up)
        return Result(await reduction.reduce(request.wanted), reduction.runs, reduction.finished)

    tree = ast.parse(text)
    setting = Setting(
        source.name, Neighbours.of(source, tree), request.python, request.wanted.command
    )
    if request.address:
        shipped = replace(setting, neighbours=setting.neighbours.packed(tree))
        place = _on_cluster(request.address, shipped, request.jobs)
    else:
        place = _here(setting, request.jobs or 1)
    with place as lanes:
        return asyncio.run(reduced(lanes))


@contextmanager
def _here(setting: Setting, jobs: int) -> Iterator[list[Lane]]:
    with ThreadPoolExecutor(jobs) as threads, ExitStack() as stack:

        async def lane(runner: Runner, text: str, timeout: float, process: Process) -> Ending:
            return await asyncio.wrap_future(threads.submit(runner.run, text, timeout, process))

        runners = [Runner(setting) for _ in range(jobs)]
        for runner in runners:
            stack.callback(runner.close)
        yield [partial(lane, runner) for runner in runners]


@contextmanager
def _on_cluster(address: str, setting: Setting, jobs: int | None) -> Iterator[list[Lane]]:
    from campaign.cluster import connect
    from campaign.staff import WorkerLost

    with connect(None if address == "local" else address) as cluster:
        free = max(int(cluster.free()[0]), 1)
        actors = [cluster.start(Runner, setting) for _ in range(min(jobs or free, free))]

        async def lane(number: int, text: str, timeout: float, process: Process) -> Ending:
            for _ in range(_MOST_LOSSES):
                try:
                    async with asyncio.timeout(2 * timeout + _START_SECONDS):
                        ending: Ending = await actors[number].call("run", text, timeout, process)
                        return ending
                except WorkerLost:
                    actors[number] = cluster.start(Runner, setting)
                except TimeoutError:
                    raise UserError("Ray has no room for a worker; see `ray status`") from None
            return Ending(None)

        async def close() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(5):
                    await asyncio.gather(*(a.call("close") for a in actors), return_exceptions=True)

        try:
            yield [partial(lane, number) for number in range(len(actors))]
        finally:
            asyncio.run(close())
