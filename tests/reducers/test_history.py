from hypothesis import given
from hypothesis import strategies as st

from tensorhunt.reducers.history import trace_history


@given(st.integers(0, 8), st.integers(1, 8), st.integers(0, 8), st.sets(st.integers(0, 23)))
def test_both_ends_of_a_bad_stretch_are_found_around_releases_that_cannot_tell(
    good, bad, fixed, mute
):
    truth = ["good"] * good + ["bad"] * bad + ["fixed"] * fixed
    mute -= {good}
    history = trace_history(len(truth), lambda n: None if n in mute else truth[n] == "bad")
    assert history.first_bad == good
    assert history.first_fixed == min(set(range(good + bad, len(truth))) - mute, default=None)
    assert all(history.state(n) in (truth[n], "skipped") for n in range(len(truth)))


def test_it_tries_few_releases():
    assert len(trace_history(128, lambda n: n >= 77).tried) <= 9


def test_without_a_bad_release_it_tries_them_all():
    history = trace_history(5, lambda _: False)
    assert (history.first_bad, history.first_fixed, len(history.tried)) == (None, None, 5)
