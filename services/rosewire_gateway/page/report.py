"""report.html: the page with a finished run's data inside it, as much as fits."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import Raw

from rosewire_gateway.page.catalogue import count_events, entries, leading_events
from rosewire_gateway.page.document import embeddable, embeddable_lines, render
from rosewire_gateway.page.post_list import placed_posts
from rosewire_gateway.page.scope import Scope, event_scope, story_scope
from rosewire_gateway.page.search_index import search_index
from rosewire_gateway.page.story import brief_of, details_of
from rosewire_gateway.page.threads import NO_THREADS, Threads, threads_of
from rosewire_gateway.queries.store import Store, StoreReading
from rosewire_gateway.store.schema import connect

REPORT_NAME = "report.html"
# With the page itself, under 10 MB: small enough to send by mail.
MAX_DATA_BYTES = 9_000_000
# Events come first, and their posts fill what is left.
_EVENTS_SHARE = 2 / 3
# Of what the events leave, the search index may take this much. The posts get the rest.
_INDEX_SHARE = 2 / 3
# So that one event of very long posts cannot crowd out the others.
_LARGEST_SHARE = 1 / 20
# The names and punctuation around one event and its posts.
_FRAME_BYTES = 32
_POSTS_AT_ONCE = 64


class _Held(NamedTuple):
    size: int
    scope: Scope
    threads: Threads
    encoded: bytes


def write_report(database: Path, path: Path, max_bytes: int = MAX_DATA_BYTES) -> None:
    # On a connection of its own, as the store's have a deadline that a large run could pass.
    with Store(database) as store, closing(connect(database, "ro")) as db:
        db.execute("BEGIN")
        held: dict[int, _Held] = {}
        room = max_bytes
        for event in _best_events(StoreReading(db, store), int(max_bytes * _LARGEST_SHARE)):
            if room - len(event.encoded) < max_bytes * (1 - _EVENTS_SHARE):
                break
            room -= len(event.encoded) + _FRAME_BYTES
            held[event.scope.head] = event
        index = search_index(db, list(held), int(room * _INDEX_SHARE))
        posts = _posts(db, held, room - len(index))
        data = {
            "total": count_events(db),
            "events": [Raw(event.encoded) for event in held.values()],
            "posts": [posts[number] for number in held],
            "index": Raw(index),
        }
    path.write_bytes(render(data).html)


def _best_events(reading: StoreReading, details_room: int) -> Iterator[_Held]:
    """Encodes each event's entry and details. The first of a story also carries the story's brief and details."""
    db = reading.db
    told: set[str] = set()
    for number, entry in entries(db, leading_events(db, live=False)):
        scope = event_scope(db, number)
        threads = threads_of(db, scope)
        parts = [entry, _fitting_details(reading, scope, threads, details_room)]
        if entry.lead not in told:
            told.add(entry.lead)
            parts.append(brief_of(reading, entry.id))
            if (story := story_scope(db, number)).is_story:
                parts.append(_fitting_details(reading, story, NO_THREADS, details_room))
        yield _Held(entry.size, scope, threads, embeddable(parts))


def _fitting_details(reading: StoreReading, scope: Scope, threads: Threads, room: int) -> Raw:
    details = details_of(reading, scope, threads)
    while len(encoded := embeddable(details)) > room and details.developments:
        del details.developments[: (len(details.developments) + 1) // 2]
    return Raw(encoded)


def _posts(db: sqlite3.Connection, held: dict[int, _Held], room: int) -> dict[int, dict[str, object]]:
    """Encodes each event's earliest posts. Events get equal room, and what the small ones leave goes to the large."""
    posts: dict[int, dict[str, object]] = {}
    for event in sorted(held.values(), key=lambda event: event.size):
        placed = placed_posts(db, event.scope, event.threads)
        rows, whole = _fitting(placed, room // (len(held) - len(posts)))
        room -= len(rows)
        posts[event.scope.head] = {"placed": Raw(rows), "whole": whole}
    return posts


def _fitting(rows: Iterator[object], room: int) -> tuple[bytes, bool]:
    """Gives a JSON array of as many of the first posts as fit, and whether that is all of them."""
    lines = bytearray()
    while len(lines) <= room and (some := list(islice(rows, _POSTS_AT_ONCE))):
        lines += embeddable_lines(some)
    kept = lines[: max(lines.rfind(b"\n", 0, max(room, 0)), 0)]
    return b"[" + kept.replace(b"\n", b",") + b"]", len(lines) <= room
