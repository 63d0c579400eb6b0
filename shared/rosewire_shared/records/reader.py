"""Records to posts, a column at a time.

>>> reading = RecordReader().read([{"Tweet": "Quake!", "created_at": 1700000000}, {"id": 2}])
>>> reading.feed.texts, reading.feed.times_ms, reading.places, reading.refused
(['Quake!'], [1700000000000], [0], [(1, 'it has no text')])
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, time
from functools import partial
from itertools import repeat
from typing import Any

from rosewire_shared.feed import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS, Feed, refusal
from rosewire_shared.records.columns import take
from rosewire_shared.records.fields import Fields, choose_fields
from rosewire_shared.records.options import ReadOptions
from rosewire_shared.records.times import BEIJING, TimeReader, parse_timezone
from rosewire_shared.records.values import ROUNDED_ID, distinct_id, strings

_TIME_OF_DAY = re.compile(r"(?i)\s*\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?\s*")


@dataclass
class Reading:
    """What came of some records. A post that had no id has ""; the caller knows how to number it."""

    feed: Feed = field(default_factory=Feed)
    places: list[int] = field(default_factory=list)  # Of each post's record.
    refused: list[tuple[int, str]] = field(default_factory=list)  # A place, and why.


class RecordReader:
    """Reads one source. Raises UnclearInputError where the options must say more."""

    def __init__(self, options: ReadOptions = ReadOptions()) -> None:
        self.options = options
        self.times = TimeReader(options.date_order)
        self.names: dict[str, None] = {}  # The first names met, for messages.
        self.found: set[str] = set()  # Which of text, time, id, author and stream some record had.
        self._zone = parse_timezone(options.timezone) if options.timezone else None

    def read(self, records: Sequence[Any], places: Sequence[int] | None = None) -> Reading:
        """A record is a mapping, or a post's text. Places, such as line numbers, default to indices."""
        places = range(len(records)) if places is None else places
        if set(map(type, records)) == {dict} and set(map(len, records)) == {len(set().union(*records))}:
            return self.read_columns(self.choose(tuple(records[0])), partial(_column, records), places)
        return self._read_mixed(records, places)

    def choose(self, names: tuple[str, ...]) -> Fields:
        fields = choose_fields(names, self.options)
        if len(self.names) < 100:
            self.names.update(dict.fromkeys(map(str, names)))
        self.found.update(role for role, name in zip(fields._fields, fields, strict=True) if name)
        return fields

    def _read_mixed(self, records: Sequence[Any], places: Sequence[int]) -> Reading:
        shapes: dict[tuple[str, ...], Fields] = {}
        rows, row_places, refused = [], [], []
        for record, place in zip(records, places, strict=True):
            if isinstance(record, str):
                self.found.add("text")
                rows.append((record, None, None, None, None, None, False))
            elif isinstance(record, dict | Mapping):
                names = tuple(record)
                fields = shapes.get(names) or shapes.setdefault(names, self.choose(names))
                rows.append((*[_value(record, name) for name in fields[:-1]], fields.is_weibo))  # type: ignore[arg-type]
            else:
                refused.append((place, "it is neither an object nor a text"))
                continue
            row_places.append(place)
        roles = Fields._fields[:-1]
        columns = dict(zip(Fields._fields, zip(*rows, strict=True), strict=False))
        fields = Fields._make([*roles, any(columns.get("is_weibo", ()))])
        reading = self.read_columns(fields, lambda role: columns.get(role, ()), row_places)
        reading.refused = sorted(reading.refused + refused)
        return reading

    def read_columns(
        self, fields: Fields, column: Callable[[str], Sequence[Any]], places: Sequence[int]
    ) -> Reading:
        """For a table: `fields` comes from `choose`, and `column` gives the values under a name."""
        texts, ids, authors, streams = (
            strings(column(name)) if name else [""] * len(places)
            for name in (fields.text, fields.id, fields.author, fields.stream)
        )
        times = column(fields.time) if fields.time else [None] * len(places)
        if fields.day:
            times = _with_days(times, column(fields.day))
        times_ms, faults = self.times.column(times, self._zone or (BEIJING if fields.is_weibo else UTC))
        feed = Feed(_tidy(ids), texts, times_ms, _tidy(authors), _tidy(streams))
        if "+" in "".join(ids):
            for index, post_id in enumerate(feed.ids):
                if ROUNDED_ID.fullmatch(post_id):
                    feed.ids[index] = distinct_id(post_id, texts[index], times_ms[index], feed.authors[index])
        return _without_refused(feed, places, faults)


def _column(records: Sequence[dict[str, Any]], name: str) -> list[Any]:
    return list(map(dict.get if name in records[0] else _value, records, repeat(name)))  # type: ignore[arg-type]


def _value(record: Mapping[str, Any], name: str | None) -> Any:
    if name is None or name in record:
        return record.get(name)  # type: ignore[arg-type]
    value: Any = record
    for key in name.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _tidy(names: list[str]) -> list[str]:
    return list(map(str.strip, names)) if any(names) else names


def _with_days(times: Sequence[Any], days: Sequence[Any]) -> Sequence[Any]:
    if not any(days):
        return times
    return [
        f"{str(day).removesuffix(' 00:00:00')} {clock}"
        if isinstance(clock, time) or (isinstance(clock, str) and _TIME_OF_DAY.fullmatch(clock))
        else clock or day
        for clock, day in zip(times, days, strict=True)
    ]


def _without_refused(feed: Feed, places: Sequence[int], faults: dict[int, str]) -> Reading:
    if not (
        all(feed.texts)
        and not any(map(str.isspace, feed.texts))
        and max(map(len, feed.texts), default=0) <= MAX_TEXT_CHARACTERS
        and all(
            max(map(len, names)) <= MAX_NAME_CHARACTERS
            for names in (feed.ids, feed.authors, feed.streams)
            if any(names)
        )
    ):
        reasons = map(refusal, feed.ids, feed.texts, feed.authors, feed.streams)
        faults |= {index: reason for index, reason in enumerate(reasons) if reason}
    if not faults:
        return Reading(feed, list(places))
    kept = [index for index in range(len(feed)) if index not in faults]
    refused = [(places[index], faults[index]) for index in sorted(faults)]
    return Reading(take(feed, kept), [places[index] for index in kept], refused)
