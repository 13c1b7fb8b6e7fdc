"""Rank a compiler's functions by the lines that a failing case runs, and passing ones do not."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from tensorhunt.compilers.tracing import Execution
from tensorhunt.runner.sites import Frame, OwnCode, Site

# A line's suspicion starts at 1, and is multiplied by one of these for each passing run of it.
_BY_NEIGHBOUR, _BY_UNRELATED = 0.5, 0.1
# A function's score is multiplied by each of these that applies.
_NAMED = 4  # it is named for one of the case's words
_MENTIONING = 2  # its code has such a word
_BESIDE = 4  # it is in the culprit's file
_CALLED = 8  # the culprit has called it, or it is on the error's traceback
_BOOKKEEPING = 0.2
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NO_NAMES = {"aten", "prims", "torch", "tensor", "op", "view", "write", "constant"}


@dataclass(frozen=True)
class Spectrum:
    """The compiler's lines that have run for a failing trial, and for some that pass."""

    failing: Execution
    neighbours: Sequence[Collection[Frame]]  # each differs from the failing trial in one respect
    unrelated: Sequence[Collection[Frame]]  # an ordinary program, and the stages that are right


def ranked_sites(
    spectrum: Spectrum,
    code: OwnCode,
    case_words: Iterable[str],
    culprit: Collection[Frame] = (),
    stack: Collection[Frame] = (),
) -> list[Site]:
    """List the most suspicious line of each function, the most suspicious function first.

    A function counts for more the more of such lines it has. `culprit` has its own functions.
    `stack` is an error's traceback, whose functions only handle the error from their lines on.
    """
    suspicion: dict[tuple[str, str], dict[Frame, float]] = defaultdict(dict)
    raised_at = {frame.name: frame.line for frame in sorted(stack, key=lambda f: -f.line)}
    for frame in filter(code.has, spectrum.failing.lines):
        if code.is_relay(frame) or frame.line > raised_at.get(frame.name, frame.line):
            continue
        near = sum(frame in lines for lines in spectrum.neighbours)
        far = sum(frame in lines for lines in spectrum.unrelated)
        if near + far < len(spectrum.neighbours) + len(spectrum.unrelated):
            suspicion[frame.site("ran").outermost][frame] = _BY_NEIGHBOUR**near * _BY_UNRELATED**far
    names = [words for words in map(_words, case_words) if words]
    called = spectrum.failing.called_by({frame.name for frame in culprit}) | raised_at.keys()

    def score(lines: dict[Frame, float]) -> float:
        most = max(lines.values())
        first = next(iter(lines))
        own = _words(first.site("ran").outermost[1])
        total = most * math.log2(1 + sum(value / most for value in lines.values()))
        total *= _NAMED if any(_is_in(words, own) for words in names) else 1
        total *= _MENTIONING if any(f.name in spectrum.failing.mentioning for f in lines) else 1
        total *= _BESIDE if any(first.file == frame.file for frame in culprit) else 1
        total *= _CALLED if any(frame.name in called for frame in lines) else 1
        return total * (_BOOKKEEPING if code.is_bookkeeping(first) else 1)

    ranked = sorted(suspicion.values(), key=score, reverse=True)
    return [max(lines, key=lines.__getitem__).site("ran") for lines in ranked]


def _words(name: str) -> list[str]:
    return [word for word in map(str.lower, _WORDS.findall(name)) if word not in _NO_NAMES]


def _is_in(part: Sequence[str], whole: Sequence[str]) -> bool:
    """Tell whether words follow each other in a name, as "floor", "div" do in `_floordiv`."""
    spans = ((start, end) for end in range(len(whole) + 1) for start in range(end))
    return any("".join(whole[start:end]) == "".join(part) for start, end in spans)
