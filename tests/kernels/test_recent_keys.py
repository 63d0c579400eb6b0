import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rosewire_lda.stage import REMEMBERED_POSTS
from rosewire_shared.kernels.recent_keys import RecentKeys

BATCHES = st.lists(st.lists(st.integers(0, 60) | st.just(2**64 - 1), max_size=12), max_size=20)


@settings(derandomize=True, deadline=None, database=None)
@given(BATCHES)
def test_it_agrees_with_a_set(batches):
    keys, seen = RecentKeys(1000), set()
    for batch in batches:
        expected = [key not in seen and key not in batch[:place] for place, key in enumerate(batch)]
        assert keys.add(np.array(batch, np.uint64)).tolist() == expected
        seen.update(batch)


def test_it_holds_the_last_keys_of_its_capacity_and_not_many_more():
    keys, added = RecentKeys(10_000), np.random.default_rng(0).integers(2**64, size=100_000, dtype=np.uint64)
    for end in range(250, len(added) + 1, 250):
        keys.add(added[end - 250 : end])
        assert keys.contains(added[max(end - 10_000, 0) : end]).all()
        assert sum(map(len, keys.state()["runs"])) < 15_000


def test_a_post_is_known_again_after_an_hour_at_the_rate_of_twitter():
    keys, rng = RecentKeys(REMEMBERED_POSTS), np.random.default_rng(0)
    keys.add(first := rng.integers(2**64, size=2000, dtype=np.uint64))
    for _ in range(6):
        keys.add(rng.integers(2**64, size=5700 * 600, dtype=np.uint64))
    assert not keys.add(first).any()


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.integers(0, 30))))
def test_extending_remembers_what_adding_would(batches):
    keys = RecentKeys(10_000)
    for batch in batches:
        keys.extend(np.array(batch, np.uint64))
    known = np.flatnonzero(keys.contains(np.arange(31, dtype=np.uint64)))
    assert set(known.tolist()) == {key for batch in batches for key in batch}
