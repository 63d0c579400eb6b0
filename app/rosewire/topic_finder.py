"""The tokenizer and lda, which see every post, joined in one process."""

import time
from typing import Any

from rosewire.errors import UserError
from rosewire_lda.stage import LdaStage
from rosewire_lda.tuning import LdaTuning
from rosewire_shared.feed import Feed, FeedBatch
from rosewire_shared.settings.detection import DEFAULT_STREAM, DetectionSettings
from rosewire_shared.stage import StatefulStage
from rosewire_shared.v1.pipeline_pb2 import Position, TopicTick
from rosewire_tokenizer.stage import TokenizerStage

MAX_STREAMS = 1000  # Each has models of its own, of over a megabyte.


def feed_batch(feed: Feed, posts_before: int, flush: bool) -> FeedBatch:
    """With `flush`, it also closes the open ticks."""
    sequences = range(posts_before, posts_before + len(feed))
    return FeedBatch(feed, Position(partitions=1, flush=flush), time.time_ns() // 10**6, sequences)


class TopicFinder:
    def __init__(self, settings: DetectionSettings, tuning: LdaTuning | None = None) -> None:
        self._tokenizer = TokenizerStage(settings)
        self._shards = [LdaStage(settings, tuning) for _ in range(settings.shards)]
        self.stages: list[StatefulStage[Any]] = [self._tokenizer, *self._shards]

    def find(self, batch: FeedBatch) -> list[TopicTick]:
        """The ticks that this batch closes."""
        if (
            len(self._tokenizer.streams | {name or DEFAULT_STREAM for name in set(batch.feed.streams)})
            > MAX_STREAMS
        ):
            raise UserError(
                f"the posts are in more than {MAX_STREAMS:,} streams, which is the limit; "
                "to take them as one, give --stream-field '' (in Python, ReadOptions(stream_field=''))"
            )
        return [
            tick
            for terms in self._tokenizer.tokenize(batch)
            for tick in self._shards[terms.shard].learn(terms)
        ]
