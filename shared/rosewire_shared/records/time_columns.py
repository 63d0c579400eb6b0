"""Finds the column of a post's time by its values, where names do not settle it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, time, timedelta, timezone
from time import time as seconds_now
from typing import Any, NamedTuple

from rosewire_shared.durations import DAY_MS
from rosewire_shared.messages.feed import NO_TIME
from rosewire_shared.records.name_hints import Hint, hints_in
from rosewire_shared.records.options import BadRecordError, DateOrder, UnclearInputError
from rosewire_shared.records.sample import LEAST_ROWS, Columns, are_most, given
from rosewire_shared.records.time_spellings import is_relative
from rosewire_shared.records.times import NUMBER, TimeReader, is_zoneless

_TIME_OF_DAY = re.compile(r"(?i)\s*\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?\s*")
_DIGIT = re.compile(r"\d")
# A spreadsheet's, with the time of day, or one such as 20240314.
_DAY_NUMBER = re.compile(r"4\d{4}[.,]\d+|20\d\d[01]\d[0-3]\d")
_YEAR_2000_MS = 946_684_800_000
_ZONE_STEP_MS = 15 * 60_000  # Zones differ by multiples of this.
# It has the hours of UTC, but counts as a zone that the user named, so that a time in CST can be read.
_ANY_ZONE = timezone(timedelta(), "any")
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")


class TimeChoice(NamedTuple):
    time: str | None = None
    day: str | None = None  # A date, where `time` is only the time of day.
    passed_over: tuple[str, ...] = ()  # Columns that look like times, where none is taken.


class _Times(NamedTuple):
    name: str
    times_ms: list[int]
    has_clock: bool
    has_zone: bool


def choose_time(columns: Columns, named: Sequence[str]) -> TimeChoice:
    """Chooses among the columns, of which `named` have a usual name for a time. No choice leaves it to the names.

    Of columns that tell the same time, it takes the most exact. Raises UnclearInputError if two tell different
    times, and nothing says which is the post's.
    """
    others = [name for name in columns if name not in named and _may_be_times(name, columns[name])]
    if named and not others:
        return TimeChoice()
    found = [times for name in (*named, *others) if (times := _times_in(name, columns[name], name in named))]
    clocks = [name for name in columns if _holds_clocks(name, columns[name])]
    clocks = [name for name in clocks if name in named] or clocks
    found = [times for times in found if clocks or times.name in named or _is_telling(times)]
    ranked = {times.name: rank for times in found if (rank := _rank(times, named)) is not None}
    best = [times for times in found if ranked.get(times.name) == min(ranked.values(), default=0)]
    if not best:
        doubts = [name for name in columns if _looks_like_times(name, columns[name])]
        return TimeChoice(passed_over=() if named else tuple(doubts))
    lead = max(best, key=_exactness)
    if not all(_agree(lead, times) for times in best):
        if named:
            return TimeChoice()
        names = ", ".join(repr(times.name[:40]) for times in best)
        raise UnclearInputError(f"the time could be in {names}; choose with --time-field")
    twins = [times for times in found if not _is_secondary(times.name) and _agree(lead, times)]
    chosen = max([lead, *(times for times in twins if _is_as_full(times, lead))], key=_exactness)
    if not chosen.has_clock and len(clocks) == 1:
        return TimeChoice(clocks[0], chosen.name)
    return TimeChoice(chosen.name)


def is_written_time(value: Any) -> bool:
    """Tells whether a value is a date, with or without a time of day, and not a bare number."""
    return not _is_number(value) and any(_time_ms(value, order) for order in _ORDERS)


def with_days(times: Sequence[Any], days: Sequence[Any]) -> Sequence[Any]:
    """Puts each time of day together with its date."""
    if not any(days):
        return times
    return [
        f"{str(day).removesuffix(' 00:00:00').partition('T00:00:00')[0]} {clock}"
        if _is_clock(clock)
        else clock or day
        for clock, day in zip(times, days, strict=True)
    ]


def _is_clock(value: Any) -> bool:
    return isinstance(value, time) or (isinstance(value, str) and bool(_TIME_OF_DAY.fullmatch(value)))


def _holds_clocks(name: str, values: Sequence[Any]) -> bool:
    is_fit = not _is_secondary(name) and Hint.AMOUNT not in hints_in(name)
    return is_fit and are_most(list(map(_is_clock, given(values))))


def _is_number(value: Any) -> bool:
    return bool(NUMBER.fullmatch(value.strip())) if isinstance(value, str) else not isinstance(value, date)


def _time_ms(value: Any, order: DateOrder) -> int:
    with suppress(BadRecordError):
        return TimeReader(order).one(value, _ANY_ZONE)
    return NO_TIME


def _may_be_times(name: str, values: Sequence[Any]) -> bool:
    """Looks at a few values only, so that most columns cost little."""
    return any(_is_time(name, value) for value in given(values)[:LEAST_ROWS])


def _is_time(name: str, value: Any) -> bool:
    if not _is_number(value):
        is_short = not isinstance(value, str) or (len(value) <= 64 and bool(_DIGIT.search(value)))
        return is_short and (is_written_time(value) or is_relative(str(value)))
    hints = hints_in(name)
    if hints & {Hint.ID, Hint.AMOUNT}:
        return False
    # Only its name tells a spreadsheet's day number from a count.
    if not hints & {Hint.TIME, Hint.MAKING} and len(str(value).partition(".")[0]) < 10:
        return False
    return _YEAR_2000_MS <= _time_ms(value, "day-first") <= seconds_now() * 1000 + DAY_MS


def _times_in(name: str, values: Sequence[Any], is_named: bool) -> _Times | None:
    present = given(values)
    readings = ([_time_ms(value, order) for value in values] for order in _ORDERS)
    times_ms = max(readings, key=lambda each: len(each) - each.count(NO_TIME))
    known = list(filter(None, times_ms))
    relative = sum(isinstance(value, str) and is_relative(value) for value in present)
    if not known or len(known) + relative < 0.75 * len(present):
        return None
    first = values[times_ms.index(known[0])]
    times = _Times(name, times_ms, any(each % DAY_MS for each in known), not is_zoneless(first))
    if is_named:
        return times
    if 2 * len(present) < len(values) or (_is_number(first) and not _are_times(name, present, known)):
        return None
    return times


def _is_telling(times: _Times) -> bool:
    """A date that every row shares, under a name that says nothing, may be anything."""
    is_hinted = bool(hints_in(times.name) & {Hint.TIME, Hint.MAKING})
    return times.has_clock or is_hinted or len(set(filter(None, times.times_ms))) > 1


def _are_times(name: str, numbers: Sequence[Any], times_ms: Sequence[int]) -> bool:
    """Numbers that lie as close as they can are a count, if the name does not say otherwise."""
    is_spaced = len(numbers) >= LEAST_ROWS and max(times_ms) - min(times_ms) > 1000 * len(numbers)
    is_hinted = bool(hints_in(name) & {Hint.TIME, Hint.MAKING})
    return (is_hinted or is_spaced) and are_most([_is_time(name, number) for number in numbers])


def _is_secondary(name: str) -> bool:
    return bool(hints_in(name) & {Hint.PERSON, Hint.LATER, Hint.RELATED})


def _rank(times: _Times, named: Sequence[str]) -> int | None:
    """Says how likely a column is to be the post's own time, from 0 down. None rules it out."""
    hints = hints_in(times.name)
    if times.name in named:
        return 0
    if hints & {Hint.PERSON, Hint.RELATED}:
        return None
    if Hint.LATER in hints:
        return None if named or len(set(filter(None, times.times_ms))) == 1 else 4
    return 1 if Hint.MAKING in hints else 2 if Hint.TIME in hints else 3


