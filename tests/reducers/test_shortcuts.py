"""The cheaper ways in which a generated function is compiled, reduced and confirmed."""

import asyncio
from dataclasses import replace

import pytest

from tensorhunt.compilers.function.tasks import Compile
from tensorhunt.compilers.inductor.functions import TorchCompile
from tensorhunt.compilers.standalone import standing_alone
from tensorhunt.dashboards.bundle.reproducer import runnable_draft, runnable_reproducer
from tensorhunt.reducers.function import FunctionReduction
from tensorhunt.reducers.function.forks import reproduces_in_fork
from tensorhunt.reducers.function.shortcut import find_shortcut
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.triage.findings import Bug, make_finding
from tensorhunt.triage.function.batching import _confirmed
from tensorhunt.triage.registry import judge
from testkit.functions import source_of, trial_of
from testkit.investigations import pool_of

IN_A_GRAPH_PASS = "return x + torch.zeros_like(x)"  # the result becomes an alias of x
THROUGH_GAPS = "x.unfold(0, 1, 2).mul_(3)"  # wrong from `aot_eager` on
BAD_CPP = "return torch.minimum(x.short()[0].abs(), x.short()[1])"


def generated(body, rest="", inputs="torch.arange(5.0)", parameters="x", **choices):
    trial = trial_of(source_of(body, inputs, parameters=parameters, rest=rest), **choices)
    return trial.on(replace(trial.case, origin="torch"))


def reduced(executor, trial):
    reduction = FunctionReduction(pool_of(executor), trial, judge(executor, trial))
    assert asyncio.run(reduction.shrink_structure())
    return reduction


def test_a_fault_of_a_graph_pass_shows_without_code_generation(executor):
    trial = generated(IN_A_GRAPH_PASS)
    verdict = judge(executor, trial)
    assert find_shortcut(executor, trial, verdict, "inductor", ()).stage == "graph passes"
    assert judge(executor, generated("return x.sin() + 1", stage="graph passes")).kind == "ok"


@pytest.fixture
def misleading_shortcut(monkeypatch):
    """Make the cut after the graph passes compute a cosine for each sine."""
    real = TorchCompile.on_case

    def on_case(compiler, trial, task):
        if trial.choices.stage == "graph passes" and isinstance(task, Compile):
            trial = trial.on(replace(trial.case, source=trial.case.source.replace("sin", "cos")))
        return real(compiler, trial, task)

    monkeypatch.setattr(TorchCompile, "on_case", on_case)


def test_a_failure_that_only_the_shortcut_predicts_is_no_finding(executor, misleading_shortcut):
    trial = generated("return x.sin() + 1", stage="graph passes")
    assert _confirmed(executor, trial, predicted := judge(executor, trial))[1].kind == "ok"
    assert predicted.kind == "wrong"


def test_a_reduction_that_the_shortcut_misleads_ends_with_the_real_failure(
    executor, misleading_shortcut
):
    body = "a = x.floor_divide(y)\nreturn a.isnan() + z.sin()"
    inputs = "torch.tensor([-torch.inf, torch.nan]), torch.ones(2), torch.ones(2)"
    trial = generated(body, inputs=inputs, parameters="x, y, z")
    reduction = reduced(executor, trial)
    assert [step.op for step in reduction.trial.case.operations] == ["floor_divide"]
    assert judge(executor, reduction.trial).kind == "wrong"


def test_a_later_call_that_fails_by_itself_becomes_the_only_one(executor):
    later = "def more_inputs():\n    return [(torch.zeros(5),), (torch.ones(5),)]"
    reduction = reduced(executor, generated(THROUGH_GAPS, later, "torch.zeros(5)"))
    assert not reduction.trial.case.has_later_calls
    assert not reduction.verdict.needs_later_call


def test_a_shared_build_leaves_the_error_and_the_reproducer_as_a_user_has_them(executor):
    trial = generated(BAD_CPP)
    users = trial.on(replace(trial.case, origin=""))
    assert judge(executor, trial).complaint == judge(executor, users).complaint
    program = standing_alone(TorchCompile().program_of(trial), trial.target)
    assert "shares_builds=False" in program.source


def test_a_fork_confirms_a_reproducer_only_if_that_shows_the_bug(executor):
    trial = generated(THROUGH_GAPS)
    verdict = judge(executor, trial)
    script = runnable_reproducer(Bug.unconfirmed(make_finding(executor, trial, verdict)))
    assert reproduces_in_fork(executor, trial, verdict, script)
    right = trial.case.source.replace("unfold(0, 1, 2)", "view(-1)[::2]").encode()
    mended = replace(script, files={**script.files, "function.py": right})
    assert not reproduces_in_fork(executor, trial, verdict, mended)


def with_draft(executor, trial):
    verdict = judge(executor, trial)
    plan = Plan(reproducer=runnable_reproducer, draft=runnable_draft)
    investigation = Investigation(pool_of(executor), make_finding(executor, trial, verdict), plan)
    asyncio.run(investigation.confirm())
    asyncio.run(investigation.try_draft())
    return investigation.bug


UNGUARDED = """
import contextlib
COMPILE = {"backend": "eager"}
class C1(torch.nn.Module):
    def forward(self, y):
        return y
def more_inputs():
    return [inputs()]
def around_call(number):
    if number:
        C1.forward = lambda self, y: y * 2
    return contextlib.nullcontext()
"""


def test_a_draft_makes_the_changes_between_calls_itself(executor):
    bug = with_draft(executor, generated("return C1()(x) + 1", UNGUARDED))
    assert (bug.doubt, bug.needs_reproducer) == ("", False)
    assert "with around_call(number):" in runnable_draft(bug).source
    assert runnable_draft(replace(bug, needs_reproducer=True)) is None  # it would call itself


def test_a_draft_that_would_fail_without_the_compiler_too_is_not_shown(executor):
    body = "calls.append(1)\nreturn C1()(x) + len(calls)"
    assert with_draft(executor, generated(body, UNGUARDED + "calls = []")).needs_reproducer
