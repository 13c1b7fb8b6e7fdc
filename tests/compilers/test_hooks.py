"""`doctor` tries the private hooks, and a release that has changed one is found out."""

import pytest

from tensorhunt.campaign.hooks import lost_abilities
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for, why_missing
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.compilers.xla import switches
from tensorhunt.triage.registry import judge
from testkit.commands import tensorhunt, tensorhunt_json
from testkit.examples import case_from
from testkit.functions import source_of, trial_of

# Each stands for a later release. The sandbox runs it as `sitecustomize`.
QUIET_ONNXRUNTIME = """
import onnxruntime
onnxruntime.set_default_logger_severity = None
"""
LATER_JAX = """
import jax
from jax._src import compiler
from jax._src.lax import lax
from jax._src.lax.control_flow import loops

loops.scan_p.name = "scan2"
lax.tanh_p.name = "hyperbolic_tangent"
real = compiler.get_compile_options

def get_compile_options(*args, env_options_overrides=None, **kwargs):
    flags = {name.replace("split_count", "split_count_retired"): value
             for name, value in (env_options_overrides or {}).items()
             if not name.startswith("xla_dump")}
    return real(*args, env_options_overrides=flags, **kwargs)

compiler.get_compile_options = get_compile_options
"""
LATER_TORCH = """
import torch._dynamo.eval_frame, torch._inductor.compile_fx
from torch._inductor import pattern_matcher

pattern_matcher._known_precompiled_patterns = type("Table", (), {"append": lambda *_: None})()
del torch._dynamo.eval_frame.skip_code
"""


@pytest.fixture
def release(tmp_path, monkeypatch):
    def change(text):
        (tmp_path / "sitecustomize.py").write_text(text)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")

    return change


def lost_on(name):
    with Executor() as executor:
        return "\n".join(lost_abilities(executor, Target.named(name)))


@pytest.mark.parametrize("name", ["onnxruntime", "xla", "inductor", "tvm", "openvino"])
def test_all_hooks_work_on_the_installed_release(executor, name):
    if problem := why_missing(Target.named(name)):
        pytest.skip(problem)
    lost = lost_abilities(executor, Target.named(name))
    retired = "(XLA has no flag xla_cpu_use_fusion_emitters)."  # jax 0.11 has only one emitter
    is_pinned = name != "xla" or executor.version(Target.named(name)).startswith("0.10.")
    assert [sentence for sentence in lost if is_pinned or not sentence.endswith(retired)] == []


def test_doctor_names_a_listener_that_does_not_load(release):
    release(QUIET_ONNXRUNTIME)
    arguments = "doctor", "-c", "onnxruntime", "--device", "cpu"
    (report,) = tensorhunt_json(*arguments)["compilers"]
    (sentence,) = report["lost"]
    assert report["status"] == "ok" and sentence.startswith("The passes that a graph fires are not")
    assert "lost: The passes that a graph fires" in tensorhunt(*arguments).stdout


def test_what_a_later_jax_has_changed_is_named(release):
    release(LATER_JAX)
    lost = lost_on("xla")
    assert "no attempt succeeds at scan" in lost and "no rule for hyperbolic_tangent" in lost
    assert "The passes that a function fires are not seen" in lost
    assert "reports have no pass diffs" in lost
    assert "cannot be compiled in batches" not in lost  # though a flag of theirs is retired


@pytest.mark.slow
def test_what_a_later_torch_has_changed_is_named(release):
    release(LATER_TORCH)
    lost = lost_on("inductor")
    assert "Functions cannot be compiled in batches" in lost and "skip_code" in lost
    assert "its tables give no forms of attention" in lost
    assert "No function is generated" not in lost


def test_a_retired_flag_breaks_no_program(executor, monkeypatch):
    monkeypatch.setitem(switches.SETTINGS, "fusion emitters", {"xla_cpu_retired": False})
    graph = case_from("(float[2] x) => (float[2] y) { y = Neg(x) }", x=[1, 2])
    off = Trial(graph, Target.named("xla")).without(["fusion emitters"])
    assert "xla_cpu_retired" in adapter_for("xla").program_of(off).source
    assert judge(executor, off).kind == "ok"
    # The reference runs the file first, and so changes the sandbox's table before the compile.
    retiring = f"from {switches.__name__} import SETTINGS\nSETTINGS['old'] = {{'xla_retired': 0}}"
    function = trial_of(source_of("return -x", "jnp.ones(2)", "jax", rest=retiring), "jax")
    assert judge(executor, function.without(["old"])).kind == "ok"
