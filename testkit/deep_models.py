"""Real architectures with seeded random weights, and a compiler that gets one layer wrong."""

import io
import math
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tensorhunt.commands.check import check
from tensorhunt.commands.inputs import GivenCase
from tensorhunt.compilers.executor import Executor
from tensorhunt.graphs.builder import Builder
from tensorhunt.graphs.editing.context import ANCHORS
from tensorhunt.graphs.onnx_io import to_model
from tensorhunt.graphs.onnx_io.feeds import input_types, user_case
from testkit.damage import scaled

LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"


FAULT = 1.1


def with_random_weights(model, rng):
    """The light models fill their weights with one constant, which would hide every fault."""
    graph = model.graph
    shapes = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    variances = {node.input[4] for node in graph.node if node.op_type == "BatchNormalization"}
    for node in [node for node in graph.node if node.op_type == "ConstantOfShape"]:
        name, shape = node.output[0], tuple(shapes[node.input[0]].tolist())
        weights = rng.standard_normal(shape, np.float32) / math.sqrt(math.prod(shape[1:]))
        weights = np.abs(weights) + 0.5 if name in variances else weights
        graph.initializer.append(numpy_helper.from_array(weights, name))
        graph.input.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
        graph.node.remove(node)
    return model


def transformer():
    """A four-layer encoder with embeddings, as PyTorch exports it."""
    import torch

    torch.manual_seed(0)
    layers = (torch.nn.TransformerEncoderLayer(128, 4, 512, activation="gelu") for _ in range(4))
    model = torch.nn.Sequential(torch.nn.Embedding(1000, 128), *layers, torch.nn.Linear(128, 10))
    buffer, named = io.BytesIO(), {"tokens": {0: "length", 1: "batch"}}
    with warnings.catch_warnings(action="ignore"):
        example = (torch.zeros(32, 2, dtype=torch.int64),)
        torch.onnx.export(
            model.eval(), example, buffer, input_names=["tokens"], dynamic_axes=named, dynamo=False
        )
    return onnx.load_from_string(buffer.getvalue())


def architecture(name):
    rng = np.random.default_rng(0)
    if name == "transformer":
        return user_case(transformer(), {"tokens": rng.integers(0, 1000, (32, 2))})
    model = with_random_weights(onnx.load(LIGHT / f"light_{name}.onnx"), rng)
    types = input_types(model, {}).items()
    return user_case(model, {n: rng.standard_normal(t.shape, np.float32) for n, t in types})


def perceptron(nodes, width=256):
    rng, builder = np.random.default_rng(0), Builder()
    x = builder.input(rng.standard_normal((8, width), np.float32))
    for _ in range(nodes // 4):
        weights = builder.constant(rng.standard_normal((width, width), np.float32) / width**0.5)
        bias, scale = (builder.constant(rng.random(width, np.float32) + 0.5) for _ in range(2))
        x = builder.add("Tanh", builder.add("Add", builder.add("MatMul", x, weights), bias))
        x = builder.add("Mul", x, scale)
    case = builder.case()
    return user_case(to_model(case.graph), case.inputs)


class Faulty(Executor):
    """Scales the first column of the middle anchor's result, wherever it occurs."""

    def __init__(self, graph, is_in_kernel=True):
        super().__init__()
        self.is_in_kernel = is_in_kernel
        anchors = [node.id for node in graph.nodes if node.op in ANCHORS]
        self.victim = anchors[len(anchors) // 2]

    def run(self, trial):
        graph = trial.case.graph
        if (self.is_in_kernel or trial.optimized) and (node := graph.producers.get(self.victim)):
            factors = np.ones(graph.types[node.id].shape, np.float32)
            factors.reshape(-1, factors.shape[-1])[:, 0] = FAULT
            trial = replace(trial, case=scaled(trial.case, node, factors))
        return super().run(trial)


def checked(executor, case):
    (trial,) = GivenCase(case).trials(["onnxruntime"], None, None)
    with executor:
        verdict = check(executor, trial, rewrite=False)[1]
        return verdict, executor.sandbox(trial.target).cpu_seconds
