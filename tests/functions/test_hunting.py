"""Generated functions in a campaign: batches, known bugs, and the way to the journal."""

import asyncio
import io
import json
from dataclasses import replace

import numpy as np
import pytest

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.worker import Worker
from tensorhunt.campaign.worker.tasks import FuzzTask
from tensorhunt.compilers.inductor.functions import TorchCompile
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Failure, Program, Target
from tensorhunt.dashboards.bundle.writing import summary
from tensorhunt.dashboards.table.rows import Row, ordered
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.statements import clear_of, steps_behind
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.reducers.function import FunctionReduction
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.dedup.fingerprinting import take_fingerprint
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.dedup.recognition import recognize
from tensorhunt.triage.findings import Bug, make_finding
from tensorhunt.triage.fingerprint import Fingerprint, are_one_bug, outline
from tensorhunt.triage.function import batching
from tensorhunt.triage.function.form import FunctionForm
from tensorhunt.triage.function.trigger import read_trigger
from tensorhunt.triage.oracle.base import BoundedTrial
from tensorhunt.triage.oracle.messages import is_in_generated_code
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, judge_failure
from tensorhunt.triage.registry import judge
from testkit.commands import tensorhunt
from testkit.functions import source_of, trial_of
from testkit.investigations import pool_of

FORM = FunctionForm()
SEVERAL = "a = x.flip(0)\nb = a.cumsum(0)\nx.add_(1)\nc = x.sin()\nd = y * 2\nreturn b, c, d"
THROUGH_GAPS = "x.unfold(0, 1, 2).mul_(3)\nreturn x + 1"  # wrong from `aot_eager` on
# Inductor calls `abs` for int16 in a way that gives an int, and its `min` then does not compile.
BAD_CPP = "return torch.minimum(x.short()[0].abs(), x.short()[1])"


def case_of(body, rest=""):
    source = source_of(body, "torch.ones(3), torch.ones(2)", parameters="x, y", rest=rest)
    return FunctionCase(source, "torch")


def small(body, rest="", **choices):
    return trial_of(source_of(body, "torch.arange(5.0)", rest=rest), **choices)


def test_a_batch_gives_each_member_its_own_verdict_and_repeats_only_the_failures(
    executor, monkeypatch
):
    counting = "calls = [0]\ndef more_inputs():\n    return [(torch.ones(7),)]"
    trials = [
        small("return (x * 3).cumsum(0)"),
        small(BAD_CPP),
        small("calls[0] += 1\nreturn x.flip(0) + calls[0]", counting),
        small(THROUGH_GAPS, stage="aot_eager"),
        small("return x[(x > 1).nonzero()[:, 0]].exp() if x.sum() > 3 else x"),
        small("return x + 2", stage="eager"),
    ]
    alone, real = [], batching.FunctionOracle.judge
    monkeypatch.setattr(
        batching.FunctionOracle, "judge", lambda *a: alone.append(a[2].case) or real(*a)
    )
    judged = FORM.judge_batch(executor, [BoundedTrial(trial, {}) for trial in trials], None)
    assert [verdict.kind for _, verdict in judged] == ["ok", "error", "ok", "wrong", "ok", "ok"]
    assert "no matching function" in judged[1][1].detail
    assert alone == [trials[1].case, trials[3].case]
    assert not judged[3][0].choices.changed()


def judged_in_a_batch(executor, trial):
    ((tried, verdict),) = FORM.judge_batch(executor, [BoundedTrial(trial, {})], None)
    return tried, verdict


def test_a_wrong_result_of_an_early_stage_is_kept_though_inductor_is_right(executor):
    body = "return x * 2 + (torch.compiler.is_compiling() and is_cut_short())"
    rest = """
    @torch.compiler.assume_constant_result
    def is_cut_short():
        from torch._dynamo.symbolic_convert import InstructionTranslator
        return "eager" in InstructionTranslator.current_tx().output.compiler_fn.__name__
    """
    tried, verdict = judged_in_a_batch(executor, small(body, rest, stage="aot_eager"))
    assert (verdict.kind, tried.choices.changed()) == (
        "wrong",
        {"options": {"backend": "aot_eager"}},
    )
    assert judge(executor, tried).kind == "wrong"


