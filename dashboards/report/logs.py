"""Cut a failure's log down to what a maintainer reads, in whole lines and without local paths."""

import re

from tensorhunt.compilers.trial import Failure
from tensorhunt.dashboards.report.templating import without_paths
from tensorhunt.triage.findings import Bug

_MOST_LINES, _MOST_CHARACTERS, _LONGEST_LINE = 25, 3000, 600
_MOST_FRAMES = 12  # of a native stack
# A frame of the program or the sandbox, in a traceback or in XLA's own list. No script has those.
_OUR_FILE = (
    r"((.*/)?(program|runner|contextlib)|.*/tensorhunt/(runner|functions|compilers)/[\w/]+)\.py"
)
_NOISE = (
    rf'^  File "{_OUR_FILE}", .*\n(    .*\n)*|^  {_OUR_FILE}:\d.*\n',
    r"^    +[~^]+\n",  # the marks under a line of a traceback
    r"^\S+:\d+: \w*Warning: .*\n(  .*\n)?|^W\d{4} .*\n",
    r"^Extension modules: .*\n|^Thread 0x.*\n(  .*\n)*\n?|^Current thread 0x.*\n(?=\n|\Z)",
    r"^Traceback \(most recent call last\):\n(?!  )",  # if all its frames were ours
    r"^frame #\d+: (<unknown function>|c10::Error).*\n",
)
_OUR_MODULE = re.compile(r"\btensorhunt(\.\w+)+\.(?=\w)")
_FRAME = re.compile(r" *(frame )?#\d+")
# The arguments of a frame in gdb, and the folders of its library.
_DETAILS = re.compile(r" \((?:\w+=.*)?\)(?= at | from |$)|(?<= from )\S*/")
# The frames of the interpreter and the C library, and those that have no name.
_UNTELLING = re.compile(
    r" at (\./)?(nptl|csu|stdlib|\.\./(csu|sysdeps)|Modules|Objects|Python|Include)/"
    r"| in (\?\?|_start) "
)


def log_excerpt(failure: Failure) -> str:
    """Return the end of a failure's log, with the error itself if that is not in it."""
    message, log = _lines(failure.message), _lines(failure.log)
    if len(failure.log) > _MOST_CHARACTERS and not failure.log.startswith("Traceback"):
        log = log[1:]  # the sandbox keeps only a log's end, which may start within a path
    error, end = _fitting(message), _fitting(log[::-1])[::-1]
    while end and end[0].startswith("    "):  # the code of a frame whose head is cut off
        del end[0]
    telling = [line.partition(": ")[2] or line for line in error[:2]]
    if all(any(text in line for line in end) for text in telling):
        return "\n".join(end).strip("\n")
    rest = (line for line in end if line not in error)
    return "\n".join([*error, "", *rest]).strip()


def native_stack(bug: Bug) -> str:
    """Return the top of a crash's stack, if that shows anything but the interpreter."""
    lines = bug.explanation.backtrace.splitlines() if bug.explanation else []
    frames = [x for x in lines if _FRAME.match(x) and not _UNTELLING.search(x)]
    shown = (without_paths(_DETAILS.sub("", frame)) for frame in frames[:_MOST_FRAMES])
    return "\n".join(_fitting(list(shown)))


def _lines(text: str) -> list[str]:
    """Take the paths out before anything is cut, since a part of a path is not known as one."""
    text = f"{text.rstrip()}\n"
    for noise in _NOISE:
        text = re.sub(noise, "", text, flags=re.MULTILINE)
    cleaned = _OUR_MODULE.sub("", without_paths(text))
    kept, frames = [], 0
    for line in cleaned.rstrip().splitlines():
        frames += bool(_FRAME.match(line))
        kept += [] if _FRAME.match(line) and frames > _MOST_FRAMES else [line]
    return kept


def _fitting(lines: list[str]) -> list[str]:
    """Take as many of the first lines as a report has room for."""
    kept, room = [], _MOST_CHARACTERS
    for line in lines[:_MOST_LINES]:
        shown = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} [...]"
        if (room := room - len(shown)) < 0:
            break
        kept.append(shown)
    return kept
