"""The KubeRay manifest. `KUBERAY_CRD` names KubeRay's `ray.io_rayjobs.yaml`, its schema."""

import os
import shlex
from importlib.metadata import version
from pathlib import Path

import jsonschema
import pytest
import yaml

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.driver.workers import Machines, WorkerPool

ROOT = Path(__file__).parents[2]
CLAIM, JOB = yaml.safe_load_all((ROOT / "deploy/rayjob.yaml").read_text())
CLUSTER = JOB["spec"]["rayClusterSpec"]


def closed(schema):
    """Refuse unknown keys, which Kubernetes would drop without a word."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return {"additionalProperties": False, **inner} if "properties" in schema else inner


@pytest.mark.skipif("KUBERAY_CRD" not in os.environ, reason="KubeRay's schema is not at hand")
def test_it_fits_kuberays_schema():
    definition = yaml.load(Path(os.environ["KUBERAY_CRD"]).read_bytes(), yaml.CSafeLoader)
    (served,) = (one for one in definition["spec"]["versions"] if one["name"] == "v1")
    schema = closed(served["schema"]["openAPIV3Schema"])
    jsonschema.validate(JOB, schema)
    with pytest.raises(jsonschema.ValidationError, match="authOption"):
        jsonschema.validate({"spec": {"rayClusterSpec": CLUSTER | {"authOption": {}}}}, schema)


def test_it_has_what_kuberay_asks_for_beyond_its_schema():
    head = CLUSTER["headGroupSpec"]["template"]["spec"]
    assert (CLUSTER["rayVersion"], CLUSTER["authOptions"]) == (version("ray"), {"mode": "token"})
    assert head["containers"][0]["resources"]["limits"].keys() == {"cpu", "memory"}
    assert head["volumes"][0]["persistentVolumeClaim"]["claimName"] == CLAIM["metadata"]["name"]


def test_the_address_of_the_store_comes_from_a_secret_and_not_from_the_job():
    (head,) = CLUSTER["headGroupSpec"]["template"]["spec"]["containers"]
    (store,) = (one for one in head["env"] if one["name"] == "MLFLOW_TRACKING_URI")
    assert store.keys() == {"name", "valueFrom"} and "secretKeyRef" in store["valueFrom"]
    assert "://" not in JOB["spec"]["entrypoint"] + JOB["spec"]["runtimeEnvYAML"]


def test_its_groups_can_hold_the_workers_that_its_campaign_asks_for():
    _, _, path, *overrides = shlex.split(JOB["spec"]["entrypoint"])
    config = load_config(ROOT / "configs" / Path(path).name, overrides)
    targets = [compiler.target() for compiler in config.compilers]
    pool = WorkerPool(Machines(lambda: (0, 0), None, lambda: True), targets, config.workers)

    def most(name, resource):
        (group,) = (one for one in CLUSTER["workerGroupSpecs"] if one["groupName"] == name)
        limits = group["template"]["spec"]["containers"][0]["resources"]["limits"]
        return group["maxReplicas"] * int(limits[resource])

    on_gpus, on_cpus = pool.groups
    assert (on_gpus.size, on_cpus.size) == (most("gpu", "cpu"), most("cpu", "cpu"))
    assert on_gpus.size * on_gpus.gpus == most("gpu", "nvidia.com/gpu")
