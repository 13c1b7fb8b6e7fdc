"""Two hosts on one machine: network namespaces with a link between them, and no route out."""

import ctypes
import os
import secrets
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tensorhunt.campaign.cluster import LOCAL_SETTINGS
from testkit.commands import BIN, QUIET, background, is_listening, wait_for
from testkit.night import Night, mlflow_server
from testkit.servers import BUCKET, postgres, s3

ADDRESSES = {"head": "10.77.0.1", "node": "10.77.0.2"}


class Hosts:
    def __init__(self, stack):
        if os.geteuid() or not shutil.which("ip"):
            pytest.skip("network namespaces need root and iproute2")
        self._names = {host: f"tensorhunt-{host}-{os.getpid()}" for host in ADDRESSES}
        for name in self._names.values():
            subprocess.run(["ip", "netns", "add", name], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", name])
        self._ip("head", f"link add wire type veth peer name wire netns {self._names['node']}")
        for host, address in ADDRESSES.items():
            for words in (
                f"address add {address}/24 dev wire",
                "link set lo up",
                "link set wire up",
            ):
                self._ip(host, words)

    def set_link(self, state):
        self._ip("node", f"link set wire {state}")

    @contextmanager
    def on(self, host):
        """Put this thread, and so the processes that it starts, on a host."""
        with Path("/proc/thread-self/ns/net").open() as back:
            with Path("/run/netns", self._names[host]).open() as there:
                assert ctypes.CDLL(None).setns(there.fileno(), 0) == 0
            try:
                yield
            finally:
                assert ctypes.CDLL(None).setns(back.fileno(), 0) == 0

    def _ip(self, host, words):
        subprocess.run(["ip", "-n", self._names[host], *words.split()], check=True)


class NightOnTwoHosts(Night):
    """The driver is on one host. The only other CPU, MLflow and its stores are on the other."""

    def __init__(self, folder, stack):
        self.folder, self.home, self._stack = folder, folder / "home", stack
        self._dashboard, self._jobs, self.hosts = 8265, 0, Hosts(stack)
        self.uri = f"http://{ADDRESSES['node']}:5000"
        own = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        (own / "ray_bootstrap_config.yaml").write_text("{}")
        settings = LOCAL_SETTINGS | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1", "HOME": str(own)}
        settings |= {"RAY_AUTH_TOKEN": secrets.token_hex(32), "RAY_TMPDIR": str(own)}
        settings |= {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "NIGHT": str(folder)}
        self.cluster = SimpleNamespace(environment=settings)
        stack.callback(self._end_strays)
        stack.enter_context(self.hosts.on("head"))
        options = ("--head", "--num-cpus", 0)
        stack.enter_context(self._ray("head", {"TENSORHUNT_HOME": str(self.home)}, *options))
        with self.hosts.on("node"):
            self.database = stack.enter_context(postgres())
            stores = ("--backend-store-uri", self.database.uri, "--artifacts-destination", BUCKET)
            host = ("--host", ADDRESSES["node"], "--allowed-hosts", f"{ADDRESSES['node']}:5000")
            keys = stack.enter_context(s3(folder / "s3"))
            stack.enter_context(mlflow_server(folder, 5000, *stores, *host, **keys))
        wait_for(lambda: self._ray_job("list").returncode == 0)
        self.join_node()
        wait_for(lambda: is_listening(5000, ADDRESSES["node"]))

    def join_node(self):
        self._node = self._stack.enter_context(ExitStack())
        options = ("--address", f"{ADDRESSES['head']}:6379", "--num-cpus", 1)
        own = {"TENSORHUNT_HOME": "/dev/null/home"}
        self._raylets_parent = self._node.enter_context(self._ray("node", own, *options))

    def cut_link_briefly(self):
        self.hosts.set_link("down")
        time.sleep(8)
        self.hosts.set_link("up")

    def cut_link_until_the_node_is_given_up(self):
        """Ray then refuses the old raylet, so the node starts again, as under any supervisor."""
        before = self.campaign_log.count("was lost")
        self.hosts.set_link("down")
        wait_for(lambda: self.campaign_log.count("was lost") > before, 240)
        self.hosts.set_link("up")
        self._node.close()
        self.join_node()

    def kill_raylet(self):
        (raylet,) = (p for p in self._raylets_parent.children() if p.name() == "raylet")
        raylet.kill()
        self._node.close()
        self.join_node()

    def restart_database(self):
        with self.hosts.on("node"):
            self.database.crash()
            time.sleep(15)
            self.database.start()

    FAULTS = (restart_database, cut_link_briefly, cut_link_until_the_node_is_given_up, kill_raylet)

    @property
    def campaign_log(self):
        return (self.campaign / "campaign.log").read_text()

    @contextmanager
    def _ray(self, host, settings, *options):
        place = ("--node-ip-address", ADDRESSES[host], "--object-store-memory", 2**27)
        command = (BIN / "ray", "start", "--block", *place, *options)
        environment = os.environ | self.cluster.environment | settings
        with ExitStack() as running:
            with self.hosts.on(host):
                process = running.enter_context(background(*command, env=environment, **QUIET))
            yield process

    def _end_strays(self):
        for process in self.processes(""):
            with suppress(psutil.Error):
                if process.environ().get("NIGHT") == str(self.folder):
                    process.kill()
