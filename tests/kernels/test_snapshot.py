import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rosewire_shared.snapshot import SnapshotError, pack_state, unpack_state
from rosewire_shared.word_rows import WORD

SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats() | st.text() | st.binary()
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=12,
)


def round_trip(value):
    return unpack_state("toy", 1, pack_state("toy", 1, {"value": value}))["value"]


@settings(derandomize=True, deadline=None, database=None)
@given(VALUES)
def test_values_come_back_with_their_types_and_order(value):
    assert repr(round_trip(value)) == repr(value)


@pytest.mark.parametrize(
    "array",
    [
        np.array([(2**64 - 1, 1, 2, 3, 4)], WORD),
        np.zeros((0, 3), np.float32),
        np.arange(12, dtype=np.uint8).reshape(3, 4)[:, ::2],
    ],
)
def test_an_array_comes_back_equal_and_writable(array):
    restored = round_trip(array)
    np.testing.assert_array_equal(restored, array, strict=True)
    assert restored.flags.writeable


@pytest.mark.parametrize("value", [{1, 2}, np.array([{}], object)])
def test_nothing_is_pickled(value):
    with pytest.raises((TypeError, ValueError), match="cannot"):
        round_trip(value)


def test_another_kind_or_version_is_refused():
    with pytest.raises(SnapshotError, match="not a Rosewire lda snapshot"):
        unpack_state("lda", 1, pack_state("toy", 1, {}))
    with pytest.raises(SnapshotError, match="has version 2; this release reads 1"):
        unpack_state("toy", 1, pack_state("toy", 2, {}))


def test_a_snapshot_cut_anywhere_is_refused():
    data = pack_state("toy", 1, {"counts": np.arange(5), "name": "ferry"})
    for length in range(len(data)):
        with pytest.raises(SnapshotError):
            unpack_state("toy", 1, data[:length])
