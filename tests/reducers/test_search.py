import asyncio
import time

from hypothesis import given
from hypothesis import strategies as st

from reducers.search import Problem, Search


def minimize(start, is_interesting, width=1, deadline=float("inf")):
    tested, running, peak = [], set(), [0]

    async def test(candidate):
        tested.append(candidate)
        running.add(candidate)
        peak[0] = max(peak[0], len(running))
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


def test_runs_grow_far_slower_than_the_input():
    assert minimize(range(2000), {3, 1500}.issubset)[0].runs < 100


def test_when_time_is_up_the_best_so_far_is_kept():
    def slowly(items):
        time.sleep(0.2)
        return True

    search, finished, _ = minimize(range(100), slowly, deadline=time.monotonic() + 0.15)
    assert not finished
    assert 0 < len(search.best) <= 100
