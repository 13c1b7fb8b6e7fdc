"""Bugs as the rows of a table, which can be filtered and ordered."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from tensorhunt.dashboards.statuses import OPEN, SET_ASIDE
from tensorhunt.graphs.wording import counted

VERDICTS = ("wrong", "crash", "timeout", "error", "imprecise")  # the most serious first
PRIORITIES = ("1", "2", "3", "4")
_RANKINGS = {
    "wrong": (2, "a silent wrong result, on an ordinary program with default settings"),
    "timeout": (3, "it hangs on a valid program"),
    "error": (3, "it raises an error on a valid program"),
    "imprecise": (4, "its result is only a little off"),
}
_SILENT = ("wrong", "imprecise")
_TRIGGER_COST = 4  # a bug that needs a special condition must have so many times the hits to rank
_UNLISTED = ("degenerate", "run", "is_excused", "minimal", "only_aliasing", "chosen_priority")


@dataclass(frozen=True)
class Row:
    """One bug, as the lists of `tensorhunt bugs` and `tensorhunt run` show it."""

    id: str
    compiler: str
    version: str  # that it was found in
    verdict: str
    title: str
    ops: Sequence[str]
    nodes: int
    culprit: Sequence[str]
    hits: int
    status: str
    disputed: bool
    doubt: str
    needs_options: Sequence[str] = ()  # without which the compiler does not have the bug
    form: str = "graph"
    stage: str = ""
    trigger: str = ""
    degenerate: bool = False  # whether it needs empty tensors, sizes of 1 or extreme values
    family: str = ""
    upstream: str = ""  # the address of its report
    run: str = ""  # in MLflow
    new: bool | None = None  # whether a campaign was the first to find it; None outside campaigns
    label: str = ""  # of the target that it was found on
    builds: Mapping[str, bool | None] = field(default_factory=dict)  # which fail, with `against`
    shared_with: Mapping[str, bool | None] = field(default_factory=dict)  # a counterpart, by name
    interpreted: str = ""  # the architecture of the GPU that an interpreter has stood in for
    on_gpu: Mapping[str, Any] | None = None  # what a real one has made of it
    is_excused: bool = False  # whether a baseline, `against` or a dispute lets it pass a gate
    site: Mapping[str, Any] | None = None  # in the compiler's code, as `bug.json` has it
    minimal: bool = True  # whether its reduction ran to the end
    only_aliasing: bool = False  # whether all values are right, and only shared memory differs
    real_program: bool = False  # whether a user's program, or a case made from one, has hit it
    chosen_priority: int = 0  # that a person has set in MLflow

    @staticmethod
    def of(summary: Mapping[str, Any], **known: Any) -> "Row":
        """Make a row from the content of `bug.json` and from what only the store knows."""
        stored = (f.name for f in fields(Row) if f.name in summary)
        derived = {"label": summary["compiler"], "only_aliasing": is_only_aliasing(summary)}
        return Row(**derived | {key: summary[key] for key in stored} | known)

    @property
    def fails_the_gate(self) -> bool:
        """Whether it makes a campaign with `fail_on_new` fail."""
        return bool(self.new or self.status == "regressed") and not (self.doubt or self.is_excused)

    @property
    def place(self) -> str:
        """The compiler, with its label if that is another word."""
        is_plain = self.label in ("", self.compiler)
        return self.compiler if is_plain else f"{self.compiler} ({self.label})"

    @property
    def standing(self) -> str:
        """The status, or "known" for a new bug that an earlier campaign has found."""
        return "known" if self.new is False and self.status == "new" else self.status

    @property
    def site_text(self) -> str:
        """The site in words, or nothing if none is known."""
        return site_text(self.site)

    @property
    def is_reported(self) -> bool:
        return self.status == "reported" or self.upstream.startswith(("https://", "http://"))

    @property
    def priority(self) -> int:
        """From 1, the worst, to 4."""
        return self.chosen_priority or self._ranking[0]

    @property
    def priority_reason(self) -> str:
        own, reason = self._ranking
        return reason if own == self.priority else f"{reason}; a person has changed it from {own}"

    @property
    def _ranking(self) -> tuple[int, str]:
        if self.disputed:
            return 4, "the specification leaves its result open"
        if self.needs_options:
            return 4, "it needs an optional setting"
        if self.verdict == "crash":
            return 1, "the process dies, which may be a memory fault"
        if self.degenerate:
            return 4, "it needs a degenerate case"
        return _RANKINGS[self.verdict]

    @property
    def rank_reason(self) -> str:
        """What decides its place among the bugs of its priority, the weightiest first."""
        facts = {
            "not fully reduced": not self.minimal,
            "only shared memory differs": self.only_aliasing,
            "regressed": self.status == "regressed",
            "reported upstream": self.is_reported,
            "hit from a real program": self.real_program,
            "silent": self.verdict in _SILENT,
            counted(self.hits, "hit"): True,
            counted(self.nodes, "operation"): self.nodes,
            "needs a special condition": self.trigger,
        }
        return ", ".join(fact for fact, holds in facts.items() if holds)

    @property
    def order(self) -> str:
        """A text that sorts the worst open bug first, and what is set aside last."""
        group = 0 if self.status in OPEN else 2 if self.status in SET_ASIDE else 1
        ranks = (
            *(group, self.priority, self.disputed, not self.minimal, self.only_aliasing),
            *(self.status != "regressed", self.is_reported, not self.real_program),
            VERDICTS.index(self.verdict),
        )
        digits = "".join(str(int(rank)) for rank in ranks)
        return f"{digits}{self._rarity:03} {self.compiler} {self.family:.60} {self.id}"

    @property
    def _rarity(self) -> int:
        """A number from 0 to 999 that grows as a bug needs more operations, and has fewer hits."""
        needs = max(self.nodes, 1) * (_TRIGGER_COST if self.trigger else 1)
        return min(max(500 + round(10 * math.log2(needs / max(self.hits, 1))), 0), 999)

    def to_json(self) -> dict[str, Any]:
        values = vars(self) | {
            "doubt": self.doubt or None,
            "needs_options": self.needs_options or None,
            "builds": self.builds or None,
            "shared_with": self.shared_with or None,
            "interpreted": self.interpreted or None,
            "priority": self.priority,
            "priority_reason": self.priority_reason,
            "rank_reason": self.rank_reason,
        }
        listed = {k: v for k, v in values.items() if v is not None and k not in _UNLISTED}
        return listed | {"site": self.site}


COLUMNS = tuple(f.name for f in fields(Row) if f.default is f.default_factory is MISSING)
COLUMNS += ("priority", "form", "stage", "trigger", "family", "upstream", "label")
COLUMNS += ("site", "rank_reason")


def is_only_aliasing(summary: Mapping[str, Any]) -> bool:
    """Tell from `bug.json` whether the worst that is wrong is which values share memory."""
    return summary.get("complaint") == "wrong aliasing"


def site_text(site: Mapping[str, Any] | None) -> str:
    """Write a site of `bug.json` as its function, file and line."""
    if not site:
        return ""
    from tensorhunt.runner.sites import Site  # it imports NumPy, which a list does without

    return str(Site(site["file"], site["function"], site["line"]))


@dataclass(frozen=True)
class BugFilter:
    """Selects the rows that have one of the values of each given field, in any letter case."""

    compiler: Sequence[str] = ()
    verdict: Sequence[str] = ()
    status: Sequence[str] = ()
    op: Sequence[str] = ()
    search: str = ""  # in the title and the culprit

    def admits(self, row: Row) -> bool:
        pairs = (
            (self.compiler, [row.compiler]),
            (self.verdict, [row.verdict]),
            (self.status, [row.status]),
            (self.op, row.ops),
        )
        text = " ".join([row.title, *row.culprit]).casefold()
        return self.search.casefold() in text and all(
            not wanted or not {w.casefold() for w in wanted}.isdisjoint(map(str.casefold, held))
            for wanted, held in pairs
        )


def ordered(rows: Iterable[Row]) -> tuple[list[Row], list[Row]]:
    """Return the bugs and the suspects, each with the worst open one first."""
    ranked = sorted(rows, key=lambda row: row.order)
    return [row for row in ranked if not row.doubt], [row for row in ranked if row.doubt]
