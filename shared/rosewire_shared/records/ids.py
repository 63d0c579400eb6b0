"""Undoes what spreadsheets and scripts do to ids, and reads the times that some platforms' ids hold.

>>> ids_in(["'211040709124440064'", '="7"', "8.0", "o'clock"])
['211040709124440064', '7', '8', "o'clock"]
>>> X_CLOCK.times_ms(["211040709124440064", "7"])
[1339151000659, 0]
"""

import re
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rosewire_shared.durations import DAY_MS
from rosewire_shared.messages.feed import NO_TIME
from rosewire_shared.records.fields import best_named
from rosewire_shared.records.name_hints import Hint, hints_in
from rosewire_shared.records.sample import LEAST_ROWS, SAMPLE_ROWS, are_most, spread
from rosewire_shared.records.sites import Site
from rosewire_shared.records.values import WHOLE_FLOAT, strings

# These keep a spreadsheet from rounding a long number.
_PROTECTED = re.compile(r"""'([^']+)'|'(\d+)|="([^"]+)"|"(\d+)\"""")
# A float that kept this many digits still has the time.
_LONG_NUMBER = re.compile(r"\d{15,19}|\d\.\d{11,17}[eE]\+1[5-8]")
# A date alone, in an unknown zone, can be this far from the time.
_AGREEING_MS = 2 * DAY_MS
_YEAR_2000_NS = 946_684_800 * 10**9
_YEAR_2012_MS = 1_325_376_000_000


def bare_id(post_id: str) -> str:
    if protected := _PROTECTED.fullmatch(post_id):
        post_id = protected[protected.lastindex or 0]
    return WHOLE_FLOAT.sub(r"\1", post_id) if post_id.endswith(".0") else post_id


def ids_in(values: Sequence[Any]) -> list[str]:
    ids = list(map(str.strip, strings(values)))
    every_id = "\n".join(ids) + "\n"
    if (
        "'" in every_id and every_id.replace("'", "").replace("\n", "").isdecimal()
    ):  # The usual case, at once.
        return [post_id.strip("'") for post_id in ids]
    return list(map(bare_id, ids)) if "'" in every_id or '"' in every_id or ".0\n" in every_id else ids


class IdClock(NamedTuple):
    """Says how a platform counts time in the high bits of its ids."""

    platform: str
    low_bits: int
    unit_ms: int
    epoch_ms: int
    since_ms: int  # Its ids from before then hold no time.

    def times_ms(self, ids: Sequence[str]) -> list[int]:
        """Gives the time in each id, or NO_TIME if the platform cannot have made it."""
        are_plain = all(map(str.isdecimal, ids)) and max(map(len, ids), default=0) <= 19
        numbers = np.fromiter(map(int if are_plain else _number, ids), np.uint64, len(ids))
        times_ms = (numbers >> self.low_bits) * self.unit_ms + self.epoch_ms
        are_possible = (times_ms >= self.since_ms) & (times_ms <= time.time() * 1000 + DAY_MS)
        return np.where(are_possible & (numbers >= 10**14), times_ms, NO_TIME).tolist()  # type: ignore[no-any-return]


def _number(post_id: str) -> int:
    if not _LONG_NUMBER.fullmatch(post_id):
        return 0
    return int(post_id if post_id.isdecimal() else float(post_id))


X_CLOCK = IdClock("X", 22, 1, 1_288_834_974_657, since_ms=1_288_834_974_657)
_WEIBO_CLOCK = IdClock("Weibo", 22, 1000, 515_483_463_000, since_ms=1_293_840_000_000)
_MASTODON_CLOCK = IdClock("Mastodon", 16, 1, 0, since_ms=1_506_816_000_000)


def clock_of(ids: Sequence[str], site: Site | None = None, is_asked: bool = False) -> IdClock | None:
    """Tells which platform made these ids, if that is plain. `is_asked` says that the user vouches for them."""
    ids = list(filter(None, ids))
    known = {Site.X: X_CLOCK, Site.WEIBO: _WEIBO_CLOCK}.get(site) if site else None
    if not are_most([bool(_LONG_NUMBER.fullmatch(post_id)) for post_id in ids]):
        return None
    for clock in [known] if known else [_WEIBO_CLOCK, _MASTODON_CLOCK, X_CLOCK]:
        times_ms = list(filter(None, clock.times_ms(ids)))
        if len(times_ms) >= 0.9 * len(ids) and (known or _has_its_ending(clock, ids, max(times_ms))):
            # Ids that only count up from a large number all fall in one instant.
            is_plain = len(ids) >= LEAST_ROWS and max(times_ms) - min(times_ms) >= 1000
            return clock if known or is_asked or is_plain else None
    return None


def clock_in_column(name: str, values: Sequence[Any], site: Site | None) -> IdClock | None:
    """Tells whether a column that the user named as the time holds a platform's ids."""
    ids = ids_in(spread(values))
    if Hint.ID in hints_in(name) or best_named("id", (name,)):
        return clock_of(ids, site, is_asked=True)
    # X's ids since late 2017 pass for nanoseconds since 1970.
    is_time = any(each.isdecimal() and len(each) <= 19 and int(each) >= _YEAR_2000_NS for each in ids)
    return None if is_time else clock_of(ids)


def _has_its_ending(clock: IdClock, ids: Sequence[str], latest_ms: int) -> bool:
    """Tells X's early ids from Mastodon's and Facebook's, which are as long. X's end in a small twelve-bit count."""
    if clock is _WEIBO_CLOCK or (clock is X_CLOCK and latest_ms >= _YEAR_2012_MS):
        return True
    counts = are_most([post_id.isdecimal() and int(post_id) % 4096 < 128 for post_id in ids])
    return counts == (clock is X_CLOCK)


class IdTimes:
    """Gives one source's undated posts the times in their ids, unless its dated posts disagree with theirs."""

    def __init__(self) -> None:
        self._seen: list[tuple[str, int]] = []
        self._clock: IdClock | None = None

    def fill(self, ids: Sequence[str], times_ms: list[int], site: Site | None) -> IdClock | None:
        """Fills the gaps in `times_ms`, and returns the clock that did so."""
        if len(self._seen) < SAMPLE_ROWS:
            self._seen += zip(spread(ids), spread(times_ms), strict=True)
            clock = clock_of([post_id for post_id, _ in self._seen], site)
            self._clock = clock if clock and self._agrees_with(clock) else None
        if self._clock:
            own = self._clock.times_ms(ids)
            times_ms[:] = [a or b for a, b in zip(times_ms, own, strict=True)] if any(times_ms) else own
        return self._clock

    def _agrees_with(self, clock: IdClock) -> bool:
        own = clock.times_ms([post_id for post_id, _ in self._seen])
        gaps = [abs(each - time_ms) for each, (_, time_ms) in zip(own, self._seen, strict=True) if time_ms]
        return not gaps or are_most([gap < _AGREEING_MS for gap in gaps])
