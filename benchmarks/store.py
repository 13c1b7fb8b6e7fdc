"""How long `bugs` takes with many stored bugs, and `--help`. One real bug's run is copied."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tensorhunt.dashboards.store.listing import stored_bugs
from tensorhunt.dashboards.store.location import Location
from tensorhunt.dashboards.store.server import HOST, serving
from testkit.commands import free_port
from testkit.examples import known_path
from testkit.store import multiply


def timed(*arguments):
    command = [sys.executable, "-m", "tensorhunt", *map(str, arguments)]
    start, cpu = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
    return time.monotonic() - start, cpu


def report(*arguments):
    wall, cpu = min(timed(*arguments) for _ in range(3))
    print(f"{' '.join(arguments)}: {wall:.2f} s, {cpu:.2f} CPU s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bugs", type=int, default=2000)
    count = parser.parse_args().bugs
    with tempfile.TemporaryDirectory() as home:
        os.environ["TENSORHUNT_HOME"] = home
        model, place = known_path("ort_divmul_int"), Location.resolve(None, None, Path(home))
        inputs = ("--inputs", model.with_suffix(".npz"))
        timed("reduce", model, *inputs, "-c", "onnxruntime", "-o", f"{home}/bug", "--track")
        multiply(place.sqlite_file, stored_bugs(place)[0].run, count - 1)
        for arguments in ("--help", "bugs", "bugs --json", "bugs --format csv"):
            report(*arguments.split())
        with serving(place, port := free_port()):
            report("bugs", "--tracking-uri", f"http://{HOST}:{port}")


if __name__ == "__main__":
    main()
