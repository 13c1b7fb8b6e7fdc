"""The interpreter of jaxprs admits what a correct compiler returns, and little else."""

import random
import runpy

import numpy as np
import pytest

from tensorhunt.functions.reference.notes import Notes
from tensorhunt.functions.reference.ranges import Sampled, range_of

jax = pytest.importorskip("jax")

import jax.numpy as jnp  # noqa: E402
from jax import lax  # noqa: E402
from jax.extend.random import threefry_2x32  # noqa: E402

from tensorhunt.functions.jax.interpreter import OwnFault, evaluate  # noqa: E402
from tensorhunt.functions.jax.interpreter.primitives import RULES, transcendental  # noqa: E402

SHARDS = 8


def floats(*values, dtype=np.float32):
    return np.array(values, dtype)


def ints(*values, dtype=np.int32):
    return np.array(values, dtype)


LINE = floats(0.1, 0.2, 0.3, 0.4)
GRID = np.random.default_rng(0).normal(size=(4, 6)).astype(np.float32)


def interpret(function, *arguments, strict=False):
    notes = Notes()
    jaxpr = jax.make_jaxpr(function)(*arguments)
    return evaluate(jaxpr, jax.tree.leaves(arguments), notes, samples=24, strict=strict), notes


def bounds(function, *arguments, strict=False):
    (value,), _ = interpret(function, *arguments, strict=strict)
    return range_of(value)


def admits(value, result):
    if jax.dtypes.issubdtype(result.dtype, jax.dtypes.prng_key):
        result = jax.random.key_data(result)
    result = np.asarray(result).astype(value.true.dtype)
    assert result.shape == value.true.shape
    for part in (np.real, np.imag) if result.dtype.kind == "c" else (np.asarray,):
        samples = [part(sample) for sample in value.samples]
        lo, hi, free = range_of(Sampled(part(value.true), samples, value.undefined))
        got = part(result)
        if not (free | ((lo <= got) & (got <= hi)) | ((got != got) & (lo != lo))).all():
            return False
    return True


def admits_all(values, results):
    return all(admits(*pair) for pair in zip(values, jax.tree.leaves(results), strict=True))


def rejected(harnesses):
    """Name those of JAX's own test cases whose jitted results lie outside the ranges."""
    names = []
    for harness in harnesses:
        arguments = harness.dyn_args_maker(np.random.RandomState(0))
        values, _ = interpret(harness.dyn_fun, *arguments)
        if not admits_all(values, jax.jit(harness.dyn_fun)(*arguments)):
            names.append(harness.fullname)
    return names


@pytest.fixture(scope="module")
def harnesses():
    from jax._src.internal_test_util import test_harnesses

    usable = [harness for harness in test_harnesses.all_harnesses if harness.filter("cpu")]
    return sorted(usable, key=lambda harness: harness.fullname)


@pytest.mark.filterwarnings("ignore")
def test_a_sample_of_jaxs_own_cases_lies_inside_the_ranges(harnesses):
    draw = random.Random(0)
    one_each = {h.group_name: h for h in draw.sample(harnesses, len(harnesses))}
    with_rules = [one_each[name] for name in sorted(one_each) if name in RULES]
    assert rejected(draw.sample(with_rules, 45)) == []


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("shard", range(SHARDS))
def test_all_of_jaxs_own_cases_lie_inside_the_ranges(harnesses, shard):
    assert rejected(harnesses[shard::SHARDS]) == []


def pool(x):
    return lax.reduce_window(x, -np.inf, lax.max, (2, 3), (1, 2), "SAME")


def grouped_convolution(x):
    image, kernel = x.reshape(2, 2, 6), x.reshape(4, 2, 3)
    return lax.conv_general_dilated(image, kernel, (2,), [(-1, 3)], (2,), (2,), batch_group_count=2)


