"""Describes how a script's run ended, and decides whether that is the wanted failure."""

import re
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# A traceback's header and frames. They quote source lines, so they may hold any text of the script.
_FRAMES = re.compile(r"(?:Exception Group )?Traceback \(most recent call last\):.*\n(?:[ \t].*\n)*")
_WARNING = re.compile(r"^\s|warning", re.IGNORECASE)  # a warning, or the source line it quotes
_GROUP_BOX = re.compile(r"(?m)^ +(?:\+(?:-\+)?-{8}.*\n|[+|] )")  # drawn around exception groups


@dataclass(frozen=True)
class MessageMatch:
    """Where a failure's message pattern matched in a script's output, and the text it matched."""

    pattern: re.Pattern[str]
    place: str  # a stream or an exception class
    text: str


@dataclass(frozen=True)
class ScriptOutcome:
    """The exit status, output and duration of one run of a user's script under reduction."""

    status: int | None  # negative for a signal; None if the run timed out
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0

    @property
    def exceptions(self) -> list[str]:
        """List the class and message of each printed exception, the uncaught one last."""
        return [text.strip() for text in self._stderr_between_frames[1:] if text.strip()]

    @property
    def _stderr_between_frames(self) -> list[str]:
        is_grouped = "Exception Group Traceback" in self.stderr
        return _FRAMES.split(_GROUP_BOX.sub("", self.stderr) if is_grouped else self.stderr)

    @property
    def last_error(self) -> list[str]:
        """Return at most one line: the uncaught exception, or else a message from `sys.exit`."""
        if self.exceptions:
            return self.exceptions[-1].splitlines()[:1]
        last = self.stderr.rstrip().splitlines()[-1:] if self.status == 1 else []
        return [line for line in last if not _WARNING.search(line)]

    def search(self, pattern: re.Pattern[str]) -> Iterator[MessageMatch]:
        """Yield the pattern's match in each exception and stream, the likeliest place first."""
        texts = [(re.split(r"[:\s]", text)[0], text) for text in reversed(self.exceptions)]
        stderr = "".join(self._stderr_between_frames)
        texts += [("stderr", stderr), ("stdout", self.stdout), ("traceback", self.stderr)]
        for place, text in texts:
            if found := pattern.search(text):
                yield MessageMatch(pattern, place, found[0])

    def __str__(self) -> str:
        if self.status is None:
            return "runs out of time"
        if self.status < 0:
            return f"is killed by {signal.Signals(-self.status).name}"
        return ": ".join([f"exits with status {self.status}", *self.last_error])[:240]


@dataclass(frozen=True)
class FailureSpec:
    """The failure that `reduce` must keep in a script: messages, a signal or a test command."""

    patterns: Sequence[re.Pattern[str]] = ()
    signal: int | None = None
    command: Sequence[str] = ()  # a test that gets the script's path and exits 0 for the failure
    is_loose: bool = False  # whether what the script compares and compiles may change

    @property
    def is_anything(self) -> bool:
        return not (self.patterns or self.signal or self.command)

    def failure_in(self, outcome: ScriptOutcome) -> "OriginalFailure | None":
        """Return the failure that an outcome shows, or None if it does not meet the conditions."""
        status, patterns = outcome.status, self.patterns
        if status is None or (self.signal and status != -self.signal):
            return None
        if status != 0 if self.command else status == 0 and not patterns:
            return None
        if self.is_anything:
            lines = map(re.escape, outcome.last_error)
            patterns = [re.compile(re.sub(r"0x\w+|\d+", r"\\w+", line)) for line in lines]
        messages = [found for one in patterns if (found := next(outcome.search(one), None))]
        if len(messages) < len(patterns):
            return None
        return OriginalFailure(status, messages, may_raise=bool(outcome.exceptions or self.command))


@dataclass(frozen=True)
class OriginalFailure:
    """How a user's script fails before reduction, which each smaller candidate must repeat."""

    status: int
    messages: Sequence[MessageMatch]
    may_raise: bool  # if False, a candidate that exits by an exception fails in another way

    def recurs_in(self, outcome: ScriptOutcome) -> bool:
        if outcome.status != self.status or (outcome.exceptions and not self.may_raise):
            return False
        return all(
            any(new.place == old.place for new in outcome.search(old.pattern))
            for old in self.messages
        )

    def is_message_in(self, literal: str) -> bool:
        """Tell whether a string literal holds a failure message, or the fixed part of one."""
        words = literal.strip()
        return any(
            message.pattern.search(literal) or (len(words) > 3 and words in message.text)
            for message in self.messages
        )
