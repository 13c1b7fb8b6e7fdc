"""The script reducer beside TileLang's AutoDD, with one job each; and how it scales.

AutoDD comes from the environment that `tensorhunt install tilelang` makes. `--example` is the path
of its `tilelang_buggy.py`, which is run on the CPU.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from tensorhunt.compilers.releases import environment_folder

SCRIPTS = Path(__file__).parents[1] / "testkit/scripts"

MESSAGES = {
    "torch_encoder": "shapes cannot be multiplied",
    "jax_recurrence": "carry input and carry output must have equal types",
    "tvm_perceptron": "Binary operators must have the same datatype",
    "plain_report": "is not JSON serializable",
    "segfault_arena": "Segmentation fault",
}
_TILELANG = environment_folder("tilelang")


def timed(*command, python):
    path = {"PATH": f"{Path(python).parent}:/usr/bin:/bin", "HOME": str(Path.home())}
    start = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=path)
    return done.stdout, time.monotonic() - start


def ours(script, message, output, python=sys.executable):
    command = [sys.executable, "-m", "tensorhunt", "reduce", script, "--python", python]
    said, seconds = timed(*command, "--err-msg", message, "-o", output, "--json", python=python)
    return json.loads(said)["runs"], seconds


def autodd(script, message, output, python):
    """Its file needs nothing of TileLang's, so it runs beside any compiler.

    Its docs advise the subproc backend where a candidate ends its worker, as a segfault does.
    """
    (program,) = _TILELANG.glob("lib/*/site-packages/tilelang/autodd.py")
    backend = "subproc" if "segfault" in script.name else "runner"
    command = [python, "-P", program, script, "--backend", backend]
    said, seconds = timed(*command, "--err-msg", message, "-o", output, python=python)
    return int(re.findall(r"Dispatched (\d+) tasks", said)[-1]), seconds


def compare(script, message, folder, python=sys.executable):
    print(f"{script.stem}: {len(script.read_text().splitlines())} lines")
    for reducer in (ours, autodd):
        output = folder / f"{script.stem}-{reducer.__name__}.py"
        runs, seconds = reducer(script, message, output, python)
        status = subprocess.run([python, output], capture_output=True, cwd=folder).returncode
        lines = len(output.read_text().splitlines())
        figures = f"{lines} lines, {runs} runs, {seconds:.1f} s; the result exits {status}"
        print(f"  {reducer.__name__:<7}{figures}", flush=True)


def padded(lines):
    """A failing script amid functions that are all called, and that feed each other."""
    rng, parts = Random(0), ["v0 = 1"]
    failing = (SCRIPTS / "plain_report.py").read_text()
    for n in range(1, (lines - len(failing.splitlines())) // 10 + 1):
        parts.append(
            f"def step{n}(x):\n    total = {rng.randrange(99)}\n    for i in range(3):\n"
            f"        if x % {rng.randrange(2, 9)}:\n            total += i * x\n"
            f"    return total % 1000\n\n\nv{n} = step{n}(v{rng.randrange(n)})\nprint(v{n})"
        )
    return "\n".join([*parts, failing])


def scale(folder):
    for lines in (200, 2000):
        (script := folder / f"padded{lines}.py").write_text(padded(lines))
        runs, seconds = ours(script, MESSAGES["plain_report"], output := folder / "out.py")
        sizes = [len(path.read_text().splitlines()) for path in (script, output)]
        print("{} to {} lines: {} runs, {:.1f} s".format(*sizes, runs, seconds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--example", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for the results")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        scale(folder)
        for name, message in MESSAGES.items():
            compare(SCRIPTS / f"{name}.py", message, folder)
        if arguments.example:
            example = folder / arguments.example.name
            example.write_text(arguments.example.read_text().replace('"cuda"', '"cpu"'))
            compare(example, "T.gemm K shape check failed", folder, _TILELANG / "bin/python")


if __name__ == "__main__":
    main()
