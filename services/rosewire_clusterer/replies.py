"""Gives each bare reply to the event of the post that it answers."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from rosewire_clusterer.singles import Single, restored_singles, singles_state
from rosewire_clusterer.tuning import MOST_ORPHANS, REMEMBERED_PARENTS
from rosewire_shared.messages.notices import id_mark
from rosewire_shared.runtime.snapshot import State, typed

_HOME = np.dtype([("post", "<u8"), ("event", "<i8")])
_MERGE = np.dtype([("merged", "<i8"), ("survivor", "<i8")])


class Replies:
    """Knows the events of the latest posts, and holds the replies whose parents are in none yet."""

    def __init__(self, stream: str) -> None:
        self._stream = stream
        # By the mark of a post's id. When the newer is full it takes the older's place.
        self._newer: dict[int, int] = {}
        self._older: dict[int, int] = {}
        self._survivors: dict[int, int] = {}  # Of merged events, for as long as the survivors live.
        self._orphans: dict[int, list[Single]] = {}  # By the mark of the parent's id, the oldest first.
        self._orphan_count = 0

    def waiting(self) -> list[Single]:
        return [reply for replies in self._orphans.values() for reply in replies]

    def follow_merges(self, merged_into: Mapping[int, int], ended: Collection[int]) -> None:
        for merged, survivor in merged_into.items():
            self._survivors = {
                old: survivor if new == merged else new for old, new in self._survivors.items()
            } | {merged: survivor}
        if ended:
            self._survivors = {old: new for old, new in self._survivors.items() if new not in ended}

    def place(self, replies: Iterable[Single], gains: dict[int, list[Single]], live: Collection[int]) -> None:
        """Adds to `gains` these replies, and those that were waiting, as far as their parents are in live events."""
        for event, posts in gains.items():
            self._settle(posts, 0, event)
        for reply in replies:
            parent = id_mark(self._stream, reply.parent)
            event = self._newer.get(parent) or self._older.get(parent, 0)
            if (event := self._survivors.get(event, event)) in live:
                self._newer[parent] = event  # A post that is still answered stays known.
                (posts := gains.setdefault(event, [])).append(reply)
                self._settle(posts, len(posts) - 1, event)
            elif not event and reply.parent:
                self._orphans.setdefault(parent, []).append(reply)
                self._orphan_count += 1
        while self._orphan_count > MOST_ORPHANS:
            self._orphan_count -= len(self._orphans.pop(next(iter(self._orphans))))
        if len(self._newer) >= REMEMBERED_PARENTS:
            self._older, self._newer = self._newer, {}

    def forget_before(self, time_ms: int) -> None:
        """Lets the replies that have waited since before this become chatter."""
        while self._orphans and (oldest := next(iter(self._orphans.values())))[0].time_ms < time_ms:
            self._orphan_count -= len(oldest)
            del self._orphans[next(iter(self._orphans))]

    def _settle(self, posts: list[Single], start: int, event: int) -> None:
        """Notes the event of the posts from `start` on, and appends the replies that were waiting for them."""
        while start < len(posts):
            marks, start = [id_mark(self._stream, post.id) for post in posts[start:]], len(posts)
            self._newer.update(dict.fromkeys(marks, event))
            for mark in marks if self._orphans else ():
                posts += self._orphans.pop(mark, ())
            self._orphan_count -= len(posts) - start

    def state(self) -> State:
        return {
            "newer": np.fromiter(self._newer.items(), _HOME, len(self._newer)),
            "older": np.fromiter(self._older.items(), _HOME, len(self._older)),
            "merges": np.fromiter(self._survivors.items(), _MERGE, len(self._survivors)),
            "orphans": singles_state(self.waiting()),
            "parents": np.array(
                [mark for mark, replies in self._orphans.items() for _ in replies], np.uint64
            ),
        }

    def restore(self, state: State) -> None:
        self._newer, self._older = (dict(typed(state[age], _HOME).tolist()) for age in ("newer", "older"))
        self._survivors = dict(typed(state["merges"], _MERGE).tolist())
        orphans = restored_singles(state["orphans"], self._stream)
        for parent, reply in zip(typed(state["parents"], np.uint64).tolist(), orphans, strict=True):
            self._orphans.setdefault(parent, []).append(reply)
        self._orphan_count = len(orphans)
