"""Different posts that came with one id get ids of their own. A true repeat keeps matching its original."""

import tempfile
from contextlib import ExitStack
from typing import IO

import numpy as np
from numpy.typing import NDArray

from rosewire_shared.feed import Feed
from rosewire_shared.records.values import distinct_id

# Pairs of hashes are filed by id, so that only one file of them is in memory at a time.
_FILES = 64
_FILE_MEMORY_BYTES = 1 << 18
_PAIRS_PER_WRITE = 200_000
# How far back live input is compared, at about 100 bytes an id; up to twice as many are held.
RECENT_IDS = 250_000


def _hashes(strings: list[str]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, strings), np.int64, len(strings))


def _rename(feed: Feed, index: int) -> None:
    feed.ids[index] = distinct_id(
        feed.ids[index], feed.texts[index], feed.times_ms[index], feed.authors[index]
    )


class AllIds:
    """For input that is read whole first: every post under a shared id is renamed, whatever their order."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._files: list[IO[bytes]] = [
            cleanup.enter_context(tempfile.SpooledTemporaryFile(_FILE_MEMORY_BYTES))  # noqa: SIM115
            for _ in range(_FILES)
        ]
        self._pairs: list[NDArray[np.int64]] = []
        self._waiting = 0
        self._shared = np.empty(0, np.int64)

    def add(self, feed: Feed) -> None:
        self._pairs.append(np.column_stack([_hashes(feed.ids), _hashes(feed.texts)]))
        self._waiting += len(feed)
        if self._waiting >= _PAIRS_PER_WRITE:
            self._write()

    def _write(self) -> None:
        pairs = np.concatenate([np.empty((0, 2), np.int64), *self._pairs])
        homes = (pairs[:, 0] % _FILES).astype(np.uint8)
        ends = np.cumsum(np.bincount(homes, minlength=_FILES))
        parts = np.split(pairs.take(np.argsort(homes, kind="stable"), axis=0), ends[:-1])
        for file, part in zip(self._files, parts, strict=True):
            file.write(part.tobytes())
        self._pairs, self._waiting = [], 0

    def finish(self) -> None:
        self._write()
        shared = []
        for file in self._files:
            file.seek(0)
            pairs = np.frombuffer(file.read(), np.int64).reshape(-1, 2)
            ids, texts = pairs.take(np.argsort(pairs[:, 0]), axis=0).T
            shared.append(ids[1:][(ids[1:] == ids[:-1]) & (texts[1:] != texts[:-1])])
        self._shared = np.unique(np.concatenate(shared))

    def distinguish(self, feed: Feed) -> None:
        if len(self._shared):
            ids = _hashes(feed.ids)
            nearest = self._shared.take(np.searchsorted(self._shared, ids), mode="clip")
            for index in np.flatnonzero(nearest == ids).tolist():
                _rename(feed, index)


class RecentIds:
    """For input as it arrives: the first post keeps the id."""

    def __init__(self) -> None:
        self._newer: dict[str, int] = {}
        self._older: dict[str, int] = {}

    def distinguish(self, feed: Feed) -> None:
        texts = list(map(hash, feed.texts))
        firsts = list(map(self._newer.setdefault, feed.ids, map(self._older.get, feed.ids, texts)))
        if firsts != texts:
            for index, text in enumerate(texts):
                if text != firsts[index]:
                    _rename(feed, index)
        if len(self._newer) >= RECENT_IDS:
            self._older, self._newer = self._newer, {}
