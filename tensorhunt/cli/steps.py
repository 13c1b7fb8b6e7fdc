"""Tell the user what a long command is doing: after its first second, and then every few."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from tensorhunt.campaign.logs import log, steps

_FIRST_SECONDS, _LATER_SECONDS = 0.8, 5


class _LatestStep(logging.Handler):
    """Remembers the latest step that was logged."""

    text = ""  # empty while there is none, as when the command shows its progress itself

    def emit(self, record: logging.LogRecord) -> None:
        self.text = record.getMessage()


@contextmanager
def showing_steps(first: str) -> Iterator[None]:
    latest, ended = _LatestStep(), Event()

    def show() -> None:
        seconds = _FIRST_SECONDS
        while not ended.wait(seconds):
            if text := latest.text:
                log.info("%s ...", text)
            seconds = _LATER_SECONDS

    steps.addHandler(latest)
    steps.info(first)
    (thread := Thread(target=show, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        steps.removeHandler(latest)
