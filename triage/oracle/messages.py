"""Reduce a compiler's error to the line that names its cause, and that line to a template."""

import re
from itertools import accumulate, chain

from tensorhunt.compilers.adapter import MessageRule
from tensorhunt.compilers.registry import BUILT_IN
from tensorhunt.compilers.trial import Failure

LAST_WORDS = (
    ", saying: "  # in the message of a crash, what the compiler logged as its reason follows
)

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
# Every compiler's rules apply to every message, because one compiler may call another.
_RULES = sorted(
    chain(_SHARED_RULES, *(adapter.message_rules for adapter in BUILT_IN.values())),
    key=lambda rule: rule.order,
)
_PREAMBLE = re.compile("|".join(rule.pattern for rule in _RULES if rule.step == "preamble"))


def headline(failure: Failure) -> str:
    """Describe the failure in one line for people."""
    line = _without_arguments(_cause(failure), longer_than=_LONG_ARGUMENTS)
    return line if len(line) <= _HEADLINE_LENGTH else line[: _HEADLINE_LENGTH - 3] + "..."


def normalized(failure: Failure) -> str:
    """Return the headline without what varies between cases that meet the same fault."""
    return _apply_rules("signature", _without_arguments(_cause(failure), longer_than=0))[:160]


def site(failure: Failure) -> str:
    """Name the innermost function of an error's traceback, or the reason that an abort logged."""
    if failure.kind == "error":
        return "".join(_FRAME.findall(failure.log)[-1:])
    return failure.message.partition(LAST_WORDS)[2]


def is_in_generated_code(failure: Failure) -> bool:
    """Whether a C++ compiler has rejected the code that the compiler under test wrote."""
    return bool(_FROM_A_CPP_COMPILER.search(normalized(failure)))


def _apply_rules(step: str, line: str) -> str:
    for rule in _RULES:
        if rule.step == step:
            line = re.sub(rule.pattern, rule.replacement, line)
    return line


def _cause(failure: Failure) -> str:
    message = _PREAMBLE.sub("", failure.message)
    lines = [line.strip() for line in message.splitlines() if line.strip()] or [""]
    line = lines[0]
    if line.endswith("Error:") and len(lines) == 1:  # a bare `assert` is known by its source
        lines += _STATEMENT.findall(failure.log)[-1:]
    if failure.kind == "error" and line.endswith(":") and len(lines) > 1:
        line = f"{line} {lines[1]}"
    searched = lines[1:] if failure.kind == "error" else failure.log.splitlines()
    causes = (match for pattern in _CAUSES for text in searched if (match := pattern.search(text)))
    if failure.kind != "timeout" and LAST_WORDS not in line and (cause := next(causes, None)):
        line = f"{line}: {cause['cause']}"
    return " ".join(_apply_rules("headline", line).split())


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
