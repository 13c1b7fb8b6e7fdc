"""Name the calls of each framework for the rules, and list their keyword arguments."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Library:
    """Says which operator a call in one framework stands for."""

    prefixes: Mapping[str, str]  # by module, the prefix that its operators have in patterns
    method_prefix: str  # the prefix of methods and of Python's operators
    imports: Mapping[str, str]  # the module behind each name that rules use
    signatures: Mapping[str, ast.arguments]  # a call of one of these gets all its arguments
    unlike: Sequence[str] = ()  # methods whose arguments differ from those of their function


def _signatures(text: str) -> dict[str, ast.arguments]:
    found = {}
    for line in text.strip().splitlines():
        name, _, parameters = line.strip().partition("(")
        found[name] = vars(ast.parse(f"def f({parameters}: ...").body[0])["args"]
    return found


_TORCH = Library(
    prefixes={
        **dict.fromkeys(("torch", "torch.nn.functional", "torch.func"), ""),
        **{f"torch.{module}": f"{module}_" for module in ("fft", "linalg", "special")},
    },
    method_prefix="",
    imports={"torch": "torch", "F": "torch.nn.functional"},
    unlike=("where",),
    signatures=_signatures("""
        addmm(input, mat1, mat2, beta=1, alpha=1)
        amax(input, dim, keepdim=False)
        cat(tensors, dim=0)
        cdist(x1, x2, p=2)
        cummax(input, dim)
        cummin(input, dim)
        cumsum(input, dim)
        diagonal(input, offset=0, dim1=0, dim2=1)
        flip(input, dims)
        gather(input, dim, index)
        index_fill(input, dim, index, value)
        index_reduce(input, dim, index, source, reduce, include_self=True)
        index_reduce_(input, dim, index, source, reduce, include_self=True)
        index_select(input, dim, index)
        kthvalue(input, k, dim=-1, keepdim=False)
        layer_norm(input, normalized_shape, weight=None, bias=None, eps=1e-5)
        linear(input, weight, bias=None)
        log_softmax(input, dim)
        mean(input, dim, keepdim=False)
        median(input, dim=None, keepdim=False)
        pad(input, pad, mode="constant", value=0)
        repeat_interleave(input, repeats, dim=None)
        rms_norm(input, normalized_shape, weight=None, eps=None)
        roll(input, shifts, dims)
        scaled_dot_product_attention(query, key, value)
        searchsorted(sorted_sequence, input, right=False)
        select_scatter(input, src, dim, index)
        slice_scatter(input, src, dim=0, start=None, end=None, step=1)
        softmax(input, dim)
        stack(tensors, dim=0)
        sum(input, dim, keepdim=False)
        tril(input, diagonal=0)
        var(input, dim, keepdim=False)
        vmap(func, in_dims=0, out_dims=0)
    """),
)

_JAX = Library(
    prefixes={"jax": "jax.", "jax.lax": "lax.", "jax.nn": "nn.", "jax.numpy": "jnp."},
    method_prefix="jnp.",
    imports={"jax": "jax", "jnp": "jax.numpy", "lax": "jax.lax"},
    signatures=_signatures("""
        jax.vmap(fun, in_axes=0, out_axes=0)
        lax.concatenate(operands, dimension)
        lax.cummax(operand, axis=0, reverse=False)
        lax.cummin(operand, axis=0, reverse=False)
        lax.cumprod(operand, axis=0, reverse=False)
        lax.cumsum(operand, axis=0, reverse=False)
        lax.dot_general(lhs, rhs, dimension_numbers, preferred_element_type=None)
        lax.dynamic_slice(operand, start_indices, slice_sizes, allow_negative_indices=True)
        lax.dynamic_update_slice(operand, update, start_indices, allow_negative_indices=True)
        lax.fori_loop(lower, upper, body_fun, init_val, unroll=None)
        lax.map(f, xs, batch_size=None)
        lax.reduce_window(operand, init_value, computation, window_dimensions, window_strides, \
            padding, base_dilation=None, window_dilation=None)
        lax.scan(f, init, xs, reverse=False, unroll=1)
        lax.slice(operand, start_indices, limit_indices, strides=None)
        nn.softmax(x, axis=-1)
    """),
)

LIBRARIES = {"torch": _TORCH, "jax": _JAX}
