"""A campaign as a job on two nodes, and all that can befall it. The soak benchmark uses it too."""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil

from tensorhunt.dashboards.store.location import MLFLOW_SETTINGS
from testkit.cluster import local_cluster
from testkit.commands import (
    BIN,
    QUIET,
    are_gone,
    background,
    free_port,
    is_listening,
    tensorhunt_json,
    wait_for,
)

SECRET = "hunter2secret"
_SMALL_DISK = 2**32
# When a job fails, `ray job submit` prints the end of its log a second time.
_ECHO = re.compile(r"last available logs.*?Job submission server address", re.DOTALL)


class Night:
    def __init__(self, folder, disk, stack):
        """The driver's home and the second node's files are on `disk`."""
        self.folder, self.disk, self.home, self._stack = folder, disk, disk / "home", stack
        self._port, self._dashboard, self._jobs = free_port(), free_port(), 0
        self.uri = f"http://me:{SECRET}@127.0.0.1:{self._port}"
        self._start_server()
        settings = {"TENSORHUNT_HOME": str(self.home), "MLFLOW_TRACKING_URI": self.uri}
        settings |= {"NIGHT": str(folder), "AWS_SECRET_ACCESS_KEY": SECRET}
        head = {"num_cpus": 1, "include_dashboard": True, "dashboard_port": self._dashboard}
        self.cluster = stack.enter_context(local_cluster(settings, **head))
        self.join_node(wait=False)
        wait_for(lambda: self._ray_job("list").returncode == 0 and is_listening(self._port))

    def submit(self, *arguments):
        self._jobs += 1
        command = ["submit", "--submission-id", f"job{self._jobs}", "--", "tensorhunt", "run"]
        with (self.folder / "log").open("a") as log:
            streams = {"stdout": log, "stderr": log, "env": self._environment}
            self.job = self._stack.enter_context(
                background(BIN / "ray", "job", *command, *arguments, **streams)
            )

    def resume(self, *overrides):
        self.submit("--resume", self.campaign.name, *overrides)

    def goes_on(self):
        before = self.progress.get("cases", 0)
        wait_for(lambda: self.progress.get("cases", 0) > before or self._fail_if_over(), 300)

    @property
    def campaign(self):
        return next(self.home.glob("campaigns/*"))

    @property
    def progress(self):
        saved = list(self.home.glob("campaigns/*/counts.json"))
        return json.loads(saved[0].read_text())["progress"] if saved else {}

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def processes(self, word):
        """Ours only: those below us, and orphans that carry our mark."""
        found, own = [], set(psutil.Process().children(recursive=True))
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_ours = process in own or process.environ().get("NIGHT") == str(self.folder)
                if is_ours and word in " ".join(process.cmdline()):
                    found.append(process)
        return found

    @property
    def driver(self):
        return self.processes("bin/tensorhunt run")[-1]

    def kill_sandboxes(self):
        for process in wait_for(lambda: self.processes("runner/__main__.py")):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def kill_workers(self):
        for process in wait_for(lambda: self.processes("ray::Worker")):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def lose_node(self):
        self.cluster.lose_node()

    def join_node(self, wait=True):
        """It shares no folder with the driver."""
        (own := self.disk / "node").mkdir(parents=True, exist_ok=True)
        folders = dict.fromkeys(("TMPDIR", "XDG_CACHE_HOME"), str(own))
        self.cluster.add_node(folders | {"TENSORHUNT_HOME": "/dev/null/home"}, num_cpus=1)
        if wait:
            wait_for(lambda: len(self.processes("ray::Worker")) >= 2)

    def mlflow_outage(self, seconds=0):
        self._server.close()
        time.sleep(seconds)
        self.goes_on()
        self._start_server()

    def full_disk(self, seconds=8):
        """A small file system is filled. On a large one, the driver's files may not grow."""
        if shutil.disk_usage(self.disk).total < _SMALL_DISK:
            with suppress(OSError), (self.disk / "ballast").open("wb", buffering=0) as ballast:
                while True:
                    ballast.write(bytes(2**20))
            time.sleep(seconds)
            (self.disk / "ballast").unlink()
        else:
            (driver := self.driver).rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
            time.sleep(seconds)
            driver.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    def stop_job(self, *overrides):
        with self._leaving_nothing():
            self._ray_job("stop", f"job{self._jobs}")
        self.resume(*overrides)

    def kill_driver(self):
        with self._leaving_nothing():
            self.driver.kill()
        with (self.campaign / "journal.jsonl").open("a") as journal:
            journal.write('{"kind": "finding", "finding": {"tri')
        self.resume()

    FAULTS = (
        *(kill_sandboxes, kill_workers, lose_node, join_node),
        *(mlflow_outage, full_disk, stop_job, kill_driver),
    )

    def audit(self):
        """After the job has ended: nothing is lost, doubled, leaked or left. Returns the bugs."""
        assert self.job.returncode == 0, self.log
        assert wait_for(lambda: not self.processes("runner/__main__.py"), 30)
        lines = (self.campaign / "journal.jsonl").read_text().splitlines()
        records = [json.loads(line) for line in lines]
        assert [record["trace"] for record in records if record["kind"] == "fault"] == []
        settled = sorted(record["finding"] for record in records if record["kind"] == "settled")
        assert settled == list(range(1, sum(r["kind"] == "finding" for r in records) + 1))
        announced = re.findall(r"\] bug (\w+)", _ECHO.sub("", self.log))
        assert len(announced) == len(set(announced))
        bugs = tensorhunt_json("bugs", "--tracking-uri", self.uri)["bugs"]
        stored = [bug["id"] for bug in bugs]
        assert len(stored) == len(set(stored))
        for lost in set(announced) - set(stored):  # it must have turned out to be a stored one
            signatures = {s for r in records if r.get("id") == lost for s in r["signatures"]}
            assert any(r.get("id") in stored and signatures & set(r["signatures"]) for r in records)
        files = [*self.home.rglob("*"), self.folder / "log", self.folder / "server.db"]
        assert not [p for p in files if p.is_file() and SECRET.encode() in p.read_bytes()]
        return bugs

    @contextmanager
    def _leaving_nothing(self):
        family = [
            self.driver,
            *self.processes("ray::Worker"),
            *self.processes("runner/__main__.py"),
        ]
        yield
        self.job.wait(120)
        assert wait_for(lambda: are_gone(family), 60)

    def _fail_if_over(self):
        assert self.job.poll() is None, self.log

    @property
    def _environment(self):
        address = {"RAY_API_SERVER_ADDRESS": f"http://127.0.0.1:{self._dashboard}"}
        return os.environ | self.cluster.environment | address | {"PYTHONUNBUFFERED": "1"}

    def _ray_job(self, *arguments):
        return subprocess.run([BIN / "ray", "job", *arguments], env=self._environment, **QUIET)

    def _start_server(self):
        self._server = self._stack.enter_context(ExitStack())
        self._server.enter_context(mlflow_server(self.folder, self._port))


@contextmanager
def mlflow_server(folder, port, *options, **environment):
    settings = os.environ | MLFLOW_SETTINGS | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    store = ("--backend-store-uri", f"sqlite:///{folder}/server.db")
    command = (sys.executable, "-m", "mlflow", "server", "--workers", 1, "--port", port, *store)
    with background(*command, *options, env=settings | environment, cwd=folder, **QUIET):
        yield
