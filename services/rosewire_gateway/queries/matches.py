"""Every post and every event that has a query's words."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rosewire_gateway.queries.filters import Condition
from rosewire_gateway.queries.post_events import numbers_in
from rosewire_gateway.queries.store import StoreReading
from rosewire_shared.kernels.compiled import Array

# Having the query among its main words counts for as much as this many matching posts.
_MAIN_WORDS_WORTH = 20


class Match(NamedTuple):
    """Holds an event that a search found. The first three fields rank it."""

    worth: int  # 0 for a match by meaning.
    score: float  # For a match by meaning, how well it fits.
    id: str
    number: int


class Matches:
    """Finds the posts that match an FTS5 expression, however many, and the events that they are now in."""

    def __init__(self, reading: StoreReading, expression: str) -> None:
        self._db, self._expression = reading.db, expression
        self._posts = matching_rows(self._db, "post_index", expression)
        joined = reading.store.post_events.of(reading.db, self._posts)
        lowest = int(joined.min()) if len(joined) else 0
        survivors = np.arange(lowest, joined.max(initial=0) + 1)
        [(merged, into)] = self._db.execute(
            """SELECT group_concat(number), group_concat(survivor) FROM json_each(?)
            CROSS JOIN events ON number = value WHERE survivor != number""",
            (json.dumps((np.flatnonzero(np.bincount(joined - lowest)) + lowest).tolist()),),
        )
        survivors[numbers_in(merged) - lowest] = numbers_in(into)
        self._events = survivors[joined - lowest]

    def posts_of(self, event: int) -> Array:
        """Gives the numbers of an event's matching posts, in the order they were stored."""
        posts: Array = self._posts[self._events == event]
        return posts

    def first_posts(self) -> dict[int, int]:
        """Gives the matching post that was stored first, for each event that has one."""
        events, places = np.unique(self._events, return_index=True)
        return dict(zip(events.tolist(), self._posts[places].tolist(), strict=True))

    def ranked(
        self, condition: Condition, after: Sequence[Any] = (), limit: int | None = None
    ) -> list[Match]:
        """Ranks the events that have the words by their matching posts, then by score."""
        events, worths = self._worths()
        found: list[Match] = []
        step = 2 * limit if limit else len(events)
        start = int(np.count_nonzero(worths > after[0])) if after else 0
        # The worthiest go to the filter first, as a page seldom needs the others. Equals go together.
        while start < len(events) and (limit is None or len(found) < limit):
            end = int(np.count_nonzero(worths >= worths[min(start + step, len(events)) - 1]))
            rows = self._db.execute(
                f"""SELECT value, score, events.id, number FROM json_each(?)
                CROSS JOIN events ON number = CAST(key AS INT)
                WHERE {condition.sql} {"AND (value, score, events.id) < (?, ?, ?)" if after else ""}
                ORDER BY value DESC, score DESC, events.id DESC LIMIT ?""",
                (
                    json.dumps(
                        dict(zip(events[start:end].tolist(), worths[start:end].tolist(), strict=True))
                    ),
                    *condition.values,
                    *after,
                    limit - len(found) if limit else -1,
                ),
            )
            found += map(Match._make, rows)
            start, step = end, 4 * step
        return found

    def _worths(self) -> tuple[Array, Array]:
        """Gives the events and their worths, the worthiest first."""
        by_main_words = matching_rows(self._db, "event_index", self._expression)
        votes = np.concatenate([self._events, by_main_words.repeat(_MAIN_WORDS_WORTH)])
        lowest = votes.min() if len(votes) else 0
        worths = np.bincount(votes - lowest)
        events = np.flatnonzero(worths)
        events = events[np.argsort(-worths[events])]
        return events + lowest, worths[events]


def matching_rows(db: sqlite3.Connection, index: str, expression: str) -> Array:
    """Gives the numbers of the posts or events that match an FTS5 expression in this index."""
    [(listed,)] = db.execute(f"SELECT group_concat(rowid) FROM {index} WHERE {index} MATCH ?", (expression,))
    return numbers_in(listed)
