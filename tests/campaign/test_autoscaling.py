"""Campaigns on Ray's own autoscaler, whose fake provider starts the nodes on this machine."""

import json
import subprocess

import pytest

from testkit.cluster import autoscaling_cluster
from testkit.commands import BIN, tensorhunt, wait_for
from testkit.examples import planted_config


@pytest.mark.slow
@pytest.mark.parametrize(("autoscaler", "workers"), [(2, 3), (1, "auto")])
def test_a_campaign_grows_from_no_workers_and_gives_the_nodes_back(tmp_path, autoscaler, workers):
    kinds = {"small": ({"CPU": 1}, 2), "card": ({"CPU": 1, "GPU": 1}, 1)}
    with autoscaling_cluster(kinds, autoscaler) as settings:

        def nodes():
            status = subprocess.run([BIN / "ray", "status"], capture_output=True, env=settings)
            return status.stdout.decode().partition("Pending:")[0]

        wait_for(lambda: "Active:" in nodes())
        assert "small" not in nodes() and "card" not in nodes()
        compilers = "compilers=[{name: planted, label: gpu, device: cuda}, planted]"
        config = planted_config(tmp_path, {"time": 20})
        done = tensorhunt("run", config, compilers, f"workers={workers}", "--json", env=settings)
        assert "autoscaler is asked for more nodes" in done.stderr
        assert all(one["programs"] for one in json.loads(done.stdout)["compilers"].values())
        assert "card" in nodes()
        assert wait_for(
            lambda: "Active:" in (now := nodes()) and not {"small", "card"} & {*now.split()}
        )
