"""The list of posts on the page of a story or an event."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from rosewire_gateway.page.catalogue import PageData
from rosewire_gateway.page.scope import Scope
from rosewire_gateway.page.story import PostRow, stored_post_row
from rosewire_gateway.page.threads import Threads, threads_of
from rosewire_gateway.queries.paging import MAX_PAGE_SIZE
from rosewire_gateway.queries.posts import POST_COLUMNS
from rosewire_gateway.store.schema import NOT_DELETED

# The name of the thread of the posts that are in no other. No word is spelt so.
OTHER_POSTS = "*"


class Wanted(NamedTuple):
    """Says which posts to list. Positions are times or, without times, places in the stream."""

    newest_first: bool
    thread: str  # Its first word, or empty for all.
    start: int | None  # The position to begin at.
    until: int | None  # Later posts are only counted, so that the list keeps still while they come.
    skip: int
    at_most: int


class Listed(PageData):
    rows: list[PostRow]
    total: int
    until: int | None
    newer: int


def posts_of(db: sqlite3.Connection, scope: Scope, wanted: Wanted) -> Listed:
    chosen = f"FROM posts WHERE event IN {scope.members} AND {NOT_DELETED}"
    values: list[object] = [scope.key]
    if wanted.thread:
        threads = threads_of(db, scope)
        names = [*(label[0] for label in threads.labels), OTHER_POSTS] if threads.labels else []
        chosen += f" AND {threads.sql} = ?"
        values += [*threads.values, names.index(wanted.thread) if wanted.thread in names else None]
    if wanted.start is not None:
        chosen += f" AND time_ms {'<=' if wanted.newest_first else '>='} ?"
        values.append(wanted.start)
    [(count, newer, latest)] = db.execute(
        f"SELECT count(), count() FILTER (WHERE time_ms > ?), max(time_ms) {chosen}", (wanted.until, *values)
    )
    until = latest if wanted.until is None else wanted.until
    direction = "DESC" if wanted.newest_first else "ASC"
    rows = db.execute(
        f"""SELECT {POST_COLUMNS} {chosen} AND time_ms <= ?
        ORDER BY time_ms {direction}, key {direction} LIMIT ? OFFSET ?""",
        (*values, until, min(max(wanted.at_most, 0), MAX_PAGE_SIZE), wanted.skip),
    )
    return Listed(list(map(stored_post_row, rows)), count - newer, until, newer)


def placed_posts(db: sqlite3.Connection, scope: Scope, threads: Threads) -> Iterator[tuple[object, ...]]:
    """Yields all posts in order, each with its thread's number and, if it has no time, its position."""
    rows = db.execute(
        f"""SELECT {threads.sql}, time_ms, {POST_COLUMNS} FROM posts
        WHERE event IN {scope.members} AND {NOT_DELETED} ORDER BY time_ms, key""",
        (*threads.values, scope.key),
    )
    for row in rows:
        post = stored_post_row(row[2:])
        yield (post, row[0]) if post[3] is not None else (post, *row[:2])
