import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

PLANTED = str(Path(__file__).parent / "planted")
sys.path.append(PLANTED)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), PLANTED]))
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin, and the cores are busy
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112 (or the other test process starves them)

STARTS_RAY = {
    *("test_cluster", "test_formats", "test_gate", "test_installation", "test_plugins"),
    *("test_autoscaling", "test_ray_job", "test_run", "test_second_form", "test_two_hosts"),
}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process takes the files that start Ray, so that only one runs. The rest go one by one."""
    items.sort(key=lambda item: item.path.stem not in STARTS_RAY)
    for item in items:
        name = item.path.stem
        item.add_marker(pytest.mark.xdist_group("ray" if name in STARTS_RAY else name))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's store or cluster."""
    monkeypatch.setenv("TENSORHUNT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def executor():
    """Shared, so that each compiler starts once."""
    from tensorhunt.compilers.executor import Executor

    with Executor() as shared:
        yield shared
