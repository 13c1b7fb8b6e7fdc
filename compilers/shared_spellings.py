"""The spellings that torch and jax have in common. Every emitter starts with them."""

import math
from collections.abc import Mapping
from functools import partial, reduce

from tensorhunt.compilers.spelling import Site, Spelling, call
from tensorhunt.graphs.operators.quantization import parameter_shape
from tensorhunt.graphs.operators.shapes import block_plan
from tensorhunt.graphs.tensors import FLOATS


def unary(site: Site) -> str:
    """Spell an operator as the function that has its name in lower case."""
    return site.library.apply(site.node.op.lower(), site.x)


def infinity_test(site: Site) -> str:
    """Spell IsInf, except for the conversion to bool."""
    tests = [["zeros_like", "isposinf"], ["isneginf", "isinf"]]
    test = tests[bool(site["detect_negative"])][bool(site["detect_positive"])]
    return f"{site.library.module}.{test}({site.x})"


def scale_and_zero_point(site: Site) -> tuple[str, str | None]:
    """Write a quantization's parameters so that they broadcast against the tensor."""
    return _lined_up(site, 1), _lined_up(site, 2) if site.arg(2) else None


def _lined_up(site: Site, position: int) -> str:
    name, shape, axis, block = site.arg(position), site.type.shape, site["axis"], site["block_size"]
    if block:
        return site.library.blockwise.format(name, axis=axis, block=block, size=shape[axis])
    return f"{name}.reshape({parameter_shape(shape, site.type_of(position).shape, axis, block)})"


def gemm_factors(site: Site) -> tuple[str, str]:
    a = f"{site.x}.mT" if site["transA"] and site.type.rank > 1 else site.x
    b = f"{site.arg(1)}.mT" if site["transB"] and site.type_of(1).rank > 1 else str(site.arg(1))
    return a, b


def gemm(site: Site) -> str:
    alpha, beta = ("" if site[key] == 1 else f" * {site[key]}" for key in ("alpha", "beta"))
    product = " @ ".join(gemm_factors(site)) + alpha
    return f"{product} + {site.arg(2)}{beta}" if site.arg(2) else product


def _reduce_sum(site: Site, before: str = "", after: str = "") -> str:
    """Spell a sum over the site's axes, with optional element-wise functions before and after."""
    library = site.library
    total = library.reduce(site, "sum", library.apply(before, site.x) if before else site.x)
    return library.apply(after, total) if after else total


def _reduce_mean(site: Site) -> str:
    if site.type.dtype in FLOATS:
        return site.library.reduce(site, "mean", site.x)
    count = math.prod(site.type.shape[axis] for axis in site.axes)
    return site.library.int_by_number.format(_reduce_sum(site), max(count, 1), site.type.dtype)


def _reduce_extreme(site: Site) -> str:
    if any(site.type.shape[axis] == 0 for axis in site.axes):
        site.decline(f"{site.library.module} has no maximum or minimum over an empty axis")
    return site.library.reduce(site, site.node.op.removeprefix("Reduce").lower(), site.x)


def _arg_extreme(site: Site) -> str:
    library, axis, last = site.library, site["axis"], site["select_last_index"]
    x = library.apply("flip", site.x, axis) if last else site.x
    keepdims = {library.name("keepdims"): site.flag("keepdims")}
    found = library.apply(site.node.op.lower(), x, axis, **keepdims)
    return f"{site.type.shape[axis] - 1} - {found}" if last else found


def _global_pool(site: Site, function: str) -> str:
    name, axes = site.library.name, tuple(range(2, site.type.rank))
    return f"{site.x}.{name(function)}({axes}, {name('keepdims')}=True)"


def _function(site: Site, name: str, *args: object) -> str:
    return call(f"{site.library.module}.{site.library.name(name)}", *args)


def _divide(site: Site) -> str:
    template = "{} / {}" if site.type.dtype in FLOATS else site.library.int_by_tensor
    return template.format(*site.args)


def _power(site: Site) -> str:
    exponent, dtype = site.arg(1), site.type.dtype
    if site.type_of(1).dtype != dtype:
        exponent = site.library.cast.format(exponent, dtype)
    return f"{site.x} ** {exponent}"


