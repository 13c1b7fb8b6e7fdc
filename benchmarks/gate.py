"""Campaigns as a CI job uses them, on ONNX Runtime with one worker.

`against HOME VERSION MINUTES` compares that release with the installed one. It then runs each
entry's `repro.py` and its exported test on both.
`baseline HOME MINUTES SEED...` makes a baseline from one campaign, and runs a campaign of one
minute for each seed in an empty home. It prints what each calls new.
`learning HOME COMPILER SECONDS` runs a campaign, and then one of a fifth of the time in its home.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tensorhunt.commands.recheck.releases import install_release


def tensorhunt(home, *arguments):
    command = [sys.executable, "-m", "tensorhunt", *map(str, arguments)]
    environment = os.environ | {"TENSORHUNT_HOME": str(home)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def campaign(home, *settings):
    return json.loads(tensorhunt(home, "run", "workers=1", "reduce.time=30s", *settings, "--json"))


def status(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, check=False).returncode


def against(arguments):
    home, pythons = arguments.home, {"new": sys.executable}
    pythons["old"] = install_release("onnxruntime", arguments.version)
    builds = [{"name": "onnxruntime", "label": k, "python": path} for k, path in pythons.items()]
    settings = f"compilers={json.dumps(builds)}", "against=old", f"budget.time={arguments.minutes}m"
    result = campaign(home, *settings, f"seed={arguments.seed}")
    bugs, tally = {bug["id"]: bug for bug in result["bugs"]}, Counter()
    print({label: found["programs"] for label, found in result["compilers"].items()})
    tensorhunt(home, "export", *bugs, "-o", home / "tests")
    for name, ids in result["against"]["new"].items():
        for key in ids:
            bundle = home / "campaigns" / result["campaign"] / "bugs" / key
            (test,) = (home / "tests").glob(f"test_*_{key}.py")
            expected = [{True: 1, False: 0}.get(bugs[key]["builds"][label]) for label in pythons]
            repro = [status(python, bundle / "repro.py") for python in pythons.values()]
            tests = [status(python, "-m", "pytest", test) for python in pythons.values()]
            tally.update({name: 1, "confirmed": repro == expected, "exported": tests == expected})
            print(name, key, "repro.py:", repro, "test:", tests, bugs[key]["title"], flush=True)
    print(dict(tally), len(result["suspects"]), "suspects")


def baseline(arguments):
    home, file = arguments.home, arguments.home / "known-bugs.yaml"
    campaign(home, "compilers=onnxruntime", f"budget.time={arguments.minutes}m")
    print(tensorhunt(home, "baseline", "-o", file), f"{file.stat().st_size:,} bytes", flush=True)
    for seed in arguments.seeds:
        settings = "compilers=onnxruntime", "budget.time=1m", f"baseline={file}", f"seed={seed}"
        bugs = campaign(home / f"empty-{seed}", *settings)["bugs"]
        print(f"seed {seed}: {sum(not bug['new'] for bug in bugs)} known", flush=True)
        for bug in (bug for bug in bugs if bug["new"]):
            print(f"  new: {bug['id']} {bug['title']}")


def learning(arguments):
    for seed, seconds in enumerate((arguments.seconds, arguments.seconds / 5)):
        settings = f"compilers={arguments.compiler}", f"budget.time={seconds}", f"seed={seed}"
        found = campaign(arguments.home, *settings)["compilers"][arguments.compiler]
        print(f"{seconds:.0f} s, {found['programs']:,} programs", flush=True)
        for key in ("passes_never_fired", "operators_never_tried"):
            print(f"  {key}: {len(found[key])}: {' '.join(found[key])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    parsers = {f: commands.add_parser(f.__name__) for f in (against, baseline, learning)}
    for action, own in parsers.items():
        own.set_defaults(action=action)
        own.add_argument("home", type=Path)
    parsers[against].add_argument("version", help="its environment needs pytest too")
    parsers[against].add_argument("minutes", type=float)
    parsers[against].add_argument("--seed", type=int, default=0)
    parsers[baseline].add_argument("minutes", type=float)
    parsers[baseline].add_argument("seeds", type=int, nargs="+")
    parsers[learning].add_argument("compiler")
    parsers[learning].add_argument("seconds", type=float)
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
