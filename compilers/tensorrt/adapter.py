"""The adapter for TensorRT 11."""

import re
from pathlib import Path

from tensorhunt.compilers.adapter import Adapter, Unsupported, refuse_dtypes, refuse_opsets
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.graphs.onnx_io import model_bytes

_OPSETS = range(9, 25)
_TAKE_8_BITS = ("QuantizeLinear", "DequantizeLinear", "Cast", "CastLike", "Identity")

_PROGRAM = """\
import gc

import tensorrt as trt
import torch

if int(trt.__version__.partition(".")[0]) < 11:  # before that, it may compute in other dtypes
    raise ImportError(f"this needs TensorRT 11 or later, and not {{trt.__version__}}")
if not torch.cuda.is_available():
    raise ImportError("TensorRT needs a GPU, and torch finds none")

errors = []


class Logger(trt.ILogger):
    def __init__(self):
        trt.ILogger.__init__(self)

    def log(self, severity, message):
        if severity in (trt.ILogger.INTERNAL_ERROR, trt.ILogger.ERROR):
            errors.append(message)


logger = Logger()
DTYPES = {{
    trt.float32: torch.float32, trt.float16: torch.float16, trt.bfloat16: torch.bfloat16,
    trt.int8: torch.int8, trt.uint8: torch.uint8, trt.int32: torch.int32, trt.int64: torch.int64,
    trt.bool: torch.bool,
}}


def checked(result):
    if not result:
        raise RuntimeError("\\n".join(errors) or "TensorRT failed, and logged nothing")
    return result


def build():
    gc.collect()  # while an earlier builder lives, TensorRT keeps to its logger
    builder = trt.Builder(logger)
    network = builder.create_network()
    parser = trt.OnnxParser(network, logger)
    if not parser.parse_from_file("model.onnx"):
        raise RuntimeError("\\n".join(str(parser.get_error(n)) for n in range(parser.num_errors)))
    if any(network.get_input(n).is_shape_tensor for n in range(network.num_inputs)):
        raise NotImplementedError("an input that is a shape needs an optimization profile")
    config = builder.create_builder_config()
    config.clear_flag(trt.BuilderFlag.TF32)
    config.builder_optimization_level = {level}
    config.profiling_verbosity = trt.ProfilingVerbosity.DETAILED
    config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, 2**30)
    plan = checked(builder.build_serialized_network(network, config))
    runtime = trt.Runtime(logger)
    engine = checked(runtime.deserialize_cuda_engine(plan))
    context, stream = checked(engine.create_execution_context()), torch.cuda.Stream()

    def run(inputs):
        tensors = {{}}
        for name in map(engine.get_tensor_name, range(engine.num_io_tensors)):
            shape = tuple(engine.get_tensor_shape(name))
            dtype = DTYPES[engine.get_tensor_dtype(name)]
            if -1 in shape:
                raise NotImplementedError("a shape that depends on data needs an allocator")
            memory = torch.zeros(torch.Size(shape).numel() + 1, dtype=dtype, device="cuda")
            tensors[name] = memory[:-1].view(shape)  # even an empty tensor needs an address
            if name in inputs:
                tensors[name].copy_(torch.tensor(inputs[name]))
            checked(context.set_tensor_address(name, memory.data_ptr()))
        torch.cuda.synchronize()
        checked(context.execute_async_v3(stream.cuda_stream))
        stream.synchronize()
        results = [tensors[name] for name in {outputs!r}]
        return [(x.float() if x.dtype == torch.bfloat16 else x).cpu().numpy() for x in results]

    run.runtime = runtime  # the engine must not outlive its runtime
    return run
"""


class TensorRt(Adapter):
    """Runs ONNX models through TensorRT's parser and builder. Torch holds the GPU's buffers."""

    module = "tensorrt"
    requirement = "tensorrt torch"
    devices = ("cuda",)
    timeout = 300
    batch_size = 8
    options = {"level": (3, 0, 1, 2, 4, 5)}
    varied = ("level",)
    unsupported_dtypes = ("float64", "int16", "uint16", "uint32", "uint64")
    declining = re.compile(
        r"UNSUPPORTED|NotImplemented|not (yet |currently )?(supported|implemented)|only supports?|"
        r"does(n't| not) support|No importer registered|Plugin not found|must be an initializer",
        re.IGNORECASE,
    )
    passes = ("optimization levels above 0",)
    stages_of_errors = {"import": "get_error"}
    pass_probe = f"{__package__}.backend.passes:probe"
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/NVIDIA/TensorRT/issues"

    def program(self, trial: Trial) -> Program:
        graph = trial.case.graph
        refuse_dtypes(graph, self.unsupported_dtypes, "TensorRT does not compute in")
        refuse_opsets(graph, _OPSETS[-1])
        for node in (node for node in graph.nodes if node.op not in _TAKE_8_BITS):
            if {graph.types[n].dtype for n in (*node.operands, *node.outputs)} & {"int8", "uint8"}:
                raise Unsupported(node.id, f"{node.op}: TensorRT only stores and quantizes 8 bits")
        level = self.option(trial, "level") if trial.optimized and not trial.disabled else 0
        source = _PROGRAM.format(level=level, outputs=list(graph.outputs))
        opset = min(max(graph.opset, _OPSETS[0]), _OPSETS[-1])
        if trial.case.source and opset != graph.opset:
            raise Unsupported(graph.nodes[0].id, f"TensorRT does not read opset {graph.opset}")
        case = trial.case if opset == graph.opset else trial.case.edited(opset=opset)
        return Program(source, {"model.onnx": model_bytes(case)})
