from dataclasses import replace

import pytest

from compilers.trial import Target, Trial
from dashboards.bundle import write_bundle
from dashboards.location import Location
from dashboards.tracking import BugStore, Experiment, TrackingError
from graphs.errors import UserError
from reducers.investigation import unconfirmed
from tests.commands import free_port
from tests.examples import known_case
from triage.findings import make_finding


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("store") / "a home, 100%?"


@pytest.fixture
def experiment(folder, request):
    return Experiment(Location.resolve(None, f"it's {request.node.name}", folder), create=True)


@pytest.fixture
def save(bench, experiment, tmp_path):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    found = unconfirmed(make_finding(bench, trial, bench.judge(trial)), strict=False)

    def saved(campaign, hits, *signatures):
        bug = (
            replace(found, signatures=signatures, doubt="", reproduced=(1, 1))
            if signatures
            else found
        )
        write_bundle(bug, tmp_path / campaign)
        return BugStore(experiment).save(tmp_path / campaign, bug.signatures, campaign, hits)

    return saved


def test_a_bug_is_one_run_across_campaigns_and_signatures(experiment, save, folder):
    first = save("monday", 2, "a" * 16)
    save("monday", 3, "a" * 16)
    second = save("tuesday", 4, "b" * 16, "a" * 16)
    third = save("friday", 1, "b" * 16)
    assert [(row.id, row.new) for row in (first, second, third)] == [
        ("a" * 8, True),
        ("a" * 8, False),
        ("a" * 8, False),
    ]
    assert [row.hits for row in BugStore(experiment).rows()] == [8]
    assert sorted(path.name for path in folder.iterdir()) == ["artifacts", "mlflow.db"]


def test_a_suspect_that_is_confirmed_later_becomes_the_bug(experiment, save):
    assert save("monday", 1).doubt
    save("tuesday", 1, "a" * 16)
    (row,) = BugStore(experiment).rows()
    assert (row.doubt, row.hits) == ("", 2)


def test_a_status_that_a_person_set_is_kept(experiment, save):
    save("monday", 1, "a" * 16)
    (run,) = experiment.runs("tags.kind = 'bug'")
    experiment.client.set_tag(run.info.run_id, "status", "reported")
    assert save("tuesday", 1, "a" * 16).status == "reported"


def test_a_bundle_is_fetched_by_the_start_of_its_id(experiment, save, tmp_path):
    save("monday", 1, "abcd" * 4)
    store = BugStore(experiment)
    archive = store.download("ABCDA", tmp_path)
    assert archive.read_bytes() == (tmp_path / "monday/repro.zip").read_bytes()
    for unknown in ("ffff", "%", "' or '1"):
        with pytest.raises(UserError, match="no bug has the id"):
            store.download(unknown, tmp_path)


def test_a_dead_server_is_named_without_its_password(folder):
    uri = f"http://me:secret@127.0.0.1:{free_port()}"
    with pytest.raises(TrackingError, match="no answer") as raised:
        Experiment(Location.resolve(uri, None, folder), create=True)
    assert "secret" not in str(raised.value)
