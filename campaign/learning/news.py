"""The news that the driver passes on. Every worker gets all of it, so it is pickled only once."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tensorhunt.campaign.worker.tasks import News


@dataclass(frozen=True)
class PickledNews:
    """A stretch of the news, which is cheap to send and is unpickled when a worker reads it."""

    batches: Sequence[bytes]

    def __iter__(self) -> Iterator[News]:
        for batch in self.batches:
            yield from pickle.loads(batch)


class NewsFeed:
    """All the news of a campaign, in order. It only grows, so a worker is sent just the end."""

    def __init__(self) -> None:
        self._batches: list[bytes] = []
        self._latest: list[News] = []  # what no worker has been sent yet

    def add(self, items: Iterable[News]) -> None:
        self._latest += items

    def since(self, position: int) -> tuple[PickledNews, int]:
        """Return the news from a position on, and the position at which it ends. The first is 0."""
        if self._latest:
            self._batches.append(pickle.dumps(self._latest))
            self._latest = []
        return PickledNews(self._batches[position:]), len(self._batches)
