"""Declare torch.compile as a compiler of functions, and write the script of its bug reports."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.inductor.family import InductorFamily
from tensorhunt.compilers.inductor.refusals import REFUSALS, WRAPPERS
from tensorhunt.compilers.inductor.switches import GRAPH_PASSES, setting
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.functions.calling.conditions import EVERYTHING
from tensorhunt.functions.calling.replies import ACCESSES

_KEYWORDS = ("backend", "dynamic", "fullgraph", "mode")
_OTHER_GENERATOR = re.compile(r"(?m)\b(np|numpy)\.random\b|^\s*(import|from) random\b")
_SCRIPT = """\
def observe(function):
    torch.manual_seed(0)
    seen = []
    for arguments in {calls}:
{call}{extra}        seen.append({observed})
    return seen


{settings}expected = observe(f)
actual = observe(torch.compile({compiled}))
{comparison}
"""
# The inputs are made on the CPU, as they were for the run that failed, so they have its values.
_TO_CUDA = """\
def to_cuda(values):
    storages = {}  # each moves once and as a whole, so that strides and shared memory stay

    def moved(x):
        if isinstance(x, torch.nn.Module):
            return x.to("cuda")
        if not torch.is_tensor(x) or x.is_cuda:
            return x
        storage = x.untyped_storage()
        storage = storages.setdefault(storage.data_ptr(), storage.to(device="cuda"))
        copy = torch.empty(0, dtype=x.dtype, device="cuda")
        copy.set_(storage, x.storage_offset(), x.shape, x.stride())
        return copy.requires_grad_(x.requires_grad)

    return torch.utils._pytree.tree_map(moved, values)


"""
FULL_PRECISION = """\
torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
"""
_HAS_GLOBALS = re.compile(r"(?m)^(?!COMPILE|GRAD)\w[^=\n(]* = ")
_GLOBALS = """\
for name, value in list(globals().items()):
    if isinstance(value, (torch.Tensor, torch.nn.Module)):
        globals()[name] = to_cuda(value)
"""
_CALL = "        result = function(*arguments)\n"
_CATCHING = """\
        try:
            function(*arguments)
            raises = False
        except Exception:
            raises = True
"""
_RESULTS = "[{} for t in torch.utils._pytree.tree_leaves(result) if torch.is_tensor(t)]"
_OF_RESULTS = {
    "requires_grad": "t.requires_grad",
    "tangent": "torch.autograd.forward_ad.unpack_dual(t).tangent",
}
_SECOND_ORDER = """\
        results = torch.autograd.grad(results, leaves, weights, True, True, allow_unused=True)
        results = [t for t in results if t is not None and t.requires_grad]
        weights = [(torch.arange(t.numel()) % 5 + 1).reshape(t.shape).to(t) for t in results]
"""
_GRADIENTS = """\
        leaves = [*arguments, *(f.parameters() if isinstance(f, torch.nn.Module) else ())]
        leaves = [t for t in leaves if torch.is_tensor(t) and t.requires_grad]
        results = [t for t in torch.utils._pytree.tree_leaves(result) if t.requires_grad]
        weights = [(torch.arange(t.numel()) % 5 + 1).reshape(t.shape).to(t) for t in results]
"""
_POINTERS = """\
        tensors = filter(torch.is_tensor, torch.utils._pytree.tree_leaves((result, arguments)))
        storages = [t.untyped_storage().data_ptr() for t in tensors]
"""
_WARM_UP = """\
import torch._dynamo

with torch._functorch.config.patch(enable_autograd_cache=False):
    options = {"fx_graph_cache": False, "compile_threads": 1}
    torch.compile(lambda x: x + 1, options=options)(torch.ones(1))