def _triangle(site: Site) -> str:
    return site.library.apply("triu" if site["upper"] else "tril", site.x, site["k"])


def _shape(site: Site) -> str:
    return site.library.tensor.format(f"{site.x}.shape[{site['start']}:{site['end']}]", "int64")


def _move_blocks(site: Site) -> str:
    split, perm, result = block_plan(site.node.op, site.type.shape, site["blocksize"], site["mode"])
    transpose = site.library.name("transpose")
    return f"{site.x}.reshape({split}).{transpose}({perm}).reshape({result})"


SHARED_SPELLINGS: Mapping[str, Spelling | str] = {
    **dict.fromkeys(("Abs", "Ceil", "Floor", "IsNaN", "Reciprocal", "Round", "Sign"), unary),
    **dict.fromkeys(("Cos", "Cosh", "Exp", "Log", "Sin", "Sinh", "Sqrt", "Tan", "Tanh"), unary),
    **dict.fromkeys(("Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh"), unary),
    **dict.fromkeys(("And", "BitwiseAnd"), "{0} & {1}"),
    **dict.fromkeys(("Not", "BitwiseNot"), "~{0}"),
    **dict.fromkeys(("Or", "BitwiseOr"), "{0} | {1}"),
    **dict.fromkeys(("Xor", "BitwiseXor"), "{0} ^ {1}"),
    **dict.fromkeys(("Flatten", "Reshape"), "{0}.reshape({result.shape})"),
    **dict.fromkeys(("ArgMax", "ArgMin"), _arg_extreme),
    **dict.fromkeys(("ReduceMax", "ReduceMin"), _reduce_extreme),
    **dict.fromkeys(("DepthToSpace", "SpaceToDepth"), _move_blocks),
    "Add": "{0} + {1}",
    "Cast": lambda site: site.library.cast.format(site.x, site["to"]),
    "Celu": "{lib.nn}.celu({0}, {alpha})",
    "Concat": lambda site: _function(site, "concatenate", f"[{site.joined()}]", site["axis"]),
    "Div": _divide,
    "Elu": "{lib.nn}.elu({0}, {alpha})",
    "Equal": "{0} == {1}",
    "Gemm": gemm,
    "GlobalAveragePool": partial(_global_pool, function="mean"),
    "GlobalMaxPool": partial(_global_pool, function="max"),
    "Greater": "{0} > {1}",
    "GreaterOrEqual": "{0} >= {1}",
    "LeakyRelu": "{lib.nn}.leaky_relu({0}, {alpha})",
    "Less": "{0} < {1}",
    "LessOrEqual": "{0} <= {1}",
    "MatMul": "{0} @ {1}",
    "Max": lambda site: reduce(partial(_function, site, "maximum"), site.args[1:], site.x),
    "Mean": lambda site: f"({site.joined(' + ')}) / {len(site.args)}",
    "Min": lambda site: reduce(partial(_function, site, "minimum"), site.args[1:], site.x),
    "Mish": "{lib.nn}.mish({0})",
    "Mod": lambda site: _function(site, "fmod" if site["fmod"] else "mod", *site.args),
    "Mul": "{0} * {1}",
    "Neg": "-{0}",
    "Pow": _power,
    "PRelu": "{lib.module}.where({0} < 0, {0} * {1}, {0})",
    "ReduceL1": partial(_reduce_sum, before="abs"),
    "ReduceL2": partial(_reduce_sum, before="square", after="sqrt"),
    "ReduceLogSum": partial(_reduce_sum, after="log"),
    "ReduceLogSumExp": lambda site: site.library.reduce(site, "logsumexp", site.x),
    "ReduceMean": _reduce_mean,
    "ReduceSum": _reduce_sum,
    "ReduceSumSquare": partial(_reduce_sum, before="square"),
    "Selu": "{gamma} * {lib.nn}.elu({0}, {alpha})",
    "Shape": _shape,
    "Shrink": "{lib.module}.where({0} < -{lambd}, {0} + {bias}, "
    "{lib.module}.where({0} > {lambd}, {0} - {bias}, 0))",
    "Softplus": "{lib.nn}.softplus({0})",
    "Sum": lambda site: site.joined(" + "),
    "Trilu": _triangle,
    "Where": "{lib.module}.where({0}, {1}, {2})",
}
