"""Taking withdrawn posts' texts, authors and references out of every row, whenever the notice comes."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any

from rosewire_gateway.store.documents import document
from rosewire_gateway.store.marks import (
    FIELD_COLUMNS,
    PostFields,
    note_quotes,
    quoted_fields,
    spell_mark,
    spelt_marks,
)
from rosewire_gateway.store.schema import NOT_DELETED
from rosewire_gateway.store.slots import rewrite_change, subject_of
from rosewire_shared.messages.notices import NO_MARK, Notices, wording_mark
from rosewire_shared.messages.quotations import scrub
from rosewire_shared.v1.gateway_pb2 import Change

# What `unindex` needs of a post, from a join of posts and events.
INDEXED_COLUMNS = f"posts.number, terms, {FIELD_COLUMNS}"


def notices_of(marks: Collection[str]) -> Notices:
    notices = Notices()
    notices.add(int(mark, 16) for mark in marks)
    return notices


def unindex(db: sqlite3.Connection, posts: Sequence[Sequence[Any]]) -> None:
    """Takes posts out of the indexes, which keep no copy and so must be given each post's INDEXED_COLUMNS again."""
    db.executemany(
        "INSERT INTO post_index (post_index, rowid, document) VALUES ('delete', ?, ?)",
        [(number, document(terms, text)) for number, terms, _, _, text, _ in posts],
    )
    db.executemany(
        "INSERT INTO mark_index (mark_index, rowid, marks) VALUES ('delete', ?, ?)",
        [(post[0], " ".join(spelt_marks(tuple(post[2:])))) for post in posts],
    )


def ask_for_purge(db: sqlite3.Connection) -> None:
    db.execute("REPLACE INTO facts VALUES ('remnants', 1)")


class Eraser:
    """Erases withdrawn posts, inside the caller's transaction. `bereft` gathers the events that have lost one."""

    def __init__(self, db: sqlite3.Connection, now_s: int) -> None:
        self._db = db
        self._now_s = now_s
        self.bereft: set[int] = set()

    def has_notices(self) -> bool:
        return self._db.execute("SELECT 1 FROM notices LIMIT 1").fetchone() is not None

    def take(self, marks: Iterable[int]) -> bool:
        """Erases the stored posts that bear these marks, then their reposts. True if any mark was new."""
        is_news = False
        while fresh := self._remember(marks):
            is_news = True
            marks = _wordings([*self._scrub_changes(fresh), *self._blank_posts(fresh)])
        return is_news

    def screen(self, posts: Sequence[PostFields], marks: Sequence[list[str]]) -> set[str]:
        """Gives the marks that withdraw any of these posts, which are about to be stored. `marks` has those on each."""
        while True:
            known = self._known(chain.from_iterable(marks))
            gone = [post for post, own in zip(posts, marks, strict=True) if not known.isdisjoint(own)]
            if not self.take(_wordings(gone)):
                return known

    def _known(self, marks: Iterable[str]) -> set[str]:
        listed = json.dumps(list(marks))
        rows = self._db.execute("SELECT mark FROM json_each(?) CROSS JOIN notices ON mark = value", (listed,))
        return {mark for (mark,) in rows}

    def _remember(self, marks: Iterable[int]) -> set[str]:
        """Stores these marks as notices, and gives those that are new."""
        given = {spell_mark(mark) for mark in marks if mark != NO_MARK}
        fresh = given and given - self._known(given)
        self._db.executemany(
            "INSERT INTO notices VALUES (?, ?)", [(mark, self._now_s) for mark in sorted(fresh)]
        )
        return fresh

    def _scrub_changes(self, marks: set[str]) -> list[PostFields]:
        """Takes the posts that bear these marks out of the stored changes, and gives those posts."""
        notices, gone = notices_of(marks), []
        rows = self._db.execute(
            """SELECT number, event, body FROM changes WHERE event IN
            (SELECT event FROM json_each(?) CROSS JOIN quotes ON mark = value)""",
            (json.dumps(list(marks)),),
        )
        for number, event, body in rows.fetchall():
            # Versions that quoted the post and have been replaced may still lie in the log.
            self._note_loss(event)
            change = Change.FromString(body)
            subject = subject_of(change)
            if bearers := [
                post for post in quoted_fields(subject) if not marks.isdisjoint(spelt_marks(post))
            ]:
                gone += bearers
                scrub(subject, notices)
                rewrite_change(self._db, number, change)
        return gone

    def _blank_posts(self, marks: set[str]) -> list[PostFields]:
        """Overwrites the stored posts that bear these marks with zeros, and gives them as they were."""
        rows = self._db.execute(
            f"""SELECT value, event, {INDEXED_COLUMNS} FROM json_each(?)
            CROSS JOIN mark_index ON mark_index MATCH value
            CROSS JOIN posts ON posts.number = mark_index.rowid CROSS JOIN events ON events.number = event
            WHERE {NOT_DELETED}""",
            (json.dumps(list(marks)),),
        ).fetchall()
        posts = sorted({row[2:] for row in rows})
        self._db.executemany(
            """UPDATE posts SET author = zeroblob(length(CAST(author AS BLOB))),
            terms = zeroblob(length(terms)), text = zeroblob(length(CAST(text AS BLOB))) WHERE number = ?""",
            [post[:1] for post in posts],
        )
        self._db.executemany(
            "UPDATE post_references SET packed = zeroblob(length(CAST(packed AS BLOB))) WHERE post = ?",
            [post[:1] for post in posts],
        )
        unindex(self._db, posts)
        note_quotes(self._db, {row[:2] for row in rows})
        for row in rows:
            self._note_loss(row[1])
        return [post[2:] for post in posts]

    def _note_loss(self, event: int) -> None:
        if not self.bereft:
            ask_for_purge(self._db)
        self.bereft.add(event)


def _wordings(posts: Iterable[PostFields]) -> list[int]:
    return [wording_mark(stream, text) for stream, _, text, _ in posts]
