"""Guess the arguments of an operator from the names and types of its parameters.

Most guesses are invalid. That costs microseconds, and the next guess is tried.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

import torch

from ...building.builder import Rejected
from ...building.outline import list_of, tuple_of
from ..builder import Builder, Value
from ..tensors import FLOATS, any_dtype
from .operators import Operator, Parameter

# These leave the result unspecified, are deprecated, or say where a tensor lives.
_NEVER_GIVEN = re.compile(
    r"_.*|sorted|sorter|assume_unique|inplace|size_average|layout|device|pin_memory|generator|"
    r"non_blocking|sparse(_grad)?|implicit|cudnn_enabled?|driver|out|max_norm|check_errors|"
    r"dropout_p|out_dtype|compute_mode"
)
_REDUCTIONS = ("sum", "prod", "mean", "amax", "amin", "add", "multiply")
_WORDS = {
    "reduce": _REDUCTIONS,
    "reduction": ("none", "mean", "sum", "batchmean"),
    "rounding_mode": ("floor", "trunc"),
    "approximate": ("tanh", "none"),
    "side": ("left", "right"),
    "norm": ("forward", "backward", "ortho"),
    "interpolation": ("linear", "lower", "higher", "nearest", "midpoint"),
    "indexing": ("ij", "xy"),
    "UPLO": ("L", "U"),
    "ord": ("fro", "nuc"),
    "p": ("fro", "nuc"),
    "padding": ("same", "valid"),
    "padding_mode": ("zeros", "border", "reflection"),
}
_MODES = {
    "pad": ("constant", "reflect", "replicate", "circular"),
    "grid_sample": ("bilinear", "nearest", "bicubic"),
    "embedding_bag": ("sum", "mean", "max"),
    "qr": ("reduced", "complete", "r"),
}
_RESIZING = ("nearest", "nearest-exact", "linear", "bilinear", "bicubic", "trilinear", "area")
_WINDOW_SIZES = {
    "kernel_size": (1, 2, 2, 3, 3, 4, 5, 6),
    "stride": (1, 2, 2, 3, 4),
    "padding": (0, 1, 1, 2),
    "output_padding": (0, 1),
    "dilation": (1, 2, 2, 3),
}
AXIS = re.compile(r"(start_|end_)?(dim|axis)\d?|dimension|source|destination")


class Call:
    """One guess at a call of an operator. Each argument is made to suit the earlier ones."""

    def __init__(self, builder: Builder, operator: Operator, keenness: float | None = None) -> None:
        """`keenness` is the chance that an optional argument is given. By default it is drawn."""
        self._b, self._operator = builder, operator
        self._tensors: list[Value] = []
        self.arguments: dict[str, object] = {}  # by parameter, once the call is written
        self._axis = 0
        named = re.search(r"(\d)d", operator.name)
        self._spatial = int(named[1]) if named else 0  # the number of an image's sides
        if not named and operator.owner == "F" and builder.chance(0.4):  # it may want an image
            self._spatial = builder.one_of(1, 2, 2, 3)
        self._keenness = builder.one_of(0.15, 0.5, 0.8) if keenness is None else keenness

    def code(self, given: Mapping[str, object] | None = None) -> str:
        """Write the call. `given` holds the arguments that are not to be guessed."""
        given = given or {}
        self._tensors += (value for value in given.values() if isinstance(value, Value))
        for parameter in self._operator.parameters:
            if parameter.name in given:
                value = given[parameter.name]
            elif parameter.has_default and not self._is_worth_giving(parameter):
                continue
            elif parameter.may_be_none and not parameter.has_default and self._b.chance(0.3):
                value = None
            else:
                value = self.guess(parameter)
            self.arguments[parameter.name] = value
        return self._operator.called_with(self.arguments)

    def may_give(self, parameter: Parameter) -> bool:
        """Tell whether a parameter can be guessed, and leaves the result specified."""
        is_known = parameter.type in self._guessers and not _NEVER_GIVEN.fullmatch(parameter.name)
        is_deprecated = parameter.name == "reduce" and parameter.type == "bool"
        return is_known and not is_deprecated

    def _is_worth_giving(self, parameter: Parameter) -> bool:
        return self.may_give(parameter) and self._b.chance(self._keenness)

    @property
    def _guessers(self) -> dict[str, Callable[[Parameter], object]]:
        b = self._b
        return {
            "Tensor": self._tensor,
            "List[Tensor]": self._tensor_list,
            "List[Optional[Tensor]]": self._index_list,
            "int": self._integer,
            "List[int]": self._integers,
            "number": self._number,
            "float": self._number,
            "List[number]": lambda p: list_of(self._number(p) for _ in range(b.one_of(1, 2))),
            "bool": lambda p: b.chance(0.7),
            "str": self._word,
            "ScalarType": lambda p: b.one_of(any_dtype(b.rng), b.rng.choice(FLOATS)),
            "MemoryFormat": lambda p: f"torch.{b.one_of('contiguous_format', 'channels_last')}",
        }

    def guess(self, parameter: Parameter) -> object:
        """Guess one argument, to suit those that have been guessed."""
        if parameter.type not in self._guessers:
            raise Rejected
        return self._guessers[parameter.type](parameter)

    @property
    def _shape(self) -> list[int]:
        return self._tensors[0].shape if self._tensors else self._b.palette.shape(self._b.rng)

    @property
    def _starts_with_selector(self) -> bool:
        """Whether the first tensor is a mask or holds indices, so that its dtype says nothing."""
        is_lookup = self._operator.name in ("embedding", "embedding_bag", "one_hot")
        return is_lookup or self._operator.parameters[0].name == "condition"

    def _tensor(self, parameter: Parameter) -> Value:
        value = self._later_tensor(parameter.name) if self._tensors else self._first_tensor()
        if parameter.name in ("boundaries", "sorted_sequence"):
            value = self._b.let(f"{value}.sort().values")
        self._tensors.append(value)
        return value

    def _first_tensor(self) -> Value:
        b = self._b
        if self._starts_with_selector:
            shape = b.palette.shape(b.rng)
            is_mask = self._operator.name == "where"
            return b.operand(shape=shape, dtype=torch.bool) if is_mask else b.indices(shape, 3)
        if b.usable and b.chance(0.25 if self._spatial else 0.55):
            return b.operand(reuse=1)
        shape = b.palette.shape(b.rng)
        if self._operator.name == "affine_grid":
            shape = [2, *b.one_of((2, 3), (3, 4))]
        elif self._spatial:
            shape = [b.one_of(1, 2, 3, 4) for _ in range(b.one_of(1, 2, 2))]
            shape += [b.one_of(b.size(), b.rng.randint(3, 11)) for _ in range(self._spatial)]
        elif len(shape) > 1 and b.chance(0.25):
            shape[-1] = shape[-2]
        return b.new_tensor(shape, any_dtype(b.rng) if b.chance(0.25) else None)

    def _later_tensor(self, name: str) -> Value:
        b, first = self._b, self._tensors[0]
        shape = self._related_shape(name)
        if name in ("index", "indices", "repeats") or (name == "target" and b.chance(0.5)):
            limit = first.shape[self._axis if name != "target" else -1] if first.rank else 1
            return b.indices(shape, limit, unique="unpool" in self._operator.name or b.chance(0.5))
        if name == "offsets":
            return b.let(f"torch.arange(0, {first.shape[0]}, {b.one_of(1, 2, 3)})")
        if "var" in name:
            return b.new_tensor(shape, first.dtype, "positive")
        usual = None if self._starts_with_selector else first.dtype
        dtype = usual if b.chance(0.7) else any_dtype(b.rng)
        is_mask = name in ("mask", "condition") or (name == "attn_mask" and b.chance(0.5))
        return b.operand(shape=shape, dtype=torch.bool if is_mask else dtype, reuse=0.5)

    def _related_shape(self, name: str) -> list[int]:
        b = self._b
        shape = b.one_of(self._tensors[0], self._tensors[-1]).shape
        if name == "weight" and "conv" in self._operator.name:
            channels = self._shape[-self._spatial - 1]
            front = [b.one_of(channels, b.size()), b.one_of(channels, channels, 1, b.size())]
            return front + [b.one_of(1, 2, 3) for _ in range(self._spatial)]
        if name == "grid":
            return [shape[0], *(b.size() for _ in shape[2:]), len(shape) - 2]
        if not shape or b.chance(0.35):
            return shape if shape or b.chance(0.5) else b.palette.shape(b.rng)
        axis = b.rng.randrange(len(shape))
        return b.one_of(
            [b.one_of(1, size) for size in shape[b.rng.randrange(len(shape)) :]],
            [b.size() if number == axis else size for number, size in enumerate(shape)],
            shape[:axis] + shape[axis + 1 :],
            [shape[axis]],
            [shape[axis]],
            [],
            [b.size()],
            [*shape[:-2], shape[-1], b.size()],
            [b.size(), shape[-1]],
            b.rng.choices([n for value in self._tensors for n in value.shape], k=b.one_of(2, 3)),
            [shape[0], b.size(), b.size(), *([2] if len(shape) == 4 else [b.size(), 3])],
        )

    def _tensor_list(self, parameter: Parameter) -> str:
        b = self._b
        count = 2 if "foreach" in self._operator.name else b.one_of(1, 2, 2, 3)
        if self._tensors and "foreach" in self._operator.name:
            return list_of(b.operand(shape=v.shape, reuse=0.5) for v in self._tensors[:count])
        return list_of([self._tensor(parameter) for _ in range(count)])

    def _index_list(self, parameter: Parameter) -> str:
        sizes = self._shape[: self._b.one_of(1, 1, 2)]
        return tuple_of(self._b.indices([min(sizes)], size, unique=True) for size in sizes)

    def _integer(self, parameter: Parameter) -> object:
        b, name, shape = self._b, parameter.name, self._shape
        if AXIS.fullmatch(name):
            self._axis = b.rng.randrange(-len(shape), len(shape)) if shape else b.one_of(0, -1)
            return self._axis
        if name == "groups":
            return b.one_of(1, 2, *shape[:2])
        if b.chance(0.3):
            return b.integer_text(b.one_of(b.size(), *shape))
        return b.one_of(0, 1, 1, 2, 2, 3, 4, -1, -2)

    def _integers(self, parameter: Parameter) -> object:
        b, name, shape = self._b, parameter.name, self._shape
        count = self._spatial or parameter.length or b.one_of(1, 2, max(len(shape) - 2, 1))
        if AXIS.match(name):
            chosen = b.one_of(1, 1, 2, len(shape), b.rng.randint(0, len(shape)))
            axes = b.rng.sample(range(len(shape)), chosen)
            return list_of(axis - b.one_of(0, len(shape)) for axis in axes)
        if name in _WINDOW_SIZES:
            sizes = b.rng.choices(_WINDOW_SIZES[name], k=count)
            return sizes[0] if b.chance(0.5) else tuple_of(sizes)
        if name == "pad":
            return tuple_of(b.rng.choices((0, 1, 1, 2, 2, -1), k=2 * count))
        if name == "normalized_shape":
            return b.size_text(shape[-b.one_of(1, 1, 2) :])
        if self._operator.name == "affine_grid":
            return tuple_of([shape[0], *(b.rng.randint(1, 9) for _ in range(shape[2]))])
        if name in ("size", "shape", "sizes") and b.chance(0.6):
            return b.size_text(
                b.one_of(shape, b.palette.shape(b.rng), b.rng.sample(shape, len(shape)))
            )
        if name in ("size", "output_size"):
            return tuple_of(b.rng.randint(1, 12) for _ in range(count))
        count = b.one_of(count, len(shape))
        return list_of(b.one_of(0, 1, 1, 2, 2, 3, -1, b.size()) for _ in range(count))

    def _number(self, parameter: Parameter) -> object:
        b, name = self._b, parameter.name
        if name in ("p", "ord", "norm_type") and b.chance(0.7):
            return b.one_of("0", "1", "2", "3", "0.5", "-1", "math.inf", "-math.inf")
        if name in ("eps", "momentum", "label_smoothing", "q") and not b.numbers:
            return b.one_of(1e-5, 0.1, 0.25, 0.75)
        if name == "scale_factor":
            return b.one_of(0.5, 0.7, 1.0, 1.3, 1.5, 2.0, 2.5, 3.0)
        return b.number(self._tensors[0] if self._tensors and parameter.type == "number" else None)

    def _word(self, parameter: Parameter) -> str:
        modes = _MODES.get(self._operator.name, _RESIZING)
        return repr(
            self._b.rng.choice(modes if parameter.name == "mode" else _WORDS[parameter.name])
        )
