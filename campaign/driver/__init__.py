"""The driver, which keeps the workers busy with fuzzing tasks and investigations."""

import asyncio
import math
import time
import traceback
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from tensorhunt.campaign.cluster import UnfitNode, WorkerLost
from tensorhunt.campaign.config.schema import Config
from tensorhunt.campaign.driver.overview import why_unjudged
from tensorhunt.campaign.driver.repeatable import RepeatableScheduler
from tensorhunt.campaign.driver.schedule import Scheduler, TaskScheduler
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.driver.timetable import Timetable
from tensorhunt.campaign.driver.triage_queue import TriageQueue
from tensorhunt.campaign.driver.workers import WorkerHandle, WorkerPool
from tensorhunt.campaign.hooks import lost_abilities
from tensorhunt.campaign.logs import log
from tensorhunt.campaign.own_functions.judging import OwnFunction, cut_windows
from tensorhunt.campaign.own_functions.queue import Errand, OwnFunctions
from tensorhunt.campaign.worker.tasks import FuzzResult
from tensorhunt.compilers.sandbox import BrokenTarget
from tensorhunt.functions.case import FunctionCase
from tensorhunt.release import VERSION
from tensorhunt.triage.findings import Bug

_ROUND_SECONDS = 5  # between checkpoints, and between looks for room on the cluster
_SAVING_SECONDS = 60  # between the times that what has been learned is stored
_START_SECONDS = 75  # more for the first worker, where the cluster has a CPU free
_STUCK_SECONDS = 3600  # for one task; every compile in it has a limit of its own
_HOOKS_SECONDS = 60  # after which the hooks are tried even if no bug has been found
_MOST_FAILURES = 10  # of workers that had started; after these, none is replaced
_SETBACK_SECONDS = 5
_TICK_SECONDS = 0.1