def _exactness(times: _Times) -> tuple[bool, bool]:
    return times.has_clock, times.has_zone


def _is_as_full(times: _Times, other: _Times) -> bool:
    return times.times_ms.count(NO_TIME) <= other.times_ms.count(NO_TIME)


def _agree(one: _Times, other: _Times) -> bool:
    """Tells whether two columns tell the same time, but for the zone or the time of day."""
    gaps = [abs(a - b) for a, b in zip(one.times_ms, other.times_ms, strict=True) if a and b]
    if not (one.has_clock and other.has_clock):
        return bool(gaps) and max(gaps) < 2 * DAY_MS
    # One of them may lack the seconds.
    return bool(gaps) and all(gap < DAY_MS and (gap + 60_000) % _ZONE_STEP_MS < 120_000 for gap in gaps)


def _looks_like_times(name: str, values: Sequence[Any]) -> bool:
    """Tells whether a column may be times, readable or not. A small number is more likely a length of time."""
    if any(map(is_written_time, given(values)[:LEAST_ROWS])):
        return True
    texts = [str(value) for value in given(values)]
    if hints_in(name) & {Hint.AMOUNT, Hint.ID}:
        return False
    # Such numbers could as well be prices, so they are never taken under a name that says nothing.
    if are_most([bool(_DAY_NUMBER.fullmatch(text)) for text in texts]):
        return True
    has_digits = are_most([bool(_DIGIT.search(text)) and len(text) > 5 for text in texts])
    return has_digits and Hint.TIME in hints_in(name)
