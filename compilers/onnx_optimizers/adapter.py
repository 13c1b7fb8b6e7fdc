"""The adapters for onnxscript's optimizer, OnnxSlim and onnxsim."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import Any, ClassVar

from tensorhunt.compilers.adapter import Adapter, MessageRule, refuse_dtypes
from tensorhunt.compilers.onnx_optimizers.backend.tasks import MakeProduct
from tensorhunt.compilers.onnxruntime.adapter import OnnxRuntime
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.graphs.onnx_io import model_bytes
from tensorhunt.runner.sites import OwnCode
from tensorhunt.runner.tasks import Product

_PROGRAM = """\
{head}
import onnx
import onnxruntime as ort
{imports}

def optimize(model{skipped}):
{body}


def interface(values):
    return [(value.name, value.type.tensor_type.elem_type) for value in values]


def product():
    given, made = onnx.load("model.onnx").graph, optimize(onnx.load("model.onnx"))
    onnx.checker.check_model(made, full_check=True)
    assert interface(made.graph.output) == interface(given.output), "the outputs have changed"
    assert {{*interface(made.graph.input)}} <= {{*interface(given.input)}}, "an input has changed"
    return made


def build():
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(product().SerializeToString(), options, ["CPUExecutionProvider"])
    names = [value.name for value in session.get_inputs()]  # those that are not used may be gone
    return lambda inputs: session.run(None, {{name: inputs[name] for name in names}})
"""
_OF_ONNXSCRIPT = """\
    try:
        return onnxscript.optimizer.optimize(model)
    except Exception as error:  # each of its pass managers wraps the cause
        while error.__cause__:
            error = error.__cause__
        raise error from None"""
_CHECKS = r"onnx/(checker|shape_inference)|onnxruntime/"
_SURGEON = "onnxslim.third_party.onnx_graphsurgeon"
# The checker names the nodes and values that it objects to.
_OF_THE_CHECKER = (
    MessageRule("headline", 30, r"Inference error\(s\): |, node name: [^)]*"),
    MessageRule("headline", 40, r"\[ShapeInferenceError\] |(?<=topologically sorted), however.*"),
    MessageRule("signature", 60, r"'[^' ]*'", "X"),
)


class OnnxOptimizer(Adapter):
    """Optimizes a model, checks the product, and runs that on an unoptimized ONNX Runtime."""

    imports: ClassVar[str]
    call: ClassVar[str]  # the body of `optimize(model)`, as its users write it
    call_without: ClassVar[str]  # the same, without the passes in `skipped`
    listing: ClassVar[str]  # an expression for the names of the passes
    functions: ClassVar[str] = "[]"  # an expression for the Python functions of the pass `name`
    helper: ClassVar[Path | None] = None  # a module whose text those three need

    partners = needs = ("onnx", "onnxruntime")
    is_default = False
    devices = ("cpu",)
    timeout = 30
    batch_size = 16
    variants_share = OnnxRuntime.variants_share
    options = {"dynamic": (False, True)}
    varied = ("dynamic",)
    settings = OnnxRuntime.settings
    unsupported_dtypes = ("bfloat16",)
    declining = OnnxRuntime.declining
    message_rules = (*OnnxRuntime.message_rules, *_OF_THE_CHECKER)
    stages_of_errors = {
        "optimizing": r'program\.py", line \d+,? in optimize',
        "checking the product": r'program\.py", line \d+,? in product',
        "running the product": r'program\.py", line \d+,? in (build|<lambda>)',
        "optimizing or running": "",  # a hang leaves no traceback
    }
    sites_in_messages = OnnxRuntime.sites_in_messages
    pass_probe = f"{__package__}.backend.passes:probe"

    def program(self, trial: Trial) -> Program:
        return self._program(trial, can_skip=bool(trial.disabled))

    def product(self, trial: Trial[Any]) -> Program[Product]:
        program = self.program(trial)
        return program.doing(MakeProduct(program.source))

    def tracer(self, trial: Trial[Any]) -> Program[None]:
        program = self._program(trial, can_skip=True)
        return self.probed(
            program, listing=self.listing, functions=self.functions, disabled=trial.disabled
        )

    def readable(self, ir: str) -> str:
        return OnnxRuntime().readable(ir)

    def _program(self, trial: Trial, *, can_skip: bool) -> Program:
        refuse_dtypes(trial.case.graph, self.unsupported_dtypes, "NumPy cannot pass")
        body = self.call_without if can_skip else self.call
        source = _PROGRAM.format(
            head=self.helper.read_text("utf-8") if self.helper and can_skip else "",
            imports=f"{self.imports}\n",
            skipped=f", skipped={tuple(trial.disabled)}" if can_skip else "",
            body=body if trial.optimized else "    return model",
        )
        model = model_bytes(trial.case, dynamic=self.option(trial, "dynamic"))
        return Program(source.lstrip(), {"model.onnx": model})


class OnnxScript(OnnxOptimizer):
    """Runs `onnxscript.optimizer`, as PyTorch's exporter does on every model."""

    module = "onnxscript"
    requirement = "onnxscript onnxruntime"
    tracker = "https://github.com/microsoft/onnxscript/issues"
    issue_template = Path(__file__).parent / "onnxscript.md.jinja"
    imports = "import onnxscript.optimizer"
    call = _OF_ONNXSCRIPT
    call_without = f"    with without(skipped):\n{indent(call, '    ')}"
    listing, functions = "pass_names()", "functions_of(name)"
    has_native_passes = False
    own_code = OwnCode(
        files=r"onnxscript/(optimizer|rewriter|function_libs|version_converter)/|onnx_ir/passes/"
        r"|onnx/reference/ops/",
        helpers=r"onnxscript/rewriter/_\w+\.py|onnx_ir/passes/_pass_infra",
        relays=_CHECKS,
    )
    helper = Path(__file__).parent / "backend/onnxscript_switches.py"

    def culprit(self, cures: Sequence[Sequence[str]]) -> Sequence[str]:
        """Prefer the folding of one operator to the pass that runs it."""
        return next((cure for cure in cures if all(map(self.is_narrow, cure))), cures[0])

    def is_narrow(self, name: str) -> bool:
        return name.startswith(("rule ", "folding of "))

    def is_group(self, name: str) -> bool:
        return name == "constant folding"


