"""Reading a database, from any number of threads."""

import queue
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from rosewire_gateway.queries.filters import add_functions
from rosewire_gateway.queries.post_events import PostEvents
from rosewire_gateway.queries.thesaurus import Thesaurus, load_thesaurus
from rosewire_gateway.store.schema import DATABASE_NAME, connect, remembered_analysis
from rosewire_gateway.store.upgrades import VERSION, copy_upgraded, version_of
from rosewire_shared.closable import Closable
from rosewire_shared.text.analyser import Analyser, Analysis
from rosewire_shared.text.words import Words

# No query runs longer, whatever its deadline: an open read keeps deleted text in the log.
MAX_QUERY_S = 10.0
_CONNECTIONS = 8
# SQLite instructions between looks at the clock: a few milliseconds.
_DEADLINE_STRIDE = 200_000
_MAPPED_BYTES = 1 << 31


class Store(Closable):
    """Reads a live or finished database. Each query is a function of a `StoreReading` and a request:

    with Store(path) as store, store.reading() as reading:
        page = list_events(reading, ListEventsRequest())

    An earlier release's database is read from an upgraded copy, and left as it is.
    `knowledge` is the setting of that name, whose word vectors serve searches by meaning.
    """

    def __init__(self, path: Path, knowledge: Path | None = None) -> None:
        self.knowledge = knowledge
        self._idle: queue.LifoQueue[sqlite3.Connection] = queue.LifoQueue()
        self.is_copy = version_of(path) < VERSION
        with ExitStack() as scratch:
            if self.is_copy:
                # Open connections outlast the copy's name, so not even a killed process leaves it behind.
                folder = scratch.enter_context(
                    TemporaryDirectory(prefix="rosewire-", ignore_cleanup_errors=True)
                )
                copy_upgraded(path, path := Path(folder, DATABASE_NAME))
            # All opened now, so that they show one file even if another takes its name.
            self._connections = [connect(path, "ro") for _ in range(_CONNECTIONS)]
            for db in self._connections:
                db.executescript(f"PRAGMA mmap_size = {_MAPPED_BYTES}; PRAGMA temp_store = MEMORY;")
                add_functions(db)
                facts = dict(db.execute("SELECT name, value FROM facts"))
                self._idle.put(db)
        self.origin: str = facts.get("origin", "")
        self.identity: int = facts.get("identity", zlib.crc32(self.origin.encode()))
        self.is_live = "identity" in facts
        self.post_events = PostEvents()
        detection = remembered_analysis(self._connections[0])
        self._analyser = Analyser(detection.dictionary, detection.stop_words)
        self._analyser_lock = threading.Lock()

    @contextmanager
    def reading(self, timeout_s: float = MAX_QUERY_S) -> Iterator["StoreReading"]:
        """Opens one consistent moment of the database. Raises TimeoutError once the time is up."""
        timeout_s = min(timeout_s, MAX_QUERY_S)
        deadline = time.monotonic() + timeout_s
        try:
            db = self._idle.get(timeout=max(timeout_s, 0))
        except queue.Empty:
            raise TimeoutError("the store was busy until the deadline") from None
        try:
            db.execute("BEGIN")
            db.set_progress_handler(lambda: time.monotonic() > deadline, _DEADLINE_STRIDE)
            yield StoreReading(db, self)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                raise TimeoutError("the query ran past its deadline") from error
            raise
        finally:
            db.set_progress_handler(None, 0)
            db.rollback()
            self._idle.put(db)

    @property
    def thesaurus(self) -> Thesaurus:
        return load_thesaurus(self.knowledge)

    def analyse(self, text: str) -> Analysis:
        with self._analyser_lock:
            return self._analyser.analyse([text])

    def words_of(self, texts: Sequence[str]) -> Words:
        with self._analyser_lock:
            return self._analyser.words_of(texts)

    def close(self) -> None:
        """Closes the connections, once the readings in progress have ended."""
        while self._connections:
            self._connections.pop()
            self._idle.get().close()


class Readable(Protocol):
    """Says what a server needs of a store."""

    def reading(self, timeout_s: float = MAX_QUERY_S) -> AbstractContextManager["StoreReading"]: ...


@dataclass(frozen=True)
class StoreReading:
    db: sqlite3.Connection
    store: Store
