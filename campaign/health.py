"""Does a compiler work here?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from compilers.registry import why_missing
from compilers.sandbox import BrokenTarget
from compilers.trial import Target, Trial
from graphs.builder import Builder
from triage.bench import Bench
from triage.verdicts import Kind


@dataclass(frozen=True)
class Report:
    compiler: str
    status: Literal["ok", "missing", "broken"]
    version: str = ""
    detail: str = ""


def examine(target: Target) -> Report:
    if problem := why_missing(target):
        return Report(target.name, "missing", detail=problem)
    builder = Builder()
    builder.add("Relu", builder.input(np.array([-1, 2, 3], "float32")))
    with Bench() as bench:
        try:
            verdict = bench.judge(Trial(builder.case(), target))
        except BrokenTarget as error:
            return Report(target.name, "broken", detail=str(error))
        version = bench.sandbox(target).version
    if verdict.kind is Kind.OK:
        return Report(target.name, "ok", version)
    return Report(target.name, "broken", version, f"{verdict.kind} on a Relu: {verdict.detail}")
