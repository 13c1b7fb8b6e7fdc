"""PostgreSQL and an S3-compatible store, SeaweedFS. `make test-cluster` installs them."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from testkit.commands import QUIET, background, free_port, wait_for
from testkit.night import SECRET

BUCKET = "s3://bundles"


def _program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on the PATH; run `make test-cluster`")


class Postgres:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self._options = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to be root
        self.uri = f"postgresql://me:{SECRET}@127.0.0.1:{self._port}/postgres"

    def create(self):
        (password := self._folder / "password").write_text(SECRET)
        if self._options:
            shutil.chown(self._folder, **self._options)
        self._run("initdb", "--no-sync", "-U", "me", "-A", "scram-sha-256", "--pwfile", password)

    def start(self):
        listening = f"-p {self._port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "start", "--wait", "-o", listening, "-l", self._folder / "log")

    def crash(self):
        self._run("pg_ctl", "stop", "--mode", "immediate")

    def _run(self, name, *arguments):
        command = [_program(name), *arguments, "-D", self._folder / "data"]
        subprocess.run(command, check=True, cwd="/", **self._options, **QUIET)


@contextmanager
def postgres():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        database = Postgres(Path(folder))
        database.create()
        database.start()
        try:
            yield database
        finally:
            with suppress(subprocess.CalledProcessError):
                database.crash()


@contextmanager
def s3(folder):
    """Yield the variables with which boto3 reaches `BUCKET`, and asks no cloud for credentials."""
    folder.mkdir()
    settings = {"AWS_ACCESS_KEY_ID": "me", "AWS_SECRET_ACCESS_KEY": SECRET}
    settings |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1"}
    ports = {f"{part}.port": free_port() for part in ("master", "volume", "filer", "s3")}
    options = ports | {f"{name}.grpc": free_port() for name in ports}
    options |= {"dir": folder, "ip": "127.0.0.1", "master.volumeSizeLimitMB": 32}
    options |= {"master.telemetry": "false", "s3": "true", "s3.port.iceberg": 0, "volume.max": 64}
    command = (_program("weed"), "server", *(f"-{key}={value}" for key, value in options.items()))
    address = f"http://127.0.0.1:{ports['s3.port']}"
    keys = {"aws_access_key_id": "me", "aws_secret_access_key": SECRET, "region_name": "us-east-1"}
    once = Config(retries={"total_max_attempts": 1})
    client = boto3.client("s3", endpoint_url=address, config=once, **keys)

    def make_bucket():
        with suppress(BotoCoreError, ClientError):
            return client.create_bucket(Bucket=BUCKET.removeprefix("s3://"))

    with background(*command, env=os.environ | settings, cwd=folder, **QUIET):
        wait_for(make_bucket, 90)
        yield settings | {"MLFLOW_S3_ENDPOINT_URL": address}
