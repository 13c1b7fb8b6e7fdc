"""A job across two hosts, and stores on PostgreSQL and S3. `make test-cluster` runs these."""

from contextlib import ExitStack

import pytest

from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.state import CampaignState
from testkit.commands import reproduce, tensorhunt, tensorhunt_json
from testkit.examples import planted_config
from testkit.hosts import NightOnTwoHosts
from testkit.servers import BUCKET, postgres, s3

pytestmark = pytest.mark.slow


def test_a_job_loses_and_doubles_nothing_as_link_raylet_and_database_fail(tmp_path, monkeypatch):
    config = planted_config(tmp_path, {"time": "1h"}, wrong="Neg", error="Abs", segfault="Relu")
    with ExitStack() as stack:
        night = NightOnTwoHosts(tmp_path, stack)
        night.submit(config, "workers=1", f"tracking.uri={night.uri}")
        for fault in night.FAULTS:
            night.goes_on()
            fault(night)
            night.goes_on()
        night.stop_job(f"budget.time={night.progress['elapsed'] + 15}")
        night.job.wait(300)
        assert f"Stopping. To go on: tensorhunt run --resume {night.campaign.name}" in night.log

        monkeypatch.setenv("TENSORHUNT_HOME", str(tmp_path / "second home"))
        bugs = night.audit()
        found = sorted((bug["verdict"], *bug["ops"]) for bug in bugs)
        assert found == [("crash", "Relu"), ("error", "Abs"), ("wrong", "Neg")]
        state = CampaignState(Journal.reopen(night.home, night.campaign.name))
        state.journal.close()
        assert {b["id"]: b["hits"] for b in bugs} == {
            k: state.hits.bugs[k].total for k in state.bugs
        }
        tensorhunt("download", bugs[0]["id"], "-o", tmp_path / "bug", "--tracking-uri", night.uri)
        assert reproduce(tmp_path / "bug/repro.zip", tmp_path / "elsewhere").returncode == 1
        assert not list(tmp_path.glob("mlartifacts/**/repro.zip"))


@pytest.fixture(scope="module")
def database():
    with postgres() as started:
        yield started


def hunt(tmp_path, database, *overrides, **options):
    config = planted_config(tmp_path, {"cases": 60}, wrong="Neg")
    return tensorhunt("run", config, f"tracking.uri={database.uri}", *overrides, **options)


def test_bundles_of_a_database_go_to_s3_where_another_home_finds_them(
    database, tmp_path, monkeypatch
):
    with s3(tmp_path / "s3") as settings:
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        done = hunt(tmp_path, database, f"tracking.artifacts={BUCKET}/hunts")
        assert "warning" not in done.stderr
        monkeypatch.setenv("TENSORHUNT_HOME", str(tmp_path / "second home"))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", database.uri)
        (bug,) = tensorhunt_json("bugs")["bugs"]
        tensorhunt("download", bug["id"], "-o", tmp_path / "bug")
        assert reproduce(tmp_path / "bug/repro.zip", tmp_path / "elsewhere").returncode == 1
        said = hunt(tmp_path, database, f"tracking.artifacts={BUCKET}/other", status=2).stderr
        assert f"keeps its bundles in {BUCKET}/hunts" in said

        (tmp_path / "boto3.py").write_text("raise ModuleNotFoundError('no boto3', name='boto3')")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        assert "pip install 'tensorhunt[s3]'" in tensorhunt("run", status=2).stderr


def test_bundles_that_only_one_machine_has_are_called_so(database, home, tmp_path):
    said = hunt(tmp_path, database, "tracking.experiment=private").stderr
    assert f"keeps its bundles in the folder {home}/artifacts" in said
    store = ("--tracking-uri", database.uri, "--experiment", "private")
    (bug,) = tensorhunt_json("bugs", *store)["bugs"]
    home.rename(tmp_path / "another machine")
    said = tensorhunt("download", bug["id"], "-o", tmp_path / "bug", *store, status=2).stderr
    assert "on the machine that ran its campaign" in said


def test_a_wrong_password_is_refused_at_the_start_and_not_shown(database):
    uri = database.uri.replace("me:", "me:wrong")
    said = tensorhunt("run", f"tracking.uri={uri}", status=2).stderr
    assert "password authentication failed" in said and "wrong" not in said
