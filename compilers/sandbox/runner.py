"""The child's side of the sandbox. It needs only Python 3.9 and NumPy.

A message is an 8-byte length, a JSON header of that length, and blobs whose sizes it lists.
"""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import importlib.metadata
import json
import linecache
import os
import platform
import runpy
import struct
import sys
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

_RAISING = runpy.run_path(str(Path(__file__).parents[2] / "functions/calling/raising.py"))
_LENGTH = struct.Struct("<Q")
_compile = functools.lru_cache(4)(compile)  # function cases differ only in their files


class BadProgram(Exception):
    """Raised in the sandbox for a malformed program, which is the adapter's fault and no bug."""


def pack(header: dict[str, Any], blobs: Sequence[bytes] = ()) -> bytes:
    text = json.dumps({**header, "blobs": [len(blob) for blob in blobs]}).encode()
    return b"".join([_LENGTH.pack(len(text)), text, *blobs])


def unpack(read: Callable[[int], bytes]) -> tuple[dict[str, Any], list[bytes]]:
    header = json.loads(read(_LENGTH.unpack(read(_LENGTH.size))[0]))
    return header, [read(size) for size in header["blobs"]]


def describe(array: Any) -> list[Any]:
    return [array.dtype.str, array.shape]


def restore(description: Sequence[Any], blob: bytes) -> Any:
    import numpy as np

    return np.frombuffer(blob, description[0]).reshape(description[1]).copy()


def _listen(path: str) -> Callable[[], list[str]]:
    """Load the listener's `fired`. If it fails on this release, no passes are reported."""
    script: dict[str, Any] = {"fired": list}
    if path:
        with contextlib.suppress(Exception):
            exec(Path(path).read_text(), script)
    return script["fired"]  # type: ignore[no-any-return]


def _version(name: str) -> str:
    module = importlib.import_module(name)
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        version = getattr(module, "__version__", None) or importlib.metadata.version(name)
        return str(version).split("-")[0]  # OpenVINO appends its build and its branch
    return "unknown"


def _machine(name: str) -> dict[str, str]:
    import numpy as np

    found = {"Python": platform.python_version(), "NumPy": np.__version__}
    found.update({"System": platform.platform(), "Architecture": platform.machine()})
    with contextlib.suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        model = next(line.partition(":")[2].strip() for line in lines if "model name" in line)
        flags = next(line.split() for line in lines if line.startswith("flags"))
        features = [flag for flag in ("avx2", "avx512f", "amx_tile") if flag in flags]
        found["CPU"] = ", ".join([model, *features])
    found["Installed"] = _installation(name)
    for path in Path("/proc/driver/nvidia/gpus").glob("*/information"):
        with contextlib.suppress(OSError, IndexError):
            driver = Path("/sys/module/nvidia/version").read_text().strip()
            found["GPU"] = (
                f"{path.read_text().splitlines()[0].partition(':')[2].strip()}, driver {driver}"
            )
    return found


def _installation(name: str) -> str:
    """Tell a released package from a build: that lies outside site-packages, or came by path."""
    folder = Path(getattr(sys.modules[name], "__file__", None) or "").parent.parent
    by_path = [p for p in folder.glob("*.dist-info/direct_url.json") if name in p.parent.name]
    is_released = folder.name in ("site-packages", "dist-packages") and not by_path
    return "as a released package" if is_released else "from source"


def _build(header: dict[str, Any], blobs: list[bytes]) -> Any:
    for name, blob in zip(header["files"], blobs):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(blob)
    source, path = header["source"], "program.py"
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
    module = sys.modules["program"] = types.ModuleType("program")
    try:
        code = _compile(source, path, "exec")
    except SyntaxError as error:
        raise BadProgram(f"its adapter wrote no valid Python: {error}") from None
    exec(code, module.__dict__)
    if not hasattr(module, "build"):
        raise BadProgram("its adapter's program must define build()")
    return module.build()


def _run(run: Any, header: dict[str, Any], blobs: list[bytes]) -> list[Any]:
    import numpy as np

    arrays = zip(header["inputs"].items(), blobs[len(header["files"]) :])
    inputs = {name: restore(description, blob) for (name, description), blob in arrays}
    returned, plain = run(inputs), (np.ndarray, np.generic)
    if not isinstance(returned, (list, tuple)):
        raise BadProgram(f"its program must return a list, not a {type(returned).__name__}")
    for x in returned:
        if not isinstance(x, plain) and (hasattr(x, "__array__") or hasattr(x, "numpy")):
            raise BadProgram(f"its program must return NumPy arrays, not a {type(x).__name__}")
    return [x if isinstance(x, plain) and x.dtype.kind in "biuf" else None for x in returned]


def _described(error: Exception) -> dict[str, Any]:
    return {
        "error": f"{type(error).__name__}: {error}",
        "trace": _RAISING["format_trace"](error, __file__),
        "raises": _RAISING["raises_of"](error),
    }


def main() -> None:
    del sys.path[0]  # programs must not import from this file's folder
    requests, replies, lifeline = (int(argument) for argument in sys.argv[1:4])
    runpy.run_path(str(Path(__file__).with_name("guard.py")))["start_guard"](
        lifeline, [requests, replies]
    )
    for descriptor in (requests, replies):
        os.set_inheritable(descriptor, False)
    faulthandler.enable()
    incoming, outgoing = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
    sandbox = os.getpid()

    def send(header: dict[str, Any], blobs: Sequence[bytes] = ()) -> None:
        sys.stdout.flush()
        if os.getpid() != sandbox:  # a program has forked, and its child has come back here
            os._exit(0)
        outgoing.write(pack({**header, "cpu": sum(os.times()[:4])}, blobs))
        outgoing.flush()

    version = _version(sys.argv[4])
    fired, run = _listen(sys.argv[5]), None
    files: list[str] = []  # those of the previous program, which the next must not find
    send({"version": version, "machine": _machine(sys.argv[4])})
    while incoming.peek(1):
        header, blobs = unpack(incoming.read)
        try:
            if header["source"]:  # without one, the previous program runs on new inputs
                run = None
                fired()
                for name in files:
                    Path(name).unlink(missing_ok=True)
                files = header["files"]
                run = _build(header, blobs)
            send({"stage": "run"})
            results = _run(run, header, blobs)
            outputs = [None if x is None else describe(x) for x in results]
            blobs = [b"" if x is None else x.tobytes() for x in results]
            send({"outputs": outputs, "fired": fired()}, blobs)
        except Exception as error:
            send(_described(error))


if __name__ == "__main__":
    main()
