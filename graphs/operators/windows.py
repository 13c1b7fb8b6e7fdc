"""The geometry of a sliding window, which convolution and pooling share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphs.errors import require
from graphs.tensors import Array, Shape


@dataclass(frozen=True)
class Window:
    """Each tuple has one entry for each spatial axis."""

    kernel: Shape
    strides: Shape
    dilations: Shape
    before: Shape
    after: Shape
    overhang: Shape  # how far `ceil_mode` lets the last window reach past the padding
    output: Shape
    drops_last: bool  # on some axis, `ceil_mode` asks for a window that starts in the padding

    @staticmethod
    def over(
        sizes: Shape,
        kernel: Shape,
        *,
        strides: Shape | None = None,
        dilations: Shape | None = None,
        pads: Shape | None = None,
        auto_pad: str = "NOTSET",
        ceil_mode: int = 0,
        **_: Any,
    ) -> "Window":
        rank = len(sizes)
        strides, dilations = strides or (1,) * rank, dilations or (1,) * rank
        require(auto_pad == "NOTSET" or not any(pads or ()), "has both `pads` and `auto_pad`")
        pads = pads or (0,) * (2 * rank)
        require(rank > 0 and len(pads) == 2 * rank, "needs two pads for each spatial axis")
        require(min(*sizes, *kernel, *strides, *dilations) > 0 <= min(pads), "an empty window")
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
    def transposed(
        sizes: Shape,
        kernel: Shape,
        *,
        strides: Shape | None = None,
        dilations: Shape | None = None,
        pads: Shape | None = None,
        auto_pad: str = "NOTSET",
        output_padding: Shape | None = None,
        output_shape: Shape | None = None,
        **_: Any,
    ) -> "Window":
        """Of ConvTranspose, whose padding crops. A negative `after` extends the output."""
        rank = len(sizes)
        strides, dilations = strides or (1,) * rank, dilations or (1,) * rank
        require(auto_pad == "NOTSET" or not any(pads or ()), "has both `pads` and `auto_pad`")
        pads, extras = pads or (0,) * (2 * rank), output_padding or (0,) * rank
        require(min(*sizes, *strides, *dilations) > 0 <= min(pads + extras), "an empty window")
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
                require(
                    crop >= (-1 if auto_pad == "NOTSET" else 0), "the output cannot be that large"
                )
                before = crop // 2 if auto_pad == "SAME_UPPER" else crop - crop // 2
                after = crop - before
            require(full > before + after, "the padding crops everything")
            axes.append((before, after - extra, full - before - after))
        befores, afters, output = zip(*axes, strict=True)
        return Window(kernel, strides, dilations, befores, afters, (0,) * rank, output, False)

    def slide(self, x: Array, fill: Any = 0, overhang_fill: Any = None) -> Array:
        """A view of `x`, padded with `fill`, shaped [batch, channel, *output, *kernel]."""
        leading = [(0, 0), (0, 0)]
        if any(self.before + self.after):
            widths = [*leading, *zip(self.before, self.after, strict=True)]
            x = np.pad(x, widths, constant_values=fill)
        if any(self.overhang):
            widths = [*leading, *((0, extra) for extra in self.overhang)]
            x = np.pad(x, widths, constant_values=fill if overhang_fill is None else overhang_fill)
        spans = [(k - 1) * d + 1 for k, d in zip(self.kernel, self.dilations, strict=True)]
        spatial: Any = tuple(range(2, x.ndim))
        view: Array = np.lib.stride_tricks.sliding_window_view(x, spans, spatial)
        return view[(..., *(slice(None, None, step) for step in self.strides + self.dilations))]

    @property
    def kernel_axes(self) -> tuple[int, ...]:
        """Where the kernel lies in the result of `slide`."""
        return tuple(range(-len(self.kernel), 0))

    @property
    def padding(self) -> list[tuple[int, int]]:
        return list(zip(self.before, self.after, strict=True))

    @property
    def reach(self) -> list[tuple[int, int]]:
        """The padding that makes `ceil_mode` unnecessary."""
        extended = zip(self.before, self.after, self.overhang, strict=True)
        return [(before, after + extra) for before, after, extra in extended]
