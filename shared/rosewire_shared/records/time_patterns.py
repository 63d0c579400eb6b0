"""Parses a whole column of written times with polars, where they all follow one common pattern."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timezone, tzinfo
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rosewire_shared.records.options import DateOrder
from rosewire_shared.records.time_spellings import ZONES

_TWITTER = ("%a %b %d %H:%M:%S %z %Y", "%a %b %d %H:%M:%S %Y")
_CLEAR_DATES = ("%Y/%m/%d", "%Y-%m-%d", "%Y年%m月%d日", "%a, %d %b %Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y")
_ORDERED_DATES = {
    "day-first": ("%d/%m/%Y", "%d/%m/%y", "%d.%m.%Y", "%d.%m.%y", "%d-%m-%Y"),
    "month-first": ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"),
}
_CLOCKS = (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", " %H:%M:%S %z", "")
_ZONE_NAME = re.compile(r" [A-Z]{3,4}\b")
_YEAR_2069_MS = 3_124_224_000_000
# With every digit a 1, a time is still valid, and a column has only a few different ones.
_DIGITS_TO_ONES = bytes.maketrans(b"0123456789", b"1" * 10)


def shapes_of(texts: Sequence[str]) -> list[bytes]:
    """Gives each text with its digits made alike. Raises ValueError if one holds a null character."""
    shapes = "\0".join(texts).encode().translate(_DIGITS_TO_ONES).split(b"\0")
    if len(shapes) != len(texts):
        raise ValueError("some text is no time")
    return shapes


def parse_by_pattern(texts: Sequence[str], zone: tzinfo, date_order: DateOrder | None) -> NDArray[np.int64]:
    """Returns milliseconds since 1970. Raises ValueError unless one pattern fits every text."""
    joined = "\0".join(texts)
    shapes = set(shapes_of(texts))
    # A zone that all the texts name is taken out of them.
    name = found[0] if (found := _ZONE_NAME.search(texts[0])) else ""
    if (named := ZONES.get(name.strip().lower())) and all(name.encode() in shape for shape in shapes):
        zone, joined = named, joined.replace(name, "")
        shapes = {shape.replace(name.encode(), b"") for shape in shapes}
    (pattern,) = {_pattern_of(shape.decode(), date_order) for shape in shapes}
    if pattern is None:
        raise ValueError("no pattern fits")
    import polars

    moments = polars.Series(joined.split("\0")).str.to_datetime(pattern, time_unit="ms", strict=False)
    times_ms: NDArray[np.int64] = moments.to_numpy().astype(np.int64)
    # polars differs from Python on leap seconds, and on the century of the year 69.
    if moments.has_nulls() or ":60" in joined or times_ms.min() < 0 or times_ms.max() >= _YEAR_2069_MS:
        raise ValueError("some time must be read by itself")
    if "%z" not in pattern:
        offsets = [zone.utcoffset(None)] if isinstance(zone, timezone) else list(map(zone.utcoffset, moments))
        times_ms -= polars.Series(offsets).dt.total_milliseconds().to_numpy()
    return times_ms


@lru_cache(1024)
def _pattern_of(shape: str, date_order: DateOrder | None) -> str | None:
    dates = _CLEAR_DATES + _ORDERED_DATES.get(date_order or "", ())
    for pattern in (*_TWITTER, *(date + clock for date in dates for clock in _CLOCKS)):
        with suppress(ValueError):
            datetime.strptime(shape, pattern)
            return pattern
    return None
