"""Tell which builds of one compiler have a failure, as its reproducer would."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.sandbox import BrokenTarget
from tensorhunt.compilers.trial import AnyTrial, Target
from tensorhunt.triage.fingerprint import digest, digests
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.registry import judge

_FLAKY_ATTEMPTS = 25  # that a build must pass, if the failure comes only now and then


def compare_builds(
    executor: Executor, trial: AnyTrial, verdict: Verdict, builds: Sequence[Target], is_flaky: bool
) -> dict[str, bool | None]:
    """Say by label whether each build fails. The trial's own target is known to."""
    found: dict[str, bool | None] = {trial.target.label: True}
    for build in builds:
        attempts = range(_FLAKY_ATTEMPTS if is_flaky else 1)
        runs = (fails_on(executor, trial, verdict, build) for _ in attempts)
        found[build.label] = next((fails for fails in runs if fails is not False), False)
    return dict(sorted(found.items()))


def passes_on(executor: Executor, trial: AnyTrial, verdict: Verdict, build: Target) -> bool:
    return fails_on(executor, trial, verdict, build) is False


def runs_on(executor: Executor, trial: AnyTrial, build: Target) -> bool:
    """Whether a build runs the trial to results in which no fault shows."""
    with suppress(BrokenTarget):  # fuzzing that target reports it
        theirs = judge(executor, replace(trial, target=build))
        return theirs.kind is Kind.OK or (theirs.kind is Kind.UNDECIDED and theirs.elements > 0)
    return False


def signed_by_builds(signatures: Sequence[str], builds: Mapping[str, bool | None]) -> list[str]:
    """Derive the signatures of a bug that looks like a known one, but fails on other builds."""
    failing = [label for label, fails in builds.items() if fails]
    pairs = zip(signatures, digests(signatures), strict=True)
    return [whole.replace(old, digest([old, *failing], len(old))) for whole, old in pairs]


def fails_on(executor: Executor, trial: AnyTrial, verdict: Verdict, build: Target) -> bool | None:
    """Whether a build fails too. None if it refuses, or raises where a result was to be judged."""
    with suppress(BrokenTarget):  # fuzzing that target reports it
        theirs = judge(executor, replace(trial, target=build))
        if theirs.kind.is_bug:
            return None if verdict.kind.is_mismatch and theirs.failure else True
        if theirs.kind is Kind.OK or (verdict.failure and theirs.elements):
            return False
    return None