WELL_DEFINED = {
    "attention": lambda x: jax.nn.softmax(jnp.where(jnp.tri(4) > 0, x @ x.T, -jnp.inf)) @ x,
    "batched gather": jax.vmap(lambda row: row[jnp.argsort(row)[:2]]),
    "batched loop": jax.vmap(lambda r: lax.while_loop(lambda c: c < 9, lambda c: c + 2, r[0])),
    "branch": lambda x: lax.switch(jnp.argmax(x[0, :3]), [jnp.sin, jnp.cos, jnp.exp], x),
    "arcsine's gradient": jax.grad(lambda x: jnp.arcsin(x / 5).sum()),
    "checkpoint": jax.grad(lambda x: jax.checkpoint(jax.nn.softplus)(x).sum()),
    "convolution": grouped_convolution,
    "general reduce": lambda x: lax.reduce(x, 0.0, jnp.hypot, (1,)),
    "ldexp and log2": lambda x: jnp.log2(jnp.ldexp(x * x + 1, 3)),
    "pad": lambda x: lax.pad(x, 7.0, [(-1, 2, 1), (1, -3, 2)]),
    "polynomial": lambda x: jnp.polyval(x[0], x[1:] / 2),
    "pooling's derivative": lambda x: jax.jvp(pool, (x,), (x * x,)),
    "pooling's gradient": jax.grad(lambda x: jnp.sin(pool(x)).sum()),
    "scan": lambda x: lax.scan(lambda c, row: (c * row + 1, c), x[0], x, reverse=True),
    "scan's gradient": jax.grad(
        lambda x: lax.scan(lambda c, r: (c * r + x[0], c), x[1], x)[1].sum()
    ),
    "scatter_apply": lambda x: x.at[ints(1, 1, 9)].apply(jnp.sin),
}


@pytest.mark.parametrize("name", WELL_DEFINED)
def test_a_well_defined_function_is_decided_to_a_thousandth(name):
    values, notes = interpret(WELL_DEFINED[name], GRID)
    results = jax.tree.leaves(jax.jit(WELL_DEFINED[name])(GRID))
    assert (notes.undefined, notes.borrowed) == ([], [])
    assert admits_all(values, results)
    for value in values:
        lo, hi, free = range_of(value)
        assert not free.any() and (hi - lo).max() < 1e-3


@pytest.mark.skipif(not hasattr(lax, "sinpi"), reason="these primitives come with jax 0.12")
@pytest.mark.parametrize(
    ("names", "count"),
    [
        ("sinpi cospi tanpi asinpi acospi atanpi exp2m1 log2 log2p1", 1),
        ("atan2pi", 2),
        ("fma fmuladd", 3),
    ],
)
def test_the_primitives_of_a_newer_release_have_rules(names, count):
    arguments = [np.roll(floats(0.1, 0.3, 0.4, 0.7, 0.9), shift) for shift in range(count)]
    for function in (getattr(lax, name) for name in names.split()):
        (value,), notes = interpret(function, *arguments)
        result = jax.jit(function)(*arguments)
        assert notes.borrowed == [] and admits(value, result), function
        assert not admits(value, result * 1.001), function


def test_moved_data_and_arithmetic_on_whole_numbers_are_exact():
    def function(x, whole):
        return jnp.concatenate([x[::-1], jnp.maximum(x, 0.25)]), (whole @ whole.T + 1) * 3

    values, _ = interpret(function, LINE, np.rint(GRID * 9))
    assert [value.samples for value in values] == [[], []]


@pytest.mark.parametrize(
    ("function", "argument", "answers"),
    [
        (lambda x: (x + 1e9) - 1e9, 3.0, [0.0, 3.0]),
        (lambda x: (x + 1e6) + 0.01, -1e6, [0.01, 0.0]),
        (lambda x: x.astype(jnp.bfloat16).astype(np.float32), 1.003, [1.003, 1.0]),
        (lambda x: x * 1e-20, 1e-20, [1e-40, 0.0]),
        (lambda x: x + 1e-9 == x, 0.5, [False, True]),
        (lambda x: 1 / (x + 0.0), -0.0, [np.inf, -np.inf]),
        (lambda x: lax.cond(x / 10 * 10 < x, lambda: 1.0, lambda: 5.0), 3.0, [1.0, 5.0]),
        (lambda x: lax.while_loop(lambda c: c < 1, lambda c: c + x, 0.0), 0.1, [1.0, 1.1]),
        (lambda x: jnp.arange(9.0)[(x / 10 * 10).astype(int)], 3.0, [2.0, 3.0]),
    ],
)
def test_every_answer_that_rounding_allows_is_admitted(function, argument, answers):
    (value,), _ = interpret(function, np.float32(argument))
    assert all(admits(value, np.array(answer)) for answer in answers)


def test_a_loop_that_some_rounding_never_leaves_is_undefined():
    def root(x):
        return lax.while_loop(lambda c: abs(c * c - x) > 1e-12, lambda c: (c + x / c) / 2, x)

    (value,), notes = interpret(root, np.float32(2))
    assert value.undefined and "does not end" in notes.undefined[0]


def test_a_negative_base_keeps_its_whole_exponent():
    lo, hi, _ = bounds(lax.pow, floats(-2.5), floats(3))
    assert -15.626 < lo < hi < -15.624


