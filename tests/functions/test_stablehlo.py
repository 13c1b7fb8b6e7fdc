"""StableHLO text compiles as it is, and its translation to JAX means the same."""

import ast
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

jax = pytest.importorskip("jax")

import jax.numpy as jnp  # noqa: E402
from jax import lax  # noqa: E402

from tensorhunt.functions.jax.stablehlo import Untranslatable, loading, translate  # noqa: E402

FLOATS = np.array([[3, -1, 0.5], [-0.0, 7, 0.5]], np.float32)
SPECIAL = np.array([np.nan, 0.0, -0.0, -np.inf, -np.nan, 2], np.float32)
INTEGERS = np.array([2, -1, 9, 0], np.int32)


@pytest.fixture(autouse=True)
def x64():
    with jax.enable_x64(True):
        yield


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "module.mlir").write_text(text)
        return tmp_path / "module.mlir"

    return save


def module(signature, body):
    """Wraps operations in a function. `T[2xf32]` is a tensor type, and `S.` is StableHLO."""
    text = f"func.func @main{signature} {{\n{body}\n}}\n"
    return re.sub(r"\bT\[(.*?)\]", r"tensor<\1>", text).replace("S.", "stablehlo.")


def lowered(function, *arguments, **options):
    return jax.jit(function, keep_unused=True).lower(*arguments).as_text(**options)


def run_translation(text, *arguments):
    translation, namespace = translate(text), {}
    exec(translation.source, namespace)
    return jax.jit(namespace["f"])(*arguments, *translation.constants.values())


def assert_identical(got, want):
    for mine, theirs in zip(jax.tree.leaves(got), jax.tree.leaves(want), strict=True):
        mine, theirs = np.asarray(mine), np.asarray(theirs)
        assert (mine.dtype, mine.shape) == (theirs.dtype, theirs.shape)
        assert mine.tobytes() == theirs.tobytes(), (mine, theirs)


def test_the_source_reads_as_a_person_would_write_it():
    def function(x):
        scaled = jnp.where(x > 0, x * 0.1, np.arange(3, dtype=np.float32))
        return scaled.sum(1), jnp.argmax(x, 0), jnp.cumsum(x, 1), jnp.sort(x)

    assert translate(lowered(function, FLOATS)).source == (
        "import numpy as np\n"
        "from jax import lax\n\n\n"
        "def f(x0):\n"
        "    t0 = np.array([0.0, 1.0, 2.0], np.float32)\n"
        "    t1 = lax.gt(x0, np.float32(0.0))\n"
        "    t2 = lax.mul(x0, np.float32(0.1))\n"
        "    t3 = lax.broadcast_in_dim(t0, (2, 3), (1,))\n"
        "    t4 = lax.select(t1, t2, t3)\n"
        "    t5 = lax.reduce_sum(t4, (1,))\n"
        "    t6 = lax.argmax(x0, 0, np.int64)\n"
        "    t7 = lax.cumsum(x0, 1)\n"
        "    t8 = lax.sort(x0)\n"
        "    return (t5, t6, t7, t8)\n"
    )


def control_flow(x, i):
    total, rows = lax.scan(lambda carry, row: (carry + row * x[0], carry), x[1], x)
    chosen = lax.switch(i[2], [jnp.sin, jnp.abs, lambda y: y - x[0]], total)
    return rows, lax.cond(i[0] > 1, lambda: (chosen, i), lambda: (total, -i))


def indexing(x, i):
    window = lax.dynamic_slice(x, (i[1], i[2]), (1, 2), allow_negative_indices=False)
    patched = lax.dynamic_update_slice(x, window, (i[1], i[2]), allow_negative_indices=False)
    return patched, x[:, i], x.at[:, i].add(1), x.at[:, i].apply(jnp.negative), x.at[i].set(5)


def pooling(x, i):
    def pool(y):
        return lax.reduce_window(y, -np.inf, lax.max, (2, 2), (1, 1), "SAME").sum()

    dilated = lax.reduce_window(x, np.float32(1), lax.add, (2, 1), (2, 1), base_dilation=(1, 3))
    return jax.grad(pool)(x), dilated, lax.sort((i % 2, x.ravel()[:4]), num_keys=2), lax.top_k(x, 2)


def products(x, i):
    layouts = "NWC", "WIO", "NWC"
    image = lax.conv_general_dilated(x[None], x[..., None], (1,), "SAME", None, (2,), layouts)
    narrow = x.astype(jnp.bfloat16)
    wide = jnp.einsum("ab,cb", narrow, narrow, preferred_element_type=np.float64)
    return image, wide, jnp.dot(x, x.T, precision="highest"), jnp.fft.rfft(x)


