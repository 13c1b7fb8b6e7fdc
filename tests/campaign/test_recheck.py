"""What `recheck` runs, and what it concludes from a run."""

import json
import os
import pty
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from packaging.version import Version

from tensorhunt.campaign.learning.earlier_bugs import earlier_bugs
from tensorhunt.commands.inputs import GivenCase, open_model
from tensorhunt.commands.recheck import Recheck, retest
from tensorhunt.commands.recheck.fixes import why_no_fix
from tensorhunt.commands.recheck.releases import LatestRelease, LatestReleases
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.releases import interpreters, offer_of
from tensorhunt.compilers.trial import Failure, Target, Trial
from tensorhunt.dashboards.bundle.archives import files_in, packed
from tensorhunt.dashboards.bundle.writing import summary, write_bundle
from tensorhunt.dashboards.regression.writing import regression_test
from tensorhunt.dashboards.store.authorship import OwnBundles
from tensorhunt.dashboards.store.location import Location
from tensorhunt.dashboards.store.records import SUMMARY, Record, Sighting
from tensorhunt.dashboards.store.tracking import BugStore, Experiment
from tensorhunt.dashboards.store.versions import compare
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.onnx_io.arrays import from_npz, to_npz
from tensorhunt.triage.diagnose.explanation import Explanation
from tensorhunt.triage.findings import Bug, Finding
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from testkit.commands import BIN, tensorhunt
from testkit.examples import case_from, known_case
from testkit.functions import source_of
from testkit.investigations import investigate

ORT = Target.named("onnxruntime")


@pytest.fixture(scope="module")
def bug():
    return investigate(known_case("ort_relu_clip_f64"), ORT)[0]


@pytest.mark.parametrize(
    ("changes", "is_bad"),
    [
        ({"complaint": "error: as an old release put it"}, True),
        ({"complaint": "error: as an old release put it", "culprit": []}, None),
        ({"culprit": []}, True),
    ],
)
def test_an_error_is_the_same_by_its_words_or_by_its_culprit(executor, bug, changes, is_bad):
    trial = Trial(bug.trial.case, ORT)
    assert retest(executor, GivenCase(trial.case, summary(bug) | changes), trial).is_bad is is_bad


def test_a_pass_without_the_variables_that_a_bug_needs_tells_nothing(executor, bug, monkeypatch):
    trial = Trial(bug.trial.case, ORT).without(bug.culprit)
    given = GivenCase(trial.case, summary(bug) | {"environment": {"ORT_MODE": "fast"}})
    found = retest(executor, given, trial)
    assert (found.is_bad, "found with ORT_MODE=fast" in found.verdict.detail) == (None, True)
    monkeypatch.setenv("ORT_MODE", "fast")
    assert retest(executor, given, trial).is_bad is False


def test_an_unrelated_error_is_no_evidence(executor, bug):
    trial = Trial(bug.trial.case, Target.named("planted", options={"error": "any"}))
    found = retest(executor, GivenCase(trial.case, summary(bug)), trial.without(bug.culprit))
    assert (found.verdict.kind, found.is_bad) == ("error", None)


def test_a_hang_is_retested_under_the_limits_that_it_was_found_with(bug):
    hung = replace(bug, trial=replace(bug.trial, target=replace(ORT, timeout=0.3, memory=2**29)))
    (trial,) = GivenCase(bug.trial.case, summary(hung) | {"verdict": "timeout"}).trials(
        [], None, None
    )
    assert (trial.target.timeout, trial.target.memory) == (0.3, 2**29)


def saved(store, bug, folder):
    write_bundle(replace(bug, reproduced=(1, 1), doubt=""), folder)
    row = store.save(Sighting("night", folder, 1, bug.signatures))
    return next(record for record in store.records() if record.id == row.id)


def passing(bug, origin="user"):
    """Give a bug a smallest case that passes."""
    case = case_from("(double[4] x) => (double[4] y) { y = Relu(x) }", x=[1, 2, 3, 4])
    found = bug.finding.trial.on(replace(bug.finding.trial.case, origin=origin))
    return replace(bug, trial=bug.trial.on(case), finding=replace(bug.finding, trial=found))


