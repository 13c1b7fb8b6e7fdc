"""What a bundle, a command and a store pass on of a user's own model or function."""

import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest

from tensorhunt.campaign.learning.earlier_bugs import earlier_bugs
from tensorhunt.campaign.worker.seeds import bug_seeds, model_seeds
from tensorhunt.compilers.tracing import Step, Trace
from tensorhunt.compilers.trial import Failure, Target, Trial
from tensorhunt.dashboards.bundle.archives import files_in, packed, unreduced_files
from tensorhunt.dashboards.bundle.privacy import disclosure_of
from tensorhunt.dashboards.bundle.writing import bundle_files, write_bundle
from tensorhunt.dashboards.store.location import Location, TrackingError
from tensorhunt.dashboards.store.records import Sighting
from tensorhunt.dashboards.store.server import HOST, serving
from tensorhunt.dashboards.store.tracking import BugStore, Experiment
from tensorhunt.functions.case import FunctionCase
from tensorhunt.generators.mutation import mutated
from tensorhunt.generators.siblings import sibling
from tensorhunt.graphs.editing.batching import batched
from tensorhunt.graphs.forms import is_users, origin_from
from tensorhunt.graphs.scope import Scope
from tensorhunt.rewriters import variants
from tensorhunt.triage.diagnose.explanation import Explanation
from tensorhunt.triage.findings import Bug, Finding, make_finding
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.registry import judge
from testkit.commands import free_port, reproduce, tensorhunt
from testkit.examples import case_from
from testkit.functions import source_of

ORT = Target.named("onnxruntime")
MODEL = """(int32[4] age) => (int32[4] acme_risk)
<int32[4] acme_bias = {71, 72, 73, 74}, int32 one = {1}, int32[4] gain = {77123, 77456, 77789, 7}>
{
    acme_sum = Add(age, acme_bias)
    size = Abs(acme_sum)
    inverse = Div(one, size)
    scaled = Mul(inverse, gain)
    acme_risk = Neg(scaled)
}"""
AGES = [31, 42, 53, 64]


@pytest.fixture
def model(tmp_path):
    case = case_from(MODEL, age=AGES)
    (tmp_path / "acme.onnx").write_bytes(case.source)
    np.savez(tmp_path / "inputs.npz", **case.inputs)
    return tmp_path / "acme.onnx", "--inputs", tmp_path / "inputs.npz", "-c", "onnxruntime"


@pytest.fixture(scope="module")
def unreduced(executor):
    trial = Trial(case_from(MODEL, age=AGES), ORT)
    bug = Bug.unconfirmed(make_finding(executor, trial, judge(executor, trial)))
    return replace(bug, signatures=("a" * 16,), doubt="", reproduced=(1, 1))


def with_origin(bug, origin):
    trial = bug.trial.on(replace(bug.trial.case, origin=origin))
    return replace(bug, trial=trial, finding=replace(bug.finding, trial=trial))


def function_bug(found, reduced, **fields):
    failure = Failure("error", "build", "broken", f'File "{Path.home()}/acme/lib/x.py", line 1')
    verdict, target = Verdict(Kind.ERROR, "broken", failure=failure), Target.named("inductor")
    finding = Finding(Trial(found, target), verdict, "after acme_layer", "2.13.0")
    return Bug(("b" * 16,), finding, Trial(reduced, target), verdict, minimal=True, **fields)


def test_reduce_passes_on_nothing_of_the_original_and_lists_the_archive(model, tmp_path):
    done = tensorhunt("reduce", *model, "-o", tmp_path / "bug", "--json")
    files = files_in(tmp_path / "bug/repro.zip")
    traces = b"acme", b"efore reduction", b"77123", np.int32(77123).tobytes(), bytes(tmp_path)
    assert [name for name, data in files.items() if any(t in data for t in traces)] == []
    assert sorted(json.loads(done.stdout)["archive"]) == sorted(files)
    assert all(name in done.stderr for name in files if "passes/" not in name)
    assert "Keep" in done.stderr and (tmp_path / "bug/unreduced/model.onnx").exists()
    assert json.loads(files["bug.json"])["disclosure"]["originals"] == []
    assert reproduce(tmp_path / "bug/repro.zip", tmp_path / "elsewhere").returncode == 1


def test_explain_says_that_the_bundle_holds_the_whole_model(model, tmp_path):
    said = tensorhunt("explain", *model, "-o", tmp_path / "bug").stdout
    for text in (said, (tmp_path / "bug/issue.md").read_text()):
        assert "5 nodes of your model, which did not shrink" in text
        assert "may have your values: age, acme_bias, gain" in text


@pytest.mark.parametrize(
    ("values", "is_told"),
    [([1, 1], False), ([2, -3], False), ([77123, 1], True), ([31, 42], True)],
)
def test_values_that_reduction_has_not_replaced_are_named(unreduced, values, is_told):
    small = case_from("(int32[2] x) => (int32[2] y) { y = Neg(x) }", x=values)
    bug = replace(unreduced, trial=unreduced.trial.on(small), minimal=True)
    assert bool(disclosure_of(bug).originals) is is_told
    assert bool(disclosure_of(replace(bug, ordinary=unreduced.trial.case)).originals)


