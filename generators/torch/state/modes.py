"""PyTorch's modes and global settings, around a later call or around statements of `f`."""

from __future__ import annotations

from contextlib import suppress

import torch

from ...building.builder import Rejected
from ...building.outline import block
from ..builder import Builder
from ..statements import arithmetic, transforms
from .grammar import Writer, labelled, paragraphs
from .semantics import add_result

# Each paragraph has the definitions that a mode needs, the contexts that enter it, the statements
# that set it for all later calls, and expressions whose values depend on it.
_MODES = """
    context> torch.no_grad() ; torch.enable_grad() ; torch.set_grad_enabled(False)
    context> torch.inference_mode() ; torch.inference_mode(False)
    use> torch.is_grad_enabled() ; ($W * 2).requires_grad ; $W.view(-1).requires_grad ; $W * $X
    use> ($W + 1).grad_fn is None ; $X + torch.is_grad_enabled()

    context> torch.autocast('cpu') ; torch.autocast('cpu', dtype=torch.float16)
    context> torch.autocast('cpu', enabled=False) ; torch.autocast('cpu', cache_enabled=False)
    use> $X @ $X.T ; F.linear($X, $W) ; ($X @ $X.T).dtype ; torch.is_autocast_enabled('cpu')
    use> torch.get_autocast_dtype('cpu') ; torch.cat([$X, $X.bfloat16()]) ; $X.bfloat16().prod(0)
    use> torch.is_autocast_cache_enabled()

    setting> torch.set_default_dtype(torch.float64) ; torch.set_default_dtype(torch.float32)
    setting> torch.set_default_dtype(torch.bfloat16)
    use> torch.ones(2) ; $X.long() / 2 ; torch.tensor([1.5]) ; $X.long() * 0.5 ; $X.int().sin()
    use> torch.get_default_dtype() ; torch.arange(0, 2, 0.5) ; torch.full((2,), 0.5) + $X.sum()
    use> torch.finfo().bits ; torch.Tensor([1, 2])

    setting> torch.use_deterministic_algorithms(True) ; torch.use_deterministic_algorithms(False)
    setting> torch.use_deterministic_algorithms(True, warn_only=True)
    setting> torch.set_float32_matmul_precision('high')
    use> $X + torch.are_deterministic_algorithms_enabled() ; torch.get_float32_matmul_precision()
    use> $X + torch.is_deterministic_algorithms_warn_only_enabled()

    class $C(torch.overrides.TorchFunctionMode):
        def __init__(self, k):
            self.k = k
        def __torch_function__(self, function, kinds, arguments=(), keywords=None):
            result = function(*arguments, **keywords or {})
            return result * 2 + self.k if function in (torch.cos, F.softsign) else result
    context> $C(1) ; $C(2) ; $C(0.5) ; torch._C.DisableTorchFunction() ; torch.device('cpu')
    use> torch.cos($X) ; F.softsign($X) ; $X.cos() ; torch.cos(torch.cos($W))
"""
_ORDINARY = (arithmetic.pointwise, arithmetic.product, arithmetic.reduction)


def mode(b: Builder) -> None:
    """Compute what depends on a mode, perhaps inside one, and propose others for later calls."""
    code, labels = labelled(b.rng.choice(paragraphs(_MODES)))
    x = b.operand(shape=[b.size(), b.size()], dtype=torch.float32)
    writer = Writer(b, {}, X=x)
    b.define(writer.write(f"$W = nn.Parameter(torch.full({x.shape}, 0.5))\n{code}"))
    contexts = [writer.write(context) for context in labels.get("context", ())]
    if contexts and b.chance(0.5):
        _with_blocks(b, writer, contexts, labels["use"])
    add_result(b, writer.any_of(labels["use"]))
    changes = [*(f"return {context}" for context in contexts), *labels.get("setting", ())]
    b.outline.changes += b.rng.sample(changes, 3)


def _with_blocks(b: Builder, writer: Writer, contexts: list[str], uses: list[str]) -> None:
    """Add a `with` block, which may hold another one and a graph break."""
    context = b.rng.choice(contexts)
    with b.inner_block() as body, b.evaluate(context):
        b.attempt(lambda: b.rng.choice(_ORDINARY)(b), 8)
        if b.chance(0.3):
            _with_blocks(b, writer, contexts, uses)
        if b.chance(0.4):
            with suppress(Rejected):
                transforms.graph_break(b)
        add_result(b, writer.any_of(uses))
    b.statements.append(block(f"with {context}", body))
