"""Keep what campaigns have learned of one release of a compiler, in a file of bounded size."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import TypeAdapter

from tensorhunt.campaign.learning.sweep_place import SweepPlace
from tensorhunt.campaign.logs import log
from tensorhunt.campaign.worker.corpus import KEPT_PER_PASS
from tensorhunt.campaign.worker.tasks import KeptCase, Yield
from tensorhunt.compilers.trial import Target
from tensorhunt.graphs.errors import UserError

_MOST_CASES, _MOST_RELEASES, _MOST_TRIED = 300, 5, 1000
_REMEMBERED_SECONDS = 600  # older yields fade, so that they count for no more than this


@dataclass
class Lessons:
    """What is known of one release: its corpus, what it declines, what pays, what is swept."""

    cases: list[KeptCase] = field(default_factory=list)  # the oldest first
    unsupported: set[str] = field(default_factory=set)  # features
    yields: dict[str, Yield] = field(default_factory=dict)  # by generator
    tried: list[str] = field(default_factory=list)  # the ids of other releases' bugs
    sweep: SweepPlace = field(default_factory=SweepPlace)
    format: Literal[1] = 1

    def keep(self, new: KeptCase) -> bool:
        """Add a case if one of its passes has too few. The most dispensable one makes room.

        What descends from a user's function is not kept, so that it stays in its own campaign.
        """
        if new.case.cut_from:
            return False
        counts = Counter(name for kept in self.cases for name in kept.passes)
        is_there = any(kept.case.digest == new.case.digest for kept in self.cases)
        if is_there or all(counts[name] >= KEPT_PER_PASS for name in new.passes):
            return False
        if len(self.cases) >= _MOST_CASES:
            self.cases.remove(min(self.cases, key=lambda c: sum(counts[n] == 1 for n in c.passes)))
        self.cases.append(new)
        return True

    def covering(self, passes: Collection[str]) -> Iterator[KeptCase]:
        """Yield few cases that together have made these passes fire, the richest first."""
        left = set(passes).intersection(name for kept in self.cases for name in kept.passes)
        while left:
            yield (best := max(self.cases, key=lambda kept: len(left.intersection(kept.passes))))
            left.difference_update(best.passes)

    def add_yield(self, generator: str, reward: float, seconds: float) -> None:
        old = self.yields.get(generator, Yield())
        self.yields[generator] = Yield(old.reward + reward, old.seconds + seconds)


_LESSONS = TypeAdapter(Lessons)


class LessonFolder:
    """The stored lessons of one compiler on one kind of device, a file for each release."""

    def __init__(self, home: Path, target: Target) -> None:
        self._path = home / "learned" / quote(f"{target.name}-{target.device}", safe="")

    def exists(self) -> bool:
        return self._path.is_dir()

    def load(self, version: str) -> Lessons:
        """Read a release's lessons. A new one starts from the corpus and yields of the latest."""
        own = self._file(version)
        path = own if own.exists() else next(iter(self._newest_first()), None)
        if path is None:
            return Lessons()
        try:
            stored = _LESSONS.validate_python(json.loads(path.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError, UserError):
            log.warning("%s cannot be read, so what it held is learned anew", path)
            return Lessons()
        return stored if path == own else Lessons(stored.cases, yields=stored.yields)

    def save(self, version: str, lessons: Lessons) -> None:
        """Replace the release's file. Nothing in it is a result, so a failure costs only time."""
        seconds = sum(earned.seconds for earned in lessons.yields.values())
        fading = _REMEMBERED_SECONDS / max(seconds, _REMEMBERED_SECONDS)
        yields = {name: Yield(*(fading * x for x in own)) for name, own in lessons.yields.items()}
        stored = replace(lessons, yields=yields, tried=lessons.tried[-_MOST_TRIED:])
        draft = self._path / f"{os.getpid()}.part"
        try:
            self._path.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_text(json.dumps(_LESSONS.dump_python(stored), default=sorted))
                draft.replace(self._file(version))
            finally:
                draft.unlink(missing_ok=True)
            for old in self._newest_first()[_MOST_RELEASES:]:
                old.unlink()
        except OSError as error:
            log.warning("what was learned cannot be saved in %s: %s", self._path, error.strerror)

    def _file(self, version: str) -> Path:
        return self._path / f"{quote(version, safe='+')[:200]}.json"

    def _newest_first(self) -> list[Path]:
        return sorted(self._path.glob("*.json"), key=lambda path: -path.stat().st_mtime)
