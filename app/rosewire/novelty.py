"""The detector alone, on posts that are already known to share a topic."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import Any

from rosewire.engine.batches import Batcher
from rosewire.engine.chain import Chain
from rosewire.engine.profiles import Profile, profile_for
from rosewire.errors import UserError
from rosewire.readers import PostSource, ReadOptions, open_posts
from rosewire_detector.tuning import NEW_NOVELTY
from rosewire_shared.runtime.topology import NOVELTY_STEPS
from rosewire_shared.settings.detection import DEFAULT_STREAM, DetectionSettings

USUAL_TOPIC_FIELD = "topic"


@dataclass(frozen=True, slots=True)
class Novelty:
    """How new a post is to its topic, from 0 to 1, and whether that makes it the first to say something."""

    id: str
    topic: str
    novelty: float
    new: bool


def score_novelty(
    posts: Any, topic_field: str | None = None, settings: DetectionSettings | None = None
) -> Iterator[Novelty]:
    """Score each post against the earlier ones of its topic. `posts` is whatever `open_posts` takes.

    >>> texts = ["Ferry aground off Oban", "A ferry is aground off Oban!", "Captain arrested"]
    >>> [score.new for score in score_novelty(texts)]
    [True, False, True]
    """
    with open_topics(posts, ReadOptions(stream_field=topic_field)) as source:
        for scores in score_source(source, profile_for(settings or DetectionSettings())):
            yield from scores


@contextmanager
def open_topics(posts: Any, options: ReadOptions) -> Iterator[PostSource]:
    """Posts with their topic as their stream. The field is the options', or else `topic` if there is one."""
    if options.stream_field is not None:
        with open_posts(posts, options) as source:
            yield source
        return
    with ExitStack() as stack:
        try:
            source = stack.enter_context(open_posts(posts, replace(options, stream_field=USUAL_TOPIC_FIELD)))
        except UserError as error:
            if not _is_about_topic(error):
                raise
            source = stack.enter_context(open_posts(posts, replace(options, stream_field="")))
        try:
            yield source
        except UserError as error:
            # Live input misses the field only at its end. That is harmless, unless more input was to follow.
            if not _is_about_topic(error) or (isinstance(posts, list | tuple) and len(posts) > 1):
                raise


def _is_about_topic(error: UserError) -> bool:
    return f"there is no {USUAL_TOPIC_FIELD!r}" in str(error)


def score_source(source: PostSource, profile: Profile) -> Iterator[list[Novelty]]:
    """Gives scores in the order of the posts. From live input, none waits for another topic's posts."""
    one_shard = replace(profile, settings=profile.settings.model_copy(update={"shards": 1}))
    chain, batcher = Chain(one_shard, NOVELTY_STEPS), Batcher(max_streams=math.inf)
    scores, given = {}, 0
    for batch in batcher.batches(source.feeds()):
        batch.feed.deletions.clear()  # A score quotes nothing.
        if source.is_live:
            heard = {name or DEFAULT_STREAM for name in batch.feed.streams}
            batch.position.released.extend(sorted(batcher.streams - heard))
        for _, topic, novelties, _ in chain.feed(batch):
            for sequence, post_id, novelty in zip(*novelties, strict=True):
                scores[sequence] = Novelty(post_id, topic, round(novelty, 6), novelty >= NEW_NOVELTY)
        ready = sorted(scores) if source.is_live else list(takewhile(scores.__contains__, count(given)))
        given += len(ready)
        yield list(map(scores.pop, ready))
