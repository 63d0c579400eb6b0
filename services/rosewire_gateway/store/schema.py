"""The tables, and opening a database that has them."""

import sqlite3
from contextlib import closing
from pathlib import Path

from rosewire_gateway.errors import SetupError
from rosewire_shared.settings.detection import DetectionSettings

DATABASE_NAME = "rosewire.db"
APPLICATION_ID = int.from_bytes(b"Rose")
# Also stands for the way terms are hashed, as the search index holds them.
VERSION = 1

_FREE_SLOT = """
UPDATE slots SET data = zeroblob(length(data)) WHERE number = old.slot;
INSERT INTO free_slots SELECT length(data), number FROM slots WHERE number = old.slot;
"""

TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};

CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- position is the caller's own; head is the offset of the last change.
CREATE TABLE sources (
    number INTEGER PRIMARY KEY, topic TEXT NOT NULL, partition INT NOT NULL, position INT, head INT,
    UNIQUE (topic, partition)
);

-- An event only named so far has version 0. survivor is the end of its chain of merges, or itself.
-- A merge moves no other rows: queries gather them from all events with one survivor.
CREATE TABLE events (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, stream TEXT NOT NULL, survivor INT, touched_s INT,
    version INT NOT NULL DEFAULT 0, status INT, size INT, score REAL, first_ms INT, last_ms INT, change INT
);
CREATE INDEX events_by_survivor ON events (survivor);

-- The bulky fields of the latest version. words and tree are Event messages with that field alone.
CREATE TABLE details (event INTEGER PRIMARY KEY, embedding BLOB, words BLOB, tree BLOB);
CREATE VIRTUAL TABLE event_index USING fts5 (document, tokenize = ascii);

-- Change messages: every announcement and development, and each event's latest version.
CREATE TABLE log (number INTEGER PRIMARY KEY, source INT, offset INT, event INT, slot INT, length INT);
CREATE INDEX log_by_place ON log (source, offset);
CREATE INDEX log_by_event ON log (event);
CREATE TABLE slots (number INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE free_slots (size INT, slot INT, PRIMARY KEY (size, slot)) WITHOUT ROWID;
CREATE TRIGGER change_dropped AFTER DELETE ON log BEGIN {_FREE_SLOT} END;
CREATE TRIGGER change_rewritten AFTER UPDATE OF slot ON log BEGIN {_FREE_SLOT} END;
CREATE VIEW changes AS SELECT log.number, source, offset, event, substr(data, 1, length) AS body
    FROM log CROSS JOIN slots ON slots.number = slot;

CREATE TABLE developments (id TEXT PRIMARY KEY, event INT, time_ms INT, change INT) WITHOUT ROWID;
CREATE INDEX developments_by_event ON developments (event, time_ms, id);

-- A deleted post keeps its row, so that volumes add up to sizes and no row moves (see slots.py).
-- Its author, text and terms become blobs of zeros.
CREATE TABLE posts (
    number INTEGER PRIMARY KEY, event INT, time_ms INT, key INT, untimed INT, stored_s INT,
    id TEXT, author TEXT, text TEXT, terms TEXT
);
CREATE VIRTUAL TABLE post_index USING fts5 (document, tokenize = ascii, content = '', columnsize = 0);
-- So that "nothing left to merge" means that no two pieces of one level are left.
INSERT INTO post_index (post_index, rank) VALUES ('usermerge', 2);
CREATE TABLE volumes (event INTEGER PRIMARY KEY, untimed INT, step_ms INT, first INT, counts BLOB);
-- The EventPosts that have been applied.
CREATE TABLE deliveries (event INT, version INT, PRIMARY KEY (event, version)) WITHOUT ROWID;

CREATE TABLE deletes (post_id TEXT, stream TEXT, stored_s INT, PRIMARY KEY (post_id, stream)) WITHOUT ROWID;
CREATE INDEX deletes_by_age ON deletes (stored_s);
-- The posts that an event's changes have quoted, and its deleted ones, which they yet may.
CREATE TABLE quotes (post_id TEXT, event INT, PRIMARY KEY (post_id, event)) WITHOUT ROWID;
CREATE INDEX quotes_by_event ON quotes (event);
"""

NOT_DELETED = "typeof(text) = 'text'"

# Apart, since building them after a bulk load is quicker than keeping them up.
LATE_INDEXES = """
CREATE INDEX events_by_score ON events (score, id);
CREATE INDEX events_by_size ON events (size, id);
CREATE INDEX events_by_first ON events (first_ms, id);
CREATE INDEX events_by_last ON events (last_ms, id);
CREATE INDEX posts_by_event ON posts (event, time_ms, key);
CREATE INDEX posts_by_id ON posts (id);
"""


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """A connection without implicit transactions, for one thread at a time. `mode` is "ro" or "rwc"."""
    address = f"{path.resolve().as_uri()}?mode={mode}"
    try:
        return sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
    except sqlite3.Error as error:
        raise SetupError(f"cannot open {path}: {error}") from error


def start_draft(path: Path) -> Path:
    """Where to build a database, so that neither a reader nor a restart meets half of one."""
    draft = path.with_name(f"{path.name}.partial")
    draft.unlink(missing_ok=True)
    return draft


def put_in_place(draft: Path, path: Path) -> None:
    # SQLite would apply an earlier database's log to this one.
    for suffix in ("-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    draft.replace(path)


def check_format(path: Path) -> None:
    try:
        with closing(connect(path, "ro")) as db:
            application, version = db.execute(
                "SELECT * FROM pragma_application_id, pragma_user_version"
            ).fetchone()
    except sqlite3.Error as error:
        raise SetupError(f"cannot read {path}: {error}") from error
    if application != APPLICATION_ID:
        raise SetupError(f"{path} is not a Rosewire database")
    if version != VERSION:
        raise SetupError(
            f"{path} has format {version}, and this release reads {VERSION}; remove it and build it again"
        )


def remember_analysis(db: sqlite3.Connection, detection: DetectionSettings) -> None:
    """Queries must be cut into terms as the posts were."""
    settings = detection.model_dump_json(include={"dictionary", "stop_words"})
    db.execute("REPLACE INTO facts VALUES ('analysis', ?)", (settings,))
