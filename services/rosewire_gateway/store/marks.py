"""The marks of rosewire_shared.messages.notices as the store keeps them, and the index that finds posts by them."""

import sqlite3
from collections.abc import Iterable

from rosewire_gateway.store.schema import NOT_DELETED
from rosewire_shared.messages.notices import marks_on
from rosewire_shared.messages.quotations import quoted_texts
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.v1.event_pb2 import Development, Event

# A post's stream, id, text and author.
PostFields = tuple[str, str, str, str]
FIELD_COLUMNS = "stream, posts.id, text, author"

_INDEXED_AT_ONCE = 50_000


def spell_mark(mark: int) -> str:
    return f"{mark:x}"


def spelt_marks(post: PostFields) -> list[str]:
    return list(map(spell_mark, marks_on(*post)))


def quoted_fields(subject: Event | Development) -> list[PostFields]:
    stream = subject.stream or DEFAULT_STREAM
    return [(stream, *post) for post in quoted_texts(subject)]


def note_quotes(db: sqlite3.Connection, quotes: Iterable[tuple[str, int]]) -> None:
    """Notes which events have quoted which posts. Each pair is a post's mark and an event's number."""
    db.executemany("INSERT OR IGNORE INTO quotes VALUES (?, ?)", sorted(quotes))


def index_marks(db: sqlite3.Connection, posts: Iterable[tuple[int, list[str]]]) -> None:
    """Adds posts to the index of marks. Each is given as its number and its marks."""
    db.executemany(
        "INSERT INTO mark_index (rowid, marks) VALUES (?, ?)",
        [(number, " ".join(marks)) for number, marks in posts],
    )


def set_mark_index_aside(db: sqlite3.Connection) -> None:
    """Empties the index, and stops keeping it up. No notice may be taken until it has been built again."""
    db.execute("INSERT INTO mark_index (mark_index) VALUES ('delete-all')")
    db.execute("REPLACE INTO facts VALUES ('marked_until', 0)")


def is_mark_index_whole(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM facts WHERE name = 'marked_until'").fetchone() is None


def build_mark_index(db: sqlite3.Connection, last_notices: set[int] | None = None) -> None:
    """Makes the index whole. Each step is a transaction, so a build that was interrupted carries on.

    Given the marks of the last notices that will come, it leaves out the posts that those cannot reach.
    """
    while not is_mark_index_whole(db):
        with db:
            db.execute("BEGIN IMMEDIATE")
            rows = db.execute(
                f"""SELECT posts.number, {FIELD_COLUMNS} FROM posts CROSS JOIN events ON events.number = event
                WHERE posts.number > (SELECT value FROM facts WHERE name = 'marked_until') AND {NOT_DELETED}
                ORDER BY posts.number LIMIT {_INDEXED_AT_ONCE}"""
            ).fetchall()
            wanted = []
            for number, stream, post_id, text, author in rows:
                marks = marks_on(stream, post_id, text, author)
                may_be_repost = len(marks) > 1 + bool(author)
                if last_notices is None or may_be_repost or not last_notices.isdisjoint(marks):
                    wanted.append((number, list(map(spell_mark, marks))))
            index_marks(db, wanted)
            if rows:
                db.execute("UPDATE facts SET value = ? WHERE name = 'marked_until'", rows[-1][:1])
            else:
                db.execute("DELETE FROM facts WHERE name = 'marked_until'")
