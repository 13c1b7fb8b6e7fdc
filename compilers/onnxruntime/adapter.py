"""The adapter for ONNX Runtime."""

import math
import re
from base64 import b64decode
from collections.abc import Collection, Sequence
from pathlib import Path

import onnx
import onnx.parser
import onnx.printer
from packaging.version import Version

from tensorhunt.compilers.adapter import Adapter, MessageRule
from tensorhunt.compilers.onnxruntime.sources import file_of_optimizer
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.onnx_io import model_bytes

_LEVELS = {"all": "ORT_ENABLE_ALL", "extended": "ORT_ENABLE_EXTENDED", "basic": "ORT_ENABLE_BASIC"}
_PROVIDERS = {"cpu": ["CPUExecutionProvider"], "cuda": [("CUDAExecutionProvider", {"use_tf32": 0})]}

# The log names transformers, but not the rules inside the rule-based ones.
_RULES = (
    *("EliminateIdentity", "EliminateSlice", "UnsqueezeElimination", "EliminateDropout"),
    *("ExpandElimination", "CastElimination", "CastChainElimination", "PreShapeNodeElimination"),
    *("NoopElimination", "DivMulFusion", "FuseReluClip", "GemmSumFusion", "GemmTransposeFusion"),
    *("NotWhereFusion", "ConvAddFusion", "ConvMulFusion", "ConvBNFusion", "Pad_Fusion"),
    *("MatMul_BatchNormalization_Fusion", "ClipQuantRewrite", "ReluQuantRewrite"),
    "LabelEncoderFusion",
)
# This list is used for old releases, whose log does not name the transformers.
_TRANSFORMERS = (
    *("DoubleQDQPairsRemover", "ConstantSharing", "CommonSubexpressionElimination"),
    *("ConstantFolding", "MatMulAddFusion", "ReshapeFusion", "QDQPropagationTransformer"),
    *("TransposeOptimizer", "QDQSelectorActionTransformer", "GemmActivationFusion"),
    *("MatMulIntegerToFloatFusion", "ConvActivationFusion", "GeluFusion", "LayerNormFusion"),
    *("SimplifiedLayerNormFusion", "AttentionFusion", "GatherToSplitFusion", "GatherToSliceFusion"),
    *("MatmulTransposeFusion", "BiasGeluFusion", "SkipLayerNormFusion", "FastGeluFusion"),
    *("QuickGeluFusion", "MatMulScaleFusion", "NchwcTransformer", "ConvAddActivationFusion"),
)
_BROAD = re.compile("RuleBased|Constant|CommonSub|TransposeOptimizer|Nchwc|Nhwc|SelectorAction")
_SHOWN_ELEMENTS = 64
_TRIVIAL = '<ir_version: 7, opset_import: ["" : 13]> g (float x) => (float y) { y = Neg(x) }'

_PROGRAM = """\
{imports}import onnxruntime as ort
{start}

def build():
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.{level}
    options.intra_op_num_threads = 1
{entries}    session = ort.InferenceSession("model.onnx", options, providers={providers!r}{more})
{checks}{run}"""

# Its packages for CPUs and for GPUs write to one folder, where the later replaces the earlier.
_START_ON_GPU = """
if "CUDAExecutionProvider" not in ort.get_available_providers():
    raise ImportError("this build is for CPUs; run: tensorhunt install onnxruntime --device cuda")
if hasattr(ort, "preload_dlls"):  # it finds the CUDA and cuDNN that pip has installed
    ort.preload_dlls()
"""
_ON_GPU = """\
    if "CUDAExecutionProvider" not in session.get_providers():
        raise ImportError("ONNX Runtime fell back to the CPU; check its CUDA and cuDNN libraries")
    session.disable_fallback()
"""
# It would put a node without a CUDA kernel on the CPU, where a pass says nothing about the GPU.
_ONLY_ON_GPU = '    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")\n'

# By design, ONNX Runtime quantizes the float operands of these when they meet a quantized one.
_QUANTIZABLE = {"Conv", "ConvTranspose", "Gemm", "MatMul"}
_NO_QUANTIZING = (
    '    options.add_session_config_entry("session.qdq_matmulnbits_accuracy_level", "1")\n'
)

