"""What each pass did to the IR: side by side for a page, unified for a file or a terminal."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, zip_longest

from tensorhunt.compilers.tracing import Trace

_CONTEXT = 3  # unchanged lines that are shown beside a change
_MOST_PAIRS = 20_000  # pairs of lines on one page; the culprit's are always shown

Line = tuple[int, str] | None  # its number and text


@dataclass(frozen=True)
class Block:
    """A run of lines in a report's side-by-side diff of the IR before and after a pass."""

    kind: str  # "changed", "same", or "folded" for context that is far from any change
    pairs: Sequence[tuple[Line, Line]]


@dataclass(frozen=True)
class PassDiff:
    """The IR before and after one compiler pass."""

    name: str
    before: Sequence[str]
    after: Sequence[str]
    failed: bool
    blamed: bool

    @cached_property
    def unified(self) -> str:
        ends = f"before {self.name}", f"after {self.name}"
        return "\n".join(difflib.unified_diff(self.before, self.after, *ends, lineterm=""))

    @cached_property
    def blocks(self) -> list[Block]:
        return list(self._blocks())

    @property
    def counts(self) -> tuple[int, int]:
        """The numbers of lines added and removed."""
        pairs = [pair for block in self.blocks if block.kind == "changed" for pair in block.pairs]
        return sum(bool(new) for _, new in pairs), sum(bool(old) for old, _ in pairs)

    def _blocks(self) -> Iterator[Block]:
        old, new = list(enumerate(self.before, 1)), list(enumerate(self.after, 1))
        edits = difflib.SequenceMatcher(None, self.before, self.after).get_opcodes()
        for position, (tag, a, b, c, d) in enumerate(edits):
            pairs = list(zip_longest(old[a:b], new[c:d]))
            start = _CONTEXT if position > 0 else 0
            stop = len(pairs) - _CONTEXT if position < len(edits) - 1 else len(pairs)
            if tag != "equal":
                yield Block("changed", pairs)
            elif stop - start <= _CONTEXT or self.failed:
                yield Block("same", pairs)
            else:
                yield from (Block("same", pairs[:start]), Block("folded", pairs[start:stop]))
                yield Block("same", pairs[stop:])


def pass_diffs(trace: Trace, culprit: Sequence[str]) -> list[PassDiff]:
    """Pair the steps of a trace. A pass that failed is shown with the IR that it was given."""
    # The culprit "lowering of aten.any" acts in the step "lowering".
    blamed = {_letters(name.partition(" of ")[0]) for name in culprit} | set(map(_letters, culprit))
    return [
        PassDiff(
            after.name,
            before.ir.splitlines(),
            (after.ir or before.ir).splitlines(),
            failed=not after.ir,
            blamed=_letters(after.name) in blamed,
        )
        for before, after in pairwise(trace.steps)
    ]


def _letters(name: str) -> str:
    """Reduce a name to its letters and digits. XLA spells "SPMD partitioning" with a hyphen."""
    return re.sub(r"[\W_]", "", name).casefold()


def with_room(diffs: Sequence[PassDiff]) -> Iterator[tuple[PassDiff, bool]]:
    """Yield each diff, and whether the page still has room for its lines."""
    left = _MOST_PAIRS
    for diff in diffs:
        left -= max(len(diff.before), len(diff.after))
        yield diff, left >= 0 or diff.blamed
