"""Check one case on one compiler."""

from random import Random

from compilers.trial import Trial
from rewriters import variants
from triage.bench import Bench
from triage.verdicts import Verdict

_REWRITE_ROUNDS = 3


def check(bench: Bench, trial: Trial, *, rewrite: bool) -> tuple[Trial, Verdict]:
    """The first trial that shows a bug, or else the one given."""
    verdict = bench.judge(trial)
    if verdict.kind.is_bug or not rewrite:
        return trial, verdict
    for seed in range(_REWRITE_ROUNDS):
        for variant in variants(trial.case, Random(seed)):
            found = bench.judge(trial.on(variant))
            if found.kind.is_bug:
                return trial.on(variant), found
    return trial, verdict
