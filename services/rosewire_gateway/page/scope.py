"""Which events a page is about: one, or all of a story."""

import sqlite3
import zlib
from typing import NamedTuple

from rosewire_gateway.errors import NotFoundError
from rosewire_gateway.queries.events import find_event, members_of, summaries
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.schema import NOT_DELETED
from rosewire_shared.v1.event_pb2 import Event


class Scope(NamedTuple):
    head: int  # The event that speaks for it.
    is_story: bool  # It has several events.
    members: str  # SQL that names the events whose rows belong to it, and takes `key` as its parameter.
    key: int


def event_scope(db: sqlite3.Connection, survivor: int) -> Scope:
    return Scope(survivor, False, members_of(db, survivor), survivor)


def story_scope(db: sqlite3.Connection, survivor: int) -> Scope:
    """Gives the scope of an event's story, which for an event that stands alone is its own."""
    row = db.execute(
        """SELECT lead.number, stories.number FROM events CROSS JOIN stories ON stories.number = events.story
        CROSS JOIN events AS lead ON lead.id = stories.id WHERE events.number = ? AND event_count > 1""",
        (survivor,),
    ).fetchone()
    if row is None:
        return event_scope(db, survivor)
    return Scope(row[0], True, "(SELECT number FROM events WHERE story = ?)", row[1])


def anchor_of(event: Event) -> str:
    """Names the post by which a link knows its happening, as another run gives the event's id to another.

    It is the most typical post, since the earliest is often a stray.
    """
    post = next(iter(event.posts), event.first_post)
    return _anchor(post.id, post.text) if post.text else ""


def _anchor(post_id: str, text: str) -> str:
    # An id may be only a row's number, so the text's checksum goes with it.
    return f"{zlib.crc32(text.encode()):08x}-{post_id}"


def find_happening(reading: StoreReading, event_id: str, anchor: str) -> int:
    """Gives the event that a link means: the one that has the anchor's post or, without an anchor, the id."""
    try:
        named = find_event(reading, event_id)
    except NotFoundError:
        if not anchor:
            raise
        named = None
    if named:
        [event] = summaries(reading, [named.shown])
        if not anchor or anchor in {_anchor(post.id, post.text) for post in (*event.posts, event.first_post)}:
            return named.survivor
    post_id = anchor.partition("-")[2]
    rows = reading.db.execute(
        f"""SELECT survivor, iif({NOT_DELETED}, text, NULL) FROM posts INDEXED BY posts_by_id
        CROSS JOIN events ON events.number = event WHERE posts.id = ? ORDER BY survivor IS NOT ?""",
        (post_id, named and named.survivor),
    )
    for survivor, text in rows:
        # A deleted post has no text to check, so it only confirms the id.
        if _anchor(post_id, text) == anchor if text else named and survivor == named.survivor:
            return int(survivor)
    raise NotFoundError("no event here has the post that this link names")
