"""A campaign as a Ray job on a head node, tracked by a separate MLflow server."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from campaign.cluster import LOCAL_SETTINGS
from testkit.commands import (
    BIN,
    QUIET,
    background,
    free_port,
    is_listening,
    reproduce,
    tensorhunt,
    tensorhunt_json,
    wait_for,
)
from testkit.night import mlflow_server

CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.fixture
def tracking_port(tmp_path):
    with mlflow_server(tmp_path, port := free_port()):
        yield port


@pytest.fixture
def head():
    """The environment in which `ray job` finds a head node that stays on this machine."""
    folder, dashboard = Path(tempfile.mkdtemp(dir="/tmp")), free_port()
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    environment = os.environ | LOCAL_SETTINGS
    environment |= {
        "HOME": str(folder),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    ports = (
        "--port",
        free_port(),
        "--dashboard-port",
        dashboard,
        "--dashboard-agent-listen-port",
        0,
    )
    sizes = ("--num-cpus", 2, "--object-store-memory", 2**28)
    command = (BIN / "ray", "start", "--head", "--block", "--temp-dir", folder, *ports, *sizes)
    with background(*command, env=environment, **QUIET):
        wait_for(lambda: is_listening(dashboard))
        environment["RAY_API_SERVER_ADDRESS"] = f"http://127.0.0.1:{dashboard}"
        status = [BIN / "ray", "job", "list"]
        wait_for(lambda: subprocess.run(status, env=environment, **QUIET).returncode == 0)
        yield environment
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def job_folder(tmp_path):
    """The example configs, a plug-in, and files that have the names of our packages."""
    folder = shutil.copytree(CONFIGS, tmp_path / "job")
    (folder / "graphs").mkdir()
    for name in ("campaign.py", "functions.py", "graphs/__init__.py"):
        (folder / name).write_text("raise SystemExit('the wrong module')")
    (folder / "mine.py").write_text(
        "import psutil, tensorhunt\n"
        f"print(*psutil.Process().cmdline(), file=open({str(tmp_path / 'importers')!r}, 'a'))\n"
        "class Mine(tensorhunt.Adapter):\n    module, program = 'numpy', None\n"
    )
    (metadata := folder / "mine-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[tensorhunt.compilers]\nmine = mine:Mine\n")
    return folder


def test_the_quickstart_runs_as_a_job_and_its_reproducer_downloads(
    tracking_port, head, job_folder, tmp_path
):
    wait_for(lambda: is_listening(tracking_port))
    uri = f"http://127.0.0.1:{tracking_port}"
    # Cases and not time, so that a slow machine finds a bug as surely as a fast one.
    overrides = [f"tracking.uri={uri}", "compilers=onnxruntime", "budget.cases=3000"]
    submit = [BIN / "ray", "job", "submit", "--working-dir", job_folder, "--"]
    job = subprocess.run(
        [*submit, "tensorhunt", "run", "quickstart.yaml", *overrides],
        env=head,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert job.returncode == 0, job.stdout + job.stderr
    assert "joining Ray" in job.stdout
    assert "or a plug-in failed" not in job.stdout
    importers = (tmp_path / "importers").read_text()
    assert "tensorhunt run" in importers and "ray::Worker" in importers

    bugs = tensorhunt_json("bugs", "--tracking-uri", uri)["bugs"]
    assert all(bug["id"] in job.stdout for bug in bugs)
    tensorhunt("download", bugs[0]["id"], "-o", tmp_path / "bundle", "--tracking-uri", uri)
    assert json.loads((tmp_path / "bundle/bug.json").read_text())["compiler"] == "onnxruntime"
    assert reproduce(tmp_path / "bundle/repro.zip", tmp_path / "elsewhere").returncode == 1
    assert list(tmp_path.glob("mlartifacts/**/repro.zip"))
