import asyncio
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.reducers.search import Problem, Search, sweeping


def minimize(start, is_interesting, width=1, deadline=float("inf")):
    tested, running, peak = [], set(), [0]

    async def test(candidate):
        tested.append(candidate)
        running.add(candidate)
        peak[0] = max(peak[0], len(running))
        for _ in range(hash(candidate) % 20):  # so that tests overtake each other
            await asyncio.sleep(0)
        running.remove(candidate)
        return is_interesting(candidate)

    def without(items, gone):
        return tuple(item for item in items if item not in gone)

    search = Search(Problem(test, lambda items: items, len, lambda: width), tuple(start), deadline)
    finished = asyncio.run(search.settle([lambda s: s.remove(list, without)]))
    assert len(tested) == len(set(tested)) == search.runs
    return search, finished, peak[0]


@given(st.sets(st.integers(0, 199), max_size=6), st.integers(1, 4))
def test_exactly_the_needed_items_remain(needed, width):
    search, finished, _ = minimize(range(200), needed.issubset, width)
    assert finished
    assert search.best == tuple(sorted(needed))


@given(st.integers(), st.integers(1, 4))
def test_the_result_is_one_minimal_under_any_predicate(salt, width):
    def is_interesting(items):
        return len(items) == 24 or hash((salt, items)) % 3 == 0

    best = minimize(range(24), is_interesting, width)[0].best
    assert is_interesting(best)
    assert not any(is_interesting(best[:i] + best[i + 1 :]) for i in range(len(best)))


@given(st.integers(1, 50), st.integers(1, 4))
def test_bisection_keeps_the_shortest_start(length, width):
    async def test(items):
        return len(items) >= length

    def without(items, gone):
        return tuple(item for item in items if item not in gone)

    search = Search(Problem(test, lambda items: items, len, lambda: width), tuple(range(50)))
    assert asyncio.run(search.truncate(search.best, without)) == search.best == tuple(range(length))
    assert search.runs <= 6 * width


def test_successes_that_clash_are_not_merged():
    assert len(minimize(range(16), lambda items: len(items) >= 3, width=4)[0].best) == 3


def test_candidates_run_side_by_side():
    assert minimize(range(100), {3, 70}.issubset, width=3)[2] == 3


def rounds_of_a_sweep(works, width):
    """Count the steps of time in which each test takes one."""
    steps = 0

    async def test(left):
        nonlocal steps
        begun = steps
        for _ in range(50):
            await asyncio.sleep(0)
        steps = begun + 1
        return all(works(n) for n in range(40) if n not in left)

    def removals(left):
        return [lambda left, n=n: left - {n} for n in range(40)]

    search = Search(Problem(test, lambda left: left, len, lambda: width), frozenset(range(40)))
    asyncio.run(search.run(sweeping(removals)))
    assert search.best == {n for n in range(40) if not works(n)}
    return steps


@pytest.mark.parametrize("works", [lambda n: True, lambda n: False, lambda n: n < 20])
def test_two_lanes_nearly_halve_a_sweep_whether_its_edits_work_or_not(works):
    assert rounds_of_a_sweep(works, 1) == 40
    assert rounds_of_a_sweep(works, 2) <= 24


def test_a_pool_returns_the_first_item_that_passes_and_drops_the_tests_after_it():
    tested = []

    async def lane(task, item):
        await asyncio.sleep(0.02 if item == 3 else 0)
        tested.append(item)
        return item in (3, 4)

    async def first():
        pool = ExecutorPool([lane, lane])
        return await pool.first(range(10**6), lambda item: pool.run(None, item))

    assert asyncio.run(first()) == 3
    assert max(tested) == 4


def test_runs_grow_far_slower_than_the_input():
    assert minimize(range(2000), {3, 1500}.issubset)[0].runs < 100


def test_when_time_is_up_the_best_so_far_is_kept():
    def slowly(items):
        time.sleep(0.2)
        return True

    search, finished, _ = minimize(range(100), slowly, deadline=time.monotonic() + 0.15)
    assert not finished
    assert 0 < len(search.best) <= 100


def test_edits_that_give_the_same_candidate_take_one_lane():
    running, peak = set(), [0]

    async def test(number):
        running.add(number)
        peak[0] = max(peak[0], len(running))
        await asyncio.sleep(0.01)
        running.remove(number)
        return False

    search = Search(Problem(test, int, int, lambda: 2), 9)
    edits = [lambda _, number=number: number for number in (1, 1, 1, 2)]
    asyncio.run(search.run(sweeping(lambda _: edits)))
    assert (search.runs, peak[0]) == (2, 2)
