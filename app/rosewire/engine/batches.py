"""Makes feeds into the batches that the tokenizer takes."""

import math
import time
from collections.abc import Iterable, Iterator

from rosewire.errors import UserError
from rosewire_shared.messages.feed import Feed, FeedBatch
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.v1.pipeline_pb2 import Position

MAX_STREAMS = 1000  # Each has models of its own, of over a megabyte.


class Batcher:
    """Numbers the posts, and keeps their streams within the limit."""

    def __init__(self, max_streams: float = MAX_STREAMS) -> None:
        self._max_streams = max_streams
        self.posts_taken = 0
        self.streams: set[str] = set()

    def admit_streams(self, feed: Feed) -> None:
        new_streams = {name or DEFAULT_STREAM for name in set(feed.streams)} - self.streams
        if len(self.streams) + len(new_streams) > self._max_streams:
            raise UserError(
                f"the posts are in more than {self._max_streams:,} streams, which is the limit; "
                "to take them as one, give --stream-field '' (in Python, ReadOptions(stream_field=''))"
            )
        self.streams |= new_streams

    def batch(self, feed: Feed, flush: bool = False) -> FeedBatch:
        """Makes a batch of the feed. With `flush`, it also closes the open ticks."""
        self.admit_streams(feed)
        sequences = range(self.posts_taken, self.posts_taken + len(feed))
        self.posts_taken += len(feed)
        return FeedBatch(feed, Position(partitions=1, flush=flush), time.time_ns() // 10**6, sequences)

    def open_batches(self, feeds: Iterable[Feed], idle_s: float = math.inf) -> Iterator[FeedBatch]:
        """Yields a batch for each feed. It flushes only after `idle_s` without a post."""
        heard_s = time.monotonic()
        for feed in feeds:
            yield self.batch(feed, flush=not feed and time.monotonic() - heard_s >= idle_s)
            if feed:
                heard_s = time.monotonic()

    def batches(self, feeds: Iterable[Feed]) -> Iterator[FeedBatch]:
        """Yields a batch for each feed, and one that flushes when the input ends or fails."""
        try:
            yield from self.open_batches(feeds)
        except UserError:
            yield self.batch(Feed(), flush=True)
            raise
        yield self.batch(Feed(), flush=True)
