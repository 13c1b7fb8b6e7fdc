"""What campaigns with one worker find, by what made the case, and which known bugs are among it.

`run HOME COMPILER MINUTES` hunts into a new home. `report HOME...` sums such homes up. A known bug
counts as rediscovered if reducing it gives a signature that the campaign has too.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from campaign.config_file import load_config
from campaign.journal import Journal
from campaign.ledger import Ledger
from compilers.trial import Trial
from tests.examples import known_case, known_facts, known_names
from tests.investigations import investigate
from triage.bench import Bench


def run(arguments):
    compiler = json.dumps({"name": arguments.compiler, "python": arguments.python})
    settings = [f"compilers={compiler}", "workers=1", f"budget.time={arguments.minutes}m"]
    settings += [f"seed={arguments.seed}", "reduce.time=60s"]
    environment = os.environ | {"TENSORHUNT_HOME": str(arguments.home)}
    subprocess.run(
        [sys.executable, "-m", "tensorhunt", "run", *settings], env=environment, check=True
    )


def rediscovered(ledger, target):
    """For each known bug that this release has: whether the campaign found it."""
    signatures = {signature for entry in ledger.entries.values() for signature in entry.signatures}
    with Bench() as bench:
        for name in known_names("bugs"):
            case = known_case(name)
            mine = known_facts(name)["compiler"] == target.name
            if mine and bench.judge(Trial(case, target)).kind.is_bug:
                yield name, not signatures.isdisjoint(investigate(case, target)[0].signatures)


def report(arguments):
    for home in arguments.homes:
        (folder,) = home.glob("campaigns/*")
        ledger = Ledger(Journal(folder))
        target = load_config(None, base=dict(ledger.config)).compilers[0].target()
        tally = ledger.progress.tallies[target.label]
        bugs = [entry for entry in ledger.entries.values() if not entry.bug.doubt]
        print(f"{target.name} {tally.version}: {tally.programs:,} programs, {len(bugs)} entries")
        first = Counter(entry.bug.finding.trial.case.maker for entry in bugs)
        hit = Counter(maker for entry in bugs for maker in +entry.makers)
        seconds = tally.activities | {"rewriting": tally.activities.get("rewriting", 0)}
        rewriting = seconds["rewriting"] / sum(seconds.values())
        seconds["rewriting"] += seconds.pop("variants", 0)
        for maker, spent in seconds.items():
            print(f"  {maker:<10}{spent:5.0f} s: hit {hit[maker]}, was first on {first[maker]}")
        print(f"  making variants took {rewriting:.1%} of the hunting time")
        if arguments.known:
            for name, found in rediscovered(ledger, target):
                print(f"  {name}: {'found' if found else 'missed'}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    running, reporting = commands.add_parser("run"), commands.add_parser("report")
    running.set_defaults(action=run)
    running.add_argument("home", type=Path)
    running.add_argument("compiler")
    running.add_argument("minutes", type=float)
    running.add_argument("--python")
    running.add_argument("--seed", type=int, default=0)
    reporting.set_defaults(action=report)
    reporting.add_argument("homes", type=Path, nargs="+")
    reporting.add_argument("--known", action="store_true", help="also look for the known bugs")
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
