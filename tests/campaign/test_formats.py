"""What a release has stored opens whole in every later one."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.state import CampaignState
from testkit.commands import reproduce, tensorhunt, tensorhunt_json
from testkit.investigations import investigate


@pytest.fixture(
    params=sorted((Path(__file__).parents[1] / "formats").glob("*.zip")), ids=lambda p: p.stem
)
def campaign(request, home):
    zipfile.ZipFile(request.param).extractall(home)
    with closing(sqlite3.connect(home / "mlflow.db")) as store:
        store.executescript((home / "mlflow.sql").read_text().replace("@HOME@", str(home)))
    return next(home.glob("campaigns/*"))


def test_its_journal_replays_and_its_bugs_are_signed_as_they_were(campaign):
    state = CampaignState(Journal(campaign))
    assert state.progress.cases > 0 and not state.bundles.unsaved
    assert len(state.bugs) == len(list(campaign.glob("bugs/*"))) > 1
    for bug in state.bugs.values():
        assert state.identify(investigate(bug.trial.case, bug.trial.target)[0]) == bug.id


def test_its_store_and_bundles_open_and_its_campaign_goes_on(campaign, tmp_path):
    before = {bug["id"]: bug for bug in tensorhunt_json("bugs")["bugs"]}
    assert before.keys() == {path.name for path in campaign.glob("bugs/*")}
    (marked,) = (key for key, bug in before.items() if bug["status"] == "reported")
    tensorhunt("download", marked, "-o", tmp_path / "bundle")
    assert reproduce(tmp_path / "bundle/repro.zip", tmp_path / "elsewhere").returncode == 1
    tensorhunt("check", tmp_path / "bundle", status=1)
    resumed = tensorhunt_json("run", "--resume", campaign.name, "budget.time=1s")["bugs"]
    after = {bug["id"]: bug for bug in resumed}
    assert all(after[key]["hits"] >= bug["hits"] for key, bug in before.items())
    assert after[marked]["status"] == "reported"
