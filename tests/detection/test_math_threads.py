"""Detection from Python uses one BLAS thread, and leaves the caller's number as it was."""

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import rosewire
from rosewire.detection.math_threads import one_math_thread


def threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def _two_threads():
    rosewire.detect(["This loads the libraries"])
    with threadpool_limits(2, "blas"):
        yield


@pytest.mark.parametrize("take", [rosewire.detect, lambda posts: rosewire.Detector().add(posts)])
def test_the_limit_lasts_for_the_call_even_if_it_fails(take):
    during = []

    def posts():
        during.append(threads())
        yield "A whale in the harbour"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        take(posts())
    assert (during, threads()) == ([{1}], {2})


def test_of_calls_that_overlap_the_last_lifts_it():
    first, second = one_math_thread(), one_math_thread()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert threads() == {1}
    assert threads() == {2}
