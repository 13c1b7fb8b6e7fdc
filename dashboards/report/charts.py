"""Turn a campaign's history into a few charts over time, for a template to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

WIDTH, HEIGHT = 300, 100  # pixels


@dataclass(frozen=True)
class Moment:
    """A campaign's totals at one second of its running time."""

    second: int
    bugs: int
    programs: int


@dataclass(frozen=True)
class Chart:
    """One line over time, scaled to `WIDTH` and `HEIGHT`."""

    title: str
    points: str  # the `points` attribute of an SVG polyline
    highest: float
    minutes: float


def charts(history: Sequence[Moment]) -> list[Chart]:
    """Chart the bugs, the programs, and the rate of programs until the last one was run."""
    last = next((n for n, m in enumerate(history) if m.programs == history[-1].programs), 0)
    hunting = history[: last + 1]
    rates = [
        (new.second, (new.programs - old.programs) / (new.second - old.second))
        for old, new in pairwise(hunting)
        if new.second > old.second
    ]
    series = {
        "Bugs": [(moment.second, float(moment.bugs)) for moment in history],
        "Programs": [(moment.second, float(moment.programs)) for moment in history],
        "Programs per second": rates,
    }
    return [_chart(title, values) for title, values in series.items() if len(values) > 1]


def _chart(title: str, values: Sequence[tuple[int, float]]) -> Chart:
    end, highest = max(values[-1][0], 1), max(value for _, value in values) or 1
    points = (f"{WIDTH * x / end:.1f},{HEIGHT * (1 - y / highest):.1f}" for x, y in values)
    return Chart(title, " ".join(points), highest, end / 60)
