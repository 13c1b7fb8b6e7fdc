"""The bugs of `inductor-triton`: when they are those of `inductor`, and what their reports say."""

import asyncio
import json
import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from tensorhunt.campaign.config.setup import read_setup
from tensorhunt.commands.investigate import explain_locally, reduce_locally, track_bundle
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox.environment import cache_folder
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.dashboards.regression.writing import regression_test
from tensorhunt.dashboards.report.snippets import draft_script
from tensorhunt.dashboards.store.listing import stored_bugs
from tensorhunt.dashboards.store.location import Location
from tensorhunt.dashboards.store.tracking import BugStore, Experiment
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.triage.cause import causes_among
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.dedup.recognition import recognize
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.fingerprint import WRONG_ACCESS, Fingerprint, are_one_bug
from tensorhunt.triage.registry import judge
from testkit.commands import reproduce
from testkit.functions import FUNCTIONS, source_of
from testkit.investigations import pool_of

CPP, TRITON = Target.named("inductor"), Target.named("inductor-triton")
TARGETS = [CPP, TRITON, CPP.on_gpu(), TRITON.on_gpu(), Target.named("aotinductor")]
RACE = source_of("return x.copy_(x.transpose(-1, -2) * 1.0)", "torch.rand(4000, 5, 5)")
# Each of these is a change to the text of every kernel that Inductor writes.
PLANTING = """
from torch._inductor.codegen.triton import TritonKernel

real = vars(TritonKernel).get("honest", TritonKernel.codegen_kernel)
TritonKernel.honest = real
TritonKernel.codegen_kernel = lambda *a, **k: real(*a, **k).replace("xindex < xnumel", {!r})
"""
# The first run shows the interpreter that the blocks race, and the others have them take turns.
ON_THE_STAND_IN = """
from tensorhunt.compilers.inductor_triton.backend.autotuning import Autotuner
from tensorhunt.compilers.inductor_triton.backend.stand_in import standing_in
from tensorhunt.functions.triton.driver import interpreting
from tensorhunt.functions.triton.gpus import GPUS

with interpreting(90) as gpu, standing_in(GPUS["sm_90"], Autotuner(builds=False)):
    for gpu.order in ("together", "forwards", "backwards"):
        exec({!r}, {{"__name__": "__main__"}})
"""


def errors_of(script):
    """Run a draft's script with the CPU in the place of CUDA."""
    environment = os.environ | adapter_for(CPP.name).cache_variables(cache_folder(CPP))
    command = [sys.executable, "-c", script.replace('"cuda"', '"cpu"')]
    return subprocess.run(command, capture_output=True, text=True, env=environment).stderr


def fingerprint(target, **facts):
    facts = {"form": "function", "stage": "inductor", "device": target.device, **facts}
    return Fingerprint(target.name, "wrong", "wrong value", Pattern(("cat",), ()), **facts)


def known(name):
    return FunctionCase((FUNCTIONS / f"bugs/{name}.py").read_text(), "torch")


def signed(executor, case, target):
    trial = Trial(case, target)
    finding = make_finding(executor, trial, judge(executor, trial))
    investigation = Investigation(pool_of(executor), finding, Plan())
    asyncio.run(investigation.identify())
    return investigation.bug


def planted(folder, mask, source):
    (folder / "planting.py").write_text(PLANTING.format(mask))
    target = replace(TRITON, setup=read_setup(folder / "planting.py", {}))
    return Trial(FunctionCase(source, "torch"), target)


def test_the_interpreter_and_cuda_have_the_same_bugs_and_the_cpp_kernels_their_own():
    cpp, *on_gpus, other = (fingerprint(target).signatures for target in TARGETS)
    assert len(set(on_gpus)) == 1
    assert not are_one_bug(cpp, on_gpus[0]) and not are_one_bug(other, on_gpus[0])


def test_a_cause_is_looked_for_only_on_the_targets_that_run_its_code():
    def looking(target, **facts):
        return [cause.target for cause in causes_among(TARGETS, [fingerprint(target, **facts)])]

    assert looking(CPP) == ["inductor"]
    assert looking(TRITON) == [target.label for target in TARGETS[1:4]]
    assert looking(CPP, stage="aot_eager") == ["inductor", TRITON.label, TRITON.on_gpu().label]


def test_a_wrong_access_and_a_wrong_value_are_one_bug_only_with_one_culprit():
    def are_one(**facts):
        access = fingerprint(TRITON, traits=(WRONG_ACCESS,), **facts)
        return are_one_bug(access.signatures, fingerprint(TRITON, **facts).signatures)

    assert are_one(culprit=("inplace_padding",)) and not are_one()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["torch_unfold_gap_write", "torch_cumsum_of_constant_dtype"])