torch._dynamo.reset()
"""


class TorchCompile(InductorFamily):
    """Declares how torch.compile and Inductor compile a PyTorch function."""

    backend = f"{__package__}.backend.compiling:TorchCompileBackend"
    preserves = EVERYTHING
    shares_draws = True
    stages = ("eager", "aot_eager", "aot_eager_decomp_partition", "inductor")
    aims = f"{__package__}.backend.aims:torch_compile_aims"
    stage_of_part = {
        "tracing": stages[0],
        "functionalization": stages[1],
        "decomposition": stages[2],
        "graph passes": GRAPH_PASSES,
    }
    inference_options = ("freezing",)
    rewordings = {
        r"RuntimeError when making fake tensor call\s+Explanation: [^:]+: call_\w+ "
        r"<?(?:built-in \w+ |function )?([\w.]+).*?: got (\w+)\(.(.*).\)": r"fake \1 raises \2: \3",
        r"(expected size .*)\nError in op: torch.ops.(\S+)": r"\2 returns an unexpected layout\n\1",
        # Triton shows a kernel's source first, and names no cause that lies in a called function.
        r"(at \d+:\d+:\n(?:.*\n)+? *\^)\n(.+)": r"\2\n\1",
        r"(?<=: )at \d+:\d+:\n(?:.*\n)+?.*?([\w.]+)\(.*\n *\^": r"a call of \1 fails\n\g<0>",
    }
    refusals: ClassVar[Sequence[Refusal]] = REFUSALS
    error_wrappers = WRAPPERS
    warm_up = _WARM_UP
    turning_off = "import torch\ntorch.compile = lambda function, **_: function"
    short_script = Path(__file__).parent / "short_script.py.jinja"

    def shortcuts(self, stage: str) -> list[str]:
        return super().shortcuts(stage) or [GRAPH_PASSES]

    def with_stage_as_settings(self, trial: FunctionTrial, stage: str) -> FunctionTrial:
        return trial.choosing(options={**trial.choices.options, "backend": stage})

    def function_options(self, trial: FunctionTrial) -> dict[str, Any]:
        options = trial.options
        bits = options.pop("vector_bits", None)
        return options | ({"cpp.simdlen": bits} if bits else {})

    def script(self, trial: FunctionTrial, demands: Mapping[str, Any], stage: str) -> str:
        case, options = trial.case, self.function_options(trial)
        if trial.choices.repeats or (trial.choices.draws and _OTHER_GENERATOR.search(case.source)):
            return ""
        options |= {"fallback_random": True} if trial.choices.draws else {}
        is_dotted = bool(re.search("[.:]", str(options.get("backend"))))
        keywords = (
            [f"backend=pkgutil.resolve_name({options.pop('backend')!r})"] if is_dotted else []
        )
        keywords += [f"{key}={options.pop(key)!r}" for key in _KEYWORDS if key in options]
        keywords += ["**COMPILE"] if case.has_compile_options else []
        wrong, extra, observed = next(iter(demands), ""), "", "result"
        comparison = "torch.testing.assert_close(actual, expected, equal_nan=True)"
        is_exception = demands.get(wrong, {}).get("text") == "raises"
        if is_exception:
            observed, comparison = "raises", 'assert actual == expected, "the exception is lost"'
        elif wrong.startswith(("result", "call")) and wrong.rpartition("'s ")[2] in _OF_RESULTS:
            observed = _RESULTS.format(_OF_RESULTS[wrong.rpartition("'s ")[2]])
        elif wrong.endswith("'s memory"):
            extra, observed = _POINTERS, "[storages.index(storage) for storage in storages]"
        elif "gradient" in wrong or (wrong in ("", ACCESSES) and case.has_gradients):
            extra = _GRADIENTS + _SECOND_ORDER * ("second-order" in wrong)
            observed = "torch.autograd.grad(results, leaves, weights, allow_unused=True)"
        elif wrong == ACCESSES:
            observed = "(result, arguments)"
        elif "argument" in wrong:
            observed = "arguments" if "at" in demands[wrong] else "repr(arguments)"
        if observed.startswith("repr"):
            comparison = 'assert actual == expected, f"{actual} instead of {expected}"'
        head, call = "import pkgutil\n\n\n" * is_dotted, _CATCHING if is_exception else _CALL
        calls = "[inputs(), *more_inputs()]" if case.has_later_calls else "[inputs()]"
        settings = "".join(f"{setting(key)} = {value!r}\n" for key, value in options.items())
        if trial.target.device == "cuda":
            head, calls = head + _TO_CUDA, f"to_cuda({calls})"
            call = f'        with torch.device("cuda"):\n{textwrap.indent(call, "    ")}'
            settings += FULL_PRECISION + _GLOBALS * bool(_HAS_GLOBALS.search(case.source))
        return head + _SCRIPT.format(
            calls=calls,
            call=call,
            extra=extra,
            observed=observed,
            settings=settings,
            compiled=", ".join(["f", *keywords]),
            comparison=comparison,
        )
