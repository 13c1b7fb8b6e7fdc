"""`check` on real architectures with seeded random weights, and how it scales with depth.

Each model is checked twice on ONNX Runtime: as it is, and with a compiler that gets one column
of a middle layer wrong.
"""

import argparse
import resource
import subprocess
import sys
import time
import tracemalloc

from tensorhunt.compilers.executor import Executor
from testkit.deep_models import LIGHT, Faulty, architecture, checked, perceptron


def report(name):
    case, start = architecture(name), time.process_time()
    verdict, sandbox = checked(Executor(), case)
    seconds = time.process_time() - start + sandbox
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{name}: {len(case.graph.nodes)} nodes, {seconds:.0f} CPU s, {peak:.1f} GiB")
    print(f"    as it is: {verdict.kind}: {verdict.detail}")
    planted = checked(Faulty(case.graph), case)[0]
    print(f"    with a fault: {planted.kind}: {planted.detail}", flush=True)


def scaling():
    for nodes in (100, 300, 1000):
        case, start = perceptron(nodes), time.process_time()
        verdict, sandbox = checked(Executor(), case)
        seconds = time.process_time() - start + sandbox
        tracemalloc.start()
        checked(Executor(), perceptron(nodes))
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(f"{nodes} nodes: {verdict.kind}, {seconds:.1f} CPU s, {peak:.0f} MiB", flush=True)


def main():
    light = sorted(path.stem.removeprefix("light_") for path in LIGHT.glob("*.onnx"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*light, "transformer", "scaling"])
    names = parser.parse_args().names
    if len(names) > 1:  # a process for each, so that each has its own peak memory
        for name in names:
            subprocess.run(
                [sys.executable, "-m", "benchmarks.models.architectures", name], check=True
            )
    elif names == ["scaling"]:
        scaling()
    else:
        report(*names)


if __name__ == "__main__":
    main()