@pytest.mark.parametrize(("origin", "reader"), [("user", "mine"), ("dense", "another home")])
def test_a_bug_is_not_fixed_while_another_of_its_cases_fails(
    executor, bug, tmp_path, shared, origin, reader
):
    record = saved(shared("mine"), passing(bug, origin), tmp_path / "bug")
    result = Recheck(executor, shared(reader)).run(record)
    assert (result["status"], result["present"]) == ("new", True)
    assert result["detail"].startswith("the smallest case passes, but the unreduced one does not")


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return tmp_path_factory.mktemp("shared") / "mlflow.db"


@pytest.fixture
def shared(database, tmp_path, request):
    """Opens a store that several homes use, from the home of a given name."""

    def opened(name):
        place = Location.resolve(f"sqlite:///{database}", request.node.name, tmp_path / name)
        return BugStore(Experiment(place, create=True))

    return opened


def marking(path):
    """Make the bug of a function whose file leaves a mark when it is run."""
    source = source_of("return x", "jnp.ones(1)", "jax", rest=f"open({str(path)!r}, 'w').close()")
    trial = Trial(FunctionCase(source, "jax", origin="jax"), Target.named("xla"))
    verdict = Verdict(Kind.ERROR, "broken", failure=Failure("error", "build", "broken"))
    return Bug(("f" * 16,), Finding(trial, verdict, "broken", "0.1"), trial, verdict)


def test_only_the_home_that_wrote_a_function_runs_it_unasked(executor, shared, tmp_path):
    record = saved(shared("mine"), marking(mark := tmp_path / "ran"), tmp_path / "bug")
    skipped = Recheck(executor, shared("theirs"), latest=LatestReleases()).run(record)
    assert skipped["present"] is None and not mark.exists()
    assert skipped["detail"].endswith(f"to run it: tensorhunt recheck {record.id}")
    shared("theirs").note_latest(record, "It still fails.")
    assert Recheck(executor, shared("mine")).run(record)["present"] is False and mark.exists()


@pytest.mark.parametrize(
    ("archive", "name"),
    [
        ("repro.zip", "function.py"),
        ("repro.zip", "./function.py"),
        ("unreduced.zip", "unreduced/function.py"),
        ("unreduced.zip", "function.py"),
    ],
)
def test_a_function_that_was_changed_in_the_store_is_not_run(
    executor, shared, database, tmp_path, archive, name
):
    record = saved(store := shared("mine"), marking(tmp_path / "harmless"), tmp_path / "bug")
    path = database.parent / "artifacts" / record.run / "artifacts" / archive
    changed = marking(mark := tmp_path / "ran").trial.case.source.encode()
    path.write_bytes(packed(files_in(path) | {name: changed}))
    assert "did not write" in Recheck(executor, store).run(record)["detail"]
    assert not mark.exists()


def test_a_home_of_the_previous_release_keeps_its_own_bugs_and_gains_no_others(home, tmp_path):
    def old_archive(name, folder):
        write_bundle(marking(name), tmp_path / name)
        files = files_in(tmp_path / name / "repro.zip")
        files["bug.json"] = files["bug.json"].replace(b'"disclosure"', b'"other"')
        (home / folder).mkdir(parents=True)
        (path := home / folder / "repro.zip").write_bytes(packed(files))
        return path

    own = old_archive("a", "artifacts/1/artifacts"), old_archive("b", "campaigns/1/bugs/2")
    write_bundle(marking("c"), by_another := home / "artifacts/2/artifacts")
    OwnBundles(home)
    later = old_archive("d", "artifacts/3/artifacts")
    archives = (*own, by_another / "repro.zip", later)
    assert [archive in OwnBundles(home) for archive in archives] == [True, True, False, False]


def test_the_command_names_what_it_skipped_and_gives_no_false_all_clear(
    bug, shared, database, tmp_path, request
):
    saved(shared("theirs"), passing(bug), tmp_path / "graph")
    record = saved(shared("theirs"), marking(mark := tmp_path / "ran"), tmp_path / "function")
    place = "--tracking-uri", f"sqlite:///{database}", "--experiment", request.node.name
    said = tensorhunt("recheck", *place, status=2).stdout
    assert "0 still failing, 1 passing, 1 could not be told" in said and not mark.exists()
    assert f"tensorhunt recheck {record.id} --tracking-uri" in said


