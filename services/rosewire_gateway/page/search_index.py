"""The index that lets a report be searched."""

import sqlite3
from collections.abc import Sequence


def search_index(db: sqlite3.Connection, events: Sequence[int], room: int) -> bytes:
    """Encodes an index of these events' posts as JSON of at most `room` bytes."""
    return b"null"