def test_given_nans_and_exact_infinities_are_demanded():
    lo, _, free = bounds(lambda x: jnp.log(x) + 1, floats(np.nan, 0, np.inf))
    np.testing.assert_array_equal(lo, [np.nan, -np.inf, np.inf])
    assert not free.any()


def unstable_sort(keys):
    return lax.sort((keys, LINE), is_stable=False)[1]


UNDEFINED = [
    (lambda i: jnp.zeros(4).at[i].set(LINE[:3]), ints(3, 0, 3), "0001", "3 is written twice"),
    (lambda i: jnp.zeros(3).at[i].add(1, unique_indices=True), ints(1, 1), "010", "unique"),
    (lambda i: jnp.zeros(2).at[i].add(1, indices_are_sorted=True), ints(1, 0), "11", "sorted"),
    (lambda i: jnp.ones(2).at[i].get(mode="promise_in_bounds"), ints(1, 5), "01", "out of bounds"),
    (lambda i: jnp.ones(2).at[i].set(3, mode="promise_in_bounds"), ints(5), "11", "out of bounds"),
    (lambda x: lax.empty((3,), x.dtype).at[1:2].set(x), floats(1), "101", "uninitialised"),
    (lambda x: lax.rng_uniform(x[0], x[1], (2,)), floats(0, 1), "11", "random"),
    (unstable_sort, ints(2, 1, 2, 3), "0110", "not stable"),
    (lambda x: jnp.exp(x) * 0, floats(1, 100), "01", "element 1 overflows float32"),
    (lambda x: x.astype(np.int8), floats(1, 300, np.nan), "011", "outside the range of int8"),
    (lambda x: lax.reduce_precision(x, 5, 0), floats(1, np.nan), "01", "without a mantissa"),
    (lambda i: lax.div(i, i), ints(2, 0), "01", "divided by zero"),
    (lambda i: i * i, ints(2, 2**20), "01", "overflows int32"),
    (lambda x: jnp.cumsum(jnp.sqrt(x)), floats(1, -1, 1), "011", "makes element 1 NaN"),
    (lambda x: jnp.where(x > 0, jnp.log(x), 0), floats(1, -1), "00", "makes element 1 NaN"),
    (lambda x: jnp.log(x)[:, None] @ np.ones((1, 1)), floats(1, -1), "01", "makes element 1 NaN"),
    (lambda x: lax.reduce(x, 0.0, lax.sub, (0,)), LINE, "1", "order of the reduction"),
    (lambda x: lax.reduce(x, 0.0, lax.sub, (0,)), floats(1, 1), "1", "order of the reduction"),
    (lambda x: lax.reduce(x, 0.0, lambda _, q: q, (0,)), floats(0, 1, 0), "1", "order of the"),
    (lambda x: lax.reduce(x, 0.0, lambda p, q: q - p, (0,)), floats(0, 1, 0), "1", "order of the"),
    (lambda x: lax.reduce(x, 1.0, lax.add, (0,)), LINE, "1", "initial value"),
    (lambda x: lax.reduce(x, 2.0, lax.max, (1,)), floats([1], [3]), "10", "initial value"),
    (lambda x: jax.new_ref(x)[jnp.int32(5) + 0], floats(1), "1", "mutable arrays"),
]


@pytest.mark.parametrize(("function", "argument", "marked", "reason"), UNDEFINED)
def test_undefined_behaviour_is_named_and_frees_what_depends_on_it(
    function, argument, marked, reason
):
    (value,), notes = interpret(function, argument)
    assert "".join(str(int(free)) for free in np.ravel(range_of(value)[2])) == marked
    (sentence,) = notes.undefined
    assert reason in sentence


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda i: jnp.arange(4)[i], [1, 1, 3]),
        (jax.vmap(lambda i: lax.dynamic_slice(jnp.arange(4), (i,), (1,))[0]), [1, 1, 3]),
        (lambda i: jnp.zeros(2).at[i].set(7), [0, 7]),
        (lambda i: jnp.zeros(2).at[i].add(7), [0, 14]),
    ],
)
def test_clamped_reads_dropped_writes_and_equal_writes_are_defined(function, expected):
    (value,), notes = interpret(function, ints(1, 1, 9))
    assert (value.true.tolist(), value.undefined, notes.undefined) == (expected, None, [])


def test_an_empty_dilation_stands_for_ones():
    def convolved(x):
        return lax.conv_general_dilated(x[None, None], x[None, None, :2], (2,), ((0, 1),), (), ())

    (value,), _ = interpret(convolved, floats(1, 2, 3))
    assert value.true.tolist() == [[[5, 3]]]


