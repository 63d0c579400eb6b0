"""What the overview, its time axis and its map know of each event."""

import json
import math
import sqlite3
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from rosewire_gateway.page.scope import anchor_of
from rosewire_gateway.queries.events import LEAD_ID
from rosewire_gateway.queries.posts import sparklines
from rosewire_gateway.store.schema import STANDING
from rosewire_gateway.store.volume import Volume
from rosewire_shared.messages.categories import category_of
from rosewire_shared.messages.figure_labels import named_figures
from rosewire_shared.v1.event_pb2 import Event, Figure
from rosewire_shared.v1.gateway_pb2 import Change
from rosewire_shared.v1.post_pb2 import Post

# The browser filters and sorts them all, so more make the page slower to open.
MAX_EVENTS = 10_000
_EVENTS_AT_ONCE = 500
_LISTED = f"+status IN {STANDING} AND survivor = number"


class PageData(msgspec.Struct, rename="camel", gc=False):
    """Becomes a JSON object. Times are milliseconds since 1970, and null in a stream without times."""


class Counts(PageData):
    """Holds the posts per step. Without times, a thousand milliseconds stand for one post of the stream."""

    start: int
    step: int
    counts: list[int]


class Entry(PageData):
    id: str
    former_ids: list[str]
    anchor: str
    stream: str
    title: str
    category: str
    lead: str  # The id of its story's lead.
    place: tuple[str, str, float, float] | None  # A name, a country, a latitude and a longitude.
    names: list[str]
    languages: list[str]
    keywords: list[str]
    figures: list[tuple[str, float, int]]  # The kind, value and sources of each.
    sources: int
    size: int
    score: float
    ended: bool
    report_time: int | None
    first_time: int | None
    last_time: int | None
    detect_time: int | None
    developments: int
    volume: Counts | None
    # Four signed bits for each axis of the embedding, the earlier axis in a byte's high half.
    direction: bytes


def counts_of(volume: Volume | None) -> Counts | None:
    return Counts(volume.first * volume.step_ms, volume.step_ms, volume.counts) if volume else None


def count_events(db: sqlite3.Connection) -> int:
    return int(db.execute(f"SELECT count() FROM events WHERE {_LISTED}").fetchone()[0])


def leading_events(db: sqlite3.Connection, live: bool) -> list[int]:
    """Chooses the events to list: a live store's most recently active ones, or a finished run's best."""
    order = "touched_s DESC, last_ms DESC" if live else "score DESC, id DESC"
    rows = db.execute(f"SELECT number FROM events WHERE {_LISTED} ORDER BY {order} LIMIT ?", (MAX_EVENTS,))
    return [number for (number,) in rows]


def latest_touch(db: sqlite3.Connection) -> int:
    [(latest,)] = db.execute(
        """SELECT max(ifnull(max(touched_s), 0), (SELECT ifnull(max(stored_s), 0) FROM notices)) FROM events"""
    )
    return int(latest)


def touched_events(db: sqlite3.Connection, since_s: int) -> list[int]:
    """Gives the events that have had news, or lost a post, since that time."""
    rows = db.execute(
        """SELECT DISTINCT survivor FROM events WHERE touched_s >= ?1
        OR number IN (SELECT event FROM notices CROSS JOIN quotes USING (mark) WHERE stored_s >= ?1) LIMIT ?2""",
        (since_s, MAX_EVENTS),
    )
    return [number for (number,) in rows]


def entries(db: sqlite3.Connection, numbers: Sequence[int]) -> Iterator[tuple[int, Entry]]:
    """Yields the entries of these events, in this order. Those merged or not yet announced are left out."""
    for start in range(0, len(numbers), _EVENTS_AT_ONCE):
        some = numbers[start : start + _EVENTS_AT_ONCE]
        volumes = sparklines(db, some)
        rows = db.execute(
            f"""SELECT events.number, body, embedding, {LEAD_ID},
                (SELECT json_group_array(id) FROM events AS member
                    WHERE member.survivor = events.number AND member.number != events.number),
                (SELECT count() FROM events AS member CROSS JOIN developments ON event = member.number
                    WHERE member.survivor = events.number)
            FROM json_each(?) CROSS JOIN events ON events.number = value
            CROSS JOIN changes ON changes.number = change CROSS JOIN details ON details.event = events.number
            WHERE status IN {STANDING} ORDER BY key""",
            (json.dumps(some),),
        ).fetchall()
        for number, body, embedding, lead_id, former_ids, developments in rows:
            event = Change.FromString(body).event
            yield (
                number,
                Entry(
                    id=event.id,
                    former_ids=msgspec.json.decode(former_ids),
                    anchor=anchor_of(event),
                    stream=event.stream,
                    title=event.title,
                    category=category_of(event),
                    lead=lead_id,
                    place=_place(event),
                    names=event.names[:],
                    languages=event.languages[:],
                    keywords=[keyword.word for keyword in event.keywords],
                    figures=[
                        (kind, round(figure.value, 2), figure.sources)
                        for kind, figure in named_figures(event).items()
                    ],
                    sources=event.sources,
                    size=event.size,
                    score=round(event.score, 3) if math.isfinite(event.score) else 0,
                    ended=event.status == Event.ENDED,
                    report_time=time_of(event.first_report, "time"),
                    first_time=time_of(event, "first_time"),
                    last_time=time_of(event, "last_time"),
                    detect_time=time_of(event, "detect_time"),
                    developments=developments,
                    volume=counts_of(volumes.get(number)),
                    direction=_direction(embedding),
                ),
            )


def _place(event: Event) -> tuple[str, str, float, float] | None:
    place = event.place
    return (place.name, place.country, place.lat, place.lon) if event.HasField("place") else None


def _direction(embedding: bytes) -> bytes:
    axes = np.frombuffer(embedding, "<f4")
    steps = np.zeros(len(axes) + len(axes) % 2, np.int8)
    steps[: len(axes)] = (axes * (7 / np.abs(axes).max(initial=1e-9))).round()
    return bytes(steps[::2] << 4 | steps[1::2] & 15)


def time_of(message: Event | Post | Figure.Earlier, field: str) -> int | None:
    time = getattr(message, field)
    return time.seconds * 1000 + time.nanos // 1_000_000 or None
