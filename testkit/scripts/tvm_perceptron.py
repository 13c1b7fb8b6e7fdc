"""A perceptron in Relax, whose last bias has another dtype."""

import time

import numpy as np
import tvm
from tvm import relax

BATCH, SIZES = 8, (32, 64, 16)


def constant(shape, dtype="float32"):
    return relax.const(np.ones(shape, dtype))


def layer(builder, x, inward, outward, bias_dtype="float32"):
    product = builder.emit(relax.op.matmul(x, constant((inward, outward))))
    shifted = builder.emit(relax.op.add(product, constant((outward,), bias_dtype)))
    return builder.emit(relax.op.nn.relu(shifted))


def network():
    builder = relax.BlockBuilder()
    with builder.function("main", []):
        with builder.dataflow():
            x = constant((BATCH, SIZES[0]))
            hidden = layer(builder, x, SIZES[0], SIZES[1])
            logits = layer(builder, hidden, SIZES[1], SIZES[2], "float16")
            result = builder.emit_output(relax.op.nn.softmax(logits))
        builder.emit_func_output(result)
    return builder.get()


def timed(action, repeats=10):
    start = time.perf_counter()
    for _ in range(repeats):
        action()
    return (time.perf_counter() - start) / repeats


def main():
    print("TVM", tvm.__version__)
    module = relax.get_pipeline("zero")(network())
    machine = relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())
    print(machine["main"]().numpy().sum())
    print(f"{timed(machine['main']) * 1000:.3f} ms")


if __name__ == "__main__":
    main()