def annotations(x, i):
    mesh = jax.sharding.Mesh(jax.devices()[:1], ("axis",))
    x = lax.with_sharding_constraint(x, jax.NamedSharding(mesh, jax.P("axis")))
    return lax.optimization_barrier((lax.composite(lambda y: lax.erf(y), "my.erf")(x), i))


@pytest.mark.parametrize("function", [control_flow, indexing, pooling, products, annotations])
def test_what_jax_emits_loads_and_translates(function, saved):
    text = lowered(function, FLOATS, INTEGERS, debug_info=True)
    want = jax.jit(function)(FLOATS, INTEGERS)
    assert_identical(jax.jit(loading.load(saved(text)))(FLOATS, INTEGERS), want)
    assert_identical(run_translation(text, FLOATS, INTEGERS), want)


def sort_by(comparison):
    return module(
        "(%x: T[6xf32]) -> (T[6xf32], T[6xi32])",
        f"""%i = S.iota dim = 0 : T[6xi32]
        %r:2 = "S.sort"(%x, %i) ({{
        ^bb0(%a: T[f32], %b: T[f32], %c: T[i32], %d: T[i32]):
          %less = S.compare {comparison} : (T[f32], T[f32]) -> T[i1]
          S.return %less : T[i1]
        }}) {{is_stable = true}} : (T[6xf32], T[6xi32]) -> (T[6xf32], T[6xi32])
        return %r#0, %r#1 : T[6xf32], T[6xi32]""",
    )


HANDWRITTEN = {
    "a descending sort": (sort_by("GT, %a, %b"), FLOATS.ravel()),
    "a sort in total order": (sort_by("GT, %a, %b, TOTALORDER"), SPECIAL),
    "a comparison in total order": (
        module(
            "(%x: T[6xf32]) -> T[6xi1]",
            """%y = S.reverse %x, dims = [0] : T[6xf32]
            %r = S.compare GE, %x, %y, TOTALORDER : (T[6xf32], T[6xf32]) -> T[6xi1]
            return %r : T[6xi1]""",
        ),
        SPECIAL,
    ),
    "a negative branch index": (
        module(
            "(%i: T[i32]) -> T[i32]",
            """%r = "S.case"(%i) ({ S.return %i : T[i32] }, {
              %n = S.negate %i : T[i32]
              S.return %n : T[i32]
            }) : (T[i32]) -> T[i32]
            return %r : T[i32]""",
        ),
        np.int32(-3),
    ),
    "tuples, if, dot and broadcasts": (
        module(
            "(%x: T[2x3xf32], %p: T[i1]) -> tuple<T[2x2xf32], T[2x2x3xf32]>",
            """%t = S.broadcast_in_dim %x, dims = [1, 0] : (T[2x3xf32]) -> T[3x2xf32]
            %d = S.dot %x, %t : (T[2x3xf32], T[3x2xf32]) -> T[2x2xf32]
            %b = S.broadcast %x, sizes = [2] : (T[2x3xf32]) -> T[2x2x3xf32]
            %s = chlo.broadcast_add %b, %x : (T[2x2x3xf32], T[2x3xf32]) -> T[2x2x3xf32]
            %pair = S.tuple %d, %s : tuple<T[2x2xf32], T[2x2x3xf32]>
            %e = S.get_tuple_element %pair[0] : (tuple<T[2x2xf32], T[2x2x3xf32]>) -> T[2x2xf32]
            %c = "S.if"(%p) ({ S.return %e : T[2x2xf32] }, {
              %n = S.negate %e : T[2x2xf32]
              S.return %n : T[2x2xf32]
            }) : (T[i1]) -> T[2x2xf32]
            %r = S.tuple %c, %s : tuple<T[2x2xf32], T[2x2x3xf32]>
            return %r : tuple<T[2x2xf32], T[2x2x3xf32]>""",
        ),
        FLOATS,
        np.False_,
    ),
    "integer powers and Boolean sums": (
        module(
            "(%x: T[4xi8]) -> (T[4xi8], T[4xi1])",
            """%e = S.constant dense<[-1, -3, 3, 0]> : T[4xi8]
            %r = S.power %x, %e : T[4xi8]
            %b = S.convert %x : (T[4xi8]) -> T[4xi1]
            %s = S.add %b, %b : T[4xi1]
            return %r, %s : T[4xi8], T[4xi1]""",
        ),
        INTEGERS.astype(np.int8),
    ),
    "indices without a vector dimension, and a scatter's own combiner": (
        module(
            "(%x: T[6xf32], %i: T[4xi32]) -> T[6xf32]",
            """%g = "S.gather"(%x, %i) {slice_sizes = array<i64: 1>, dimension_numbers = #S.gather<
              collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>
            } : (T[6xf32], T[4xi32]) -> T[4xf32]
            %r = "S.scatter"(%x, %i, %g) ({
            ^bb0(%old: T[f32], %new: T[f32]):
              %s = S.add %old, %new : T[f32]
              %m = S.multiply %s, %new : T[f32]
              S.return %m : T[f32]
            }) {scatter_dimension_numbers = #S.scatter<inserted_window_dims = [0],
              scatter_dims_to_operand_dims = [0], index_vector_dim = 1>
            } : (T[6xf32], T[4xi32], T[4xf32]) -> T[6xf32]
            return %r : T[6xf32]""",
        ),
        FLOATS.ravel(),
        INTEGERS,
    ),
    "a selection of its own": (
        module(
            "(%x: T[6xf32], %s: T[2xf32]) -> T[6xf32]",
            """%one = S.constant dense<1.0> : T[f32]
            %r = "S.select_and_scatter"(%x, %s, %one) ({
            ^bb0(%a: T[f32], %b: T[f32]):
              %p = S.compare LT, %a, %b : (T[f32], T[f32]) -> T[i1]
              S.return %p : T[i1]
            }, {
            ^bb0(%a: T[f32], %b: T[f32]):
              %m = S.multiply %a, %b : T[f32]
              S.return %m : T[f32]
            }) {window_dimensions = array<i64: 3>, window_strides = array<i64: 3>
            } : (T[6xf32], T[2xf32], T[f32]) -> T[6xf32]
            return %r : T[6xf32]""",
        ),
        FLOATS.ravel(),
        FLOATS[:, 1],
    ),
    "batch normalisation and a reversed kernel": (
        module(
            "(%x: T[1x2x3xf32]) -> T[1x1x3xf32]",
            """%a = S.constant dense<[2.0, 3.0]> : T[2xf32]
            %v = S.constant dense<[3.0, 15.0]> : T[2xf32]
            %n = "S.batch_norm_inference"(%x, %a, %v, %a, %v) {epsilon = 1.0 : f32,
              feature_index = 1} : (T[1x2x3xf32], T[2xf32], T[2xf32], T[2xf32], T[2xf32])
              -> T[1x2x3xf32]
            %r = S.convolution(%n, %x) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
              window = {pad = [[1, 1]], reverse = [true]} {batch_group_count = 1,
              feature_group_count = 1} : (T[1x2x3xf32], T[1x2x3xf32]) -> T[1x1x3xf32]
            return %r : T[1x1x3xf32]""",
        ),
        FLOATS[None],
    ),
}


