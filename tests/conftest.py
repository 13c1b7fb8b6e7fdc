import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

PLANTED = str(Path(__file__).parent / "planted")
sys.path.append(PLANTED)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), PLANTED]))
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112 (or the other test process starves them)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process takes all the campaigns, so that only one Ray runs. The rest go file by file."""
    for item in items:
        is_campaign = item.path.parent.name == "campaign"
        item.add_marker(pytest.mark.xdist_group("campaign" if is_campaign else item.path.stem))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's store or cluster."""
    monkeypatch.setenv("TENSORHUNT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def bench():
    """Shared, so that each compiler starts once."""
    from triage.bench import Bench

    with Bench() as shared:
        yield shared
