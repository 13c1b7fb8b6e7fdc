"""Run PyTorch's bisector on a function file, and print its answer as one line of JSON.

The test is the one that a user would write: the compiled function must do what the uncompiled does.
"""

import dataclasses
import json
import runpy
import sys
from collections.abc import Callable
from typing import Any

import torch
from torch._inductor.compiler_bisector import BisectionResult, CompilerBisector
from torch.utils._pytree import tree_leaves


def observe(path: str, prepare: Callable[[dict[str, Any]], Callable[..., Any]]) -> list[Any]:
    """List the results, arguments and gradients of each call, or only that a call has raised."""
    torch.manual_seed(0)
    case, seen = runpy.run_path(path), []
    calls = [case["inputs"](), *case.get("more_inputs", list)()]
    function = prepare(case)
    for arguments in calls:
        try:
            results = tree_leaves(function(*arguments))
            if case.get("GRAD"):
                sum(result.sum() for result in results).backward()
        except Exception:
            return ["raised"]
        leaves = tree_leaves(arguments)
        seen += [*results, *leaves, *(getattr(leaf, "grad", None) for leaf in leaves)]
    return seen


def agree(actual: Any, expected: Any) -> bool:
    """Compare two values, within a thousandth of the largest finite element."""
    if not (torch.is_tensor(actual) and torch.is_tensor(expected)):
        return type(actual) is type(expected) and actual == expected
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        return False
    if not (expected.numel() and (expected.is_floating_point() or expected.is_complex())):
        return torch.equal(actual, expected)
    scale = expected.abs().nan_to_num(0, 0).max().item()
    return torch.allclose(actual, expected, rtol=0, atol=scale / 1000, equal_nan=True)


def main() -> None:
    path = sys.argv[1]
    expected = observe(path, lambda case: case["f"])

    def passes() -> bool:
        torch._dynamo.reset()
        actual = observe(path, lambda case: torch.compile(case["f"], **case.get("COMPILE", {})))
        return len(actual) == len(expected) and all(map(agree, actual, expected))

    result = CompilerBisector.do_bisect(passes) or BisectionResult(None)
    print(json.dumps(dataclasses.asdict(result)))


if __name__ == "__main__":
    main()