@pytest.mark.parametrize("name", HANDWRITTEN)
def test_what_only_other_producers_emit_means_the_same(name, saved):
    text, *arguments = HANDWRITTEN[name]
    want = jax.jit(loading.load(saved(text)))(*arguments)
    assert_identical(run_translation(text, *arguments), want)


def test_constants_keep_every_bit_and_large_ones_become_parameters():
    random = np.random.default_rng(0)
    dtypes = bool, np.int8, np.uint64, jnp.int4, jnp.bfloat16, jnp.float8_e5m2, float, np.complex64
    large = [(random.integers(0, 3, size) * 1.7).astype(t) for t in dtypes for size in (17, 120)]
    payload = np.array([0x7FC00001, 1], np.uint32).view(np.float32)
    small = [array[:5] for array in large] + [SPECIAL, payload, np.full(99, 0.1), np.zeros((0, 2))]
    text = lowered(lambda: (large, small))
    translation, namespace = translate(text), {}
    assert_identical(list(translation.constants.values()), large)
    exec(translation.source, namespace)
    assert_identical(namespace["f"](*translation.constants.values()), (large, small))


def test_a_constant_may_be_a_resource(saved):
    text = module(
        "() -> T[2xi16]", "%c = S.constant dense_resource<blob> : T[2xi16]\nreturn %c : T[2xi16]"
    )
    text += '{-# dialect_resources: {builtin: {blob: "0x0200000001000200"}} #-}'
    assert_identical(run_translation(text), np.array([1, 2], np.int16))


def origins(translation):
    source = translation.source.splitlines()
    calls = {n: re.search(r"lax\.(\w+)", source[n - 1]) for n in translation.lines}
    return {call[1]: translation.lines[n] for n, call in calls.items() if call}


