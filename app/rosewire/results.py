"""Events, stories and developments as Python programs see them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

import msgspec
from google.protobuf.message import Message

from rosewire.post import Post
from rosewire_shared.messages.categories import Category, category_of
from rosewire_shared.messages.figure_labels import FigureKind, named_figures, plain_number
from rosewire_shared.messages.place_labels import place_fields
from rosewire_shared.v1 import event_pb2, post_pb2

Status = Literal["new", "updated", "merged", "ended"]
# The fields of one of the classes below. It is much quicker to make, and files need no more.
Record = dict[str, Any]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SHOWN_CHARACTERS = 70


@dataclass(frozen=True, slots=True)
class Keyword:
    word: str
    weight: float


@dataclass(frozen=True, slots=True)
class Place:
    """A town, a region or a country."""

    name: str  # In English.
    country: str  # ISO 3166-1 alpha-2.
    lat: float
    lon: float


@dataclass(frozen=True, slots=True)
class EarlierFigure:
    """A value that another has replaced."""

    value: int | float
    sources: int
    time: datetime | None  # When it was first given.


@dataclass(frozen=True, slots=True)
class Figure:
    """A number that the posts report. It is what they say, and may be wrong."""

    value: int | float
    sources: int  # How many independent voices give this value.
    post: Post | None  # The first that gave it. None if it was deleted.
    earlier: tuple[EarlierFigure, ...] = ()  # The oldest first.


class _Tied:
    """Holds the developments of an event's run, for its brief. They are no field, so copies leave them behind."""

    __slots__ = ("_developments",)


@dataclass(frozen=True, slots=True, repr=False)
class Event(_Tied):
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
    category: Category = "other"  # It can change as the event grows.
    place: Place | None = None  # None if its posts do not say.
    names: tuple[str, ...] = ()  # People and organisations, the most named first.
    languages: tuple[str, ...] = ()  # ISO 639 codes, the most used first.
    story: str = ""  # The id of its story's lead event, which is its own if it leads or is alone.
    former_leads: tuple[
        str, ...
    ] = ()  # From a `Detector`: ended leads, whose stories are now part of this one's.
    first_report: Post | None = None  # The first post that states the happening.
    sources: int = 0  # How many independent voices report it.
    figures: dict[FigureKind, Figure] = field(default_factory=dict, hash=False)  # Those that are known.

    def __post_init__(self) -> None:
        if not self.story:
            object.__setattr__(self, "story", self.id)

    def __repr__(self) -> str:
        about = f"merged into {self.merged_into}" if self.merged_into else counted(self.size, "post")
        return f"<Event {self.id}: {about}, {self.category}, {_excerpt(self.title)}>"

    def _repr_html_(self) -> str:
        return replace(_story([self]), id=self.story)._repr_html_()


@dataclass(frozen=True, slots=True, repr=False)
class Story:
    """The events that a news desk would file together."""

    id: str  # Its lead's.
    lead: Event  # Its title, category, place, first report and figures speak for the story.
    events: tuple[Event, ...]  # The lead, and then the others, the best first.
    size: int
    score: float  # The sum of its events' scores.
    first_time: datetime | None
    last_time: datetime | None

    def __repr__(self) -> str:
        size = f"{counted(self.size, 'post')} in {counted(len(self.events), 'event')}"
        return f"<Story {self.id}: {size}, {self.lead.category}, {_excerpt(self.lead.title)}>"

    def _repr_html_(self) -> str:
        # These modules import this one.
        from rosewire.briefing import story_brief
        from rosewire.outputs.notebook import brief_html

        return brief_html(story_brief(self, getattr(self.lead, "_developments", ())))


@dataclass(frozen=True, slots=True, repr=False)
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

    def __repr__(self) -> str:
        return f"<Development {self.id} of {self.event}: {_excerpt(self.post.text)}>"


@dataclass(frozen=True, slots=True)
class Match:
    """An event that a search found, or that a text may be about."""

    event: Event
    by_meaning: bool  # It was found through other words of the same meaning, in any language.
    post: Post | None = field(default=None, repr=False)  # From `search`: one that has the words, if any.
    similarity: float | None = None  # From `match`: above 0, and at most 1.


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _excerpt(text: str) -> str:
    """Quotes the start of a text, with escapes for whatever a terminal would obey."""
    return repr(text if len(text) <= _SHOWN_CHARACTERS else f"{text[: _SHOWN_CHARACTERS - 1]}…")