def test_a_function_takes_along_only_the_files_that_it_names_as_private():
    files = {"acme.py": b"KEY = 1", "weights.pt": b"123"}
    long = source_of("acme = x.abs()\nreturn acme.neg()", "torch.ones(1)")
    found = FunctionCase(long, "torch", files, "/home/acme/acme_net.py")
    short = source_of("return x.neg()", "torch.ones(1)")
    reduced = replace(found, source=short, neighbours={"weights.pt": b"123"})
    trace = Trace([Step("input", "# /opt/acme/lib/site-packages/torch/nn.py:1")])
    bug = function_bug(found, reduced, explanation=Explanation("inductor", True, trace=trace))
    bundle = bundle_files(bug)
    assert [name for name, data in bundle.items() if b"acme" in data] == []
    assert b"This bundle holds your file weights.pt." in bundle["issue.md"]
    exported = FunctionCase(short, "torch", {"model.pt2": b"PK"}, "net.pt2")
    assert disclosure_of(function_bug(exported, exported)).originals == ["your file model.pt2"]


def test_all_that_descends_from_a_corpus_stays_the_users_in_later_campaigns(model, unreduced, home):
    rng, scope = Random(0), Scope()
    window = model_seeds(model[0].parent, scope)[0]
    generated = replace(window, origin="dense")
    for case in (window, generated):
        made = [mutated(case, rng, scope, {"output"}), sibling(case, rng)]
        made += [batched([generated, case]), *variants(case, rng, scope, random=2)]
        write_bundle(with_origin(unreduced, case.origin), home / "campaigns/1/bugs/1")
        made += [*bug_seeds(home), next(earlier_bugs(home)).case().case]
        assert {is_users(some.origin) for some in made} == {case is window}


def test_a_store_on_another_machine_gets_an_original_only_when_asked(unreduced, home, tmp_path):
    def save(bug, name):
        write_bundle(replace(bug, signatures=(name * 16,)), tmp_path / name)
        write_bundle(unreduced, tmp_path / name / "others/one")
        store.save(Sighting("night", tmp_path / name, 1, [name * 16]))
        return store.records()[-1]

    def is_on_server(text):
        return any(text in path.read_bytes() for path in served.home.rglob("*") if path.is_file())

    served = Location.resolve(None, None, tmp_path / "server")
    Experiment(served, create=True)
    with serving(served, port := free_port()):
        place = Location.resolve(f"http://{HOST}:{port}", None, home)
        store = BugStore(Experiment(place, create=True))
        small = case_from("(int32[2] x) => (int32[2] y) { y = Neg(x) }", x=[1, 1])
        shrunk = {"trial": unreduced.trial.on(small), "verdict": Verdict(Kind.CRASH, "killed")}
        reduced = save(replace(unreduced, **shrunk, minimal=True), "a")
        whole = save(unreduced, "b")
        mutant = save(with_origin(unreduced, origin_from("mutation", unreduced.trial.case)), "c")
        assert [record.is_withheld for record in (reduced, whole, mutant)] == [False, True, True]
        assert not is_on_server(b"acme") and not list(served.home.rglob("unreduced*"))
        assert store.bundles.download_unreduced(reduced, tmp_path)
        assert b"acme" in files_in(store.download(whole, tmp_path))["model.onnx"]

        other = BugStore(Experiment(replace(place, home=tmp_path / "other"), create=False))
        assert other.bundles.download_unreduced(reduced, tmp_path) is None
        with pytest.raises(TrackingError, match=f"tensorhunt upload {whole.id}"):
            other.download(whole, tmp_path)
        store.upload(whole)
        assert b"acme" in files_in(other.download(other.records()[1], tmp_path))["model.onnx"]
        assert other.bundles.download_unreduced(whole, tmp_path) is None
        store.upload(reduced, with_unreduced=True)
        assert other.bundles.download_unreduced(reduced, tmp_path)
        generated = save(with_origin(unreduced, "dense"), "d")
        assert not generated.is_withheld and other.bundles.download_unreduced(generated, tmp_path)


@pytest.mark.slow
def test_a_bundle_of_the_previous_release_downloads_whole_but_its_zip_loses_the_original(
    unreduced, home, tmp_path
):
    write_bundle(unreduced, folder := tmp_path / "old")
    files = files_in(folder / "repro.zip") | unreduced_files(folder)
    summary = {k: v for k, v in json.loads(files["bug.json"]).items() if k != "disclosure"}
    files["bug.json"] = json.dumps(summary).encode()
    (folder / "repro.zip").write_bytes(packed(files))
    shutil.rmtree(folder / "unreduced")
    store = BugStore(Experiment(Location.resolve(None, None, home), create=True))
    store.save(Sighting("night", folder, 1, unreduced.signatures))
    said = tensorhunt("download", unreduced.id, "-o", out := tmp_path / "out").stdout
    assert all((out / name).exists() for name in files)
    assert not any("unreduced" in name for name in zipfile.ZipFile(out / "repro.zip").namelist())
    assert "your original in report.html" in said
    assert "your original in report.html" in (out / "issue.md").read_text()