def test_lines_point_into_the_function_file(tmp_path):
    (tmp_path / "function.py").write_text(
        "import jax.numpy as jnp\ndef inner(x):\n    return jnp.sin(x)\n"
        "def f(x):\n    y = inner(x)\n    return jnp.cumsum(y, 1)\n"
    )
    function = runpy.run_path(str(tmp_path / "function.py"))["f"]
    assert origins(translate(lowered(function, FLOATS, debug_info=True))) == {"sin": 3, "cumsum": 6}


@pytest.mark.parametrize("debug_info", [False, True])
def test_other_lines_point_into_the_text(debug_info):
    text = lowered(lambda x: jnp.cumsum(jnp.sin(x), 1), FLOATS, debug_info=debug_info)
    found, lines = origins(translate(text)), text.splitlines()
    assert "stablehlo.sine" in lines[found["sin"] - 1]
    assert "stablehlo.reduce_window" in lines[found["cumsum"] - 1]


NEGATE = module("(%x: T[2xf64]) -> T[2xf64]", "%r = S.negate %x : T[2xf64]\nreturn %r : T[2xf64]")


def test_the_only_public_function_is_the_entry_and_runs_without_jit(saved):
    path = saved(NEGATE.replace("@main", "@run") + NEGATE.replace("@main", "private @other"))
    assert loading.argument_types(path) == [jax.ShapeDtypeStruct((2,), np.float64)]
    with jax.disable_jit():
        assert_identical(loading.load(path)(np.ones(2)), -np.ones(2))
    (equation,) = jax.make_jaxpr(loading.load(path))(np.ones(2)).eqns
    assert equation.primitive.name == "stablehlo_module"
    assert equation.params == {"text": path.read_text()}


def test_the_generic_form_translates_alike():
    generic = loading.parse(NEGATE)[0].operation.get_asm(print_generic_op_form=True)
    assert translate(generic).source == translate(NEGATE).source


def test_the_loader_stands_alone():
    text = Path(loading.__file__).read_text()
    assert len(text.splitlines()) < 90
    assert not any(getattr(node, "level", 0) for node in ast.walk(ast.parse(text)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NEGATE.replace("negate", "negative"), "line 2: .*negative"),
        (NEGATE.replace("-> tensor<2xf64>", "-> tensor<3xf64>"), "line 3: .*doesn't match"),
        (
            module("(%x: T[f32]) -> T[i32]", "return %x : T[f32] loc(#a)") + '#a = loc("a":9:1)',
            "line 2: .*doesn't match",
        ),
        (NEGATE.replace("@main", "private @other"), "needs a function @main"),
        (NEGATE.replace("@main", "@a") + NEGATE.replace("@main", "@b"), "exactly one public"),
        ("", "needs a function @main"),
        (NEGATE.replace("2x", "?x"), "line 1: dynamic shapes"),
        (module("()", "%t = S.after_all : !S.token\nreturn"), "line 2: tokens"),
        (module("()", "%c = S.constant dense_resource<__elided__> : T[9xf32]"), "line 2: elided"),
    ],
)
def test_unusable_text_is_refused_with_its_line(text, message, saved):
    with pytest.raises(ValueError, match=message):
        loading.load(saved(text))
    with pytest.raises(ValueError, match=message):
        translate(text)


@pytest.mark.parametrize(
    ("operation", "name"),
    [
        ("S.custom_call @solver(%x) : (T[2xf64]) -> T[2xf64]", "custom_call @solver"),
        ("call @main(%x) : (T[2xf64]) -> T[2xf64]", "func.call"),
    ],
)
def test_an_untranslatable_operation_is_named_with_its_line(operation, name):
    text = module("(%x: T[2xf64]) -> T[2xf64]", f"%r = {operation}\nreturn %r : T[2xf64]")
    with pytest.raises(Untranslatable, match=f"line 2: .*{name}"):
        translate(text)


def test_what_lax_rejects_is_untranslatable():
    body = "%r = S.bitcast_convert %x : (T[8xi1]) -> T[i8]\nreturn %r : T[i8]"
    with pytest.raises(Untranslatable, match=r"line 2: .*bitcast_convert"):
        translate(module("(%x: T[8xi1]) -> T[i8]", body))


def test_no_text_of_the_module_reaches_the_source():
    text = NEGATE.replace("@main", '@"print(1)"').replace("%x : ", '%x {note = "print(2)"} : ')
    assert translate(text).source == translate(NEGATE).source
