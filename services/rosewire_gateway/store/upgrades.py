"""The database's version, and the steps that bring an older one up to it.

The version stands for the tables, and for the hashes in them: of terms, and of the marks of notices.
Whoever changes any of those adds a step here. A step uses the definitions in schema.py for as long as they are
those of its version, and then gets a copy.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from rosewire_gateway.errors import SetupError
from rosewire_gateway.store.details import put_details
from rosewire_gateway.store.marks import (
    note_quotes,
    quoted_fields,
    set_mark_index_aside,
    spell_mark,
    spelt_marks,
)
from rosewire_gateway.store.schema import (
    ADDED_EVENT_COLUMNS,
    DETAIL_TABLES,
    NOT_DELETED,
    NOTICE_TABLES,
    REFERENCE_TABLE,
    STORY_TABLES,
    TABLES,
    connect,
)
from rosewire_gateway.store.slots import subject_of
from rosewire_gateway.store.words import ask_for_checks
from rosewire_shared.messages.notices import mark_of
from rosewire_shared.runtime.versions import NewerDataError, upgraded
from rosewire_shared.v1.feeds_pb2 import Deletion
from rosewire_shared.v1.gateway_pb2 import Change

_APPLICATION_ID = int.from_bytes(b"Rose")


def _to_version_2(db: sqlite3.Connection) -> sqlite3.Connection:
    """Upgrades version 1, which had no categories, places, stories or references.

    It also knew notices by post id alone, and kept words outside the slots.
    """
    for column in ADDED_EVENT_COLUMNS:
        db.execute(f"ALTER TABLE events ADD COLUMN {column}")
    _run(
        db,
        f"""{STORY_TABLES}{REFERENCE_TABLE} INSERT INTO stories (number) SELECT DISTINCT survivor FROM events;
        UPDATE events SET story = survivor, parent = nullif(survivor, number);""",
    )
    _run(
        db,
        f"""ALTER TABLE quotes RENAME TO old_quotes; DROP INDEX quotes_by_event; {NOTICE_TABLES}
        ALTER TABLE details RENAME TO old_details; ALTER TABLE event_index RENAME TO old_index; {DETAIL_TABLES}""",
    )

    def id_mark(stream: str, id_in_hex: str) -> str:
        return spell_mark(mark_of(Deletion(stream=stream, id=bytes.fromhex(id_in_hex).decode())))

    db.create_function("id_mark", 2, id_mark)
    db.execute("INSERT OR IGNORE INTO notices SELECT id_mark(stream, post_id), stored_s FROM deletes")
    db.execute(
        """INSERT OR IGNORE INTO quotes
        SELECT id_mark(stream, post_id), event FROM old_quotes JOIN events ON number = event"""
    )
    for event, body in db.execute("SELECT event, body FROM changes"):
        quoted = quoted_fields(subject_of(Change.FromString(body)))
        note_quotes(db, [(mark, event) for post in quoted for mark in spelt_marks(post)])
    for event, embedding, words, tree, document in db.execute(
        "SELECT event, embedding, words, tree, document FROM old_details JOIN old_index ON old_index.rowid = event"
    ):
        put_details(db, event, embedding, (words, tree, document.encode()))
    _run(
        db,
        """DROP TABLE deletes; DROP TABLE old_quotes; DROP TABLE old_details; DROP TABLE old_index;
        INSERT INTO event_index (event_index) VALUES ('rebuild');""",
    )
    bereft = db.execute(f"SELECT DISTINCT event FROM posts WHERE NOT {NOT_DELETED}")
    ask_for_checks(db, [event for (event,) in bereft], (), now_s=0)
    set_mark_index_aside(db)
    return db


_STEPS = (_to_version_2,)
VERSION = len(_STEPS) + 1
NEW_DATABASE = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {VERSION}; {TABLES}"


def version_of(path: Path) -> int:
    """Reads a database's version. Raises SetupError for a file that this release can neither read nor upgrade."""
    try:
        with closing(connect(path, "peek")) as db:
            [(application, version)] = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
    except sqlite3.Error as error:
        raise SetupError(f"cannot read {path}: {error}") from error
    if application != _APPLICATION_ID or version < 1:
        raise SetupError(f"{path} is not a Rosewire database")
    try:
        upgraded(str(path), None, version, [lambda _: None] * len(_STEPS))
    except NewerDataError as error:
        raise SetupError(str(error)) from error
    return int(version)


def upgrade(db: sqlite3.Connection, path: Path) -> None:
    """Upgrades a database in one transaction, so that an interrupted upgrade leaves the database as it was."""
    try:
        with db:
            db.execute("BEGIN IMMEDIATE")
            [(version,)] = db.execute("PRAGMA user_version")
            upgraded(str(path), db, version, _STEPS).execute(f"PRAGMA user_version = {VERSION}")
    except sqlite3.Error as error:
        raise SetupError(f"cannot upgrade {path}, which is as it was: {error}") from error


def copy_upgraded(path: Path, copy: Path) -> None:
    """Makes an upgraded copy of a database for a reader, which must leave the original alone."""
    try:
        with closing(connect(path, "peek")) as original, closing(connect(copy, "rwc")) as db:
            original.backup(db)
            db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
            upgrade(db, path)
    except sqlite3.Error as error:
        raise SetupError(
            f"{path} is from an earlier release, and cannot be copied to {copy}: {error}"
        ) from error


def _run(db: sqlite3.Connection, script: str) -> None:
    """Runs a script like `executescript`, which would first commit the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
