"""These rules write JAX's reductions, products and windows by means of each other."""

from tensorhunt.rewriters.function.rules.families import JAX
from tensorhunt.rewriters.function.rules.jax_indexing import are_literals
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.terms import Head

rule, contrived = JAX.rule, JAX.contrived

_MOST_STEPS = 32  # the longest axis that a rule turns into a loop
_MOST_PRODUCTS = 2**20
_COMBINERS = {"sum": "lax.add", "prod": "lax.mul", "max": "lax.max", "min": "lax.min"}


def kind_of(reduction: Head) -> str:
    """Say what a reduction or a cumulative operator computes: sum, prod, max or min."""
    return reduction.op.removeprefix("lax.reduce_").removeprefix("lax.cum")


def can_regroup(x: Code) -> bool:
    """Whether a reduction of `x` can be done in steps without more rounding or other gradients."""
    is_wide = x.is_integer or x.dtype in ("float32", "float64")
    return is_wide and x.is_static and not x.is_differentiated


def reduces_one_axis(x: Code, axes: Code) -> bool:
    return can_regroup(x) and are_literals(axes) and len(axes.literal) == 1


def is_short_axis(x: Code, axes: Code) -> bool:
    return reduces_one_axis(x, axes) and x.shape[axes.literal[0]] <= _MOST_STEPS


@contrived("reduce(x, axes)", when=is_short_axis)
def reduction_as_loop(reduce: Head, x: Code, axes: Code) -> str:
    """A reduction is a loop over one axis."""
    step = f"lambda at, total: {_COMBINERS[kind_of(reduce)]}(total, rows[at])"
    return f"""
        rows = jnp.moveaxis({x}, {axes.literal[0]}, 0)
        lax.fori_loop(1, len(rows), {step}, rows[0])
    """


@contrived("reduce(x, axes)", when=reduces_one_axis)
def reduction_as_cumulative(reduce: Head, x: Code, axes: Code) -> str:
    """A reduction is the last of the running results."""
    (axis,) = axes.literal
    return f"lax.index_in_dim(lax.cum{kind_of(reduce)}({x}, {axis}), -1, {axis}, keepdims=False)"


@rule(
    "reduce(x, axes)",
    when=lambda x, axes: can_regroup(x) and are_literals(axes) and len(axes.literal) > 1,
)
def reduce_in_steps(reduce: Head, x: Code, axes: Code) -> str:
    """Σᵢⱼ x = Σᵢ Σⱼ x"""
    *earlier, last = sorted(axes.literal)
    return f"{reduce.op}({reduce.op}({x}, ({last},)), {tuple(earlier)})"


@contrived(
    "lax.reduce_sum(x, axes)", when=lambda x, axes: can_regroup(x) and are_literals(axes) and x.rank
)
def sum_as_window(x: Code, axes: Code) -> str:
    """A sum is a window that covers its axes."""
    window = tuple(size if axis in axes.literal else 1 for axis, size in enumerate(x.shape))
    summed = f"lax.reduce_window({x}, {x}.dtype.type(0), lax.add, {window}, {window}, 'VALID')"
    return f"lax.squeeze({summed}, {axes})"


@contrived("lax.reduce_sum(x, axes)", when=reduces_one_axis)
def sum_as_dot(x: Code, axes: Code) -> str:
    """A sum is a product with ones."""
    ones = f"jnp.ones({x.shape[axes.literal[0]]}, {x}.dtype)"
    return f"lax.dot_general({x}, {ones}, (({axes}, (0,)), ((), ())))"


def is_short_scan(x: Code, axis: Code) -> bool:
    return can_regroup(x) and axis.is_index and x.shape[axis.literal] <= _MOST_STEPS


@rule("cumulative(x, axis, reverse)", when=is_short_scan)
def cumulative_as_associative_scan(cumulative: Head, x: Code, axis: Code, reverse: Code) -> str:
    """Running results can be combined as a tree."""
    return f"lax.associative_scan({_COMBINERS[kind_of(cumulative)]}, {x}, {reverse}, {axis})"


