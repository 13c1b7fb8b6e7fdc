"""A worker generates, rewrites, runs and judges on its own. It knows nothing of Ray."""

import platform
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from random import Random
from typing import Any

from campaign.config import Config
from campaign.feedback import Corpus
from campaign.hunter import Hunter
from campaign.slices import Blame, Harvest, Slice, Support, Turn
from campaign.supply import Batch, Bounded, Supply
from compilers.registry import why_missing
from compilers.trial import Target
from generators import all_generators
from generators.growth import draw_opset
from graphs.case import Case
from triage.bench import Bench
from triage.known import Cause

_VARIANTS_SHARE = 0.25  # of a target's time, for making and running them
_THRIFTY_SHARE = 0.15  # of a generator's time; it spends more only beside a quick compiler


class Worker:
    def __init__(self, config: Config, seeds: Sequence[Case] = ()) -> None:
        self._config = config
        self._bench = Bench(strict=config.oracle.strict)
        self._corpus = Corpus(Random(config.seed), seeds)
        self._hunters: dict[str, Hunter] = {}
        self._known: dict[Cause, str] = {}
        self._unheard: dict[str, list[Support]] = defaultdict(list)

    def missing(self, targets: Sequence[Target], release: str) -> dict[str, str]:
        """The targets that this machine lacks, and why. `release` is the driver's tensorhunt."""
        problem = ""
        if (own := version("tensorhunt")) != release:
            problem = f"{platform.node()} has tensorhunt {own}; install {release} there too"
        elif lacking := self._config.generators.keys() - all_generators().keys():
            problem = f"{platform.node()} lacks the plug-in of the generator {min(lacking)}"
        return {t.label: why for t in targets if (why := problem or why_missing(t))}

    def perform(
        self, task: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        return task(self._bench, *args, **kwargs)

    def close(self) -> None:
        self._bench.close()

    def hunt(self, work: Slice) -> Harvest:
        harvest = Harvest()
        turn = Turn(work, Random(work.seed), self._known, harvest)
        self._hear(turn)  # it starts the sandboxes, which can take longer than a slice
        deadline = time.monotonic() + work.seconds
        while time.monotonic() < deadline and harvest.cases < work.cases:
            if harvest.broken or harvest.setback:
                break
            try:
                self._hunt_once(turn)
            except Exception:  # one odd graph must not end a night; the driver reports it
                harvest.fault = traceback.format_exc()
        harvest.news = [fact for hunter in self._hunters.values() for fact in hunter.tell()]
        return harvest

    def _hear(self, turn: Turn) -> None:
        """Facts about a target wait until it runs here, since only then is its release known."""
        for fact in turn.work.news:
            if isinstance(fact, Blame):
                self._known[fact.cause] = fact.bug
            else:
                self._unheard[fact.label].append(fact)
        for target in (turn.work.lead, *turn.work.followers):
            with self._hunter(target).charging(turn):
                self._hunter(target).hear(self._unheard[target.label])
                del self._unheard[target.label]

    def _hunt_once(self, turn: Turn) -> None:
        """One generator's batch on every target, and then variants of what passed."""
        work, rng = turn.work, turn.rng
        lead, *_ = hunters = [self._hunter(target) for target in (work.lead, *work.followers)]
        name, steered = lead.allotment.next(), lead.steering.is_on
        scope = lead.scope(steered, self._corpus.parents(work.bugs), draw_opset(rng))
        thrifty = lead.allotment.share_of(making := f"making {name}", name) > _THRIFTY_SHARE
        supply = Supply(rng, scope, self._bench.strict, thrifty)
        with lead.timing(turn, name):
            batch: Batch = ()
            with lead.charging(turn), lead.allotment.part(making):
                batch = self._fresh(turn, lead, name, supply)
            passed = [hunter.run(turn, batch, supply, steered) for hunter in hunters]
        if not self._config.rewrite.enabled or not lead.allotment.is_within(
            _VARIANTS_SHARE, "rewriting", "variants"
        ):
            return
        parents: dict[Bounded, Bounded] = {}
        with lead.timing(turn, "rewriting"), lead.charging(turn):
            for first in rng.sample(passed[0], len(passed[0])):
                if len(parents) < lead.pack_size:
                    parents |= dict.fromkeys(supply.variants(first), first)
        with lead.timing(turn, "variants"):
            for hunter, good in zip(hunters, passed, strict=True):
                hunter.run(turn, [v for v in parents if parents[v] in good], supply, steered)

    def _fresh(self, turn: Turn, lead: Hunter, name: str, supply: Supply) -> Batch:
        if not supply.scope.dtypes:  # the compiler has none of those that the config allows
            return ()
        size = int(min(lead.pack_size, turn.work.cases - turn.harvest.cases))
        batch: list[Bounded] = []
        for _ in range(2 * size):
            if len(batch) < size and (made := supply.fresh(all_generators()[name])):
                batch += made
                if name == "nnsmith":  # one solve, many cases
                    self._corpus.add(made[0].case)
        del batch[size:]
        turn.harvest.cases += len(batch)
        lead.steering.made(len(batch) or 1)  # steering may leave nothing to make
        return batch

    def _hunter(self, target: Target) -> Hunter:
        if target.label not in self._hunters:
            self._hunters[target.label] = Hunter(target, self._config, self._bench, self._corpus)
        return self._hunters[target.label]
