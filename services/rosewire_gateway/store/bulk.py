"""The writer of a finished run's database."""

import math
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Self, cast

from xxhash import xxh3_64

from rosewire_gateway.store.batch import Batch
from rosewire_gateway.store.erasure import Eraser
from rosewire_gateway.store.marks import build_mark_index, set_mark_index_aside
from rosewire_gateway.store.records import Message, PlacedMessage, Source
from rosewire_gateway.store.schema import (
    LATE_INDEXES,
    connect,
    put_in_place,
    remember_analysis,
    remember_origin,
    start_draft,
)
from rosewire_gateway.store.upgrades import NEW_DATABASE
from rosewire_gateway.store.upkeep import SEARCH_INDEXES
from rosewire_gateway.store.words import ask_for_checks, check_words, due_events
from rosewire_shared.messages.notices import mark_of
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import Event, EventPosts
from rosewire_shared.v1.feeds_pb2 import Deletion

_SOURCE = Source("run", 0)
# Larger batches are quicker, and hold more memory.
_BATCH_POSTS = 50_000
_CACHE_KIB = 64 * 1024
_INDEX_BUFFER_BYTES = 32 << 20


class BulkWriter:
    """Writes one self-contained file, which replaces `path` on success and is the same for the same messages.

    with BulkWriter(folder / DATABASE_NAME, settings) as database:
        for message in messages:
            database.add(message)
    """

    def __init__(self, path: Path, detection: DetectionSettings) -> None:
        self._path = path
        self._draft = start_draft(path)
        self._db = connect(self._draft, "rwc")
        self._db.executescript(
            f"""PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF;
            PRAGMA cache_size = -{_CACHE_KIB}; BEGIN; {NEW_DATABASE}
            INSERT INTO post_index (post_index, rank) VALUES ('hashsize', {_INDEX_BUFFER_BYTES}); COMMIT;"""
        )
        remember_analysis(self._db, detection)
        set_mark_index_aside(self._db)  # Only notices need it, and they are taken at the end.
        self._added = self._waiting_posts = 0
        self._posts: list[PlacedMessage] = []
        self._announcements: list[PlacedMessage] = []
        self._updates: dict[str, PlacedMessage] = {}
        self._kept: list[PlacedMessage] = []
        self._noticed: set[int] = set()

    def add(self, message: Message) -> None:
        """Takes one message, which the caller must not change afterwards."""
        record = PlacedMessage(message, _SOURCE, self._added)
        self._added += 1
        if isinstance(message, EventPosts):
            self._posts.append(record)
            self._waiting_posts += len(message.posts.ids)
            if self._waiting_posts >= _BATCH_POSTS:
                self._flush([])
        elif isinstance(message, Deletion):
            self._noticed.add(mark_of(message))
        elif isinstance(message, Event) and message.status == Event.UPDATED:
            self._pass_over_update(message)
            self._updates[message.id] = record
        else:
            self._announcements.append(record)
            if isinstance(message, Event) and message.status != Event.NEW:
                self._pass_over_update(message)

    def close(self) -> None:
        self._flush([*self._kept, *self._updates.values()])
        self._db.executescript(LATE_INDEXES)
        if self._noticed or due_events(self._db):
            self._erase()
        self._name_run()
        self._db.close()
        put_in_place(self._draft, self._path)

    def discard(self) -> None:
        """Gives up, and leaves whatever was at `path`."""
        with suppress(sqlite3.Error):
            self._db.close()
        self._draft.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None:
                self.close()
        finally:
            self.discard()

    def _pass_over_update(self, later: Event) -> None:
        """Forgets the event's waiting update, unless it lists a former lead that the later version does not."""
        record = self._updates.pop(later.id, None)
        if record and not set(cast(Event, record.message).former_leads) <= set(later.former_leads):
            self._kept.append(record)

    def _erase(self) -> None:
        """Takes the notices, and leaves nothing in the file of what they withdraw."""
        build_mark_index(self._db, self._noticed)
        self._db.execute("BEGIN")
        eraser = Eraser(self._db, now_s=0)
        eraser.take(self._noticed)
        set_mark_index_aside(self._db)
        ask_for_checks(self._db, eraser.bereft, (), now_s=0)
        check_words(self._db, due_events(self._db), now_s=math.inf, since_s=0)
        for index in SEARCH_INDEXES:
            self._db.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        self._db.execute("COMMIT")
        self._db.execute("VACUUM")

    def _name_run(self) -> None:
        """Names the run by its changes, so that another run's watch cursors and page tokens do not pass for its own."""
        digest = xxh3_64()
        for (body,) in self._db.execute("SELECT body FROM changes"):
            digest.update(body)
        remember_origin(self._db, digest.hexdigest())

    def _flush(self, others: list[PlacedMessage]) -> None:
        records = sorted([*self._posts, *self._announcements, *others], key=lambda record: record.offset)
        self._posts, self._announcements, self._waiting_posts = [], [], 0
        self._db.execute("BEGIN")
        Batch(self._db, now_s=0).write(records)
        self._db.execute("COMMIT")
