"""These rules turn JAX's slices, updates, gathers, scatters and masks into each other."""

from collections.abc import Sequence

from tensorhunt.rewriters.function.rules.families import JAX
from tensorhunt.rewriters.function.rules.jax_transforms import hidden
from tensorhunt.rewriters.function.terms import Code

rule, contrived = JAX.rule, JAX.contrived

_MOST_GATHERED = 2**16  # the most elements of an operand that a rule gathers from


def are_literals(*terms: Code) -> bool:
    return all(term.literal is not NotImplemented for term in terms)


def is_plain_slice(it: Code, x: Code, starts: Code, limits: Code, strides: Code) -> bool:
    return it.is_static and x.is_static and x.rank > 0 and are_literals(starts, limits, strides)


def has_no_strides(it: Code, x: Code, starts: Code, limits: Code, strides: Code) -> bool:
    return is_plain_slice(it, x, starts, limits, strides) and strides.literal is None


def has_plain_starts(x: Code, starts: Code, wraps: Code) -> bool:
    """Whether the starts are listed one by one, and XLA alone brings them into range."""
    return (
        x.is_static
        and starts.op == "list"
        and wraps.literal is False
        and 0 < x.type.size <= _MOST_GATHERED
    )


def window_positions(x: Code, starts: Code, sizes: Sequence[int]) -> str:
    """Write the subscript of a window whose starts are clamped as XLA clamps them."""
    axes = (
        f"jnp.arange({size}) + jnp.clip(1.0 * {start}, 0, {length - size}).astype(int)"
        for start, size, length in zip(starts.args, sizes, x.shape, strict=True)
    )
    return f"jnp.ix_({', '.join(axes)})"


@contrived("lax.slice(x, starts, limits, strides)", when=has_no_strides)
def slice_as_dynamic_slice(it: Code, x: Code, starts: Code) -> str:
    """A slice is a dynamic slice whose starts happen to be known."""
    at = hidden(f"jnp.array({starts})")
    return f"lax.dynamic_slice({x}, list({at}), {it.shape})"


@contrived("lax.slice(x, starts, limits, strides)", when=has_no_strides)
def slice_as_negative_padding(x: Code, starts: Code, limits: Code) -> str:
    """A slice pads by negative amounts."""
    ends = zip(starts.literal, limits.literal, x.shape, strict=True)
    padding = [(-start, limit - size, 0) for start, limit, size in ends]
    return f"lax.pad({x}, jnp.zeros((), {x}.dtype), {padding})"


@rule("lax.slice(x, starts, limits, strides)", when=is_plain_slice)
def slice_as_gather(x: Code, starts: Code, limits: Code, strides: Code) -> str:
    """A slice gathers its positions."""
    bounds = zip(starts.literal, limits.literal, strides.literal or [1] * x.rank, strict=True)
    return f"{x}[jnp.ix_({', '.join(f'jnp.arange{axis}' for axis in bounds)})]"


@contrived(
    "lax.dynamic_slice(x, starts, sizes, wraps)",
    when=lambda it, x, starts, wraps: it.is_static and has_plain_starts(x, starts, wraps),
)
def dynamic_slice_as_gather(it: Code, x: Code, starts: Code) -> str:
    """A dynamic slice gathers its positions."""
    return f"{x}[{window_positions(x, starts, it.shape)}]"


@contrived(
    "lax.dynamic_update_slice(x, y, starts, wraps)",
    when=lambda x, y, starts, wraps: y.is_static and has_plain_starts(x, starts, wraps),
)
def dynamic_update_as_scatter(x: Code, y: Code, starts: Code) -> str:
    """A dynamic update scatters to its positions."""
    return f"{x}.at[{window_positions(x, starts, y.shape)}].set({y})"


@contrived("lax.dynamic_update_slice(x, y, starts, wraps)")
def dynamic_update_as_mask(x: Code, y: Code, starts: Code, wraps: Code) -> str:
    """A dynamic update selects the new values where a mask is set."""
    where = f"{starts}, allow_negative_indices={wraps}"
    return f"""
        inside = jnp.ones({y}.shape, bool)
        mask = lax.dynamic_update_slice(jnp.zeros({x}.shape, bool), inside, {where})
        jnp.where(mask, lax.dynamic_update_slice(jnp.zeros_like({x}), {y}, {where}), {x})
    """


def only_grows(it: Code, x: Code, padding: Code) -> bool:
    is_known = it.is_static and x.is_static and x.rank > 0 and are_literals(padding)
    return is_known and min(map(min, padding.literal)) >= 0


@rule("lax.pad(x, value, padding)", when=only_grows)
def pad_as_scatter(it: Code, x: Code, value: Code, padding: Code) -> str:
    """Padding writes the operand into a filled array."""
    ends = zip(padding.literal, it.shape, strict=True)
    where = ", ".join(f"{low}:{size - high}:{gap + 1}" for (low, high, gap), size in ends)
    return f"jnp.full({it.shape}, {value}, {x}.dtype).at[{where}].set({x})"


@contrived(
    "lax.concatenate(list(x, y), axis)", when=lambda it, axis: it.is_static and axis.is_index
)
def concatenate_as_updates(it: Code, x: Code, y: Code, axis: Code) -> str:
    """Concatenation writes its parts into one buffer."""
    first = f"lax.dynamic_update_slice_in_dim(jnp.zeros({it.shape}, {x}.dtype), {x}, 0, {axis})"
    return f"lax.dynamic_update_slice_in_dim({first}, {y}, {x}.shape[{axis}], {axis})"


@contrived(
    "lax.concatenate(list(x, y), axis)", when=lambda it, axis: it.is_integer and axis.is_index
)
def concatenate_as_padded_sum(x: Code, y: Code, axis: Code) -> str:
    """Concatenation adds its parts, each padded with zeros."""

    def padded(part: Code, amounts: str) -> str:
        padding = [amounts if n == axis.literal else "(0, 0)" for n in range(x.rank)]
        return f"jnp.pad({part}, [{', '.join(padding)}])"

    return f"{padded(x, f'(0, {y}.shape[{axis}])')} + {padded(y, f'({x}.shape[{axis}], 0)')}"


@rule(
    "lax.rev(x, axes)",
    when=lambda x, axes: x.has_elements and are_literals(axes) and len(axes.literal) == 1,
)
def reverse_as_gather(x: Code, axes: Code) -> str:
    """A reversal gathers from the far end."""
    (axis,) = axes.literal
    return f"jnp.take({x}, {x}.shape[{axis}] - 1 - jnp.arange({x}.shape[{axis}]), {axis})"


@contrived(
    "jnp.where(m, x, y)",
    when=lambda it, m, x, y: (
        m.dtype == "bool" and it.shape == m.shape and it.type == x.type == y.type
    ),
)
def where_as_gather(m: Code, x: Code, y: Code) -> str:
    """A mask is an index into two arrays."""
    return f"jnp.take_along_axis(jnp.stack([{y}, {x}]), {m}[None].astype(int), 0)[0]"