def tie_developments(events: Iterable[Event], developments: list[Development]) -> None:
    for event in events:
        object.__setattr__(event, "_developments", developments)


def to_post(message: post_pb2.Post) -> Post:
    return msgspec.convert(_post(message), Post)


def to_event(record: Record) -> Event:
    return msgspec.convert(record, Event)


def to_stories(events: Iterable[Event]) -> list[Story]:
    """Gathers a run's events into their stories, the best first. Each event's `story` must name the present lead."""
    members: dict[str, list[Event]] = {}
    for event in events:
        if not event.merged_into:
            members.setdefault(event.story, []).append(event)
    return sorted(map(_story, members.values()), key=lambda story: -story.score)


def _story(events: list[Event]) -> Story:
    events.sort(key=lambda event: (event.id != event.story, -event.score))
    return Story(
        id=events[0].id,
        lead=events[0],
        events=tuple(events),
        size=sum(event.size for event in events),
        score=story_score(event.score for event in events),
        first_time=min((event.first_time for event in events if event.first_time), default=None),
        last_time=max((event.last_time for event in events if event.last_time), default=None),
    )


def story_score(scores: Iterable[float]) -> float:
    return round(sum(scores), 2)


def to_development(record: Record) -> Development:
    return msgspec.convert(record, Development)


def event_record(message: event_pb2.Event) -> Record:
    return {
        "id": message.id,
        "title": message.title,
        "category": category_of(message),
        "place": place_fields(message.place) if message.HasField("place") else None,
        "names": message.names[:],
        "languages": message.languages[:],
        "story": message.story or message.id,
        "first_report": _post(message.first_report) if message.HasField("first_report") else None,
        "sources": message.sources,
        "figures": {kind: _figure(figure) for kind, figure in named_figures(message).items()},
        "keywords": _keywords(message.keywords[:], 1000),
        "size": message.size,
        "first_time": _time(message, "first_time"),
        "last_time": _time(message, "last_time"),
        "detect_time": _time(message, "detect_time"),
        "burst": round(message.burst, 2),
        "score": round(message.score, 2),
        "status": event_pb2.Event.Status.Name(message.status).lower(),
        "merged_into": message.merged_into or None,
        "stream": message.stream,
        "first_post": _post(message.first_post) if message.HasField("first_post") else None,
        "posts": list(map(_post, message.posts[:])),
        "words": _keywords(message.words[:], 10_000),
    }


def development_record(message: event_pb2.Development) -> Record:
    return {
        "id": message.id,
        "event": message.event_id,
        "post": _post(message.post),
        "keywords": message.keywords[:],
        "detect_time": _time(message, "detect_time"),
        "novelty": round(message.novelty, 3),
        "support": message.support,
        "stream": message.stream,
    }


def _keywords(words: list[event_pb2.Keyword], steps: int) -> list[Record]:
    """With weights rounded to one in so many."""
    return [{"word": word.word, "weight": round(word.weight * steps) / steps} for word in words]


def _figure(figure: event_pb2.Figure) -> Record:
    return {
        "value": plain_number(figure.value),
        "sources": figure.sources,
        "post": _post(figure.post) if figure.HasField("post") else None,
        "earlier": [
            {"value": plain_number(each.value), "sources": each.sources, "time": _time(each, "time")}
            for each in figure.earlier
        ],
    }


def _post(post: post_pb2.Post) -> Record:
    record: Record = {
        "id": post.id,
        "text": post.text,
        "time": _time(post, "time"),
        "author": post.author,
        "stream": post.stream,
        "url": post.url,
        "reply_to": post.reply_to,
    }
    rarer = {"quote_of": post.quote_of, "repost_of": post.repost_of, "links": post.links[:]}
    return record | {name: value for name, value in rarer.items() if value}


def _time(message: Message, name: str) -> datetime | None:
    time = getattr(message, name)
    return _EPOCH + timedelta(0, time.seconds, time.nanos // 1000) if message.HasField(name) else None
