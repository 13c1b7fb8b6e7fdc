"""The table of torch spellings, and its element-wise entries."""

from compilers.spelling import Site, Spellings, call
from graphs.operators.quantization import parameter_shape
from graphs.tensors import FLOATS, limits

TORCH = Spellings(lambda data, dtype: f"torch.tensor({data}, dtype=torch.{dtype})")

TORCH.templates(
    Abs="{0}.abs()",
    Acos="{0}.acos()",
    Acosh="{0}.acosh()",
    Add="{0} + {1}",
    And="{0} & {1}",
    Asin="{0}.asin()",
    Asinh="{0}.asinh()",
    Atan="{0}.atan()",
    Atanh="{0}.atanh()",
    BitwiseAnd="{0} & {1}",
    BitwiseNot="~{0}",
    BitwiseOr="{0} | {1}",
    BitwiseXor="{0} ^ {1}",
    Cast="{0}.to(torch.{to})",
    CastLike="{0}.to({1}.dtype)",
    Ceil="{0}.ceil()",
    Celu="F.celu({0}, {alpha})",
    Cos="{0}.cos()",
    Cosh="{0}.cosh()",
    Elu="F.elu({0}, {alpha})",
    Equal="{0} == {1}",
    Erf="{0}.erf()",
    Exp="{0}.exp()",
    Floor="{0}.floor()",
    Gelu='F.gelu({0}, approximate="{approximate}")',
    Greater="{0} > {1}",
    GreaterOrEqual="{0} >= {1}",
    HardSigmoid="({alpha} * {0} + {beta}).clamp(0, 1)",
    HardSwish="F.hardswish({0})",
    Identity="{0}.clone()",
    IsNaN="{0}.isnan()",
    LeakyRelu="F.leaky_relu({0}, {alpha})",
    Less="{0} < {1}",
    LessOrEqual="{0} <= {1}",
    Log="{0}.log()",
    Mish="F.mish({0})",
    Mul="{0} * {1}",
    Neg="-{0}",
    Not="~{0}",
    Or="{0} | {1}",
    PRelu="torch.where({0} < 0, {0} * {1}, {0})",
    Reciprocal="{0}.reciprocal()",
    Relu="{0}.relu()",
    Round="{0}.round()",
    Selu="{gamma} * F.elu({0}, {alpha})",
    Shrink="torch.where({0} < -{lambd}, {0} + {bias}, torch.where({0} > {lambd}, {0} - {bias}, 0))",
    Sigmoid="{0}.sigmoid()",
    Sign="{0}.sign()",
    Sin="{0}.sin()",
    Sinh="{0}.sinh()",
    Softplus="F.softplus({0})",
    Softsign="F.softsign({0})",
    Sqrt="{0}.sqrt()",
    Tan="{0}.tan()",
    Tanh="{0}.tanh()",
    ThresholdedRelu="F.threshold({0}, {alpha}, 0)",
    Where="torch.where({0}, {1}, {2})",
    Xor="{0} ^ {1}",
)
TORCH.folds(Max="torch.maximum({}, {})", Min="torch.minimum({}, {})", Sum="{} + {}")


def quotient(a: object, b: object, dtype: str) -> str:
    return f"{a} / {b}" if dtype in FLOATS else f'torch.div({a}, {b}, rounding_mode="trunc")'


@TORCH.of("Sub")
def subtract(site: Site) -> str:
    """ONNX has no Neg for unsigned types, so `0 - x` is how it says what torch users write."""
    negates = site.number(0) == 0 and site.type_of(1) == site.result
    return f"torch.neg({site.arg(1)})" if negates else f"{site.x} - {site.arg(1)}"


@TORCH.of("Div")
def divide(site: Site) -> str:
    return quotient(site.x, site.arg(1), site.type.dtype)


@TORCH.of("Pow")
def power(site: Site) -> str:
    dtype = site.type.dtype
    converted = "" if site.type_of(1).dtype == dtype else f".to(torch.{dtype})"
    return f"{site.x} ** {site.arg(1)}{converted}"


@TORCH.of("Clip")
def clip(site: Site) -> str:
    if not any(site.args[1:]):
        return f"{site.x}.clone()"
    return call(f"{site.x}.clamp", min=site.arg(1), max=site.arg(2))


@TORCH.of("Mean")
def mean(site: Site) -> str:
    return f"({' + '.join(map(str, site.args))}) / {len(site.args)}"


@TORCH.of("Mod")
def mod(site: Site) -> str:
    return call("torch.fmod" if site["fmod"] else "torch.remainder", *site.args)


@TORCH.of("BitShift")
def bit_shift(site: Site) -> str:
    return f"{site.x} {'<<' if site['direction'] == 'LEFT' else '>>'} {site.arg(1)}"


@TORCH.of("IsInf")
def is_inf(site: Site) -> str:
    tests = [["zeros_like", "isposinf"], ["isneginf", "isinf"]]
    test = tests[bool(site["detect_negative"])][bool(site["detect_positive"])]
    return f"torch.{test}({site.x}).bool()"


@TORCH.of("Dropout")
def dropout(site: Site) -> str:
    return site.first(f"F.dropout({site.x}, training=False)", f"torch.ones_like({site.x}).bool()")


def _parameter(site: Site, position: int) -> str:
    """A scale or a zero point, lined up with the tensor."""
    name, shape, axis, block = site.arg(position), site.type.shape, site["axis"], site["block_size"]
    if block:
        return f"{name}.repeat_interleave({block}, {axis}).narrow({axis}, 0, {shape[axis]})"
    return f"{name}.reshape({parameter_shape(shape, site.type_of(position).shape, axis, block)})"


@TORCH.of("QuantizeLinear")
def quantize(site: Site) -> str:
    levels = f"({site.x}.to({site.arg(1)}.dtype) / {_parameter(site, 1)}).round().float()"
    shifted = f"({levels} + {_parameter(site, 2)})" if site.arg(2) else levels
    return f"{shifted}.clamp{limits(site.result.dtype)}.to(torch.{site.result.dtype})"


@TORCH.of("DequantizeLinear")
def dequantize(site: Site) -> str:
    levels = f"({site.x}.int() - {_parameter(site, 2)}.int())" if site.arg(2) else site.x
    dtype = f"torch.{site.result.dtype}"
    return f"{levels}.to({dtype}) * {_parameter(site, 1)}.to({dtype})"
