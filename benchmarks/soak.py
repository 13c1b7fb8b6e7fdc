"""A long campaign as a job on two nodes, through rounds of every fault.

Beside ONNX Runtime it hunts a compiler that fails on every case. Put `--disk` on a small file
system of its own, and that is really filled. The audit is that of the tests.
"""

import argparse
import os
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import mean

import psutil

from testkit.night import Night

_COMPILERS = "compilers=[onnxruntime, {name: planted, options: {error: any}}]"
_PARTS = {"driver": "bin/tensorhunt run", "worker": "ray::Worker", "sandbox": "runner/__main__.py"}


def usage(night):
    """MiB: the largest process of each kind, and what is on disk."""
    found = {}
    for part, word in _PARTS.items():
        with suppress(psutil.Error, ValueError):
            found[part] = max(process.memory_info().rss for process in night.processes(word))
    for part, pattern in {"journal": "home/*/*/*.json*", "disk": "**/*"}.items():
        with suppress(OSError):
            paths = (path for path in night.disk.glob(pattern) if path.name != "ballast")
            found[part] = sum(path.stat().st_size for path in paths if path.is_file())
    return {part: size / 2**20 for part, size in found.items()}


def watch(night, samples):
    while True:
        time.sleep(10)
        samples.append((night.progress.get("elapsed", 0), usage(night)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--disk", type=Path)
    arguments = parser.parse_args()
    budget, samples = 60 * arguments.minutes, []
    os.environ["PYTHONPATH"] = os.pathsep.join(
        str(Path(__file__).parents[1] / folder) for folder in ("", "tests/planted")
    )
    folder = Path(tempfile.mkdtemp(prefix="soak-"))
    print(f"Its log is {folder / 'log'}", flush=True)
    with ExitStack() as stack:
        night = Night(folder, arguments.disk or folder / "disk", stack)
        night.submit(_COMPILERS, f"budget.time={budget}")
        threading.Thread(target=watch, args=(night, samples), daemon=True).start()
        # The driver's restarts come early, so that they cannot hide a leak in the second half.
        faults = [*Night.FAULTS, *Night.FAULTS, *Night.FAULTS[:-2]]
        for number, fault in enumerate(faults, 1):
            while night.progress.get("elapsed", 0) < 0.6 * budget * number / len(faults):
                night.goes_on()
            night.goes_on()
            print(f"{night.progress['elapsed']:5.0f} s: {fault.__name__}", flush=True)
            fault(night)
        night.job.wait()
        for sixth in range(6):
            during = [sizes for second, sizes in samples if int(6 * second / budget) == sixth]
            parts = {part for sizes in during for part in sizes}
            means = (f"{p} {mean(s[p] for s in during if p in s):.1f}" for p in sorted(parts))
            print(f"sixth {sixth + 1}, mean MiB: {', '.join(means)}", flush=True)
        bugs, progress = night.audit(), night.progress
        print(f"{progress['elapsed']:.0f} s, {progress['cases']:,} cases, {len(bugs)} bugs")
        print("Nothing is lost, doubled or left running.")


if __name__ == "__main__":
    main()
