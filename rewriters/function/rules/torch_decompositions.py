"""These rules take PyTorch's operators apart, and put them together as its fusions expect."""

from tensorhunt.rewriters.function.rules.families import TORCH
from tensorhunt.rewriters.function.rules.torch_indexing import has_axis, positions
from tensorhunt.rewriters.function.terms import Code

rule, contrived = TORCH.rule, TORCH.contrived

_MOST_UNROLLED = 6
_MOST_PRODUCTS = 2**20


def is_wide(it: Code, x: Code) -> bool:
    """Whether an operator stays in float32 or float64, so that its parts round no more than it."""
    return it.dtype == x.dtype and x.dtype in ("float32", "float64")


def is_wide_along(it: Code, x: Code, dim: Code) -> bool:
    return is_wide(it, x) and has_axis(x, dim)


def normalizes_last_axis(it: Code, x: Code, shape: Code) -> bool:
    return is_wide(it, x) and isinstance(shape.literal, tuple | list) and len(shape.literal) == 1


def times(weight: Code) -> str:
    return f" * {weight}" if weight.is_tensor else ""


def plus(bias: Code) -> str:
    return f" + {bias}" if bias.is_tensor else ""


@rule("sub(x, y)", when=lambda x, y: x.is_float and y.is_float)
def sub_as_add(x: Code, y: Code) -> str:
    """x - y = x + (-1)y"""
    return f"torch.add({x}, {y}, alpha=-1)"


@rule("add(mul(a, b), c)", when=lambda it, a, b, c: all(is_wide(it, x) for x in (a, b, c)))
def fuse_addcmul(a: Code, b: Code, c: Code) -> str:
    """ab + c = addcmul(c, a, b)"""
    return f"torch.addcmul({c}, {a}, {b})"


@rule("relu(x)", when=lambda x: not x.is_differentiated)
def relu_as_clamp(x: Code) -> str:
    """relu x = max(x, 0), except for the slope at 0"""
    return f"{x}.clamp_min(0)"


@rule("sigmoid(x)", when=lambda it, x: is_wide(it, x) and not x.is_differentiated)
def expand_sigmoid(x: Code) -> str:
    """σ(x) = 1 / (1 + e⁻ˣ)"""
    return f"(1 + (-{x}).exp()).reciprocal()"


@rule("softmax(x, dim)", when=is_wide_along)
def expand_softmax(x: Code, dim: Code) -> str:
    """softmax x = eˣ / Σeˣ"""
    return f"""
        powers = ({x} - {x}.amax({dim}, keepdim=True).detach()).exp()
        powers / powers.sum({dim}, keepdim=True)
    """


@rule("softmax(x, dim)", when=has_axis)
def softmax_along_last_axis(x: Code, dim: Code) -> str:
    """Any axis can be made the last one."""
    return f"{x}.movedim({dim}, -1).softmax(-1).movedim(-1, {dim})"


@rule("log_softmax(x, dim)", when=is_wide_along)
def expand_log_softmax(x: Code, dim: Code) -> str:
    """log softmax x = x - log Σeˣ"""
    return f"{x} - {x}.logsumexp({dim}, keepdim=True)"


@rule("product(a, b)", when=lambda a, b: min(a.rank, b.rank) >= 2)
def matmul_as_einsum(a: Code, b: Code) -> str:
    """ab = Σⱼ aᵢⱼbⱼₖ"""
    return f"torch.einsum('...ij,...jk->...ik', {a}, {b})"


@rule("product(a, b)", when=lambda a, b: min(a.rank, b.rank) >= 2)
def transpose_matmul(a: Code, b: Code) -> str:
    """ab = (bᵀaᵀ)ᵀ"""
    return f"({b}.mT @ {a}.mT).mT"


def has_few_products(it: Code, a: Code, b: Code) -> bool:
    is_small = a.is_static and a.type.size * b.shape[-1] <= _MOST_PRODUCTS if b.rank else False
    return is_wide(it, a) and min(a.rank, b.rank) >= 2 and is_small


@rule("product(a, b)", when=has_few_products)
def matmul_as_sum(a: Code, b: Code) -> str:
    """A matrix product is a sum of broadcast products."""
    return f"({a}.unsqueeze(-1) * {b}.unsqueeze(-3)).sum(-2)"


def is_bias(it: Code, a: Code, b: Code, c: Code) -> bool:
    return a.rank == b.rank == 2 and it.shape == (a.shape[0], b.shape[1]) and a.dtype == c.dtype


@rule("add(product(a, b), c)", when=is_bias)
def fuse_addmm(a: Code, b: Code, c: Code) -> str:
    """ab + c = addmm(c, a, b)"""
    return f"torch.addmm({c}, {a}, {b})"


