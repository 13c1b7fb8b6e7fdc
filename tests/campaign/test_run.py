"""Whole campaigns, on a Ray that `run` starts itself."""

import ipaddress
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from testkit.commands import (
    BIN,
    are_gone,
    background,
    free_port,
    reproduce,
    tensorhunt,
    tensorhunt_json,
    wait_for,
)
from testkit.examples import planted_config
from testkit.gates import outcomes


def journal_records(home):
    lines = [line for path in home.glob("campaigns/*/journal.jsonl") for line in path.open()]
    return [json.loads(line) for line in lines if line.endswith("\n")]


def test_a_campaign_outlives_crashes_hangs_and_hogs_and_tracks_them(home, tmp_path):
    faults = {"wrong": "Neg", "segfault": "Relu", "hang": "Floor", "memory": "Abs"}
    result = tensorhunt_json("run", planted_config(tmp_path, {"cases": 120}, **faults))
    found = {(bug["verdict"], *bug["ops"]) for bug in result["bugs"]}
    assert found == {("wrong", "Neg"), ("crash", "Relu"), ("timeout", "Floor"), ("crash", "Abs")}
    assert all(bug["new"] for bug in result["bugs"])
    stats = result["compilers"]["planted"]
    assert stats["programs"] == sum(stats["verdicts"].values()) > stats["verdicts"]["ok"] > 0
    assert "fault" not in {record["kind"] for record in journal_records(home)}

    log = (home / "campaigns" / result["campaign"] / "campaign.log").read_text()
    assert all(f"is bug {bug['id']}." in log and bug["title"] in log for bug in result["bugs"])

    stored = tensorhunt_json("bugs")["bugs"]
    assert stored == [{k: v for k, v in bug.items() if k != "new"} for bug in result["bugs"]]
    tensorhunt("download", stored[0]["id"], "-o", tmp_path / "bundle")
    assert reproduce(tmp_path / "bundle/repro.zip", tmp_path / "elsewhere").returncode == 1
    assert "crash" in tensorhunt("check", stored[0]["id"], status=1).stdout


@pytest.mark.slow
def test_ctrl_c_keeps_what_was_found_even_with_the_server_down(home, tmp_path):
    tracking = {"uri": f"http://me:secret@127.0.0.1:{free_port()}"}
    config = planted_config(tmp_path, {"time": "1h"}, tracking, wrong="Neg")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with background(BIN / "tensorhunt", "run", config, "--json", **pipes) as run:
        wait_for(lambda: "settled" in {record["kind"] for record in journal_records(home)})
        family = [run, *run.children(recursive=True)]
        assert_only_loopback(family)
        os.killpg(run.pid, signal.SIGINT)
        stdout, stderr = run.communicate(timeout=120)
        assert run.returncode == 0
        assert wait_for(lambda: are_gone(family), 30)
    result = json.loads(stdout)
    assert [bug["ops"] for bug in result["bugs"]] == [["Neg"]]
    assert f"run --resume {result['campaign']}" in stderr
    log = next(home.glob("campaigns/*/campaign.log")).read_text()
    assert "secret" not in stderr + log + json.dumps(journal_records(home))
    assert stderr.count("warning: cannot use MLflow") == log.count("The campaign goes on") <= 1
    assert stderr.splitlines()[-1].endswith(result["untracked"]["command"])
    assert "is queued" in log and "is queued" not in stderr

    overrides = ("tracking.uri=null", "budget.time=1s", "fail_on_new=true")
    resumed = tensorhunt_json("run", "--resume", result["campaign"], *overrides, status=1)
    assert resumed["bugs"][0]["hits"] >= result["bugs"][0]["hits"]
    assert [bug["id"] for bug in tensorhunt_json("bugs")["bugs"]] == [result["bugs"][0]["id"]]


def assert_only_loopback(processes):
    addresses = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for connection in process.net_connections("inet"):
                addresses |= {end.ip for end in (connection.laddr, connection.raddr) if end}
    plain = {ipaddress.ip_address(address.removeprefix("::ffff:")) for address in addresses}
    assert plain
    assert all(address.is_loopback for address in plain), plain


@pytest.mark.slow
def test_a_compiler_that_can_test_nothing_exits_2():
    overrides = ("compilers=onnxruntime", "graph.dtypes=[bool]", "generators={nnsmith: 1}")
    said = tensorhunt("run", *overrides, "-v", status=2).stderr
    assert "supports no case" in said
    assert "A worker has started for onnxruntime." in said


def on_a_full_disk(folder, size, variable, *command):
    """Make a command line on which a variable names a small file system of its own."""
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("only root can mount a file system")
    mount = f'mount -t tmpfs -o size={size} none "$0" && {variable}="$0" exec "$@"'
    return ["unshare", "--mount", "sh", "-c", mount, folder, BIN / "tensorhunt", *command]


@pytest.fixture
def disk():
    """A folder whose name is short enough for Ray's sockets."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield folder


@pytest.mark.parametrize(("variable", "size"), [("TMPDIR", "100k"), ("TENSORHUNT_HOME", "4k")])
def test_a_full_disk_at_the_start_is_one_message(tmp_path, disk, variable, size):
    config = planted_config(tmp_path, {"cases": 4})
    padding = f"suppress.messages={'x' * 5000}"  # so that the journal does not fit
    command = on_a_full_disk(disk, size, variable, "run", config, padding)
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and disk in line and "make room" in line


@pytest.mark.slow
def test_a_disk_that_fills_up_under_ray_does_not_flood_the_terminal(home, tmp_path, disk):
    config = planted_config(tmp_path, {"time": "25s"})
    command = on_a_full_disk(disk, "64m", "TMPDIR", "run", config, "-v")
    with background(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        while "A worker has started" not in run.stderr.readline():
            assert run.poll() is None
        with (
            suppress(OSError),
            Path(f"/proc/{run.pid}/root{disk}/ballast").open("wb", 0) as ballast,
        ):
            while True:
                ballast.write(bytes(2**20))
        next(p for p in run.children(recursive=True) if "ray::Worker" in p.name()).kill()
        lines = run.communicate(timeout=300)[1].splitlines()
    shown = [line for line in lines if not line.startswith("Ray: ")]
    assert "LOG ERROR" not in "".join(lines) and len(shown) < 25, lines


@pytest.mark.slow
def test_a_gate_that_is_terminated_before_its_first_program_exits_2(tmp_path):
    (python := tmp_path / "python").write_text(
        f'#!/bin/sh\ncase "$*" in */runner/*) touch {tmp_path}/started; sleep 600;; esac\n'
        f'exec {sys.executable} "$@"\n'
    )
    python.chmod(0o755)
    config, report = planted_config(tmp_path, {"time": "1h"}), tmp_path / "results.xml"
    overrides = "fail_on_new=true", f"junit={report}", f"compilers.0.python={python}"
    with background(BIN / "tensorhunt", "run", config, *overrides, stderr=subprocess.PIPE) as run:
        wait_for((tmp_path / "started").exists)
        run.terminate()
        assert run.wait(120) == 2
    assert list(outcomes(report).values()) == [["Error"]]
