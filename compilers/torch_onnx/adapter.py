"""Declare PyTorch's exporter to ONNX, with ONNX Runtime after it, as a compiler of functions."""

from typing import Any

from tensorhunt.compilers.adapter import MessageRule
from tensorhunt.compilers.export.adapter import TorchExport
from tensorhunt.compilers.export.family import EXPORT_STAGES, ExportFamily
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.function.tasks import ExportProduct
from tensorhunt.compilers.inductor.own_code import with_pytorch
from tensorhunt.compilers.onnx_optimizers.adapter import OnnxScript
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.tracing import Trace
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.runner.tasks import Product

_LINKS = {"optimizer": "onnxscript", "runtime": "onnxruntime"}
_SHIPPING = """\
exported = torch.onnx.export(program{optimize})
onnx.checker.check_model(exported.model_proto, full_check=True)


def shipped(*arguments):
    return exported(*(x.contiguous() for x in tree_leaves(arguments) if torch.is_tensor(x)))

"""


class TorchOnnx(ExportFamily):
    """Exports a function with `torch.onnx.export`, checks the model, and runs it."""

    module = "torch"
    requirement = "torch onnxscript onnxruntime"
    partners = needs = ("onnxscript", "onnx", "onnxruntime")
    devices = ("cpu",)
    backend = f"{__package__}.backend.compiling:TorchOnnxBackend"
    stages = (*EXPORT_STAGES, "translation", *_LINKS)
    aims = f"{__package__}.backend.compiling:onnx_aims"
    own_code = with_pytorch(OnnxScript.own_code)
    native_stages = ("runtime",)
    sites_in_messages = OnnxScript.sites_in_messages
    script_imports = "import onnx\n"
    approximates = True
    settings = OnnxScript.settings
    refusals = (
        *ExportFamily.refusals,
        Refusal("the exporter has no converter for an operator", ("DispatchError",)),
        Refusal(
            "a converter says that it lacks a mode",
            ("AssertionError", "ValueError", "RuntimeError"),
            module=r"onnxscript\.function_libs\.torch_lib\.ops",
            message=r"(?i)not (yet )?(implemented|supported)|unsupported|cannot be set at the same",
            is_explicit=True,
        ),
        Refusal("ONNX Runtime has no kernel for a node", ("NotImplemented",)),
        Refusal(
            "a kernel of ONNX Runtime says that it lacks a dtype or a mode",
            ("RuntimeException", "Fail", "InvalidArgument"),
            module="onnxruntime",
            message=f"(?i){OnnxScript.declining.pattern}",
        ),
    )
    message_rules = (
        *OnnxScript.message_rules,
        # A converter's signature lists sets, whose order changes from process to process.
        MessageRule("headline", 25, r"\. Signature: \S*::(\w+)\(.*", r" to \1"),
    )
    test_style = TorchExport.test_style
    issue_template, tracker = TorchExport.issue_template, TorchExport.tracker

    def shipping(self, trial: FunctionTrial, stage: str) -> str:
        return _SHIPPING.format(optimize=", optimize=False" * (stage == "translation"))

    def product(self, trial: Trial[Any]) -> Program[Product] | None:
        is_made = trial.choices.stage not in EXPORT_STAGES
        return self.on_case(trial, ExportProduct(self.compilation(trial))) if is_made else None

    def link(self, stage: str) -> str:
        return _LINKS.get(stage) or super().link(stage)

    def candidates(self, trial: FunctionTrial, trace: Trace, stage: str) -> list[list[str]]:
        converters = [name for name in dict.fromkeys(trace.passes) if name.startswith("converter")]
        others = [name for name in dict.fromkeys(trace.passes) if name not in converters]
        of_optimizer = [name for name in others if not name.startswith("decomposition")]
        narrow = list(filter(self.is_narrow, of_optimizer))
        return {"translation": [converters], "optimizer": [narrow, of_optimizer]}.get(stage, [])

    def is_narrow(self, name: str) -> bool:
        return name.startswith("converter of ") or OnnxScript().is_narrow(name)
