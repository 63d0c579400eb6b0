"""The default's trees: a forest that lives on from tick to tick."""

import numpy as np

from rosewire_mvbrt.forest import Forest, TopicNews
from rosewire_mvbrt.grouping import split_into_parts
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.durations import milliseconds
from rosewire_shared.kernels.compiled import unpack
from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.posts import append_posts
from rosewire_shared.messages.topics import MIXTURE
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.pipeline_pb2 import TopicTick, TreeGroups
from rosewire_shared.views import DEFAULT_VIEWS
from rosewire_shared.views.contract import Views


class OnlineTrees:
    def __init__(
        self, settings: DetectionSettings, tuning: TreeTuning = TreeTuning(), views: Views = DEFAULT_VIEWS
    ) -> None:
        # A tick's posts can be a whole tick older than its end, and still have their horizon behind them.
        self._horizon_ms = milliseconds(settings.horizon + settings.tick)
        self._forest = Forest(
            self._horizon_ms,
            tuning._replace(fineness=settings.fineness),
            views,
            load_knowledge(settings.knowledge),
        )

    def update(self, shards: list[TopicTick]) -> list[TreeGroups]:
        tick, first = shards[0].tick, TreeGroups()
        for shard in shards:
            append_posts(first.posts, shard.posts)
            if shard.replies.ids:
                append_posts(first.replies, shard.replies)
        news = TopicNews(
            topic_ids=unpack(b"".join(shard.topic_ids for shard in shards), np.uint64).tolist(),
            words=[row for shard in shards for row in WordRows.from_message(shard.words).packed()],
            mixtures=unpack(b"".join(shard.mixtures for shard in shards), MIXTURE),
            times_ms=np.array(first.posts.times_ms[:], np.int64).clip(
                tick.end_ms - self._horizon_ms, tick.end_ms
            ),
            tick=first,
        )
        first.event_share = sum(shard.event_share for shard in shards) / len(shards)
        first.hours_per_post = shards[0].hours_per_post
        rebuilt = self._forest.update(news, tick.end_ms, first.event_share, tick.timed)
        first.post_leaves = rebuilt.post_leaves.tobytes()
        first.retired_leaves = np.array(rebuilt.retired, np.uint64).tobytes()

        pieces = list(split_into_parts(rebuilt.trees))
        parts = [first, *(TreeGroups() for _ in pieces[1:])]
        for part, (nodes, words, landmarks) in zip(parts, pieces, strict=True):
            part.nodes = nodes.tobytes()
            part.words.CopyFrom(words.to_message())
            part.landmarks.CopyFrom(landmarks.to_message())
        return parts

    def state(self) -> State:
        return self._forest.state()

    def restore(self, state: State) -> None:
        self._forest.restore(state)
