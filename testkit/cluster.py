"""A Ray cluster of several nodes, all on this machine's loopback interface."""

import os
import secrets
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil

from campaign.cluster import LOCAL_SETTINGS
from testkit.commands import BIN, free_port

_TOKEN = secrets.token_hex(32)  # Ray reads it once in a process


class LocalCluster:
    def __init__(self, environment):
        self.environment, self.nodes = environment, []
        with mock.patch.dict(os.environ, environment):
            from ray.cluster_utils import Cluster

            self._ray = Cluster()

    @property
    def address(self):
        return self._ray.address

    def add_node(self, environment=(), **settings):
        with mock.patch.dict(os.environ, self.environment | dict(environment)):
            ports = {"dashboard_agent_listen_port": free_port()}
            node = self._ray.add_node(object_store_memory=2**27, wait=False, **ports, **settings)
        self.nodes.append(node)

    def lose_node(self):
        with mock.patch.dict(os.environ, self.environment):
            self._ray.remove_node(self.nodes.pop(), allow_graceful=False)


@contextmanager
def local_cluster(environment=(), **head):
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    settings = LOCAL_SETTINGS | {
        "HOME": str(folder),
        "RAY_TMPDIR": str(folder),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,
        "RAY_worker_niceness": os.environ.get("RAY_worker_niceness", "0"),  # noqa: SIM112
    }
    cluster = LocalCluster(settings | dict(environment))
    try:
        cluster.add_node(**head)
        yield cluster
    finally:
        started = [p.process for n in cluster.nodes for ps in n.all_processes.values() for p in ps]
        family = [member for process in started for member in _family(process.pid)]
        while cluster.nodes:
            cluster.lose_node()
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        shutil.rmtree(folder, ignore_errors=True)


def _family(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).children(recursive=True)
    return []
