"""The paper's detector of one event: every post that first holds a novel aspect is a development."""

from collections.abc import Iterable

import numpy as np

from rosewire_detector.learning import SCORE
from rosewire_detector.model import Scored
from rosewire_detector.paper.hdp import FILTERED, OnlineHdp, first_mentions
from rosewire_detector.paper.word_classes import is_content_word
from rosewire_detector.tuning import MAX_KEYWORDS, NEW_NOVELTY
from rosewire_shared.messages.posts import Posts
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.settings.paper import PaperSettings
from rosewire_shared.v1 import post_pb2
from rosewire_shared.v1.event_pb2 import Development, Figure


class EpochModel:
    def __init__(self, settings: PaperSettings) -> None:
        self._epoch_posts = settings.epoch_posts
        self._hdp = OnlineHdp(settings)

    def read(self, message: post_pb2.Posts, event_id: str = "", inherited: bool = False) -> Scored:
        """Reads the posts in epochs, the last of which may be short. The paper's events never inherit posts."""
        posts = Posts.from_message(message)
        scored = Scored(np.zeros(len(posts), SCORE), [])
        for start in range(0, len(posts), self._epoch_posts):
            self._read_epoch(posts, range(len(posts))[start : start + self._epoch_posts], scored)
        for development in scored.developments:
            development.event_id = event_id
        return scored

    def _read_epoch(self, posts: Posts, epoch: range, scored: Scored) -> None:
        words, known = [_content_words(posts, index) for index in epoch], self._hdp.aspects
        aspects = self._hdp.learn([[term for term, _ in post] for post in words])
        for index, spelt, own, is_first in zip(
            epoch, words, aspects, first_mentions(aspects, known), strict=True
        ):
            if not is_first.any():
                continue
            # The paper says only yes or no. The share of the post that is new ranks its yeses.
            share = np.count_nonzero(is_first) / np.count_nonzero(own != FILTERED)
            novelty = scored.scores["novelty"][index] = NEW_NOVELTY + (1 - NEW_NOVELTY) * share
            keywords = dict(spelt[place] for place in np.flatnonzero(is_first)).values()
            scored.developments.append(
                Development(
                    post=posts.post(index, ""),
                    novelty=novelty,
                    support=sum(bool(np.isin(other, own[is_first]).any()) for other in aspects),
                    keywords=list(keywords)[:MAX_KEYWORDS],
                )
            )

    def withdraw(self, stream: str, marks: set[int]) -> None:
        """Does nothing, since no post is kept beyond its epoch."""

    def forget_texts(self, event_id: str) -> None:
        """Does nothing, for the same reason."""

    def tell_figures(self, figures: Iterable[Figure], event_id: str) -> list[Development]:
        """The paper knows no figures."""
        return []

    def state(self) -> State:
        return {"hdp": self._hdp.state()}

    def restore(self, state: State) -> None:
        self._hdp.restore(state["hdp"])


def _content_words(posts: Posts, index: int) -> list[tuple[int, str]]:
    """Gives the terms of a post's nouns, verbs and adjectives, with their spellings."""
    text, tokens = posts.texts[index], posts.tokens_of(index)[["term", "start", "length"]].tolist()
    words = ((term, text[start : start + length]) for term, start, length in tokens)
    return [(term, word) for term, word in words if is_content_word(word)]
