"""The in-process runner: the stages that Kafka would join, chained by plain calls."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rosewire_clusterer.stage import ClustererStage
from rosewire_clusterer.tuning import ClusterTuning
from rosewire_detector.stage import DetectorStage
from rosewire_lda.stage import LdaStage
from rosewire_lda.tuning import LdaTuning
from rosewire_mvbrt.stage import MvbrtStage
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.compiled import Array, unpack
from rosewire_shared.feed import Feed
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.snapshot import State
from rosewire_shared.stage import Channel, Output, Stage, StatefulStage
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts
from rosewire_shared.v1.pipeline_pb2 import Position, TopicTick
from rosewire_tokenizer.stage import TokenizerStage
from rosewire_transr.stage import TransrStage
from rosewire_transr.tuning import EmbeddingTuning


class Repeats(NamedTuple):
    """Posts dropped because they had come before, by their running number from 0."""

    sequences: Array


Result = Event | EventPosts | Development | Repeats


class Pipeline:
    """Exhaust each iterator before the next call."""

    def __init__(self, settings: DetectionSettings, tunings: Iterable[Any] = ()) -> None:
        """`tunings` replace the stages' constants of the same types, for experiments."""
        tuned = {type(tuning): tuning for tuning in tunings}.get
        self.settings = settings
        self.posts_taken = 0
        self._tokenizer = TokenizerStage(settings)
        self._shards = [LdaStage(settings, tuned(LdaTuning)) for _ in range(settings.shards)]
        self._readers: dict[Channel, Stage[Any]] = {
            Channel.TOPICS: MvbrtStage(settings, tuned(TreeTuning)),
            Channel.TREES: TransrStage(settings, tuned(EmbeddingTuning)),
            Channel.EMBEDDINGS: ClustererStage(settings, tuned(ClusterTuning)),
            Channel.EVENT_POSTS: DetectorStage(settings),
        }

    def feed(self, feed: Feed, flush: bool = False) -> Iterator[Result]:
        """The results of the ticks that these posts close; with `flush`, of the open ones too."""
        sequences = range(self.posts_taken, self.posts_taken + len(feed))
        self.posts_taken += len(feed)
        batch = feed.to_batch(Position(partitions=1, flush=flush), time.time_ns() // 10**6, sequences)
        for output in self._tokenizer.process(batch):
            yield from self._route(output)

    def flush(self) -> Iterator[Result]:
        return self.feed(Feed(), flush=True)

    def _route(self, output: Output) -> Iterator[Result]:
        channel, key, message = output
        if isinstance(message, Event | EventPosts | Development):
            yield message
        elif isinstance(message, TopicTick) and message.repeats and message.tick.part == 0:
            yield Repeats(unpack(message.repeats, np.int64))
        reader = self._shards[int(key)] if channel == Channel.TERMS else self._readers.get(channel)
        if reader is not None:
            for following in reader.process(message):  # type: ignore[arg-type]
                yield from self._route(following)

    def _stateful(self) -> list[StatefulStage[Any]]:
        stages = [self._tokenizer, *self._shards, *self._readers.values()]
        return [stage for stage in stages if isinstance(stage, StatefulStage)]

    def state(self) -> State:
        return {"posts_taken": self.posts_taken, "stages": [stage.snapshot() for stage in self._stateful()]}

    def restore(self, state: State) -> None:
        self.posts_taken = state["posts_taken"]
        for stage, snapshot in zip(self._stateful(), state["stages"], strict=True):
            stage.restore(snapshot)