_RUN = "    return lambda inputs: session.run(None, inputs)\n"

# NumPy has no bfloat16, so such tensors are passed as the upper halves of float32's bits.
_RUN_BFLOAT16 = """
    def feed(name, array):
        if name not in {names!r}:
            return ort.OrtValue.ortvalue_from_numpy(array)
        bits = np.array(array.view("uint32") >> 16, "uint16")
        return ort.OrtValue.ortvalue_from_numpy_with_onnx_type(bits, 16)

    def fetch(value):
        if value.data_type() != "tensor(bfloat16)":
            return value.numpy()
        raw = ctypes.string_at(value.data_ptr(), 2 * int(np.prod(value.shape())))
        bits = np.frombuffer(raw, "uint16").astype("uint32") << 16
        return bits.view("float32").reshape(value.shape())

    def run(inputs):
        values = {{name: feed(name, array) for name, array in inputs.items()}}
        return [fetch(value) for value in session.run_with_ort_values(None, values)]

    return run
"""

_VALUE_NAME = r"(?:(?<=output arg )|(?<=input parameter ))\([^()]*\)|(?<=Node input )'[^']*'"
_MESSAGE_RULES = (
    MessageRule("headline", 10, r"\[ONNXRuntimeError\] : \d+ : \w+ : "),
    MessageRule(
        "headline", 30, r"Non-zero status code returned while running \w+ node\. .*?Status Message:"
    ),
    MessageRule("headline", 60, r"Load model from model\.onnx failed:"),
    MessageRule("headline", 70, r"Exception during initialization: "),
    MessageRule(
        "headline", 90, r"(?<=\.\w\w:)\d+ (?:[\w:<>&*, ]+ )?onnxruntime::.*\)(?: const)?(?= )"
    ),
    # One kernel error has different prefixes during constant folding and at run time.
    MessageRule("signature", 10, r"^(?:Fail|RuntimeException|InvalidArgument): ?"),
    MessageRule("signature", 60, _VALUE_NAME, "X"),
    MessageRule("signature", 80, r"(?<=for )\w+(?=\(\.\.\.\) node)", "OP"),
)