def test_strict_demands_wrapped_integers_and_nans():
    lo, _, free = bounds(lambda i: i + 1, ints(2**31 - 1), strict=True)
    assert lo == -(2**31) and not free
    lo, _, free = bounds(jnp.sqrt, floats(-1), strict=True)
    assert np.isnan(lo) and not free


def test_a_note_names_the_users_line(tmp_path):
    path = tmp_path / "function.py"
    path.write_text("def f(x, i):\n    x = x + 1\n    return x.at[i].set(x[:2])\n")
    _, notes = interpret(runpy.run_path(str(path))["f"], LINE, ints(3, 3))
    assert notes.undefined == ["scatter in line 3: element 3 is written twice"]


def test_leaf_primitives_are_counted_each_time_they_run():
    def function(x):
        return lax.scan(lambda c, _: (jnp.sin(c), None), x, length=3)[0] + lax.empty((), x.dtype)

    _, notes = interpret(function, LINE)
    assert notes.operators == {"sin": 3, "empty": 1, "add": 1}
    assert notes.unjudged == {"empty": 1, "add": 1}


def test_primitives_without_a_rule_are_borrowed_from_jax():
    def function(key, x):
        return jax.random.split(key)[1], lax.linalg.hessenberg(x @ x.T)[1][:2]

    arguments = jax.random.key(0, impl="rbg"), GRID
    values, notes = interpret(function, *arguments)
    assert notes.borrowed == ["random_split", "hessenberg"]
    assert admits_all(values, jax.jit(function)(*arguments))
    assert not any(range_of(value)[2].any() for value in values)


@pytest.mark.parametrize(
    ("rule", "function"),
    [
        (lambda step, x: 1 / 0, jnp.sin),
        (lambda step, x: [x, x], jnp.sin),
        (lambda step, x: 1 / 0, lambda x: lax.scan(lambda c, y: (jnp.sin(c), y), 0.0, x)),
        (lambda step, x: 1 / 0, lambda x: lax.reduce(x, 0.0, lambda a, b: lax.sin(a) / b, (0,))),
    ],
)
def test_a_faulty_rule_is_our_fault_and_never_falls_back_to_jax(rule, function, monkeypatch):
    monkeypatch.setitem(RULES, "sin", rule)
    with pytest.raises(OwnFault, match=r"rule for (sin|reduce) fails on jax"):
        interpret(function, LINE)


def test_a_combiner_that_no_rule_covers_is_borrowed():
    def combiner(a, b):
        return jnp.stack([a, b]).max()

    _, notes = interpret(lambda x: lax.reduce(x, 0.0, combiner, (0,)), LINE)
    assert notes.borrowed == ["reduce"]


def test_special_functions_are_borrowed_where_scipy_is_missing(monkeypatch):
    monkeypatch.setattr(transcendental, "find_spec", lambda name: None)
    (value,), notes = interpret(lax.erf, LINE)
    assert notes.borrowed == ["erf"] and admits(value, lax.erf(LINE))


def test_threefry_gives_jaxs_bits():
    arguments = ints(1, 2**32 - 1, dtype=np.uint32), np.arange(6, dtype=np.uint32)
    (value,), notes = interpret(threefry_2x32, *arguments)
    assert notes.borrowed == [] and value.true.tolist() == threefry_2x32(*arguments).tolist()


def test_the_answers_that_xla_has_got_wrong_are_demanded():
    def nested_update(line, outer):
        window = lax.dynamic_slice(line, (outer,), (2,)).at[1].set(-1)
        return lax.dynamic_update_slice(line, window, (outer,))

    def dilated(x):
        return lax.reduce_window(x, 0.0, lax.add, (2, 1), (2, 1), "VALID", base_dilation=(1, 2))

    def angle(x):
        zero = ((x > 0) ^ (x > 0)).astype(np.float32)
        return jnp.arctan2(zero, zero)

    for (lo, hi, free), expected in [
        (bounds(nested_update, floats(1, 2, 3), np.int32(9)), [1, 2, -1]),
        (bounds(dilated, floats([1, 2], [3, 4])), [[4, 0, 6]]),
        (bounds(angle, floats(1)), [0]),
    ]:
        assert lo.tolist() == hi.tolist() == expected and not free.any()


def test_the_series_of_a_bessel_function_is_admitted_where_it_is_least_exact():
    x = np.full(20_000, -7.6762, np.float32)  # each element gets other nudges
    (value,), _ = interpret(lax.bessel_i1e, x)
    assert admits(value, jax.jit(lax.bessel_i1e)(x))
