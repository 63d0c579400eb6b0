"""Events and developments as Python programs see them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, cast

from rosewire.post import Post
from rosewire_shared.v1 import event_pb2, post_pb2

Status = Literal["new", "updated", "merged", "ended"]


@dataclass(frozen=True, slots=True)
class Keyword:
    word: str
    weight: float


@dataclass(frozen=True, slots=True)
class Event:
    """One real-world happening. Where the posts had no times, its times are None."""

    id: str
    title: str
    keywords: tuple[Keyword, ...]  # The best has weight 1.
    size: int
    first_time: datetime | None
    last_time: datetime | None
    detect_time: datetime | None  # The end of the tick that announced it.
    burst: float  # In standard deviations above its words' usual rates.
    score: float  # For ranking.
    status: Status
    merged_into: str | None
    stream: str
    first_post: Post | None  # None if it was deleted.
    posts: tuple[Post, ...]  # A few distinct, typical ones.
    words: tuple[Keyword, ...]  # The head of its word distribution.


@dataclass(frozen=True, slots=True)
class Development:
    """Something new within an event."""

    id: str
    event: str
    post: Post  # The one that first said it. If it was deleted, its text and author are empty.
    keywords: tuple[str, ...]
    detect_time: datetime | None
    novelty: float
    support: int
    stream: str


def to_event(message: event_pb2.Event) -> Event:
    return Event(
        id=message.id,
        title=message.title,
        keywords=tuple(Keyword(word.word, round(word.weight, 3)) for word in message.keywords),
        size=message.size,
        first_time=_time(message, "first_time"),
        last_time=_time(message, "last_time"),
        detect_time=_time(message, "detect_time"),
        burst=round(message.burst, 2),
        score=round(message.score, 2),
        status=cast(Status, event_pb2.Event.Status.Name(message.status).lower()),
        merged_into=message.merged_into or None,
        stream=message.stream,
        first_post=_post(message.first_post) if message.HasField("first_post") else None,
        posts=tuple(map(_post, message.posts)),
        words=tuple(Keyword(word.word, round(word.weight, 4)) for word in message.words),
    )


def to_development(message: event_pb2.Development) -> Development:
    return Development(
        id=message.id,
        event=message.event_id,
        post=_post(message.post),
        keywords=tuple(message.keywords),
        detect_time=_time(message, "detect_time"),
        novelty=round(message.novelty, 3),
        support=message.support,
        stream=message.stream,
    )


def _post(message: post_pb2.Post) -> Post:
    return Post(message.id, message.text, _time(message, "time"), message.author, message.stream)


def _time(message: event_pb2.Event | event_pb2.Development | post_pb2.Post, field: str) -> datetime | None:
    return getattr(message, field).ToDatetime(UTC) if message.HasField(field) else None
