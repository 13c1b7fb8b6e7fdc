"""Sums up timings. One field of the summary is a set."""

import json
import statistics
from collections import defaultdict
from dataclasses import dataclass

LOG = """
conv cpu 12.5
conv gpu 1.5
matmul cpu 30.0
matmul gpu 2.0
softmax cpu 4.25
"""


@dataclass
class Timing:
    kernel: str
    device: str
    milliseconds: float


def parse(text):
    timings = []
    for line in text.splitlines():
        if not line.strip():
            continue
        try:
            kernel, device, number = line.split()
            timings.append(Timing(kernel, device, float(number)))
        except ValueError:
            print("skipped", line)
    return timings


def by_kernel(timings):
    groups = defaultdict(list)
    for timing in timings:
        groups[timing.kernel].append(timing)
    return groups


def summarize(group):
    times = [timing.milliseconds for timing in group]
    return {
        "mean": statistics.mean(times),
        "spread": max(times) - min(times),
        "devices": {timing.device for timing in group},
    }


def main():
    groups = by_kernel(parse(LOG))
    width = max(map(len, groups))
    for kernel, group in sorted(groups.items()):
        print(f"{kernel:<{width}} {len(group)} runs")
    summary = {kernel: summarize(group) for kernel, group in groups.items()}
    print(json.dumps(summary, indent=2, sort_keys=True))


if __name__ == "__main__":
    main()