class OnnxRuntime(Adapter):
    """Runs ONNX models in an `InferenceSession`, with all graph optimizations by default."""

    module = "onnxruntime"
    requirement = "onnxruntime"
    cuda_requirement = "onnxruntime-gpu[cuda,cudnn] numpy"
    timeout = 30
    batch_size = 16
    variants_share = 0.05  # fresh graphs find as many bugs in the same time
    options = {"level": tuple(_LEVELS), "dynamic": (False, True)}
    varied = ("level", "dynamic")
    settings = {"ORT_DISABLE_TELEMETRY": "1"}
    declining = re.compile(
        r"NOT_IMPLEMENTED|not (yet |currently )?(supported|implemented)|only supports?|"
        r"unsupported|is not a registered function/op|is under development|No Op registered|"
        r"Type 'tensor\(\w+\)' of input parameter .* is invalid",
        re.IGNORECASE,
    )
    refusals = (
        Refusal(
            "a node has no kernel for the GPU",
            ("Fail",),
            message="fallback to CPU EP has been explicitly disabled",
        ),
        Refusal(
            "an old release cannot be fed bfloat16",
            ("AttributeError",),
            module="program",
            message="has no attribute 'ortvalue_from_numpy_with_onnx_type'",
        ),
    )
    passes = (*_RULES, *_TRANSFORMERS)
    stages_of_errors = {"import": "Load model from"}
    listener = f"{__package__}.backend.listener:fired"
    pass_probe = f"{__package__}.backend.passes:probe"
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/microsoft/onnxruntime/issues"
    message_rules = _MESSAGE_RULES
    sites_in_messages = (
        r"(?P<file>onnxruntime/(?:core|contrib_ops)/[\w/]+\.(?:cc|h)):(?P<line>\d+) "
        r"(?:[^(\n]*?onnxruntime::(?P<function>[\w:]+(?:<[^(\n]*>::\w+)?)\()?",
        r"while running (?P<function>\w+) node",
    )

    def program(self, trial: Trial) -> Program:
        case, target = trial.case, trial.target
        types = case.graph.types
        bfloats = [name for name, value in case.inputs.items() if value.dtype == "bfloat16"]
        plain = not bfloats and all(types[name].dtype != "bfloat16" for name in case.graph.outputs)
        disabled = _disabled(trial)
        disabling = f", disabled_optimizers=set({disabled})" if disabled else ""
        entries = _NO_QUANTIZING if _invites_quantizing(case.graph) else ""
        if target.device == "cuda" and case.origin != "user":  # a user's model is placed as in use
            entries += _ONLY_ON_GPU
        source = _PROGRAM.format(
            start=_START_ON_GPU if target.device == "cuda" else "",
            entries=entries,
            imports="" if plain else "import ctypes\n\nimport numpy as np\n",
            level=self._level(trial),
            more=disabling + (", enable_fallback=0" if target.device == "cuda" else ""),
            providers=_PROVIDERS[target.device],
            checks=_ON_GPU if target.device == "cuda" else "",
            run=_RUN if plain else _RUN_BFLOAT16.format(names=bfloats),
        )
        model = model_bytes(case, dynamic=self.option(trial, "dynamic"))
        return Program(source, {"model.onnx": model})

    def tracer(self, trial: Trial) -> Program[None]:
        program = self.program(trial)
        trivial = {"trivial.onnx": onnx.parser.parse_model(_TRIVIAL).SerializeToString()}
        return self.probed(
            Program(program.source, {**program.files, **trivial}),
            level=self._level(trial),
            providers=_PROVIDERS[trial.target.device],
            rules=_RULES,
            transformers=_TRANSFORMERS,
            disabled=_disabled(trial),
        )

    def switch(self, passes: Sequence[str]) -> str:
        return f"InferenceSession(..., disabled_optimizers={list(passes)})"

    def release(self, version: str, device: str = "cpu") -> list[str]:
        """Wheels before 1.19 were built for NumPy 1, and do not say so."""
        old = ["numpy<2"] if Version(version) < Version("1.19") else []
        return super().release(version, device) + old

    def readable(self, ir: str) -> str:
        graph = onnx.load_model_from_string(b64decode(ir)).graph
        del graph.value_info[:]
        for node in (node for node in graph.node if not node.name):
            node.ClearField("name")  # an empty name is printed, which would spoil every diff
        for tensor in graph.initializer:
            if math.prod(tensor.dims) > _SHOWN_ELEMENTS:
                bare = {"name": tensor.name, "data_type": tensor.data_type, "dims": tensor.dims}
                tensor.CopyFrom(onnx.TensorProto(**bare))
        return onnx.printer.to_text(graph) + "\n"

    def is_narrow(self, name: str) -> bool:
        return not _BROAD.search(name)

    def file_of_pass(self, name: str) -> str:
        return file_of_optimizer(_without_level(name))

    def is_group(self, name: str) -> bool:
        return "RuleBased" in name

    def has_acted(self, passes: Sequence[str], fired: Sequence[str]) -> bool:
        is_rule = not set(passes).isdisjoint(_RULES)
        is_named = not set(map(_without_level, passes)).isdisjoint(map(_without_level, fired))
        return is_named or (is_rule and "RuleBased" in "".join(fired))

    def isolating(self, trial: Trial, passes: Sequence[str]) -> Trial:
        is_rule = not set(passes).isdisjoint(_RULES)
        return trial.without(rule for rule in _RULES if rule not in passes) if is_rule else trial

    def names_of_pass(self, name: str) -> Collection[str]:
        return {name, _without_level(name)}

    def _level(self, trial: Trial) -> str:
        return _LEVELS[self.option(trial, "level")] if trial.optimized else "ORT_DISABLE_ALL"


def _without_level(transformer: str) -> str:
    """Cut the level or the provider off a transformer's name, as it may have several."""
    return re.sub(r"(L\d|_\w+ExecutionProvider)$", "", transformer)


def _invites_quantizing(graph: Graph) -> bool:
    ops = {node.op for node in graph.nodes}
    return "DequantizeLinear" in ops and not ops.isdisjoint(_QUANTIZABLE)


def _disabled(trial: Trial) -> list[str]:
    quantizers = ["WeightBiasQuantization"] if _invites_quantizing(trial.case.graph) else []
    return trial.disabled + quantizers
