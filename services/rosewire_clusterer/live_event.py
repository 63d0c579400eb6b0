"""One announced event: what is remembered of it, and the messages that tell of it."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Self

import numpy as np

from rosewire_clusterer.clusters import EmbeddedTrees
from rosewire_clusterer.description import describe
from rosewire_clusterer.newsworthiness import burst_of, score_of, substance_of
from rosewire_clusterer.typical import typical_posts
from rosewire_shared.compiled import Array
from rosewire_shared.posts import ROW, TOKEN, Posts
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.snapshot import State
from rosewire_shared.titles import title_of
from rosewire_shared.v1.event_pb2 import Event, EventPosts
from rosewire_shared.v1.pipeline_pb2 import Tick
from rosewire_shared.v1.post_pb2 import Post

RECENT_POSTS = 100
# An event is described again when it has grown by this share; its size and times are always current.
_GROWTH_TO_DESCRIBE = 0.1
# These keep a message well under Kafka's 1 MB, so that any consumer can read it whole.
_RUN_BYTES = 200_000
_QUOTED_CHARACTERS = 5000
_NO_POSTS = Posts.joined([])


def event_id(stream: str, number: int) -> str:
    return f"e{number}" if stream == DEFAULT_STREAM else f"e{number}-{stream}"


class LiveEvent:
    def __init__(self, message: Event) -> None:
        self._message = message
        self._recent = self._typical = self._inherited = _NO_POSTS
        self._spellings: dict[int, str] = {}
        self._first_ms = self._last_ms = self._described_size = self._deliveries = 0
        self._substance = 0.0

    @classmethod
    def announced(cls, number: int, tick: Tick) -> Self:
        message = Event(id=event_id(tick.stream, number), stream=tick.stream)
        if tick.timed:
            message.detect_time.FromMilliseconds(tick.end_ms)
        return cls(message)

    @property
    def began_ms(self) -> int | None:
        return self._first_ms if self._message.size else None

    def absorb(self, other: "LiveEvent") -> None:
        other._message.merged_into = self._message.id
        self._extend(other._first_ms, other._last_ms, other._message.first_post, other._message.size)
        self._message.burst = max(self._message.burst, other._message.burst)
        self._spellings = other._spellings | self._spellings
        self._typical = Posts.joined([self._typical, other._typical])
        self._inherited = _latest(Posts.joined([self._inherited, other._inherited, other._recent]))
        self._described_size = 0

    def _extend(self, first_ms: int, last_ms: int, first_post: Post, size: int) -> None:
        if self._message.size == 0 or first_ms < self._first_ms:
            self._first_ms = first_ms
            self._message.first_post.CopyFrom(first_post)
        self._last_ms = max(self._last_ms, last_ms)
        self._message.size += size

    def grow(self, posts: Posts, words: Array, leaves: Iterable[int], parts: list[EmbeddedTrees]) -> None:
        """Take in a tick's posts, which are in time order, and the event's words as they now stand."""
        message = self._message
        if len(posts):
            self._extend(int(posts.times_ms[0]), int(posts.times_ms[-1]), self._quote(posts, 0), len(posts))
        known = Posts.joined([self._recent, posts]) if len(self._recent) else posts
        self._recent = _latest(known)
        message.burst = max(message.burst, burst_of(words))
        if message.size >= (1 + _GROWTH_TO_DESCRIBE) * self._described_size:
            described_size, self._described_size = self._described_size, message.size
            known = Posts.joined([self._typical, known]) if len(self._typical) else known
            # Each description speaks for the posts since the last.
            new_share = 1 - described_size / message.size
            self._substance += new_share * (substance_of(words, self._recent or known) - self._substance)
            self._typical = typical_posts(words, known)
            del message.posts[:]
            message.posts.extend(self._quote(self._typical, index) for index in range(len(self._typical)))
            message.title = title_of(message.posts[0].text)
            describe(message, words, leaves, parts, known, self._spellings)
        message.score = score_of(message.size, message.burst, self._substance)

    def _quote(self, posts: Posts, index: int) -> Post:
        post = posts.post(index, self._message.stream)
        if len(posts.texts[index]) > _QUOTED_CHARACTERS:
            post.text = post.text[:_QUOTED_CHARACTERS] + "…"
        return post

    def report(self, tick: Tick, status: "Event.Status" = Event.UPDATED) -> Event:
        """The event's next version."""
        message = self._message
        message.version += 1
        message.status = Event.NEW if message.version == 1 else status
        if tick.timed:
            message.update_time.FromMilliseconds(tick.end_ms)
            message.last_time.FromMilliseconds(self._last_ms)
        if message.first_post.HasField("time"):
            message.first_time.CopyFrom(message.first_post.time)
        report = Event()
        report.CopyFrom(message)
        return report

    def deliver(self, posts: Posts, tick: Tick) -> Iterator[EventPosts]:
        if len(self._inherited):
            yield self._delivery(tick, EventPosts(inherited=self._inherited.to_message()))
            self._inherited = _NO_POSTS
        runs = [posts] if len(posts) else []
        if _is_bulky(posts):
            starts = np.flatnonzero(np.diff(np.cumsum(_sizes(posts)) // _RUN_BYTES)) + 1
            runs = list(map(posts.take, np.split(np.arange(len(posts)), starts)))
        for run in runs:
            yield self._delivery(tick, EventPosts(posts=run.to_message()))

    def close(self, tick: Tick) -> EventPosts:
        return self._delivery(tick, EventPosts(closed=True))

    def _delivery(self, tick: Tick, message: EventPosts) -> EventPosts:
        self._deliveries += 1
        message.event_id, message.stream, message.version = self._message.id, tick.stream, self._deliveries
        if tick.timed:
            message.tick_end.FromMilliseconds(tick.end_ms)
        return message

    def state(self) -> State:
        return {
            "message": self._message.SerializeToString(),
            "recent": self._recent.to_bytes(),
            "typical": self._typical.to_bytes(),
            "terms": np.array(list(self._spellings), np.uint64),
            "spellings": list(self._spellings.values()),
            "counts": [
                self._first_ms,
                self._last_ms,
                self._substance,
                self._described_size,
                self._deliveries,
            ],
        }

    @classmethod
    def restored(cls, state: State) -> Self:
        event = cls(Event.FromString(state["message"]))
        event._recent, event._typical = Posts.from_bytes(state["recent"]), Posts.from_bytes(state["typical"])
        event._spellings = dict(zip(state["terms"].tolist(), state["spellings"], strict=True))
        event._first_ms, event._last_ms, event._substance, event._described_size, event._deliveries = state[
            "counts"
        ]
        return event


def _sizes(posts: Posts) -> Array:
    """No less than each post's bytes in a message."""
    characters = np.fromiter(map(len, posts.ids + posts.authors + posts.texts), np.int64, len(posts))
    sizes: Array = 4 * characters + TOKEN.itemsize * posts.rows["tokens"] + 2 * ROW.itemsize
    return sizes


def _is_bulky(posts: Posts) -> bool:
    characters = sum(map(len, chain(posts.ids.tolist(), posts.authors.tolist(), posts.texts.tolist())))
    return 4 * characters + posts.tokens.nbytes + 2 * posts.rows.nbytes > _RUN_BYTES


def _latest(posts: Posts) -> Posts:
    """The last few posts, as many as one message may hold."""
    if len(posts) > RECENT_POSTS:
        posts = posts.take(np.arange(len(posts) - RECENT_POSTS, len(posts)))
    if _is_bulky(posts):
        posts = posts.take(np.flatnonzero(np.cumsum(_sizes(posts)[::-1])[::-1] <= _RUN_BYTES))
    return posts
