"""Show how far a reduction has got, and let the user stop it. Graphs and scripts share this."""

import asyncio
import math
import signal
import time
from collections.abc import Callable

from tensorhunt.campaign.logs import log
from tensorhunt.graphs.wording import counted

_LINE_SECONDS = 5
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class ReductionProgress:
    """Logs the size of a reduction's best result so far, at most once in a few seconds."""

    def __init__(self, unit: str) -> None:
        self._unit, self._logged, self._size = unit, time.monotonic(), math.inf

    def __call__(self, size: int) -> None:
        if size < self._size and time.monotonic() - self._logged > _LINE_SECONDS:
            self._logged, self._size = time.monotonic(), size
            log.info("Down to %s", counted(size, self._unit))


def on_interrupt(wind_up: Callable[[], None]) -> None:
    """Make the first Ctrl-C end a reduction in good order. Call this inside its event loop."""
    loop = asyncio.get_running_loop()

    def stop() -> None:
        wind_up()
        log.info("Stopping, once the result has been checked. A second Ctrl-C quits at once.")
        for number in _STOP_SIGNALS:
            loop.remove_signal_handler(number)

    for number in _STOP_SIGNALS:
        loop.add_signal_handler(number, stop)
