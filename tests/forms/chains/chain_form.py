"""A second form of case, as small as one can be: NumPy functions applied to a vector in turn.

This folder is a distribution that adds the form, a generator, and a compiler with two faults.
"""

import json
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tensorhunt.compilers.adapter import Adapter
from tensorhunt.compilers.trial import Program
from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.triage.form import Form
from tensorhunt.triage.oracle.base import Oracle

FUNCTIONS = ("negative", "abs", "flip", "cumsum", "sort")


@dataclass(frozen=True)
class Step:
    id: str
    op: str
    operands: tuple[str, ...]

    label = property(lambda self: self.op)
    outputs = property(lambda self: (self.id,))


@dataclass(frozen=True, eq=False)
class Chain(AnyCase):
    form = "chain"
    steps: dict[str, str]  # functions, by the names of their results
    inputs: dict
    origin: str = "user"

    @property
    def operations(self):
        names = pairwise(["x", *self.steps])
        return [Step(name, self.steps[name], (before,)) for before, name in names]

    @property
    def outputs(self):
        return list(self.steps)[-1:]

    @property
    def digest(self):
        return f"{self}{self.inputs['x']}"

    def __str__(self):
        return "\n".join(f"{s.id} = np.{s.op}({s.operands[0]})" for s in self.operations)


class ChainOracle(Oracle):
    def bounds(self, case, *, strict, outputs_only=True):
        value, bounds = case.inputs["x"], {}
        for name, function in case.steps.items():
            bounds[name] = Bounds.of(value := getattr(np, function)(value))
        return bounds


class ChainForm(Form):
    oracle = ChainOracle()

    def to_json(self, case):
        return {"steps": case.steps, "x": case.inputs["x"].tolist(), "origin": case.origin}

    def from_json(self, data):
        return Chain(data["steps"], {"x": np.array(data["x"])}, data["origin"])

    def files(self, case):
        return {"chain.json": json.dumps(self.to_json(case)).encode()}

    def read(self, folder):
        return self.from_json(json.loads((folder / "chain.json").read_bytes()))

    def remover(self):
        def without(case, ids):
            steps = {name: op for name, op in case.steps.items() if name not in ids}
            return replace(case, steps=steps) if steps else None

        return without


def generate(rng, scope):
    steps = {f"v{n}": rng.choice(FUNCTIONS) for n in range(rng.randint(*scope.nodes))}
    return Chain(steps, {"x": np.array([-3, 5, -1, rng.randint(6, 99)])})


generate.case_form = "chain"


class Folder(Adapter):
    """Its pass `fold` forgets that `abs` undoes `negative`, and it cannot sort twice in a row."""

    module = "numpy"
    case_forms = ("chain",)
    passes = ("fold", "harmless")

    def program(self, trial):
        lines = ["x = inputs['x']"]
        for before, function in pairwise([None, *trial.case.steps.values()]):
            folds = trial.optimized and "fold" not in trial.disabled
            if (before, function) == ("sort", "sort"):
                lines.append("raise RuntimeError('sorted already')")
            if not (folds and (before, function) == ("negative", "abs")):
                lines.append(f"x = np.{function}(x)")
        body = "".join(f"    {line}\n" for line in [*lines, "return [x]"])
        return Program(
            f"import numpy as np\ndef run(inputs):\n{body}def build():\n    return run\n"
        )