@pytest.mark.parametrize(
    ("fault", "kind"),
    [("os.abort()", "crash"), ("COMPILE = {'backend': lambda *_: 1 / 0}", "undecided")],
)
def test_a_failure_that_only_a_batch_shows_is_not_counted_ok(executor, fault, kind):
    rest = f"import os\nCOMPILE = {{'backend': 'eager'}}\nif 'member' in os.getcwd():\n    {fault}"
    assert judged_in_a_batch(executor, small("return x * 2", rest))[1].kind == kind


def test_a_batch_that_cannot_be_built_is_named(executor, monkeypatch):
    broken = Program("raise AttributeError('a hook is gone')")
    monkeypatch.setattr(TorchCompile, "batch", lambda *_: broken)
    monkeypatch.setattr(executor, "warnings", set())
    assert (
        judged_in_a_batch(executor, small("return x * 2", "COMPILE = {'backend': 'eager'}"))[1].kind
        == "ok"
    )
    (warning,) = executor.warnings
    assert warning.startswith("inductor: a batch of functions cannot be built")
    assert warning.endswith("a hook is gone")


def test_a_generated_function_that_never_ends_is_given_up_soon_and_once(executor, monkeypatch):
    monkeypatch.setattr("tensorhunt.triage.function.reference._GENERATED_SECONDS", 3)
    endless = small("while x[0] < 1:\n    pass")
    endless = endless.on(replace(endless.case, origin="torch"))
    monkeypatch.setattr(batching.FunctionOracle, "judge", None)
    ((_, verdict),) = FORM.judge_batch(executor, [BoundedTrial(endless, {})], None)
    assert (verdict.kind, verdict.detail[-19:]) == ("undecided", "no result after 3 s")


@pytest.mark.parametrize("body", ["return layer(x) // 2", "return layer(x).exp().mul_(2)"])
def test_a_backward_pass_that_nobody_asks_for_need_not_compile(executor, body):
    trial = small(body, "layer = torch.nn.Linear(5, 5)", stage="aot_eager")
    assert judge(executor, trial).kind == "unsupported"


@pytest.mark.parametrize("body", ["x.hypot_(w)\nx.sub_(1)", "x.add_(w)\nx.acosh_()"])
def test_a_backward_pass_from_an_argument_that_was_written_to_need_not_compile(executor, body):
    trial = small(body, "GRAD = True\nw = torch.ones(()).requires_grad_()")
    assert judge(executor, trial.choosing(stage="aot_eager")).kind == "unsupported"


def test_integers_that_a_function_loads_from_a_file_shrink_too(executor):
    np.save(saved := io.BytesIO(), np.random.default_rng(0).integers(1, 9, (9, 9)))
    source = source_of(THROUGH_GAPS, 'torch.tensor(np.load("x.npy"))', rest="import numpy as np")
    case = FunctionCase(source, "torch", {"x.npy": saved.getvalue()}, origin="torch")
    trial = small(THROUGH_GAPS, stage="aot_eager").on(case)
    reduction = FunctionReduction(pool_of(executor), trial, judge(executor, trial))
    assert asyncio.run(reduction.shrink_details())
    assert not reduction.trial.case.neighbours


def test_the_sizes_of_a_generated_function_can_shrink_while_its_operations_stay(executor):
    source = source_of(THROUGH_GAPS, "torch.ones(40)")
    trial = small(THROUGH_GAPS, stage="aot_eager").on(FunctionCase(source, "torch", origin="torch"))
    reduction = FunctionReduction(pool_of(executor), trial, judge(executor, trial))
    assert asyncio.run(reduction.shrink_sizes())
    assert "torch.ones(2)" in reduction.trial.case.source and not reduction.may_drift
    assert len(reduction.trial.case.operations) == len(trial.case.operations)


