"""Sorts posts by time, stably, even when there are more than memory holds.

Posts gather in memory as a run. A run that grows too large is sorted and written to a temporary file in blocks.
The runs are then merged, with one block of each in memory.
"""

import heapq
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from typing import IO, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from rosewire.readers.limits import CHUNK_POSTS
from rosewire_shared.durations import DAY_MS
from rosewire_shared.messages.feed import EARLIEST_TIME_MS, NO_TIME, Feed
from rosewire_shared.records.columns import characters, chunks, columns, join, take

# Larger runs take more memory, and leave fewer to merge.
RUN_BYTES = 96 << 20
_BLOCKS_PER_RUN = 256
_FEEDS_PER_RUN = 16
_POST_OVERHEAD_BYTES = 300
_SAMPLE_SIZE = 4096

Integers = NDArray[np.int64]


class TimeSorter:
    """Takes feeds, and gives their posts back in time order once `finish` is called.

    A post with no believable time stays beside the one before it, unless the sorter `believes_all`.
    """

    def __init__(self, believes_all: bool = False) -> None:
        self.has_odd_times = False  # Whether some post has a time that is not believed.
        self._believes_all = believes_all
        self.total = 0
        self.timed_total = 0
        # A day's grace, since a time read in the wrong zone is still in order.
        self._latest_ms = time.time() * 1000 + DAY_MS
        self._last_key = 0
        self._run: list[Feed] = []
        self._run_keys: list[Integers] = []
        self._run_bytes = 0
        self._file: IO[bytes] | None = None
        self._written_runs: list[list[tuple[int, int]]] = []  # The start and size of each block in the file.
        self._merged_posts = CHUNK_POSTS  # The size of a feed from the merge; smaller where posts are long.
        self._sample = np.empty(0, np.int64)
        self._stride = 1

    def add(self, feed: Feed) -> None:
        if not len(feed):
            return
        self.total += len(feed)
        self._run_keys.append(self._keys(np.fromiter(feed.times_ms, np.int64, len(feed))))
        self._run.append(feed)
        self._run_bytes += 2 * characters(feed) + _POST_OVERHEAD_BYTES * len(feed)
        if self._run_bytes >= RUN_BYTES:
            self._merged_posts = min(self._merged_posts, sum(map(len, self._run)) // _FEEDS_PER_RUN + 1)
            self._write_run()

    def finish(self) -> None:
        if self._run and self._file:
            self._write_run()
        elif self._run:
            self._run = [self._take_sorted_run()[0]]

    def feeds(self) -> Iterator[Feed]:
        """Yields all the posts in order. It may be called more than once."""
        for feed in self._run:
            yield from chunks(feed, CHUNK_POSTS)
        rows = heapq.merge(*map(self._read_run, self._written_runs), key=itemgetter(0))
        while some := list(islice(rows, self._merged_posts)):
            _, *fields = map(list, zip(*some, strict=True))
            yield Feed(*fields)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def time_sample(self) -> Integers:
        times = np.sort(self._sample)
        return times[np.linspace(0, len(times) - 1, min(_SAMPLE_SIZE, len(times))).astype(np.int64)]

    def _keys(self, times: Integers) -> Integers:
        believed = (times >= EARLIEST_TIME_MS) & (times <= self._latest_ms)
        if self._believes_all:
            believed = times != NO_TIME
        self.has_odd_times |= bool(times[~believed].any())
        dated = times[believed]
        if not len(dated):
            return np.full(len(times), self._last_key)
        self._add_to_sample(dated)
        # Undated posts at the very top follow the first dated one, or the stream would start without a time.
        before = self._last_key or int(dated[0]) + 1
        for earlier in () if self._last_key else self._run_keys:
            earlier[:] = before
        self._last_key = int(dated[-1])
        keys: Integers = np.concatenate([[before], dated])[np.cumsum(believed)]
        return keys

    def _add_to_sample(self, dated: Integers) -> None:
        """Keeps every nth time, and doubles n whenever that makes too many."""
        self._sample = np.concatenate([self._sample, dated[-self.timed_total % self._stride :: self._stride]])
        self.timed_total += len(dated)
        if len(self._sample) > _SAMPLE_SIZE * 4:
            self._sample, self._stride = self._sample[::2], self._stride * 2

    def _take_sorted_run(self) -> tuple[Feed, Integers]:
        feed, keys = join(self._run), np.concatenate(self._run_keys)
        self._run, self._run_keys, self._run_bytes = [], [], 0
        if (keys[:-1] <= keys[1:]).all():
            return feed, keys
        order = np.argsort(keys, kind="stable")
        return take(feed, order.tolist()), keys[order]

    def _write_run(self) -> None:
        self._file = self._file or tempfile.TemporaryFile(prefix="rosewire-")  # noqa: SIM115
        feed, keys = self._take_sorted_run()
        table, step = (keys.tolist(), *columns(feed)), len(feed) // _BLOCKS_PER_RUN + 1
        blocks = ([column[start : start + step] for column in table] for start in range(0, len(feed), step))
        self._written_runs.append(
            [(self._file.tell(), self._file.write(msgspec.msgpack.encode(block))) for block in blocks]
        )

    def _read_run(self, blocks: list[tuple[int, int]]) -> Iterator[tuple[Any, ...]]:
        """Yields a row for each post: its key, and then its fields."""
        assert self._file
        for start, size in blocks:
            self._file.seek(start)
            yield from zip(*msgspec.msgpack.decode(self._file.read(size)), strict=True)
