"""Cut Inductor short after its graph passes, and run the graph that they leave on eager kernels.

This only predicts what the whole compiler does, since that graph is meant to be lowered.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest import mock

import torch
from torch._functorch.aot_autograd import make_boxed_func
from torch._inductor import compile_fx
from torch._inductor.pattern_matcher import LoweringPatternEntry
from torch._inductor.virtualized import V


@contextmanager
def without_lowering() -> Iterator[None]:
    """Leave out lowering and all that follows, and the patterns whose replacement is a lowering."""
    with mock.patch.object(compile_fx, "_compile_fx_inner", _after_passes):
        with mock.patch.object(LoweringPatternEntry, "apply", lambda *_: None):
            yield


def _after_passes(module: Any, examples: Sequence[Any], **settings: Any) -> Any:
    inductor: Any = compile_fx
    inductor.view_to_reshape(module)
    with torch.no_grad():
        fake_mode = inductor.fake_tensor_prop(module, examples)
    with V.set_fake_mode(fake_mode):
        inductor._recursive_post_grad_passes(module, is_inference=settings["is_inference"])
    module.recompile()
    return make_boxed_func(torch.no_grad()(module.forward))
