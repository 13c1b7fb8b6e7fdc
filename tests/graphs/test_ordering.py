"""The operators that rank elements, on every row of five ranges within 0 to 2."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest

from tensorhunt.graphs.bounds import Bounds
from tensorhunt.graphs.operators import ordering
from tensorhunt.triage.oracle.comparison import outside

LO, HI = np.moveaxis(list(product(combinations_with_replacement(range(3), 2), repeat=5)), -1, 0)
ROWS = np.array(list(product(range(3), repeat=5)))


def ranges(lo, hi, dtype="float32"):
    held = float if dtype == "float32" else dtype
    return Bounds(dtype, np.array(lo, held), np.array(hi, held), np.zeros(np.shape(lo), bool))


def assert_sound(bounds, compute):
    """A row's result is admitted wherever the ranges hold that row."""
    for row in ROWS:
        holding = ((row >= LO) & (row <= HI)).all(-1)
        lo, hi, free = bounds.lo[holding], bounds.hi[holding], bounds.free[holding]
        result = np.broadcast_to(compute(row), lo.shape)
        assert not outside(result, lo, hi, free).any(), row


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("largest", [0, 1])
def test_top_k_admits_every_order_that_the_ranges_allow(dtype, largest):
    def order(row):
        return np.argsort(-row if largest else row, kind="stable")[:4]

    values, positions = ordering.top_k(ranges(LO, HI, dtype), k=(4,), largest=largest)
    assert_sound(values, lambda row: row[order(row)].astype(dtype))
    assert_sound(positions, order)
    assert not positions.free[(LO == HI).all(-1)].any()


def test_a_range_that_may_join_a_tie_unsettles_the_positions_that_it_can_shift():
    x = ranges([0, 0, -1, 0, 1], [0, 0, 0, 0, 1])
    _, positions = ordering.top_k(x, k=(5,), largest=0)
    assert positions.free.tolist() == [True, True, True, False, False]
    assert positions.lo[3:].tolist() == [3, 4]


@pytest.mark.parametrize("name", ["argmax", "argmin"])
@pytest.mark.parametrize("last", [0, 1])
def test_every_position_that_can_win_is_admitted(name, last):
    find = getattr(np, name)
    bounds = getattr(ordering, name)(ranges(LO, HI), axis=1, select_last_index=last)
    assert_sound(bounds, lambda row: 4 - find(row[::-1]) if last else find(row))


def test_hardmax_admits_every_winner():
    bounds = ordering.hardmax(ranges(LO, HI))
    assert_sound(bounds, lambda row: np.eye(5, dtype="float32")[row.argmax()])
