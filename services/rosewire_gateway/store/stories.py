"""Keeping each event in its story, inside the caller's transaction.

An event has at most one parent: the event that it merged into, or else the last to list it as a former lead, or else
the one that its `story` names. A story is a set of events that parents connect, so it depends on the messages
and not on their order. Its lead is the event without a parent. Where the parents loop, or end at an event that has
not arrived or has expired (parent 0), the event with the highest score leads.

When stories join or part, only the smaller side is renumbered. The schema's triggers keep the totals.
"""

import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain


def start_story(db: sqlite3.Connection, events: Iterable[int]) -> None:
    """Moves these events to a new story."""
    story = db.execute("INSERT INTO stories DEFAULT VALUES").lastrowid
    db.executemany("UPDATE events SET story = ? WHERE number = ?", [(story, each) for each in sorted(events)])


def note_claim(db: sqlite3.Connection, former: int, event: int, version: int, time_ms: int) -> None:
    """Notes that a version of an event lists a former lead. The claim holds even if later versions do not repeat it."""
    db.execute(
        """INSERT INTO claims VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET version = excluded.version, time_ms = excluded.time_ms WHERE excluded.version > version""",
        (former, event, version, time_ms),
    )


def claimed_since(db: sqlite3.Connection, event: int, version: int) -> list[int]:
    """Gives the former leads that an event has listed in this version or a later one."""
    rows = db.execute("SELECT former FROM claims WHERE event = ? AND version >= ?", (event, version))
    return [former for (former,) in rows]


def claimant_of(db: sqlite3.Connection, former: int) -> int | None:
    """Gives the last event to list this one as a former lead. Without times, that is one which still does."""
    row = db.execute(
        """SELECT event FROM claims CROSS JOIN events ON number = event WHERE former = ?
        ORDER BY time_ms DESC, claims.version >= events.version DESC, id DESC LIMIT 1""",
        (former,),
    ).fetchone()
    return row[0] if row else None


def set_parent(db: sqlite3.Connection, event: int, parent: int | None) -> None:
    """Gives an event its parent, and parts and joins stories to match. Naming itself means having none."""
    parent = None if parent == event else parent
    [(former, is_within)] = db.execute(
        "SELECT parent, story = (SELECT story FROM events WHERE number = ?) FROM events WHERE number = ?",
        (parent, event),
    )
    if parent == former:
        return
    update = "UPDATE events SET parent = ? WHERE number = ?"
    if is_within or former is not None:
        db.execute(update, (parent if is_within else None, event))
    if former and (parted := _smaller_side(db, event, former)):
        start_story(db, parted)
    if parent and not is_within:
        _join(db, event, parent)
        db.execute(update, (parent, event))


def _join(db: sqlite3.Connection, event: int, other: int) -> None:
    (smaller,), (larger,) = db.execute(
        """SELECT story FROM events CROSS JOIN stories ON stories.number = story
        WHERE events.number IN (?, ?) ORDER BY members, story""",
        (event, other),
    )
    db.execute("UPDATE events SET story = ? WHERE story = ?", (larger, smaller))


def _smaller_side(db: sqlite3.Connection, event: int, other: int) -> set[int] | None:
    """Walks out from two events in turn. Gives the side that ends first, or None if the walks meet."""
    sides = {event}, {other}
    walks = _walk(db, event), _walk(db, other)
    while True:
        for walk, own, opposite in zip(walks, sides, reversed(sides), strict=True):
            if (reached := next(walk, None)) is None:
                return own
            if reached in opposite:
                return None
            own.add(reached)


def _walk(db: sqlite3.Connection, start: int) -> Iterator[int]:
    """Yields the other events that are connected to one, the nearest first. It reads only as far as it is asked."""
    seen, waiting = {start}, deque([start])
    while waiting:
        event = waiting.popleft()
        parent = db.execute("SELECT parent FROM events WHERE number = ? AND parent", (event,))
        for (other,) in chain(parent, db.execute("SELECT number FROM events WHERE parent = ?", (event,))):
            if other not in seen:
                seen.add(other)
                waiting.append(other)
                yield other
