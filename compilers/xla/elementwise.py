"""The table of jax spellings, and its element-wise entries."""

from compilers.spelling import Site, Spellings, call
from graphs.tensors import FLOATS

JAX = Spellings(lambda data, dtype: f'jnp.array({data}, "{dtype}")')

JAX.templates(
    Abs="jnp.abs({0})",
    Acos="jnp.arccos({0})",
    Add="{0} + {1}",
    And="{0} & {1}",
    Asin="jnp.arcsin({0})",
    Atan="jnp.arctan({0})",
    Cast='{0}.astype("{to}")',
    Ceil="jnp.ceil({0})",
    Cos="jnp.cos({0})",
    Equal="{0} == {1}",
    Erf="lax.erf({0})",
    Exp="jnp.exp({0})",
    Floor="jnp.floor({0})",
    Greater="{0} > {1}",
    GreaterOrEqual="{0} >= {1}",
    Identity="jnp.copy({0})",
    LeakyRelu="jax.nn.leaky_relu({0}, {alpha})",
    Less="{0} < {1}",
    LessOrEqual="{0} <= {1}",
    Log="jnp.log({0})",
    Mul="{0} * {1}",
    Neg="-{0}",
    Not="~{0}",
    Or="{0} | {1}",
    PRelu="jnp.where({0} < 0, {0} * {1}, {0})",
    Reciprocal="jnp.reciprocal({0})",
    Relu="jax.nn.relu({0})",
    Round="jnp.round({0})",
    Sigmoid="jax.nn.sigmoid({0})",
    Sign="jnp.sign({0})",
    Sin="jnp.sin({0})",
    Sqrt="jnp.sqrt({0})",
    Sub="{0} - {1}",
    Tan="jnp.tan({0})",
    Tanh="jnp.tanh({0})",
    Where="jnp.where({0}, {1}, {2})",
    Xor="{0} ^ {1}",
)
JAX.folds(Max="jnp.maximum({}, {})", Min="jnp.minimum({}, {})")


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
