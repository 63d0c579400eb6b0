"""Recognising a post that was delivered before."""

import numpy as np

from rosewire_shared.compiled import Array, kernel
from rosewire_shared.key_table import ABSENT, LOOKAHEAD, expect, lookup, new_table, setdefault, table_of
from rosewire_shared.snapshot import State

GENERATION_POSTS = 1 << 19


class RepeatFilter:
    """Remembers at least the last horizon or the last GENERATION_POSTS posts, whichever is less."""

    def __init__(self, horizon_ms: int) -> None:
        self._horizon_ms = horizon_ms
        self._began_ms = 0
        self._count = 0
        self._current, self._previous = new_table(1), new_table(1)

    def are_new(self, keys: Array, now_ms: int) -> Array:
        if self._count >= GENERATION_POSTS or now_ms - self._began_ms > self._horizon_ms:
            self._previous, self._current = self._current, new_table(max(self._count, len(keys)))
            self._began_ms, self._count = now_ms, 0
        if 2 * (self._count + len(keys)) > len(self._current):
            self._current = table_of(_keys(self._current), 2 * (self._count + len(keys)))
        new = _enter(self._current, self._previous, np.ascontiguousarray(keys), self._count)
        self._count += int(np.count_nonzero(new))
        return new

    def state(self) -> State:
        return {
            "began_ms": self._began_ms,
            "current": _keys(self._current),
            "previous": _keys(self._previous),
        }

    def restore(self, state: State) -> None:
        self._began_ms, self._count = state["began_ms"], len(state["current"])
        self._current = table_of(state["current"], self._count)
        self._previous = table_of(state["previous"], len(state["previous"]))


def _keys(table: Array) -> Array:
    keys: Array = table["key"][table["value"] != 0]
    return keys


@kernel
def _enter(current: Array, previous: Array, keys: Array, count: int) -> Array:
    new = np.zeros(len(keys), np.bool_)
    for index in range(len(keys)):
        coming = keys[min(index + LOOKAHEAD, len(keys) - 1)]
        expect(previous, coming)
        expect(current, coming)
        if lookup(previous, keys[index]) == ABSENT and setdefault(current, keys[index], count) == count:
            new[index] = True
            count += 1
    return new
