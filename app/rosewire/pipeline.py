"""The in-process runner: the stages that Kafka would join, chained by plain calls."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rosewire.topic_finder import TopicFinder, feed_batch
from rosewire_clusterer.stage import ClustererStage
from rosewire_clusterer.tuning import ClusterTuning
from rosewire_detector.stage import DetectorStage
from rosewire_mvbrt.stage import MvbrtStage
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.compiled import Array, unpack
from rosewire_shared.feed import Feed
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.snapshot import State
from rosewire_shared.stage import Channel, Stage, StatefulStage
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts
from rosewire_shared.v1.pipeline_pb2 import TopicTick
from rosewire_transr.tuning import EmbeddingTuning


class Repeats(NamedTuple):
    """Posts dropped because they had come before, by their running number from 0."""

    sequences: Array


Result = Event | EventPosts | Development | Repeats


class EventFinder:
    """The stages after lda."""

    def __init__(self, settings: DetectionSettings, tunings: Iterable[Any] = ()) -> None:
        """`tunings` replace the stages' constants of the same types, for experiments."""
        from rosewire_transr.stage import TransrStage  # torch takes seconds, in which topics can be found.

        tuned = {type(tuning): tuning for tuning in tunings}.get
        self.readers: dict[Channel, Stage[Any]] = {
            Channel.TOPICS: MvbrtStage(settings, tuned(TreeTuning)),
            Channel.TREES: TransrStage(settings, tuned(EmbeddingTuning)),
            Channel.EMBEDDINGS: ClustererStage(settings, tuned(ClusterTuning)),
            Channel.EVENT_POSTS: DetectorStage(settings),
        }

    def find(self, ticks: list[TopicTick]) -> Iterator[Result]:
        for tick in ticks:
            if tick.repeats and tick.tick.part == 0:
                yield Repeats(unpack(tick.repeats, np.int64))
            yield from self._route(Channel.TOPICS, tick)

    def _route(self, channel: Channel, message: Any) -> Iterator[Result]:
        if isinstance(message, Event | EventPosts | Development):
            yield message
        if channel in self.readers:
            for output in self.readers[channel].process(message):
                yield from self._route(output.channel, output.message)


class Pipeline:
    """All six stages. Exhaust each iterator before the next call."""

    def __init__(self, settings: DetectionSettings) -> None:
        self.settings = settings
        self.posts_taken = 0
        self._topics, self._events = TopicFinder(settings), EventFinder(settings)

    def feed(self, feed: Feed, flush: bool = False) -> Iterator[Result]:
        """The results of the ticks that these posts close; with `flush`, of the open ones too."""
        batch = feed_batch(feed, self.posts_taken, flush)
        self.posts_taken += len(feed)
        return self._events.find(self._topics.find(batch))

    def flush(self) -> Iterator[Result]:
        return self.feed(Feed(), flush=True)

    def _stateful(self) -> list[StatefulStage[Any]]:
        stages = [*self._topics.stages, *self._events.readers.values()]
        return [stage for stage in stages if isinstance(stage, StatefulStage)]

    def state(self) -> State:
        return {"posts_taken": self.posts_taken, "stages": [stage.snapshot() for stage in self._stateful()]}

    def restore(self, state: State) -> None:
        self.posts_taken = state["posts_taken"]
        for stage, snapshot in zip(self._stateful(), state["stages"], strict=True):
            stage.restore(snapshot)
