"""What a campaign with one worker finds in functions, entry by entry.

`run HOME COMPILER MINUTES` hunts into a new home; config overrides may follow.
`report COMPILER HOME...` prints every entry for reading. With `--known FOLDER` it also reduces
each file there, and tells whether a campaign has an entry with its signature.
"""

import argparse
import os
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.commands.functions import open_function
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target
from testkit.investigations import investigate


def run(arguments):
    settings = [f"compilers={arguments.compiler}", f"budget.time={arguments.minutes}m"]
    settings += [f"seed={arguments.seed}", "workers=1", "reduce.time=60s", *arguments.settings]
    environment = os.environ | {"TENSORHUNT_HOME": str(arguments.home)}
    command = [sys.executable, "-m", "tensorhunt", "run", *settings]
    subprocess.run(command, env=environment, check=True)


def describe(state, bug):
    hits, doubt = state.hits.bugs[bug.id].total, f" SUSPECT ({bug.doubt})" if bug.doubt else ""
    stage = bug.explanation.stage if bug.explanation else "?"
    print(f"  {bug.id} {bug.title}{doubt}")
    print(f"    {bug.finding.trial.case.maker}; {hits} hits; {stage}; {' + '.join(bug.culprit)}")
    lines = (line for line in str(bug.trial.case).splitlines() if line and "import " not in line)
    print(textwrap.indent("\n".join([bug.verdict.detail[:200], *lines]), "      "))


def report(arguments):
    states = []
    for folder in (f for home in arguments.homes for f in sorted(home.glob("campaigns/*"))):
        states.append(state := CampaignState(Journal(folder)))
        target = Target.named(arguments.compiler)
        stats, progress = state.progress.stats[target.label], state.progress
        print(f"{folder}: {stats.programs:,} programs, {dict(stats.verdicts)}")
        print(f"  {stats.cpu_seconds:.0f} CPU s of hunting, {progress.reducing:.0f} s of reducing")
        for maker, seconds in stats.activities.items():
            own = (b for b in state.bugs.values() if b.finding.trial.case.maker == maker)
            kinds = Counter("suspect" if b.doubt else str(b.verdict.kind) for b in own)
            print(f"  {maker}: {seconds:.0f} s, {stats.makers[maker]} programs, {dict(kinds)}")
        own = (bug for bug in state.bugs.values() if bug.trial.target.label == target.label)
        for bug in sorted(own, key=lambda b: (bool(b.doubt), b.verdict.kind.rank)):
            describe(state, bug)
    for path in sorted(arguments.known.glob("*.py")) if arguments.known else ():
        if adapter_for(target.name).takes(case := open_function(path)):
            signatures = investigate(case, target)[0].signatures
            ids = [key for state in states for key in state.index.matches(signatures)]
            print(f"{path.stem}: {', '.join(ids) or 'no entry has its signature'}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    running, reporting = commands.add_parser("run"), commands.add_parser("report")
    running.set_defaults(action=run)
    running.add_argument("home", type=Path)
    running.add_argument("compiler")
    running.add_argument("minutes", type=float)
    running.add_argument("settings", nargs="*", help="further overrides of the config")
    running.add_argument("--seed", type=int, default=0)
    reporting.set_defaults(action=report)
    reporting.add_argument("compiler")
    reporting.add_argument("homes", type=Path, nargs="+")
    reporting.add_argument("--known", type=Path, help="a folder of function files with bugs")
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
