"""Read off an error or a crash where in the compiler it has happened."""

import re

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Failure
from tensorhunt.runner.sites import Frame, Site

_GDB_FRAME = re.compile(r"(?m)^#\d+ +(?:0x\w+ in )?(?P<function>[^?(\n]+?) ?\(.*$")
_OF_THE_SYSTEM = re.compile(
    r"(?:_+|std::|_?Py|cfunction_|method_|slot_|pybind11::|raise$|\w*abort$|free$|malloc|mem\w+$)"
)


def raising_frames(failure: Failure, compiler: str) -> list[Frame]:
    """List the compiler's own frames on an error's first traceback, the innermost first.

    There are none if the innermost only passes on what a checker or a kernel has found.
    """
    code = adapter_for(compiler).own_code
    for raised in failure.raises:
        if raised.is_a(*adapter_for(compiler).error_wrappers) and raised is not failure.raises[-1]:
            continue
        if frames := [frame for frame in raised.frames if code.has(frame)]:
            inner = raised.frames[: raised.frames.index(frames[0]) + 1]
            return (
                []
                if any(map(code.is_relay, inner))
                else [f for f in frames if not code.is_relay(f)]
            )
    return []


def is_refused_argument(failure: Failure, compiler: str) -> bool:
    """Tell whether an operator has only refused what its caller has passed to it."""
    innermost = (frame for raised in failure.raises for frame in raised.frames[:1])
    return any(re.match(adapter_for(compiler).own_code.validators, f.name) for f in innermost)


def site_in_message(failure: Failure, compiler: str) -> Site | None:
    """Find the check, the converter or the kernel that a native compiler names in its message."""
    text = f"{failure.message}\n{failure.log if failure.kind == 'crash' else ''}"
    for pattern in adapter_for(compiler).sites_in_messages:
        if found := re.search(pattern, text):
            parts = found.groupdict()
            line = int(parts["line"]) if parts.get("line") else None
            return Site(parts.get("file") or "", parts.get("function") or "", line, "raised")
    return None


def error_site(failure: Failure | None, compiler: str) -> str:
    """Name the statement that has raised an error, for a fingerprint. It may be unknown.

    A kernel's name without a line will not do, since a kernel has many checks.
    """
    if not failure:
        return ""
    if site := site_in_message(failure, compiler):
        return str(site) if site.line else ""
    frames = raising_frames(failure, compiler)
    return f"{failure.raises[0].name} in {frames[0].key}" if frames else ""


def site_of_crash(backtrace: str) -> Site | None:
    """Name the innermost native function of a crash, unless its library has no symbols."""
    frames = _GDB_FRAME.finditer(backtrace.partition("?? ()")[0])
    names = (frame["function"] for frame in frames if not _OF_THE_SYSTEM.match(frame["function"]))
    return next((Site("", name, evidence="raised") for name in names), None)
