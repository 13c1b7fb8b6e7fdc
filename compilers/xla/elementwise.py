"""The table of jax spellings, and its element-wise entries."""

from compilers.spelling import Site, Spellings, call
from graphs.operators.quantization import parameter_shape
from graphs.tensors import FLOATS, limits

JAX = Spellings(lambda data, dtype: f'jnp.array({data}, "{dtype}")')

JAX.templates(
    Abs="jnp.abs({0})",
    Acos="jnp.arccos({0})",
    Acosh="jnp.arccosh({0})",
    Add="{0} + {1}",
    And="{0} & {1}",
    Asin="jnp.arcsin({0})",
    Asinh="jnp.arcsinh({0})",
    Atan="jnp.arctan({0})",
    Atanh="jnp.arctanh({0})",
    BitwiseAnd="{0} & {1}",
    BitwiseNot="~{0}",
    BitwiseOr="{0} | {1}",
    BitwiseXor="{0} ^ {1}",
    Cast='{0}.astype("{to}")',
    CastLike="{0}.astype({1}.dtype)",
    Ceil="jnp.ceil({0})",
    Celu="jax.nn.celu({0}, {alpha})",
    Cos="jnp.cos({0})",
    Cosh="jnp.cosh({0})",
    Elu="jax.nn.elu({0}, {alpha})",
    Equal="{0} == {1}",
    Erf="lax.erf({0})",
    Exp="jnp.exp({0})",
    Floor="jnp.floor({0})",
    Greater="{0} > {1}",
    GreaterOrEqual="{0} >= {1}",
    HardSigmoid="jnp.clip({alpha} * {0} + {beta}, 0, 1)",
    HardSwish="jax.nn.hard_swish({0})",
    Identity="jnp.copy({0})",
    IsNaN="jnp.isnan({0})",
    LeakyRelu="jax.nn.leaky_relu({0}, {alpha})",
    Less="{0} < {1}",
    LessOrEqual="{0} <= {1}",
    Log="jnp.log({0})",
    Mish="jax.nn.mish({0})",
    Mul="{0} * {1}",
    Neg="-{0}",
    Not="~{0}",
    Or="{0} | {1}",
    PRelu="jnp.where({0} < 0, {0} * {1}, {0})",
    Reciprocal="jnp.reciprocal({0})",
    Relu="jax.nn.relu({0})",
    Round="jnp.round({0})",
    Selu="{gamma} * jax.nn.elu({0}, {alpha})",
    Shrink="jnp.where({0} < -{lambd}, {0} + {bias}, jnp.where({0} > {lambd}, {0} - {bias}, 0))",
    Sigmoid="jax.nn.sigmoid({0})",
    Sign="jnp.sign({0})",
    Sin="jnp.sin({0})",
    Sinh="jnp.sinh({0})",
    Softplus="jax.nn.softplus({0})",
    Softsign="jax.nn.soft_sign({0})",
    Sqrt="jnp.sqrt({0})",
    Sub="{0} - {1}",
    Tan="jnp.tan({0})",
    Tanh="jnp.tanh({0})",
    ThresholdedRelu="jnp.where({0} > {alpha}, {0}, 0)",
    Where="jnp.where({0}, {1}, {2})",
    Xor="{0} ^ {1}",
)
JAX.folds(Max="jnp.maximum({}, {})", Min="jnp.minimum({}, {})", Sum="{} + {}")


@JAX.of("Div")
def divide(site: Site) -> str:
    a, b = site.args
    return (
        f"{a} / {b}" if site.type.dtype in FLOATS else f"lax.div(*jnp.broadcast_arrays({a}, {b}))"
    )


@JAX.of("Pow")
def power(site: Site) -> str:
    dtype = site.type.dtype
    converted = "" if site.type_of(1).dtype == dtype else f'.astype("{dtype}")'
    return f"{site.x} ** {site.arg(1)}{converted}"


@JAX.of("Clip")
def clip(site: Site) -> str:
    return call("jnp.clip", site.x, min=site.arg(1), max=site.arg(2))


@JAX.of("Gelu")
def gelu(site: Site) -> str:
    return call("jax.nn.gelu", site.x, approximate=site["approximate"] == "tanh")


@JAX.of("Mean")
def mean(site: Site) -> str:
    return f"({' + '.join(map(str, site.args))}) / {len(site.args)}"


@JAX.of("Mod")
def mod(site: Site) -> str:
    return call("jnp.fmod" if site["fmod"] else "jnp.mod", *site.args)


@JAX.of("BitShift")
def bit_shift(site: Site) -> str:
    return call(f"jnp.{site['direction'].lower()}_shift", *site.args)


@JAX.of("IsInf")
def is_inf(site: Site) -> str:
    tests = [["zeros_like", "isposinf"], ["isneginf", "isinf"]]
    test = tests[bool(site["detect_negative"])][bool(site["detect_positive"])]
    return f"jnp.{test}({site.x}).astype(bool)"


@JAX.of("Dropout")
def dropout(site: Site) -> str:
    return site.first(site.x, f"jnp.ones_like({site.x}, bool)")


def _parameter(site: Site, position: int) -> str:
    """A scale or a zero point, lined up with the tensor."""
    name, shape, axis, block = site.arg(position), site.type.shape, site["axis"], site["block_size"]
    if block:
        return f"jnp.take({name}, jnp.arange({shape[axis]}) // {block}, {axis})"
    return f"{name}.reshape({parameter_shape(shape, site.type_of(position).shape, axis, block)})"


@JAX.of("QuantizeLinear")
def quantize(site: Site) -> str:
    levels = (
        f'jnp.round({site.x}.astype({site.arg(1)}.dtype) / {_parameter(site, 1)}).astype("float32")'
    )
    shifted = f"{levels} + {_parameter(site, 2)}" if site.arg(2) else levels
    return call("jnp.clip", shifted, *limits(site.result.dtype)) + f'.astype("{site.result.dtype}")'


@JAX.of("DequantizeLinear")
def dequantize(site: Site) -> str:
    levels = f'({site.x}.astype("int32") - {_parameter(site, 2)})' if site.arg(2) else site.x
    converted = f'.astype("{site.result.dtype}")'
    return f"{levels}{converted} * {_parameter(site, 1)}{converted}"
