"""Dropping the words that an event shows and that, after an erasure, none of its posts has.

An event's versions and its posts come on different topics. So a check waits until the event's posts are all
there, or have stopped coming; otherwise it would drop the words of posts that are still on their way.
"""

import json
import re
import sqlite3
import zlib
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import msgspec

from rosewire_gateway.store.details import read_details, write_details
from rosewire_gateway.store.documents import spell_terms
from rosewire_gateway.store.erasure import ask_for_purge
from rosewire_gateway.store.schema import NOT_DELETED
from rosewire_gateway.store.slots import rewrite_change
from rosewire_gateway.store.volume import count_stored_posts
from rosewire_shared.messages.quotations import drop_words, quoted_posts, title_for
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.v1.gateway_pb2 import Change

# Missing posts are taken for lost once nothing has come of their event for this long. Less may drop good words.
QUIET_S = 300
# In an event that goes on, a check waits at most this long for missing posts. Less may drop words in a catch-up.
_LONGEST_WAIT_S = 3600
_POSTS_AT_ONCE = 128
# Two small Latin, Greek or Cyrillic letters, or two digits, between which no word ends.
_INSIDE_WORD = re.compile(r"[a-z\u00df-\u024f\u0370-\u052f]{2}|[0-9]{2}")
_LISTED = "(SELECT value FROM json_each(?))"
_KIN = f"(SELECT survivor FROM events WHERE number IN {_LISTED})"
_MAKE_DUE = "ON CONFLICT (event) DO UPDATE SET due_s = ifnull(due_s, excluded.due_s)"

# Each word that is shown, with its term where that is known.
Words = dict[str, int | None]


class _Findings(NamedTuple):
    """Holds what spares an event's next check from reading all of its posts."""

    witnesses: frozenset[int] = frozenset()  # The numbers of posts that have the words that stayed.
    dropped: frozenset[int] = frozenset()  # Short hashes of the words that no post had.


def ask_for_checks(
    db: sqlite3.Connection, bereft: Collection[int], renewed: Collection[int], now_s: int
) -> None:
    """Makes a check due for the `bereft` events, with all merged into them.

    A `renewed` event, which has a new version, gets one only if it has lost a post before.
    """
    db.execute(
        f"INSERT INTO word_checks SELECT number, ?, NULL FROM events WHERE survivor IN {_KIN} {_MAKE_DUE}",
        (now_s, json.dumps(list(bereft))),
    )
    db.execute(
        f"""INSERT INTO word_checks SELECT number, ?, NULL FROM events WHERE number IN {_LISTED} AND EXISTS (
            SELECT 1 FROM events AS member CROSS JOIN word_checks ON event = member.number
            WHERE member.survivor = events.survivor
        ) {_MAKE_DUE}""",
        (now_s, json.dumps(list(renewed))),
    )


def due_events(db: sqlite3.Connection) -> list[int]:
    return [number for (number,) in db.execute("SELECT event FROM word_checks WHERE due_s NOT NULL")]


def check_words(db: sqlite3.Connection, events: Collection[int], now_s: float, since_s: float) -> None:
    """Does the due checks of these events, and of those merged with them. Waiting counts from `since_s`."""
    rows = db.execute(
        f"""SELECT events.number, events.survivor, ifnull(last.size, 0), last.touched_s, due_s, findings
        FROM events CROSS JOIN word_checks ON event = events.number
        CROSS JOIN events AS last ON last.number = events.survivor
        WHERE events.survivor IN {_KIN} AND due_s NOT NULL""",
        (json.dumps(list(events)),),
    ).fetchall()
    stored = {survivor: count_stored_posts(db, survivor) for survivor in {row[1] for row in rows}}
    for number, survivor, size, touched_s, due_s, findings in rows:
        deadline_s = min(max(touched_s, since_s) + QUIET_S, max(due_s, since_s) + _LONGEST_WAIT_S)
        if stored[survivor] >= size or now_s >= deadline_s:
            earlier = msgspec.msgpack.decode(findings, type=_Findings) if findings else _Findings()
            found = msgspec.msgpack.encode(_check_event(db, number, survivor, earlier))
            db.execute("REPLACE INTO word_checks VALUES (?, NULL, ?)", (number, found))


