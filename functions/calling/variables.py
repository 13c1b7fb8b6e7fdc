"""What is known of a flat function's variable without its values."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class VariableType:
    """The dtype and the shape of a dense tensor, and how PyTorch holds it."""

    dtype: str
    shape: tuple[int, ...]
    layout: str = ""  # the method calls that give a contiguous tensor its layout
    requires_grad: bool = False