class Driver:
    """Runs a campaign to the end of its budget: it gives each worker its next piece of work."""

    def __init__(
        self,
        config: Config,
        state: CampaignState,
        pool: WorkerPool,
        own: Sequence[FunctionCase] = (),
    ) -> None:
        self._config, self._state, self._pool = config, state, pool
        self.targets, self.queue = pool.targets, TriageQueue(config, state, pool)
        self._scheduler: Scheduler = (
            RepeatableScheduler(config, state, pool.targets)
            if config.repeatable
            else TaskScheduler(config, state)
        )
        self.own_functions = OwnFunctions(config, own, pool.targets, state.progress.own_functions)
        self.problems: dict[str, str] = {}  # why some worker cannot run a target, by label
        self.unfinished: list[Bug] = []  # after an interruption
        self.has_started = self.interrupted = self.time_is_up = False
        self.setback = ""  # the latest reason for which a worker had to wait
        self._tasks: set[asyncio.Task[None]] = set()
        self._hooks_tried: set[str] = set()  # labels
        self._fuzzed = self._waited = 0.0  # seconds, since this driver started
        self._failures = self._losses = 0

    def interrupt(self) -> None:
        self.interrupted = True

    @property
    def has_given_up(self) -> bool:
        return bool(self._failures) and not (self.time_is_up or self.interrupted)

    @property
    def mostly_waited(self) -> bool:
        """Whether setbacks, such as a full disk, have taken more of the time than hunting."""
        return self._waited > self._fuzzed

    def has_lost(self, label: str) -> bool:
        """Whether a target has been given up, and no worker is left that has it."""
        targets = (target for worker in self._pool.workers for target in worker.targets)
        return label in self.problems and all(target.label != label for target in targets)

    def why_idle(self, label: str) -> str:
        """Explain why a target has tested nothing."""
        workers = [w for w in self._pool.workers if label in (t.label for t in w.group.targets)]
        stats, problem = self._state.progress.stats[label], self.problems.get(label, "")
        if stats.programs:
            return "; ".join(filter(None, [why_unjudged(stats), problem or self.setback]))
        if cause := problem or self.setback:
            return cause
        if self.interrupted:
            return f"the campaign was stopped first; go on with --resume {self._state.journal.id}"
        if self._state.faults:
            return self._state.faults[0].strip().splitlines()[-1]
        if self._losses:
            return "its workers died before they had a result; see Ray's log"
        if all(worker.state == "starting" for worker in workers):
            return "Ray had no room for a worker; see `ray status`"
        return "the budget ended first; raise it"

    async def run(self) -> None:
        try:
            await self._keep_time()
        finally:
            for task in self._tasks:
                task.cancel()
            self._state.checkpoint()  # first, since a stopped job has only seconds left
            if self.interrupted:
                self.unfinished = self.queue.suspend()
            else:
                self.queue.close()
                self._state.checkpoint()
            self._scheduler.save()

    async def _keep_time(self) -> None:
        """Count the budget from the first worker's start, and end as the timetable says.

        While the autoscaler has yet to bring a group's first node, the others hunt uncounted.
        """
        now = next_round = saved = time.monotonic()
        end = now + self._pool.patience + (_START_SECONDS if self._pool.cpus >= 1 else 0)
        is_counting = False
        while not self.interrupted and now < end and not self._is_over():
            if now >= next_round:
                next_round = now + _ROUND_SECONDS
                self._state.checkpoint()
                self._start_workers()
                self._check_room()
            if now >= saved + _SAVING_SECONDS:
                saved = now
                self._scheduler.save()
            await asyncio.sleep(_TICK_SECONDS)
            for task in [task for task in self._tasks if task.done()]:
                self._tasks.remove(task)
                task.result()
            last, now = now, time.monotonic()
            if self.has_started:
                is_counting = is_counting or not self._pool.awaits_a_group
                self._state.progress.elapsed += now - last if is_counting else 0
                end = end if self.time_is_up else self._end(now)

    def _end(self, now: float) -> float:
        """Return when the campaign ends, or infinity while its budget lasts."""
        seconds = self._config.budget.time
        left = (seconds or math.inf) - self._state.progress.elapsed
        backlog = self.queue.backlog / max(len(self._pool.workers), 1)
        self._scheduler.is_winding_down = Timetable.of(seconds).is_winding_down(left, backlog)
        if left > 0 and not self._scheduler.is_done:
            return math.inf
        self.time_is_up = True
        is_abrupt = left > 0 or self._config.repeatable  # nothing has wound it down
        timetable = Timetable.afterwards(seconds) if is_abrupt else Timetable.of(seconds)
        if self._config.repeatable:  # it investigates only now, and must get through all findings
            now += max(left, 0)
        self.queue.hurry(now + timetable.last_reduction)
        return now + timetable.end

    def _is_over(self) -> bool:
        """Whether time is up and no worker is busy, or no worker is left that could test."""
        is_hopeless = not any(stats.tested for stats in self._state.progress.stats.values())
        patience = self._pool.patience if is_hopeless else math.inf
        states = {worker.state for worker in self._pool.workers if not worker.has_waited(patience)}
        return "working" not in states if self.time_is_up else states == {"retired"}

    def _start_workers(self) -> None:
        if not self.time_is_up:
            self._tasks |= {asyncio.create_task(self._serve(w)) for w in self._pool.fill()}

    def _check_room(self) -> None:
        for group in self._pool.groups:
            if any(w.has_no_room for w in self._pool.workers if w.group.gpus == group.gpus):
                labels = ", ".join(target.label for target in group.targets)
                wanted = f"1 CPU and {group.gpus:g} GPUs"
                log.warning(f"{labels}: a worker waits for a node with {wanted} free")

    async def _serve(self, worker: WorkerHandle) -> None:
        try:
            await self._ask_for_targets(worker)
            await self._keep_busy(worker)
        except WorkerLost:
            pass
        except UnfitNode as error:
            self.problems |= {target.label: str(error) for target in worker.group.targets}
            log.warning(str(error))
        except Exception as error:  # one odd node must not end a night
            self._state.record_fault(traceback.format_exc())
            self.problems |= {t.label: f"a worker failed: {error}" for t in worker.group.targets}
            self._failures += 1
            if worker.state == "working" and self._failures <= _MOST_FAILURES:
                worker.state = "lost"
        if worker.state != "lost":
            worker.state = "retired"
        elif not worker.has_given_way:
            self._losses += 1
            log.warning("a worker was lost; another takes its place where there is room")

    async def _keep_busy(self, worker: WorkerHandle) -> None:
        while worker.targets and worker.state == "working":
            share, reducing = self._config.reduce.share, self.queue.seconds
            spare = share * (self._fuzzed + reducing) - reducing
            is_late = self.time_is_up or self._scheduler.is_winding_down
            is_due = self.time_is_up or ((is_late or spare >= 0) and not self._config.repeatable)
            may_help = is_late or spare > self._config.reduce.time / 2
            if is_due and await self.queue.employ(worker, self._scheduler.cost, as_helper=may_help):
                continue
            if await self._try_hooks(worker):
                continue
            if self.time_is_up:
                return
            if await self._run_errand(worker):
                continue
            if self._is_too_late_to_hunt(worker):
                await asyncio.sleep(_TICK_SECONDS)
            else:
                await self._fuzz(worker)

    def _is_too_late_to_hunt(self, worker: WorkerHandle) -> bool:
        """Whether what a worker could find from now on would probably stay unconfirmed."""
        seconds = self._config.budget.time
        left = (seconds or math.inf) - self._state.progress.elapsed
        usual = min(self.queue.usual_seconds(target.label) for target in worker.targets)
        return Timetable.of(seconds).is_too_late_to_hunt(left, usual)

    async def _run_errand(self, worker: WorkerHandle) -> bool:
        """Have one function of the corpus cut and judged. Returns False if none is due here."""
        if not (errand := self.own_functions.take(worker.targets, self._fuzzed)):
            return False
        start, strict = time.monotonic(), replace(errand.trial, strict=self._config.oracle.strict)
        own = await asyncio.to_thread(OwnFunction.packed, strict)
        left: Errand | None = errand
        with suppress(BrokenTarget):
            if errand.windows:
                cut = await worker.perform(cut_windows, own, errand.windows)
                self._scheduler.add_windows(self.own_functions.new_windows(strict.case, *cut))
            is_done = not errand.needs_verdict or await self._judge(worker, errand, own)
            left = None if is_done else replace(errand, windows=0)
        self._fuzzed += (seconds := time.monotonic() - start)
        self.own_functions.seconds += seconds
        if left:  # fuzzing reports what is wrong with the worker, and another may do
            await self._fuzz(worker)
            self.own_functions.put_back(left)
        return True

    async def _judge(self, worker: WorkerHandle, errand: Errand, own: OwnFunction) -> bool:
        """Have a function of the corpus judged. Returns False if the worker cannot run it now."""
        verdict, result = await worker.call("judge_own_function", own)
        for label, stats in result.stats.items():
            self._state.progress.stats[label].add(stats)
            worker.versions |= {label: stats.version} if stats.versions else {}
        self._take_findings(result)
        if verdict:
            self.own_functions.settle(errand.trial, verdict)
        return bool(verdict) or not (result.setback or result.broken)

    async def _try_hooks(self, worker: WorkerHandle) -> bool:
        """Ask what one target has lost on its release. Returns False if none is due here.

        That takes a slow compiler seconds, so it waits for a warm sandbox and for the first bug.
        """
        progress = self._state.progress
        is_due = self._state.bugs or progress.elapsed > _HOOKS_SECONDS or self.time_is_up
        warm = (t for t in worker.targets if t.label in worker.versions.keys() - self._hooks_tried)
        if not (is_due and (target := next(warm, None))):
            return False
        self._hooks_tried.add(target.label)
        try:
            lost = await worker.perform(lost_abilities, target)
        except BrokenTarget:  # fuzzing reports that
            return True
        progress.stats[target.label].lost_abilities = lost
        for sentence in lost:
            log.warning("%s: %s", target.label, sentence)
        return True

    async def _ask_for_targets(self, worker: WorkerHandle) -> None:
        """Wait for a worker to start, and ask it which compilers its machine has."""
        wanted = [target for target in self._pool.targets if target.gpus in (0, worker.group.gpus)]
        try:
            missing = await worker.call("missing", wanted, VERSION)
        except WorkerLost as lost:
            why = str(lost).strip().rpartition("\n")[2]
            if not worker.has_given_way:
                self.problems |= {t.label: f"a worker died on start: {why}" for t in wanted}
            raise
        self.problems |= missing
        worker.available = [target for target in wanted if target.label not in missing]
        worker.targets = [target for target in worker.available if target in worker.group.targets]
        if not worker.targets:
            log.warning(missing[worker.group.targets[0].label])
        worker.state, self.has_started = "working", True
        log.debug("A worker has started for %s.", ", ".join(t.label for t in worker.targets))

    async def _fuzz(self, worker: WorkerHandle) -> None:
        task = self._scheduler.next_task(worker, self._pool.workers)
        if task is None:
            await asyncio.sleep(_TICK_SECONDS)
            return
        start = time.monotonic()
        try:
            with self._scheduler.promising(task):
                async with asyncio.timeout(_STUCK_SECONDS):
                    result = await worker.call("fuzz", task)
        except TimeoutError:
            log.warning(f"a worker that hunts in {task.lead.label} has not answered for an hour")
            worker.state = "lost"
            return
        finally:
            self._fuzzed += time.monotonic() - start
        worker.versions |= {label: s.version for label, s in result.stats.items() if s.versions}
        useless = self._scheduler.useless_targets(worker, task, result)
        self.problems |= useless
        self._note_retired(useless, result)
        for targets in (worker.targets, worker.available):
            targets[:] = [target for target in targets if target.label not in useless]
        for counted in self._scheduler.add_result(worker, task, result):
            self._take_findings(counted)
        for label, stats in self._state.progress.stats.items():
            if len(stats.versions) > 1:
                log.warning(f"the nodes differ in {label}: {stats.version}. All are hunted.")
        if result.setback:
            self.setback, self._waited = result.setback, self._waited + _SETBACK_SECONDS
            log.warning(f"{result.setback}. The worker waits, and tries again.")
            await asyncio.sleep(_SETBACK_SECONDS)

    def _note_retired(self, useless: Mapping[str, str], result: FuzzResult) -> None:
        """Keep which targets were given up, until a resumed campaign has tested them again."""
        retired = self._state.progress.retired
        for label, stats in result.stats.items():
            if stats.tested and label not in self.problems:
                retired.pop(label, None)
        retired |= useless

    def _take_findings(self, result: FuzzResult) -> None:
        for (bug_id, release), makers in result.known_hits.items():
            self._state.hits.count_bug(bug_id, release, makers)
        for symptom, finding in result.findings.items():
            self.queue.consider(finding, result.hits[symptom])
        for family in self._state.hits.crowded:
            log.warning(f"{family}: too many symptoms, so new ones are dropped; see `suppress`")
        for warning in result.warnings:
            log.warning(warning)
        if result.fault:
            self._state.record_fault(result.fault)
