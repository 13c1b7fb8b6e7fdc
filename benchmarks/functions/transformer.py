"""Find and reduce a fault in one layer of a 12-layer transformer, beside PyTorch's own minifier.

The fault is the one that Inductor has for testing its minifier: its ReLU adds 1. Only the ninth
layer has a ReLU. The model comes from `torch.nn`, so the file shows none of its operations.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from testkit.commands import BIN
from testkit.functions import lines_of_code

MODEL = """\
import torch
from torch import nn

torch._inductor.config.cpp.inject_relu_bug_TESTING_ONLY = "accuracy"


class Transformer(nn.Module):
    def __init__(self, width=128):
        super().__init__()
        self.embedding = nn.Embedding(1000, width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, 4, 4 * width, 0.0, "relu" if depth == 8 else "gelu", batch_first=True
            )
            for depth in range(12)
        )
        self.head = nn.Linear(width, 1000)

    def forward(self, tokens):
        x = self.embedding(tokens)
        for layer in self.layers:
            x = layer(x)
        return self.head(x).log_softmax(-1)


f = Transformer()


def inputs():
    return (torch.randint(1000, (2, 32)),)


if __name__ == "__main__":
    torch.compile(f)(*inputs())
"""


def tensorhunt(folder):
    start = time.monotonic()
    subprocess.run(
        [BIN / "tensorhunt", "reduce", "model.py", "-c", "inductor", "-o", "bug"], cwd=folder
    )
    report("tensorhunt", (folder / "bug/function.py").read_text(), start)


def minifier(folder):
    """Have the accuracy check after AOTAutograd write its launcher, and run that."""
    start = time.monotonic()
    settings = {"TORCHDYNAMO_REPRO_AFTER": "aot", "TORCHDYNAMO_REPRO_LEVEL": "4"}
    settings["TORCHINDUCTOR_CACHE_DIR"] = str(folder / "cache")
    quietly = {"capture_output": True, "text": True}
    done = subprocess.run(
        [sys.executable, "model.py"], cwd=folder, env=os.environ | settings, **quietly
    )
    launcher = next(folder.rglob("minifier_launcher.py"), None) or sys.exit(done.stderr)
    done = subprocess.run(
        [sys.executable, launcher, "minify", "--no-isolate"], cwd=launcher.parent, **quietly
    )
    result = next(launcher.parent.glob("repro.py"), None) or sys.exit(done.stderr)
    print(text := result.read_text())
    report("the minifier", text, start)
    code = text[text.index("class Repro") : text.index("mod = Repro()")]
    print(f"of them {lines_of_code(code)} in its module and its inputs")


def report(tool, text, start):
    lines = sum(1 for line in text.splitlines() if line.strip() and not line.startswith("#"))
    print(f"{tool}: {lines} lines that are not blank or comments, {time.monotonic() - start:.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=("tensorhunt", "minifier"))
    tool = {"tensorhunt": tensorhunt, "minifier": minifier}[parser.parse_args().tool]
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "model.py").write_text(MODEL)
        tool(Path(scratch))


if __name__ == "__main__":
    main()
