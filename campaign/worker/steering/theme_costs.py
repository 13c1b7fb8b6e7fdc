"""Draw less often from the themes whose programs, or whose findings, take much time."""

import math
from collections import defaultdict

from tensorhunt.triage.oracle.verdicts import Verdict

_PRIOR_PROGRAMS = 6  # of average cost, with which every theme starts
_MEMORY = 0.99  # by which a theme's past counts less with each of its programs
# An investigation takes as long as so many programs. A wrong result is charged a third of that.
_FINDING_PROGRAMS, _WRONG_SHARE = 40, 1 / 3
_LEAST_FACTOR = 0.1


class ThemeCosts:
    """Learns what each theme of generated functions costs on one target.

    A theme's share of the time, its findings included, becomes its weight times the square root of
    what its programs cost. So cheap themes get more programs, and one that keeps failing in ways
    that are not recognized cannot fill the queue of findings.
    """

    def __init__(self) -> None:
        self._programs: dict[str, float] = defaultdict(float)
        self._seconds: dict[str, float] = defaultdict(float)
        self._findings: dict[str, float] = defaultdict(float)

    def count(self, theme: str, verdict: Verdict, *, is_finding: bool) -> None:
        if theme and verdict.seconds:
            finding = is_finding * (_WRONG_SHARE if verdict.kind.is_mismatch else 1)
            tables = self._programs, self._seconds, self._findings
            for table, amount in zip(tables, (1, verdict.seconds, finding), strict=True):
                table[theme] = _MEMORY * table[theme] + amount

    def factors(self) -> dict[str, float]:
        """Return the factor for each theme's weight. It is 1 at the average cost."""
        usual = sum(self._seconds.values()) / (sum(self._programs.values()) or 1)
        return {theme: self._factor(theme, usual) for theme in self._programs}

    def _factor(self, theme: str, usual_seconds: float) -> float:
        programs = self._programs[theme] + _PRIOR_PROGRAMS
        running = (self._seconds[theme] / usual_seconds + _PRIOR_PROGRAMS) / programs
        investigating = _FINDING_PROGRAMS * self._findings[theme] / programs
        return max(math.sqrt(running) / (running + investigating), _LEAST_FACTOR)
