"""Activation checkpointing, and the settings by which a compiler recomputes on its own."""

from __future__ import annotations

from ...building.builder import Rejected
from ...building.outline import list_of
from ..builder import Builder
from ..statements import arithmetic
from ..statements.transforms import inner_body, is_float, write_to_copy
from .autograd_functions import autograd_function
from .random_numbers import random_operator

_MODULE = "torch.utils.checkpoint"
_SAVED = ("mm", "addmm", "bmm", "sigmoid", "tanh", "exp", "sin", "_softmax", "cumsum", "rand_like")
_KINDS = (
    *4 * [arithmetic.pointwise],
    *(arithmetic.product, arithmetic.product, arithmetic.reduction, arithmetic.any_operator),
    *(write_to_copy, write_to_copy, random_operator, autograd_function),
)
_SETTINGS = (
    *(f"activation_memory_budget = {budget}" for budget in (0.0, 0.2, 0.5)),
    *("aggressive_recomputation = True", "recompute_views = True", "cse = False"),
)


def checkpoint(b: Builder) -> None:
    """Call an inner function whose values the backward pass computes again, or some of them."""
    operands = [b.operand(is_float) for _ in range(b.one_of(1, 1, 2))]
    # The reentrant form runs a backward pass of its own, which must not reach captured tensors.
    is_reentrant = not b.depth and b.chance(0.15)
    kinds = _KINDS if b.depth or is_reentrant else (*_KINDS, checkpoint)
    is_closure = not is_reentrant and b.chance(0.3)
    examples = [x.tensor for x in operands]
    body = inner_body(b, examples, kinds, is_closure=is_closure, is_outside_f=is_reentrant)
    if not body.result.tensor.requires_grad:
        raise Rejected
    name = body.define(b, f"{body.result}{b.one_of('.sin()', '.square()', '')}")
    options = f"use_reentrant={is_reentrant}"
    if not is_reentrant and b.chance(0.35):
        options += f", context_fn={_selective_contexts(b)}"
    for _ in range(b.one_of(1, 1, 2)):
        b.bind(f"{_MODULE}.checkpoint({name}, {', '.join(map(str, operands))}, {options})")


def recomputation_setting(b: Builder) -> None:
    b.define(f"torch._functorch.config.{b.rng.choice(_SETTINGS)}")


def _selective_contexts(b: Builder) -> str:
    """Define the function that says which operators' results are saved, and return its name."""
    saved = list_of(f"torch.ops.aten.{word}.default" for word in b.rng.sample(_SAVED, 4))
    if b.chance(0.5):
        chosen, others = (
            f"{_MODULE}.CheckpointPolicy.{b.one_of('MUST', 'PREFER')}_{action}"
            for action in ("SAVE", "RECOMPUTE")
        )
        saved = f"lambda ctx, op, *args, **kwargs: {chosen} if op in {saved} else {others}"
    name = b.new_name("contexts")
    b.define(f"{name} = lambda: {_MODULE}.create_selective_checkpoint_contexts({saved})")
    return name
