"""What campaigns with one worker find, by what made the case, and which known bugs are among it.

`run HOME COMPILER MINUTES` hunts into a new home; with `--nnsmith`, NNSmith's own loop then gets
the same time. `report HOME...` sums such homes up. A known bug counts as rediscovered if reducing
it gives a signature that the campaign has too.
"""

import argparse
import json
import os
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.commands.check import check
from tensorhunt.commands.inputs import open_model
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.onnx_io.model_files import read_model
from tensorhunt.triage.dedup.index import BugIndex
from tensorhunt.triage.dedup.recognition import recognize
from tensorhunt.triage.registry import judge
from testkit.examples import known_case, known_facts, known_names
from testkit.investigations import DidNotRecur, investigate


def run(arguments):
    compiler = json.dumps({"name": arguments.compiler, "python": arguments.python})
    settings = [f"compilers={compiler}", "workers=1", f"budget.time={arguments.minutes}m"]
    settings += [
        f"seed={arguments.seed}",
        "reduce.time=60s",
        "generators.torch=0",
        "generators.sweep=0",
        "generators.jax=0",
    ]
    environment = os.environ | {"TENSORHUNT_HOME": str(arguments.home)}
    subprocess.run(
        [sys.executable, "-m", "tensorhunt", "run", *settings], env=environment, check=True
    )
    if arguments.nnsmith:
        loop = [sys.executable, "-m", "benchmarks.nnsmith_loop", arguments.home / "nnsmith"]
        loop += [str(int(60 * arguments.minutes)), "--python", arguments.python or sys.executable]
        subprocess.run(loop, check=True)


def settle_reports(root, target):
    """NNSmith's reports, judged by the bounds and told apart as a campaign's findings are."""
    verdicts, known, titles = Counter(), BugIndex(), {}
    with Executor() as executor:
        for folder in sorted(root.glob("reports*/bug-*")):
            try:
                trial = Trial(reported_case(folder), target)
            except UserError:
                verdicts["not valid ONNX"] += 1
                continue
            trial, verdict = check(executor, trial)
            verdicts[str(verdict.kind)] += 1
            if verdict.kind.is_bug and (rest := recognize(executor, trial, verdict, known).rest):
                try:
                    bug = investigate(rest[0].case, target)[0]
                except DidNotRecur:
                    verdicts.update({str(verdict.kind): -1, "did not recur": 1})
                    continue
                known.add(bug.id, causes=bug.causes)
                titles.setdefault(bug.signatures[-1], bug.title)
    print(f"  NNSmith's loop: {verdicts.total()} reports ({dict(verdicts)}), {len(titles)} entries")
    print("".join(f"    {title}\n" for title in titles.values()), end="")


def reported_case(folder):
    oracle = folder / "oracle.pkl"  # written by the loop a moment ago
    inputs = pickle.loads(oracle.read_bytes())["input"] if oracle.exists() else None
    if not inputs:
        return open_model(str(folder / "model.onnx"), None, [], None).case
    model = read_model(folder / "model.onnx")
    return user_case(model, {value.name: inputs[value.name] for value in model.graph.input})


def rediscovered(index, target):
    """For each known bug that this release has: whether the campaign found it."""
    with Executor() as executor:
        for name in known_names("bugs"):
            case = known_case(name)
            mine = known_facts(name)["compiler"] == target.name
            if mine and judge(executor, Trial(case, target)).kind.is_bug:
                yield name, bool(index.matches(investigate(case, target)[0].signatures))


def report(arguments):
    for home in arguments.homes:
        (folder,) = home.glob("campaigns/*")
        state = CampaignState(Journal(folder))
        target = load_config(None, base=dict(state.config)).compilers[0].target()
        stats = state.progress.stats[target.label]
        bugs = {key: bug for key, bug in state.bugs.items() if not bug.doubt}
        print(f"{target.name} {stats.version}: {stats.programs:,} programs, {len(bugs)} entries")
        first = Counter(bug.finding.trial.case.maker for bug in bugs.values())
        hit = Counter(maker for key in bugs for maker in +state.hits.bugs[key].makers)
        seconds = stats.activities | {"rewriting": stats.activities.get("rewriting", 0)}
        rewriting = seconds["rewriting"] / sum(seconds.values())
        seconds["rewriting"] += seconds.pop("variants", 0)
        for maker, spent in seconds.items():
            print(f"  {maker:<10}{spent:5.0f} s: hit {hit[maker]}, was first on {first[maker]}")
        print(f"  siblings: hit {hit['siblings']}, were first on {first['siblings']}")
        inside = stats.compiler_seconds / stats.seconds
        print(f"  of {stats.seconds:.0f} s of hunting, {inside:.1%} were inside the compiler")
        print(f"  making variants took {rewriting:.1%} of them; {stats.cpu_seconds:.0f} CPU s")
        if (home / "nnsmith").exists():
            settle_reports(home / "nnsmith", target)
        if arguments.known:
            for name, found in rediscovered(state.index, target):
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
    running.add_argument("--nnsmith", action="store_true", help="on ONNX Runtime only")
    running.add_argument("--seed", type=int, default=0)
    reporting.set_defaults(action=report)
    reporting.add_argument("homes", type=Path, nargs="+")
    reporting.add_argument("--known", action="store_true", help="also look for the known bugs")
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
