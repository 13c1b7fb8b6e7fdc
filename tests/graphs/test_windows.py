"""The sliding windows of convolution and pooling."""

import tracemalloc
from random import Random

import numpy as np
import pytest

from tensorhunt.graphs.builder import Builder
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.graphs.operators.windows import Window
from tensorhunt.graphs.reference import evaluate


def element(x, window, start, offset):
    """Read one place of one window: -1 stands for the padding, and -2 for what lies past it."""
    geometry = zip(start, window.strides, offset, window.dilations, window.before, strict=True)
    places = np.array([n * stride + k * step - before for n, stride, k, step, before in geometry])
    if (places >= np.add(x.shape, window.after)).any():
        return -2
    return x[tuple(places)] if ((places >= 0) & (places < x.shape)).all() else -1


def test_windows_read_the_right_elements_under_any_padding():
    rng, tested = Random(0), 0
    for _ in range(300):
        rank, most = rng.randint(1, 2), rng.choice([2, 30])
        sizes, kernel, dilations, strides, pads = (
            tuple(rng.randint(1, highest) for _ in range(count * rank))
            for highest, count in ((4, 1), (3, 1), (2, 1), (most, 1), (most, 2))
        )
        attrs = {"strides": strides, "dilations": dilations, "pads": pads}
        try:
            window = Window.over(sizes, kernel, ceil_mode=rng.randint(0, 1), **attrs)
        except InvalidNode:
            continue
        x, tested = np.arange(np.prod(sizes)).reshape(sizes), tested + 1
        for index, value in np.ndenumerate(window.slide(x[None, None], -1, -2)[0, 0]):
            assert value == element(x, window, index[:rank], index[rank:])
    assert tested > 250


def test_padding_that_no_window_reads_takes_no_memory():
    builder, ones = Builder(), np.ones((1, 1, 1, 1), np.float32)
    operands = builder.input(ones), builder.constant(3 * ones)
    name = builder.add("Conv", *operands, pads=(3000,) * 4, strides=(3000, 3000))
    tracemalloc.start()
    bounds = evaluate(builder.case())[name]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert bounds.lo[0, 0].tolist() == [[0, 0, 0], [0, 3, 0], [0, 0, 0]]
    assert peak < 2**20


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("sizes", [(1, 1, 3000, 1), (1, 1, 1, 6000)])
def test_resizing_takes_memory_in_proportion_to_its_input_and_output(mode, sizes):
    builder = Builder()
    image = builder.input(np.ones((1, 1, 1, 3000), np.float32))
    name = builder.add("Resize", image, sizes=sizes, mode=mode)
    tracemalloc.start()
    bounds = evaluate(builder.case())[name]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.allclose([bounds.lo, bounds.hi], 1, atol=0.01)
    assert peak < 10 << 20
