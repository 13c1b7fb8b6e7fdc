"""Send the log to the terminal, and to a file for each campaign."""

import logging
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tensorhunt.dashboards.store.location import redacted

if TYPE_CHECKING:
    from rich.console import Console

log = logging.getLogger("tensorhunt")
steps = logging.getLogger("tensorhunt.steps")  # a check's progress; `cli/steps.py` samples it
steps.propagate = False


@cache
def console(*, stderr: bool) -> "Console":
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 160
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, width=width)


class _TerminalHandler(logging.Handler):
    """Prints log records on stderr, above any live table. A record may bring its own `text`."""

    def emit(self, record: logging.LogRecord) -> None:
        from tensorhunt.dashboards.table.terminal import printable

        text = getattr(record, "text", None) or printable(record.msg)
        if record.levelno >= logging.ERROR:
            text = printable("error: ", "red") + text
        elif record.levelno >= logging.WARNING:
            text = printable("warning: ", "yellow") + text
        try:
            style = "dim" if record.levelno < logging.INFO else None
            console(stderr=True).print(text, style=style, soft_wrap=True)
        except OSError:  # stderr is on a full disk
            self.handleError(record)


def log_to_terminal(*, verbose: bool) -> None:
    """Show progress and warnings, and with `verbose` every step. A warning is given only once."""
    warned: set[str] = set()

    def redact_unless_repeated(record: logging.LogRecord) -> bool:
        record.msg, record.args = redacted(record.getMessage()), ()
        is_repeated = record.msg in warned and record.levelno < logging.ERROR
        if record.levelno >= logging.WARNING:
            warned.add(record.msg)
        return not is_repeated

    logging.raiseExceptions = False  # a full disk must not end a campaign
    log.setLevel(logging.DEBUG)
    log.propagate = False
    log.addFilter(redact_unless_repeated)
    log.addHandler(_TerminalHandler(logging.DEBUG if verbose else logging.INFO))


def log_to_file(path: Path) -> None:
    """Append every record to a file. At 10 MB it is renamed, and one such older file is kept."""
    from logging.handlers import RotatingFileHandler

    handler = RotatingFileHandler(
        path, maxBytes=10**7, backupCount=1, encoding="utf-8", errors="backslashreplace", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)-7s %(message)s"))
    log.addHandler(handler)
