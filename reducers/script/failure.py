"""How a script ended, and whether that is the failure that we are after."""

import re
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# The header and the frames, which quote source lines and so may hold any text of the script.
_FRAMES = re.compile(r"(?:Exception Group )?Traceback \(most recent call last\):.*\n(?:[ \t].*\n)*")
_WARNING = re.compile(r"^\s|warning", re.IGNORECASE)  # or the source line that one quotes
_GROUPING = re.compile(r"(?m)^ +(?:\+(?:-\+)?-{8}.*\n|[+|] )")  # the box around an exception group


@dataclass(frozen=True)
class Ending:
    status: int | None  # negative for a signal; None if it ran out of time
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0

    @property
    def exceptions(self) -> list[str]:
        """Each as its class and message, the uncaught one last."""
        return [text.strip() for text in self._between_frames[1:] if text.strip()]

    @property
    def _between_frames(self) -> list[str]:
        is_grouped = "Exception Group Traceback" in self.stderr
        return _FRAMES.split(_GROUPING.sub("", self.stderr) if is_grouped else self.stderr)

    @property
    def last_words(self) -> list[str]:
        """The uncaught exception, or else what `sys.exit` may have written; at most one line."""
        if self.exceptions:
            return self.exceptions[-1].splitlines()[:1]
        last = self.stderr.rstrip().splitlines()[-1:] if self.status == 1 else []
        return [line for line in last if not _WARNING.search(line)]

    def texts(self) -> Iterator[tuple[str, str]]:
        """Places and what was written there, the one closest to the failure first."""
        for text in reversed(self.exceptions):
            yield re.split(r"[:\s]", text, maxsplit=1)[0], text
        yield "stderr", "".join(self._between_frames)
        yield "stdout", self.stdout
        yield "traceback", self.stderr

    def __str__(self) -> str:
        if self.status is None:
            return "runs out of time"
        if self.status < 0:
            return f"is killed by {signal.Signals(-self.status).name}"
        return ": ".join([f"exits with status {self.status}", *self.last_words])[:240]


@dataclass(frozen=True)
class Wanted:
    """All that is given must hold. If nothing is, any failure will do."""

    patterns: Sequence[re.Pattern[str]] = ()
    signal: int | None = None
    command: Sequence[str] = ()  # it gets the script's path, and exits 0 for the failure

    @property
    def is_anything(self) -> bool:
        return not (self.patterns or self.signal or self.command)

    def failure_in(self, ending: Ending) -> "Failure | None":
        status, patterns = ending.status, self.patterns
        if status is None or (self.signal and status != -self.signal):
            return None
        if status != 0 if self.command else status == 0 and not patterns:
            return None
        if self.is_anything:
            lines = map(re.escape, ending.last_words)
            patterns = [re.compile(re.sub(r"0x\w+|\d+", r"\\w+", line)) for line in lines]
        messages = [found for one in patterns if (found := Message.first(one, ending))]
        may_raise = bool(ending.exceptions or self.command)
        return Failure(status, messages, may_raise) if len(messages) == len(patterns) else None


@dataclass(frozen=True)
class Message:
    pattern: re.Pattern[str]
    place: str  # where the original gave it
    text: str  # and in which words

    @staticmethod
    def first(pattern: re.Pattern[str], ending: Ending) -> "Message | None":
        matches = ((place, pattern.search(text)) for place, text in ending.texts())
        return next((Message(pattern, place, found[0]) for place, found in matches if found), None)

    def is_in(self, ending: Ending) -> bool:
        return any(at == self.place and self.pattern.search(text) for at, text in ending.texts())


@dataclass(frozen=True)
class Failure:
    status: int
    messages: Sequence[Message]
    may_raise: bool  # if the original did not, a broken candidate's status 1 is another failure

    def recurs_in(self, ending: Ending) -> bool:
        return (
            ending.status == self.status
            and (self.may_raise or not ending.exceptions)
            and all(message.is_in(ending) for message in self.messages)
        )

    def is_said_by(self, literal: str) -> bool:
        """Also where the literal is the fixed part of a formatted message."""
        words = literal.strip()
        return any(
            message.pattern.search(literal) or (len(words) > 3 and words in message.text)
            for message in self.messages
        )
