"""The emitter for torch, and its spellings of the element-wise operators."""

from typing import Any

from tensorhunt.compilers.emitter import Emitter
from tensorhunt.compilers.shared_spellings import infinity_test, scale_and_zero_point, unary
from tensorhunt.compilers.spelling import Library, Site, call
from tensorhunt.graphs.tensors import FLOATS, limits


class Torch(Library):
    """The syntax of torch, in which most functions are written as methods of the tensor."""

    module, nn = "torch", "F"
    tensor, cast = "torch.tensor({}, dtype=torch.{})", "{}.to(torch.{})"
    blockwise = "{}.repeat_interleave({block}, {axis}).narrow({axis}, 0, {size})"
    int_by_number = int_by_tensor = 'torch.div({}, {}, rounding_mode="trunc")'
    renamed = {"concatenate": "cat", "mod": "remainder", "transpose": "permute"}
    renamed |= {"keepdims": "keepdim", "max": "amax", "min": "amin"}

    def apply(self, function: str, x: str, *args: Any, **keywords: Any) -> str:
        return call(f"{x}.{self.name(function)}", *args, **keywords)

    def reduce(self, site: Site, function: str, x: str) -> str:
        if not site.axes:  # torch would take that to mean all axes
            return x
        dtype = accumulator(site) if function == "sum" else None
        return self.apply(function, x, site.axes, keepdim=site.flag("keepdims"), dtype=dtype)


TORCH = Emitter(Torch())
TORCH.add(
    BitShift=lambda site: site.joined(" << " if site["direction"] == "LEFT" else " >> "),
    CastLike="{0}.to({1}.dtype)",
    Erf=unary,
    Gelu='F.gelu({0}, approximate="{approximate}")',
    HardSigmoid="({alpha} * {0} + {beta}).clamp(0, 1)",
    HardSwish="F.hardswish({0})",
    Identity="{0}.clone()",
    IsInf=lambda site: f"{infinity_test(site)}.bool()",
    Relu=unary,
    Sigmoid=unary,
    Softsign="F.softsign({0})",
    ThresholdedRelu="F.threshold({0}, {alpha}, 0)",
)


def accumulator(site: Site) -> str | None:
    """Return the dtype to pass to a sum of integers, which torch would widen to int64."""
    return None if site.type.dtype in FLOATS else f"torch.{site.type.dtype}"


@TORCH.spells("Sub")
def subtract(site: Site) -> str:
    """Write `0 - x` as the negation that torch users write. ONNX has no unsigned Neg."""
    negates = site.scalar(0) == 0 and site.type_of(1) == site.result
    return f"torch.neg({site.arg(1)})" if negates else site.joined(" - ")


@TORCH.spells("Clip")
def clip(site: Site) -> str:
    if not any(site.args[1:]):
        return f"{site.x}.clone()"
    return call(f"{site.x}.clamp", min=site.arg(1), max=site.arg(2))


@TORCH.spells("Dropout")
def dropout(site: Site) -> str:
    return site.outputs(f"F.dropout({site.x}, training=False)", f"torch.ones_like({site.x}).bool()")


@TORCH.spells("QuantizeLinear")
def quantize(site: Site) -> str:
    scale, zero = scale_and_zero_point(site)
    levels = f"({site.x}.to({site.arg(1)}.dtype) / {scale}).round().float()"
    shifted = f"({levels} + {zero})" if zero else levels
    return f"{shifted}.clamp{limits(site.result.dtype)}.to(torch.{site.result.dtype})"


@TORCH.spells("DequantizeLinear")
def dequantize(site: Site) -> str:
    scale, zero = scale_and_zero_point(site)
    levels = f"({site.x}.int() - {zero}.int())" if zero else site.x
    dtype = f"torch.{site.result.dtype}"
    return f"{levels}.to({dtype}) * {scale}.to({dtype})"