def test_an_error_in_a_later_call_is_reduced_though_it_needs_random_numbers(executor):
    body = "y = x.cos()\nreturn torch.randn_like(x, generator=None), y"
    rest = "def more_inputs():\n    return [(torch.ones(7),)]"
    trial = small(body, rest, stage="aot_eager_decomp_partition")
    verdict = judge(executor, trial)
    assert verdict.kind is Kind.ERROR
    reduction = FunctionReduction(pool_of(executor), trial, verdict)
    assert asyncio.run(reduction.shrink_structure())
    assert [step.op for step in reduction.trial.case.operations] == ["randn_like"]


def test_a_known_bug_is_recognized_in_other_words_but_hides_no_other(executor):
    def is_recognized(body):
        trial = small(body, stage="aot_eager")
        return not recognize(executor, trial, judge(executor, trial), known).rest

    reduced, known = small(THROUGH_GAPS, stage="aot_eager"), BugIndex()
    found = take_fingerprint(executor, reduced, judge(executor, reduced), [])
    known.add("gaps", causes=[Cause("inductor", found)])
    assert (found.stage, found.traits) == ("aot_eager", ())
    assert found.operators.labels == ("unfold", "write")
    assert is_recognized("y = x.cos()\nv = y.unfold(0, 2, 3)\nv[0] = 7\nreturn x * 2, y")
    other = "y = x.cos()\ny.unfold(0, 1, 1).add_(1)\nreturn y, x + torch.compiler.is_compiling()"
    assert not is_recognized(other)


def signatures(body, verdict, culprit, traits=()):
    """Sign a function as if it had failed in Inductor's own stage, which takes no compile."""
    case = small(body).case
    return Fingerprint(
        *("inductor", verdict.kind, verdict.complaint, FORM.pattern_of(case, traits, [culprit])),
        form="function",
        stage="inductor",
        culprit=(culprit,),
        traits=traits,
        outline=outline(case.operations, case.outputs),
        narrow_cure=(culprit,) if adapter_for("inductor").is_narrow(culprit) else (),
        is_in_generated_code=bool(verdict.failure and is_in_generated_code(verdict.failure)),
    ).signatures


def test_spellings_of_one_cause_share_a_signature_and_other_causes_do_not():
    def broad(body, culprit="reinplace_inplaceable_ops", traits=()):
        return signatures(body, Verdict(Kind.WRONG, aspect="value"), culprit, traits)[-1]

    first = broad("y = x.slice_scatter(x[:1], 0, 0, 1)\nx.zero_()\nreturn y")
    assert first == broad("y = x.select_scatter(x[0], 0, 1)\nx[...] = 2\nreturn y * 2")
    assert first != broad("y = x.view(torch.int32) * 2\nx.zero_()\nreturn y")
    assert broad("return [torch.ones(1)].count(1)") == broad("return x.count(1)")
    aliasing = "remove_noop_ops", ("shares memory that it should not",)
    assert broad("return x * 1", *aliasing) == broad("return torch.cat([x])", *aliasing)
    assert broad("return x.abs()", "cpp.simdlen") != broad("return x.tanh()", "cpp.simdlen")


@pytest.mark.parametrize("lead", ["C++ compile error", "RuntimeError: Compilation Failed! ['g++']"])
def test_a_kernel_that_does_not_compile_is_told_by_the_message_whatever_is_blamed(lead):
    def signed(body, culprit, message):
        failure = Failure("error", "build", f"{lead}\nmain.cpp:3:1: error: {message}")
        failure = replace(failure, compiler="tilelang" if "g++" in lead else "inductor")
        return signatures(body, judge_failure(failure), culprit)

    first = signed("return x.abs()", "lowering of aten.abs", "inlining failed")
    assert are_one_bug(first, signed("return x + 1", "lowering of aten.add", "inlining failed"))
    assert not are_one_bug(first, signed("return x + 1", "lowering of aten.add", "no member"))


@pytest.mark.parametrize(
    ("observation", "operations"),
    [
        ("result[1]", ["add_", "sin"]),
        ("result[2]", ["mul"]),
        ("call 2: argument x", ["add_"]),
        ("gradient of argument x", ["flip", "cumsum", "add_", "sin", "mul"]),
    ],
)
def test_the_operations_behind_an_observation(observation, operations):
    assert [step.op for step in steps_behind(case_of(SEVERAL), observation)] == operations


