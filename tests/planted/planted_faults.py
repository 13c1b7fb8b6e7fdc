"""ONNX Runtime with faults planted in its program. This folder is a distribution that adds it."""

from dataclasses import replace
from typing import ClassVar

from compilers.onnxruntime import OnnxRuntime

# The fault strikes graphs that hold the operator.
EFFECTS = {
    "wrong": "outputs = [np.asarray(x + x.dtype.type(1)) for x in outputs]",
    "flaky": "on = turn() % 3 > 0; outputs = [np.asarray(x + x.dtype.type(on)) for x in outputs]",
    "error": "raise RuntimeError('planted at 0x%x' % id(outputs))",
    "segfault": "ctypes.string_at(0)",
    "hang": "ctypes.PyDLL(None).sleep(600)",  # holds the interpreter's lock, as native code may
    "memory": "hoard = [np.ones(2**23) for _ in range(48)]; time.sleep(600)",
}

_WRAPPER = """

import ctypes, os, time

import numpy as np

honest_build = build


def turn():
    with open(os.environ["TENSORHUNT_HOME"] + ".runs", "ab") as runs:  # counts across processes
        runs.write(b".")
        return runs.tell()


def build():
    honest_run = honest_build()

    def run(inputs):
        outputs = honest_run(inputs)
        {effect}
        return outputs

    return run
"""


class Planted(OnnxRuntime):
    options: ClassVar = {
        **OnnxRuntime.options,
        **dict.fromkeys(EFFECTS, (None, "Neg", "Abs", "Relu", "Floor", "Transpose")),
        "needs": ("nothing", "optimizer"),
        "beside": (None, "Abs"),
    }

    def program(self, trial):
        program = super().program(trial)
        if self.option(trial, "needs") == "optimizer" and not trial.optimized:
            return program
        ops = {node.op for node in trial.case.graph.nodes}
        if self.option(trial, "beside") not in (None, *ops):
            return program
        for effect, code in EFFECTS.items():
            if self.option(trial, effect) in ops:
                return replace(program, source=program.source + _WRAPPER.format(effect=code))
        return program
