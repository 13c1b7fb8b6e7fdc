"""Several graphs in one compile get the verdicts that they would get alone."""

from dataclasses import replace

import onnx.checker
import pytest

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.onnxruntime.adapter import OnnxRuntime
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.editing.batching import batched
from tensorhunt.graphs.onnx_io.writer import to_model
from tensorhunt.graphs.reference import evaluate
from tensorhunt.triage.graph.batching import group_into_batches, judge_batch
from tensorhunt.triage.oracle.base import BoundedTrial
from tensorhunt.triage.registry import judge
from testkit.examples import LAYER, case_from, generated, known_case

ORT = Target.named("onnxruntime")


def unary(op, x=(1, -2)):
    return case_from(f"(float[2] x) => (float[2] y) {{ y = {op}(x) }}", x=x)


def members(target, *cases):
    return [BoundedTrial(Trial(case, target), evaluate(case)) for case in cases]


def kinds(executor, batch, more_inputs=lambda _: ()):
    return [str(verdict.kind) for _, verdict in judge_batch(executor, batch, more_inputs)]


@pytest.mark.parametrize("seed", range(10))
def test_a_batch_is_valid_onnx_with_the_bounds_of_its_members(seed):
    cases = [generated(10 * seed + n, dtypes=("float32", "int64")) for n in range(4)]
    whole = batched(cases).edited()
    onnx.checker.check_model(to_model(whole.graph), full_check=True)
    alone = [evaluate(case)[name] for case in cases for name in case.graph.outputs]
    together = [evaluate(whole)[name] for name in whole.graph.outputs]
    assert all((a.lo == b.lo).all() for a, b in zip(alone, together, strict=True))


def test_real_bugs_are_blamed_on_their_own_members(executor):
    wrong, error = known_case("ort_divmul_int"), known_case("ort_relu_clip_f64")
    batch = members(ORT, unary("Neg"), wrong, unary("Abs"), error, unary("Relu"))
    assert kinds(executor, batch) == ["ok", "wrong", "ok", "error", "ok"]


@pytest.mark.parametrize("name", ["onnxruntime", "xla", "inductor"])
def test_a_batch_that_passes_is_compiled_once(executor, name, monkeypatch):
    compiled, run = [], executor.run
    monkeypatch.setattr(executor, "run", lambda trial: compiled.append(trial) or run(trial))
    batch = members(Target.named(name), unary("Neg"), case_from(LAYER, x=[[1, 2, 3]] * 2))
    assert (kinds(executor, batch), len(compiled)) == (["ok", "ok"], 1)


@pytest.mark.parametrize("choices", [{"disabled": ["DivMulFusion"]}, {"fill_memory": True}])
def test_a_replayed_bug_with_a_choice_for_its_whole_program_runs_alone(executor, choices):
    first, *others = members(ORT, unary("Neg"), unary("Neg"), unary("Neg"))
    kinds(executor, others)  # shows that they compile, so that they may share a batch
    first = replace(first, trial=first.trial.choosing(**choices))
    batches = group_into_batches(executor, [first, *others], 4)
    assert [kinds(executor, batch) for batch in batches] == [["ok"], ["ok", "ok"]]


def test_a_fault_that_takes_two_members_is_reported_of_the_batch():
    target = Target.named("planted", options={"wrong": "Neg", "beside": "Abs"})
    with Executor() as executor:
        results = judge_batch(executor, members(target, unary("Neg"), unary("Abs")), lambda _: ())
    assert [str(verdict.kind) for _, verdict in results] == ["wrong", "ok"]
    assert [node.op for node in results[0][0].case.graph.nodes] == ["Neg", "Abs"]


@pytest.mark.parametrize(
    ("statement", "first"), [("os.abort()", "crash"), ("raise MemoryError", "undecided")]
)
def test_a_failure_that_only_the_batch_shows_is_not_counted_ok(monkeypatch, statement, first):
    def program(self, trial, honest=OnnxRuntime.program):
        made, fault = honest(self, trial), f"\nimport os\n{statement}"
        return replace(made, source=made.source + fault) if trial.choices.packed else made

    monkeypatch.setattr(OnnxRuntime, "program", program)
    with Executor() as executor:
        assert kinds(executor, members(ORT, unary("Neg"), unary("Abs"))) == [first, "ok"]


def test_a_fault_that_only_further_inputs_show_is_found_with_them(executor):
    bug = known_case("ort_divmul_int")
    harmless = replace(bug, inputs={name: value * 0 + 1 for name, value in bug.inputs.items()})
    batch, fed = members(ORT, unary("Neg"), harmless), members(ORT, unary("Neg", (3, 4)), bug)
    assert kinds(executor, batch) == ["ok", "ok"]
    _, (trial, verdict) = judge_batch(executor, batch, lambda _: [fed])
    assert (trial.case, str(verdict.kind)) == (bug, "wrong")


def test_what_has_never_run_stays_alone():
    batch = members(ORT, unary("Neg"), unary("Neg"), unary("Abs"))
    with Executor() as executor:
        judge(executor, batch[0].trial)
        assert list(group_into_batches(executor, batch, 8)) == [batch[2:], batch[:2]]


def test_inductor_builds_the_loops_of_a_batch_together(executor):
    text = "(float[3,3] x) => (float[3,3] y) { a = Neg(x) b = MatMul(a, x) y = Abs(b) }"
    case = batched([case_from(text, x=[[1, -2, 3]] * 3)] * 3)
    trial = Trial(case, Target.named("inductor"), Choices(packed=True))
    assert str(judge(executor, trial).kind) == "ok"
    assert "".join(executor.trace(trial).sources.values()).count("cpp_pybinding(") == 2
