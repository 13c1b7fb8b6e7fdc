"""A campaign as a Ray job on a head node, tracked by a separate MLflow server."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tensorhunt.campaign.cluster import LOCAL_SETTINGS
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
from testkit.examples import planted_config
from testkit.night import SECRET, mlflow_server

CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.fixture
def tracking_port(tmp_path):
    with mlflow_server(tmp_path, port := free_port()):
        yield port


@pytest.fixture
def head(tracking_port):
    """The environment in which `ray job` finds a head node that stays on this machine.

    Only the node has the address of the store, which holds a password.
    """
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
        port := free_port(),
        "--dashboard-port",
        dashboard,
        "--dashboard-agent-listen-port",
        0,
    )
    sizes = ("--num-cpus", 2, "--object-store-memory", 2**28)
    command = (BIN / "ray", "start", "--head", "--block", "--temp-dir", folder, *ports, *sizes)
    store = {"MLFLOW_TRACKING_URI": f"http://me:{SECRET}@127.0.0.1:{tracking_port}"}
    with background(*command, env=environment | store, **QUIET):
        wait_for(lambda: is_listening(dashboard))
        environment["RAY_API_SERVER_ADDRESS"] = f"http://127.0.0.1:{dashboard}"
        environment["GCS"] = f"127.0.0.1:{port}"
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
    tracking_port, head, job_folder, home, tmp_path
):
    wait_for(lambda: is_listening(tracking_port))
    uri = f"http://127.0.0.1:{tracking_port}"
    # Cases and not time, so that a slow machine finds a bug as surely as a fast one.
    overrides = ["compilers=onnxruntime", "budget.cases=3000"]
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
    assert f"Results go to {uri}," in job.stdout and SECRET not in job.stdout + job.stderr
    assert_no_secret(head, home, tmp_path / "server.db", tmp_path / "mlartifacts")


@pytest.mark.slow
def test_ray_does_not_learn_the_password_of_a_campaign_that_joins_it(
    tracking_port, head, home, tmp_path
):
    wait_for(lambda: is_listening(tracking_port))
    uri = f"tracking.uri=http://me:{SECRET}@127.0.0.1:{tracking_port}"
    config = planted_config(tmp_path, {"cases": 4})
    done = tensorhunt("run", config, uri, "workers=1", "--address", head["GCS"], env=head)
    assert "not everything is tracked" not in done.stderr
    assert "planted.yaml" in assert_no_secret(head, home, tmp_path / "server.db")


def assert_no_secret(head, *places):
    """Look through Ray's records of jobs, which are returned, its logs, and these places."""
    listing = [BIN / "ray", "job", "list"]
    records = subprocess.run(listing, env=head, capture_output=True, text=True, check=True).stdout
    assert "tensorhunt run" in records and SECRET not in records
    paths = [path for place in (Path(head["HOME"]), *places) for path in (place, *place.rglob("*"))]
    assert [p for p in paths if p.is_file() and SECRET.encode() in p.read_bytes()] == []
    return records
