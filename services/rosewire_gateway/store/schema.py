"""The tables, and opening a database that has them. A change to the tables needs a step in upgrades.py."""

import os
import sqlite3
from pathlib import Path
from typing import Literal

from rosewire_gateway.errors import SetupError
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import Event

DATABASE_NAME = "rosewire.db"

_FREE_SLOT = """
UPDATE slots SET data = zeroblob(length(data)) WHERE number = old.slot;
INSERT INTO free_slots SELECT length(data), number FROM slots WHERE number = old.slot;
"""

DETAIL_TABLES = f"""
-- The bulky fields of the latest version. The slot holds the words, the tree and the document, in that order.
-- words and tree are Event messages with that field alone, and document is what the index was given.
CREATE TABLE detail_rows (
    event INTEGER PRIMARY KEY, embedding BLOB, slot INT, words_length INT, tree_length INT, document_length INT
);
CREATE TRIGGER details_dropped AFTER DELETE ON detail_rows BEGIN {_FREE_SLOT} END;
CREATE VIEW details AS SELECT event, embedding,
    (SELECT substr(data, 1, words_length) FROM slots WHERE number = slot) AS words,
    (SELECT substr(data, 1 + words_length, tree_length) FROM slots WHERE number = slot) AS tree,
    (SELECT CAST(substr(data, 1 + words_length + tree_length, document_length) AS TEXT)
        FROM slots WHERE number = slot) AS document
    FROM detail_rows;
CREATE VIRTUAL TABLE event_index USING fts5 (
    document, tokenize = ascii, content = details, content_rowid = event
);
INSERT INTO event_index (event_index, rank) VALUES ('usermerge', 2);
"""

NOTICE_TABLES = """
-- A mark is in hexadecimal. Being a hash, it keeps nothing of the id, author or wording that it stands for.
CREATE TABLE notices (mark TEXT PRIMARY KEY, stored_s INT) WITHOUT ROWID;
CREATE INDEX notices_by_age ON notices (stored_s);
-- The marks on the posts that an event's changes have quoted, and on its deleted ones, which they yet may.
CREATE TABLE quotes (mark TEXT, event INT, PRIMARY KEY (mark, event)) WITHOUT ROWID;
CREATE INDEX quotes_by_event ON quotes (event);
-- The marks on each post that is not deleted. Unlike a table, it takes them without writing all over the file.
CREATE VIRTUAL TABLE mark_index USING fts5 (
    marks, tokenize = ascii, content = '', columnsize = 0, detail = none
);
-- The events that have lost a post. due_s is since when their words have been waiting for a check, if they are.
-- findings is what the last check learnt (see words.py).
CREATE TABLE word_checks (event INTEGER PRIMARY KEY, due_s INT, findings BLOB);
CREATE INDEX word_checks_due ON word_checks (due_s) WHERE due_s NOT NULL;
"""

STANDING = (Event.NEW, Event.UPDATED, Event.ENDED)
# A story adds up its events' scores in whole steps, so that the sum does not depend on the order of arrival.
SCORE_STEPS = 1_000_000

# languages has a space on each side of each code. stories.py explains story and parent.
ADDED_EVENT_COLUMNS = (
    f"category INT NOT NULL DEFAULT {Event.OTHER}",
    *("country TEXT", "lat REAL", "lon REAL", "languages TEXT", "story INT", "parent INT"),
)


def _shares(row: str, sign: str) -> str:
    """Builds the statements that add an event's row to its story's sums, or take it off them."""
    steps = f"CAST(round(max(min({row}.score, 1e9), -1e9) * {SCORE_STEPS}) AS INT)"
    return f"""
    UPDATE stories SET members = members {sign} 1,
        event_count = event_count {sign} iif({row}.status IN {STANDING}, 1, 0),
        size = size {sign} iif({row}.status IN {STANDING}, {row}.size, 0),
        score = score {sign} iif({row}.status IN {STANDING}, {steps}, 0)
    WHERE number = {row}.story;"""


_OF_STORY = f"FROM events WHERE story = stories.number AND status IN {STANDING}"
_BEST_FIRST = "ORDER BY events.score DESC, events.id DESC LIMIT 1"
# Each of these is one step in an index, however many events the story has.
_REFRESH_STORIES = f"""UPDATE stories SET
    id = ifnull((SELECT id {_OF_STORY} AND parent IS NULL), (SELECT id {_OF_STORY} {_BEST_FIRST})),
    first_ms = (SELECT min(first_ms) {_OF_STORY}), last_ms = (SELECT max(last_ms) {_OF_STORY})"""
_DROP_EMPTY_STORY = "DELETE FROM stories WHERE number = old.story AND members = 0;"