def test_a_failure_that_the_cpp_kernels_share_is_their_bug(executor, name):
    theirs, ours = (signed(executor, known(name), target) for target in (CPP, TRITON))
    assert (ours.id, ours.shared_with, theirs.shared_with) == (theirs.id, {"inductor": True}, {})
    index = BugIndex()
    index.add(ours.id, causes=causes_among(TARGETS, (c.fingerprint for c in ours.causes)))
    for bug in (theirs, ours):
        assert list(recognize(executor, bug.trial, bug.verdict, index).duplicates) == [ours.id]


@pytest.mark.slow
def test_without_a_cpp_compiler_only_an_early_failure_is_known_to_be_shared(monkeypatch):
    monkeypatch.setenv("CXX", "/no/such/compiler")
    with Executor() as executor:
        early = signed(executor, known("torch_unfold_gap_write"), TRITON)
        late = signed(executor, FunctionCase(RACE, "torch"), TRITON)
    assert (early.shared_with, late.shared_with) == ({"inductor": True}, {"inductor": None})


@pytest.mark.slow
def test_a_race_is_reduced_to_two_blocks_and_its_bundle_stands_alone(tmp_path):
    _, (bug,) = reduce_locally(Trial(FunctionCase(RACE, "torch"), TRITON))
    assert int(re.search(r"reshape\((\d+), 5, 5\)", bug.trial.case.source)[1]) <= 26
    assert (bug.culprit, bug.doubt) == (("loop_ordering_after_fusion",), "")
    assert bug.shared_with == {"inductor": False} and bug.explanation.machine["triton"]
    write_bundle(bug, bundle := tmp_path / "bundle")
    for page in ("README.md", "issue.md", "report.html"):
        text = (bundle / page).read_text()
        assert "and not on a GPU" in text and "has not been run" in text
    assert "@triton.jit" in (bundle / "generated/output_code0.py").read_text()
    done = reproduce(bundle / "repro.zip", tmp_path / "unpacked")
    assert done.returncode == 1 and "Running on the interpreter" in done.stdout
    assert "Tensor-likes are not close" in errors_of(ON_THE_STAND_IN.format(draft_script(bug)[0]))
    files = regression_test(bundle, bug.id, bug.title, "")
    assert "CUDA_VISIBLE_DEVICES" not in next(iter(files.values())).decode()
    assert b'torch.device("cuda")' in files[f"testdata/{bug.id}/script.py"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mask", "aspect", "caveat"),
    [
        ("xindex <= xnumel", "memory access", "compute-sanitizer"),
        ("xindex < xnumel - (XBLOCK < 256)", "value", "shows if the autotuner picks"),
    ],
)
def test_a_fault_that_only_the_interpreter_is_sure_to_show_is_reported(
    tmp_path, mask, aspect, caveat
):
    source = source_of("y = x.t()\nreturn y.sin()", "torch.rand(50, 41)")
    _, (bug,) = explain_locally(planted(tmp_path, mask, source))
    assert (bug.verdict.aspect, bug.doubt, bug.fault) == (aspect, "", "")
    assert bug.explanation.divergence.line == 5
    write_bundle(bug, tmp_path / "bundle")
    assert caveat in (tmp_path / "bundle/issue.md").read_text()
    assert json.loads((tmp_path / "bundle/bug.json").read_text())["interpreted"] == "sm_90"


@pytest.mark.slow
def test_the_script_for_cuda_keeps_strides_and_moves_modules(executor):
    """No GPU is at hand, so the script moves its tensors to the CPU, where the bug is too."""
    rest = "scale = torch.nn.PReLU()"
    body = "assert x.stride() == (2,)\nx.unfold(0, 2, 4).mul_(3)\nreturn x, scale(y)"
    inputs = "torch.arange(1.0, 25.0)[2::2], torch.ones(2, requires_grad=True)"
    case = FunctionCase(source_of(body, inputs, parameters="x, y", rest=rest), "torch")
    script, stands_alone = draft_script(signed(executor, case, TRITON))
    assert stands_alone and "CUDA_VISIBLE_DEVICES" not in script and "allow_tf32 = False" in script
    assert "Tensor-likes are not close" in errors_of(script)


@pytest.mark.slow
def test_a_later_campaign_knows_a_shared_bug_on_the_cpp_kernels(executor, home, tmp_path):
    bug = signed(executor, known("torch_cumsum_of_constant_dtype"), TRITON)
    write_bundle(bug := replace(bug, doubt="", reproduced=(1, 1)), tmp_path / "bundle")
    track_bundle(bug, tmp_path / "bundle", location := Location.resolve(None, None, home))
    (record,) = BugStore(Experiment(location, create=False)).records()
    assert [cause.target for cause in causes_among([CPP], record.fingerprints)] == ["inductor"]
    assert (record.tags["interpreted"], record.tags["shared_with.inductor"]) == ("sm_90", "yes")
    write_bundle(theirs := signed(executor, bug.trial.case, CPP), tmp_path / "theirs")
    assert track_bundle(theirs, tmp_path / "theirs", location) == record.id
    assert len(stored_bugs(location)) == 1