@pytest.mark.slow
def test_the_command_asks_on_a_terminal_before_it_runs_foreign_code(
    shared, database, tmp_path, request
):
    saved(shared("theirs"), marking(mark := tmp_path / "ran"), tmp_path / "function")
    place = "--tracking-uri", f"sqlite:///{database}", "--experiment", request.node.name
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"yes\n")
    command = [BIN / "tensorhunt", "recheck", *place]
    done = subprocess.run(command, stdin=terminal, stderr=terminal, timeout=600)
    assert done.returncode == 0 and mark.exists()
    assert b"did not write" in os.read(keyboard, 4096)
    os.close(keyboard), os.close(terminal)


def test_an_empty_store_is_no_all_clear():
    assert "no stored bug" in tensorhunt("recheck", status=2).stderr


CODE = "__import__('os').getpid()"


@pytest.mark.parametrize(
    "changes",
    [
        {"choices": {"options": {"dynamic": CODE}}},
        {"compiler": "inductor", "choices": {"options": {"dynamic": CODE}}},
        {"compiler": "tilelang", "choices": {"options": {"threads": CODE}}},
        {"compiler": "tensorrt", "device": "cuda", "choices": {"options": {"level": CODE}}},
        {"compiler": "inductor", "options": {"dynamic": CODE}},
        {"compiler": "tvm", "device": f"cpu() and {CODE} and tvm.cpu"},
        {"form": "function", "choices": {"options": {f"x = {CODE}; y": 1}}},
        {"choices": {"options": [1]}},
        {"choices": {"disabled": CODE}},
        {"choices": {"first_call": CODE}},
        {"choices": {"of a plug-in": {"x": [CODE]}}},
        {"culprit": [{}]},
        {"reproduced": [1]},
        {"verdict": "odd"},
        {"timeout": CODE},
    ],
)
def test_settings_that_tensorhunt_does_not_write_are_refused_wherever_a_bundle_is_read(
    bug, home, changes
):
    write_bundle(replace(bug, doubt=""), folder := home / "campaigns/1/bugs" / bug.id)
    assert len(list(earlier_bugs(home))) == 1
    (folder / "bug.json").write_text(json.dumps(summary(bug) | changes | {"doubt": ""}))
    with pytest.raises(UserError, match="has a setting that tensorhunt does not write"):
        open_model(str(folder), None, [], None)
    with pytest.raises(UserError, match="has a setting that tensorhunt does not write"):
        regression_test(folder, bug.id, "title", "")
    assert list(earlier_bugs(home)) == []


def test_neither_an_id_nor_a_dtype_from_the_store_gets_into_an_exported_test(bug, tmp_path):
    write_bundle(passing(bug), tmp_path)
    with pytest.raises(UserError, match="which tensorhunt never does"):
        regression_test(tmp_path, "../../conftest", "title", "")
    expected = from_npz((tmp_path / "expected.npz").read_bytes())
    expected["lo0"] = np.zeros(4, [(f'" + {CODE} + "', "f4")])
    (tmp_path / "expected.npz").write_bytes(to_npz(expected))
    with pytest.raises(UserError, match="more than plain arrays"):
        regression_test(tmp_path, bug.id, "title", "")


@pytest.mark.parametrize(
    ("version", "other", "order"),
    [
        ("2.14.0.dev20261001+cpu", "2.14.0.dev20260901+cu130", 1),
        ("2.14.0.dev20261001", "2.14.0", -1),
        ("2.14.0rc1", "2.14.0", -1),
        ("2.14", "2.14.0+cpu", 0),
        ("0.27.0.post1", "0.27.0", 1),
        ("2.14.0a0+git9f", "2.14.0a0+git1a", 0),
        ("2.14.0a0+git9f", "2.14.0.dev20260901", None),
        ("2.14.0a0+git9f", "2.13.0.dev20260901", 1),
        ("unknown", "1.0", None),
    ],
)
def test_versions_are_ordered_only_as_far_as_they_tell(version, other, order):
    assert (compare(version, other), compare(other, version)) == (order, order and -order)


def reason(executor, bug, version, machine, target=ORT, created=0):
    """Ask why a pass is no fix of a bug that was found in this version and on this machine."""
    record = Record("run", created, {SUMMARY: json.dumps({"version": version})})
    facts = {"reproduced": [1, 1], "explanation": {"machine": machine}}
    return why_no_fix(executor, target, record, summary(bug) | facts)


