"""How often `tensorhunt workaround` succeeds, how long it takes, and how much it changes.

`campaign HOME` takes each wrong result with a culprit in a home's campaigns, reduced and as found.
`buried` takes each known bug of ONNX Runtime that this release has, inside a model of 500 nodes.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import onnx

from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.commands.workaround import work_around
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.onnx_io import to_model
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.burying import buried
from testkit.examples import known_case, known_facts, known_names


def command(*arguments):
    """Return the command's changes, and its seconds."""
    line, start = [sys.executable, "-m", "tensorhunt", "workaround", "--json"], time.monotonic()
    done = subprocess.run([*line, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)["changes"], time.monotonic() - start


def of_campaigns(arguments, scratch):
    counts = Counter()
    for folder in arguments.home.glob("campaigns/*"):
        for bug in CampaignState(Journal(folder)).bugs.values():
            if bug.verdict.kind is Kind.WRONG and bug.culprit and not bug.doubt:
                out = scratch / (bug.id + (".onnx" if bug.trial.case.form == "graph" else ".py"))
                changes, seconds = command(folder / "bugs" / bug.id / "repro.zip", "-o", out)
                as_found = arguments.unreduced and work_around(bug.finding.trial, 120).workaround
                counts.update(bugs=1, reduced=bool(changes), as_found=bool(as_found))
                counts.update(on_its_page=bool(bug.equivalent))
                print(f"{bug.id} {bug.title}: {changes or 'NONE'} in {seconds:.0f} s", flush=True)
    print(dict(counts))


def changed_nodes(before, after):
    """Count the nodes that were added or edited, or those that were removed if they are more."""
    old, new = ({node.SerializeToString() for node in m.graph.node} for m in (before, after))
    return max(len(new - old), len(old - new))


def of_buried_bugs(arguments, scratch):
    target = Target.named("onnxruntime")
    for name in (n for n in known_names("bugs") if known_facts(n)["compiler"] == target.name):
        with Executor() as executor:
            if not judge(executor, trial := Trial(known_case(name), target)).kind.is_bug:
                continue
            case = buried(executor, trial, 500).case
        given, inputs, out = (scratch / f"{name}{end}" for end in (".onnx", ".npz", "_out.onnx"))
        onnx.save(model := to_model(case.graph), given)
        np.savez(inputs, **case.inputs)
        changes, seconds = command(given, "--inputs", inputs, "-c", target.name, "-o", out)
        nodes = changed_nodes(model, onnx.load(out)) if changes else None
        print(f"{name}: {seconds:.1f} s, {nodes} nodes changed: {changes}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    campaigns = commands.add_parser("campaign")
    campaigns.add_argument("home", type=Path)
    campaigns.add_argument("--unreduced", action="store_true", help="also try each case as found")
    campaigns.set_defaults(action=of_campaigns)
    commands.add_parser("buried").set_defaults(action=of_buried_bugs)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        arguments.action(arguments, Path(scratch))


if __name__ == "__main__":
    main()
