"""The adapter for Apache TVM."""

import re
from collections.abc import Sequence
from pathlib import Path

from tensorhunt.compilers.adapter import Adapter
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.graphs.onnx_io import model_bytes
from tensorhunt.runner.sites import OwnCode

_PROGRAM = """\
{imports}{numpy}import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx


def build():
    device = tvm.{device}()
{checks}    module = from_onnx(onnx.load("model.onnx"))
    module = relax.transform.DecomposeOpsForInference()(module)
{pipeline}    machine = relax.VirtualMachine(tvm.compile(module, target={target}), device{memory})

    def run(inputs):
        results = machine["main"](*(tvm.runtime.tensor({feed}, device) for {item}))
        return [{fetch} for result in {results}]

    return run
"""

_ON_GPU = """\
    if not device.exist:
        raise ImportError("TVM finds no GPU, or was built without CUDA")
    if not shutil.which("nvcc"):
        raise ImportError("put nvcc on the PATH: without it TVM always compiles with fast math")
    os.environ.update(TVM_CUDA_COMPILE_MODE="nvcc", TVM_CUDA_NVCC_NO_FAST_MATH="1")
"""
_DISABLING = """
build_with_all_passes = build


def build():
    with tvm.transform.PassContext(disabled_pass={disabled}):
        return build_with_all_passes()
"""
_LLVM = "LLVM optimizations"
_PLAIN_LLVM = 'tvm.target.Target({"kind": "llvm", "opt-level": 0})'

# Shape arithmetic comes back as a tuple or a number, not as a tensor.
_FETCH_ANY = 'result.numpy() if hasattr(result, "numpy") else np.array(result, "int64")'


class Tvm(Adapter):
    """Runs ONNX models through TVM's Relax front end, operator fusion and LLVM."""

    module = "tvm"
    requirement = "apache-tvm onnx"
    # For a CPU, `tvm.compile` does not fuse, and the pipeline named "zero" does. For a GPU it runs
    # those passes itself. Run beforehand, without a target, they would pick the CPU's kernels.
    options = {"pipeline": ("zero", "none")}
    varied = ("pipeline",)
    settings = {"TVM_NUM_THREADS": "1", "TVM_FFI_DISABLE_TORCH_C_DLPACK": "1"}
    declining = re.compile(
        r"NotImplemented|not (yet |currently )?(supported|implemented)|only .*support|unsupported|"
        r"does(n't| not) support|unknown intrinsic|only applies to|requires .* to have \w+ dtype|"
        r"Cannot decide m.._value for type",
        re.IGNORECASE,
    )
    passes = (
        *("FoldConstant", "FuseOps", "RewriteDataflowReshape", "StaticPlanBlockMemory"),
        *("s_tir.CompactBufferAllocation", "s_tir.StmtSimplify", "tirx.NarrowDataType"),
        *("s_tir.LoopPartition", "tirx.VectorizeLoop", "tirx.StorageRewrite", "tirx.UnrollLoop"),
        *("s_tir.HoistIfThenElse", "s_tir.RenormalizeSplitPattern", "tirx.StmtSimplify"),
        *("tirx.RemoveNoOp", "s_tir.RewriteUnsafeSelect", "tirx.CommonSubexprElim", _LLVM),
    )
    stages_of_errors = {"import": r"frontend/onnx", "code generation": r"codegen|LLVM"}
    own_code = OwnCode(
        files=r"tvm/(relax/(frontend|transform/legalize_ops)|topi)/|src/",
        helpers=r"src/(ffi|runtime/logging|ir/transform)",
    )
    listener = f"{__package__}.backend.listener:fired"
    pass_probe = f"{__package__}.backend.passes:probe"
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/apache/tvm/issues"

    def passes_on(self, device: str) -> Sequence[str]:
        return self.passes if device == "cpu" else [name for name in self.passes if name != _LLVM]

    def program(self, trial: Trial) -> Program:
        return self._program(trial, self._disabled(trial))

    def _program(self, trial: Trial, disabled: Sequence[str]) -> Program:
        case, target = trial.case, trial.target
        graph = case.graph
        fused = self._is_fused(trial) and target.device == "cpu"
        bfloats = [name for name, value in case.inputs.items() if value.dtype == "bfloat16"]
        shapes = any(graph.types[name].dtype in ("int64", "unknown") for name in graph.outputs)
        shapes |= any(node.op in ("Shape", "Size") for node in graph.nodes)
        fetch = _FETCH_ANY if shapes else "result.numpy()"
        if any(graph.types[name].dtype == "bfloat16" for name in graph.outputs):
            fetch = f'(a.astype("float32") if (a := {fetch}).dtype == "bfloat16" else a)'
        machine = "llvm" if target.device == "cpu" else "cuda"
        plain = _LLVM in trial.disabled and machine == "llvm"
        source = _PROGRAM.format(
            imports="import os\nimport shutil\n\n" if machine == "cuda" else "",
            numpy="import numpy as np\n" if shapes else "",
            pipeline='    module = relax.get_pipeline("zero")(module)\n' if fused else "",
            device=target.device,
            checks=_ON_GPU if target.device == "cuda" else "",
            target=_PLAIN_LLVM if plain else repr(machine),
            # The usual allocator is a pool, whose memory is not new and so would not be filled.
            memory=', "naive"' if trial.choices.fill_memory else "",
            feed=f'x.astype("bfloat16") if name in {bfloats!r} else x' if bfloats else "x",
            item="name, x in inputs.items()" if bfloats else "x in inputs.values()",
            fetch=fetch,
            results="results" if len(graph.outputs) > 1 else "[results]",
        )
        if disabled:
            source += "\n" + _DISABLING.format(disabled=disabled)
        return Program(source, {"model.onnx": model_bytes(case)})

    def switch(self, passes: Sequence[str]) -> str:
        named = [name for name in passes if name != _LLVM]
        ways = [f"with tvm.transform.PassContext(disabled_pass={named})"] if named else []
        return ", and ".join([*ways, f"target={_PLAIN_LLVM}"] if _LLVM in passes else ways)

    def tracer(self, trial: Trial) -> Program[None]:
        """Let the probe disable the passes, because TVM's pass contexts do not nest."""
        return self.probed(self._program(trial, ()), disabled=self._disabled(trial))

    def _is_fused(self, trial: Trial) -> bool:
        return trial.optimized and self.option(trial, "pipeline") == "zero"

    def _disabled(self, trial: Trial) -> list[str]:
        if trial.target.device == "cuda" and not self._is_fused(trial):
            trial = trial.without(["FoldConstant", "FuseOps"])
        return [name for name in trial.disabled if name != _LLVM]