STORY_TABLES = f"""
-- members counts all the rows of events that are in the story. The rest is of its standing events alone.
-- id is the lead's, or NULL while no event stands. score is in SCORE_STEPS.
CREATE TABLE stories (
    number INTEGER PRIMARY KEY, members INT DEFAULT 0, id TEXT,
    event_count INT DEFAULT 0, size INT DEFAULT 0, score INT DEFAULT 0, first_ms INT, last_ms INT
);
CREATE INDEX stories_by_score ON stories (score, id);
CREATE INDEX stories_by_size ON stories (size, id);
CREATE INDEX stories_by_first ON stories (first_ms, id);
CREATE INDEX stories_by_last ON stories (last_ms, id);
CREATE INDEX events_by_parent ON events (parent) WHERE parent NOT NULL;
CREATE INDEX events_by_story ON events (story, parent);
CREATE INDEX story_events_by_score ON events (story, score, id) WHERE status IN {STANDING};
CREATE INDEX story_events_by_first ON events (story, first_ms, id) WHERE status IN {STANDING};
CREATE INDEX story_events_by_last ON events (story, last_ms, id) WHERE status IN {STANDING};
CREATE TRIGGER member_changed AFTER UPDATE OF story, parent, status, size, score, first_ms, last_ms ON events BEGIN
    {_shares("old", "-")} {_shares("new", "+")} {_DROP_EMPTY_STORY}
    {_REFRESH_STORIES} WHERE number IN (old.story, new.story);
END;
CREATE TRIGGER member_dropped AFTER DELETE ON events BEGIN
    {_shares("old", "-")} {_DROP_EMPTY_STORY} {_REFRESH_STORIES} WHERE number = old.story;
    UPDATE events SET parent = 0 WHERE parent = old.number;
    DELETE FROM claims WHERE former = old.number OR event = old.number;
END;
-- Each former lead that an event has listed, with the last version that did so and that version's time.
CREATE TABLE claims (former INT, event INT, version INT, time_ms INT, PRIMARY KEY (former, event)) WITHOUT ROWID;
CREATE INDEX claims_by_event ON claims (event, version);
"""

REFERENCE_TABLE = """
-- The posts that have references, packed as in rosewire_shared.messages.references. A delete leaves zeros.
-- As a column of posts, it would make the rows of an upgraded database grow, and so move, when they are erased.
CREATE TABLE post_references (post INTEGER PRIMARY KEY, packed TEXT);
"""

TABLES = f"""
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
    version INT NOT NULL DEFAULT 0, status INT, size INT, score REAL, first_ms INT, last_ms INT, change INT,
    {", ".join(ADDED_EVENT_COLUMNS)}
);
CREATE INDEX events_by_survivor ON events (survivor);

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
{DETAIL_TABLES}{NOTICE_TABLES}{STORY_TABLES}{REFERENCE_TABLE}"""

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


def connect(path: Path, mode: Literal["rwc", "ro", "peek"]) -> sqlite3.Connection:
    """Opens a connection without implicit transactions, for one thread at a time.

    A reader of a live store makes files beside it, in case a writer comes. "peek" is for a short read that makes none.
    """
    path = path.resolve()
    address = f"{path.as_uri()}?mode={'rwc' if mode == 'rwc' else 'ro'}"
    is_sealed = mode == "peek" or (mode == "ro" and not os.access(path.parent, os.W_OK))
    if is_sealed and not path.with_name(f"{path.name}-wal").exists():
        address += "&immutable=1"
    try:
        return sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
    except sqlite3.Error as error:
        raise SetupError(f"cannot open {path}: {error}") from error


def start_draft(path: Path) -> Path:
    """Says where to build a database, so that neither a reader nor a restart meets half of one."""
    draft = path.with_name(f"{path.name}.partial")
    draft.unlink(missing_ok=True)
    return draft


def put_in_place(draft: Path, path: Path) -> None:
    # SQLite would apply an earlier database's log to this one.
    for suffix in ("-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    draft.replace(path)


def remember_analysis(db: sqlite3.Connection, detection: DetectionSettings) -> None:
    """Stores the settings of the analysis, as queries must be cut into terms as the posts were."""
    settings = detection.model_dump_json(include={"dictionary", "stop_words"})
    db.execute("REPLACE INTO facts VALUES ('analysis', ?)", (settings,))


def remembered_analysis(db: sqlite3.Connection) -> DetectionSettings:
    [(settings,)] = db.execute("SELECT ifnull((SELECT value FROM facts WHERE name = 'analysis'), '{}')")
    return DetectionSettings.model_validate_json(settings)


def remember_origin(db: sqlite3.Connection, origin: str) -> None:
    """Stores the name of the logs that were read. Offsets mean the same in two databases only if this name does."""
    db.execute("REPLACE INTO facts VALUES ('origin', ?)", (origin,))