@rule(
    "addmm(c, a, b, beta, alpha)",
    when=lambda it, a, beta: is_wide(it, a) and beta.is_number and beta.literal,
)
def expand_addmm(c: Code, a: Code, b: Code, beta: Code, alpha: Code) -> str:
    """addmm(c, a, b) = βc + αab"""
    return f"{beta} * {c} + {alpha} * ({a} @ {b})"


def has_alpha(it: Code) -> bool:
    is_scaled = it.name in ("add", "sub") and it.keywords == (None, None, "alpha")
    return is_scaled and it.is_tensor and it.dtype.startswith(("float", "bfloat"))


@rule("it", when=has_alpha, purpose="workaround")
def expand_alpha(it: Code) -> str:
    """add(a, b, alpha=α) = a + αb"""
    a, b, alpha = it.args
    return f"{a} {'+' if it.name == 'add' else '-'} {alpha} * {b}"


@rule("linear(x, w, bias)", when=lambda it, x, w: is_wide(it, x) and w.rank == 2)
def expand_linear(x: Code, w: Code, bias: Code) -> str:
    """linear(x, w, b) = xwᵀ + b"""
    return f"{x} @ {w}.T{plus(bias)}"


@rule("scaled_dot_product_attention(q, k, v)", when=lambda it, q: is_wide(it, q))
def expand_attention(q: Code, k: Code, v: Code) -> str:
    """attention(q, k, v) = softmax(qkᵀ / √d) v"""
    return f"({q} @ {k}.transpose(-2, -1) / {q}.shape[-1] ** 0.5).softmax(-1) @ {v}"


@rule("mean(x, dim, keepdim)", when=is_wide_along)
def mean_as_sum(x: Code, dim: Code, keepdim: Code) -> str:
    """mean x = Σx / n"""
    return f"{x}.sum({dim}, {keepdim}) / {x}.shape[{dim}]"


@rule("var(x, dim, keepdim)", when=is_wide_along)
def expand_variance(x: Code, dim: Code, keepdim: Code) -> str:
    """var x = Σ(x - mean x)² / (n - 1)"""
    squares = f"({x} - {x}.mean({dim}, True)).square()"
    return f"{squares}.sum({dim}, {keepdim}) / ({x}.shape[{dim}] - 1)"


def is_short_sum(it: Code, x: Code, dim: Code, keepdim: Code) -> bool:
    is_exact = is_wide(it, x) or it.dtype == x.dtype == "int64"
    is_short = has_axis(x, dim) and 1 < x.shape[dim.literal] <= _MOST_UNROLLED
    return is_exact and is_short and keepdim.literal is False


@contrived("sum(x, dim, keepdim)", when=is_short_sum)
def sum_as_loop(x: Code, dim: Code) -> str:
    """A sum is a loop that adds in place."""
    return f"""
        total = torch.zeros_like({x}.select({dim}, 0))
        for part in {x}.unbind({dim}):
            total += part
        total
    """


@rule("amax(x, dim, keepdim)", when=lambda x, dim: has_axis(x, dim) and not x.is_differentiated)
def amax_as_max(x: Code, dim: Code, keepdim: Code) -> str:
    """`amax` is the values of `max`, except in how ties share a gradient."""
    return f"{x}.max({dim}, {keepdim}).values"


def is_short_scan(it: Code, x: Code, dim: Code) -> bool:
    is_exact = is_wide(it, x) or it.dtype == "int64"
    return (
        is_exact and has_axis(x, dim) and 0 < x.type.size * x.shape[dim.literal] <= _MOST_PRODUCTS
    )


@contrived("cumsum(x, dim)", when=is_short_scan)
def cumsum_as_masked_sum(x: Code, dim: Code) -> str:
    """A running sum is a sum under a triangular mask."""
    return f"""
        steps = {positions(x, f"{dim}")}
        terms = {x}.movedim({dim}, -1).unsqueeze(-2)
        torch.where(steps <= steps[:, None], terms, 0).sum(-1).movedim(-1, {dim})
    """


@rule("layer_norm(x, shape, weight, bias, eps)", when=normalizes_last_axis)
def expand_layer_norm(x: Code, weight: Code, bias: Code, eps: Code) -> str:
    """layer_norm x = (x - mean x) / √(var x + ε)"""
    return f"""
        variance, mean = torch.var_mean({x}, -1, correction=0, keepdim=True)
        ({x} - mean) * (variance + {eps}).rsqrt(){times(weight)}{plus(bias)}
    """


@rule(
    "rms_norm(x, shape, weight, eps)",
    when=lambda it, x, shape, eps: normalizes_last_axis(it, x, shape) and eps.literal is not None,
)
def expand_rms_norm(x: Code, weight: Code, eps: Code) -> str:
    """rms_norm x = x / √(mean x² + ε)"""
    return f"{x} * ({x}.square().mean(-1, keepdim=True) + {eps}).rsqrt(){times(weight)}"
