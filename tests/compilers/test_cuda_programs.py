"""What can be checked of the programs for GPUs on a machine that has none."""

from dataclasses import replace

import numpy as np
import onnx
import pytest

from tensorhunt.compilers.adapter import Unsupported
from tensorhunt.compilers.inductor.switches import off_on
from tensorhunt.compilers.refusals import matching_refusals
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox import BrokenTarget
from tensorhunt.compilers.trial import Program, Target, Trial
from tensorhunt.compilers.xla.switches import disabling, settings_on
from tensorhunt.triage.dedup.fingerprinting import take_fingerprint
from tensorhunt.triage.findings import symptom
from tensorhunt.triage.registry import judge
from testkit.examples import LAYER, case_from, generated, known_case

X = np.ones((2, 3))
# TVM's own pipeline for CUDA then runs, up to the kernels that nvcc would get.
_TVM_WITHOUT_A_CARD = """
import types
import numpy as np
from unittest import mock

def build(build=build):
    card = tvm.target.Target({"kind": "cuda", "arch": "sm_80"}, host="llvm")
    compile_ = tvm.compile
    with (
        mock.patch.object(tvm, "cuda", lambda: types.SimpleNamespace(exist=True)),
        mock.patch.object(shutil, "which", str),
        mock.patch.object(tvm, "compile", lambda module, target: compile_(module, card)),
        mock.patch.dict(os.environ),
        mock.patch.object(relax.vm_build, "_vmlink", lambda tir_mod, **_: kernels.append(tir_mod)),
        mock.patch.object(relax, "VirtualMachine"),
    ):
        build()
    text = "\\n".join(function.script() for function in kernels[0].functions.values())
    return lambda inputs: [np.array(len(kernels[0].functions)), np.array(text.count("threadIdx.x"))]

kernels = []
"""


def on_cuda(name, case, **options):
    return Trial(case, Target(name, f"{name}-cuda", None, "cuda", options=options))


def test_tvm_fuses_for_a_gpu_only_if_asked_and_takes_the_gpus_kernels(executor):
    def kernels(text, pipeline="zero", **inputs):
        program = adapter_for("tvm").program(
            on_cuda("tvm", case_from(text, **inputs), pipeline=pipeline)
        )
        lowering = replace(program, source=program.source + _TVM_WITHOUT_A_CARD)
        outcome = executor.sandbox(Target.named("tvm")).run(lowering, {})
        assert not outcome.failure, outcome.failure.log
        return outcome.outputs

    chain = "(float[2,3] x) => (float[2,3] y) { a = Neg(x) b = Exp(a) y = Relu(b) }"
    assert (kernels(chain, x=X)[0], kernels(chain, "none", x=X)[0]) == (1, 3)
    scatter = """(float[2,3] x) => (float[2,3] y) <int64[1,1] i = {1}, float[1,3] u = {1, 2, 3}>
    { y = ScatterND(x, i, u) }"""
    assert kernels(scatter, x=X)[1] > 0


def test_onnx_runtime_for_cpus_says_how_to_get_the_one_for_gpus(executor):
    trial = on_cuda("onnxruntime", case_from(LAYER, x=X))
    program = adapter_for("onnxruntime").program(trial)
    with pytest.raises(BrokenTarget, match="tensorhunt install onnxruntime --device cuda"):
        executor.sandbox(Target.named("onnxruntime")).run(program, {})


def test_a_generated_node_that_onnx_runtime_would_put_on_the_cpu_is_declined(executor):
    """Azure's provider, which every build has, takes no node either."""
    adapter, case = adapter_for("onnxruntime"), generated(1)
    program = adapter.program(on_cuda("onnxruntime", case))
    source = program.source.replace("CUDAExecutionProvider", "AzureExecutionProvider")
    source = source.replace("ort.preload_dlls()", "pass")
    outcome = executor.sandbox(Target.named("onnxruntime")).run(replace(program, source=source), {})
    (refusal,) = matching_refusals(outcome.failure, adapter.refusals, ())
    assert refusal.reason == "a node has no kernel for the GPU"
    own = adapter.program(on_cuda("onnxruntime", case_from(LAYER, x=X)))
    assert "disable_cpu_ep_fallback" not in own.source


def test_tensorrt_gets_no_arithmetic_in_8_bits_and_no_opset_that_it_lacks():
    def program(case):
        return adapter_for("tensorrt").program(on_cuda("tensorrt", case))

    with pytest.raises(Unsupported, match="8 bits"):
        program(case_from("(int8[2] x) => (int8[2] y) { y = Add(x, x) }", x=[1, 2]))
    assert program(case_from("(uint8[2] x) => (float[2] y) { y = Cast<to=1>(x) }", x=[1, 2]))
    late = case_from(LAYER, opset=26, x=X)
    with pytest.raises(Unsupported, match="opset 26"):
        program(late)
    written = onnx.load_from_string(program(late.edited()).files["model.onnx"])
    assert written.opset_import[0].version == 24


def test_tensorrt_before_release_11_is_refused(executor):
    program = adapter_for("tensorrt").program(on_cuda("tensorrt", case_from(LAYER, x=X)))
    older = (
        "import sys, types\nsys.modules['tensorrt'] = types.SimpleNamespace(__version__='10.9')\n"
    )
    with pytest.raises(BrokenTarget, match=r"11 or later, and not 10\.9"):
        executor.sandbox(Target.named("inductor")).run(Program(older + program.source), {})


def test_the_switches_for_gpus_exist_and_those_for_cpus_are_left_out(executor):
    def run(name, source):
        outcome = executor.sandbox(Target.named(name)).run(Program(source), {})
        assert not outcome.failure, outcome.failure.message

    ending = "\ndef build():\n    return lambda inputs: []"
    run(
        "inductor", f"import torch._inductor.config as c\nwith c.patch({off_on('cuda')}): 0{ending}"
    )
    flags = disabling(settings_on("cuda"))
    run("xla", f"import jax\njax.jit(abs, compiler_options={flags})(1.0){ending}")
    for name, cpu_only in {"inductor": "cpp.simdlen", "xla": "fusion emitters"}.items():
        assert cpu_only in {*adapter_for(name).passes_on("cpu")} - {
            *adapter_for(name).passes_on("cuda")
        }


def test_a_failure_on_a_gpu_is_another_bug_than_the_same_on_a_cpu(executor):
    on_cpu = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    verdict, on_gpu = judge(executor, on_cpu), on_cuda("onnxruntime", on_cpu.case)
    assert symptom(on_cpu, verdict, "") != symptom(on_gpu, verdict, "")
    own, other = (
        take_fingerprint(executor, trial, verdict, [["DivMulFusion"]]).signatures
        for trial in (on_cpu, on_gpu)
    )
    assert set(own).isdisjoint(other)
