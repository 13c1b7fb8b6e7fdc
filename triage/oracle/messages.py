"""Reduce a compiler's error to the line that names its cause, and that line to a template."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from tensorhunt.compilers.adapter import MessageRule
from tensorhunt.compilers.registry import BUILT_IN, adapters
from tensorhunt.compilers.trial import Failure

_HEADLINE_LENGTH = 300
_LONG_ARGUMENTS = 60
_CALL = re.compile(r"\w\(")

_STATEMENT = re.compile(r'(?m)^  File ".*\n    (\S.*)')
_FRAME = re.compile(r'(?m)^  File ".*", line \d+, in (\w+)')
_FROM_A_CPP_COMPILER = re.compile(r"(compile error|failed to compile|Compilation Failed): \S")

# These find a line that names the cause, best first. If none matches, the first line is used.
_CAUSES = [
    re.compile(r"\berror: (?P<cause>.+)"),  # from a C++ compiler
    re.compile(r"(?P<cause>(Check failed|Assertion .* failed|LLVM ERROR|terminate called).*)"),
]

_DTYPE = (
    r"\b(?:b?float|u?int|[fsu]|bf)(?:8|16|32|64)(?:_t|x\d+)?\b"
    r"|\b(?:bool|double|float|Half|BFloat16)\b"
)
_SHARED_RULES = (
    MessageRule("preamble", 10, r"\x1b\[[\d;]*m"),  # a terminal colour
    MessageRule("headline", 20, r" \[with [^\]]*\]"),  # the arguments of a C++ template
    MessageRule("headline", 80, r"(?<![\w.])/[\w./+-]+/(?=[\w.+-]+:\d+)"),  # a file's folders
    MessageRule("signature", 20, r" \(operand types are .*"),
    MessageRule("signature", 30, r"0x[0-9a-f]+", "N"),
    MessageRule("signature", 40, r"N\d+[a-z]\w+E\b", "X"),  # a mangled name
    MessageRule("signature", 50, r"(?<=[Nn]ame:)'[^']*'|(?<=[Nn]ode )(?:'[^']*'|\([^()]*\))", "X"),
    MessageRule("signature", 70, _DTYPE, "T"),
    MessageRule("signature", 90, r"\b(?:[A-Za-z_]+\d+(?:_\w+)?|[lg]v)\b", "X"),  # t3, tmp12, lv
    MessageRule("signature", 100, r"(?<![A-Za-z])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", "N"),
    MessageRule("signature", 110, r"[\[({]\s*(?:N\s*,?\s*)*[\])}]", "[N]"),
)


def headline(failure: Failure) -> str:
    """Describe the failure in one line for people."""
    line = _without_arguments(_cause(failure, _rules(failure.compiler)), _LONG_ARGUMENTS)
    return line if len(line) <= _HEADLINE_LENGTH else line[: _HEADLINE_LENGTH - 3] + "..."


def normalized(failure: Failure, compilers: Sequence[str] = ()) -> str:
    """Return the headline without what varies between cases that meet the same fault.

    The rules are those of the compiler that failed, unless `compilers` names others.
    """
    rules = _rules(*compilers or [failure.compiler])
    return _apply(rules, "signature", _without_arguments(_cause(failure, rules), 0))[:160]


def site(failure: Failure) -> str:
    """Name the innermost function of an error's traceback, or the reason that an abort logged."""
    if failure.kind == "error":
        return "".join(_FRAME.findall(failure.log)[-1:])
    return failure.last_words


def is_in_generated_code(failure: Failure) -> bool:
    """Whether a C++ compiler has rejected the code that the compiler under test wrote."""
    return bool(_FROM_A_CPP_COMPILER.search(normalized(failure)))


@cache
def _rules(*compilers: str) -> list[MessageRule]:
    """List the shared rules and the compilers' own, in the order in which they apply.

    A plug-in that drives the library of a built-in compiler gets that one's messages, and rules.
    """
    rules = [*_SHARED_RULES]
    for name in filter(adapters().__contains__, compilers):
        adapter = adapters()[name]
        alike = (
            a for a in BUILT_IN.values() if name not in BUILT_IN and a.module == adapter.module
        )
        rules += [*adapter.message_rules, *next(alike, adapter).message_rules]
    return sorted(dict.fromkeys(rules), key=lambda rule: rule.order)


def _apply(rules: Sequence[MessageRule], step: str, line: str) -> str:
    for rule in rules:
        if rule.step == step:
            line = re.sub(rule.pattern, rule.replacement, line)
    return line


def _cause(failure: Failure, rules: Sequence[MessageRule]) -> str:
    preamble = "|".join(rule.pattern for rule in rules if rule.step == "preamble")
    said = f", saying: {failure.last_words}" if failure.last_words else ""
    message = re.sub(preamble, "", failure.message + said)
    lines = [line.strip() for line in message.splitlines() if line.strip()] or [""]
    line = lines[0]
    if line.endswith("Error:") and len(lines) == 1:  # a bare `assert` is known by its source
        lines += _STATEMENT.findall(failure.log)[-1:]
    if failure.kind == "error" and line.endswith(":") and len(lines) > 1:
        line = f"{line} {lines[1]}"
    searched = lines[1:] if failure.kind == "error" else failure.log.splitlines()
    causes = (match for pattern in _CAUSES for text in searched if (match := pattern.search(text)))
    if failure.kind != "timeout" and not said and (cause := next(causes, None)):
        line = f"{line}: {cause['cause']}"
    return " ".join(_apply(rules, "headline", line).split())


def _without_arguments(line: str, longer_than: int) -> str:
    """Elide the arguments of calls, in which compilers quote IR that says nothing of the cause."""
    kept, position = [], 0
    while call := _CALL.search(line, position):
        depths = accumulate((c == "(") - (c == ")") for c in line[call.end() - 1 :])
        length = next((n for n, depth in enumerate(depths) if not depth), len(line)) - 1
        arguments = line[call.end() : call.end() + length]
        kept += [line[position : call.end()], "..." if length > longer_than else arguments]
        position = call.end() + length
    return "".join(kept) + line[position:]
