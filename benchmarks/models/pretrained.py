"""`check` on models of your choice: its coverage, its false alarms, and the faults that it catches.

Each MODEL is a `.onnx` file with its inputs in a `.npz` file beside it. A fault scales or shifts
the result of a random node on ONNX Runtime, and counts if it moves an output by 1% of its largest
magnitude. Every other fault is in the kernel, so that the unoptimized run has it too. `allclose`
compares with the unoptimized run of the same compiler, at Polygraphy's default of 1e-5.
"""

import argparse
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tensorhunt.commands.check import check
from tensorhunt.commands.inputs import open_model
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.graphs.editing.pieces import pieces
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.onnx_io.unfolding import with_noise_as_inputs
from tensorhunt.triage.graph.pieces import judge_piece
from tensorhunt.triage.graph.rounding import unfolded

TOLERANCES = (1e-5, 1e-3)
DAMAGES = (("Mul", 1.02), ("Mul", 1.1), ("Mul", -1), ("Add", 0.05), ("column", 2))


@dataclass(frozen=True)
class Fault:
    value: str
    op: str
    operand: np.ndarray
    is_in_kernel: bool


class Faulty(Executor):
    """Damages one value in every model that computes it."""

    fault = None

    def run(self, trial):
        fault, program = self.fault, adapter_for(trial.target.name).program_of(trial)
        if fault and (trial.optimized or fault.is_in_kernel):
            model = onnx.load_model_from_string(program.files["model.onnx"])
            damage(model.graph, fault)
            program = replace(program, files={"model.onnx": model.SerializeToString()})
        return self.sandbox(trial.target).run(program, trial.case.inputs)


def damage(body, fault):
    for position, node in enumerate(body.node):
        if fault.value in node.output:
            node.output[list(node.output).index(fault.value)] = "honest"
            body.initializer.append(numpy_helper.from_array(fault.operand, "fault"))
            wrong = helper.make_node(fault.op, ["honest", "fault"], [fault.value])
            return body.node.insert(position + 1, wrong)
    return None


def random_faults(graph, rng):
    floats = [n for n in graph.producers if graph.types[n].is_float and graph.types[n].size]
    for turn, name in enumerate(rng.permutation([n for n in floats if n not in graph.foldable])):
        (op, number), type_ = DAMAGES[turn % len(DAMAGES)], graph.types[name]
        operand = np.array(number, type_.dtype)
        if op == "column":
            op, operand = "Mul", np.ones(type_.shape[-1:], type_.dtype)
            operand.flat[rng.integers(operand.size)] = number
        yield Fault(str(name), op, operand, is_in_kernel=bool(turn % 2))


def are_close(ours, theirs, tolerance):
    pairs = zip(ours, theirs, strict=True)
    return all(a.shape == b.shape and np.allclose(a, b, tolerance, tolerance) for a, b in pairs)


def has_moved(ours, right):
    pairs = zip(ours, right, strict=True)
    return any(a.shape != b.shape or not abs(a - b).max() < abs(b).max() / 100 for a, b in pairs)


def report(path, arguments):
    given, counts = open_model(str(path), path.with_suffix(".npz"), [], None), Counter()
    (trial,) = given.trials([arguments.compiler], None, None)
    with Faulty() as executor:
        verdict = check(executor, trial)[1]
        print(f"{path.stem}: {verdict.kind} - {verdict.detail}", flush=True)
        model = unfolded(executor, trial)
        if model.noise:
            fed = with_noise_as_inputs(trial.case, model.noise)
            trial = trial.on(user_case(fed, {**trial.case.inputs, **model.noise}))
        plain = trial.choosing(optimize=False)
        right, reference = executor.run(trial).outputs, executor.run(plain).outputs
        alarms = [t for t in TOLERANCES if not are_close(right, reference, t)]
        faults, candidates = [], random_faults(model.case.graph, np.random.default_rng(0))
        while len(faults) < arguments.faults:
            executor.fault = fault = next(candidates)
            if (outputs := executor.run(trial).outputs) and has_moved(outputs, right):
                faults.append(fault)
                theirs = executor.run(plain).outputs if fault.is_in_kernel else reference
                counts.update(t for t in TOLERANCES if not are_close(outputs, theirs, t))
        missed = list(missed_by_check(executor, trial, model, faults))
    print(f"  {len(faults) - len(missed)} of {len(faults)} faults caught; missed: {missed}")
    print(f"  allclose flags {dict(counts)} of them, and the correct run at {alarms}", flush=True)


def missed_by_check(executor, trial, model, faults):
    """To save time, a fault is first tried in its own piece, as `check` would come to do."""
    for piece in pieces(model.case, model.opaque) if faults else ():
        for fault in (f for f in faults if any(f.value in node.outputs for node in piece.nodes)):
            executor.fault = fault
            if judge_piece(executor, trial, piece)[1].kind.is_mismatch:
                faults = [other for other in faults if other is not fault]
    for fault in faults:
        executor.fault = fault
        if not check(executor, trial)[1].kind.is_mismatch:
            yield fault.value


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    parser.add_argument("--compiler", "-c", default="onnxruntime", help="one that reads ONNX")
    parser.add_argument("--faults", type=int, default=20, help="for each model")
    arguments = parser.parse_args()
    for path in arguments.models:
        report(path, arguments)


if __name__ == "__main__":
    main()
