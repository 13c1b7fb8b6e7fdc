"""Tell whether a compiler's counterpart shares a failure, and take the fingerprint it has there."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.sandbox import BrokenTarget
from tensorhunt.reducers.function.blame import find_cause
from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.dedup.fingerprinting import take_fingerprint
from tensorhunt.triage.fingerprint import Fingerprint
from tensorhunt.triage.function.reference import compiler_of
from tensorhunt.triage.function.stages import fails_at
from tensorhunt.triage.oracle.verdicts import Verdict, fails_alike, is_cured
from tensorhunt.triage.registry import judge


@dataclass(frozen=True)
class Sharing:
    """Whether the counterpart has a failure too, and if so, how its workers know that."""

    is_shared: bool | None = None  # None if it cannot run the case, or fails in another way
    causes: Sequence[Cause] = ()
    was_asked: bool = True


async def ask_counterpart(
    pool: ExecutorPool, trial: FunctionTrial, verdict: Verdict, own: Fingerprint, before: Sharing
) -> Sharing:
    """Run a failing trial on the counterpart. `before` is the answer for a larger case.

    If the two differ only in their last stage, a failure of an earlier one is tried only that far,
    so it needs no compiler for kernels. Otherwise only a failure of a shared stage is tried.
    """
    compiler = compiler_of(trial)
    other = compiler.on_counterpart(trial)
    target = other.target
    is_twin = compiler.stages == compiler_of(other).stages
    is_early = own.stage in compiler.shared_stages
    if not (is_twin or is_early):
        return Sharing(was_asked=False)
    with suppress(BrokenTarget):  # as on a machine without a C++ compiler
        if is_twin and is_early and await pool.run(fails_at, other, own.stage, verdict):
            found = replace(own, compiler=target.name, device=target.device)
            return Sharing(True, [Cause(target.label, found)])
        theirs = await pool.run(judge, other)
        if not fails_alike(verdict, theirs):
            return Sharing(False if is_cured(verdict, theirs) else None)
        culprit = before.causes[0].fingerprint.culprit if before.causes else ()
        if len(culprit) != 1 or not is_cured(theirs, await pool.run(judge, other.without(culprit))):
            _, culprit = await find_cause(pool, other, theirs)
        found = await pool.run(take_fingerprint, other, theirs, [culprit] if culprit else [])
        if culprit == own.culprit:  # then both have made the same edit
            found = replace(found, edit=own.edit, is_edit_general=own.is_edit_general)
        return Sharing(True, [Cause(target.label, found)])
    return Sharing()
