"""Reduce each function with a known bug, and check that none of the benign ones raises an alarm."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from testkit.commands import BIN
from testkit.functions import FUNCTIONS, lines_of_code


def run(*arguments):
    command = [BIN / "tensorhunt", *arguments, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    return json.loads(done.stdout) if done.stdout else sys.exit(done.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="*")
    parser.add_argument("--keep", type=Path, help="a folder for the bundles")
    arguments = parser.parse_args()
    for path in sorted(FUNCTIONS.glob(f"benign/{arguments.pattern}.py")):
        print(path.stem, run("check", path)["results"][0]["verdict"], flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(FUNCTIONS.glob(f"bugs/{arguments.pattern}.py")):
            folder, start = (arguments.keep or Path(scratch)) / path.stem, time.monotonic()
            compiler = "xla" if path.stem.startswith("jax") else "inductor"
            result = run("reduce", path, "-c", compiler, "-o", folder)
            seconds, bug = time.monotonic() - start, json.loads((folder / "bug.json").read_text())
            status = subprocess.run([sys.executable, folder / "repro.py"], capture_output=True)
            print(
                f"{path.stem}: {result['verdict']}, "
                f"{lines_of_code((folder / 'function.py').read_text())} lines, "
                f"stage {bug['explanation']['stage']}, culprit {bug['culprit']}, "
                f"{result['runs']} runs, {seconds:.0f} s, repro.py exits {status.returncode}",
                flush=True,
            )


if __name__ == "__main__":
    main()
