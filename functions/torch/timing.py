"""Time a function file under torch.compile."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch

from ..calling.timing import quickest_call
from .calling import Torch
from .compiling import compiled_file


def run_time(framework: Torch, options: Mapping[str, Any]) -> list[Any]:
    torch._dynamo.reset()
    with compiled_file(framework, options, {}, None) as (file, compiled, _):

        def call(*arguments: Any) -> None:
            with framework.calling(file):
                compiled(*arguments)
            if framework.device == "cuda":
                torch.cuda.synchronize()

        return quickest_call(call, lambda: framework.prepared_calls(file)[0])
