"""The geometry of a sliding window, which convolution and pooling share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorhunt.graphs.errors import require
from tensorhunt.graphs.tensors import Array, Shape

# The attributes that every convolution and pooling operator has, with their defaults.
WINDOW_ATTRIBUTES = {"auto_pad": "NOTSET", "dilations": None, "pads": None, "strides": None}


def _geometry(rank: int, attrs: Mapping[str, Any]) -> tuple[Shape, Shape, Shape, str]:
    """Return the strides, the dilations, the pads and `auto_pad`, with defaults filled in."""
    pads, auto_pad = attrs.get("pads") or (0,) * (2 * rank), attrs.get("auto_pad", "NOTSET")
    require(auto_pad == "NOTSET" or not any(pads), "`pads` and `auto_pad` exclude each other")
    ones = (1,) * rank
    return attrs.get("strides") or ones, attrs.get("dilations") or ones, pads, auto_pad


@dataclass(frozen=True)
class Window:
    """The geometry of one convolution or pooling. Each tuple has an entry per spatial axis."""

    kernel: Shape
    strides: Shape
    dilations: Shape
    before: Shape  # the padding at the start of the axis
    after: Shape  # the padding at its end
    overhang: Shape  # how far `ceil_mode` lets the last window reach past the padding
    output: Shape
    drops_last: bool  # whether `ceil_mode` asks for a window that would start in the padding

    @staticmethod
    def over(sizes: Shape, kernel: Shape, *, ceil_mode: int = 0, **attrs: Any) -> "Window":
        """Lay out the window of Conv or a pooling operator over an image of these `sizes`."""
        rank = len(sizes)
        strides, dilations, pads, auto_pad = _geometry(rank, attrs)
        require(rank > 0 and len(pads) == 2 * rank, "needs two pads for each spatial axis")
        require(min(*sizes, *kernel, *strides, *dilations) > 0, "a size or a step is not positive")
        require(min(pads) >= 0, "a pad is negative")
        axes, drops_last = [], False
        for size, length, stride, dilation, before, after in zip(
            sizes, kernel, strides, dilations, pads[:rank], pads[rank:], strict=True
        ):
            span = (length - 1) * dilation + 1
            if auto_pad.startswith("SAME"):
                padding = (-(-size // stride) - 1) * stride + span - size
                require(padding >= -1, "runtimes disagree on whether a negative pad crops")
                padding = max(padding, 0)
                before = padding // 2 if auto_pad == "SAME_UPPER" else padding - padding // 2
                after = padding - before
            room = size + before + after - span
            require(room >= 0, "the window is larger than the input")
            steps = room // stride
            if ceil_mode and auto_pad == "NOTSET":
                steps = -(-room // stride)
                if steps * stride >= size + before:
                    steps, drops_last = steps - 1, True
            axes.append((before, after, max(steps * stride - room, 0), steps + 1))
        befores, afters, overhang, output = zip(*axes, strict=True)
        return Window(kernel, strides, dilations, befores, afters, overhang, output, drops_last)

    @staticmethod
    def transposed(sizes: Shape, kernel: Shape, **attrs: Any) -> "Window":
        """Lay out ConvTranspose, whose padding crops. A negative `after` extends the output."""
        rank = len(sizes)
        strides, dilations, pads, auto_pad = _geometry(rank, attrs)
        extras, output_shape = attrs.get("output_padding") or (0,) * rank, attrs.get("output_shape")
        require(min(*sizes, *strides, *dilations) > 0, "a size or a step is not positive")
        require(min(pads + extras) >= 0, "a pad is negative")
        if auto_pad.startswith("SAME") and not output_shape:
            output_shape = tuple(size * stride for size, stride in zip(sizes, strides, strict=True))
        axes = []
        geometry = (sizes, kernel, strides, dilations, extras, output_shape or (0,) * rank)
        for size, length, stride, dilation, extra, wanted, before, after in zip(
            *geometry, pads[:rank], pads[rank:], strict=True
        ):
            require(extra < stride, "the output padding is not below the stride")
            full = (size - 1) * stride + (length - 1) * dilation + 1 + extra
            if wanted:
                crop = full - wanted
                require(crop >= (-1 if auto_pad == "NOTSET" else 0), "the output is too large")
                before = crop // 2 if auto_pad == "SAME_UPPER" else crop - crop // 2
                after = crop - before
            require(full > before + after, "the padding crops everything")
            axes.append((before, after - extra, full - before - after))
        befores, afters, output = zip(*axes, strict=True)
        return Window(kernel, strides, dilations, befores, afters, (0,) * rank, output, False)

    def slide(self, x: Array, fill: Any = 0, overhang_fill: Any = None) -> Array:
        """Return `x`, padded with `fill`, in the shape [batch, channel, *output, *kernel]."""
        overhang_fill = fill if overhang_fill is None else overhang_fill
        padded = math.prod(n + sum(pads) for n, pads in zip(x.shape[2:], self.reach, strict=True))
        if padded > 2 * (math.prod(x.shape[2:]) + math.prod(self.output + self.kernel)):
            return self._gathered(x, fill, overhang_fill)
        leading = [(0, 0), (0, 0)]
        if any(self.before + self.after):
            x = np.pad(x, [*leading, *self.padding], constant_values=fill)
        if any(self.overhang):
            widths = [*leading, *((0, extra) for extra in self.overhang)]
            x = np.pad(x, widths, constant_values=overhang_fill)
        spans = [(k - 1) * d + 1 for k, d in zip(self.kernel, self.dilations, strict=True)]
        spatial: Any = tuple(range(2, x.ndim))
        view: Array = np.lib.stride_tricks.sliding_window_view(x, spans, spatial)
        return view[(..., *(slice(None, None, step) for step in self.strides + self.dilations))]

    def _gathered(self, x: Array, fill: Any, overhang_fill: Any) -> Array:
        """Do what `slide` does without laying out the padding, most of which no window reads."""
        rank, indices = len(self.kernel), []
        for axis, size in enumerate(x.shape[2:]):
            starts = np.arange(self.output[axis]) * self.strides[axis] - self.before[axis]
            places = starts[:, None] + np.arange(self.kernel[axis]) * self.dilations[axis]
            index = np.clip(places, -1, size) + 1
            index[places >= size + self.after[axis]] = size + 2
            other_axes = [other for other in range(2 * rank) if other % rank != axis]
            indices.append(np.expand_dims(index, other_axes))
        x = np.pad(x, [(0, 0)] * 2 + [(1, 1)] * rank, constant_values=fill)
        x = np.pad(x, [(0, 0)] * 2 + [(0, 1)] * rank, constant_values=overhang_fill)
        return x[(..., *indices)]

    @property
    def kernel_axes(self) -> tuple[int, ...]:
        """Return the axes that hold the kernel in the result of `slide`."""
        return tuple(range(-len(self.kernel), 0))

    @property
    def padding(self) -> list[tuple[int, int]]:
        return list(zip(self.before, self.after, strict=True))

    @property
    def reach(self) -> list[tuple[int, int]]:
        """Return the padding with the overhang added, which makes `ceil_mode` unnecessary."""
        extended = zip(self.before, self.after, self.overhang, strict=True)
        return [(before, after + extra) for before, after, extra in extended]
