"""Count what a compiler refuses, by its reason."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tensorhunt.triage.oracle.messages import normalized
from tensorhunt.triage.oracle.verdicts import Verdict

_MOST_REASONS, _MOST_FEATURES, _LENGTH = 200, 20, 300
_OTHERS = "other reasons, too many to keep apart"


@dataclass
class Refusal:
    """One reason for which a compiler has refused programs."""

    example: str  # what it said of the first
    programs: int = 0
    features: list[str] = field(default_factory=list)  # the first few that it declined

    def __str__(self) -> str:
        is_all_said = all(feature in self.example for feature in self.features)
        return self.example + ("" if is_all_said else f"; declined: {', '.join(self.features)}")


@dataclass
class Refusals:
    """The distinct refusals of one target. Beyond a limit, new reasons share one count."""

    by_reason: dict[str, Refusal] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.by_reason)

    @property
    def programs(self) -> int:
        return sum(refusal.programs for refusal in self.by_reason.values())

    def most_common(self) -> list[Refusal]:
        return sorted(self.by_reason.values(), key=lambda r: (-r.programs, r.example))

    def count(self, verdict: Verdict) -> None:
        example = " ".join(verdict.detail.split())[:_LENGTH]
        reason = normalized(verdict.failure) if verdict.failure else example
        self._add(reason, example, 1, verdict.declined)

    def update(self, other: "Refusals") -> None:
        for reason, refusal in other.by_reason.items():
            self._add(reason, refusal.example, refusal.programs, refusal.features)

    def _add(self, reason: str, example: str, programs: int, features: Iterable[str]) -> None:
        if reason not in self.by_reason and len(self.by_reason) >= _MOST_REASONS:
            reason = example = _OTHERS
        own = self.by_reason.setdefault(reason, Refusal(example))
        own.programs += programs
        own.features = list(dict.fromkeys([*own.features, *features]))[:_MOST_FEATURES]