def test_avoiding_a_known_bug_drops_its_statement_and_what_reads_it():
    case = case_of(SEVERAL)
    cleared = clear_of(case, [Pattern(("flip",), ())])
    assert [step.op for step in cleared.operations] == ["add_", "sin", "mul"]
    assert "return (c, d)" in cleared.source
    assert clear_of(case, [Pattern(("flip", "sin"), ((0, 1),))]) is case
    assert clear_of(case_of("return x.flip(0)"), [Pattern(("flip",), ())]) is None


def test_a_bug_that_needs_an_option_says_so_and_ranks_lower(executor):
    plain = small(THROUGH_GAPS, stage="aot_eager")
    finding = make_finding(executor, plain, judge(executor, plain))
    assert finding.symptom == "inductor: wrong value after unfold > mul_ > add"
    option = "COMPILE = {'options': {'post_grad_fusion_options': {'decompose_mm_pass': {}}}}"
    usual = replace(Bug.unconfirmed(finding), doubt="")
    optional = replace(usual, trial=small(THROUGH_GAPS, option))
    optional = replace(optional, trigger=read_trigger(optional.trial.case, finding.verdict))
    rows = [Row.of(summary(b), hits=n, status="new") for n, b in enumerate([usual, optional])]
    said = "mul_ after unfold returns wrong values"
    assert [(row.priority, row.title) for row in ordered(rows[::-1])[0]] == [
        (2, said),
        (4, f"{said} when decompose_mm_pass is set"),
    ]


def test_only_a_compiler_of_pytorch_functions_is_served_by_their_generator():
    worker = Worker(load_config(None))
    served = {n: worker.fuzzer(Target.named(n)).shares for n in ("inductor", "xla", "tvm")}
    assert [name for name, shares in served.items() if "torch" in shares] == ["inductor"]


@pytest.mark.slow
def test_a_worker_generates_and_judges_functions():
    worker = Worker(load_config(None, ["generators={torch: 1}"]))
    result = worker.fuzz(FuzzTask(Target.named("inductor"), [], "0", 600, 30))
    worker.close()
    stats = result.stats["inductor"]
    assert (result.fault, stats.makers["torch"]) == ("", 30)
    assert stats.makers.keys() == {"torch", "rewriting"}
    assert stats.verdicts["ok"] > 22


@pytest.mark.slow
def test_a_campaign_takes_a_wrong_function_to_the_journal_and_the_store(home):
    settings = ["compilers=inductor", "generators={torch: 1}", "budget.cases=200", "workers=2"]
    done = tensorhunt("run", *settings, "reduce.time=40s", "--json")
    wrong = [bug for bug in json.loads(done.stdout)["bugs"] if bug["verdict"] == "wrong"]
    (folder,) = home.glob("campaigns/*")
    stored = CampaignState(Journal(folder)).bugs[wrong[0]["id"]]
    assert (stored.trial.case.form, stored.causes[0].fingerprint.form) == ("function", "function")
    assert (folder / "bugs" / stored.id / "function.py").read_text() == stored.trial.case.source
    assert stored.id in tensorhunt("bugs").stdout


@pytest.mark.parametrize(
    ("compiled", "uncompiled", "trait"),
    [
        ("x", "x.clone()", "shares memory that it should not"),
        ("x.clone()", "x", "does not share memory that it should"),
    ],
)
def test_wrong_aliasing_is_told_by_its_direction(executor, compiled, uncompiled, trait):
    body = f"return ({compiled} if torch.compiler.is_compiling() else {uncompiled}).view(-1)"
    trial = small(body, stage="eager")
    assert FORM.needed_traits(executor, trial, judge(executor, trial)) == (trait,)


def test_a_function_mode_that_one_program_leaves_on_does_not_reach_the_next(executor):
    leaking = """
    class Passing(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, kinds, arguments=(), keywords=None):
            return function(*arguments, **keywords or {})
    """
    judge(executor, small("Passing().__enter__()\nreturn x + 1", leaking, stage="eager"))
    clean = "assert not torch._C._len_torch_function_stack()"
    assert judge(executor, small("return x + 1", clean, stage="eager")).kind == "ok"
