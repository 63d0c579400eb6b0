"""Which delete notices concern an event, long after it has let go of the posts themselves."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rosewire_clusterer.singles import Single
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.kernels.recent_keys import Keys, among
from rosewire_shared.messages.notices import marks_on, wording_mark
from rosewire_shared.runtime.snapshot import State, typed

# A mark on one of the event's posts, and the mark that reposts of that post bear.
POST_MARK = np.dtype([("mark", "<u8"), ("wording", "<u8")])
# At 16 bytes each. A larger event keeps those of its first posts, which are the most reposted, and gets every notice.
_MOST_MARKS = 32_768


class Concern(NamedTuple):
    marks: list[int]
    wordings: Keys  # Of the posts that they withdraw.


class Register:
    """It holds hashes alone."""

    def __init__(self) -> None:
        self._sorted = np.zeros(0, POST_MARK)
        self._marks = self._sorted["mark"].copy()
        self._recent = array("Q")  # Pairs, which are sorted in when a notice comes.
        self._is_whole = True

    def add(self, stream: str, posts: Sequence[Single]) -> None:
        if posts and self._has_room():
            pairs: list[int] = []
            for post in posts:
                wording = wording_mark(stream, post.text)
                for mark in marks_on(stream, post.id, post.text, post.author):
                    pairs += mark, wording
            self._recent.fromlist(pairs)

    def absorb(self, other: "Register") -> None:
        if self._has_room():
            self._recent.frombytes(other._entries().tobytes())
        self._is_whole &= other._is_whole

    def _has_room(self) -> bool:
        has_room = len(self._sorted) + len(self._recent) // 2 < _MOST_MARKS
        self._is_whole &= has_room
        return has_room

    def _entries(self) -> Array:
        if self._recent:
            entries = np.frombuffer(self._sorted.tobytes() + self._recent.tobytes(), POST_MARK)
            self._sorted, self._recent = entries.take(entries["mark"].argsort(kind="stable")), array("Q")
            self._marks = self._sorted["mark"].copy()
        return self._sorted

    def concern(self, marks: Keys) -> Concern | None:
        """Those of these marks that the event's posts may bear, if there are any."""
        entries = self._entries()
        borne = marks[among(self._marks, marks)]
        if self._is_whole and not len(borne):
            return None
        wordings = entries["wording"][np.isin(self._marks, borne)] if len(borne) else borne
        return Concern((borne if self._is_whole else marks).tolist(), wordings)

    def state(self) -> State:
        return {"marks": self._entries(), "is_whole": self._is_whole}

    def restore(self, state: State) -> None:
        self._recent.frombytes(typed(state["marks"], POST_MARK).tobytes())
        self._is_whole = state["is_whole"]
