"""Boil a compiler's error down to the line that says what went wrong, and that to its template."""

import re
from itertools import accumulate

from compilers.trial import Failure

_HEADLINE_LENGTH = 300
_LONG_ARGUMENTS = 60
_CALL = re.compile(r"\w\(")

_STATEMENT = re.compile(r'(?m)^  File ".*\n    (\S.*)')

# Colours, and the layers that OpenVINO wraps around a message, line by line.
_PREAMBLE = re.compile(
    r"\x1b\[[\d;]*m|(?:Exception from|Check '.*' failed at) src/\S+:\d+:\s*|"
    r"(?<=\]) END: node: .*CALLBACK HAS THROWN(?=:)|"
    r"FrontEnd API failed with \w+:\s*|Model wasn't fully converted.*\s*|"
    r"-- (?=\w+-\d+ )|-\d+ with a message(?=:)|"
    r"While validating (?:ONNX )?node '.*'(?: with friendly_name .*)?:\s*"
)

# Lines that name the cause, best first. Without one, the first line has to do.
_CAUSES = [
    re.compile(r"\berror: (?P<cause>.+)"),  # from the C++ compiler that Inductor calls
    re.compile(r"(?P<cause>(Check failed|Assertion .* failed|LLVM ERROR|terminate called).*)"),
]

# Wrappers that say nothing about the cause.
_NOISE = [
    re.compile(r"\[ONNXRuntimeError\] : \d+ : \w+ : "),
    re.compile(r" \[with [^\]]*\]"),  # the arguments of a C++ template
    re.compile(r"Non-zero status code returned while running \w+ node\. .*?Status Message:"),
    re.compile(r"(?<=Compilation Failed)! \[[^\]]*\]"),  # a command line
    re.compile(r" file://\S+(?=: )"),
    re.compile(r"Load model from model\.onnx failed:"),
    re.compile(r"Exception during initialization: "),
    re.compile(r"(?<![\w.])/[\w./+-]+/(?=[\w.+-]+:\d+)"),  # the folders of a source file
    re.compile(r"(?<=\.\w\w:)\d+ (?:[\w:<>&*, ]+ )?onnxruntime::.*\)(?: const)?(?= )"),
]

_DTYPE = (
    r"\b(?:b?float|u?int|[fsu]|bf)(?:8|16|32|64)(?:_t|x\d+)?\b"
    r"|\b(?:bool|double|float|Half|BFloat16)\b"
)
_VARIABLE = [
    # A kernel says the same whether it runs at once, for constant folding, or later.
    (re.compile(r"^(?:Fail|RuntimeException|InvalidArgument): ?"), ""),
    (re.compile(r" \(operand types are .*"), ""),
    (re.compile(r"0x[0-9a-f]+"), "N"),
    (re.compile(r"N\d+[a-z]\w+E\b"), "X"),  # a mangled name
    (re.compile(r"(?<=[Nn]ame:)'[^']*'|(?<=[Nn]ode )(?:'[^']*'|\([^()]*\))"), "X"),
    (
        re.compile(r"(?:(?<=output arg )|(?<=input parameter ))\([^()]*\)|(?<=Node input )'[^']*'"),
        "X",
    ),
    (re.compile(_DTYPE), "T"),
    (re.compile(r"(?<=for )\w+(?=\(\.\.\.\) node)"), "OP"),
    (re.compile(r"\b(?:[A-Za-z_]+\d+(?:_\w+)?|[lg]v)\b"), "X"),  # generated names: t3, tmp12, lv
    (re.compile(r"(?<![A-Za-z])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"), "N"),
    (re.compile(r"[\[({]\s*(?:N\s*,?\s*)*[\])}]"), "[N]"),
]


def headline(failure: Failure) -> str:
    """One line for people."""
    line = _without_arguments(_cause(failure), longer_than=_LONG_ARGUMENTS)
    return line if len(line) <= _HEADLINE_LENGTH else line[: _HEADLINE_LENGTH - 3] + "..."


def normalized(failure: Failure) -> str:
    """The headline, without what varies between cases that meet the same fault."""
    line = _without_arguments(_cause(failure), longer_than=0)
    for pattern, placeholder in _VARIABLE:
        line = pattern.sub(placeholder, line)
    return line[:160]


def _cause(failure: Failure) -> str:
    message = _PREAMBLE.sub("", failure.message)
    lines = [line.strip() for line in message.splitlines() if line.strip()] or [""]
    line = lines[0]
    if line.endswith("Error:") and len(lines) == 1:  # a bare `assert`: its source has to do
        lines += _STATEMENT.findall(failure.log)[-1:]
    if failure.kind == "error" and line.endswith(":") and len(lines) > 1:
        line = f"{line} {lines[1]}"
    searched = lines[1:] if failure.kind == "error" else failure.log.splitlines()
    causes = (match for pattern in _CAUSES for text in searched if (match := pattern.search(text)))
    if failure.kind != "timeout" and (cause := next(causes, None)):
        line = f"{line}: {cause['cause']}"
    for noise in _NOISE:
        line = noise.sub("", line)
    return " ".join(line.split())


def _without_arguments(line: str, longer_than: int) -> str:
    """Compilers quote whole pieces of IR as calls, whose arguments say nothing of the cause."""
    kept, position = [], 0
    while call := _CALL.search(line, position):
        depths = accumulate((c == "(") - (c == ")") for c in line[call.end() - 1 :])
        length = next((n for n, depth in enumerate(depths) if not depth), len(line)) - 1
        arguments = line[call.end() : call.end() + length]
        kept += [line[position : call.end()], "..." if length > longer_than else arguments]
        position = call.end() + length
    return "".join(kept) + line[position:]
