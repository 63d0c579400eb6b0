"""Times in their many spellings, as milliseconds since 1970."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from itertools import repeat
from operator import attrgetter
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from rosewire_shared.durations import DAY_MS
from rosewire_shared.feed import NO_TIME
from rosewire_shared.records.options import BadRecordError, DateOrder, UnclearInputError
from rosewire_shared.records.time_rounding import LONGEST_TIME, Integers, round_down
from rosewire_shared.records.time_spellings import WrittenTime, parse_written_time

BEIJING = timezone(timedelta(hours=8))
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (32_874, 73_051)  # 1990 to 2100.
_LARGEST_SECONDS = 10**11  # In 5138; a larger number counts milliseconds, or something finer.
_REMEMBERED_TIMES = 50_000
_UNKNOWN = -(1 << 62)
_UNREADABLE = (TypeError, ValueError, OverflowError)
_NUMBER = re.compile(r"-?\d{1,20}(?:[.,]\d{1,20})?")
_BLANKS = frozenset(["", "null", "none", "nan", "nat", "na", "n/a", "#n/a", "-", "\\n"])


class UnclearDateError(UnclearInputError):
    """Day and month could be either way round."""


def parse_timezone(name: str) -> tzinfo:
    typed = name.strip()
    if offset := re.fullmatch(r"(?i)(?:utc|gmt)?([+-])([01]?\d)(?::?([0-5]\d))?", typed):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    if typed.upper() in ("UTC", "GMT", "Z"):
        return UTC
    try:
        return ZoneInfo(typed)
    except (KeyError, ValueError, OSError):
        raise UnclearInputError(
            f"{name!r} is not a time zone; write it like Europe/Paris, Asia/Shanghai or +08:00"
        ) from None


class TimeReader:
    """Reads one source's times. A date that can only be read one way settles day and month for the rest."""

    def __init__(self, date_order: DateOrder | None) -> None:
        self.date_order = date_order
        self.skips_unclear = False  # For a first look, in search of such a date.
        self._remembered_ms: dict[tuple[str, tzinfo], int] = {}

    def column(self, values: Sequence[Any], zone: tzinfo) -> tuple[list[int], dict[int, str]]:
        """Each value's time, NO_TIME for a blank; and, by index, why some could not be read."""
        with suppress(*_UNREADABLE):
            return _plain_column(values, zone).tolist(), {}
        are_texts = set(map(type, values)) == {str}
        texts = values if are_texts else [value if type(value) is str else "" for value in values]
        times_ms = self._by_rounding(texts, zone)
        times, faults, unclear = times_ms.tolist(), {}, []
        for index in np.flatnonzero(times_ms < _UNKNOWN // 2).tolist():
            times[index] = NO_TIME
            try:
                times[index] = self._read(values[index], zone)
            except UnclearDateError:
                unclear.append(index)
            except BadRecordError as error:
                faults[index] = str(error)
        for index in () if self.skips_unclear else unclear:
            times[index] = self._read(values[index], zone)
        return times, faults

    def _by_rounding(self, texts: Sequence[str], zone: tzinfo) -> Integers:
        """Near _UNKNOWN for a text that must be read by itself."""
        rounded, which, past_ms = round_down(texts, keeps_hour=not isinstance(zone, timezone))
        try:
            rounded_ms = _iso_column(rounded, zone)
        except _UNREADABLE:
            rounded_ms = np.array([self._recall(text, zone) for text in rounded])
        if not isinstance(zone, timezone):
            rounded_ms[[_is_near_change(time_ms, zone) for time_ms in rounded_ms.tolist()]] = _UNKNOWN
        return rounded_ms[which] + past_ms

    def _recall(self, text: str, zone: tzinfo) -> int:
        if (time_ms := self._remembered_ms.get((text, zone))) is None:
            try:
                time_ms = self._read(text, zone) if text else _UNKNOWN
            except (BadRecordError, UnclearDateError):
                return _UNKNOWN
            if len(self._remembered_ms) >= _REMEMBERED_TIMES:
                self._remembered_ms.clear()
            self._remembered_ms[text, zone] = time_ms
        return time_ms

    def _read(self, value: Any, zone: tzinfo) -> int:
        try:
            if isinstance(value, str):
                return self._parse(value.strip()[:LONGEST_TIME], zone)
            if value is None or value != value:
                return NO_TIME
            if isinstance(value, np.datetime64):
                value = value.astype("datetime64[us]").item()
            if isinstance(value, date):
                moment = (
                    value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
                )
                return _milliseconds(moment, zone)
            if not isinstance(value, bool):
                return _read_number(value, zone)
        except (UnclearInputError, BadRecordError):
            raise
        except _UNREADABLE:
            pass
        raise BadRecordError(f"its time, {str(value)[:50]!r}, cannot be read")

    def _parse(self, text: str, zone: tzinfo) -> int:
        if text.lower() in _BLANKS:
            return NO_TIME
        if _NUMBER.fullmatch(text):
            return _read_number(int(text) if text.isdigit() else float(text.replace(",", ".")), zone)
        try:
            return _milliseconds(datetime.fromisoformat(text), zone)
        except ValueError:
            return _milliseconds(self._settle(parse_written_time(text), text), zone)

    def _settle(self, written: WrittenTime, text: str) -> datetime:
        month, day = written.month, written.day
        if not written.may_swap or month == day:
            return written.on(month, day)
        if self.date_order is None:
            if max(month, day) <= 12:
                written.on(month, day)
                raise UnclearDateError(
                    f"day and month could be either way round in {text!r}; "
                    "add --date-order day-first or --date-order month-first"
                )
            moment = written.on(min(month, day), max(month, day))
            self.date_order = "day-first" if month > 12 else "month-first"
            return moment
        if self.date_order == "day-first":
            month, day = day, month
        if month > 12:
            raise BadRecordError(f"its time, {text!r}, is not {self.date_order} like the others")
        return written.on(month, day)


def _is_near_change(time_ms: int, zone: tzinfo) -> bool:
    """Some zones change their clocks within an hour, or by half of one."""
    if not 0 < time_ms < _LARGEST_SECONDS * 1000:
        return False
    before, after = (datetime.fromtimestamp(time_ms / 1000 + seconds, zone) for seconds in (-7200, 7200))
    return before.utcoffset() != after.utcoffset()


def _milliseconds(moment: datetime, zone: tzinfo) -> int:
    return (datetime.combine(moment, moment.time(), moment.tzinfo or zone) - _EPOCH) // _MILLISECOND


def _read_number(number: float, zone: tzinfo) -> int:
    if _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
        return _milliseconds(_SPREADSHEET_EPOCH + timedelta(seconds=round(number * DAY_MS / 1000)), zone)
    if number == int(number) and (
        digits := re.fullmatch(r"((?:19|20)\d{6})(\d{4}|\d{6})?", str(int(number)))
    ):
        with suppress(ValueError):
            return _milliseconds(datetime.fromisoformat(f"{digits[1]}T{digits[2] or '00'}"), zone)
    if abs(number) < _LARGEST_SECONDS:
        return int(round(number * 1_000_000) // 1000)
    for per_millisecond in (1, 1000, 1_000_000):
        if 0 < number < _LARGEST_SECONDS * 1000 * per_millisecond:
            return int(number // per_millisecond)
    raise ValueError(number)


def _plain_column(values: Sequence[Any], zone: tzinfo) -> Integers:
    """The usual columns that need no parsing, without a Python call for each value. Raises for any other."""
    first = values[0] if values else None
    if first is None and values.count(None) == len(values):
        return np.full(len(values), NO_TIME)
    if isinstance(first, int | float) or (isinstance(first, str) and _NUMBER.fullmatch(first)):
        numbers = np.fromiter(map(float, values), np.float64, len(values))
        for unit_ms in (1000, 1):
            if numbers.min() * unit_ms >= 3e11 and numbers.max() * unit_ms < 4e12:  # 1979 to 2096.
                return _whole_milliseconds(numbers * unit_ms)
        raise ValueError
    if type(first) is not datetime or set(map(type, values)) != {datetime}:
        raise ValueError
    return _moments_column(values, zone)


def _iso_column(texts: Sequence[str], zone: tzinfo) -> Integers:
    if any(map(str.isdigit, texts)):
        raise ValueError  # Some numbers would pass for ISO 8601.
    return _moments_column(list(map(datetime.fromisoformat, texts)), zone)


def _moments_column(moments: Sequence[datetime], zone: tzinfo) -> Integers:
    zones = set(map(attrgetter("tzinfo"), moments))
    if zones == {None}:
        moments = list(map(datetime.combine, moments, map(datetime.time, moments), repeat(zone)))
    elif None in zones:
        raise ValueError
    return _whole_milliseconds(np.fromiter(map(datetime.timestamp, moments), np.float64, len(moments)) * 1000)


def _whole_milliseconds(times_ms: NDArray[np.float64]) -> Integers:
    whole: Integers = np.rint(times_ms * 1000).astype(np.int64) // 1000
    return whole
