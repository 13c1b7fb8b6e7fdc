import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorhunt.graphs.errors import MayTrap
from tensorhunt.graphs.reference import evaluate
from tensorhunt.triage.oracle.comparison import outside
from testkit.examples import bounds_of, generated


def admits(bounds, values):
    return not outside(np.asarray(values), bounds.lo, bounds.hi, bounds.free).any()


def binary(op, dtype, a, b, **options):
    result = "bool" if op in ("Greater", "Equal") else dtype
    text = f"({dtype}[N] a, {dtype}[N] b) => ({result}[N] y) {{ y = {op}(a, b) }}"
    return bounds_of(text, a=a, b=b, **options)


def cast(source, target, code, x):
    return bounds_of(f"({source}[N] x) => ({target}[N] y) {{ y = Cast<to={code}>(x) }}", x=x)


floats = st.floats(width=32, allow_nan=False, allow_infinity=False).map(np.float32)


@given(floats, floats, floats)
def test_every_grouping_of_a_sum_or_product_is_admitted(a, b, c):
    for op, combine in (("Add", np.add), ("Mul", np.multiply)):
        text = f"(float a, float b, float c) => (float y) {{ t = {op}(a, b) y = {op}(t, c) }}"
        bounds = bounds_of(text, a=a, b=b, c=c)
        with np.errstate(all="ignore"):
            for x, y, z in ((a, b, c), (b, c, a), (a, c, b)):
                assert admits(bounds, combine(combine(x, y), z))


@given(floats, floats, floats)
def test_a_division_may_become_a_product_or_a_reciprocal(a, b, c):
    text = "(float a, float b, float c) => (float y) { t = Div(a, b) y = Div(t, c) }"
    bounds = bounds_of(text, a=a, b=b, c=c)
    with np.errstate(all="ignore"):
        for result in (a / b / c, a / (b * c), a * (1 / b) * (1 / c)):
            assert admits(bounds, result)


def test_a_rounded_sum_is_still_decided_and_catches_a_small_fault():
    bounds = binary("Add", "float", [0.1], [0.2])
    assert bounds.decided.all()
    assert admits(bounds, [np.float32(0.1) + np.float32(0.2)])
    assert not admits(bounds, [0.30001])


def test_a_long_half_precision_matmul_of_small_integers_is_exact():
    a, b = np.random.default_rng(0).integers(-1, 2, (2, 1500))
    text = "(float16[N] a, float16[N] b) => (float16 y) { y = MatMul(a, b) }"
    bounds = bounds_of(text, a=a, b=b)
    assert bounds.lo == bounds.hi == a @ b


def test_a_sum_past_the_mantissa_is_not_exact():
    text = "(float16[N] x) => (float16[1] y) { y = ReduceSum(x) }"
    assert admits(bounds_of(text, x=np.ones(3000)), [2048])


def test_a_scale_may_move_into_an_exact_sum():
    a, b, scale = np.float32([700, 701, -1401]), np.ones(3, "float32"), np.float32(0.1)
    text = "(float[3] a, float[3] b, float s) => (float y) { t = MatMul(a, b) y = Mul(t, s) }"
    moved = np.float32(sum((a * scale).tolist()))
    assert moved != 0
    assert admits(bounds_of(text, a=a, b=b, s=scale), moved)


@pytest.mark.parametrize(("op", "c"), [("Div", 2**0.5), ("Mul", 2**-0.5)])
def test_an_addend_may_move_inside_a_scale(op, c):
    text = f"(float x, float c, float b) => (float y) {{ t = {op}(x, c) y = Add(t, b) }}"
    bounds = bounds_of(text, x=0, c=c, b=1)
    assert admits(bounds, np.float32(0.99999994)) and not admits(bounds, 0.999999)
    assert bounds_of(text, x=0, c=c, b=0).certain() == 0


def test_a_scale_of_zero_may_wait_until_a_matmul_has_overflowed():
    text = """(float[2,2] x, float s, float[2] v) => (float[2] y)
    { t = Mul(x, s) y = MatMul(t, v) }"""
    assert bounds_of(text, x=[[1, -3e38], [1, 2]], s=0, v=[1, 2]).free.tolist() == [True, False]


