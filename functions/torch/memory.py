"""Look at the memory under tensors: its whole extent, and whether two of them overlap."""

from __future__ import annotations

import types
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
import torch

_MOST_NAMED = 8


def is_dense(value: Any) -> bool:
    """Whether a value is a tensor whose elements lie in its own storage."""
    if not isinstance(value, torch.Tensor) or value.is_nested or value.is_meta:
        return False
    is_plain = type(value).__torch_dispatch__ is torch.Tensor.__torch_dispatch__
    return is_plain and value.layout == torch.strided and not value.is_quantized


def whole_storage(tensor: Any) -> Any:
    count = tensor.untyped_storage().nbytes() // tensor.element_size()
    return tensor.detach().as_strided((count,), (1,), 0)


class MemoryIndex:
    """Named tensors by their storage, so that finding overlaps takes no look at all of them."""

    def __init__(self) -> None:
        self._by_storage: dict[int, dict[str, Any]] = {}

    def add(self, tensors: Mapping[str, Any]) -> None:
        for name, tensor in tensors.items():
            if is_dense(tensor):
                self._by_storage.setdefault(tensor.untyped_storage().data_ptr(), {})[name] = tensor

    def sharing(self, tensor: Any) -> list[str]:
        """Name the first few tensors that overlap this one."""
        address = tensor.untyped_storage().data_ptr() if is_dense(tensor) else None
        others = self._by_storage.get(address, {}).items() if address else ()
        return list(islice((n for n, other in others if share_memory(tensor, other)), _MOST_NAMED))


def share_memory(first: Any, second: Any) -> bool:
    """Whether some byte belongs to both. Parts of one buffer that lie side by side share none."""
    if not (is_dense(first) and is_dense(second) and first.numel() and second.numel()):
        return False
    if first.untyped_storage().data_ptr() != second.untyped_storage().data_ptr():
        return False

    def addresses(tensor: Any) -> Any:
        size = tensor.element_size()
        layout = {"shape": tuple(tensor.shape), "strides": tuple(size * s for s in tensor.stride())}
        layout |= {"data": (tensor.data_ptr(), True), "typestr": f"|V{size}", "version": 3}  # type: ignore[dict-item]
        return np.asarray(types.SimpleNamespace(__array_interface__=layout))

    return bool(np.shares_memory(addresses(first), addresses(second)))
