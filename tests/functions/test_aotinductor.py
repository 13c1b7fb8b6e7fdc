"""What is demanded of AOTInductor. Most cases stop before the package, which is slow to build."""

import subprocess
import sys
from pathlib import Path

import pytest

from tensorhunt.commands.doctor import examine
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.errors import UserError
from tensorhunt.triage.function.divergence import first_divergence
from tensorhunt.triage.function.stages import first_failing_stage
from tensorhunt.triage.oracle.verdicts import Kind
from testkit.functions import source_of, verdict_of

X = "torch.arange(6.0).view(2, 3)"
LARGER = "def more_inputs():\n    return [(torch.ones(3, 4),)]"
DECAYING = """\
import torch
class Decaying(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("rate", torch.full(SHAPE, 8.0))
    def forward(self, x):
        self.rate.mul_(0.5)
        return x - self.rate
f = Decaying()
def inputs():
    return torch.tensor([1.0, 5.0]),
def more_inputs():
    return [inputs(), inputs()]
"""


def trial_of(source, stage="decompositions", **options):
    choices = Choices(stage=stage, options=options)
    return Trial(FunctionCase(source, "torch"), Target.named("aotinductor"), choices)


def script_status(trial, demands, stage, folder):
    ending = adapter_for("aotinductor").script(trial, demands, stage)
    (folder / "script.py").write_text(f"{trial.case.source}\n{ending}")
    return subprocess.run([sys.executable, "script.py"], cwd=folder, capture_output=True, text=True)


def test_it_is_one_short_folder():
    folder = Path(__file__).parents[2] / "compilers/aotinductor"
    files = (f for f in folder.rglob("*") if f.is_file() and f.suffix != ".pyc")
    assert sum(len(file.read_text().splitlines()) for file in files) < 200


def test_python_numbers_go_in_and_come_out(executor):
    body = "return x.mul_(n), {'n': n / 4, 'shape': x.shape, 'none': None}, x.sum().item()"
    verdict = verdict_of(executor, trial_of(source_of(body, f"{X}, 3", parameters="x, n")))
    assert verdict.kind is Kind.OK, verdict.detail


@pytest.mark.parametrize(
    "body",
    [
        "return x * 2 if x.sum() > 0 else x",
        "return torch.from_numpy(x.numpy())",
        "return x * torch.equal(x, x)",
        "print(f'{x.sum():.2f}')\nreturn x + 1",
        "return x * total.add_(1)",
    ],
)
def test_a_limit_of_export_is_a_refusal(executor, body):
    source = source_of(body, X, rest="total = torch.ones(3)")
    assert verdict_of(executor, trial_of(source, "export")).kind is Kind.UNSUPPORTED


def test_other_sizes_are_judged_only_with_dynamic_shapes(executor):
    body = "return x * (x.size(0) if not torch.compiler.is_exporting() else 2)"
    source = source_of(body, X, rest=LARGER)
    static = verdict_of(executor, trial_of(source))
    assert static.kind is Kind.OK
    assert "not judged: call 2, since aotinductor is compiled for the shapes" in static.detail
    assert verdict_of(executor, trial_of(source, dynamic=True)).mismatched == ("call 2: result",)


def test_sizes_that_the_trace_rules_out_are_refused(executor):
    source = source_of("return x * 2 if x.size(0) % 2 else x * 3", X, rest=LARGER)
    assert verdict_of(executor, trial_of(source, dynamic=True)).kind is Kind.UNSUPPORTED


def test_the_first_wrong_operation_is_found_in_a_later_call(executor):
    fault = "y = self.rate.clamp(min=4 * torch.compiler.is_exporting())\n        return x - y"
    trial = trial_of(DECAYING.replace("SHAPE", "(2,)").replace("return x - self.rate", fault))
    verdict = verdict_of(executor, trial)
    assert verdict.mismatched == ("call 2: result", "call 3: result")
    assert first_divergence(executor, trial, verdict).op == "clamp"


def test_a_misspelt_option_is_named(executor):
    with pytest.raises(UserError, match="aotinductor has no option 'dinamic'; did you mean dyn"):
        verdict_of(executor, trial_of(source_of("return x + 1", X), dinamic=True))


@pytest.mark.slow
def test_a_package_freezes_a_buffer_of_one_element(executor, tmp_path):
    trial = trial_of(DECAYING.replace("SHAPE", "(1,)"), stage="")
    verdict = verdict_of(executor, trial)
    assert verdict.mismatched == ("call 2: result", "call 3: result")
    assert first_failing_stage(executor, trial, verdict) == "aotinductor"
    failed = script_status(trial, {"call 2: result": {}}, "aotinductor", tmp_path)
    assert "Tensor-likes are not close" in failed.stderr
    assert script_status(trial, {"call 2: result": {}}, "export", tmp_path).returncode == 0


@pytest.mark.slow
def test_a_package_keeps_writes_and_returns_numbers(executor):
    body = "return x.mul_(n), x.shape, x.size(0) * n, 2.5"
    later = "def more_inputs():\n    return [(torch.ones(3, 4), 3)]"
    source = source_of(body, f"{X}, 3", parameters="x, n", rest=later)
    verdict = verdict_of(executor, trial_of(source, stage="", dynamic=True))
    assert verdict.kind is Kind.OK and "not judged: call" not in verdict.detail


@pytest.mark.slow
def test_doctor_tries_it_on_functions():
    report = examine(Target.named("aotinductor"), cases=1)
    assert (report.status, report.lost, sum(report.verdicts.values())) == ("ok", [], 1)
