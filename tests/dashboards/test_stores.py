"""Stores that are full, read-only, divided into workspaces, or reached through a plug-in."""

import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.reporter import Reporter
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.dashboards.store.direct import read_directly
from tensorhunt.dashboards.store.listing import stored_bugs
from tensorhunt.dashboards.store.location import Location, TrackingError
from tensorhunt.dashboards.store.records import Sighting
from tensorhunt.dashboards.store.tracking import BugStore, Experiment
from tensorhunt.graphs.errors import UserError
from tensorhunt.triage.findings import Bug, make_finding
from tensorhunt.triage.registry import judge
from testkit.commands import tensorhunt
from testkit.examples import known_case


@pytest.fixture(scope="module")
def bug(executor):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    found = Bug.unconfirmed(make_finding(executor, trial, judge(executor, trial)))
    return replace(found, signatures=("a" * 16,), doubt="", reproduced=(1, 1))


@pytest.fixture(scope="module")
def filled(bug, tmp_path_factory):
    write_bundle(bug, bundle := tmp_path_factory.mktemp("bundle"))
    place = Location.resolve(None, None, tmp_path_factory.mktemp("home"))
    BugStore(Experiment(place, create=True)).save(Sighting("night", bundle, 1, bug.signatures))
    return place.home


@pytest.fixture
def place(filled, home):
    return Location.resolve(None, None, shutil.copytree(filled, home))


def test_a_store_that_cannot_be_written_says_so_without_sql(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MLflow makes a folder called `file:` there
    read_only = replace(place, uri=f"sqlite:///file:{place.sqlite_file}?mode=ro&uri=true")
    assert read_only.sqlite_file == place.sqlite_file
    experiment = Experiment(place, create=False)
    with pytest.raises(TrackingError) as refusal, experiment.guarded():
        type(experiment.client)(read_only.uri).set_tag(stored_bugs(place)[0].run, "a", "b")
    assert str(refusal.value).endswith("readonly database; get write access, or work on a copy")
    assert "SQL" not in str(refusal.value) and "sqlite3" not in str(refusal.value)


def test_a_full_disk_leaves_no_half_made_store_and_prints_no_traceback(home, tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**16, 2**16))

    code = f"""
from pathlib import Path
from tensorhunt.campaign.logs import log, log_to_file, log_to_terminal
from tensorhunt.dashboards.store.location import Location, TrackingError
from tensorhunt.dashboards.store.tracking import Experiment
log_to_terminal(verbose=False)
log_to_file(Path("/dev/full"))
try:
    Experiment(Location.resolve(None, None, Path({str(home)!r})), create=True)
except TrackingError as error:
    log.warning(str(error))
"""
    done = subprocess.run([sys.executable, "-c", code], preexec_fn=small_files, capture_output=True)
    (line,) = done.stderr.decode().splitlines()
    assert line.endswith("make room on its disk")
    assert list(home.iterdir()) == []


def test_a_bug_whose_bundle_found_no_room_is_still_in_the_campaigns_result(bug, place):
    state = CampaignState(Journal.create(place.home))
    state.start({"name": "night"})
    state.bundles.path.write_text("a file where the folder belongs")
    state.settle(state.open_finding(bug.finding), replace(bug, signatures=("b" * 16,)))
    rows = Reporter(place, state, load_config(None), []).finish([], interrupted=False)
    state.journal.close()
    assert state.problem and [row.id for row in rows] == ["b" * 8]


def test_the_bugs_of_another_workspace_are_not_listed(place, monkeypatch):
    with closing(sqlite3.connect(place.sqlite_file)) as database, database:
        database.execute("INSERT INTO workspaces (name) VALUES ('team')")
        database.execute("UPDATE experiments SET workspace = 'team' WHERE name = 'tensorhunt'")
    assert read_directly(place) is None
    monkeypatch.setenv("MLFLOW_ENABLE_WORKSPACES", "true")
    assert "a" * 8 in tensorhunt("bugs", env=os.environ | {"MLFLOW_WORKSPACE": "team"}).stdout


def test_the_address_of_an_mlflow_plug_in_is_taken_once_that_is_installed(place, tmp_path):
    with pytest.raises(UserError, match="install the MLflow plug-in"):
        Location.resolve("vault://team", None, tmp_path)
    (tmp_path / "vault.py").write_text(
        "def store(store_uri, artifact_uri):\n"
        "    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore\n"
        f"    return SqlAlchemyStore({place.uri!r}, '.')\n"
    )
    (metadata := tmp_path / "vault-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: vault\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[mlflow.tracking_store]\nvault = vault:store\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "a" * 8 in tensorhunt("bugs", "--tracking-uri", "vault://team", env=environment).stdout


def test_credentials_in_the_address_of_the_bundles_are_refused():
    with pytest.raises(UserError, match="put them in the environment") as refusal:
        load_config(None, ["tracking.artifacts=sftp://me:hunter2@host/bundles"])
    assert "hunter2" not in str(refusal.value)
