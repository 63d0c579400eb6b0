"""A stable sort by time, for more posts than memory holds.

Posts gather into runs; each run is sorted and set aside on disk in blocks. The blocks are then loaded in the
order of their first posts, and whatever precedes the next block's first post can go out.
"""

import tempfile
import time
from collections.abc import Iterator
from typing import IO, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from rosewire.readers.limits import CHUNK_POSTS
from rosewire_shared.durations import DAY_MS
from rosewire_shared.feed import EARLIEST_TIME_MS, Feed
from rosewire_shared.records.columns import chunks, columns, cut, join, take

# Memory against the number of runs. Merging holds a block or two of each run.
RUN_BYTES = 96 << 20
BLOCKS_PER_RUN = 256
_BLOCKS_PER_MERGE = 8
_POST_OVERHEAD_BYTES = 300
_SAMPLE_SIZE = 4096

Integers = NDArray[np.int64]


class _Sorted(NamedTuple):
    feed: Feed
    keys: Integers
    numbers: Integers  # Places in the input, which break ties.


class _Block(NamedTuple):
    first_key: int
    first_number: int
    offset: int
    size: int


class TimeSorter:
    """A post with no believable time stays beside the one before it."""

    def __init__(self) -> None:
        self.total = 0
        self.timed_total = 0
        # A day's grace, since a time read in the wrong zone is still in order.
        self._latest_ms = time.time() * 1000 + DAY_MS
        self._last_key = 0
        self._run: list[Feed] = []
        self._run_bytes = 0
        self._held = _Sorted(Feed(), np.empty(0, np.int64), np.empty(0, np.int64))
        self._file: IO[bytes] | None = None
        self._blocks: list[_Block] = []
        self._samples: list[tuple[Integers, float]] = []  # Times, and how many posts each stands for.

    def add(self, feed: Feed) -> None:
        self._run.append(feed)
        self._run_bytes += 2 * sum(map(len, feed.texts)) + _POST_OVERHEAD_BYTES * len(feed)
        if self._run_bytes >= RUN_BYTES:
            self._set_aside(self._sort_run())

    def finish(self) -> None:
        self._held = self._sort_run()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def time_sample(self) -> Integers:
        if not self._samples:
            return np.empty(0, np.int64)
        times = np.concatenate([sample for sample, _ in self._samples])
        weights = np.concatenate([np.full(len(sample), weight) for sample, weight in self._samples])
        order = np.argsort(times, kind="stable")
        reached = np.cumsum(weights[order])
        marks = np.linspace(reached[0], reached[-1], min(_SAMPLE_SIZE, len(times)))
        return times[order][np.searchsorted(reached, marks)]

    def _sort_run(self) -> _Sorted:
        feed, self._run, self._run_bytes = join(self._run), [], 0
        numbers = np.arange(self.total, self.total + len(feed))
        self.total += len(feed)
        return _sort(feed, self._keys(np.array(feed.times_ms, np.int64)), numbers)

    def _keys(self, times: Integers) -> Integers:
        believed = (times >= EARLIEST_TIME_MS) & (times <= self._latest_ms)
        dated = times[believed]
        if not len(dated):
            return np.full(len(times), self._last_key)
        self.timed_total += len(dated)
        picks = np.linspace(0, len(dated) - 1, min(_SAMPLE_SIZE, len(dated))).astype(np.int64)
        self._samples.append((np.sort(dated)[picks], len(dated) / len(picks)))
        # Undated posts at the very top follow the first dated one, or the stream would start without a time.
        before, self._last_key = self._last_key or int(dated[0]) + 1, int(dated[-1])
        keys: Integers = np.concatenate([[before], dated])[np.cumsum(believed)]
        return keys

    def _set_aside(self, run: _Sorted) -> None:
        self._file = self._file or tempfile.TemporaryFile(prefix="rosewire-")  # noqa: SIM115
        step = len(run.feed) // BLOCKS_PER_RUN + 1
        for start in range(0, len(run.feed), step):
            feed, keys, numbers = _part(run, start, start + step)
            data = msgspec.msgpack.encode((columns(feed), keys.data, numbers.data))
            self._blocks.append(_Block(int(keys[0]), int(numbers[0]), self._file.tell(), len(data)))
            self._file.write(data)

    def _load(self, block: _Block) -> _Sorted:
        assert self._file
        self._file.seek(block.offset)
        fields, keys, numbers = msgspec.msgpack.decode(self._file.read(block.size))
        return _Sorted(Feed(*fields), np.frombuffer(keys, np.int64), np.frombuffer(numbers, np.int64))

    def feeds(self) -> Iterator[Feed]:
        pool, loaded = [self._held], 0
        for block in sorted(self._blocks):
            # Waiting until the pool has doubled keeps the cost of sorting it again in proportion.
            if len(pool) > _BLOCKS_PER_MERGE and loaded >= len(pool[0].feed):
                merged = _merge(pool)
                ties = (merged.keys == block.first_key) & (merged.numbers < block.first_number)
                ready = int(np.count_nonzero((merged.keys < block.first_key) | ties))
                yield from chunks(cut(merged.feed, 0, ready), CHUNK_POSTS)
                pool, loaded = [_part(merged, ready, None)], 0
            pool.append(self._load(block))
            loaded += len(pool[-1].feed)
        yield from chunks(_merge(pool).feed, CHUNK_POSTS)


def _sort(feed: Feed, keys: Integers, numbers: Integers) -> _Sorted:
    order = np.lexsort((numbers, keys))
    if (order[1:] > order[:-1]).all():
        return _Sorted(feed, keys, numbers)
    return _Sorted(take(feed, order.tolist()), keys[order], numbers[order])


def _merge(parts: list[_Sorted]) -> _Sorted:
    if len(parts) == 1:
        return parts[0]
    feeds, keys, numbers = zip(*parts, strict=True)
    return _sort(join(feeds), np.concatenate(keys), np.concatenate(numbers))


def _part(posts: _Sorted, start: int, stop: int | None) -> _Sorted:
    return _Sorted(cut(posts.feed, start, stop), posts.keys[start:stop], posts.numbers[start:stop])
