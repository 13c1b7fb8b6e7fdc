"""A compiler and a generator of functions for tensorhunt."""

from tensorhunt import FunctionCompiler

FUNCTION = """\
import torch


def f(x):
    y = x.{first}()
    {write}
    return y.cumsum(0)


def inputs():
    return (torch.randn({size}, 3),)
"""


class Fx(FunctionCompiler):
    """PyTorch's own tracer stands in for your compiler."""

    module = requirement = framework = "torch"
    backend = "fx_backend:compile_function"
    preserves = ("later calls",)
    passes = ("dead code elimination",)


def writes(rng, scope):
    """Make a function that changes an intermediate value, in place or not."""
    first, write = rng.choice(["abs", "sin", "relu"]), rng.choice(["y.mul_(2)", "y = y * 2"])
    return FUNCTION.format(first=first, write=write, size=rng.randint(1, 40))


writes.framework = "torch"