class OnnxSlim(OnnxOptimizer):
    """Runs `onnxslim.slim` with its defaults."""

    module = "onnxslim"
    requirement = "onnxslim onnxruntime"
    tracker = "https://github.com/inisis/OnnxSlim/issues"
    issue_template = Path(__file__).parent / "onnxslim.md.jinja"
    imports = "import onnxslim"
    call = "    return onnxslim.slim(model)"
    call_without = (
        "    return onnxslim.slim(model, skip_optimizations=skipped, skip_fusion_patterns=skipped)"
    )
    listing = (
        "['constant_folding', *onnxslim.core.pattern.registry.get_fusion_patterns(),"
        " 'dead_node_elimination', 'subexpression_elimination', 'weight_tying']"
    )
    functions = (
        "[getattr(matcher, method) for method in ('rewrite', 'parameter_check')"
        " for matcher in onnxslim.core.pattern.registry.get_fusion_patterns().get(name, ())]"
    )
    has_native_passes = False
    own_code = OwnCode(
        files="onnxslim/",
        helpers=r".*/ir/(node|tensor)\.py|.*/(logger|util)/|onnxslim/core/pattern/__init__",
        relays=_CHECKS,
        bookkeeping=r".*/(importers|exporters)/|.*(__str__|toposort)",
        general_edits=r".*fold_constants",
        edits=(
            *(f"{_SURGEON}:Node.erase", f"{_SURGEON}:Node.replace_all_uses_with"),
            *(f"{_SURGEON}:Variable.replace_all_uses_with", f"{_SURGEON}:Variable.to_constant"),
            *(f"{_SURGEON}.util.misc:SynchronizedList.{edit}" for edit in ("clear", "remove")),
        ),
    )

    def is_narrow(self, name: str) -> bool:
        return name.startswith(("Fusion", "Elimination"))

    def switch(self, passes: Sequence[str]) -> str:
        keyword = "skip_fusion_patterns" if self.is_narrow(passes[0]) else "skip_optimizations"
        return f"onnxslim.slim(..., {keyword}={list(passes)})"


class OnnxSim(OnnxOptimizer):
    """Runs `onnxsim.simplify` with its defaults, which do not compare any results."""

    module = "onnxsim"
    requirement = "onnxsim onnxruntime"
    tracker = "https://github.com/onnxsim/onnxsim/issues"
    issue_template = Path(__file__).parent / "onnxsim.md.jinja"
    imports = "import onnxsim"
    call = "    return onnxsim.simplify(model)[0]"
    call_without = """\
    return onnxsim.simplify(
        model,
        skipped_optimizers=list(skipped),
        skip_constant_folding="constant_folding" in skipped,
    )[0]"""
    listing = "['constant_folding', *onnxsim.onnx_simplifier.C._list_optimizers()]"

    def is_narrow(self, name: str) -> bool:
        return name not in ("constant_folding", "eliminate_common_subexpression")

    def switch(self, passes: Sequence[str]) -> str:
        if "constant_folding" in passes:
            return "onnxsim.simplify(..., skip_constant_folding=True)"
        return f"onnxsim.simplify(..., skipped_optimizers={list(passes)})"