@rule("lax.cumsum(x, axis, reverse)", when=is_short_scan)
def cumsum_as_scan(x: Code, axis: Code, reverse: Code) -> str:
    """A running sum is a loop that carries the total."""
    step = "lambda total, row: (total + row, total + row)"
    return f"""
        rows = jnp.moveaxis({x}, {axis}, 0)
        _, totals = lax.scan({step}, jnp.zeros_like(rows[0]), rows, reverse={reverse})
        jnp.moveaxis(totals, 0, {axis})
    """


@contrived(
    "lax.dot_general(a, b, numbers, accumulator)", when=lambda numbers: are_literals(numbers)
)
def swap_dot_operands(a: Code, b: Code, numbers: Code, accumulator: Code) -> str:
    """ab = (bᵀaᵀ)ᵀ"""
    summed, batch = numbers.literal
    shared = len(batch[0])
    free_a, free_b = (x.rank - len(summed[0]) - shared for x in (a, b))
    end = shared + free_a + free_b
    order = (*range(shared), *range(shared + free_b, end), *range(shared, shared + free_b))
    swapped = f"{b}, {a}, {(summed[::-1], batch[::-1])}, preferred_element_type={accumulator}"
    return f"lax.transpose(lax.dot_general({swapped}), {order})"


def has_few_products(it: Code, a: Code, b: Code, numbers: Code) -> bool:
    is_alike = it.dtype == a.dtype == b.dtype and can_regroup(a) and b.is_static
    return is_alike and are_literals(numbers) and a.type.size * it.type.size <= _MOST_PRODUCTS


@contrived("lax.dot_general(a, b, numbers, accumulator)", when=has_few_products)
def dot_as_sum(a: Code, b: Code, numbers: Code) -> str:
    """A contraction is a batched outer product, and then a sum."""
    summed, batch = numbers.literal
    paired = tuple((*own, *other) for own, other in zip(summed, batch, strict=True))
    products = f"lax.dot_general({a}, {b}, (((), ()), {paired}))"
    return f"lax.reduce_sum({products}, {tuple(range(len(summed[0])))})"


def has_listed_padding(x: Code, padding: Code, dilation: Code) -> bool:
    is_listed = isinstance(padding.literal, tuple | list) or padding.literal == "VALID"
    return is_listed and x.is_static and are_literals(dilation)


@rule(
    "lax.reduce_window(x, start, combine, window, strides, padding, dilation, spacing)",
    when=has_listed_padding,
)
def pad_before_window(
    x: Code,
    start: Code,
    combine: Code,
    window: Code,
    strides: Code,
    padding: Code,
    dilation: Code,
    spacing: Code,
) -> str:
    """A window's padding and base dilation can be a separate pad."""
    edges = [(0, 0)] * x.rank if padding.literal == "VALID" else padding.literal
    gaps = [factor - 1 for factor in dilation.literal or [1] * x.rank]
    amounts = [(*edge, gap) for edge, gap in zip(edges, gaps, strict=True)]
    padded = f"lax.pad({x}, jnp.asarray({start}, {x}.dtype), {amounts})"
    rest = f"{start}, {combine}, {window}, {strides}, 'VALID', None, {spacing}"
    return f"lax.reduce_window({padded}, {rest})"


@rule("extreme(x, y)", when=lambda x: x.is_integer)
def extreme_as_select(extreme: Head, x: Code, y: Code) -> str:
    """max(x, y) = x > y ? x : y, where there is no NaN"""
    return f"jnp.where({x} {'>' if extreme.op == 'lax.max' else '<'} {y}, {x}, {y})"


@rule("lax.clamp(a, x, b)", when=lambda x: not x.is_differentiated)
def clamp_as_min_max(a: Code, x: Code, b: Code) -> str:
    """clamp(a, x, b) = min(max(x, a), b)"""
    return f"lax.min(lax.max({x}, {a}), {b})"


@rule("lax.sub(x, y)")
def sub_as_add(x: Code, y: Code) -> str:
    """x - y = x + (-y)"""
    return f"lax.add({x}, lax.neg({y}))"


@rule("nn.softmax(x, axis)", when=lambda x: x.dtype in ("float32", "float64"))
def expand_softmax(x: Code, axis: Code) -> str:
    """softmax x = eˣ / Σeˣ"""
    return f"""
        powers = jnp.exp({x} - lax.stop_gradient({x}.max({axis}, keepdims=True)))
        powers / powers.sum({axis}, keepdims=True)
    """
