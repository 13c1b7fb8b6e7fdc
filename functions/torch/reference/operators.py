"""One call of an ATen operator, and the few classes of operator that the reference tells apart.

An operator that is in no class gets the most cautious treatment, so the lists need not be complete.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_map

from .shadows import Shadowed, Shadows, storage_of


def _names(text: str) -> re.Pattern[str]:
    return re.compile("|".join(text.split()))


# These only place values, or select among them, so they add no rounding error.
MOVING = _names(r"""
    copy clone _to_copy to contiguous reshape cat stack \w+_copy (_unsafe_)?index index_select
    gather take embedding (_unsafe_)?index_put _index_put_impl put index_fill scatter
    masked_(fill|scatter|select) where flip roll rot90 repeat repeat_interleave tril triu diag_embed
    constant_pad_nd (reflection|replication)_pad\dd (slice|select|diagonal|as_strided)_scatter
    (slice|select|diagonal)_backward im2col pixel_(un)?shuffle channel_shuffle block_diag
    _?upsample_nearest(_exact)?\dd fill zero neg conj_physical complex
    (new_)?(zeros|ones|full)(_like)? eye scalar_tensor _efficientzerotensor
""")
SELECTING = _names(r"""
    abs relu clamp(_min|_max)? hardtanh(_backward)? threshold(_backward)? f?(max|min)(imum)?
    a(max|min) aminmax cum(max|min) sort topk (nan)?median kthvalue mode arg(max|min) sgn sign
    (adaptive_|fractional_)?max_pool\dd(_with_indices)? floor ceil round trunc copysign heaviside
    nan_to_num _?unique\w* hardshrink
""")
# These are exact on whole numbers that fit the mantissa.
SUMMING = _names(r"""
    add sub rsub mul sum cumsum mm bmm mv dot addmm addmv baddbmm convolution trace arange
    index_add scatter_add
""")
# These may add into their result step by step, rounding to its dtype each time.
ACCUMULATING = _names(r"""
    index_add index_reduce scatter(_add|_reduce)? (_unsafe_)?index_put _index_put_impl put col2im
    \w*(pool|upsample|pad|embedding|unfold|convolution)\w*_backward\w* _embedding_bag\w* addbmm
    (cum)?prod grid_sampler\w+
""")
# These subtract from 1 in their usual formula, so a tiny result has a large relative error.
CANCELLING = _names(r"""
    (gelu|elu|celu|silu|mish|softplus|hardswish|hardsigmoid|log_sigmoid)(_forward|_backward)?
    _log_softmax logsumexp logaddexp2? logcumsumexp binary_cross_entropy\w* \w*margin_loss\w*
    (tanh|sigmoid|glu)_backward special_\w+ erfc? sinc logit
    a?sinh acosh atanh lgamma digamma polygamma mvlgamma
""")
# These subtract a mean. They may update it step by step, and may scale it before they subtract it.
CENTERING = _names(r"\w*(batch|group|layer)_norm\w* (var|std)_mean")
# These hand on every NaN that they read, so NaNs can trace what depends on an undefined element.
SPREADING_NAN = _names(r"""
    mean prod a(max|min) _softmax _log_softmax native_layer_norm avg_pool\dd \w*var\w* linear matmul
