"""report.html: the page with a finished run's data inside it, as much as fits."""

import sqlite3
from contextlib import closing
from pathlib import Path

from msgspec import Raw

from rosewire_gateway.page.catalogue import Entry, count_events, entries, leading_events
from rosewire_gateway.page.document import embeddable, embeddable_lines, render
from rosewire_gateway.page.search_index import search_index
from rosewire_gateway.page.story import stored_post_row, story_of
from rosewire_gateway.queries.posts import post_rows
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


def write_report(database: Path, path: Path, max_bytes: int = MAX_DATA_BYTES) -> None:
    with closing(connect(database, "ro")) as db:
        db.execute("BEGIN")
        sizes, events = {}, []
        room = max_bytes
        for number, entry in entries(db, leading_events(db, live=False)):
            encoded = _with_story(db, number, entry, int(max_bytes * _LARGEST_SHARE))
            if room - len(encoded) < max_bytes * (1 - _EVENTS_SHARE):
                break
            room -= len(encoded) + _FRAME_BYTES
            sizes[number] = entry.size
            events.append(Raw(encoded))
        index = search_index(db, list(sizes), int(room * _INDEX_SHARE))
        posts = _posts(db, sizes, room - len(index))
        data = {
            "total": count_events(db),
            "events": events,
            "posts": [posts[number] for number in sizes],
            "index": Raw(index),
        }
    path.write_bytes(render(data).html)


def _with_story(db: sqlite3.Connection, number: int, entry: Entry, room: int) -> bytes:
    story = story_of(db, number)
    while len(encoded := embeddable((entry, story))) > room and story.developments:
        del story.developments[: (len(story.developments) + 1) // 2]
    return encoded


def _posts(db: sqlite3.Connection, sizes: dict[int, int], room: int) -> dict[int, dict[str, object]]:
    """Encodes each event's earliest posts. Events get equal room, and what the small ones leave goes to the large."""
    posts: dict[int, dict[str, object]] = {}
    for number in sorted(sizes, key=sizes.__getitem__):
        rows, whole = _fitting(post_rows(db, number), room // (len(sizes) - len(posts)))
        room -= len(rows)
        posts[number] = {"rows": Raw(rows), "whole": whole}
    return posts


def _fitting(rows: sqlite3.Cursor, room: int) -> tuple[bytes, bool]:
    """Gives a JSON array of as many of the first posts as fit, and whether that is all of them."""
    lines = bytearray()
    while len(lines) <= room and (some := rows.fetchmany(_POSTS_AT_ONCE)):
        lines += embeddable_lines([stored_post_row(row[2:]) for row in some])
    kept = lines[: max(lines.rfind(b"\n", 0, max(room, 0)), 0)]
    return b"[" + kept.replace(b"\n", b",") + b"]", len(lines) <= room
