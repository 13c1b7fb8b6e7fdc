"""The homes and baselines that earlier releases wrote open whole, and their bugs are recognized."""

import asyncio
import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.gate.baseline import KnownBug, read_baseline, write_baseline
from tensorhunt.commands.investigate import track_bundle
from tensorhunt.compilers.trial import Target
from tensorhunt.dashboards import migration
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.dashboards.store.location import Location
from tensorhunt.dashboards.store.records import Sighting
from tensorhunt.dashboards.store.tracking import BugStore, Experiment
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.triage.cause import Cause
from tensorhunt.triage.dedup.fingerprinting import take_fingerprint
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.dedup.recognition import recognize
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.fingerprint import outline
from tensorhunt.triage.oracle.verdicts import judge_failure
from tensorhunt.triage.registry import judge
from testkit.commands import tensorhunt, tensorhunt_json
from testkit.investigations import pool_of

RELEASES = Path(__file__).parents[1] / "formats/releases"
BUGS = {"c68569b": 5, "0484956": 12}


def unpack(release, home):
    """Lay out a release's home, and return the bugs of its journals."""
    zipfile.ZipFile(RELEASES / f"{release}.zip").extractall(home)
    with closing(sqlite3.connect(home / "mlflow.db")) as store:
        store.executescript((home / "mlflow.sql").read_text().replace("@HOME@", str(home)))
    bugs = {}
    for folder in home.glob("campaigns/*"):
        with closing(Journal(folder)) as journal:
            state = CampaignState(journal)
        assert state.progress.tasks and state.progress.stats
        bugs |= state.bugs
    return bugs


def store_of(home):
    return BugStore(Experiment(Location.resolve(None, None, home), create=False))


def signed_anew(executor, old):
    """Run an old bug's reduced case, and sign it as this release does."""
    finding = make_finding(executor, old.trial, judge(executor, old.trial))
    investigation = Investigation(pool_of(executor), finding, Plan())
    asyncio.run(investigation.identify())
    return replace(investigation.bug, doubt="", reproduced=(1, 1))


@pytest.mark.parametrize(
    ("release", "compilers"),
    [
        *((release, {"onnxruntime"}) for release in BUGS),
        pytest.param("0484956", {"openvino", "inductor"}, marks=pytest.mark.slow),
    ],
)
def test_a_new_hit_counts_on_the_old_id(executor, home, tmp_path, release, compilers):
    bugs, store = unpack(release, home), store_of(home)
    before = {record.id: record for record in store.records()}
    assert before.keys() == bugs.keys() and len(bugs) == BUGS[release]
    for key, old in bugs.items():
        if old.trial.target.name not in compilers or not before[key].signatures:
            continue
        bug, index = signed_anew(executor, old), BugIndex()
        index.add(key, causes=[Cause(old.trial.target.label, f) for f in before[key].fingerprints])
        assert list(recognize(executor, bug.trial, bug.verdict, index).duplicates) == [key]
        write_bundle(bug, tmp_path / key)
        row = store.save(Sighting("later", tmp_path / key, 3, bug.signatures, causes=bug.causes))
        assert (row.id, row.new, row.status) == (key, False, before[key].status)
        after = next(record for record in store.records() if record.id == key)
        assert after.hits == before[key].hits | {"later": 3}
        assert after.tags[migration.CAUSES_TAG] == before[key].tags[migration.CAUSES_TAG]
    assert [record.id for record in store.records()] == list(before)


def test_a_baseline_of_format_1_is_the_one_that_its_store_gives(home, tmp_path):
    bugs = unpack("0484956", home)
    files = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    old = read_baseline(home / "baseline.yaml")
    stored = [KnownBug.of(record) for record in store_of(home).records() if record.signatures]
    assert {replace(bug, upstream="") for bug in stored} == set(old) and len(old) == 11
    write_baseline(tmp_path / "known.yaml", old)
    assert read_baseline(tmp_path / "known.yaml") == old
    assert all(set(entry.signatures) >= set(bugs[entry.id].signatures) for entry in old)
    assert all(path.read_bytes() == data for path, data in files.items())


def test_the_projections_give_the_signatures_that_were_stored_for_functions(home):
    bugs = [bug for bug in unpack("0484956", home).values() if bug.trial.case.form == "function"]
    assert {bug.causes[0].fingerprint.stage for bug in bugs} == {"eager", "inductor"}
    for bug in bugs:
        case, old = bug.trial.case, bug.causes[0].fingerprint
        narrow = old.culprit if old.culprit == ("pattern _sfdp_pattern",) else ()
        whole = replace(old, outline=outline(case.operations, case.outputs), narrow_cure=narrow)
        assert whole.signatures[: len(bug.signatures)] == bug.signatures  # later ones follow


def test_a_gpus_bug_of_the_first_release_is_signed_anew_and_keeps_its_id(executor, home):
    unpack("c68569b", home)
    (path,) = home.glob("campaigns/*/journal.jsonl")
    path.write_text(path.read_text().replace('"device": "cpu"', '"device": "cuda"'))
    settled = [json.loads(line).get("id") for line in path.read_text().splitlines()]
    bugs = CampaignState(Journal(path.parent)).bugs
    assert {bug.id for bug in bugs.values()} == set(filter(None, settled))
    for bug in bugs.values():
        on_cpu = replace(bug.trial, target=replace(bug.trial.target, device="cpu"))
        found = take_fingerprint(executor, on_cpu, bug.verdict, [bug.culprit])
        on_gpu = replace(found, device="cuda", error_site="")  # which that release did not keep
        assert set(on_gpu.signatures) <= set(bug.signatures)


def test_a_bug_whose_message_met_another_compilers_rules_keeps_its_id(executor, home):
    """Hidet stands for a compiler that passes on the errors of ONNX Runtime, in its wrappers."""
    old = unpack("0484956", home)["c03af9fb"]
    trial = replace(old.trial, target=Target.named("hidet"))

    def signed(rules):
        verdict = judge_failure(replace(old.verdict.failure, compiler=rules))
        found = take_fingerprint(executor, trial, verdict, [])
        changes = {"signatures": found.signatures, "causes": (Cause("hidet", found),)}
        return replace(old, trial=trial, verdict=verdict, **changes)

    then, now = signed("onnxruntime"), signed("hidet")
    assert set(then.signatures).isdisjoint(now.signatures)
    with closing(Journal.create(home)) as journal:
        (state := CampaignState(journal)).index.add(then.id, then.signatures)
        assert state.identify(now) == then.id
    place = Location.resolve(None, None, home)
    write_bundle(replace(then, trial=old.trial), home / "then")
    write_bundle(replace(now, trial=old.trial), home / "now")
    assert track_bundle(then, home / "then", place) == track_bundle(now, home / "now", place)


@pytest.mark.slow
@pytest.mark.parametrize("release", BUGS)
def test_a_downloaded_bundle_works_in_every_command(home, tmp_path, release):
    unpack(release, home)
    (key,) = (bug["id"] for bug in tensorhunt_json("bugs", "--status", "reported")["bugs"])
    tensorhunt("download", key, "-o", bundle := tmp_path / "bundle")
    signatures = tensorhunt_json("show", key)["signatures"]
    tensorhunt("check", bundle, status=1)
    tensorhunt("explain", bundle, "-o", tmp_path / "explained")
    tensorhunt("recheck", key, status=1)
    tensorhunt("export", key, "-o", tmp_path / "tests")
    assert tensorhunt_json("reduce", bundle, "-o", tmp_path / "again", "--track")["id"] == key
    assert set(signatures) <= set(tensorhunt_json("show", key)["signatures"])
