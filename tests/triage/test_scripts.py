"""A bug is confirmed by the scripts that its bundle hands over, in a clean environment."""

import asyncio
import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.records import Opened, Settled
from tensorhunt.commands.investigate import explain_locally
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.onnxruntime.adapter import OnnxRuntime
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.reproducer import (
    result_check,
    runnable_draft,
    runnable_reproducer,
)
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.onnx_io.arrays import from_npz
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.triage.findings import Bug, Finding, make_finding
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.registry import judge
from testkit.examples import case_from
from testkit.investigations import pool_of

CASE = case_from("(float[1] x) => (float[1] y) { y = Neg(x) }", x=[2])
ORT = Target.named("onnxruntime")
FAULT = """

import os, sys


def build(build=build):
    run = build()
    return lambda inputs: [x + bool({condition}) for x in run(inputs)]
"""


@pytest.fixture
def explained(monkeypatch, tmp_path):
    """Explain a compiler that is wrong under a condition. Returns the bug and its draft."""

    def explain(condition, **environment):
        honest = OnnxRuntime.program

        def program(adapter, trial):
            plain = honest(adapter, trial)
            source = plain.source + FAULT.format(condition=condition)
            return replace(plain, source=source, environment=environment)

        monkeypatch.setattr(OnnxRuntime, "program", program)
        _, (bug,) = explain_locally(Trial(CASE, ORT))
        write_bundle(bug, tmp_path)
        draft = (tmp_path / "issue.md").read_text()
        (tmp_path / "draft.py").write_text(re.findall(r"(?s)```python\n(.*?)\n```", draft)[0])
        return bug, draft

    return explain


def statuses(folder, **shell):
    """Run `repro.py` and the draft's script from a shell that has only these variables."""
    shell["PATH"] = os.environ["PATH"]
    return [
        subprocess.run(
            [sys.executable, name], cwd=folder, env=shell, capture_output=True
        ).returncode
        for name in ("repro.py", "draft.py")
    ]


def test_scripts_set_and_unset_what_the_sandbox_does_whatever_the_shell_has(explained, tmp_path):
    condition = "os.environ.get('OMP_NUM_THREADS') == '1' and 'CURE' not in os.environ"
    bug, draft = explained(f"{condition} and os.environ.get('CUDA_VISIBLE_DEVICES') == ''", CURE="")
    assert (bug.doubt, bug.reproduced[0] > 0) == ("", True)
    assert "This script fails while the bug is there." in draft
    assert statuses(tmp_path, OMP_NUM_THREADS="8", CURE="1", CUDA_VISIBLE_DEVICES="0") == [1, 1]


def test_scripts_carry_the_users_own_setting_only_if_the_bug_needs_it(
    explained, monkeypatch, tmp_path
):
    monkeypatch.setenv("ORT_FAST_PATH_LEVEL", "2")
    assert "ORT_FAST_PATH_LEVEL" not in explained("True")[0].environment
    bug, _ = explained("os.environ.get('ORT_FAST_PATH_LEVEL') == '2'")
    assert not bug.doubt
    assert statuses(tmp_path) == [1, 1]


def test_a_bug_whose_reproducer_passes_is_a_suspect(explained, monkeypatch):
    monkeypatch.setenv("ONLY_IN_THIS_SHELL", "1")
    bug, draft = explained("'ONLY_IN_THIS_SHELL' in os.environ")
    assert bug.is_provisional
    assert "its repro.py does not show it, and exits with status 0" in bug.doubt
    assert "has not been seen to fail" in draft and "fails while the bug is there" not in draft


@pytest.mark.parametrize("otherwise", ["False", "undefined_name"])
def test_a_draft_whose_script_does_not_show_the_bug_runs_the_reproducer(
    explained, tmp_path, otherwise
):
    bug, draft = explained(f"'--child' in sys.argv or __name__ != '__main__' or {otherwise}")
    assert (bug.doubt, bug.needs_reproducer) == ("", True)
    assert "repro.zip" in draft and "This script fails" not in draft
    assert statuses(tmp_path) == [1, 1]


@pytest.mark.parametrize(
    "effect",
    ["error", "segfault", *(pytest.param(e, marks=pytest.mark.slow) for e in ("hang", "memory"))],
)
def test_each_kind_of_failure_is_confirmed_by_its_scripts(effect):
    target = Target.named(
        "planted", options={effect: "Neg"}, timeout=2 if effect == "hang" else 60, memory=2**29
    )
    plan = Plan(reproducer=runnable_reproducer, draft=runnable_draft)
    with Executor() as own:
        trial = Trial(CASE, target)
        investigation = Investigation(
            pool_of(own), make_finding(own, trial, judge(own, trial)), plan
        )
        asyncio.run(investigation.confirm())
        asyncio.run(investigation.try_draft())
    assert (investigation.bug.doubt, investigation.bug.needs_reproducer) == ("", effect == "hang")


def test_a_functions_draft_sets_its_variables_before_any_import():
    source = '"""About."""\nfrom __future__ import annotations\nimport torch\nf = torch.neg\n'
    trial = Trial(FunctionCase(source, "torch"), Target.named("inductor"))
    script = runnable_draft(Bug.unconfirmed(Finding(trial, Verdict(Kind.WRONG), "", "2"))).source
    shell = {"OMP_NUM_THREADS": "8", "TORCHINDUCTOR_FX_GRAPH_CACHE": "0"}
    start = script.partition("import torch")[0]
    start += "print(os.environ['OMP_NUM_THREADS'], os.environ.get('TORCHINDUCTOR_FX_GRAPH_CACHE'))"
    assert subprocess.check_output([sys.executable, "-c", start], env=shell) == b"2 None\n"


def resumed(home, record):
    journal = Journal.create(home)
    journal.append(record)
    (again,) = journal.replay()
    journal.close()
    return again


@pytest.mark.parametrize("is_stored", [True, False], ids=["journal", "journal without the field"])
def test_a_marginal_finding_is_still_a_suspect_after_a_resume(home, is_stored):
    case = case_from("(float[1] x) => (float[1] y) { t = Sqrt(x) y = Neg(t) }", x=[900.5])
    trial = Trial(case, Target.named("planted", options={"rounded": "Neg"}))
    with Executor() as own:
        finding = resumed(home, Opened(make_finding(own, trial, judge(own, trial)), 1)).finding
        assert finding.verdict.is_marginal
        finding = replace(finding, verdict=replace(finding.verdict, is_marginal=is_stored))
        bug = asyncio.run(Investigation(pool_of(own), finding, Plan(reduce=False)).run())
    assert "less than twice" in bug.doubt


def test_a_resumed_bug_expects_what_it_did(home):
    narrow = {"y": Bounds.between("float32", np.array([-2.5]), np.array([-1.5]), np.array([False]))}
    nan = case_from("(float[1] x) => (float[1] y) { y = Neg(x) }", x=[np.nan])
    for trial, ranges in ((Trial(CASE, ORT), narrow), (Trial(nan, ORT, strict=True), {})):
        verdict = Verdict(Kind.WRONG, mismatched=("y",), aspect="value", ranges=ranges)
        bug = Bug.unconfirmed(Finding(trial, verdict, "", "1"))
        again = resumed(home, Settled(1, bug.id, bug=bug)).bug
        assert again.trial.strict == trial.strict
        before, after = (from_npz(result_check(b).files["expected.npz"]) for b in (bug, again))
        np.testing.assert_equal(after, before)
