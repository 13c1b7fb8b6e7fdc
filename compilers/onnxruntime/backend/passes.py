"""Note the model after each pass of ONNX Runtime, which itself dumps no IR between passes.

Its log tells which passes fired. These are enabled one by one, and the model is saved each time.
"""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import onnxruntime as ort

from ....runner.tasks import Run, note

_MOST_BYTES = 2**26  # every step is a whole copy of the model


def probe(
    run: Run,
    level: str,
    providers: list[str],
    rules: list[str],
    transformers: list[str],
    disabled: list[str],
) -> None:
    def optimized(path: str, off: Collection[str]) -> tuple[str, list[tuple[str, str]]]:
        """Return the model ("" on failure), and whether each transformer changed it."""
        options = ort.SessionOptions()
        options.graph_optimization_level = getattr(ort.GraphOptimizationLevel, level)
        options.optimized_model_filepath, options.log_severity_level = "optimized.onnx", 1
        options.intra_op_num_threads = 1
        Path("optimized.onnx").write_bytes(b"")
        log = logged(
            lambda: ort.InferenceSession(path, options, providers, disabled_optimizers=set(off)),
            apart=providers == ["CPUExecutionProvider"],
        )
        return encoded("optimized.onnx"), re.findall(r"GraphTransformer (\S+) modified: (\d)", log)

    named = list(dict.fromkeys(name for name, _ in optimized("trivial.onnx", ())[1]))
    for name in named:
        note("pass", name, "")
    if Path("model.onnx").stat().st_size > _MOST_BYTES:
        return
    transformers = named or ["RuleBased", *transformers]  # old releases log none
    off = {*rules, *(name for name in transformers if "RuleBased" not in name), *disabled}
    note("ir", "input", encoded("model.onnx"))
    current = optimized("model.onnx", off)[0]
    note("ir", "passes that cannot be disabled", current)
    final, events = optimized("model.onnx", disabled)
    fired = [name for name, changed in events if changed == "1"]
    if not (final and named):  # a pass that fails logs nothing
        fired += [*transformers, "RuleBased"]
    for step in (step for name in fired for step in (rules if "RuleBased" in name else [name])):
        if current and step in off and step not in disabled:
            model = optimized("model.onnx", off - {step})[0]
            if model != current:
                off.remove(step)
                note("ir", step, current := model)
    if final:
        note("ir", "other passes", final)


def encoded(path: str) -> str:
    return base64.b64encode(Path(path).read_bytes()).decode()


def logged(action: Run, apart: bool) -> str:
    """Return the action's stderr. `apart` runs it in a fork, which may crash but has no GPU."""
    stderr = os.dup(2)
    with Path("optimizer.log").open("w") as log:
        os.dup2(log.fileno(), 2)
    if apart and (child := os.fork()):
        os.waitpid(child, 0)
    else:
        with suppress(Exception):
            action()
        if apart:
            os._exit(0)
    os.dup2(stderr, 2)
    os.close(stderr)
    return Path("optimizer.log").read_text(errors="replace")
