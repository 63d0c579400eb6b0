"""The default's learner: the flood filter, and then the online topic model."""

from collections.abc import Iterator

import numpy as np

from rosewire_lda.floods import FloodFilter
from rosewire_lda.model import Passed, TopicModel
from rosewire_lda.replies import ReplyFinder
from rosewire_lda.tuning import LdaTuning
from rosewire_shared.durations import milliseconds
from rosewire_shared.knowledge.files import load_gazetteer
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.rows import FOLLOWER, FOREIGN
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.pipeline_pb2 import Tick, TopicTick


class OnlineLda:
    def __init__(self, settings: DetectionSettings, tuning: LdaTuning, shard: int) -> None:
        self._tick_ms = milliseconds(settings.tick)
        horizon_ms, gazetteer = milliseconds(settings.horizon), load_gazetteer(settings.knowledge)
        self._model = TopicModel(shard, settings.max_topics, horizon_ms, tuning, gazetteer)
        self._floods = FloodFilter(settings.max_topics, tuning)
        self._replies = ReplyFinder(tuning)

    def learn(self, tick: Tick, posts: Posts, order: np.ndarray) -> TopicTick:
        # A late post counts as if it came when its tick began.
        times_ms = posts.times_ms.clip(tick.end_ms - self._tick_ms if tick.timed else 0, tick.end_ms)
        self._replies.mark(posts, order)
        order = self._floods.screen(posts, order, times_ms)
        passed = [self._model.learn(posts.take(run), times_ms[run]) for run in self._runs(posts, order)]
        message = _topic_tick(tick, passed)
        message.event_share, message.hours_per_post = self._model.event_share, self._model.hours_per_post
        if len(replies := order[posts.rows["flags"][order] & (FOLLOWER | FOREIGN) == FOLLOWER]):
            message.replies.CopyFrom(posts.take(replies).to_message())
        return message

    def _runs(self, posts: Posts, order: np.ndarray) -> Iterator[np.ndarray]:
        """The posts in runs that the model can take at once."""
        while len(order):
            tokens = np.cumsum(posts.rows["tokens"][order[: self._model.most_posts]])
            count = np.searchsorted(tokens, self._model.most_tokens, side="right")
            yield order[:count]
            order = order[count:]

    def posts(self) -> list[Posts]:
        return self._model.waiting.posts()

    def forget_posts(self) -> None:
        self._model.waiting.clear()

    def state(self) -> State:
        return self._model.state() | {"floods": self._floods.state(), "ids": self._replies.state()}

    def restore(self, state: State) -> None:
        self._model.restore(state)
        self._floods.restore(state["floods"])
        self._replies.restore(state["ids"])


def _topic_tick(tick: Tick, runs: list[Passed]) -> TopicTick:
    words = (
        runs[0].words
        if len(runs) == 1
        else WordRows.from_packed([row for run in runs for row in run.words.packed()])
    )
    return TopicTick(
        tick=tick,
        topic_ids=b"".join(run.topic_ids.tobytes() for run in runs),
        words=words.to_message(),
        posts=Posts.joined([run.posts for run in runs]).to_message(),
        mixtures=b"".join(run.mixtures.tobytes() for run in runs),
    )
