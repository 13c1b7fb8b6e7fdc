"""The back end of a compiler of functions. It runs in the sandbox, and imports no tensorhunt."""

import torch.fx


def compile_function(f, arguments, options, disabled):
    try:
        traced = torch.fx.symbolic_trace(f)
    except Exception as error:
        raise NotImplementedError(f"it cannot be traced: {error}") from error
    if "dead code elimination" not in disabled:
        traced.graph.eliminate_dead_code()  # a real fault: it drops a write such as y.mul_(2)
        traced.recompile()
    return traced
