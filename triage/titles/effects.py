"""Say what a failing program does, with what came and what was expected."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass

from tensorhunt.triage.oracle.contrast import Contrast
from tensorhunt.triage.oracle.verdicts import MEMORY_ACCESS, Kind, Verdict
from tensorhunt.triage.titles.messages import is_out_of_memory
from tensorhunt.triage.titles.operands import number

_TENSOR = re.compile(r"(?P<dtype>[a-z]\w+)(?P<shape>\[[\d,]*\])")
_CHECKERS = ("check_model", "product")  # the functions that object to a model that was made
_SIGNALS = {"SIGSEGV": "segfault", "SIGABRT": "abort"}
_LONGEST_TEXT = 40
_CLOSE = 1e-3  # a relative error that is a loss of precision, however narrow the bounds are
_BY_ASPECT = {
    "value": ("return", "wrong values"),
    "shape": ("return", "a wrong shape"),
    "dtype": ("return", "a wrong dtype"),
    "structure": ("return", "a wrong kind of result"),
    "gradient": ("get", "a wrong gradient"),
    "distribution": ("draw", "from a wrong distribution"),
    "aliasing": ("change", "which tensors share memory"),
    "effect": ("change", "a side effect"),
    "exception": ("return", "normally where eager raises"),
    "requires_grad": ("return", "a result with a wrong requires_grad"),
    MEMORY_ACCESS: ("access", "the wrong memory in a kernel"),
}


@dataclass(frozen=True)
class Effect:
    """What a program does, as a verb and the words that follow it."""

    verb: str
    rest: str = ""
    in_short: str = ""  # what a pass does that causes it, if that is said in other words

    @property
    def bare(self) -> str:
        return f"{self.verb} {self.rest}".strip()

    @property
    def finite(self) -> str:
        return f"{self.verb}{'es' if self.verb.endswith(('sh', 's')) else 's'} {self.rest}".strip()

    @property
    def of_a_pass(self) -> str:
        return self.in_short or self.finite


def is_invalid_model(verdict: Verdict) -> bool:
    """Whether the compiler has made an ONNX model that does not pass its checks."""
    return verdict.kind is Kind.ERROR and verdict.site in _CHECKERS


def effect_of(verdict: Verdict, contrast: Contrast | None) -> Effect:
    if not verdict.kind.is_mismatch:
        return _of_failure(verdict)
    verb, rest = _BY_ASPECT.get(verdict.aspect, _BY_ASPECT["value"])
    name, wanted, seen = _worst(verdict, contrast)
    if verdict.aspect == "aliasing" and verdict.shares_more and _is_result(name):
        return Effect("return", "an alias instead of a copy")
    if verdict.aspect in ("value", "gradient") and contrast and contrast.cells:
        return _of_values(verdict, name, *contrast.samples[0][1:])
    difference = _difference(wanted, seen)
    if difference and verdict.aspect in ("shape", "dtype", "structure") and _is_result(name):
        return Effect("return", difference, f"gives {rest}")
    if difference and verdict.aspect == "requires_grad":
        return Effect("return", f"requires_grad={difference}")
    if verdict.aspect in ("shape", "dtype", "effect") and not _is_result(name):
        return Effect("leave", f"{_place(name)} {f'as {difference}' if difference else 'wrong'}")
    return Effect(verb, rest, f"gives {rest}" if verdict.aspect in ("value", "shape") else "")


def _of_failure(verdict: Verdict) -> Effect:
    if is_invalid_model(verdict):
        return Effect("become", "an invalid ONNX model", "makes an invalid model")
    if verdict.kind is not Kind.CRASH:
        return Effect("hang" if verdict.kind is Kind.TIMEOUT else "fail")
    if is_out_of_memory(verdict):
        return Effect("run", "out of memory")
    signal = "".join(re.findall(r"\bSIG[A-Z]+\b", verdict.detail)[:1])
    if signal in _SIGNALS:
        return Effect(_SIGNALS[signal])
    return Effect("crash", signal and f"with {signal}")


def _worst(verdict: Verdict, contrast: Contrast | None) -> tuple[str, str, str]:
    """Return the name of a function's worst observation, and the expected and the actual text."""
    for name, demand in json.loads(verdict.demands or "{}").items():
        return name, demand["text"], demand.get("seen", "")
    wanted, seen = contrast.samples[0][1:] if contrast else ("", "")
    return "result", wanted, seen


def _is_result(name: str) -> bool:
    return name.rpartition(": ")[2].startswith("result")


def _place(name: str) -> str:
    """Name what an observation is of. An argument's own name may not be that in the title."""
    name = name.rpartition(": ")[2]
    return "its argument" if name.startswith("argument ") else name


def _of_values(verdict: Verdict, name: str, expected: str, actual: str) -> Effect:
    wanted, seen = expected.partition(" ± ")[0], actual
    is_close = verdict.kind is Kind.IMPRECISE
    with suppress(ValueError):
        if not all(text.lstrip("-").isdigit() for text in (wanted, seen)):
            a, b = float(wanted), float(seen)
            digits = next((n for n in range(4, 17) if number(a, n) != number(b, n)), 17)
            wanted, seen = number(a, digits), number(b, digits)
            is_close = is_close or math.isclose(a, b, rel_tol=_CLOSE)
    difference = f"{seen} instead of {wanted}"
    if verdict.aspect == "gradient":
        return Effect("get", f"the gradient {difference}", "gives a wrong gradient")
    if is_close:
        return Effect("lose", f"precision ({difference})", "loses precision")
    if not _is_result(name):
        return Effect("leave", f"{difference} in {_place(name)}", "gives wrong values")
    return Effect("return", difference, "gives wrong values")


def _difference(wanted: str, seen: str) -> str:
    """Contrast two texts, or of two tensors' types the parts that differ."""
    a, b = _TENSOR.fullmatch(wanted), _TENSOR.fullmatch(seen)
    if a and b and a["dtype"] == b["dtype"]:
        wanted, seen = a["shape"].replace(",", ", "), f"shape {b['shape'].replace(',', ', ')}"
    elif a and b and a["shape"] == b["shape"]:
        wanted, seen = a["dtype"], b["dtype"]
    elif bool(a) != bool(b):
        wanted, seen = ("a tensor", seen) if a else (wanted, "a tensor")
    is_short = wanted and seen and max(len(wanted), len(seen)) <= _LONGEST_TEXT
    return f"{'nothing' if seen == 'missing' else seen} instead of {wanted}" if is_short else ""
