import re
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from random import Random

import numpy as np
import onnx
import pytest

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.inductor.emitter import TORCH
from tensorhunt.compilers.registry import BUILT_IN, adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.compilers.xla.emitter import JAX
from tensorhunt.generators.registry import GENERATORS
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.graphs.scope import Scope
from tensorhunt.triage.oracle.verdicts import Kind
from tensorhunt.triage.registry import judge
from testkit.examples import COMPILERS, LAYER, case_from, generated, model_from


@pytest.mark.parametrize(
    ("name", "count"), [("inductor", 1000), pytest.param("xla", 40, marks=pytest.mark.slow)]
)
def test_spellings_mean_what_onnx_means(executor, name, count):
    trials = (
        Trial(generated(seed), Target.named(name), Choices(optimize=False)) for seed in range(count)
    )
    verdicts = [judge(executor, trial) for trial in trials]
    assert [verdict.detail for verdict in verdicts if verdict.kind.is_bug] == []
    assert Counter(verdict.kind for verdict in verdicts)[Kind.OK] > 0.7 * count


@pytest.mark.parametrize(
    ("name", "emitter"), [("inductor", TORCH), pytest.param("xla", JAX, marks=pytest.mark.slow)]
)
def test_every_other_spelling_means_the_same(executor, name, emitter):
    wanted = {(op, other) for op, others in emitter._alternatives.items() for other in others}
    tried, target, limit = Counter(), Target.named(name), 6 if name == "inductor" else 3
    for seed in range(6000):
        generate = GENERATORS["motifs" if seed % 2 else "dense"]
        case = generate(rng := Random(seed), Scope((1, 3)))
        choices = adapter_for(name).choose(case, target, rng) if case else None
        used = {(case.graph.producers[n].op, s) for n, s in choices.spellings.items()}
        if any(tried[pair] < limit for pair in used):
            verdict = judge(executor, Trial(case, target, choices).choosing(optimize=False))
            assert not verdict.kind.is_bug, f"{used}: {verdict.detail}\n{case.graph}"
            tried.update(used if verdict.kind is Kind.OK else ())
    assert set(tried) == wanted


@pytest.mark.parametrize("adapter", BUILT_IN.values(), ids=BUILT_IN)
def test_the_files_that_an_adapter_names_exist(adapter):
    assert not adapter.issue_template or adapter.issue_template.is_file()
    names = (adapter.listener, adapter.pass_probe, adapter.hooks, getattr(adapter, "backend", ""))
    for module, _, name in (name.partition(":") for name in names if name):
        assert re.search(
            rf"(?m)^(def |class )?{name}\b", Path(find_spec(module).origin).read_text()
        )


def test_a_result_that_tvm_takes_for_a_shape_is_still_read(executor):
    case = case_from("() => (int64[1] y) <int64[1] c = {1}> { y = Concat<axis=0>(c) }")
    assert judge(executor, Trial(case, Target.named("tvm"))).kind is Kind.OK


def test_onnx_runtime_can_be_given_dynamic_shapes(executor):
    case = case_from(LAYER, x=np.ones((2, 3))).edited()
    trial = Trial(case, Target.named("onnxruntime"), Choices(options={"dynamic": True}))
    model = onnx.load_from_string(adapter_for("onnxruntime").program(trial).files["model.onnx"])
    assert [d.dim_param for d in model.graph.input[0].type.tensor_type.shape.dim] == ["n2", "n3"]
    assert judge(executor, trial).kind is Kind.OK


@pytest.mark.parametrize("name", ["onnxruntime", "tvm"])
def test_the_passes_that_fired_come_with_the_outcome(executor, name):
    fired = judge(executor, Trial(case_from(LAYER, x=np.ones((2, 3))), Target.named(name))).fired
    assert {"MatMulAddFusion", "FuseOps"} & set(fired)


@pytest.mark.parametrize(
    ("name", "evidence"),
    [
        ("inductor", "__import__('torch')._inductor.metrics.generated_kernel_count > before"),
        ("tvm", "any(name.startswith('fused_') for name in seen)"),
    ],
)
def test_the_compiler_really_compiles(executor, name, evidence):
    probes = {
        "inductor": "import torch._inductor.metrics as m; before = m.generated_kernel_count",
        "tvm": "seen = []\nreal = tvm.compile\n"
        "def spy(module, **k):\n"
        "    tvm.compile = real\n"
        "    seen.extend(v.name_hint for v in module.get_global_vars())\n"
        "    return real(module, **k)\n"
        "tvm.compile = spy",
    }
    trial = Trial(case_from(LAYER, x=np.ones((2, 3))), Target.named(name))
    program = adapter_for(name).program(trial)
    wrapper = f"\n{probes[name]}\nimport numpy\nplain = build\n"
    wrapper += f"def build():\n    return lambda x: plain()(x) and [numpy.array({evidence})]"
    watched = type(program)(program.source + wrapper, program.files)
    assert executor.sandbox(trial.target).run(watched, trial.case.inputs).outputs == [True]


@pytest.mark.parametrize("name", COMPILERS)
def test_names_from_a_model_stay_text(executor, name):
    model = model_from("(float[2] x) => (float[2] y) { t = Neg(x) y = Abs(t) }")
    hostile = "/layer/0:0\"']); raise SystemExit #\n{0}"
    model.graph.input[0].name = model.graph.node[0].input[0] = hostile
    model.graph.node[0].output[0] = model.graph.node[1].input[0] = "input.1"
    onnx.checker.check_model(model)
    case = user_case(model, {hostile: np.float32([1, -2])})
    assert judge(executor, Trial(case, Target.named(name))).kind is Kind.OK


@pytest.mark.parametrize("name", COMPILERS)
def test_bfloat16_goes_in_and_comes_out(executor, name):
    text = "(bfloat16[2,2] x) => (bfloat16[2,2] y) { y = Transpose(x) }"
    case = case_from(text, x=[[1.5, 2], [3, 1e30]])
    assert judge(executor, Trial(case, Target.named(name))).kind is Kind.OK


def test_tile_kernels_stay_short_and_their_tiles_fit_any_gpu():
    body = " ".join(f"t{n + 1} = Abs(t{n})" for n in range(40))
    chain = case_from(f"(float[2] t0) => (float[2] t40) {{ {body} }}", t0=[1, 2])
    assert (
        len(adapter_for("tilelang").program(Trial(chain, Target.named("tilelang"))).source) < 30_000
    )
    text = "(double[128,512] a, double[512,128] b) => (double[128,128] y) { y = MatMul(a, b) }"
    product = case_from(text, a=np.ones((128, 512)), b=np.ones((512, 128)))
    target = Target.named("tilelang", device="cuda", options={"stages": 2})
    source = adapter_for("tilelang").program(Trial(product, target)).source
    tiles = re.findall(r"alloc_shared\(\((\d+), (\d+)\)", source)
    assert 0 < 2 * 8 * sum(int(rows) * int(columns) for rows, columns in tiles) <= 48 * 2**10
