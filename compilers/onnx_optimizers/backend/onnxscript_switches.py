"""Name and disable the rules and passes of onnxscript's optimizer, which has no switches.

A program that disables one holds this text, so it imports nothing of ours.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import onnx_ir
from onnxscript import rewriter
from onnxscript.optimizer import _constant_folding as folding

_PASSES = {
    "constant folding": folding.FoldConstantsPass,
    "DeduplicateInitializersPass": onnx_ir.passes.common.DeduplicateInitializersPass,
    "CommonSubexpressionEliminationPass": onnx_ir.passes.common.CommonSubexpressionEliminationPass,
}


def pass_names() -> list[str]:
    """List what can be disabled, roughly in the order in which it acts."""
    first, *last = _PASSES
    evaluators = (f"folding of {op}" for _, op in folding.registry.op_evaluators)
    return list(dict.fromkeys([first, *evaluators, *map(_name, _rules()), *last]))


def functions_of(name: str) -> list[Any]:
    """List the functions of a rule or a folding, with a rule's condition first."""
    rules = [rule for rule in _rules() if _name(rule) == name]
    evaluators = folding.registry.op_evaluators.items()
    return [
        *(rule._condition_function for rule in rules),
        *(rule._replacement_pattern._function for rule in rules),
        *(e.function for key, found in evaluators if f"folding of {key[1]}" == name for e in found),
    ]


@contextmanager
def without(names: Collection[str]) -> Iterator[None]:
    """Have the optimizer leave out some of `pass_names`."""

    def unchanged(_: Any, model: Any) -> Any:
        return onnx_ir.passes.PassResult(model, modified=False)

    rules = tuple(rule for rule in _rules() if _name(rule) not in names)
    evaluators = folding.registry.op_evaluators.items()
    kept = {key: found for key, found in evaluators if f"folding of {key[1]}" not in names}
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(folding.registry, "op_evaluators", kept))
        if rules:
            stack.enter_context(mock.patch.object(rewriter, "_DEFAULT_REWRITE_RULES", rules))
        else:
            stack.enter_context(mock.patch.object(rewriter.RewritePass, "call", unchanged))
        for kind in (kind for name, kind in _PASSES.items() if name in names):
            stack.enter_context(mock.patch.object(kind, "call", unchanged))
        yield


def _rules() -> list[Any]:
    return list(rewriter._DEFAULT_REWRITE_RULES)


def _name(rule: Any) -> str:
    """Name a rule by itself, or else by its module, which has a few that are alike."""
    module = rule._replacement_pattern._function.__module__
    return f"rule {rule.name or module.rpartition('._')[2]}"
