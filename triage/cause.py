"""The description by which a known bug is recognized in a larger case."""

from dataclasses import dataclass

from tensorhunt.triage.fingerprint import Fingerprint


@dataclass(frozen=True)
class Cause:
    """A known bug's fingerprint, and the target in whose failures it is looked for."""

    target: str  # its label
    fingerprint: Fingerprint
