"""Which event each post joined, kept in memory, so that a search need not read the row of every post that matches."""

import json
import sqlite3

import numpy as np

from rosewire_shared.kernels.compiled import Array

# Posts that are read together. More make a store's first searches slower, and the later ones quick sooner.
_BLOCK = 256
# What has been read is kept even if the query then runs out of time.
_BLOCKS_AT_ONCE = 1024


def numbers_in(listed: str | None) -> Array:
    """Reads what `group_concat` made of integers, which is several times quicker than fetching them as rows."""
    return np.fromstring(listed or "", np.int64, sep=",")


class PostEvents:
    """Remembers four bytes a post. Nothing goes stale: a post keeps its event, and its number is never used again.

    Threads share it without a lock. A race can only lose what the next search reads again.
    """

    def __init__(self) -> None:
        # A post's number, and the events from that post on, with 0 for those not read yet.
        self._known: tuple[int, Array] = (0, np.zeros(0, np.int32))

    def of(self, db: sqlite3.Connection, posts: Array) -> Array:
        """Gives the events that these stored posts joined, whatever those have merged into since."""
        first, events = self._covering(db)
        blocks = np.unique(posts[events[posts - first] == 0] // _BLOCK) * _BLOCK
        for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
            [(numbers, joined)] = db.execute(
                f"""SELECT group_concat(number), group_concat(event) FROM json_each(?)
                CROSS JOIN posts ON number >= value AND number < value + {_BLOCK}""",
                (json.dumps(blocks[start : start + _BLOCKS_AT_ONCE].tolist()),),
            )
            events[numbers_in(numbers) - first] = numbers_in(joined)
        found: Array = events[posts - first]
        return found

    def _covering(self, db: sqlite3.Connection) -> tuple[int, Array]:
        """Gives what is known, moved if need be to an array with a place for each stored post."""
        [(low, high)] = db.execute(
            "SELECT (SELECT ifnull(min(number), 0) FROM posts), (SELECT ifnull(max(number), 0) FROM posts)"
        )
        first, events = self._known
        if first <= low and high < first + len(events):
            return first, events
        moved = np.zeros(2 * (high - low + 1), np.int32)
        if first <= low:
            kept = events[low - first :]
            moved[: len(kept)] = kept
        self._known = low, moved
        return low, moved
