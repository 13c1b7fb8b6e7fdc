"""ONNX's own node tests, as cases to judge."""

import warnings
from dataclasses import replace

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.onnx_io import from_model
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.reference import evaluate
from tensorhunt.graphs.tensors import DTYPES, portable
from tensorhunt.triage.oracle.verdicts import judge_outputs
from tensorhunt.triage.registry import judge


def array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def covered():
    """Name, case and published outputs of each test whose operators and dtypes we cover."""
    with warnings.catch_warnings(action="ignore"):
        tests = collect_testcases(None)
    known = {*OPERATORS, "Constant", "ConstantOfShape", "Range"}
    for test in tests:
        graph = test.model.graph
        inputs, outputs = ([array(value) for value in side] for side in test.data_sets[0])
        tensors = all(getattr(v, "dtype", np.dtype("O")).name in DTYPES for v in inputs + outputs)
        if tensors and all(node.op_type in known and not node.domain for node in graph.node):
            fed = {info.name: np.asarray(v) for info, v in zip(graph.input, inputs, strict=True)}
            yield test.name, from_model(test.model, fed), [np.asarray(v) for v in outputs]


def judge_published(case, outputs):
    """The result, and why, if it is not `ok`."""
    if opaque := [node.op for node in case.graph.nodes if node.opaque]:
        return "no rule", opaque[0]
    try:
        bounds = evaluate(case)
    except MayTrap as trap:
        return "may trap", str(trap)
    expected = {name: bounds[name] for name in case.graph.outputs}
    verdict = judge_outputs(list(map(portable, outputs)), expected)
    return str(verdict.kind), verdict.detail


def judge_spelling(executor, compiler, case):
    trial = Trial(replace(case, source=None), Target.named(compiler), Choices(optimize=False))
    verdict = judge(executor, trial)
    return str(verdict.kind), verdict.detail
