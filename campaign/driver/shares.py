"""Share a campaign's time between its compilers, in favour of those that still show new bugs."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

from tensorhunt.triage.findings import Bug

_FLOOR = 0.5  # of an even share, which a compiler gets even if it shows nothing
_TRIAL_SECONDS = 180  # that every compiler has had before their shares differ
_WRONG_RESULT = 3  # what one is worth, in errors or crashes
_PRIOR = 1  # the worth of the bugs that a compiler is credited with in any case


class CompilerShares:
    """Counts each compiler's time against its share, which follows its recent rate of new bugs."""

    def __init__(self, bugs: Mapping[str, Bug]) -> None:
        """Follow `bugs`, which grows during the campaign. Those in it already count as old."""
        self._bugs, self._counted = bugs, len(bugs)
        self._seconds: dict[str, float] = defaultdict(float)
        self._found: dict[str, list[tuple[float, float]]] = defaultdict(list)  # when, and worth
        self.charged: dict[str, float] = defaultdict(float)  # seconds, divided by the share

    def charge(self, label: str, seconds: float) -> None:
        self._note_new_bugs()
        self._seconds[label] += seconds
        self.charged[label] += seconds / self.share(label)

    def share(self, label: str) -> float:
        """Return a compiler's share of the time, where 1 is an even one."""
        tried = [own for own, seconds in self._seconds.items() if seconds >= _TRIAL_SECONDS]
        if label not in tried:
            return 1
        return _FLOOR + (1 - _FLOOR) * len(tried) * self._rate(label) / sum(map(self._rate, tried))

    def _note_new_bugs(self) -> None:
        for bug in islice(self._bugs.values(), self._counted, None):
            if not bug.doubt:
                label = bug.trial.target.label
                worth = _WRONG_RESULT if bug.verdict.kind.is_mismatch else 1
                self._found[label].append((self._seconds[label], worth))
        self._counted = len(self._bugs)

    def _rate(self, label: str) -> float:
        """Count only the later half of its time, since its easy bugs all come at the start."""
        half = self._seconds[label] / 2
        return (_PRIOR + sum(worth for when, worth in self._found[label] if when > half)) / half
