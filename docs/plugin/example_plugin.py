"""A compiler, a generator and a rule for tensorhunt."""

import numpy as np

from tensorhunt import Adapter, Builder, Program, apply, model_bytes, rule

PROGRAM = """\
import numpy as np
from onnx.reference import ReferenceEvaluator


def build():
    session = ReferenceEvaluator("model.onnx")
    return lambda inputs: [np.asarray(result) for result in session.run(None, inputs)]
"""


class Evaluator(Adapter):
    """ONNX's own evaluator stands in for your compiler."""

    module = requirement = "onnx"
    devices = ("cpu",)

    def program(self, trial):
        return Program(PROGRAM, {"model.onnx": model_bytes(trial.case)})


def pools(rng, scope):
    """A pool whose last window may hang over the edge."""
    graph, length = Builder(), rng.randint(4, 9)
    x = graph.input(np.float32([[[rng.uniform(1, 9) for _ in range(length)]]]))
    window = {"kernel_shape": (rng.randint(2, 4),), "strides": (rng.randint(1, 4),)}
    graph.add("AveragePool", graph.add("Abs", x), ceil_mode=1, **window)
    return graph.case()


@rule("Abs(a)", when=lambda a: a.is_float)
def abs_as_two_ramps(a):
    """|a| = relu(a) + relu(-a)"""
    return apply("Relu", a) + apply("Relu", -a)
