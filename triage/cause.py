"""The description by which a known bug is recognized in a larger case."""

from dataclasses import dataclass

from tensorhunt.graphs.patterns import Pattern


@dataclass(frozen=True)
class Cause:
    """One known way to trigger a bug, by which it is recognized inside a larger failing case."""

    target: str  # its label
    pattern: Pattern
    complaint: str
    culprit: tuple[str, ...]
    traits: tuple[str, ...]
    form: str = "graph"
    trigger: str = ""  # the key of its trigger, where that tells the faults of one pass apart
