"""Lower an exported program with ExecuTorch, and run it on its portable kernels or on XNNPACK."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import torch
from executorch.backends.xnnpack.partition.config import ALL_PARTITIONER_CONFIGS
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge, to_edge_transform_and_lower
from executorch.exir.tracer import _default_decomposition_table
from executorch.runtime import Runtime
from torch.utils._pytree import tree_leaves

from ....functions.aims import Aims, Subset
from ....functions.calling.arguments import Arguments
from ...export.backend.exporting import (
    ExportBackend,
    Loaded,
    Shipped,
    in_pytorch,
    require_plain_tensors,
)

_DTYPES = (torch.float32, torch.float16, torch.int64, torch.int32, torch.bool)


class ExecuTorchBackend(ExportBackend):
    """A pass is one operator's hand-over to XNNPACK. Without it, a portable kernel runs."""

    options = ("delegate", "dynamic")

    def any_size(self, calls: Sequence[Arguments]) -> Any:
        """Bound the sizes by the largest of any call, since memory is planned ahead."""
        tensors = filter(torch.is_tensor, tree_leaves([call.values for call in calls]))
        return torch.export.Dim.AUTO(max=max([2, *(n for x in tensors for n in x.shape)]))

    def ship(self, program: Any) -> Shipped:
        require_plain_tensors(program)
        if not all(x.is_contiguous() for x in tree_leaves(program.example_inputs)):
            raise NotImplementedError("ExecuTorch is given only contiguous arguments")
        if self.compilation.stage == "edge dialect":
            return in_pytorch(to_edge(program).exported_program())
        edge = to_edge_transform_and_lower(program, partitioner=self._partitioners())
        self.show("edge dialect", edge.exported_program().graph_module)
        lowered = edge.to_executorch()
        self.show("to_executorch", lowered.exported_program().graph_module)
        return self._method(lowered.buffer)

    def load(self, path: str) -> Loaded:
        run = self._method(Path(path).read_bytes())
        return lambda arguments: run(*tree_leaves(arguments.values))

    def _method(self, program: bytes) -> Shipped:
        self._loaded = Runtime.get().load_program(program)  # its method does not keep it alive
        with _with_its_reason():
            method = self._loaded.load_method("forward")

        def run(*inputs: Any) -> list[Any]:
            with _with_its_reason():
                outputs = method.execute([_copy(x) for x in inputs])
            return [_copy(x) for x in outputs]  # it reuses their memory

        return run

    def _partitioners(self) -> list[Any]:
        if self.compilation.options.get("delegate") == "none":
            return []
        configs = {f"XNNPACK {config.__name__}": config for config in ALL_PARTITIONER_CONFIGS}
        for name, config in configs.items():
            self.offer(name, config.check_constraints)
        kept = [config for name, config in configs.items() if name not in self.compilation.disabled]
        return [XnnpackPartitioner(kept)] if kept else []


def _copy(value: Any) -> Any:
    return value.detach().clone() if torch.is_tensor(value) else value


@contextmanager
def _with_its_reason() -> Iterator[None]:
    """Add to an error code of the runtime the reason that it has logged, if the log is a file."""
    start = os.fstat(2).st_size
    try:
        yield
    except RuntimeError as error:
        log = ""
        with suppress(OSError):
            log = os.pread(2, 2**16, start).decode(errors="replace")
        if not (reasons := re.findall(r"(?m)^\[[\w.]+:\d+\] (.+)", log)):
            raise
        operator = re.findall(r"in operator (\S+):", log)[:1]
        raise RuntimeError(": ".join([*operator, reasons[0]])) from error


@cache
def executorch_aims() -> Aims:
    kernels = Runtime.get().operator_registry.operator_names
    names = {re.split("::|[.]", kernel)[1] for kernel in kernels if "::" in kernel}
    table = dict(_default_decomposition_table().items())
    return Aims(subset=Subset(_DTYPES, names, table, has_strides=False))
