"""The index that answers "which bug is this?". It is quick to import, for commands that list."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from tensorhunt.triage.cause import Cause
from tensorhunt.triage.fingerprint import are_one_bug


class BugIndex:
    """The known bugs, each with the signatures, symptoms and causes that identify it."""

    def __init__(self) -> None:
        self._signatures: dict[str, list[str]] = {}  # by bug, the oldest first
        self._symptoms: dict[str, set[str]] = defaultdict(set)
        self.causes: dict[Cause, str] = {}  # each with its bug; the dict only grows

    def add(
        self,
        bug: str,
        signatures: Iterable[str] = (),
        symptoms: Iterable[str] = (),
        causes: Iterable[Cause] = (),
    ) -> None:
        """Enter a bug under its id, or add to what is known of it."""
        self._signatures[bug] = list(dict.fromkeys([*self.signatures(bug), *signatures]))
        self._symptoms[bug].update(symptoms)
        for cause in causes:
            self.causes.setdefault(cause, bug)

    def signatures(self, bug: str) -> list[str]:
        return self._signatures.get(bug, [])

    def symptoms(self, bug: str) -> frozenset[str]:
        return frozenset(self._symptoms[bug])

    def matches(
        self, signatures: Collection[str], symptoms: Collection[str] = (), *, signed: bool = True
    ) -> list[str]:
        """List the bugs that a failure may be, the oldest first.

        A shared signature decides. Where one side is not signed yet, a shared symptom has to do.
        """
        known = self._signatures.items()
        return [bug for bug, own in known if are_one_bug(own, signatures)] or [
            bug
            for bug, own in known
            if not (signed and own) and not self._symptoms[bug].isdisjoint(symptoms)
        ]

    def named(self, start: str) -> list[str]:
        """List the bugs whose id starts like this, or else those with such a signature."""
        known = self._signatures.items()
        return [bug for bug, _ in known if bug.startswith(start)] or [
            bug for bug, own in known if any(signature.startswith(start) for signature in own)
        ]

    def causes_on(self, target: str) -> "BugIndex":
        """Copy the causes of one target, which is all that a worker needs to recognize bugs."""
        copy = BugIndex()
        copy.causes = {cause: bug for cause, bug in self.causes.items() if cause.target == target}
        return copy