@pytest.mark.parametrize(("op", "x"), [("Conv", [0, 0]), ("Mul", [0, 3])])
def test_a_hugely_negative_scale_may_overflow_a_weight_that_meets_zeros(op, x):
    text = f"""(float[1,1,2] x, float[1,1,1] w, float s) => (float[1,1,2] y)
    {{ t = {op}(x, w) y = Mul(t, s) }}"""
    assert bounds_of(text, x=[[x]], w=[[[2]]], s=-3e38).free.all()


def test_a_hugely_negative_scale_may_overflow_the_scale_of_dequantized_zeros():
    text = """(int8[2] x, float k, float s) => (float[2] y)
    { t = DequantizeLinear(x, k) y = Mul(t, s) }"""
    assert bounds_of(text, x=[0, 0], k=8, s=-8.5e37).free.all()


def test_underflow_never_changes_a_sign():
    bounds = binary("Mul", "float", [1e-30, -1e-30], [1e-30, 1e-30])
    assert admits(bounds, [0, 0])
    assert (bounds.lo[0], bounds.hi[1]) == (0, 0)


def test_a_float64_product_that_underflows_in_the_reference_may_round_up():
    text = "(double[1] a, double[1] b) => (double y) { y = MatMul(a, b) }"
    assert admits(bounds_of(text, a=[-5.562684646268003e-309], b=[-6.450765031648215e-16]), 5e-324)


DEQUANTIZE = "(int8[N] q, float s) => (float[N] y) { y = DequantizeLinear(q, s) }"


@given(st.floats(2**-20, 2**20, width=32).map(np.float32))
def test_dequantizing_may_count_steps_from_the_lowest_level(scale):
    levels = np.arange(-128, 128, dtype="float32")
    lowest, highest = levels[[0, -1]] * scale
    bounds = bounds_of(DEQUANTIZE, q=levels, s=scale)
    assert admits(bounds, (levels + 128) * ((highest - lowest) / 255) + lowest)
    assert not admits(bounds, (levels + 0.001) * scale)


def test_dequantizing_by_a_whole_scale_is_exact():
    assert bounds_of(DEQUANTIZE, q=[-128, 0, 5], s=3).certain().tolist() == [-384, 0, 15]


def test_a_later_scale_may_be_folded_into_exact_dequantized_levels():
    text = """(int8[1] q, float s, float d) => (float[1] y)
    { t = DequantizeLinear(q, s) y = Div(t, d) }"""
    bounds = bounds_of(text, q=[2], s=1, d=1.7606035)
    assert admits(bounds, [1.1359863])  # 2 / d is 1.135974
    assert not admits(bounds, [1.137])


def test_an_einsum_may_overflow_in_one_operand_before_it_meets_a_zero():
    text = (
        '(float16[2,2] a, float16[2] b) => (float16[2] y) { y = Einsum<equation="ab,a->a">(a, b) }'
    )
    assert bounds_of(text, a=[[6e4, 6e4], [1, 2]], b=[0, 0]).free.tolist() == [True, False]


def test_a_subnormal_input_may_be_read_as_zero():
    bounds = binary("Greater", "float", [1e-40, 1e-30], [0, 0])
    assert bounds.lo.tolist() == [False, True]
    assert bounds.hi.all()


@pytest.mark.parametrize("node", ["Relu(a)", "Max(a, b)", "Clip(a, b)"])
def test_a_subnormal_that_is_compared_as_zero_may_be_returned(node):
    bounds = bounds_of(f"(float a, float b) => (float y) {{ y = {node} }}", a=-3e-39, b=0)
    assert admits(bounds, np.float32(-3e-39))
    assert not admits(bounds, np.float32(-3e-38))


def test_a_narrowing_cast_admits_both_neighbours_and_the_unrounded_value():
    bounds = cast("float", "float16", 10, [2049])
    assert all(admits(bounds, [value]) for value in (2048, 2049, 2050))
    assert not admits(bounds, [2052])


