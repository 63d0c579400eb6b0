"""Closing ticks from several feeds partitions, with one result however their batches interleave.

Batches are applied in rounds, one per value of the log's clock, and a round waits until every partition has
passed it. So a partition that lags is waited for, while one whose own log shows it quiet is not.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rosewire_shared.compiled import Array
from rosewire_shared.posts import Posts
from rosewire_shared.snapshot import State
from rosewire_shared.terms import Terms
from rosewire_shared.v1.pipeline_pb2 import TermBatch

_NEVER = np.iinfo(np.int64).max
# Per stream. Past it the oldest tick closes early, as when one partition's dates are far behind.
MAX_WAITING_POSTS = 500_000


class ClosedTick(NamedTuple):
    stream: str
    end_ms: int
    posts: Posts


@dataclass
class _OpenStream:
    """Arrays are by partition."""

    open_ends_ms: Array
    heard_ms: Array
    closed_end_ms: int = 0
    waiting: dict[int, list[Posts]] = field(default_factory=dict)

    def add(self, partition: int, clock_ms: int, posts: Posts) -> None:
        if not self.waiting:
            self.heard_ms[:] = clock_ms  # As a stream wakes, every partition gets time to speak.
        self.heard_ms[partition] = clock_ms
        ends_ms = np.maximum(posts.rows["tick_end_ms"], self.closed_end_ms)
        self.open_ends_ms[partition] = ends_ms[-1]
        starts = np.flatnonzero(ends_ms[1:] != ends_ms[:-1]) + 1
        for start, stop in pairwise([0, *starts.tolist(), len(posts)]):
            self.waiting.setdefault(int(ends_ms[start]), []).append(posts.cut(start, stop))

    def close(self, heard_after_ms: int) -> Iterator[tuple[int, Posts]]:
        """The ticks that every partition heard from lately has left behind."""
        open_end_ms = self.open_ends_ms.min(where=self.heard_ms > heard_after_ms, initial=_NEVER)
        for end_ms in sorted(end_ms for end_ms in self.waiting if end_ms < open_end_ms):
            yield self._pop(end_ms)

    def shed(self) -> Iterator[tuple[int, Posts]]:
        excess = sum(len(posts) for parts in self.waiting.values() for posts in parts) - MAX_WAITING_POSTS
        while excess > 0:
            end_ms, posts = self._pop(min(self.waiting))
            excess -= len(posts)
            yield end_ms, posts

    def _pop(self, end_ms: int) -> tuple[int, Posts]:
        self.closed_end_ms = end_ms
        return end_ms, Posts.joined(self.waiting.pop(end_ms))


class TickAssembler:
    def __init__(self, idle_ms: int) -> None:
        self._idle_ms = idle_ms
        self._now_ms = 0
        self._clocks_ms: list[int] = []
        self._last_sequences: list[int] = []
        self._rounds: dict[int, list[Terms]] = {}
        self._streams: dict[str, _OpenStream] = {}

    def add(self, batch: Terms) -> Iterator[ClosedTick]:
        position = batch.position
        if not self._clocks_ms:
            self._clocks_ms = [-1] * position.partitions
            self._last_sequences = [-1] * position.partitions
        if position.partitions != len(self._clocks_ms):
            raise ValueError(
                f"the feed had {len(self._clocks_ms)} partitions and now has {position.partitions}"
            )
        if position.clock_ms < self._clocks_ms[position.partition]:
            return
        self._clocks_ms[position.partition] = position.clock_ms
        if position.partitions == 1:
            yield from self._apply(position.clock_ms, [batch])
            return
        if batch.streams or position.flush:
            self._rounds.setdefault(position.clock_ms, []).append(batch)
        passed_ms = min(self._clocks_ms)
        for clock_ms in sorted(clock_ms for clock_ms in self._rounds if clock_ms < passed_ms):
            yield from self._apply(clock_ms, self._rounds.pop(clock_ms))
        yield from self._advance(passed_ms)

    def _advance(self, clock_ms: int) -> Iterator[ClosedTick]:
        """What time alone does. One long step closes the same ticks as many short ones."""
        if clock_ms <= self._now_ms:
            return
        self._now_ms = clock_ms
        yield from self._close(clock_ms - self._idle_ms)
        for name, stream in sorted(self._streams.items()):
            for end_ms, posts in stream.shed():
                yield ClosedTick(name, end_ms, posts)

    def _apply(self, clock_ms: int, batches: list[Terms]) -> Iterator[ClosedTick]:
        yield from self._advance(clock_ms)
        for batch in sorted(batches, key=lambda batch: batch.position.partition):
            self._take_in(batch)
        flush = any(batch.position.flush for batch in batches)
        yield from self._close(_NEVER if flush else clock_ms - self._idle_ms)

    def _close(self, heard_after_ms: int) -> Iterator[ClosedTick]:
        for name in sorted(name for name, stream in self._streams.items() if stream.waiting):
            for end_ms, posts in self._streams[name].close(heard_after_ms):
                yield ClosedTick(name, end_ms, posts)

    def _take_in(self, batch: Terms) -> None:
        partition = batch.position.partition
        # A replay may cut its batches elsewhere, so repeats are told apart post by post.
        seen = self._last_sequences[partition]
        for stream, posts in batch.streams.items():
            sequences = posts.rows["sequence"]
            if sequences[-1] <= seen:
                continue
            if sequences[0] <= seen:
                posts = posts.take(np.flatnonzero(sequences > seen))
            self._last_sequences[partition] = max(self._last_sequences[partition], int(sequences[-1]))
            if stream not in self._streams:
                self._streams[stream] = _OpenStream(*np.zeros((2, len(self._clocks_ms)), np.int64))
            self._streams[stream].add(partition, batch.position.clock_ms, posts)

    def state(self) -> State:
        return {
            "now_ms": self._now_ms,
            "clocks_ms": self._clocks_ms,
            "last_sequences": self._last_sequences,
            "rounds": [
                batch.to_message().SerializeToString()
                for batches in self._rounds.values()
                for batch in batches
            ],
            "streams": {
                name: {
                    "open_ends_ms": stream.open_ends_ms,
                    "heard_ms": stream.heard_ms,
                    "closed_end_ms": stream.closed_end_ms,
                    "waiting": [
                        [end, Posts.joined(parts).to_bytes()] for end, parts in stream.waiting.items()
                    ],
                }
                for name, stream in self._streams.items()
            },
        }

    def restore(self, state: State) -> None:
        self._now_ms = state["now_ms"]
        self._clocks_ms, self._last_sequences = state["clocks_ms"], state["last_sequences"]
        for data in state["rounds"]:
            batch = Terms.from_message(TermBatch.FromString(data))
            self._rounds.setdefault(batch.position.clock_ms, []).append(batch)
        for name, fields in state["streams"].items():
            waiting = {end_ms: [Posts.from_bytes(data)] for end_ms, data in fields["waiting"]}
            self._streams[name] = _OpenStream(**fields | {"waiting": waiting})
