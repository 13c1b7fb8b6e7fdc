"""The bounds and the spellings against ONNX's own node tests."""

import argparse
from collections import Counter, defaultdict

from tensorhunt.compilers.executor import Executor
from testkit.node_tests import covered, judge_published, judge_spelling


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spellings", nargs="*", default=["inductor", "xla"])
    spellings = parser.parse_args().spellings
    counts, exceptions = defaultdict(Counter), defaultdict(list)
    with Executor() as executor:
        for name, case, outputs in covered():
            results = {"published": judge_published(case, outputs)}
            if results["published"][0] != "no rule":
                results |= {c: judge_spelling(executor, c, case) for c in spellings}
            for side, (result, reason) in results.items():
                counts[side][result] += 1
                if result != "ok":
                    why = "" if result == "undecided" else reason[:110]
                    exceptions[side, result, why].append(name)
    for side, count in counts.items():
        print(f"{side}: {sum(count.values())} cases, {dict(count)}")
    for (side, result, reason), names in sorted(exceptions.items()):
        print(f"{side} {result} ({len(names)}) {reason}\n    {' '.join(names)}")


if __name__ == "__main__":
    main()
