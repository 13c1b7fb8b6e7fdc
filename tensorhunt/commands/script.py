"""Reduce a user's script, in processes here or on a Ray cluster."""

import ast
import asyncio
import re
import tokenize
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from tensorhunt.campaign.home import make_folder
from tensorhunt.campaign.logs import log
from tensorhunt.commands.progress import ReductionProgress, on_interrupt
from tensorhunt.functions.nearby import named_files, nearby_files
from tensorhunt.graphs.errors import UserError
from tensorhunt.reducers.pool import ExecutorPool, local_pool
from tensorhunt.reducers.script import ScriptReduction
from tensorhunt.reducers.script.controls import compilers_in
from tensorhunt.reducers.script.failure import FailureSpec, ScriptOutcome
from tensorhunt.reducers.script.running import Neighbours, ScriptEnvironment, ScriptExecutor
from tensorhunt.reducers.script.source import Script

_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")
_FUNCTION_COMPILERS = {"torch.compile": "inductor", "jax.jit": "xla"}
_MOST_BYTES = 2**22
_FEW_FILES = 16
_START_SECONDS = 50
_MOST_LOSSES = 3  # a candidate that has killed this many workers counts as timed out


@dataclass(frozen=True)
class ScriptRequest:
    """A request to reduce a script: the failure to keep, and where and how to run candidates."""

    source: Path
    output: Path
    failure: FailureSpec
    python: str | None
    timeout: float
    fresh: bool  # whether every candidate gets a new interpreter
    jobs: int | None  # None stands for one here, or one for each free CPU of the cluster
    address: str | None
    deadline: float


def read_script(path: Path) -> str:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise UserError("it is larger than 4 MiB")
        with tokenize.open(path) as file:
            text = _CODING.sub(r"\1utf-8", file.read())  # candidates are written in UTF-8
        Script.parse(text)
    except (SyntaxError, UnicodeError, UserError) as error:
        raise UserError(f"{path}: {error}") from error
    return text


def function_compiler(text: str) -> str | None:
    """Name our compiler that could take the script's compiled function as a function case."""
    used = compilers_in(Script.parse(text))
    return next((_FUNCTION_COMPILERS[name] for name in used if name in _FUNCTION_COMPILERS), None)


def reduce_script(request: ScriptRequest, text: str) -> tuple[str, ScriptReduction]:
    """Return the reduced text, and the finished reduction. Raises `DoesNotFail` and `UserError`."""
    source, output, failure = request.source, request.output.resolve(), request.failure
    if output.exists() and (not output.is_file() or output.samefile(source)):
        raise UserError(f"-o {request.output}: name a plain file other than the script itself")
    make_folder(output.parent, "choose another with -o")

    def save(best: str) -> None:
        draft = output.with_name(f".{output.name}.part")
        draft.write_text(best, encoding="utf-8")
        draft.replace(output)

    async def run(pool: ExecutorPool[ScriptExecutor]) -> tuple[str, ScriptReduction]:
        fresh, progress = request.fresh or bool(failure.command), ReductionProgress("line")
        reduction = ScriptReduction(pool, text, request.timeout, save, progress, fresh=fresh)
        reduction.hurry(request.deadline)
        on_interrupt(partial(reduction.hurry, 0))
        return await reduction.reduce(failure), reduction

    with _pool_for(request, text) as pool:
        return asyncio.run(run(pool))


def _pool_for(
    request: ScriptRequest, text: str
) -> AbstractContextManager[ExecutorPool[ScriptExecutor]]:
    source, wanted = request.source, request.failure
    beside = Neighbours(source.absolute().parent)
    environment = ScriptEnvironment(
        source.name, beside, request.python, wanted.command, wanted.patterns
    )
    environment = replace(environment, neighbours=_neighbours(request, text, environment))
    if not request.address:
        return local_pool(partial(ScriptExecutor, environment), request.jobs or 1)
    return _cluster_pool(request, environment)


def _neighbours(request: ScriptRequest, text: str, environment: ScriptEnvironment) -> Neighbours:
    """Run the script once to see which files it reads. Only those are copied, or sent anywhere."""
    source, tree, beside = request.source, ast.parse(text), environment.neighbours
    named = named_files(source, tree)
    if not request.address and len(named) <= _FEW_FILES:  # copying these costs less than a run
        return replace(beside, data=sorted(named))
    from tensorhunt.compilers.sandbox.reading import ReadsTooMuch, files_read  # a slow import

    nearby = nearby_files(source, tree)
    with closing(ScriptExecutor(environment)) as executor:
        try:
            read = files_read(nearby, partial(executor.run, text, request.timeout, "fresh"))
        except ReadsTooMuch as error:
            if request.address:
                raise UserError(f"{source}: {error}") from None
            return replace(beside, data=sorted(named))
    if not request.address:
        return replace(beside, data=sorted(named.intersection(read)))
    log.info("Files that go to the cluster with the script: %s", ", ".join(read) or "none")
    shipped = {name: nearby[name].read_bytes() for name in read}
    return replace(beside, data=sorted(named.intersection(read)), shipped=shipped)


@contextmanager
def _cluster_pool(
    request: ScriptRequest, environment: ScriptEnvironment
) -> Iterator[ExecutorPool[ScriptExecutor]]:
    from tensorhunt.campaign.cluster import WorkerLost, connect  # a slow import

    with connect(None if request.address == "local" else request.address) as cluster:
        free = max(int(cluster.free()[0]), 1)
        start = partial(cluster.start, ScriptExecutor, environment)
        actors = [start() for _ in range(min(request.jobs or free, free))]

        async def lane(number: int, method: Callable[..., Any], *args: Any) -> Any:
            for _ in range(_MOST_LOSSES):
                try:
                    async with asyncio.timeout(2 * request.timeout + _START_SECONDS):
                        return await actors[number].call(method.__name__, *args)
                except WorkerLost:
                    actors[number] = start()
                except TimeoutError:
                    raise UserError("Ray has no room for a worker; see `ray status`") from None
            return ScriptOutcome(None)

        async def close() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(5):
                    await asyncio.gather(*(a.call("close") for a in actors), return_exceptions=True)

        try:
            yield ExecutorPool(partial(lane, number) for number in range(len(actors)))
        finally:
            asyncio.run(close())
