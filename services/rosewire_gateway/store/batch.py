"""Turning one batch of records into rows, inside the caller's transaction."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice, repeat

import numpy as np

from rosewire_gateway.store.abbreviations import with_abbreviations
from rosewire_gateway.store.columns import EventColumns
from rosewire_gateway.store.details import write_details
from rosewire_gateway.store.documents import document, spaced_terms
from rosewire_gateway.store.erasure import Eraser, notices_of
from rosewire_gateway.store.marks import (
    PostFields,
    index_marks,
    is_mark_index_whole,
    note_quotes,
    quoted_fields,
    spelt_marks,
)
from rosewire_gateway.store.records import PlacedMessage, Source
from rosewire_gateway.store.slots import put_in_slot, subject_of
from rosewire_gateway.store.stories import claimant_of, claimed_since, note_claim, set_parent, start_story
from rosewire_gateway.store.volume import add_volume
from rosewire_gateway.store.words import ask_for_checks
from rosewire_shared.messages.notices import Notices, mark_of
from rosewire_shared.messages.quotations import scrub
from rosewire_shared.messages.references import read_references
from rosewire_shared.messages.rows import ROW, TOKEN, UNTIMED
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts
from rosewire_shared.v1.feeds_pb2 import Deletion
from rosewire_shared.v1.gateway_pb2 import Change

_ROWS_AT_ONCE = 64
_SET_COLUMNS = ", ".join(f"{name} = ?" for name in EventColumns._fields)


def _insert(db: sqlite3.Connection, table: str, *columns: Sequence[object]) -> None:
    """Inserts these columns with many rows to a statement, which is quicker than one."""
    row = f"({', '.join('?' * len(columns))})"
    values = chain.from_iterable(zip(*columns, strict=True))
    for rows, statements in zip((_ROWS_AT_ONCE, 1), divmod(len(columns[0]), _ROWS_AT_ONCE), strict=True):
        parameters = (tuple(islice(values, rows * len(columns))) for _ in range(statements))
        db.executemany(f"INSERT INTO {table} VALUES {', '.join([row] * rows)}", parameters)


@dataclass(slots=True)
class _EventRow:
    number: int
    version: int = 0
    status: int | None = None
    change: int | None = None


class Batch:
    """Stores one batch of messages. What several would write in turn is gathered, and written at the end of `write`."""

    def __init__(self, db: sqlite3.Connection, now_s: int) -> None:
        self._db = db
        self._now_s = now_s
        self._eraser = Eraser(db, now_s)
        # Of the marks on the posts that this batch quotes, those that withdraw them.
        self._withdrawing: set[str] = set()
        self._notices = Notices()
        self._events: dict[str, _EventRow] = {}
        self._source_numbers: dict[Source, int] = {}
        self._heads: dict[int, int] = {}
        self._quotes: set[tuple[str, int]] = set()
        self._latest: dict[int, Event] = {}
        # The former leads whose last claimant may have changed.
        self._claimed: set[int] = set()

    def write(self, records: Sequence[PlacedMessage]) -> set[int]:
        """Stores the messages, and gives the numbers of the events that they touched."""
        # Notices go first, so that text which came with its own notice is never written.
        self._eraser.take([mark_of(each.message) for each in records if isinstance(each.message, Deletion)])
        self._write_posts([each.message for each in records if isinstance(each.message, EventPosts)])
        if self._eraser.has_notices():
            subjects = [each.message for each in records if isinstance(each.message, Event | Development)]
            quoted = [post for subject in subjects for post in quoted_fields(subject)]
            self._withdrawing = self._eraser.screen(quoted, list(map(spelt_marks, quoted)))
            self._notices = notices_of(self._withdrawing)
        latest: dict[str, int] = {}
        for message, _, _ in records:
            if isinstance(message, Event):
                latest[message.id] = max(message.version, latest.get(message.id, 0))
                self._note_claims(message)
        for message, source, offset in records:
            if isinstance(message, Development):
                self._write_development(message, source, offset)
            elif isinstance(message, Event) and (
                message.version == latest[message.id] or message.status == Event.NEW
            ):
                self._write_event(message, source, offset)
        self._write_gathered()
        return self._eraser.bereft | {row.number for row in self._events.values()}

    def source_number(self, source: Source) -> int:
        if source not in self._source_numbers:
            self._db.execute("INSERT OR IGNORE INTO sources (topic, partition) VALUES (?, ?)", source)
            found = self._db.execute("SELECT number FROM sources WHERE topic = ? AND partition = ?", source)
            self._source_numbers[source] = found.fetchone()[0]
        return self._source_numbers[source]

    def _event(self, event_id: str, stream: str) -> _EventRow:
        """Finds an event's row. The first message to name the event makes it, whichever topic that came on."""
        if event_id not in self._events:
            found = self._db.execute(
                "SELECT number, version, status, change FROM events WHERE id = ?", (event_id,)
            )
            if row := found.fetchone():
                self._db.execute("UPDATE events SET touched_s = ? WHERE number = ?", (self._now_s, row[0]))
            else:
                row = self._db.execute("SELECT ifnull(max(number), 0) + 1 FROM events").fetchone()
                self._db.execute(
                    "INSERT INTO events (number, survivor, id, stream, touched_s) VALUES (?, ?, ?, ?, ?)",
                    (*row, *row, event_id, stream or DEFAULT_STREAM, self._now_s),
                )
                start_story(self._db, row)
            self._events[event_id] = _EventRow(*row)
        return self._events[event_id]

    def _note_claims(self, event: Event) -> None:
        for former_id in event.former_leads:
            former, own = (self._event(each, event.stream).number for each in (former_id, event.id))
            note_claim(self._db, former, own, event.version, event.update_time.ToMilliseconds())
            self._claimed.add(former)

    def _write_change(self, change: Change, event: int, source: Source, offset: int) -> int | None:
        subject = subject_of(change)
        marks = [mark for post in quoted_fields(subject) for mark in spelt_marks(post)]
        self._quotes.update(zip(marks, repeat(event)))
        if not self._withdrawing.isdisjoint(marks):
            scrub(subject, self._notices)
            self._eraser.bereft.add(event)
        number = self.source_number(source)
        self._heads[number] = max(offset, self._heads.get(number, offset))
        return self._db.execute(
            "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?)",
            (number, offset, event, *put_in_slot(self._db, change.SerializeToString())),
        ).lastrowid

    def _write_development(self, development: Development, source: Source, offset: int) -> None:
        if self._db.execute("SELECT 1 FROM developments WHERE id = ?", (development.id,)).fetchone():
            return
        event = self._event(development.event_id, development.stream).number
        change = self._write_change(Change(development=development), event, source, offset)
        # Without times, the order of arrival is the story's order.
        post = development.post
        time_ms = post.time.ToMilliseconds() if post.HasField("time") else offset
        self._db.execute(
            "INSERT INTO developments VALUES (?, ?, ?, ?)", (development.id, event, time_ms, change)
        )

    def _write_event(self, event: Event, source: Source, offset: int) -> None:
        row = self._event(event.id, event.stream)
        if event.version <= row.version:
            return
        summary = Change()
        summary.event.CopyFrom(event)
        for bulky in ("words", "embedding", "tree"):
            summary.event.ClearField(bulky)
        change = self._write_change(summary, row.number, source, offset)
        if row.version and row.status != Event.NEW:
            self._db.execute("DELETE FROM log WHERE number = ?", (row.change,))
        self._claimed.update(claimed_since(self._db, row.number, row.version))
        row.version, row.status, row.change = event.version, event.status, change
        self._latest[row.number] = event
        if event.merged_into:
            self._db.execute(
                """UPDATE events SET survivor = (SELECT survivor FROM events WHERE number = ?)
                WHERE survivor = ?""",
                (self._event(event.merged_into, event.stream).number, row.number),
            )

    def _write_gathered(self) -> None:
        note_quotes(self._db, self._quotes)
        self._db.executemany(
            "UPDATE sources SET head = max(ifnull(head, ?2), ?2) WHERE number = ?1", self._heads.items()
        )
        latest = sorted(self._latest.items())
        self._db.executemany(
            f"UPDATE events SET version = ?, score = ifnull(?, 0), change = ?, {_SET_COLUMNS} WHERE number = ?",
            (
                (event.version, event.score, self._events[event.id].change, *EventColumns.of(event), number)
                for number, event in latest
            ),
        )
        self._write_parents()
        write_details(self._db, latest)
        ask_for_checks(self._db, self._eraser.bereft, self._latest, self._now_s)

    def _write_parents(self) -> None:
        for number, event in self._latest.items():
            claimant = None if event.merged_into else claimant_of(self._db, number)
            named = self._event(event.merged_into or event.story or event.id, event.stream).number
            set_parent(self._db, number, claimant or named)
        for number in sorted(self._claimed - self._latest.keys()):
            [(status,)] = self._db.execute("SELECT status FROM events WHERE number = ?", (number,))
            if status != Event.MERGED:
                set_parent(self._db, number, claimant_of(self._db, number))

    def _first_deliveries(self, messages: Iterable[EventPosts]) -> Iterable[tuple[int, EventPosts]]:
        """Yields the messages whose posts are not stored yet, each with its event's number.

        Inherited posts are passed over: they are stored under the event that they first joined.
        """
        for message in messages:
            if message.posts.ids:
                event = self._event(message.event_id, message.stream).number
                noted = self._db.execute(
                    "INSERT OR IGNORE INTO deliveries VALUES (?, ?)", (event, message.version)
                )
                if noted.rowcount:
                    yield event, message

    def _write_posts(self, messages: list[EventPosts]) -> None:
        events: list[int] = []
        streams: list[str] = []
        ids: list[str] = []
        authors: list[str] = []
        texts: list[str] = []
        references: list[str] = []
        times_ms: list[int] = []
        packed_rows, packed_tokens = bytearray(), bytearray()
        times_by_event: defaultdict[int, list[int]] = defaultdict(list)
        for event, message in self._first_deliveries(messages):
            posts, times = message.posts, message.posts.times_ms[:]
            events += [event] * len(times)
            streams += [message.stream or DEFAULT_STREAM] * len(times)
            ids += posts.ids[:]
            authors += posts.authors[:]
            texts += posts.texts[:]
            references += read_references(posts)
            times_ms += times
            times_by_event[event] += times
            packed_rows += posts.rows
            packed_tokens += posts.tokens
        if not ids:
            return
        rows = np.frombuffer(packed_rows, ROW)
        untimed = (rows["flags"] & UNTIMED).tolist()
        terms = spaced_terms(texts, np.frombuffer(packed_tokens, TOKEN), rows["tokens"])
        terms = with_abbreviations(terms, texts)
        [(first,)] = self._db.execute(
            """SELECT coalesce(max(number), (SELECT value FROM facts WHERE name = 'expired_until'), 0) + 1
            FROM posts"""
        )
        numbers = range(first, first + len(ids))
        shown: list[str | None] = list(texts)
        credited: list[str | None] = list(authors)
        # A post that a stage has withdrawn arrives blank.
        gone = {place for place, text in enumerate(texts) if not text} if "" in texts else set()
        if is_mark_index_whole(self._db):
            self._mark_posts(numbers, events, list(zip(streams, ids, texts, authors, strict=True)), gone)
        for place in gone:
            credited[place], shown[place], texts[place], terms[place] = None, None, "", ""
            references[place] = ""
            self._eraser.bereft.add(events[place])

        keys = rows["key"].astype(np.int64).tolist()
        stored_s = [self._now_s] * len(ids)
        _insert(
            self._db, "posts", numbers, events, times_ms, keys, untimed, stored_s, ids, credited, shown, terms
        )
        _insert(self._db, "post_references", [*compress(numbers, references)], [*filter(None, references)])
        # A row at a time, as the index flushes its buffer for each statement of several.
        self._db.executemany(
            "INSERT INTO post_index (rowid, document) VALUES (?, ?)",
            zip(numbers, map(document, terms, texts), strict=True),
        )
        for event, is_untimed in dict(zip(events, untimed, strict=True)).items():
            add_volume(self._db, event, bool(is_untimed), times_by_event[event])

    def _mark_posts(self, numbers: range, events: list[int], posts: list[PostFields], gone: set[int]) -> None:
        """Adds the places of the posts that notices withdraw to `gone`, and indexes the marks on the others."""
        marks = list(map(spelt_marks, posts))
        if self._eraser.has_notices() and (known := self._eraser.screen(posts, marks)):
            for place, own in enumerate(marks):
                for mark in known.intersection(own):
                    gone.add(place)
                    self._quotes.add((mark, events[place]))
        index_marks(self._db, [(numbers[place], own) for place, own in enumerate(marks) if place not in gone])
