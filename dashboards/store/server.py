"""A light MLflow server on the loopback interface, for looking at a local store."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tensorhunt.dashboards.store.location import MLFLOW_SETTINGS, Location, redacted
from tensorhunt.graphs.errors import UserError

HOST = "127.0.0.1"
_START_SECONDS = 120


@contextmanager
def serving(location: Location, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Run a server with one worker and no job runner, in place of the default 16 processes."""
    if _answers(port):
        raise UserError(f"port {port} is taken; choose another with --port")
    settings = {
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_BACKEND_STORE_URI": location.uri,
    }
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--workers", "1"]
    command += ["--host", HOST, "--port", str(port), "--app-name", "tensorhunt"]
    command += ["--artifacts-destination", location.artifacts] if location.artifacts else []
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command,
            env={**MLFLOW_SETTINGS, **os.environ, **settings},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _answers(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    last_words = redacted(log.read()[-500:].decode(errors="replace"))
                    raise UserError(f"the MLflow server did not start: {last_words}")
                time.sleep(0.2)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            process.wait()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
