"""Reads times in their many spellings as milliseconds since 1970."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from itertools import compress
from typing import Any, get_args
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike

from rosewire_shared.durations import DAY_MS
from rosewire_shared.messages.feed import NO_TIME
from rosewire_shared.records.options import BadRecordError, DateOrder, UnclearInputError
from rosewire_shared.records.time_patterns import parse_by_pattern, shapes_of
from rosewire_shared.records.time_spellings import WrittenTime, is_relative, parse_written_time

BEIJING = timezone(timedelta(hours=8))
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (32_874, 73_051)  # 1990 to 2100.
_LARGEST_SECONDS = 10**11  # In 5138; a larger number counts milliseconds, or something finer.
_LONGEST_TIME = 64
# Fewer times than this are not worth a call to polars, or its import.
_LEAST_FOR_PATTERN = 30
_UNREADABLE = (TypeError, ValueError, OverflowError)
NUMBER = re.compile(r"-?\d{1,20}(?:[.,]\d{1,20})?")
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

    def column(self, values: Sequence[Any], zone: tzinfo) -> tuple[list[int], dict[int, str]]:
        """Returns each value's time, NO_TIME for a blank, and by index why some could not be read."""
        with suppress(*_UNREADABLE):
            are_given = [value is not None and value != "" for value in values]
            times_ms = np.full(len(values), NO_TIME)
            if given := list(compress(values, are_given)):
                times_ms[are_given] = self._read_alike(given, zone)
            return times_ms.tolist(), {}
        times, faults, unclear = [NO_TIME] * len(values), {}, []
        for index in self._read_by_shape(values, zone, times):
            try:
                times[index] = self.one(values[index], zone)
            except UnclearDateError:
                unclear.append(index)
            except BadRecordError as error:
                faults[index] = str(error)
        for index in () if self.skips_unclear else unclear:
            times[index] = self.one(values[index], zone)
        return times, faults

    def _read_by_shape(self, values: Sequence[Any], zone: tzinfo, times: list[int]) -> Sequence[int]:
        """Fills in the times of each common spelling at once. Returns the indices of the others."""
        groups, others = defaultdict(list), []
        try:
            for index, shape in enumerate(shapes_of(values)):
                groups[shape].append(index)
        except _UNREADABLE:
            return range(len(values))
        for indices in groups.values():
            if not is_relative(values[indices[0]]):
                try:
                    read = np.asarray(self._read_alike([values[index] for index in indices], zone))
                except _UNREADABLE:
                    others += indices
                    continue
                for index, time_ms in zip(indices, read.tolist(), strict=True):
                    times[index] = time_ms
        return sorted(others)

    def _read_alike(self, values: list[Any], zone: tzinfo) -> ArrayLike:
        """Reads values that are all of one usual kind, several times faster than `one`. Raises for others."""
        if isinstance(values[0], int | float) or (isinstance(values[0], str) and NUMBER.fullmatch(values[0])):
            return _read_recent_numbers(values)
        if set(map(type, values)) != {datetime}:
            if any(map(str.isdigit, values)):
                raise ValueError("some numbers would pass for ISO 8601")
            try:
                values = list(map(datetime.fromisoformat, values))
            except ValueError:
                if len(values) < _LEAST_FOR_PATTERN:
                    raise
                return parse_by_pattern(values, zone, self.date_order)
        if isinstance(zone, timezone) and not any(moment.tzinfo for moment in values):
            epoch = _EPOCH.astimezone(zone).replace(tzinfo=None)
            return [(moment - epoch) // _MILLISECOND for moment in values]
        return [_milliseconds(moment, zone) for moment in values]

    def one(self, value: Any, zone: tzinfo) -> int:
        """Returns a value's time, or NO_TIME if it is blank or relative. Raises BadRecordError if it is no time."""
        try:
            if isinstance(value, str):
                return self._parse(value.strip()[:_LONGEST_TIME], zone)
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
        if text.lower() in _BLANKS or is_relative(text):
            return NO_TIME
        if NUMBER.fullmatch(text):
            return _read_number(int(text) if text.isdigit() else float(text.replace(",", ".")), zone)
        try:
            return _milliseconds(datetime.fromisoformat(text), zone)
        except ValueError:
            written = parse_written_time(text)
        if written.unclear_zone and zone is UTC:
            raise BadRecordError(
                f"its time, {text!r}, cannot be read, as several zones are called {written.unclear_zone}; "
                "--timezone names one"
            )
        return _milliseconds(self._settle(written, text), zone)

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


def is_zoneless(value: Any) -> bool:
    """Tells whether a value is a time that depends on the zone in which it is read."""
    for order in get_args(DateOrder):
        with suppress(BadRecordError):
            reader = TimeReader(order)
            return reader.one(value, BEIJING) != reader.one(value, timezone.max)
    return False


def _milliseconds(moment: datetime, zone: tzinfo) -> int:
    zoned = moment if moment.tzinfo else datetime.combine(moment, moment.time(), zone)
    return (zoned - _EPOCH) // _MILLISECOND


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


def _read_recent_numbers(values: Sequence[Any]) -> ArrayLike:
    """Reads seconds or milliseconds since 1970. Raises ValueError unless all fall between 1979 and 2096."""
    numbers = np.fromiter(map(float, values), np.float64, len(values))
    for unit_ms in (1000, 1):
        if numbers.min() * unit_ms >= 3e11 and numbers.max() * unit_ms < 4e12:
            return np.rint(numbers * unit_ms * 1000).astype(np.int64) // 1000
    raise ValueError("some number must be read by itself")