def _check_event(db: sqlite3.Connection, number: int, survivor: int, earlier: _Findings) -> _Findings:
    rows = db.execute(
        """SELECT number, body FROM changes WHERE event = ?1
        AND number NOT IN (SELECT change FROM developments WHERE event = ?1) ORDER BY number""",
        (number,),
    )
    versions = {place: Change.FromString(body).event for place, body in rows}
    if not versions:
        return earlier
    latest, details = versions[max(versions)], read_details(db, number)
    words = shown_words([details, *versions.values()])
    strike_off(words, [(0, post.text, "") for each in versions.values() for post in quoted_posts(each)])
    witnesses: set[int] = set()
    for step, posts in enumerate(_standing_posts(db, survivor, earlier.witnesses)):
        witnesses |= strike_off(words, posts)
        dropped = frozenset(zlib.crc32(word.encode()) for word in words)
        # A word that was dropped before can have come back only in the latest posts.
        if not words or (step and dropped <= earlier.dropped):
            break
    if words:
        for place, version in versions.items():
            drop_shown(version, words)
            rewrite_change(db, place, Change(event=version))
        details.keywords.extend(latest.keywords)
        drop_shown(details, words)
        write_details(db, [(number, details)])
        ask_for_purge(db)
    return _Findings(frozenset(witnesses), dropped)


def shown_words(versions: Sequence[Event]) -> Words:
    words: Words = dict.fromkeys(word for each in versions for node in each.tree for word in node.words)
    words |= dict.fromkeys(name for each in versions for name in each.names)
    return words | {word.word: word.term for each in versions for word in (*each.words, *each.keywords)}


def _standing_posts(
    db: sqlite3.Connection, survivor: int, witnesses: Collection[int]
) -> Iterator[list[tuple[int, str, str]]]:
    """Yields posts' numbers, texts and terms, some at a time: the witnesses, then each member's, the latest first."""
    members = "SELECT number FROM events WHERE survivor = ?"
    standing = f"SELECT number, text, terms FROM posts WHERE {NOT_DELETED}"
    yield db.execute(
        f"{standing} AND number IN {_LISTED} AND +event IN ({members})",
        (json.dumps(list(witnesses)), survivor),
    ).fetchall()
    for member in db.execute(f"{members} ORDER BY number != survivor", (survivor,)).fetchall():
        rows = db.execute(f"{standing} AND event = ? ORDER BY time_ms DESC", member)
        while some := rows.fetchmany(_POSTS_AT_ONCE):
            yield some


def strike_off(words: Words, posts: Sequence[tuple[int, str, str]]) -> set[int]:
    """Removes the words that these posts have, as written or by term. Gives a post's number for each."""
    texts, terms = [f"{text.casefold()}\n" for _, text, _ in posts], [f"{own} " for _, _, own in posts]
    (all_texts, text_ends), (all_terms, term_ends) = (
        ("".join(column), list(accumulate(map(len, column)))) for column in (texts, terms)
    )
    found = set()
    for word, term in list(words.items()):
        if (place := _find_whole(word.lstrip("@#").casefold(), all_texts)) >= 0:
            found.add(posts[bisect_right(text_ends, place)][0])
        elif term and (place := all_terms.find(spell_terms([term]))) >= 0:
            found.add(posts[bisect_right(term_ends, place)][0])
        else:
            continue
        del words[word]
    return found


def _find_whole(word: str, text: str) -> int:
    """Gives where the word first stands other than inside a longer one, or -1."""
    place = text.find(word) if word else -1
    while place >= 0 and (
        (place and _INSIDE_WORD.match(text, place - 1)) or _INSIDE_WORD.match(text, place + len(word) - 1)
    ):
        place = text.find(word, place + 1)
    return place


def drop_shown(event: Event, words: Collection[str]) -> None:
    drop_words(event, words)
    event.names[:] = [name for name in event.names if name not in words]
    if not event.posts:
        event.title = title_for(event, "")
