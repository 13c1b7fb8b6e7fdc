"""Two back ends that keep only one trace of a function. One call can be made to go wrong."""

import copy
import itertools


def with_fault(compiled, options):
    numbers = itertools.count(1)
    return lambda *arguments: compiled(*arguments) + (next(numbers) == options.get("wrong_call"))


def trace_torch(f, example, options, disabled):
    """Keep a module's buffers, and give each argument memory of its own."""
    from torch.fx.experimental.proxy_tensor import make_fx
    from torch.utils._pytree import tree_map

    def apart(arguments):
        return tree_map(lambda x: x.clone() if hasattr(x, "clone") else x, arguments)

    buffers = list(f.buffers()) if hasattr(f, "buffers") else []
    values = copy.deepcopy(buffers)
    traced = make_fx(f)(*apart(example))
    for buffer, value in zip(buffers, values, strict=True):
        buffer.copy_(value)

    def call(*arguments):
        result = traced(*(copies := apart(arguments)))
        for argument, written in zip(arguments, copies, strict=True):
            if options.get("writes") and hasattr(argument, "copy_"):
                argument.copy_(written)
        return result.clone()

    return with_fault(call, options)


def trace_jax(f, example, options, disabled):
    import jax

    return with_fault(jax.jit(f).lower(*example).compile(), options)
