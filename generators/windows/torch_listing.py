"""The statements of a PyTorch function, and the inputs and settings of its windows."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from random import Random

import torch
from torch._subclasses import FakeTensorMode

from ...functions.aims import Aims
from ...functions.calling.conditions import EVERYTHING, Conditions
from ...functions.calling.variables import VariableType
from ...functions.torch.flattening import typed_statements
from ..building.builder import Rejected
from ..building.outline import Outline, tuple_of
from ..torch.finishing import runs
from ..torch.tensors import DTYPES, random_values
from .window import Listing, Statement, Window, executed

_LIBRARIES = {"torch": torch, "F": torch.nn.functional}
_DTYPES = {str(dtype).removeprefix("torch.") for dtype in (*DTYPES, torch.complex64)}
_LEFT_OUT = re.compile(
    "|".join(
        [
            r"(\b|_)tensor\(",  # it holds the user's data
            r"\btorch\.ops\.(?!aten\.)",  # a custom operator is not defined in the window
            r"empty|as_strided|resize|\.set_\(",  # these depend on memory
            r"searchsorted|bucketize|unsafe|_assert",  # random inputs would break a promise
            r"requires_grad|detach_|\.grad\b|\.data\b",  # these steer autograd
        ]
    )
)


class TorchListing(Listing):
    """The calls that a PyTorch function makes, without those that a window cannot hold."""

    framework, longest = "torch", 8

    def __init__(self, conditions: Conditions) -> None:
        codes, types, self._has_gradients = typed_statements(conditions)
        self.types = {name: type_ for name, type_ in types.items() if type_.dtype in _DTYPES}
        statements = (Statement((code,)) for code in codes if not _LEFT_OUT.search(code))
        self.statements = [s for s in statements if {*s.operands, *s.results} <= self.types.keys()]

    def shapes(self, window: Window) -> Mapping[str, tuple[int, ...]]:
        inputs = [
            f"{name} = torch.empty({type_.shape}, dtype=torch.{type_.dtype}){type_.layout}"
            for name, type_ in window.inputs.items()
        ]
        with warnings.catch_warnings(), FakeTensorMode():
            warnings.simplefilter("ignore")
            found = executed([*inputs, *map(str, window.statements)], _LIBRARIES)
        return {name: tuple(x.shape) for name, x in found.items() if torch.is_tensor(x)}

    def values(self, type_: VariableType, kind: str, number: int) -> str:
        dtype = getattr(torch, type_.dtype)
        return random_values(Random(number), type_.shape, dtype, kind) + type_.layout

    def indices(self, type_: VariableType, limit: int, number: int) -> str:
        size = tuple_of(type_.shape)
        return f"torch.randint(0, {limit}, {size}, dtype=torch.{type_.dtype}){type_.layout}"

    def finished(self, outline: Outline, window: Window) -> Outline:
        """Compare the gradients too, if the function does and the window has a backward pass."""
        aims = Aims(EVERYTHING)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            torch.default_generator.manual_seed(0)  # as when the file is judged
            inputs = [f"{name} = {code}" for name, code in outline.inputs.items()]
            found = executed([*inputs, *outline.statements], _LIBRARIES)
            if any(x.isnan().any() for x in found.values() if torch.is_tensor(x)):
                raise Rejected
            leaves = {
                name: code + ".requires_grad_()" * window.inputs[name].requires_grad
                for name, code in outline.inputs.items()
            }
            with_gradients = replace(outline, inputs=leaves, grad=True)
            return with_gradients if self._has_gradients and runs(with_gradients, aims) else outline
