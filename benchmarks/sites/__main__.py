"""Compare the sites that `explain` finds with the functions that upstream fixes have changed."""

import argparse
import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.sites.answers import SETS, Bug, load
from testkit.commands import BIN

RELEASES = Path.home() / ".cache" / "tensorhunt-benchmarks" / "releases"
PR_SET_CHILD_SUBREAPER = 36


def environment_for(bug: Bug) -> dict[str, str]:
    """Return the environment in which the bug's release is imported. Install that if need be."""
    if bug.release is None:
        return dict(os.environ)
    folder = RELEASES / bug.release
    if not folder.exists():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*install, "--target", folder, bug.release], check=True)
    entries = filter(None, [str(folder), os.environ.get("PYTHONPATH")])
    return os.environ | {"PYTHONPATH": os.pathsep.join(entries)}


def measure(command: list[Any], environment: dict[str, str]) -> tuple[str, str, float]:
    """Run a command, and return its output, its last line of errors and its CPU seconds.

    Processes that it leaves behind become our children, and count if they end within a second.
    """
    before = sum(os.times()[2:4])
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    deadline = time.monotonic() + 1
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0] or time.monotonic() < deadline:
            time.sleep(0.02)
    return done.stdout, done.stderr.strip().rpartition("\n")[2], sum(os.times()[2:4]) - before


def explain(bug: Bug) -> tuple[dict[str, bool], str, float]:
    """Return the scores of our sites, the sites in words, and the CPU seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [BIN / "tensorhunt", "explain", bug.case, "-c", bug.compiler, "--json"]
        output, error, seconds = measure([*command, "-o", f"{scratch}/out"], environment_for(bug))
    if not output:
        return bug.judge_sites([]), f"no answer: {error}", seconds
    result = json.loads(output)
    sites = [site for site in (result.get("site"), *result.get("other_sites", ())) if site]
    said = ", ".join(f"{site['file']}::{site['function']}" for site in sites)
    return bug.judge_sites(sites), said or "no site", seconds


def bisect(bug: Bug) -> tuple[dict[str, bool], str, float]:
    """Return the scores of PyTorch's bisector, its answer in words, and the CPU seconds."""
    command = [sys.executable, "-m", "benchmarks.sites.bisector", bug.case]
    with tempfile.TemporaryDirectory() as scratch:
        empty_cache = {"TORCHINDUCTOR_CACHE_DIR": scratch}
        output, error, seconds = measure(command, environment_for(bug) | empty_cache)
    lines = [line for line in output.splitlines() if line.startswith('{"backend"')]
    fields = ("backend", "subsystem", "debug_info")
    answer = json.loads(lines[-1]) if lines else dict.fromkeys(fields)
    said = ", ".join(answer[field] for field in fields if answer[field]) or "it sees no failure"
    return bug.judge_bisection(answer), said if lines else f"no answer: {error}", seconds


def print_totals(title: str, rows: list[tuple[Bug, dict[str, bool], float]]) -> None:
    if not rows:
        return
    hits: Counter[str] = Counter()
    for _, scores, _ in rows:
        hits.update({name: int(hit) for name, hit in scores.items()})
    shares = ", ".join(f"{name} {count} ({count / len(rows):.0%})" for name, count in hits.items())
    seconds = [spent for _, _, spent in rows]
    print(
        f"{title}, {len(rows)} bugs: {shares}; "
        f"{sum(seconds):.0f} CPU-seconds, median {median(seconds):.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("pattern", nargs="?", default="*", help="which cases, such as 'onnx_*'")
    parser.add_argument("--bisector", action="store_true", help="run PyTorch's bisector instead")
    parser.add_argument("--totals", action="store_true", help="show nothing of single bugs")
    arguments = parser.parse_intermixed_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    bugs = [bug for bug in load(arguments.set) if bug.case.match(f"{arguments.pattern}.*")]
    rows = []
    for bug in bugs:
        if arguments.bisector and bug.compiler != "inductor":
            continue
        scores, said, seconds = bisect(bug) if arguments.bisector else explain(bug)
        rows.append((bug, scores, seconds))
        if not arguments.totals:
            marks = ", ".join(f"{name} {'yes' if hit else 'no'}" for name, hit in scores.items())
            fixed = ", ".join(f"{function.file}::{function.name}" for function in bug.functions)
            print(f"{bug.case.stem} ({bug.verdict}): {marks}; {seconds:.0f} CPU-seconds")
            print(f"    found: {said}\n    fixed: {fixed}", flush=True)
    print_totals("wrong results", [row for row in rows if row[0].verdict == "wrong"])
    print_totals("errors", [row for row in rows if row[0].verdict != "wrong"])
    if not arguments.bisector:
        print_totals("torch.compile", [row for row in rows if row[0].compiler == "inductor"])
    print_totals("all", rows)


if __name__ == "__main__":
    main()
