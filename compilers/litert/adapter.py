"""Declare LiteRT, with its converter for PyTorch, as a compiler of functions."""

from pathlib import Path
from random import Random
from typing import Any

from tensorhunt.compilers.adapter import MessageRule
from tensorhunt.compilers.export.family import EXPORT_STAGES, ExportFamily
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.inductor.own_code import with_pytorch
from tensorhunt.compilers.iree.adapter import MLIR_RULES
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.trial import Target
from tensorhunt.runner.sites import OwnCode

_SHIPPING = """\
converted = litert_torch.convert(copy.deepcopy(model), tuple(inputs()), enable_x64={enable_x64})


def shipped(*arguments):
    tensors = [x.detach().contiguous() for x in tree_leaves(arguments) if torch.is_tensor(x)]
{call}
"""
_CALL = """\
    return [torch.as_tensor(x) for x in tree_leaves(converted(*tensors))]
"""
_NARROWED_CALL = """\
    tensors = [x.int() if x.dtype == torch.int64 else x for x in tensors]
    pairs = zip(map(torch.as_tensor, tree_leaves(converted(*tensors))), model(*arguments))
    return [x.long() if (x.dtype, y.dtype) == (torch.int32, torch.int64) else x for x, y in pairs]
"""


class LiteRt(ExportFamily):
    """Converts an exported function to a `.tflite` model, and runs that in LiteRT's interpreter."""

    module = "litert_torch"
    requirement = "litert-torch==0.10.0"
    needs_own_environment = True  # its pins conflict with ours
    partners = ("torch", "ai_edge_litert")
    devices = ("cpu",)
    backend = f"{__package__}.backend.compiling:LiteRtBackend"
    stages = (*EXPORT_STAGES, "converter", "xnnpack")
    options = {"enable_x64": (False, True), **ExportFamily.options}
    aims = f"{__package__}.backend.compiling:litert_aims"
    settings = {"LITERT_TORCH_SHOW_PROGRESS": "0"}
    own_code = with_pytorch(
        OwnCode("litert_torch/", relays=r"litert_torch/(_convert/(litert_converter|core)|model)")
    )
    native_stages = ("xnnpack",)
    script_imports = "import litert_torch\n"
    approximates = True
    refusals = (
        *ExportFamily.refusals,
        Refusal(
            "the converter has no lowering for an operator",
            ("RuntimeError",),
            module=r"litert_torch\.backend\.export",
            message=r"\ALowering not found",
        ),
        Refusal(
            "a size depends on data, and its lowerings are traced by JAX",
            ("ConcretizationTypeError",),
            message=r"size argument of jnp\.nonzero",
        ),
        Refusal(
            "no built-in operator takes an operation with these dtypes",
            ("ValueError",),
            module=r"litert_torch\._convert",
            message=r"error: failed to legalize operation '(tfl|stablehlo|mhlo|chlo)\."
            r"|Some ops are not supported by the native",
        ),
        Refusal(
            "the interpreter lacks a kernel, or one says that it lacks a dtype or a mode",
            ("RuntimeError",),
            module=r"ai_edge_litert\.interpreter",
            message=r"(?i)Didn't find op|unresolved custom op|not (currently )?supported"
            r"|unsupported|\bonly .*support",
        ),
    )
    message_rules = (*MLIR_RULES, MessageRule("headline", 25, "Failed to run converter passes: "))
    test_style = "unittest"
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/google-ai-edge/litert-torch/issues"

    def shipping(self, trial: FunctionTrial, stage: str) -> str:
        is_wide = self.option(trial, "enable_x64")
        return _SHIPPING.format(enable_x64=is_wide, call=_CALL if is_wide else _NARROWED_CALL)

    def batch_options(self, target: Target, rng: Random) -> dict[str, Any]:
        """Leave every size static, since most lowerings fail on a dynamic one."""
        return {}

    def is_narrow(self, name: str) -> bool:
        return name.startswith("decomposition of ")