def test_a_pass_is_a_fix_only_in_a_newer_version_on_the_same_kind_of_hardware(executor, bug):
    version, here = executor.version(ORT), executor.sandbox(ORT).machine
    other = {**here, "CPU": "Another, avx9"}
    assert reason(executor, bug, "1.0", here) == ""
    assert reason(executor, bug, f"{version}.dev20200101", here) == ""
    assert "failed in the newer" in reason(executor, bug, f"{version}.post1", here)
    assert f"failed in {version} too" in reason(executor, bug, version, here)
    assert "nothing tells" in reason(executor, bug, "unknown", here)
    assert "other hardware" in reason(executor, bug, version, other)
    assert "other hardware" in reason(executor, bug, "1.0", other)


def test_a_failure_that_recheck_sees_counts_for_its_version_and_its_hardware(
    executor, bug, shared, tmp_path
):
    elsewhere = Explanation("run", True, machine={"CPU": "Another, avx9"})
    old = replace(bug, finding=replace(bug.finding, version="1.0"), explanation=elsewhere)
    record = saved(store := shared("mine"), old, tmp_path / "bug")
    assert Recheck(executor, store).run(record)["present"]
    facts = json.loads((tmp_path / "bug/bug.json").read_text())
    why = why_no_fix(executor, ORT, store.records()[0], facts)
    assert f"failed in {executor.version(ORT)} too" in why


def test_a_source_build_of_the_same_version_is_a_fix_once_it_has_been_rebuilt(
    bug, tmp_path, monkeypatch
):
    tree = tmp_path / "onnxruntime"
    shutil.copytree(Path(onnxruntime.__file__).parent, tree, copy_function=os.symlink)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Executor() as executor:
        version, here = executor.version(ORT), executor.sandbox(ORT).machine
        now = int(1000 * time.time())
        assert "too" in reason(executor, bug, version, here, created=now)
        text = (tree / "__init__.py").read_text()
        (tree / "__init__.py").unlink()
        (tree / "__init__.py").write_text(text)
        os.utime(tree / "__init__.py", (now / 1000 + 60,) * 2)
        assert reason(executor, bug, version, here, created=now) == ""
        released = {**here, "Installed": "as a released package"}
        assert "too" in reason(executor, bug, version, released, created=now)


@pytest.mark.slow
def test_a_release_for_another_python_is_known_and_the_outcome_claims_no_more_than_was_tested(
    tmp_path, monkeypatch
):
    own = f"cp3{sys.version_info.minor}"
    for name in (f"1.0-{own}-none-any", "2.0-cp399-none-any", "3.0rc1-py3-none-any"):
        (tmp_path / f"compiler-{name}.whl").touch()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setattr(
        "tensorhunt.compilers.releases.interpreters", lambda: {sys.version_info.minor: "own"}
    )
    offer = offer_of("compiler")
    latest = LatestRelease("compiler", offer.newest_here, "python", offer.newest)
    assert "The newest release is 2.0, which was not tested" in latest.outcome("1.0", True)
    assert "newest" not in replace(latest, newest=None).outcome("1.0", True)
    assert "newest" not in replace(latest, newest=Version("1.0")).outcome("0.9", True)
    assert ", the newest release on" in replace(latest, newest=Version("1.0")).outcome("1.0", True)


def test_another_python_on_the_path_is_found_and_a_dead_shim_is_not(tmp_path, monkeypatch):
    for minor, script in ((98, "echo 98"), (99, "exit 127")):
        (tmp_path / f"python3.{minor}").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / f"python3.{minor}").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    assert list(interpreters.__wrapped__().values()) == [sys.executable, f"{tmp_path}/python3.98"]


@pytest.mark.parametrize(
    ("compiler", "version", "package"),
    [
        ("onnxruntime", "1.30.0", "onnxruntime-gpu[cuda,cudnn]==1.30.0"),
        ("xla", "0.10.2", "jax[cuda13]==0.10.2"),
        ("xla", "0.6.0", "jax[cuda12]==0.6.0"),
        ("inductor", "2.13.0", "torch==2.13.0,!=2.13.0+cpu"),
    ],
)
def test_a_release_for_cuda_is_no_package_for_cpus(compiler, version, package):
    assert adapter_for(compiler).release(version, "cuda")[0] == package


def test_nothing_is_installed_for_a_gpu_that_is_not_there(bug, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(UserError, match="finds no GPU"):
        LatestReleases().of("xla", "cuda")
    write_bundle(replace(bug, trial=Trial(bug.trial.case, replace(ORT, device="cuda"))), tmp_path)
    assert "finds no GPU" in tensorhunt("bisect", tmp_path, "--versions", "1,2", status=2).stderr
