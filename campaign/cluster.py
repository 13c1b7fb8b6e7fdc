"""Join a Ray cluster or start a private one, and place actors. No other module imports Ray."""

import inspect
import logging
import os
import secrets
import shutil
import site
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from graphs.errors import UserError

# With these, a Ray that we start listens on loopback only and reports to nobody.
LOCAL_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:1",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_SOCKET_FOLDER_LENGTH = 20  # Ray adds about 80 characters, and a socket's path may have 107


class WorkerLost(Exception):
    """Raised for a call to a worker that has died, or whose machine has. It does not come back."""


class Actor:
    """A Ray actor whose methods can be awaited, and whose death raises `WorkerLost`."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    async def call(self, method: str, *args: Any) -> Any:
        from ray.exceptions import RayActorError, RayError, RayTaskError

        try:
            return await getattr(self._handle, method).remote(*args)
        except RayActorError as error:  # also where it failed to start
            raise WorkerLost(str(error)) from error
        except RayTaskError as error:
            raise error.cause from error
        except RayError as error:
            raise WorkerLost(str(error)) from error

    def dismiss(self) -> None:
        import ray

        ray.kill(self._handle)


class Cluster:
    """A connection to Ray, which tells its free resources and starts actors."""

    def __init__(self, restored: Mapping[str, str]) -> None:
        self._restored = restored  # variables that a private Ray was started without
        self._classes: dict[type, Any] = {}

    def share(self, value: object) -> Any:
        """Wrap an argument for many actors, so that each node fetches it once."""
        import ray

        return ray.put(value)

    def free(self) -> tuple[float, float]:
        import ray

        free = ray.available_resources()
        return free.get("CPU", 0), free.get("GPU", 0)

    def start(self, kind: type, *arguments: Any, gpus: float = 0) -> Actor:
        """Start an actor. Ray must not restart it: a case that killed it would do so again.

        Actors are spread out, so that every node is asked what it has.
        """
        import ray

        if kind not in self._classes:
            self._classes[kind] = ray.remote(_host(kind, self._restored))
        placed = self._classes[kind].options(
            num_cpus=1, num_gpus=gpus, max_restarts=0, scheduling_strategy="SPREAD"
        )
        # Ray would unpickle plain arguments before the host has run, but not a list of references.
        parts = [a if isinstance(a, ray.ObjectRef) else ray.put(a) for a in (kind, *arguments)]
        return Actor(placed.remote(parts))


def _host(kind: type, environment: Mapping[str, str]) -> type:
    """Make an actor class that builds an instance of `kind`, and forwards its public methods.

    Ray unpickles this class with the job's folder first on the path, where a user's `campaign.py`
    may hide our package. So it refers to no module of ours until it has claimed their names.
    """

    def start(self: Any, parts: list[Any]) -> None:
        import ray

        os.environ.update(environment)
        import_module("tensorhunt.packages").claim_names()
        build, *arguments = ray.get(parts)
        self.guest = build(*arguments)

    def forwarding(name: str) -> Callable[..., Any]:
        def call(self: Any, *arguments: Any) -> Any:
            return getattr(self.guest, name)(*arguments)

        async def call_and_await(self: Any, *arguments: Any) -> Any:
            return await call(self, *arguments)

        return call_and_await if inspect.iscoroutinefunction(getattr(kind, name)) else call

    public = (name for name, _ in inspect.getmembers(kind, callable) if not name.startswith("_"))
    members = {"__init__": start, "__module__": "tensorhunt"}
    return type(kind.__name__, (), members | {name: forwarding(name) for name in public})


@contextmanager
def connect(address: str | None) -> Iterator[Cluster]:
    """Join the cluster at `address`, or start one for the time being."""
    with ExitStack() as stack:
        if not address:
            os.environ.update(LOCAL_SETTINGS)  # Ray reads some of them on import
        import ray

        settings: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
        restored = {} if address else {"HOME": str(Path.home())}
        try:
            with warnings.catch_warnings(action="ignore"):
                if address:
                    ray.init(address, **settings)
                else:
                    folder = stack.enter_context(_private_folder())
                    with _as_home(folder):
                        settings |= {"include_dashboard": False, "object_store_memory": 2**28}
                        ray.init("local", _temp_dir=str(folder), **settings)
        except Exception as error:  # Ray's start-up errors share no base class
            ray.shutdown()
            action = f"join the Ray cluster at {address}" if address else "start Ray"
            raise UserError(f"cannot {action}: {' '.join(str(error).split())[:400]}") from error
        stack.callback(ray.shutdown)
        yield Cluster(restored)


@contextmanager
def _private_folder() -> Iterator[Path]:
    short = len(tempfile.gettempdir()) <= _SOCKET_FOLDER_LENGTH
    folder = Path(tempfile.mkdtemp(prefix="ray-", dir=None if short else "/tmp"))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _as_home(folder: Path) -> Iterator[None]:
    """Unless its HOME holds this file, Ray asks the cloud providers' metadata servers who it is."""
    (folder / "ray_bootstrap_config.yaml").write_text("{}\n")
    token = folder / ".ray" / "auth_token"  # Ray would make one too, but noisily
    token.parent.mkdir(0o700)
    token.touch(0o600)
    token.write_text(secrets.token_hex(32))
    os.environ.setdefault("PYTHONUSERBASE", site.getuserbase())
    real = str(Path.home())
    os.environ["HOME"] = str(folder)
    try:
        yield
    finally:
        os.environ["HOME"] = real