""")
REMAINDERS = _names("remainder fmod")  # these may be computed as `a - round(a / b) * b`
SPACING = _names(r"arange range linspace \w+_window")  # each element is as inexact as the largest
FLOAT32_CONSTANT = _names("hardsigmoid_backward")  # its float64 kernel has a float32 sixth
UNSTABLE_ORDER = _names(r"sort topk (nan)?median kthvalue mode")
UNINITIALIZED = _names(r"(new_)?empty(_like|_strided|_permuted)?")
IGNORING_VALUES = _names(r"new_\w+ \w+_like")
OVERFLOWING = _names(r"add sub rsub mul neg abs pow sum prod cumsum cumprod mm bmm mv dot addmm")


@cache
def plain_name(operator: Any) -> str:
    """Name an operator without its overload, and without the marks of in-place and list forms."""
    name = getattr(operator, "overloadpacket", operator).__name__
    return str(re.sub(r"^_foreach_|(?<!_)_$", "", name))


@cache
def _is_pointwise(operator: Any) -> bool:
    packet = getattr(torch.ops.aten, plain_name(operator), None)
    if packet is None or "_foreach_" in operator.__name__:
        return False
    functional = getattr(
        packet, operator._overloadname, operator
    )  # in-place forms may lack the tag
    return torch.Tag.pointwise in (*operator.tags, *functional.tags)


@dataclass
class Operand:
    """One tensor that an operator is given, with its shadow as it was before the call."""

    parameter: str
    tensor: Any
    value: Shadowed
    is_written: bool
    is_read: bool


class Call:
    """One call of an operator, which can be repeated with other values for its tensors."""

    def __init__(self, operator: Any, args: Any, kwargs: Any, shadows: Shadows) -> None:
        """Make this before the operator runs, as it copies the operands that will be written."""
        self.operator, self.name = operator, plain_name(operator)
        self._args, self._kwargs = args, kwargs
        self.named: dict[str, Any] = {}
        self.operands: list[Operand] = []
        self.results: list[Any] = []  # the written operands, and then the new tensors
        self._new: list[int] = []  # the positions of the latter in what the operator returns
        for parameter, value, is_written, is_out in self._parameters():
            self.named[parameter] = value
            for tensor in tensors_in(value):
                shadowed = shadows.read(tensor)
                is_read = not is_out and not self.is_a(IGNORING_VALUES)
                shadowed = shadowed.copy() if is_written else shadowed
                self.operands.append(Operand(parameter, tensor, shadowed, is_written, is_read))

    def is_a(self, *kinds: re.Pattern[str]) -> bool:
        return any(kind.fullmatch(self.name) for kind in kinds)

    @property
    def is_pointwise(self) -> bool:
        return hasattr(self.operator, "_schema") and _is_pointwise(self.operator)

    @property
    def read(self) -> list[Operand]:
        return [operand for operand in self.operands if operand.is_read]

    @property
    def numbers(self) -> list[Any]:
        leaves = tree_flatten((self._args, self._kwargs))[0]
        return [leaf for leaf in leaves if isinstance(leaf, float)]

    def has_tag(self, name: str) -> bool:
        return getattr(torch.Tag, name, None) in getattr(self.operator, "tags", ())

    def note_results(self, returned: Any) -> None:
        """Find the results that hold new values. A view holds none."""
        old = {storage_of(operand.tensor) for operand in self.operands}
        leaves = tree_flatten(returned)[0]
        self._new = [
            position
            for position, leaf in enumerate(leaves)
            if isinstance(leaf, torch.Tensor) and storage_of(leaf) not in old
        ]
        written = [operand.tensor for operand in self.operands if operand.is_written]
        self.results = [*written, *(leaves[position] for position in self._new)]

    def repeat(
        self, tensor_for: Callable[[Operand], Any], other: Callable[[Any], Any] = lambda x: x
    ) -> list[Any]:
        """Run the operator on substitutes, and return what corresponds to `results`."""
        returned, written = self.run_on(tensor_for, other)
        leaves = tree_flatten(returned)[0]
        return [*written, *(leaves[position] for position in self._new)]

    def run_on(
        self, tensor_for: Callable[[Operand], Any], other: Callable[[Any], Any]
    ) -> tuple[Any, list[Any]]:
        operands, written = iter(self.operands), []

        def substitute(leaf: Any) -> Any:
            if not isinstance(leaf, torch.Tensor):
                return other(leaf)
            tensor = tensor_for(operand := next(operands))
            if operand.is_written:
                written.append(tensor := tensor.clone())
            return tensor

        args, kwargs = tree_map(substitute, (self._args, self._kwargs))
        return self.operator(*args, **kwargs), written

    def _parameters(self) -> Iterator[tuple[str, Any, bool, bool]]:
        """Yield each argument with its name, whether it is written, and whether it is an `out`."""
        schema = getattr(self.operator, "_schema", None)
        declared = {argument.name: argument for argument in schema.arguments} if schema else {}
        names = list(declared) or [str(number) for number in range(len(self._args))]
        given = {**dict(zip(names, self._args)), **self._kwargs}
        for name, value in given.items():
            alias = getattr(declared.get(name), "alias_info", None)
            is_written = bool(alias and alias.is_write) and not self.has_tag("inplace_view")
            is_out = is_written and declared[name].kwarg_only
            is_statistic = name.startswith("running_") and "backward" not in self.name
            yield name, value, is_written or is_statistic, is_out  # no schema admits the latter


def tensors_in(value: Any) -> list[Any]:
    return [leaf for leaf in tree_flatten(value)[0] if isinstance(leaf, torch.Tensor)]
