"""Work between batches, in short steps: dropping what is too old, and clearing what deletes leave on disk."""

import sqlite3

from rosewire_gateway.store.erasure import INDEXED_COLUMNS, unindex

SEARCH_INDEXES = ("post_index", "event_index")
# Larger steps finish sooner, and hold up the next batch for longer.
_EXPIRED_POSTS = 5000
_EXPIRED_EVENTS = 200
_MERGED_PAGES = 250
_EVENT_TABLES = ("detail_rows", "log", "developments", "volumes", "deliveries", "quotes", "word_checks")


def expire_posts(db: sqlite3.Connection, before_s: int) -> bool:
    """Drops some of the posts stored before that time, and says whether none is left.

    Posts are numbered in the order they were stored, and no number is used twice.
    """
    expired = []
    for row in db.execute(
        f"""SELECT stored_s, {INDEXED_COLUMNS} FROM posts CROSS JOIN events ON events.number = event
        ORDER BY posts.number LIMIT {_EXPIRED_POSTS}"""
    ):
        if row[0] >= before_s:
            break
        expired.append(row[1:])
    if expired:
        unindex(db, [post for post in expired if isinstance(post[-1], str)])
        db.execute("DELETE FROM posts WHERE number <= ?", (expired[-1][0],))
        db.execute("DELETE FROM post_references WHERE post <= ?", (expired[-1][0],))
        db.execute("REPLACE INTO facts VALUES ('expired_until', ?)", (expired[-1][0],))
    return len(expired) < _EXPIRED_POSTS


def expire_events(db: sqlite3.Connection, before_s: int) -> bool:
    """Drops some of the events untouched since that time, and says whether none is left.

    A merged event lasts as long as its survivor.
    """
    survivors = db.execute(
        """SELECT survivor FROM events GROUP BY survivor HAVING max(touched_s) < ?
        AND NOT max(EXISTS (SELECT 1 FROM posts WHERE event = events.number)) LIMIT ?""",
        (before_s, _EXPIRED_EVENTS),
    ).fetchall()
    members = "(SELECT number FROM events WHERE survivor = ?)"
    # First, as the index reads what to forget from the details.
    db.executemany(f"DELETE FROM event_index WHERE rowid IN {members}", survivors)
    for table in _EVENT_TABLES:
        db.executemany(f"DELETE FROM {table} WHERE event IN {members}", survivors)
    db.executemany("DELETE FROM events WHERE survivor = ?", survivors)
    return len(survivors) < _EXPIRED_EVENTS


def expire_notices(db: sqlite3.Connection, before_s: int) -> None:
    """Drops the notices stored before that time, except while a stored event could quote their posts again."""
    db.execute(
        "DELETE FROM notices WHERE stored_s < ? AND mark NOT IN (SELECT mark FROM quotes)", (before_s,)
    )


def rewrite_indexes(db: sqlite3.Connection, begin: bool) -> bool:
    """Takes one step of merging each search index into one piece, which drops deleted entries. True once it is done.

    A negative count begins such a merge, a positive one carries it on, and under two changes mean it is over.
    """
    is_done = True
    for index in SEARCH_INDEXES:
        merge = f"INSERT INTO {index} ({index}, rank) VALUES ('merge', ?)"
        db.execute(merge, (-_MERGED_PAGES if begin else _MERGED_PAGES,))
        # Asked again, since each batch brings a small piece that would always count as work left.
        before = db.total_changes
        db.execute(merge, (_MERGED_PAGES,))
        is_done &= db.total_changes - before < 2
    return is_done
