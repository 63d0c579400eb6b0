"""Reading a database, from any number of threads."""

import queue
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rosewire_gateway.store.schema import check_format, connect
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.text.analyser import Analyser, Analysis

# No query runs longer, whatever its deadline: an open read keeps deleted text in the log.
MAX_QUERY_S = 10.0
_CONNECTIONS = 8
# SQLite instructions between looks at the clock: a few milliseconds.
_DEADLINE_STRIDE = 200_000
_MAPPED_BYTES = 1 << 31


class Store:
    """A read-only view of a live or finished database. Each query is a function of a `Reading` and a request:

    with Store(path) as store, store.reading() as reading:
        page = list_events(reading, ListEventsRequest())
    """

    def __init__(self, path: Path) -> None:
        check_format(path)
        # All opened now, so that they show one file even if another takes its name.
        self._connections = [connect(path, "ro") for _ in range(_CONNECTIONS)]
        self._idle: queue.LifoQueue[sqlite3.Connection] = queue.LifoQueue()
        for db in self._connections:
            db.executescript(f"PRAGMA mmap_size = {_MAPPED_BYTES}; PRAGMA temp_store = MEMORY;")
            facts = dict(db.execute("SELECT name, value FROM facts"))
            self._idle.put(db)
        self.identity: int = facts.get("identity", 0)
        self.is_live = "identity" in facts
        detection = DetectionSettings.model_validate_json(facts.get("analysis", "{}"))
        self._analyser = Analyser(detection.dictionary, detection.stop_words)
        self._analyser_lock = threading.Lock()

    @contextmanager
    def reading(self, timeout_s: float = MAX_QUERY_S) -> Iterator["Reading"]:
        """One consistent moment of the database. Raises TimeoutError once the time is up."""
        timeout_s = min(timeout_s, MAX_QUERY_S)
        deadline = time.monotonic() + timeout_s
        try:
            db = self._idle.get(timeout=max(timeout_s, 0))
        except queue.Empty:
            raise TimeoutError("the store was busy until the deadline") from None
        try:
            db.execute("BEGIN")
            db.set_progress_handler(lambda: time.monotonic() > deadline, _DEADLINE_STRIDE)
            yield Reading(db, self)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                raise TimeoutError("the query ran past its deadline") from error
            raise
        finally:
            db.set_progress_handler(None, 0)
            db.rollback()
            self._idle.put(db)

    def analyse(self, text: str) -> Analysis:
        with self._analyser_lock:
            return self._analyser.analyse([text])

    def close(self) -> None:
        """Waits for the readings in progress."""
        while self._connections:
            self._connections.pop()
            self._idle.get().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Reading:
    db: sqlite3.Connection
    store: Store
