"""Real bugs of torch.compile and XLA, and differences that are no bug."""

import pytest

from tensorhunt.commands.functions import open_function
from tensorhunt.commands.inputs import GivenCase
from tensorhunt.triage.function.form import FunctionForm
from testkit.functions import FUNCTIONS, source_of, trial_of, verdict_of

COMPLAINTS = {
    "jax_atan2_of_folded_zero": "wrong value",
    "jax_nested_update_clamp": "wrong value",
    "jax_vmap_matvec_norm": "wrong value",
    "jax_window_base_dilation": "wrong value",
    "torch_attention_softmax_axis": "wrong value",
    "torch_avgpool_ceil_grad": "wrong gradient",
    "torch_cumsum_of_constant_dtype": "wrong dtype",
    "torch_decompose_addmm_scales": "wrong value",
    "torch_dropout_hides_alpha": "wrong value",
    "torch_dtype_view_late_read": "wrong value",
    "torch_dynamic_repeat_flip": "wrong value",
    "torch_ldexp_promotion": "wrong dtype",
    "torch_lerp_of_bools": "error: ",
    "torch_ordered_dict_reorder": "wrong effect",
    "torch_pass_raises_type_error": "error: ",
    "torch_scatter_then_clear": "wrong value",
    "torch_stale_float_eps": "wrong value",
    "torch_suppressed_error": "error: ",
    "torch_symbolic_mod_float_crash": "error: ",
    "torch_unfold_gap_write": "wrong value",
}
WITHOUT_A_BUG_VERDICT = {
    "jax_cancellation_reordered": "undecided",
    "jax_dict_order_sorted": "ok",
    "torch_duplicate_index_write": "ok",
    "torch_overlapping_unfold_refused": "unsupported",
    "torch_random_stream": "ok",
}


def trial(name):
    (path,) = FUNCTIONS.glob(f"*/{name}.py")
    return GivenCase(open_function(path)).one_trial([], None, None)


@pytest.mark.parametrize("name", sorted(COMPLAINTS | WITHOUT_A_BUG_VERDICT))
def test_a_known_function_gets_its_verdict(executor, name):
    verdict = verdict_of(executor, trial(name))
    assert verdict.complaint.startswith((COMPLAINTS | WITHOUT_A_BUG_VERDICT)[name]), verdict.detail


@pytest.mark.parametrize(
    ("name", "stage"),
    [
        ("jax_nested_update_clamp", "hlo passes"),
        ("jax_window_base_dilation", "eager"),
        ("torch_attention_softmax_axis", "inductor"),
        ("torch_ordered_dict_reorder", "eager"),
        ("torch_unfold_gap_write", "aot_eager"),
    ],
)
def test_the_stage_is_the_first_rung_that_fails(executor, name, stage):
    assert FunctionForm().stage(executor, trial(name), verdict_of(executor, trial(name))) == stage


def test_the_first_wrong_gradient_is_found_among_right_ones(executor):
    body = "y = x.sin()\ny = Faulty.apply(y)\nreturn y.cos()"
    rest = """
    GRAD = True
    class Faulty(torch.autograd.Function):
        @staticmethod
        def forward(context, given):
            context.factor = 2 if torch.compiler.is_compiling() else 1
            return given.clone()
        @staticmethod
        def backward(context, gradient):
            return gradient * context.factor
    """
    source = source_of(body, "torch.arange(4.0).requires_grad_()", rest=rest)
    faulty = trial_of(source, stage="aot_eager")
    found = FunctionForm().first_divergence(executor, faulty, verdict_of(executor, faulty))
    assert (found.op, found.line) == ("apply", 5)


def test_jax_says_which_primitives_it_could_not_check(executor):
    source = source_of("return jax.lax.linalg.hessenberg(x)[0]", "jnp.eye(2) * 4", "jax")
    verdict = verdict_of(executor, trial_of(source, "jax"))
    assert verdict.kind == "ok"
    assert "the reference lacks hessenberg" in verdict.detail


def test_a_number_that_counts_traces_is_not_judged_but_hides_no_fault(executor):
    rest = "import os\ndef count():\n    os.n = getattr(os, 'n', 0) + 1\n    return os.n"
    verdict = verdict_of(
        executor, trial_of(source_of("return x + count()", "jnp.ones(2)", "jax", rest=rest), "jax")
    )
    assert verdict.kind == "undecided"
    assert "result differs between two runs without the compiler" in verdict.detail
    source = (FUNCTIONS / "bugs/jax_atan2_of_folded_zero.py").read_text()
    source += f"\n{rest}\ng = f\nf = lambda *arguments: (g(*arguments), count())"
    assert verdict_of(executor, trial_of(source, "jax")).mismatched == ("result[0]",)


def test_a_long_loop_may_drift_as_float32_does(executor):
    body = "return jax.lax.fori_loop(0, 8000, lambda _, total: total + 0.1, x)"
    assert (
        verdict_of(executor, trial_of(source_of(body, "jnp.zeros(1)", "jax"), "jax")).kind == "ok"
    )


def test_what_jit_cannot_trace_is_unsupported(executor):
    source = source_of("return x if x.sum() > 0 else -x", "jnp.ones(2)", "jax")
    verdict = verdict_of(executor, trial_of(source, "jax"))
    assert verdict.kind == "unsupported"
    assert "TracerBoolConversionError" in verdict.detail


def test_a_file_can_ask_for_several_devices_and_64_bits(executor):
    rest = 'jax.config.update("jax_num_cpu_devices", 2)\njax.config.update("jax_enable_x64", True)'
    body = "assert jax.device_count() == 2 and x.dtype == jnp.float64\nreturn x / 3"
    assert (
        verdict_of(executor, trial_of(source_of(body, "jnp.ones(2)", "jax", rest=rest), "jax")).kind
        == "ok"
    )
