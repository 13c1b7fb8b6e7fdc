"""Subclasses of `Tensor` as arguments, on which the ordinary statements then work."""

from __future__ import annotations

import re
from contextlib import suppress

import torch

from ...building.builder import Rejected
from ..builder import Builder
from ..statements import transforms, views
from ..tensors import random_values

_WRAPPER = """\
class Pair(torch.Tensor):
    @staticmethod
    def __new__(cls, first, second, scale, size=None, stride=None):
        assert first.shape == second.shape
        return torch.Tensor._make_wrapper_subclass(
            cls,
            first.shape if size is None else size,
            strides=first.stride() if stride is None else stride,
            storage_offset=first.storage_offset(),
            dtype=first.dtype,
            device=first.device,
        )

    def __init__(self, first, second, scale, size=None, stride=None):
        self.first, self.second, self.scale = first, second, scale

    def __repr__(self):
        return f"Pair({self.first}, {self.second}, {self.scale})"

    def __tensor_flatten__(self):
        return ["first", "second"], self.scale

    @staticmethod
    def __tensor_unflatten__(parts, scale, size, stride):
        return Pair(parts["first"], parts["second"], scale, size, stride)

    def __coerce_same_metadata_as_tangent__(self, scale, expected_type=None):
        return None if expected_type else Pair(self.first, self.second, scale)

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        tree, kwargs = torch.utils._pytree, kwargs or {}
        if func._schema.is_mutable and not tree.tree_all_only(
            torch.Tensor, lambda x: isinstance(x, cls), kwargs.get("out", args[0])
        ):
            raise TypeError("a plain tensor cannot hold a pair")
        scale = next(x.scale for x in tree.tree_leaves((args, kwargs)) if isinstance(x, cls))
        firsts = tree.tree_map_only(cls, lambda x: x.first, (args, kwargs))
        seconds = tree.tree_map_only(cls, lambda x: x.second, (args, kwargs))
        results = func(*firsts[0], **firsts[1]), func(*seconds[0], **seconds[1])
        result = tree.tree_map(lambda x, y: cls(x, y, scale) if torch.is_tensor(x) else x, *results)
        dispatch = torch.utils._python_dispatch
        return dispatch.return_and_correct_aliasing(func, args, kwargs, result)"""
_OVERRIDING = """\
class {name}(torch.Tensor):
    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        result = super().__torch_function__(func, types, args, kwargs or {{}})
        if func in ({functions},) and torch.is_tensor(result):
            with torch._C.DisableTorchFunctionSubclass():
                return {changed}
        return result"""
# Functions that the ordinary statements call, and that observing a tensor does not.
_OVERRIDDEN = """add sub mul div neg abs relu sin tanh sigmoid exp square sum amax mean cumsum flip
    roll transpose permute unsqueeze repeat matmul __getitem__ __rsub__ __rdiv__ __floordiv__ add_
    mul_ copy_ where cat stack""".split()  # noqa: SIM905


def wrapper_argument(b: Builder) -> None:
    """Pass in a traceable subclass that runs each operator on two tensors."""
    if not _has_pairs(b):
        b.define(_WRAPPER)
    shape, dtype = _shape_and_dtype(b)
    part = random_values(b.rng, shape, dtype, "whole") + b.palette.layout(b.rng, shape)
    part = f"Pair({part}, {part}, 1)" if b.chance(0.08) else part
    b.tensor_argument(_with_gradient(b, f"Pair({part}, {part}, {b.one_of(2, 2, 3)})", dtype))


def wrapper_use(b: Builder) -> None:
    """Read what a pair knows beside its values, or make one of two plain tensors."""
    if not _has_pairs(b):
        wrapper_argument(b)
    x = b.operand(reuse=1)
    if hasattr(x.tensor, "scale"):
        b.let(f"{b.operand()} * {x}.scale")
    elif not x.tensor.requires_grad:
        b.let(f"Pair({x}.clone(), {x}.clone().add_(1), {b.one_of(2, 3)})")
    else:
        raise Rejected


def graph_break_without_gradients(b: Builder) -> None:
    """Break the graph, unless AOTAutograd would have to guess which gradients are pairs."""
    if b.outline.grad:
        raise Rejected
    transforms.graph_break(b)


def overriding_argument(b: Builder) -> None:
    """Pass in a subclass whose `__torch_function__` changes the results of some functions."""
    defined = _overriding_classes(b)
    name = b.rng.choice(defined) if defined and b.chance(0.6) else _define_overriding(b)
    shape, dtype = _shape_and_dtype(b)
    values = random_values(b.rng, shape, dtype, "whole")
    b.tensor_argument(_with_gradient(b, f"{values}.as_subclass({name})", dtype))


def overriding_use(b: Builder) -> None:
    """Turn a tensor into another class, or let its class decide what is computed."""
    if not _overriding_classes(b):
        overriding_argument(b)
    name = b.rng.choice(_overriding_classes(b))
    x = b.operand()
    code = b.one_written(
        lambda: f"{x}.as_subclass({b.one_of(name, name, 'torch.Tensor')})",
        lambda: f"{x} + (1 if isinstance({x}, {name}) else 2)",
        lambda: f"{x} + (1 if type({views.copy_of(b, x)}) is torch.Tensor else 2)",
        lambda: f"torch.{b.one_of('add', 'mul', 'sub')}({x}, other={b.operand(shape=x.shape)})",
        lambda: f"{x}.{b.one_of('data', 'T', 'real')}",
    )
    b.let(code)


def _has_pairs(b: Builder) -> bool:
    return any(code.startswith("class Pair") for code in b.outline.definitions)


def _overriding_classes(b: Builder) -> list[str]:
    return re.findall(r"class (Changed\d+)", " ".join(b.outline.definitions))


def _define_overriding(b: Builder) -> str:
    # This check raises for any such subclass, with another message for each operator.
    with suppress(AttributeError):
        b.define_once("torch._functorch.config.check_custom_op_aliasing = False")
    words = b.rng.sample(_OVERRIDDEN, b.one_of(3, 6, 12))
    owners = {"torch": torch, "torch.Tensor": torch.Tensor}
    functions = [f"{o}.{word}" for word in words for o in owners if hasattr(owners[o], word)]
    name = b.new_name("Changed")
    changed = b.one_of("(result + 1).as_subclass(cls)", "result * 2")
    b.define(_OVERRIDING.format(name=name, functions=", ".join(functions), changed=changed))
    return name


def _shape_and_dtype(b: Builder) -> tuple[list[int], object]:
    if b.usable and b.chance(0.5):
        like = b.rng.choice(b.values)
        return like.shape, like.dtype
    return b.palette.shape(b.rng), b.rng.choice(b.palette.dtypes)


def _with_gradient(b: Builder, code: str, dtype: object) -> str:
    return f"{code}.requires_grad_()" if b.outline.grad and "float" in str(dtype) else code
