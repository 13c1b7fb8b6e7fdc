"""How a script ended, and whether that is the failure that we are after."""

import re
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# The header and the frames, which quote source lines and so may hold any text of the script.
_FRAMES = re.compile(
    r"(?m)^(?:\x1b\[[\d;]*m)*Traceback \(most recent call last\):.*\n(?:[ \t].*\n)*"
)


@dataclass(frozen=True)
class Ending:
    status: int | None  # negative for a signal; None if it ran out of time
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0

    @property
    def exceptions(self) -> list[str]:
        """Each as its class and message, the uncaught one last."""
        return [text.strip() for text in _FRAMES.split(self.stderr)[1:] if text.strip()]

    def texts(self) -> Iterator[tuple[str, str]]:
        """Places and what was written there, the one closest to the failure first."""
        for text in reversed(self.exceptions):
            yield re.split(r"[:\s]", text, maxsplit=1)[0], text
        yield "stderr", _FRAMES.sub("", self.stderr)
        yield "stdout", self.stdout
        yield "traceback", self.stderr

    def __str__(self) -> str:
        if self.status is None:
            return "runs out of time"
        if self.status < 0:
            return f"is killed by {signal.Signals(-self.status).name}"
        last = (text.splitlines()[0][:200] for text in self.exceptions[-1:])
        return ": ".join([f"exits with status {self.status}", *last])


@dataclass(frozen=True)
class Wanted:
    """All that is given must hold. If nothing is, any failure will do."""

    patterns: Sequence[re.Pattern[str]] = ()
    signal: int | None = None
    command: Sequence[str] = ()  # it gets the script's path, and exits 0 for the failure

    def failure_in(self, ending: Ending) -> "Failure | None":
        status, patterns = ending.status, self.patterns
        if status is None or (self.signal and status != -self.signal):
            return None
        if status != 0 if self.command else status == 0 and not patterns:
            return None
        if not (patterns or self.signal or self.command):
            lines = (text.splitlines()[0] for text in ending.exceptions[-1:])
            patterns = [re.compile(re.sub(r"0x\w+|\d+", r"\\w+", re.escape(s))) for s in lines]
        places = [next((p for p, t in ending.texts() if one.search(t)), None) for one in patterns]
        return None if None in places else Failure(status, list(zip(patterns, places, strict=True)))


@dataclass(frozen=True)
class Failure:
    status: int
    messages: Sequence[tuple[re.Pattern[str], str | None]]  # and where the original gave each

    def recurs_in(self, ending: Ending) -> bool:
        return ending.status == self.status and all(
            any(place == wanted and pattern.search(text) for place, text in ending.texts())
            for pattern, wanted in self.messages
        )

    def is_said_by(self, literal: str) -> bool:
        """Also where the literal is the fixed part of a formatted message."""
        words = literal.strip()
        return any(
            pattern.search(literal) or (len(words) > 3 and re.escape(words) in pattern.pattern)
            for pattern, _ in self.messages
        )
