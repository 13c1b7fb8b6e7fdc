"""The table of torch spellings, and its element-wise entries."""

from compilers.spelling import Site, Spellings, call
from graphs.tensors import FLOATS

TORCH = Spellings(lambda data, dtype: f"torch.tensor({data}, dtype=torch.{dtype})")

TORCH.templates(
    Abs="{0}.abs()",
    Acos="{0}.acos()",
    Add="{0} + {1}",
    And="{0} & {1}",
    Asin="{0}.asin()",
    Atan="{0}.atan()",
    Cast="{0}.to(torch.{to})",
    Ceil="{0}.ceil()",
    Cos="{0}.cos()",
    Equal="{0} == {1}",
    Erf="{0}.erf()",
    Exp="{0}.exp()",
    Floor="{0}.floor()",
    Greater="{0} > {1}",
    GreaterOrEqual="{0} >= {1}",
    Identity="{0}.clone()",
    LeakyRelu="F.leaky_relu({0}, {alpha})",
    Less="{0} < {1}",
    LessOrEqual="{0} <= {1}",
    Log="{0}.log()",
    Mul="{0} * {1}",
    Neg="-{0}",
    Not="~{0}",
    Or="{0} | {1}",
    PRelu="torch.where({0} < 0, {0} * {1}, {0})",
    Reciprocal="{0}.reciprocal()",
    Relu="{0}.relu()",
    Round="{0}.round()",
    Sigmoid="{0}.sigmoid()",
    Sign="{0}.sign()",
    Sin="{0}.sin()",
    Sqrt="{0}.sqrt()",
    Sub="{0} - {1}",
    Tan="{0}.tan()",
    Tanh="{0}.tanh()",
    Where="torch.where({0}, {1}, {2})",
    Xor="{0} ^ {1}",
)
TORCH.folds(Max="torch.maximum({}, {})", Min="torch.minimum({}, {})")


def quotient(a: object, b: object, dtype: str) -> str:
    return f"{a} / {b}" if dtype in FLOATS else f'torch.div({a}, {b}, rounding_mode="trunc")'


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
