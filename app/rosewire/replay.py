"""Feeds from a file, made fit for a live system."""

import math
import time
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from rosewire_shared.feed import NO_TIME, Feed
from rosewire_shared.records.columns import cut

_SLICE_S = 0.1


def dated_like_neighbours(feeds: Iterable[Feed], sorted_times_ms: NDArray[np.int64]) -> Iterator[Feed]:
    """Kafka would date an undated post now, and the old posts after it would all be late.

    `sorted_times_ms` samples the file's times. It is empty if there are none, or they are not known yet.
    """
    previous_ms = int(sorted_times_ms[0]) if len(sorted_times_ms) else NO_TIME
    for feed in feeds:
        for index, time_ms in enumerate(feed.times_ms):
            previous_ms = feed.times_ms[index] = time_ms or previous_ms
        yield feed


def at_rate(feeds: Iterable[Feed], posts_per_s: float) -> Iterator[Feed]:
    size = math.ceil(posts_per_s * _SLICE_S)
    due = time.monotonic()
    for feed in feeds:
        for start in range(0, len(feed), size):
            # It makes up for a brief delay, but input that has paused is not followed by a flood.
            due = max(due, time.monotonic() - 1)
            time.sleep(max(due - time.monotonic(), 0))
            some = cut(feed, start, start + size)
            due += len(some) / posts_per_s
            yield some
        if feed.deleted_ids:
            yield Feed(deleted_ids=feed.deleted_ids)
