"""A Ray cluster of several nodes, all on this machine's loopback interface."""

import json
import os
import secrets
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil

from tensorhunt.campaign.cluster import LOCAL_SETTINGS
from testkit.commands import BIN, QUIET, background, free_port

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
def _private_settings():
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
    try:
        yield folder, settings
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def local_cluster(environment=(), **head):
    with _private_settings() as (_, settings):
        yield from _running(LocalCluster(settings | dict(environment)), head)


def _running(cluster, head):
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


def _family(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).children(recursive=True)
    return []


@contextmanager
def autoscaling_cluster(kinds, autoscaler):
    """Yield the environment of a cluster that is only a head without CPUs, but may grow.

    Ray's own `AutoscalingCluster` would end every Ray on the machine, and not only this one.
    """
    from ray.autoscaler._private.fake_multi_node import node_provider

    address, head = f"127.0.0.1:{free_port()}", "ray.head.default"
    types = {
        name: {"resources": {**resources, "object_store_memory": 2**27}, "max_workers": most}
        for name, (resources, most) in kinds.items()
    }
    types[head] = {"resources": {"CPU": 0}, "max_workers": 0}
    # By its own type, "fake_multinode", it would need a file that Ray's wheel lacks.
    provider = {"type": "external", "module": f"{node_provider.__name__}.FakeMultiNodeProvider"}
    provider |= {"gcs_address": address, "use_node_id_as_ip": True}
    provider |= {"disable_node_updaters": True, "disable_launch_config_check": True}
    config = {"cluster_name": "test", "provider": provider | {"launch_multiple": autoscaler == 2}}
    config |= {"max_workers": 4, "idle_timeout_minutes": 0.25, "head_node_type": head, "auth": {}}
    config["available_node_types"] = {name: {"node_config": {}, **t} for name, t in types.items()}
    config |= {"upscaling_speed": 1, "file_mounts": {}, "cluster_synced_files": []}
    for stage in ("initialization", "setup", "head_setup", "worker_setup"):
        config[f"{stage}_commands"] = []
    config |= {"head_start_ray_commands": [], "worker_start_ray_commands": []}
    with _private_settings() as (folder, settings):
        (folder / "cluster.yaml").write_text(json.dumps(config))
        own = {"RAY_FAKE_CLUSTER": "1", "AUTOSCALER_UPDATE_INTERVAL_S": "1"}
        own["RAY_enable_autoscaler_v2"] = str(int(autoscaler == 2))
        own |= {"RAY_CLOUD_INSTANCE_ID": node_provider.FAKE_HEAD_NODE_ID} if autoscaler == 2 else {}
        options = ("--port", address.partition(":")[2], "--dashboard-agent-listen-port", 0)
        options += ("--num-cpus", 0, "--object-store-memory", 2**27, "--include-dashboard", "false")
        command = (BIN / "ray", "start", "--head", "--block", *options, "--autoscaling-config")
        environment = os.environ | settings
        with background(*command, folder / "cluster.yaml", env=environment | own, **QUIET):
            yield environment | {"RAY_ADDRESS": address}
