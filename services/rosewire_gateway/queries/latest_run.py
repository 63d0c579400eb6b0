"""Reading whichever run lies at a path now."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rosewire_gateway.queries.store import MAX_QUERY_S, Store, StoreReading
from rosewire_shared.closable import Closable


class LatestRun(Closable):
    """Reads a `Store`, and opens it again once its file has been replaced. `check` is called before each opening.

    While the new file cannot be opened, each reading raises SetupError. While there is none, the last run stays.
    """

    def __init__(self, path: Path, check: Callable[[], None], knowledge: Path | None = None) -> None:
        self._path, self._check, self._knowledge = path, check, knowledge
        self._turn = threading.Lock()
        self._stamp, self._store = self._open()

    @contextmanager
    def reading(self, timeout_s: float = MAX_QUERY_S) -> Iterator[StoreReading]:
        with ExitStack() as opened:
            with self._turn:
                if self._is_outdated():
                    earlier = self._store
                    self._stamp, self._store = self._open()
                    earlier.close()
                reading = opened.enter_context(self._store.reading(timeout_s))
            yield reading

    def close(self) -> None:
        self._store.close()

    def _open(self) -> tuple[tuple[int, ...], Store]:
        # Taken first, so that a file which is replaced meanwhile is opened once more.
        stamp = self._read_stamp()
        self._check()
        return stamp, Store(self._path, self._knowledge)

    def _is_outdated(self) -> bool:
        stamp = self._read_stamp()
        # A live store changes all the time, and its readers follow by themselves.
        compared = 1 if self._store.is_live and not self._store.is_copy else None
        return bool(stamp) and stamp[:compared] != self._stamp[:compared]

    def _read_stamp(self) -> tuple[int, ...]:
        """Gives the file's number, time and size, or nothing if there is no file."""
        try:
            found = self._path.stat()
        except OSError:
            return ()
        return found.st_ino, found.st_mtime_ns, found.st_size
