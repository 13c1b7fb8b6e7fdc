"""The emitter for jax, and its spellings of the element-wise operators."""

from tensorhunt.compilers.emitter import Emitter
from tensorhunt.compilers.shared_spellings import infinity_test, scale_and_zero_point
from tensorhunt.compilers.spelling import Library, Site, call
from tensorhunt.graphs.tensors import FLOATS, limits


class Jax(Library):
    """The syntax of jax, which follows NumPy's."""

    module, nn = "jnp", "jax.nn"
    tensor, cast = 'jnp.array({}, "{}")', '{}.astype("{}")'
    blockwise = "jnp.take({}, jnp.arange({size}) // {block}, {axis})"
    int_by_tensor = "lax.div(*jnp.broadcast_arrays({}, {}))"
    int_by_number = 'lax.div({}, jnp.array({}, "{}"))'
    renamed = {f"a{name}": f"arc{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh")}

    def reduce(self, site: Site, function: str, x: str) -> str:
        widens = function in ("sum", "prod") and site.type.dtype not in FLOATS  # to 64 bits
        dtype = f'"{site.type.dtype}"' if widens else None
        name = "jax.nn.logsumexp" if function == "logsumexp" else f"jnp.{function}"
        return call(name, x, site.axes, dtype=dtype, keepdims=site.flag("keepdims"))


JAX = Emitter(Jax())
JAX.add(
    BitShift=lambda site: call(f"jnp.{site['direction'].lower()}_shift", *site.args),
    CastLike="{0}.astype({1}.dtype)",
    Clip=lambda site: call("jnp.clip", site.x, min=site.arg(1), max=site.arg(2)),
    Dropout=lambda site: site.outputs(site.x, f"jnp.ones_like({site.x}, bool)"),
    Erf="lax.erf({0})",
    Gelu=lambda site: call("jax.nn.gelu", site.x, approximate=site["approximate"] == "tanh"),
    HardSigmoid="jnp.clip({alpha} * {0} + {beta}, 0, 1)",
    HardSwish="jax.nn.hard_swish({0})",
    Identity="jnp.copy({0})",
    IsInf=lambda site: f"{infinity_test(site)}.astype(bool)",
    Relu="jax.nn.relu({0})",
    Sigmoid="jax.nn.sigmoid({0})",
    Softsign="jax.nn.soft_sign({0})",
    Sub="{0} - {1}",
    ThresholdedRelu="jnp.where({0} > {alpha}, {0}, 0)",
)


@JAX.spells("QuantizeLinear")
def quantize(site: Site) -> str:
    scale, zero = scale_and_zero_point(site)
    scaled = f"{site.x}.astype({site.arg(1)}.dtype) / {scale}"
    levels = f'jnp.round({scaled}).astype("float32")'
    shifted = f"{levels} + {zero}" if zero else levels
    return call("jnp.clip", shifted, *limits(site.result.dtype)) + f'.astype("{site.result.dtype}")'


@JAX.spells("DequantizeLinear")
def dequantize(site: Site) -> str:
    scale, zero = scale_and_zero_point(site)
    levels = f'({site.x}.astype("int32") - {zero})' if zero else site.x
    converted = f'.astype("{site.result.dtype}")'
    return f"{levels}{converted} * {scale}{converted}"
