"""Spells the id that a post refers to as the reader spells that post's own id."""

import math
import re
from collections.abc import Sequence
from typing import Any

from rosewire_shared.records.ids import bare_id
from rosewire_shared.records.references import checked_id
from rosewire_shared.records.sites import tweet_at
from rosewire_shared.records.values import ROUNDED_ID, known_ids, string

# What programs write for a post that refers to none.
_NOTHING = frozenset(
    {"", "0", "-1", "-1.0", "-", "none", "null", "nan", "nat", "na", "n/a", "<na>", "\\n", "false", "true"}
)
_REDDIT_KINDS = ("t1_", "t3_")  # A comment and a submission.
_INNER_NAMES = ("id_str", "id", "uri")
_EXACT_FLOATS = 2**53
# A number with fewer digits than this, as in 4.81E+15, could stand for any of a great many posts.
_WRITTEN_FLOAT = re.compile(r"\d\.\d{11,}[eE]\+\d\d")
# How far back the post behind a rounded id is looked for, at about 200 bytes an id. Up to twice as many are held.
RECENT_LONG_IDS = 100_000


class ParentIds:
    """Reads one source's columns of ids that posts refer to.

    pandas makes floats of such a column, since it has gaps, and so loses the last digits of long ids. Once a
    source has had one, its posts' ids are remembered by what they would be rounded to.
    """

    def __init__(self) -> None:
        self.has_rounded = False  # Whether the posts read so far could sway how another is read.
        self._newer: dict[str, str] = {}
        self._older: dict[str, str] = {}

    def read(self, columns: Sequence[Sequence[Any]], ids: Sequence[str]) -> list[Sequence[str]]:
        """Reads some columns of the posts that have these ids. An empty column stays empty."""
        spelt: list[Any] = [list(map(_spelling, column, ids)) for column in columns]
        self.has_rounded = self.has_rounded or any(float in set(map(type, column)) for column in spelt)
        if not self.has_rounded:
            return spelt
        self._remember(ids)
        return [list(map(self._unrounded, column, ids)) for column in spelt]

    def _remember(self, ids: Sequence[str]) -> None:
        if len(self._newer) >= RECENT_LONG_IDS:
            self._older, self._newer = self._newer, {}
        for post_id in ids:
            given = known_ids(post_id)[-1]
            if given.isdecimal() or _WRITTEN_FLOAT.fullmatch(given):
                self._newer.setdefault(string(float(given)), post_id)

    def _unrounded(self, value: str | float, own_id: str) -> str:
        if isinstance(value, str):
            return value
        rounded = string(value)
        # The last bits of X's ids are often zeros, so the float is often the id itself.
        post_id = self._newer.get(rounded) or self._older.get(rounded) or str(int(value))
        return "" if post_id == own_id else checked_id(post_id)


def _spelling(value: Any, own_id: str) -> str | float:
    """Gives the id that a value means, "" if it means none, or a float if the id has lost its last digits."""
    if value is None:
        return ""
    if not isinstance(value, str):
        if isinstance(value, float) and abs(value) >= _EXACT_FLOATS:
            return value if 0 < value < math.inf else ""
        if isinstance(value, dict):
            value = next(filter(None, (string(value.get(name)) for name in _INNER_NAMES)), "")
        value = string(value)
    if value and not value.isdecimal():
        value = bare_id(string(value).strip())
        if _WRITTEN_FLOAT.fullmatch(value):
            return float(value)
        value = _plain_id(value, own_id)
    return "" if value in ("0", own_id) else checked_id(value)


def _plain_id(text: str, own_id: str) -> str:
    # Some collectors write a list of accounts under `reply_to`.
    if text.lower() in _NOTHING or text.startswith(("[", "{")) or ROUNDED_ID.fullmatch(text):
        return ""
    if text.startswith(_REDDIT_KINDS) and not own_id.startswith(_REDDIT_KINDS):
        return text[len("t1_") :]
    return (own_id.isdecimal() and tweet_at(text)) or text