def test_floats_that_do_not_fit_an_integer_are_free():
    bounds = cast("float", "int8", 3, [-1.9, 127.9, 128, np.nan])
    assert bounds.free.tolist() == [False, False, True, True]
    assert bounds.lo[:2].tolist() == [-1, 127]


def test_integers_are_exact_beyond_the_mantissa_of_float64():
    assert binary("Div", "int64", [2**56 + 6, -7], [2, 2]).lo.tolist() == [2**55 + 3, -3]


def test_unsigned_arithmetic_wraps_and_signed_overflow_is_free_unless_strict():
    assert binary("Sub", "uint8", [1], [2]).certain().tolist() == [255]
    assert binary("Add", "int8", [100, 1], [100, 1]).free.tolist() == [True, False]
    assert binary("Add", "int8", [100], [100], strict=True).certain().tolist() == [-56]


def test_nan_is_free_unless_strict():
    assert admits(binary("Max", "float", [np.nan], [1]), [1])
    strict = binary("Max", "float", [np.nan], [1], strict=True)
    assert admits(strict, [np.nan])
    assert not admits(strict, [1])


def test_freedom_spreads_element_by_element():
    text = "(float[2,2] x) => (float[2] y) { t = Sqrt(x) y = ReduceMax<axes=[1], keepdims=0>(t) }"
    assert bounds_of(text, opset=13, x=[[-1, 4], [1, 4]]).free.tolist() == [True, False]


@pytest.mark.parametrize(("a", "b"), [(1, 0), (-(2**31), -1)])
def test_a_division_that_may_trap_is_not_evaluated(a, b):
    with pytest.raises(MayTrap):
        binary("Div", "int32", [a], [b])


def test_argmax_admits_every_position_that_rounding_lets_win():
    text = "(float[4] x) => (int64[1] y) { t = Exp(x) y = ArgMax(t) }"
    close = bounds_of(text, x=[0, 1, 1.0000001, 0])
    assert (close.lo.item(), close.hi.item()) == (1, 2)
    tied = bounds_of("(int32[4] x) => (int64[1] y) { y = ArgMax(x) }", x=[0, 5, 5, 0])
    assert tied.certain().tolist() == [1]


@given(st.integers(0, 10**6))
def test_bounds_have_the_inferred_types_and_admit_their_own_sample(seed):
    case = generated(seed)
    for name, bounds in evaluate(case).items():
        assert bounds.type == case.graph.types[name]
        assert bounds.free.shape == bounds.hi.shape == bounds.shape
        assert np.all(bounds.lo <= bounds.hi)
        assert admits(bounds, bounds.sample().astype(bounds.lo.dtype))


def test_a_scale_that_overflows_once_it_is_folded_into_a_weight_frees_the_result():
    text = """(float[1,1,1] x, float[1,1,1] w, float s) => (float[1,1,3] y)
    { c = Conv<pads=[1,1]>(x, w) y = Mul(c, s) }"""
    assert bounds_of(text, x=[[[1e-9]]], w=[[[3e38]]], s=2).free.all()
    assert not bounds_of(text, x=[[[1e-9]]], w=[[[3e30]]], s=2).free.any()


@pytest.mark.parametrize("op", ["Softmax", "LogSoftmax"])
def test_a_softmax_is_free_where_its_operands_own_rounding_can_overflow_it(op):
    text = f"(float[2] x, float c) => (float[2] y) {{ t = Div(x, c) y = {op}(t) }}"
    assert bounds_of(text, x=[710, 2**64], c=0.7).free.all()
    assert not bounds_of(text, x=[710, 2**20], c=0.7).free.any()


@pytest.mark.parametrize("op", ["Exp", "Softmax"])
def test_an_exponential_may_reach_zero_a_little_early(op):
    """As OpenVINO's does, in the attention of a real encoder."""
    bounds = bounds_of(f"(float[3] x) => (float[3] y) {{ y = {op}(x) }}", x=[0, -86.5, -85])
    assert (bounds.lo == 0).tolist() == [False, True, False]
