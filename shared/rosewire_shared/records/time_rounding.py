"""Written times, rounded down while still text. Parsing is slow, and a rounded time serves many posts.

>>> rounded, which, past_ms = round_down(["3/14/24 9:05 PM", "3/14/24 9:06 PM", "noon"], keeps_hour=True)
>>> rounded, which.tolist(), past_ms.tolist()
(['3/14/24 9:00 PM', 'noon'], [0, 0, 1], [300000, 360000, 0])
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

LONGEST_TIME = 64
# What may follow the hour, in order: a mark, the bound on each digit, and the last digit's worth in ms.
_PARTS = ((":", (6, 10), 60_000), (":", (6, 10), 1000), (".", (10, 10, 10), 1), ("", (10, 10, 10), 0))
_HOUR_MS = 3_600_000
_ZERO = ord("0")

Integers = NDArray[np.int64]
Characters = NDArray[np.uint32]
Flags = NDArray[np.bool_]


def round_down(texts: Sequence[str], keeps_hour: bool) -> tuple[list[str], Integers, Integers]:
    """A rounded time for each run of texts that share one; and for each text, its run and what it lost.

    The hour must be kept in a zone whose clocks change. A text that is too long becomes "".
    """
    # One wider than the longest, so that every row ends in a blank.
    width = min(max(map(len, texts)), LONGEST_TIME) + 1
    written = np.array(texts, f"U{width}")
    characters = written.view(np.uint32)
    written[characters[width - 1 :: width] != 0] = ""
    colons = np.strings.find(written, ":")
    is_clock = colons > 0
    colons += np.arange(0, len(characters), width)
    before = [characters.take(colons - back, mode="wrap") for back in (1, 2, 3)]
    for mark in before[1:]:
        is_clock &= (mark != ord("+")) & (mark != ord("-"))  # That colon is a zone's.
    is_clock &= np.maximum.reduce([each - _ZERO for each in before]) > 9  # Three digits are no hour.
    past_ms = _clear_minutes(characters, colons, is_clock)
    if not keeps_hour:
        past_ms[is_clock] += _lower_hours(characters, colons[is_clock])
    is_new = np.append(True, written[1:] != written[:-1])
    return written[is_new].tolist(), np.cumsum(is_new) - 1, past_ms


def _clear_minutes(characters: Characters, at: Integers, fits: Flags) -> Integers:
    past_ms = np.zeros(len(at), np.int64)
    for mark, bounds, unit_ms in _PARTS:
        if mark:
            fits, at = fits & (characters.take(at, mode="clip") == ord(mark)), at + 1
        if not fits.any():
            break
        number = np.zeros(len(at), np.uint32)
        for offset, bound in enumerate(bounds):
            digit = characters.take(at + offset, mode="clip") - _ZERO
            fits, number = fits & (digit < bound), number * 10 + digit
        past_ms += number * fits * unit_ms
        characters[at[fits] + np.arange(len(bounds))[:, None]] = _ZERO
        at = at + len(bounds)
    return past_ms


def _lower_hours(characters: Characters, colons: Integers) -> Integers:
    """To 1 or 13, and 12 stays, so that an AM or PM means what it did."""
    tens, units = characters[colons - 2] - _ZERO, characters[colons - 1] - _ZERO
    hours = np.where(tens < 10, tens, 0) * 10 + units
    falls = (units < 10) & (hours < 24) & (hours % 12 > 1)
    characters[colons[falls] - 1] = np.where(hours[falls] < 12, ord("1"), ord("3"))
    wide = falls & (tens < 10)
    characters[colons[wide] - 2] = _ZERO + hours[wide] // 12
    return np.where(falls, hours % 12 - 1, 0).astype(np.int64) * _HOUR_MS
